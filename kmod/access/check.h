/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_CHECK_H
#define _NPU_ACCESS_CHECK_H

#include "access/policy.h"

enum npu_access {
	NPU_SEES_NOTHING,
	/* Identity, names, job counts and times. */
	NPU_SEES_TIMES,
	/* Hardware counts too. */
	NPU_SEES_COUNTS,
};

/* All run under RCU or npu_policy_mutex. @device is a name, and NULL stands for every device. */
enum npu_access npu_access(const struct npu_viewer *viewer, const char *device,
			   const struct npu_owner *owner);
bool npu_may_see_stack(const struct npu_viewer *viewer, const char *device,
		       const struct npu_owner *owner);
u32 npu_rights(const struct npu_viewer *viewer, const char *device);
bool npu_rights_may_lapse(const struct npu_viewer *viewer);
const char *npu_next_tenant(const struct npu_viewer *viewer, const char *device,
			    unsigned int *place);
enum npu_pmu_refusal npu_why_not(const struct npu_viewer *viewer, const char *device,
				 const struct npu_owner *owner);

#endif /* _NPU_ACCESS_CHECK_H */
