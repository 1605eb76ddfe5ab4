/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects for hooks to take, since those cannot allocate. A worker keeps some spare. */
#ifndef _NPU_BASE_POOL_H
#define _NPU_BASE_POOL_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

/* A spare object is zero unless it has been used, but for the list_head that it starts with. */
struct npu_pool {
	unsigned int least;
	/* Serialises the making of objects, and guards their size. */
	struct mutex mutex;
	size_t size;

	/* The innermost lock. Guards the next two. */
	raw_spinlock_t spares_lock;
	struct list_head spares;
	unsigned int count;

	/* Hooks may run under the runqueue's lock, so they may not wake a worker directly. */
	struct irq_work kick;
	struct work_struct refill;
};

/* These may sleep. Call npu_pool_destroy() even if npu_pool_init() fails. */
int npu_pool_init(struct npu_pool *pool, size_t size, unsigned int least);
int npu_pool_resize(struct npu_pool *pool, size_t size);
void npu_pool_destroy(struct npu_pool *pool);

/* In any context. Taking may give NULL. An object may also be freed with kfree(). */
bool npu_pool_has_spare(struct npu_pool *pool);
void *npu_pool_take(struct npu_pool *pool);
void npu_pool_return(struct npu_pool *pool, void *object);

#endif /* _NPU_BASE_POOL_H */
