/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_API_DEMAND_H
#define _NPU_API_DEMAND_H

#include "model/device.h"

/* These may sleep, and return once the devices have been told. */
void npu_request_add(struct npu_request *request);
void npu_request_remove(struct npu_request *request);
void npu_requests_review(void);
void npu_requests_join(struct npu_device *dev);
void npu_requests_leave(struct npu_device *dev);

#endif /* _NPU_API_DEMAND_H */
