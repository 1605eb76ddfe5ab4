/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_REQUEST_H
#define _NPU_CORE_REQUEST_H

#include "core/device.h"

/* A watcher's standing wish to have devices measure, and not just to see what they do anyway. */
struct npu_request {
	struct list_head node;
	/* Under RCU: what it wants of the device, and may have. */
	enum npu_pmu_demand (*demand)(const struct npu_request *request,
				      const struct npu_device *dev);
};

/* Under RCU. For a watcher of @dev that wants times, and hardware counts too if @counts. */
enum npu_pmu_demand npu_demand_of(const struct npu_viewer *viewer, const struct npu_device *dev,
				  bool counts);

/* These may sleep, and return once the devices have been told. */
void npu_request_add(struct npu_request *request);
void npu_request_remove(struct npu_request *request);
void npu_requests_review(void);
void npu_requests_join(struct npu_device *dev);
void npu_requests_leave(struct npu_device *dev);

#endif /* _NPU_CORE_REQUEST_H */
