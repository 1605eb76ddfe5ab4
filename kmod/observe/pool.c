// SPDX-License-Identifier: GPL-2.0-only
/* A device's spare jobs. Probes cannot allocate, so a worker keeps some ready. */
#include <linux/hash.h>
#include <linux/slab.h>

#include "observe/observe.h"

/* Jobs that can arrive before the worker has run, and jobs in all. */
#define MIN_SPARES 128
#define MAX_SPARES (4 * MIN_SPARES)
#define MAX_JOBS   16384

static u16 *held(u16 *counts, u32 key)
{
	return &counts[hash_32(key, OBSERVE_HOLDER_BITS)];
}

/* Returns a job that is clear but for npu-pmu's part, or NULL. */
struct observe_job *observe_pool_take(struct observe_device *dev,
				      const struct observe_holder *holder)
{
	struct observe_job *job = list_first_entry_or_null(&dev->spares, struct observe_job, node);
	u16 *by_process = held(dev->by_process, holder->process);
	u16 *by_user = held(dev->by_user, holder->user);

	if (!observe_may_take(*by_process, *by_user, MAX_JOBS - dev->nr_allocated + dev->nr_spares))
		return NULL;
	if (job) {
		list_del(&job->node);
		dev->nr_spares--;
		++*by_process;
		++*by_user;
		memset(job, 0, offsetof(struct observe_job, pmu));
		job->dev = dev;
		job->holder = *holder;
		INIT_LIST_HEAD(&job->node);
		INIT_LIST_HEAD(&job->wait_node);
	}
	if (dev->nr_spares < MIN_SPARES && dev->nr_allocated < MAX_JOBS)
		irq_work_queue(&dev->kick);
	return job;
}

void observe_pool_return(struct observe_job *job)
{
	struct observe_device *dev = job->dev;

	--*held(dev->by_process, job->holder.process);
	--*held(dev->by_user, job->holder.user);
	list_add(&job->node, &dev->spares);
	if (++dev->nr_spares > MAX_SPARES)
		irq_work_queue(&dev->kick);
}

static bool add_spare(struct observe_device *dev)
{
	struct observe_job *job;

	if (READ_ONCE(dev->nr_spares) >= 2 * MIN_SPARES || dev->nr_allocated >= MAX_JOBS)
		return false;
	job = kmalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return false;

	raw_spin_lock_irq(&dev->lock);
	list_add(&job->node, &dev->spares);
	dev->nr_spares++;
	dev->nr_allocated++;
	raw_spin_unlock_irq(&dev->lock);
	return true;
}

static bool free_spare(struct observe_device *dev, unsigned int keep)
{
	struct observe_job *job = NULL;

	raw_spin_lock_irq(&dev->lock);
	if (dev->nr_spares > keep) {
		job = list_last_entry(&dev->spares, struct observe_job, node);
		list_del(&job->node);
		dev->nr_spares--;
		dev->nr_allocated--;
	}
	raw_spin_unlock_irq(&dev->lock);
	kfree(job);
	return job;
}

static void refill(struct work_struct *work)
{
	struct observe_device *dev = container_of(work, struct observe_device, refill);

	while (add_spare(dev) || free_spare(dev, 2 * MIN_SPARES))
		cond_resched();
}

static void kick(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct observe_device, kick)->refill);
}

/* Call observe_pool_destroy() even if this fails. */
int observe_pool_init(struct observe_device *dev)
{
	INIT_LIST_HEAD(&dev->spares);
	dev->kick = IRQ_WORK_INIT_HARD(kick);
	INIT_WORK(&dev->refill, refill);
	refill(&dev->refill);
	return dev->nr_spares ? 0 : -ENOMEM;
}

void observe_pool_destroy(struct observe_device *dev)
{
	irq_work_sync(&dev->kick);
	cancel_work_sync(&dev->refill);
	while (free_spare(dev, 0))
		;
}
