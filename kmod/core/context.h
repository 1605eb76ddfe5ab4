/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_CONTEXT_H
#define _NPU_CORE_CONTEXT_H

#include <linux/hashtable.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/sched.h>
#include <linux/siphash.h>
#include <linux/workqueue.h>

#include "core/access.h"
#include "core/event.h"
#include "core/totals.h"

#define NPU_NR_SEATS	      8
#define NPU_NR_SAMPLED_EVENTS 4

struct npu_seat {
	struct npu_listener *listener;
	enum npu_sight sight;
};

/* The listeners that hear of a context. listener.c keeps it. */
struct npu_audience {
	u64 generation;
	/* Each is false only if no listener wants that: a counter, submissions, or samples. */
	bool may_count;
	bool may_profile;
	bool may_sample;
	unsigned int nr_seats;
	/* The first listeners. If they fill these, a walk uses the extra one for the rest. */
	struct npu_seat seats[NPU_NR_SEATS + 1];
};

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
 * as the first such. Jobs hold it by @nr_jobs; dev->mutex holds off the worker.
 */
struct npu_context {
	struct list_head node;
	struct hlist_node by_process;
	struct hlist_node by_client;
	struct hlist_node by_both;
	struct list_head retired_node;

	u64 id;
	u64 client;
	struct npu_owner owner;
	char comm[TASK_COMM_LEN];
	u64 begin_ns;
	struct npu_lineage lineage;
	struct npu_audience audience;
	struct npu_sampling_state sampling[NPU_NR_SAMPLED_EVENTS];
	/* Stands for the mappings and the listeners as of the last list. Under no lock. */
	unsigned long mappings_told;

	u64 last_job_id;
	/* Device time of the job that finished last. */
	u64 last_job_ns;
	u64 nr_untimed;
	/* In flight, oldest first. */
	struct list_head jobs;
	unsigned int nr_jobs;
	struct npu_totals totals;
	struct rcu_head rcu;
};

/* A device's contexts. Under dev->lock, except where noted. */
struct npu_contexts {
	/* Open, closed and retired, oldest first. Removal also takes dev->mutex. */
	struct list_head all;
	/* Also read under RCU, for the owners' PIDs. */
	DECLARE_HASHTABLE(by_process, 12);
	DECLARE_HASHTABLE(by_client, 10);
	/* For the submit hook, which must not walk all of another process's contexts. */
	DECLARE_HASHTABLE(by_both, 12);
	struct list_head retired;
	u64 nr_begun;
	siphash_key_t id_key;

	struct list_head spares;
	unsigned int nr_spares;
	/* Serialises the making of spares, and guards @capacity, the size of their totals. */
	struct mutex spares_mutex;
	unsigned int capacity;

	/* Under dev->mutex, least recently added to first. */
	struct list_head exited;
	unsigned int nr_exited;
	/* Exited totals whose owner and cgroup were dropped to bound memory. */
	struct npu_totals forgotten;

	/* Hooks may not wake a worker directly: dev->lock nests inside the runqueue's. */
	struct irq_work kick;
	struct work_struct refill_work;
	struct work_struct retire_work;
};

/* Called in a process's last thread, as it exits. */
extern struct atomic_notifier_head npu_process_exit_notifier;

/* context.c: under npu_device_lock() */
struct npu_context *npu_context_open(struct npu_device *dev, struct task_struct *task,
				     const struct npu_owner *owner, u64 client);
void npu_context_retire(struct npu_device *dev, struct npu_context *ctx);

static __always_inline u64 npu_context_key(const struct pid *tgid, u64 client)
{
	return (unsigned long)tgid + client;
}

/* Returns the task's open context for @client, if it is still true to the task; or NULL. */
static __always_inline struct npu_context *npu_context_find(struct npu_contexts *contexts,
							    struct task_struct *task, u64 client)
{
	struct pid *tgid = task_tgid(task);
	struct npu_context *ctx;

	hash_for_each_possible(contexts->by_both, ctx, by_both, npu_context_key(tgid, client))
		if (likely(ctx->owner.tgid == tgid && ctx->client == client))
			return npu_owner_holds(&ctx->owner, task) ? ctx : NULL;
	return NULL;
}

/* Drops a job's hold. */
static __always_inline void npu_context_put(struct npu_device *dev, struct npu_context *ctx)
{
	if (!--ctx->nr_jobs && unlikely(!hash_hashed(&ctx->by_process)))
		npu_context_retire(dev, ctx);
}

/* context.c: may sleep */
void npu_contexts_close_all(struct npu_device *dev);
int npu_process_hooks_init(void);
void npu_process_hooks_exit(void);

/* context_store.c: may sleep */
int npu_contexts_init(struct npu_device *dev);
void npu_contexts_destroy(struct npu_device *dev);
int npu_contexts_grow(struct npu_device *dev, unsigned int capacity);
bool npu_contexts_walk(struct npu_device *dev,
		       bool (*visit)(struct npu_device *dev, struct npu_context *ctx, void *data),
		       void *data);

#endif /* _NPU_CORE_CONTEXT_H */
