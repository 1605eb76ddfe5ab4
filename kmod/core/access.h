/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_ACCESS_H
#define _NPU_CORE_ACCESS_H

#include "core/policy.h"

struct npu_device;

enum npu_sight {
	NPU_SEES_NOTHING,
	/* Identity, names, job counts and times. */
	NPU_SEES_TIMES,
	/* Hardware counts too. */
	NPU_SEES_COUNTS,
};

/* All run under RCU or npu_policy_mutex. A NULL @dev stands for every device. */
enum npu_sight npu_access(const struct npu_viewer *viewer, const struct npu_device *dev,
			  const struct npu_owner *owner);
bool npu_may_see_stack(const struct npu_viewer *viewer, const struct npu_device *dev,
		       const struct npu_owner *owner);
u32 npu_rights(const struct npu_viewer *viewer, const struct npu_device *dev);
bool npu_rights_may_lapse(const struct npu_viewer *viewer);
const char *npu_next_tenant(const struct npu_viewer *viewer, const struct npu_device *dev,
			    unsigned int *place);
enum npu_pmu_refusal npu_why_not(const struct npu_viewer *viewer, const struct npu_device *dev,
				 const struct npu_owner *owner);

#endif /* _NPU_CORE_ACCESS_H */
