/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_CHARGE_H
#define _NPU_CORE_CHARGE_H

#include "core/device.h"

/*
 * All of these run under npu_device_lock(). Whatever changes who is running or
 * watching goes in three steps: charge up to now, make the change, plan again.
 */

/* charge.c */
void npu_charge_bank(struct npu_pmu_bank *bank, u64 now);
void npu_charge_engine(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now);
void npu_charge_unwatched(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now);
void npu_charge_device(struct npu_pmu_device *dev, u64 now);
void npu_charge_off_engine(struct npu_pmu_job *job, u64 busy_ns, const u64 *counts);

/* tick.c */
void npu_replan_engine(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now);
void npu_replan_bank(struct npu_pmu_bank *bank, u64 now);
void npu_replan_device(struct npu_pmu_device *dev, u64 now);
void npu_refresh_device(struct npu_pmu_device *dev);
void npu_tick_init(struct npu_pmu_device *dev);

/* Returns the place of the job's tally of the device's event @index, or -1. */
static inline int npu_job_tally(const struct npu_pmu_job *job, unsigned int index)
{
	unsigned int place;

	for (place = 0; place < job->nr_tallies; place++)
		if (job->tally_index[place] == index)
			return place;
	return -1;
}

static inline u64 npu_engine_clock(const struct npu_pmu_device *dev,
				   const struct npu_engine *engine, u64 now)
{
	return dev->desc.engine_time ? dev->desc.engine_time(dev->desc.data, engine->index) : now;
}

#endif /* _NPU_CORE_CHARGE_H */
