/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_QUOTA_H
#define _NPU_ACCESS_QUOTA_H

#include "access/policy.h"

#define NPU_NR_LIMITS (NPU_PMU_LIMIT_SAMPLE_RATE + 1)

/* These may sleep. */
int npu_quota_take(const struct npu_viewer *viewer, enum npu_pmu_limit limit, u64 amount);
void npu_quota_return(const struct npu_viewer *viewer, enum npu_pmu_limit limit, u64 amount);
u64 npu_quota_used(const struct npu_viewer *viewer, enum npu_pmu_limit limit);

u64 npu_quota_maximum(enum npu_pmu_limit limit);
const char *npu_quota_reason(enum npu_pmu_limit limit);
int npu_quota_init(void);

#endif /* _NPU_ACCESS_QUOTA_H */
