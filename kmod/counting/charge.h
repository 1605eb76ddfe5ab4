/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All of these run under the domain's lock. Whatever changes who is running or
 * watching goes in three steps: charge up to now, make the change, plan again.
 */
#ifndef _NPU_COUNTING_CHARGE_H
#define _NPU_COUNTING_CHARGE_H

#include "model/bank.h"

void npu_charge_domain(struct npu_domain *domain, u64 now);
void npu_charge_off_engine(struct npu_pmu_job *job, u64 busy_ns, const u64 *counts);
void npu_charge_end(struct npu_pmu_job *job);
void npu_charge_added_time(struct npu_pmu_job *job, struct npu_engine *engine, u64 busy_ns);

static __always_inline u64 npu_engine_clock(const struct npu_engine *engine, u64 now)
{
	const struct npu_pmu_device_desc *desc = &engine->dev->desc;

	return desc->engine_time ? desc->engine_time(desc->data, engine->index) : now;
}

/* Closes the engine's span, and returns its length by the device's clock. */
static __always_inline u64 npu_engine_measure(struct npu_engine *engine, u64 now)
{
	u64 device_now = npu_engine_clock(engine, now);
	u64 span_ns = device_now - engine->charged_until_device;

	engine->charged_until_device = device_now;
	return span_ns;
}

/* Whether a span on the bank's engines holds nothing that a counter could have missed. */
static __always_inline bool npu_bank_misses_nothing(const struct npu_bank *bank)
{
	return bank && (!bank->desc.ops || bank->state == NPU_PMU_BANK_OFF);
}

/* For a domain with no job. A plan that is only kept for the next one counts nothing. */
static __always_inline bool npu_counts_idle_time(const struct npu_domain *domain)
{
	return domain->plan == NPU_NO_PLAN && domain->bank && domain->bank->desc.ops &&
	       domain->bank->wanted;
}

/* The part of a charge that needs no watcher. Also under the context's lock. */
static __always_inline struct npu_sums *npu_charge_times(struct npu_engine *engine,
							 struct npu_pmu_job *job, bool ending,
							 u64 busy_ns)
{
	struct npu_sums *sums = npu_totals_open(&job->context->totals, engine->dev->nr_snapshots);
	const struct npu_times times = { ending, busy_ns, job->uncharged_queue_ns };

	npu_times_add(&engine->times, &times);
	npu_times_add(&sums->times, &times);
	job->uncharged_queue_ns = 0;
	job->busy_ns += busy_ns;
	return sums;
}

#endif /* _NPU_COUNTING_CHARGE_H */
