// SPDX-License-Identifier: GPL-2.0-only
/* The memory of contexts: spares for the hooks to take, and the totals of those that exited. */
#include <linux/random.h>
#include <linux/slab.h>

#include "access/origin.h"
#include "model/context.h"

/* New contexts that can appear before the worker has run once. */
#define NR_SPARES 64

/* Owner and cgroup pairs with exited totals on one device, and one user's fair share of them. */
#define MAX_EXITED  1024
#define FAIR_EXITED 128

/* In one run of the worker. A user can end contexts faster than that, and must not outrun it. */
#define MAX_SEARCHES 1024

/* Its sums follow it, until they need more room. */
static size_t context_size(unsigned int capacity)
{
	return sizeof(struct npu_context) + 2 * npu_sums_size(capacity);
}

static void free_sums(struct npu_context *ctx, struct npu_sums *sums)
{
	if (sums != (void *)(ctx + 1))
		kfree(sums);
}

/* Under contexts->lock. Makes a spare a context with no owner, for the caller to list. */
struct npu_context *npu_context_new(struct npu_contexts *contexts, struct npu_device *dev,
				    enum npu_pmu_account_kind kind)
{
	struct npu_context *ctx = npu_pool_take(&contexts->pool);
	unsigned int i;

	ctx->dev = dev;
	ctx->kind = kind;
	raw_spin_lock_init(&ctx->lock);
	INIT_LIST_HEAD(&ctx->jobs);
	ctx->totals.sums = (void *)(ctx + 1);
	ctx->totals.capacity = contexts->capacity;
	ctx->plain_set.users = 1 + NPU_NR_RECENT_SETS;
	for (i = 0; i < NPU_NR_RECENT_SETS; i++)
		ctx->recent_sets[i] = &ctx->plain_set;
	return ctx;
}

static void forget_sets(struct npu_context *ctx)
{
	unsigned int i;

	for (i = 0; i < NPU_NR_RECENT_SETS; i++)
		npu_watch_set_put(ctx->recent_sets[i]);
}

/* Under its lock, for one that is closed and has no job. */
void npu_context_retire(struct npu_contexts *contexts, struct npu_context *ctx)
{
	forget_sets(ctx);
	if (llist_add(&ctx->retired_node, &contexts->retired))
		irq_work_queue(&contexts->kick);
}

static void free_context(struct npu_context *ctx)
{
	if (ctx->id)
		npu_owner_put(&ctx->owner);
	kfree(ctx->owner.origin);
	free_sums(ctx, ctx->totals.sums);
	kfree_rcu(ctx, rcu);
}

/*
 * A user with more than a fair share loses its own totals, not a neighbour's.
 * Those of a cgroup that has been removed go first, then the least recent.
 */
static struct npu_context *pick_to_forget(struct npu_contexts *contexts, u64 newest)
{
	struct npu_context *ctx, *oldest = NULL;
	unsigned int share = 0;

	list_for_each_entry(ctx, &contexts->exited, node)
		share += ctx->owner.origin->party == newest;

	list_for_each_entry(ctx, &contexts->exited, node) {
		if (share > FAIR_EXITED && ctx->owner.origin->party != newest)
			continue;
		if (!npu_cgroup_exists(ctx->owner.cgroup))
			return ctx;
		oldest = oldest ?: ctx;
	}
	return oldest;
}

static void fold(struct npu_context *into, struct npu_context *ctx)
{
	struct npu_sums *to = into->totals.sums, *from = ctx->totals.sums;
	unsigned int i;

	npu_times_add(&to->times, &from->times);
	for (i = 0; i < min(into->totals.capacity, ctx->totals.capacity); i++)
		npu_count_add(&to->counts[i], &from->counts[i]);
	into->last_engine = max(into->last_engine, ctx->last_engine);
	free_context(ctx);
}

/* An origin in a user namespace takes a search of all processes, and one of @searches. */
static void add_to_exited(struct npu_contexts *contexts, struct npu_context *ctx, int *searches)
{
	const struct npu_origin *origin = NULL;
	struct npu_context *other;

	if (ctx->owner.user_ns == &init_user_ns || --*searches >= 0)
		origin = npu_origin_of(&ctx->owner);
	if (!origin) {
		fold(contexts->forgotten, ctx);
		return;
	}
	npu_owner_set_origin(&ctx->owner, origin);

	list_for_each_entry_reverse(other, &contexts->exited, node) {
		if (npu_owner_alike(&other->owner, &ctx->owner)) {
			list_move_tail(&other->node, &contexts->exited);
			fold(other, ctx);
			return;
		}
	}

	ctx->kind = NPU_PMU_ACCOUNT_EXITED;
	list_add_tail(&ctx->node, &contexts->exited);
	if (contexts->nr_exited < MAX_EXITED) {
		contexts->nr_exited++;
		return;
	}
	other = pick_to_forget(contexts, origin->party);
	list_del(&other->node);
	fold(contexts->forgotten, other);
}

/* All in one hold of the mutex, or a loop of dumps could keep us from ever catching up. */
static void retire(struct work_struct *work)
{
	struct npu_contexts *contexts = container_of(work, struct npu_contexts, retire_work);
	struct npu_context *ctx, *next;
	int searches = MAX_SEARCHES;
	struct llist_node *retired;

	mutex_lock(&contexts->mutex);
	retired = llist_reverse_order(llist_del_all(&contexts->retired));
	llist_for_each_entry_safe(ctx, next, retired, retired_node) {
		raw_spin_lock_irq(&contexts->lock);
		/* This waits for the hook that retired it. */
		raw_spin_lock(&ctx->lock);
		list_del(&ctx->node);
		raw_spin_unlock(&ctx->lock);
		raw_spin_unlock_irq(&contexts->lock);
		put_cred(ctx->cred);
		add_to_exited(contexts, ctx, &searches);
		cond_resched();
	}
	mutex_unlock(&contexts->mutex);
}

static void kick(struct irq_work *work)
{
	schedule_work(&container_of(work, struct npu_contexts, kick)->retire_work);
}

static int grow(struct npu_context *ctx, unsigned int capacity)
{
	struct npu_sums *sums;

	if (ctx->totals.capacity >= capacity)
		return 0;
	sums = kzalloc(2 * npu_sums_size(capacity), GFP_KERNEL);
	if (!sums)
		return -ENOMEM;

	/* The saved copy is of no more use, since the mutex keeps snapshots away. */
	raw_spin_lock_irq(&ctx->lock);
	memcpy(sums, ctx->totals.sums, npu_sums_size(ctx->totals.capacity));
	swap(sums, ctx->totals.sums);
	ctx->totals.capacity = capacity;
	raw_spin_unlock_irq(&ctx->lock);
	free_sums(ctx, sums);
	return 0;
}

/* Gives every context's totals room for @capacity events, while hooks go on. Under the mutex. */
int npu_contexts_grow(struct npu_contexts *contexts, unsigned int capacity)
{
	struct npu_context *ctx;
	int err;

	/* Spares first, so that whatever joins the list during the walk is big enough. */
	if (capacity > contexts->capacity) {
		err = npu_pool_resize(&contexts->pool, context_size(capacity));
		if (err)
			return err;
		raw_spin_lock_irq(&contexts->lock);
		contexts->capacity = capacity;
		raw_spin_unlock_irq(&contexts->lock);
	}

	err = 0;
	npu_for_each_context(ctx, contexts)
		err = err ?: grow(ctx, capacity);
	list_for_each_entry(ctx, &contexts->exited, node)
		err = err ?: grow(ctx, capacity);
	return err;
}

/* Call npu_contexts_destroy() even if this fails. */
int npu_contexts_init(struct npu_contexts *contexts, struct npu_device *dev)
{
	raw_spin_lock_init(&contexts->lock);
	mutex_init(&contexts->mutex);
	INIT_LIST_HEAD(&contexts->all);
	INIT_LIST_HEAD(&contexts->exited);
	contexts->kick = IRQ_WORK_INIT_HARD(kick);
	INIT_WORK(&contexts->retire_work, retire);
	get_random_bytes(&contexts->id_key, sizeof(contexts->id_key));
	if (npu_pool_init(&contexts->pool, context_size(0), NR_SPARES))
		return -ENOMEM;

	contexts->unattributed = npu_context_new(contexts, dev, NPU_PMU_ACCOUNT_UNATTRIBUTED);
	contexts->forgotten = npu_context_new(contexts, dev, NPU_PMU_ACCOUNT_FORGOTTEN);
	list_add_tail(&contexts->unattributed->node, &contexts->all);
	list_add_tail(&contexts->forgotten->node, &contexts->all);
	return 0;
}

/* Once all have been retired. */
void npu_contexts_destroy(struct npu_contexts *contexts)
{
	struct npu_context *ctx, *next;

	irq_work_sync(&contexts->kick);
	flush_work(&contexts->retire_work);
	npu_pool_destroy(&contexts->pool);
	if (contexts->unattributed)
		forget_sets(contexts->unattributed);

	list_splice(&contexts->exited, &contexts->all);
	list_for_each_entry_safe(ctx, next, &contexts->all, node)
		free_context(ctx);
}
