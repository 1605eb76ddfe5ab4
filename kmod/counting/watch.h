/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COUNTING_WATCH_H
#define _NPU_COUNTING_WATCH_H

#include <linux/percpu.h>

#include "model/device.h"

/* The meters that are armed on a CPU. Touched only from it, with interrupts off. */
struct npu_armed {
	/* The sum of the meters' keys. */
	u64 key;
	struct list_head links;
	/* At most NPU_PMU_JOB_METERS fixed ones, since each is weighed against the others. */
	struct list_head fixed;
	unsigned int nr_fixed;
};

DECLARE_PER_CPU(struct npu_armed, npu_armed);
/* Under RCU: all listeners, and those that want counters for all of a device's work. */
extern struct list_head npu_listeners;
extern struct list_head npu_whole_device_listeners;
/* Moves on with each change to the listeners or the policy. */
extern atomic64_t npu_watch_generation;

int npu_watch_init(void);
void npu_watch_exit(void);
void npu_meter_release(struct npu_meter *meter);

/* Under RCU. */
bool npu_listener_passes(const struct npu_listener *listener, const struct npu_owner *owner,
			 const struct npu_lineage *lineage);
bool npu_next_listener(struct npu_set_listener *entry, const struct npu_device *dev,
		       const struct npu_owner *owner, const struct npu_lineage *lineage);

/* The rest run under the context's lock. */
struct npu_watch_set *npu_watch_set_make(struct npu_watch_set **slot, struct npu_context *ctx,
					 const struct npu_owner *owner, u64 key);
void npu_watch_set_revise(struct npu_watch_set *set, struct npu_context *ctx);
const struct npu_set_listener *npu_listener_past_set(struct npu_watch_set *set,
						     struct npu_context *ctx,
						     const struct npu_set_listener *last);

static __always_inline u64 npu_current_generation(void)
{
	/* Pairs with npu_watchers_changed(): what is walked is at least this new. */
	return atomic64_read_acquire(&npu_watch_generation);
}

/* Makes the set's listeners safe to use, and its rights true, until the lock is dropped. */
static __always_inline struct npu_watch_set *npu_watch_set_check(struct npu_watch_set *set,
								 struct npu_context *ctx)
{
	if (unlikely(set->checked != npu_current_generation()))
		npu_watch_set_revise(set, ctx);
	return set;
}

static __always_inline struct npu_watch_set *npu_watchers_of(const struct npu_pmu_job *job)
{
	return npu_watch_set_check(job->watchers, job->context);
}

static __always_inline const struct npu_set_listener *
npu_listener_after(struct npu_watch_set *set, struct npu_context *ctx,
		   const struct npu_set_listener *entry)
{
	if (entry + 1 < set->listeners + set->nr_listeners)
		return entry + 1;
	if (likely(set->nr_listeners < NPU_SET_LISTENERS))
		return NULL;
	return npu_listener_past_set(set, ctx, entry);
}

/* For a set that has been checked. Walks do not nest. */
#define npu_for_each_listener(entry, set, ctx)                                 \
	for ((entry) = (set)->nr_listeners ? (set)->listeners : NULL; (entry); \
	     (entry) = npu_listener_after(set, ctx, entry))

/* Gives a job of the current task, which is @owner, its watchers. */
static __always_inline struct npu_watch_set *npu_watch_job(struct npu_pmu_job *job,
							   struct npu_context *ctx,
							   const struct npu_owner *owner)
{
	u64 armed = __this_cpu_read(npu_armed.key), key = npu_current_generation() + armed;
	struct npu_watch_set **slot = &ctx->recent_sets[armed % NPU_NR_RECENT_SETS], *set = *slot;
	unsigned int i;

	if (unlikely(set->key != key || !set->checked))
		set = npu_watch_set_make(slot, ctx, owner, key);
	set->users++;
	for (i = 0; i < set->nr_meters; i++)
		atomic_inc(&set->meters[i]->users);
	job->watchers = set;
	return set;
}

/* With interrupts off, which keeps the meter for a moment longer. */
static __always_inline void npu_meter_put(struct npu_meter *meter)
{
	/* Fully ordered; pairs with the barrier of whoever sets @unfinished_ns. */
	int users = atomic_dec_return(&meter->users);

	if (unlikely(!users))
		npu_meter_release(meter);
	else if (users == 1 && unlikely(atomic64_read(&meter->unfinished_ns)))
		meter->ops->drained(meter);
}

static __always_inline void npu_unwatch_job(struct npu_pmu_job *job)
{
	struct npu_watch_set *set = job->watchers;
	struct npu_meter *meter;
	unsigned int i;

	for (i = 0; i < set->nr_meters; i++) {
		meter = set->meters[i];
		if (set->has_sites && job->sites[i])
			meter->ops->site_put(meter, job->sites[i]);
		WRITE_ONCE(meter->nr_ended, READ_ONCE(meter->nr_ended) + 1);
		npu_meter_put(meter);
	}
	npu_watch_set_put(set);
}

#endif /* _NPU_COUNTING_WATCH_H */
