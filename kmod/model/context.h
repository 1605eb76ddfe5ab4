/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_MODEL_CONTEXT_H
#define _NPU_MODEL_CONTEXT_H

#include <linux/hashtable.h>
#include <linux/siphash.h>

#include "base/totals.h"
#include "model/watcher.h"

#define NPU_CLIENT_HASH_BITS  10
#define NPU_NR_SAMPLED_EVENTS 4
#define NPU_NR_RECENT_SETS    4
#define NPU_NR_RECENT_JOBS    4

/* What a job that cannot be followed is taken to last, when there is nothing to go by. */
#define NPU_DEFAULT_JOB_NS NSEC_PER_MSEC

/* How far a context is into a period of the event @id. sampling.c keeps it. */
struct npu_sampling_state {
	unsigned int id;
	/* The events since its last sample, and that sample's time. */
	u64 weight;
	u64 time_ns;
	/* What keeps the interrupts apart. */
	u64 least_period;
};

/*
 * One process's use of one client of a device.
 *
 * spare -> open (hashed) -> closed (jobs still in flight) -> retired -> exited.
 * Only the first three steps happen in hooks. A worker then adds the totals to
 * those of an exited context with a like owner and frees this one, or keeps it
 * as the first such. Jobs hold it, and the contexts' mutex holds off the worker.
 *
 * A device also has two with no owner and no id, for unattributed and for forgotten work.
 */
struct npu_context {
	struct list_head node;
	struct hlist_node by_process;
	struct hlist_node by_client;
	struct hlist_node by_both;
	struct llist_node retired_node;
	struct rcu_head rcu;

	/* Constant until it retires. */
	struct npu_device *dev;
	enum npu_pmu_account_kind kind;
	u64 id;
	u64 client;
	struct npu_owner owner;
	/* Held, so that a job with the same ones needs no closer look. */
	const struct cred *cred;
	/* Those of the initial namespaces. */
	u64 cgroup_id;
	u32 pid;
	char comm[TASK_COMM_LEN];
	u64 begin_ns;
	struct npu_lineage lineage;
	/* Stands for the mappings and the listeners as of the last list. Under no lock. */
	unsigned long mappings_told;

	/* Guards the rest, and what its jobs have been charged. */
	raw_spinlock_t lock;
	bool closed;
	u64 last_job_id;
	/* In flight, oldest first. */
	struct list_head jobs;
	unsigned int nr_jobs;
	/* The highest engine that it has used, by its alias. */
	unsigned int last_engine;
	struct npu_totals totals;
	u64 nr_untimed;
	/* The device time of its latest watched jobs, by id. Also read without the lock. */
	u64 recent_job_ns[NPU_NR_RECENT_JOBS];
	struct npu_sampling_state sampling[NPU_NR_SAMPLED_EVENTS];
	/* By the meters that were armed. They start as @plain_set, which has none. */
	struct npu_watch_set *recent_sets[NPU_NR_RECENT_SETS];
	struct npu_watch_set plain_set;
};

/* A device's contexts. */
struct npu_contexts {
	/* Guards changes to these. They are also read under RCU. */
	raw_spinlock_t lock;
	DECLARE_HASHTABLE(by_process, 12);
	DECLARE_HASHTABLE(by_client, NPU_CLIENT_HASH_BITS);
	/* For the submit hook, which must not walk all of another process's contexts. */
	DECLARE_HASHTABLE(by_both, 12);
	/* All but the exited, oldest first. Removal also takes the mutex. */
	struct list_head all;
	u64 nr_begun;
	/* The counts that a new one has room for. */
	unsigned int capacity;

	struct npu_context *unattributed;
	siphash_key_t id_key;
	struct npu_pool pool;
	struct llist_head retired;
	struct irq_work kick;
	struct work_struct retire_work;

	/* Holds off the worker, and guards the rest. */
	struct mutex mutex;
	/* Least recently added to first. */
	struct list_head exited;
	unsigned int nr_exited;
	/* Exited totals whose owner and cgroup were dropped to bound memory. */
	struct npu_context *forgotten;
};

/* Under contexts->mutex. */
#define npu_for_each_context(ctx, contexts) \
	list_for_each_entry_rcu(ctx, &(contexts)->all, node, lockdep_is_held(&(contexts)->mutex))

static __always_inline const struct npu_owner *npu_context_owner(const struct npu_context *ctx)
{
	return ctx->id ? &ctx->owner : NULL;
}

/* Under the context's lock. */
static inline u64 npu_typical_job_ns(const struct npu_context *ctx)
{
	const struct npu_times *times = &ctx->totals.sums->times;
	u64 nr_timed = ctx->id ? times->jobs - ctx->nr_untimed : 0;

	return nr_timed ? div64_u64(times->busy_ns, nr_timed) ?: 1 : NPU_DEFAULT_JOB_NS;
}

struct npu_context *npu_context_new(struct npu_contexts *contexts, struct npu_device *dev,
				    enum npu_pmu_account_kind kind);
void npu_context_retire(struct npu_contexts *contexts, struct npu_context *ctx);

/* These may sleep. */
int npu_contexts_init(struct npu_contexts *contexts, struct npu_device *dev);
void npu_contexts_destroy(struct npu_contexts *contexts);
int npu_contexts_grow(struct npu_contexts *contexts, unsigned int capacity);

#endif /* _NPU_MODEL_CONTEXT_H */
