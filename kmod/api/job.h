/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The frame of the job hooks. A job whose ->engine is NULL is not being followed, and every hook
 * leaves it alone. That field is cleared under the lock of the engine's domain, so one caller
 * alone ends a job. Having interrupts off keeps the device for the length of a hook.
 */
#ifndef _NPU_API_JOB_H
#define _NPU_API_JOB_H

#include "model/trace.h"

/*
 * Calls @action under the lock of the job's domain, if the job is being followed. If that
 * returns true, @trace is called outside the lock. The compiler inlines all three.
 */
static __always_inline void
npu_with_job(struct npu_pmu_job *job,
	     bool (*action)(struct npu_engine *engine, struct npu_pmu_job *job, void *data),
	     void *data,
	     void (*trace)(const struct npu_pmu_job *job, const struct npu_engine *engine))
{
	unsigned long flags = npu_irq_save();
	bool held = false, traced = false;
	struct npu_domain *domain;
	struct npu_engine *engine;

	/* Pairs with the releases that move a job to another engine, or to none. */
	while (!held && (engine = smp_load_acquire(&job->engine))) {
		domain = READ_ONCE(engine->domain);
		raw_spin_lock(&domain->lock);
		held = job->engine == engine && READ_ONCE(engine->domain) == domain;
		if (likely(held))
			traced = action(engine, job, data);
		raw_spin_unlock(&domain->lock);
	}
	if (trace && traced)
		trace(job, engine);
	npu_irq_restore(flags);
}

void npu_jobs_abort_all(struct npu_device *dev);

#endif /* _NPU_API_JOB_H */
