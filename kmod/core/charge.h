/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_CHARGE_H
#define _NPU_CORE_CHARGE_H

#include "core/bank.h"

/*
 * All of these run under npu_device_lock(). Whatever changes who is running or
 * watching goes in three steps: charge up to now, make the change, plan again.
 */

/* charge.c */
void npu_charge_running(struct npu_bank *bank, u64 now);
void npu_charge_idle(struct npu_bank *bank, u64 now);
void npu_charge_bankless(struct npu_device *dev, struct npu_engine *engine, u64 now);
void npu_charge_device(struct npu_device *dev, u64 now);
void npu_charge_off_engine(struct npu_pmu_job *job, u64 busy_ns, const u64 *counts);
void npu_charge_end(struct npu_pmu_job *job);
void npu_charge_added_time(struct npu_pmu_job *job, struct npu_engine *engine, u64 busy_ns);

/* tick.c */
void npu_replan_engine(struct npu_device *dev, struct npu_engine *engine, u64 now);
void npu_replan_bank(struct npu_bank *bank, u64 now);
void npu_replan_device(struct npu_device *dev, u64 now);
void npu_catch_up_device(struct npu_device *dev, u64 now);
void npu_refresh_device(struct npu_device *dev);
void npu_tick_init(struct npu_device *dev);

/* Returns the place of the job's tally of the device's event @index, or -1. */
static __always_inline int npu_job_tally(const struct npu_pmu_job *job, unsigned int index,
					 bool divided)
{
	unsigned int place;

	for (place = 0; place < job->nr_tallies; place++)
		if (job->tally_index[place] == index && (job->divided >> place & 1) == divided)
			return place;
	return -1;
}

static __always_inline u64 npu_engine_clock(const struct npu_device *dev,
					    const struct npu_engine *engine, u64 now)
{
	return dev->desc.engine_time ? dev->desc.engine_time(dev->desc.data, engine->index) : now;
}

/* Closes the engine's span, and returns its length by the device's clock. */
static __always_inline u64 npu_engine_measure(struct npu_device *dev, struct npu_engine *engine,
					      u64 now)
{
	u64 device_now = npu_engine_clock(dev, engine, now);
	u64 span_ns = device_now - engine->charged_until_device;

	engine->charged_until_device = device_now;
	return dev->preparing & engine->bit ? 0 : span_ns;
}

/* Whether a span on the bank's engines holds nothing that a counter could have missed. */
static __always_inline bool npu_bank_misses_nothing(const struct npu_bank *bank)
{
	return !bank->desc.ops || bank->state == NPU_PMU_BANK_OFF;
}

static __always_inline struct npu_totals *npu_job_totals(const struct npu_pmu_job *job)
{
	return likely(job->context) ? &job->context->totals : &job->device->unattributed;
}

static __always_inline void npu_sums_add_times(struct npu_sums *sums, u64 jobs, u64 busy_ns,
					       u64 queue_ns)
{
	sums->jobs += jobs;
	sums->busy_ns += busy_ns;
	sums->queue_ns += queue_ns;
}

/* The part of a charge that needs no watcher. */
static __always_inline void npu_charge_times(struct npu_device *dev, struct npu_pmu_job *job,
					     u64 jobs, u64 busy_ns)
{
	struct npu_sums *whole = npu_totals_open(dev, &dev->totals);
	struct npu_sums *own = npu_totals_open(dev, npu_job_totals(job));
	u64 queue_ns = job->uncharged_queue_ns;

	npu_sums_add_times(whole, jobs, busy_ns, queue_ns);
	npu_sums_add_times(own, jobs, busy_ns, queue_ns);
	job->uncharged_queue_ns = 0;
	job->busy_ns += busy_ns;
	job->engine->busy_ns += busy_ns;
}

static __always_inline void npu_charge_bank(struct npu_bank *bank, u64 now)
{
	if (npu_bank_running(bank))
		npu_charge_running(bank, now);
	else if (bank->watched)
		npu_charge_idle(bank, now);
	bank->charged_until = now;
}

/* Charges the engine, and with it all others on its bank. */
static __always_inline void npu_charge_engine(struct npu_device *dev, struct npu_engine *engine,
					      u64 now)
{
	if (engine->bank)
		npu_charge_bank(engine->bank, now);
	else if (engine->job)
		npu_charge_bankless(dev, engine, now);
}

/* What npu_charge_engine() comes to for a running job that no meter and no counter follows. */
static __always_inline void npu_charge_unwatched(struct npu_device *dev, struct npu_pmu_job *job,
						 u64 now, bool ending)
{
	struct npu_engine *engine = job->engine;
	u64 device_ns = npu_engine_measure(dev, engine, now);

	if (!engine->bank || !npu_bank_misses_nothing(engine->bank))
		job->device_ns += device_ns;
	npu_charge_times(dev, job, ending, now - engine->charged_until);
}

#endif /* _NPU_CORE_CHARGE_H */
