// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "base/pool.h"

/* If nothing is ever returned, the answer holds until the next call of npu_pool_take(). */
bool npu_pool_has_spare(struct npu_pool *pool)
{
	if (READ_ONCE(pool->count))
		return true;
	irq_work_queue(&pool->kick);
	return false;
}

void *npu_pool_take(struct npu_pool *pool)
{
	struct list_head *object = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->spares_lock, flags);
	if (pool->count) {
		object = pool->spares.next;
		list_del(object);
		WRITE_ONCE(pool->count, pool->count - 1);
	}
	raw_spin_unlock_irqrestore(&pool->spares_lock, flags);
	if (READ_ONCE(pool->count) < pool->least)
		irq_work_queue(&pool->kick);
	return object;
}

void npu_pool_return(struct npu_pool *pool, void *object)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->spares_lock, flags);
	list_add(object, &pool->spares);
	WRITE_ONCE(pool->count, pool->count + 1);
	raw_spin_unlock_irqrestore(&pool->spares_lock, flags);
	if (READ_ONCE(pool->count) > 4 * pool->least)
		irq_work_queue(&pool->kick);
}

static void refill(struct work_struct *work)
{
	struct npu_pool *pool = container_of(work, struct npu_pool, refill);
	void *object;

	mutex_lock(&pool->mutex);
	while (READ_ONCE(pool->count) < pool->least && (object = kzalloc(pool->size, GFP_KERNEL)))
		npu_pool_return(pool, object);
	while (READ_ONCE(pool->count) > 2 * pool->least)
		kfree(npu_pool_take(pool));
	mutex_unlock(&pool->mutex);
}

static void kick(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct npu_pool, kick)->refill);
}

static void free_list(struct list_head *list)
{
	struct list_head *object, *next;

	list_for_each_safe(object, next, list)
		kfree(object);
}

/* For a pool to which nothing is returned. Afterwards it gives only objects of the new size. */
int npu_pool_resize(struct npu_pool *pool, size_t size)
{
	unsigned int count = 0;
	LIST_HEAD(fresh);
	LIST_HEAD(stale);
	void *object;

	mutex_lock(&pool->mutex);
	for (; count < pool->least && (object = kzalloc(size, GFP_KERNEL)); count++)
		list_add(object, &fresh);
	if (count == pool->least) {
		pool->size = size;
		raw_spin_lock_irq(&pool->spares_lock);
		list_splice_init(&pool->spares, &stale);
		list_splice_init(&fresh, &pool->spares);
		WRITE_ONCE(pool->count, count);
		raw_spin_unlock_irq(&pool->spares_lock);
	}
	mutex_unlock(&pool->mutex);

	free_list(&fresh);
	free_list(&stale);
	return count == pool->least ? 0 : -ENOMEM;
}

int npu_pool_init(struct npu_pool *pool, size_t size, unsigned int least)
{
	pool->least = least;
	mutex_init(&pool->mutex);
	raw_spin_lock_init(&pool->spares_lock);
	INIT_LIST_HEAD(&pool->spares);
	pool->kick = IRQ_WORK_INIT_HARD(kick);
	INIT_WORK(&pool->refill, refill);
	return npu_pool_resize(pool, size);
}

void npu_pool_destroy(struct npu_pool *pool)
{
	irq_work_sync(&pool->kick);
	cancel_work_sync(&pool->refill);
	free_list(&pool->spares);
}
