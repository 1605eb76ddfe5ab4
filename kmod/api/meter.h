/* SPDX-License-Identifier: GPL-2.0-only */
/* What an output that is credited as jobs run calls. */
#ifndef _NPU_API_METER_H
#define _NPU_API_METER_H

#include "api/query.h"
#include "base/stack.h"

/* These may sleep. Changes to one group need a lock of the caller's. */
int npu_group_join(struct npu_group *group, unsigned int id, const struct npu_selector *selector);
void npu_group_leave(struct npu_group *group, unsigned int member);
void npu_meter_open(struct npu_meter *meter, const struct npu_meter_ops *ops,
		    const struct npu_viewer *viewer, struct npu_group *group, unsigned int id);
void npu_meter_close(struct npu_meter *meter);

/* With interrupts off. */
int npu_meter_arm(struct npu_meter_link *link, enum npu_meter_scope scope);
void npu_meter_disarm(struct npu_meter_link *link);
void npu_meter_set_attached(struct npu_meter *meter, struct npu_device *dev, bool attached);
void npu_device_try_charge(struct npu_device *dev);

bool npu_group_may_wait(const struct npu_group *group, const unsigned long *rival_ids);
bool npu_meter_sees_all_work(const struct npu_meter *meter);

/* For one that has not been closed. */
static inline int npu_meter_jobs_in_flight(const struct npu_meter *meter)
{
	return atomic_read(&meter->users) - 1;
}

#endif /* _NPU_API_METER_H */
