// SPDX-License-Identifier: GPL-2.0-only
/* Opening and closing contexts: the part of their life that runs in hooks. */
#include <linux/export.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>

#include "api/context.h"

/* Ids survive a trip through a double, as in JSON. */
#define CONTEXT_ID_MASK GENMASK_ULL(52, 0)

/* Bounds a process's hash chain and memory. One with more clients only churns its own. */
#define MAX_PROCESS_CONTEXTS 64

ATOMIC_NOTIFIER_HEAD(npu_process_exit_notifier);

static void tell_listeners(struct npu_context *ctx, bool begins)
{
	struct npu_watch_set *set = npu_watch_set_check(&ctx->plain_set, ctx);
	const struct npu_set_listener *entry;

	npu_for_each_listener(entry, set, ctx)
		entry->listener->ops->context(entry->listener, ctx, begins);
}

/* Under its lock, once it is closed and has no job. */
void npu_context_end(struct npu_context *ctx)
{
	tell_listeners(ctx, false);
	npu_context_retire(&ctx->dev->contexts, ctx);
}

static void unhash(struct npu_context *ctx)
{
	hash_del_rcu(&ctx->by_process);
	hash_del(&ctx->by_client);
	hash_del_rcu(&ctx->by_both);
	ctx->closed = true;
}

/* Under contexts->lock. */
static void close_context(struct npu_context *ctx)
{
	raw_spin_lock(&ctx->lock);
	unhash(ctx);
	if (!ctx->nr_jobs)
		npu_context_end(ctx);
	raw_spin_unlock(&ctx->lock);
}

/* Closes the process's context for @client, or else its oldest if it has all that it may. */
static void make_way(struct npu_device *dev, struct pid *tgid, u64 client)
{
	struct npu_context *ctx, *oldest = NULL;
	unsigned int nr_others = 0;

	hash_for_each_possible(dev->contexts.by_process, ctx, by_process, (unsigned long)tgid) {
		if (ctx->owner.tgid != tgid)
			continue;
		if (ctx->client == client) {
			close_context(ctx);
			return;
		}
		oldest = ctx;
		nr_others++;
	}
	if (nr_others >= MAX_PROCESS_CONTEXTS)
		close_context(oldest);
}

/* Under contexts->lock. Returns it locked, or NULL. */
static struct npu_context *begin_context(struct npu_device *dev, struct task_struct *task,
					 u64 client)
{
	struct npu_contexts *contexts = &dev->contexts;
	struct npu_context *ctx;
	struct npu_owner owner;

	npu_owner_of(task, &owner);
	make_way(dev, owner.tgid, client);
	/* In this order, since a hook could give neither back. */
	if (!npu_pool_has_spare(&contexts->pool) || !npu_owner_tryget(&owner))
		return NULL;
	ctx = npu_context_new(contexts, dev, NPU_PMU_ACCOUNT_CONTEXT);

	/* A plain sequence number would count the neighbours' contexts. */
	ctx->id = (siphash_1u64(contexts->nr_begun++, &contexts->id_key) & CONTEXT_ID_MASK) ?: 1;
	ctx->client = client;
	ctx->owner = owner;
	ctx->cred = get_cred(__task_cred(task));
	ctx->cgroup_id = cgroup_id(owner.cgroup);
	ctx->pid = pid_nr(owner.tgid);
	ctx->begin_ns = ktime_get_ns();
	strscpy_pad(ctx->comm,
		    client == NPU_PMU_KERNEL_CLIENT ? "kernel" : task->group_leader->comm,
		    sizeof(ctx->comm));
	npu_lineage_of(task, &ctx->lineage);

	raw_spin_lock(&ctx->lock);
	__release(context);
	tell_listeners(ctx, true);
	list_add_tail_rcu(&ctx->node, &contexts->all);
	hash_add_rcu(contexts->by_process, &ctx->by_process, (unsigned long)owner.tgid);
	hash_add(contexts->by_client, &ctx->by_client, client);
	hash_add_rcu(contexts->by_both, &ctx->by_both, npu_context_key(owner.tgid, client));

	/*
	 * A process that is past its exit hook gets a context that is closed already. Pairs with
	 * the decrement in do_exit(): either the hook finds the context, or we see the exit.
	 */
	smp_mb();
	if (client != NPU_PMU_KERNEL_CLIENT && !atomic_read(&task->signal->live))
		unhash(ctx);
	return ctx;
}

/*
 * For when npu_context_find() has none. @task is current, or init_task for the kernel. Returns
 * a context that the caller must give a job and unlock. With no spare it is "unattributed".
 */
struct npu_context *npu_context_open(struct npu_device *dev, struct task_struct *task, u64 client)
{
	struct npu_context *ctx;

	raw_spin_lock(&dev->contexts.lock);
	ctx = npu_context_find(dev, task, client) ?: begin_context(dev, task, client);
	raw_spin_unlock(&dev->contexts.lock);
	if (ctx)
		return ctx;

	raw_spin_lock(&dev->contexts.unattributed->lock);
	__release(context);
	return dev->contexts.unattributed;
}

/* Closes those in a bucket of by_client that are @client's, or with NULL all. */
static void close_clients(struct npu_device *dev, struct hlist_head *bucket, const u64 *client)
{
	unsigned long flags = npu_lock(&dev->contexts.lock);
	struct hlist_node *next;
	struct npu_context *ctx;

	hlist_for_each_entry_safe(ctx, next, bucket, by_client)
		if (!client || ctx->client == *client)
			close_context(ctx);
	npu_unlock(&dev->contexts.lock, flags);
}

/* For a device that no hook can reach any more. */
void npu_contexts_close_all(struct npu_device *dev)
{
	unsigned int i;

	for (i = 0; i < HASH_SIZE(dev->contexts.by_client); i++)
		close_clients(dev, &dev->contexts.by_client[i], NULL);
}

/**
 * npu_pmu_client_close() - report that a client will submit no more
 * @handle: the device
 * @client: as given to npu_pmu_job_submit()
 *
 * Its contexts end once their jobs have. Without this call they end with their process.
 */
void npu_pmu_client_close(struct npu_pmu_device *handle, u64 client)
{
	unsigned long flags = npu_irq_save();
	struct npu_device *dev = npu_device_of(handle);

	if (dev)
		close_clients(dev, &dev->contexts.by_client[hash_min(client, NPU_CLIENT_HASH_BITS)],
			      &client);
	npu_irq_restore(flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_client_close);

/* Under RCU alone: every exec and exit on the machine asks, and few have a context. */
static bool has_context(struct npu_device *dev, const struct pid *tgid)
{
	struct npu_context *ctx;

	hash_for_each_possible_rcu(dev->contexts.by_process, ctx, by_process, (unsigned long)tgid)
		if (READ_ONCE(ctx->owner.tgid) == tgid)
			return true;
	return false;
}

static void close_process(struct task_struct *task)
{
	struct pid *tgid = task_tgid(task);
	struct npu_device *dev;
	struct hlist_node *next;
	struct npu_context *ctx;
	unsigned long flags;

	rcu_read_lock();
	npu_for_each_device(dev) {
		if (!has_context(dev, tgid))
			continue;
		flags = npu_lock(&dev->contexts.lock);
		hash_for_each_possible_safe(dev->contexts.by_process, ctx, next, by_process,
					    (unsigned long)tgid)
			if (ctx->owner.tgid == tgid)
				close_context(ctx);
		npu_unlock(&dev->contexts.lock, flags);
	}
	rcu_read_unlock();
}

static void on_exit(void *data, COMPAT_PROCESS_EXIT_ARGS)
{
	if (atomic_read(&task->signal->live))
		return;
	close_process(task);
	atomic_notifier_call_chain(&npu_process_exit_notifier, 0, NULL);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	close_process(task);
}

/* The scheduler's tracepoints are not exported, so they are found by name. */
static struct process_hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} process_hooks[] = {
	{ "sched_process_exit", on_exit },
	{ "sched_process_exec", on_exec },
};

static void attach_if_named(struct tracepoint *tracepoint, void *data)
{
	struct process_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name) &&
	    !tracepoint_probe_register(tracepoint, hook->probe, NULL))
		hook->tracepoint = tracepoint;
}

int npu_process_hooks_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(process_hooks); i++) {
		for_each_kernel_tracepoint(attach_if_named, &process_hooks[i]);
		if (!process_hooks[i].tracepoint) {
			pr_err("cannot attach to tracepoint %s\n", process_hooks[i].name);
			npu_process_hooks_exit();
			return -ENOENT;
		}
	}
	return 0;
}

void npu_process_hooks_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(process_hooks); i++)
		if (process_hooks[i].tracepoint)
			tracepoint_probe_unregister(process_hooks[i].tracepoint,
						    process_hooks[i].probe, NULL);
	tracepoint_synchronize_unregister();
}
