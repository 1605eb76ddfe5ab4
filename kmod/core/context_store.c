// SPDX-License-Identifier: GPL-2.0-only
/* The memory of contexts: spares for the hooks to take, and the totals of those that exited. */
#include <linux/random.h>
#include <linux/slab.h>

#include "core/cgroup_path.h"
#include "core/device.h"
#include "core/origin.h"

/* New contexts that can appear before the worker has run once. */
#define NR_SPARES 64

/* Owner and cgroup pairs with exited totals on one device, and one user's fair share of them. */
#define MAX_EXITED  1024
#define FAIR_EXITED 128

/* In one run of the worker. A user can end contexts faster than that, and must not outrun it. */
#define MAX_SEARCHES 1024

static void free_context(struct npu_context *ctx)
{
	if (ctx->owner.cgroup)
		npu_owner_put(&ctx->owner);
	kfree(ctx->owner.origin);
	npu_totals_destroy(&ctx->totals);
	kfree_rcu(ctx, rcu);
}

static void free_list(struct list_head *list)
{
	struct npu_context *ctx, *next;

	list_for_each_entry_safe(ctx, next, list, node)
		free_context(ctx);
}

static int make_spares(struct list_head *list, unsigned int count, unsigned int capacity)
{
	struct npu_context *ctx;

	while (count--) {
		ctx = kzalloc(sizeof(*ctx), GFP_KERNEL);
		if (!ctx || npu_totals_init(&ctx->totals, capacity)) {
			kfree(ctx);
			return -ENOMEM;
		}
		list_add(&ctx->node, list);
	}
	return 0;
}

static void refill(struct work_struct *work)
{
	struct npu_device *dev = container_of(work, typeof(*dev), contexts.refill_work);
	struct npu_contexts *contexts = &dev->contexts;
	LIST_HEAD(fresh);

	mutex_lock(&contexts->spares_mutex);
	while (READ_ONCE(contexts->nr_spares) < NR_SPARES &&
	       !make_spares(&fresh, 1, contexts->capacity)) {
		raw_spin_lock_irq(&dev->lock);
		list_splice_init(&fresh, &contexts->spares);
		contexts->nr_spares++;
		raw_spin_unlock_irq(&dev->lock);
	}
	mutex_unlock(&contexts->spares_mutex);
}

static int replace_spares(struct npu_device *dev, unsigned int capacity)
{
	struct npu_contexts *contexts = &dev->contexts;
	LIST_HEAD(fresh);
	LIST_HEAD(stale);
	int err;

	mutex_lock(&contexts->spares_mutex);
	err = make_spares(&fresh, NR_SPARES, capacity);
	if (!err) {
		contexts->capacity = capacity;
		raw_spin_lock_irq(&dev->lock);
		list_splice_init(&contexts->spares, &stale);
		list_splice_init(&fresh, &contexts->spares);
		contexts->nr_spares = NR_SPARES;
		raw_spin_unlock_irq(&dev->lock);
	}
	mutex_unlock(&contexts->spares_mutex);

	free_list(&fresh);
	free_list(&stale);
	return err;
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

static void fold(struct npu_device *dev, struct npu_totals *into, struct npu_context *ctx)
{
	raw_spin_lock_irq(&dev->lock);
	npu_totals_add(dev, into, &ctx->totals);
	raw_spin_unlock_irq(&dev->lock);
	free_context(ctx);
}

/* An origin in a user namespace takes a search of all processes, and one of @searches. */
static void add_to_exited(struct npu_device *dev, struct npu_context *ctx, int *searches)
{
	struct npu_contexts *contexts = &dev->contexts;
	const struct npu_origin *origin = NULL;
	struct npu_context *other;

	if (ctx->owner.user_ns == &init_user_ns || --*searches >= 0)
		origin = npu_origin_of(&ctx->owner);
	if (!origin) {
		fold(dev, &contexts->forgotten, ctx);
		return;
	}
	npu_owner_set_origin(&ctx->owner, origin);

	list_for_each_entry_reverse(other, &contexts->exited, node) {
		if (npu_owner_alike(&other->owner, &ctx->owner)) {
			list_move_tail(&other->node, &contexts->exited);
			fold(dev, &other->totals, ctx);
			return;
		}
	}

	list_add_tail(&ctx->node, &contexts->exited);
	if (contexts->nr_exited < MAX_EXITED) {
		contexts->nr_exited++;
		return;
	}
	other = pick_to_forget(contexts, origin->party);
	list_del(&other->node);
	fold(dev, &contexts->forgotten, other);
}

/* All in one hold of the mutex, or a loop of dumps could keep us from ever catching up. */
static void retire(struct work_struct *work)
{
	struct npu_device *dev = container_of(work, typeof(*dev), contexts.retire_work);
	int searches = MAX_SEARCHES;
	struct npu_context *ctx, *next;
	LIST_HEAD(retired);

	mutex_lock(&dev->mutex);
	raw_spin_lock_irq(&dev->lock);
	list_splice_init(&dev->contexts.retired, &retired);
	raw_spin_unlock_irq(&dev->lock);

	list_for_each_entry_safe(ctx, next, &retired, retired_node) {
		raw_spin_lock_irq(&dev->lock);
		list_del(&ctx->node);
		raw_spin_unlock_irq(&dev->lock);
		add_to_exited(dev, ctx, &searches);
		cond_resched();
	}
	mutex_unlock(&dev->mutex);
}

static void kick_workers(struct irq_work *work)
{
	struct npu_contexts *contexts = container_of(work, struct npu_contexts, kick);

	if (READ_ONCE(contexts->nr_spares) < NR_SPARES)
		queue_work(system_highpri_wq, &contexts->refill_work);
	if (!list_empty(&contexts->retired))
		schedule_work(&contexts->retire_work);
}

/*
 * Calls @visit, under npu_device_lock(), for each context that has not yet joined
 * the exited, until it returns true. The lock is dropped in between, so that no
 * hook waits for long. Under dev->mutex.
 */
bool npu_contexts_walk(struct npu_device *dev,
		       bool (*visit)(struct npu_device *dev, struct npu_context *ctx, void *data),
		       void *data)
{
	unsigned long flags = npu_device_lock(dev);
	struct npu_context *ctx;
	bool stopped = false;

	lockdep_assert_held(&dev->mutex);

	list_for_each_entry(ctx, &dev->contexts.all, node) {
		stopped = visit(dev, ctx, data);
		if (stopped)
			break;
		npu_device_unlock(dev, flags);
		cond_resched();
		flags = npu_device_lock(dev);
	}
	npu_device_unlock(dev, flags);
	return stopped;
}

/* Gives every context's totals room for @capacity events. Under dev->mutex. */
int npu_contexts_grow(struct npu_device *dev, unsigned int capacity)
{
	struct npu_contexts *contexts = &dev->contexts;
	struct npu_context *ctx;
	int err;

	/* Spares first, so that whatever joins the list during the walk is big enough. */
	err = replace_spares(dev, capacity);

	raw_spin_lock_irq(&dev->lock);
	list_for_each_entry(ctx, &contexts->all, node) {
		raw_spin_unlock_irq(&dev->lock);
		err = err ?: npu_totals_grow(dev, &ctx->totals, capacity);
		raw_spin_lock_irq(&dev->lock);
	}
	raw_spin_unlock_irq(&dev->lock);

	list_for_each_entry(ctx, &contexts->exited, node)
		err = err ?: npu_totals_grow(dev, &ctx->totals, capacity);
	return err ?: npu_totals_grow(dev, &contexts->forgotten, capacity);
}

/* Call npu_contexts_destroy() even if this fails. */
int npu_contexts_init(struct npu_device *dev)
{
	struct npu_contexts *contexts = &dev->contexts;

	INIT_LIST_HEAD(&contexts->all);
	INIT_LIST_HEAD(&contexts->retired);
	INIT_LIST_HEAD(&contexts->spares);
	INIT_LIST_HEAD(&contexts->exited);
	mutex_init(&contexts->spares_mutex);
	contexts->kick = IRQ_WORK_INIT_HARD(kick_workers);
	INIT_WORK(&contexts->refill_work, refill);
	INIT_WORK(&contexts->retire_work, retire);
	get_random_bytes(&contexts->id_key, sizeof(contexts->id_key));

	return npu_totals_init(&contexts->forgotten, 0) ?: replace_spares(dev, 0);
}

void npu_contexts_destroy(struct npu_device *dev)
{
	struct npu_contexts *contexts = &dev->contexts;

	irq_work_sync(&contexts->kick);
	cancel_work_sync(&contexts->refill_work);
	cancel_work_sync(&contexts->retire_work);

	free_list(&contexts->all);
	free_list(&contexts->spares);
	free_list(&contexts->exited);
	npu_totals_destroy(&contexts->forgotten);
}
