/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COUNTING_TICK_H
#define _NPU_COUNTING_TICK_H

#include "model/device.h"

void npu_ticks_init(struct npu_device *dev);

/* Under the domain's lock. */
void npu_catch_up_domain(struct npu_domain *domain, u64 now);

/* Under npu_device_lock(). A change goes between the first two, and the third is for none. */
u64 npu_charge_device(struct npu_device *dev);
void npu_plan_device(struct npu_device *dev, u64 now);
u64 npu_catch_up_device(struct npu_device *dev);

#endif /* _NPU_COUNTING_TICK_H */
