// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the sampling events of one user share. perf opens one for each thread and CPU, and most
 * never see a job. So a sampler gets memory for call sites, and a part of the rate limit, only as
 * jobs come. A submitter cannot allocate, so a worker keeps some spare.
 */
#include <linux/slab.h>

#include "perf/sampler.h"

/* Sizes are powers of two, up to that of the largest sample. */
#define MAX_SHIFT 17

/* What a sampler may have, and what is kept spare. */
#define SITES_BYTES SZ_2M

struct spares {
	struct list_head sites;
	unsigned int count;
	unsigned int nr_samplers;
};

struct npu_site_pool {
	struct list_head node;
	/* Its first sampler's opener, whose quota pays. */
	struct npu_viewer viewer;
	unsigned int nr_samplers;
	struct irq_work kick;
	struct work_struct refill;
	/* Guards the spares' lists and counts. Nests inside a sampler's lock. */
	raw_spinlock_t lock;
	struct spares by_shift[MAX_SHIFT + 1];
	/* By CPU: the samplers that have had a job. */
	atomic_t nr_active[];
};

/* Guards the list, and every nr_samplers. */
static DEFINE_MUTEX(pools_mutex);
static LIST_HEAD(pools);

static unsigned int most_sites(unsigned int shift)
{
	return min(SITES_BYTES >> shift, NPU_MAX_SITES);
}

static void free_site(struct npu_site_pool *pool, unsigned int shift, struct npu_site *site)
{
	kvfree(site);
	npu_quota_return(&pool->viewer, NPU_PMU_LIMIT_RING_BYTES, BIT(shift));
}

static struct npu_site *take(struct npu_site_pool *pool, unsigned int shift)
{
	struct spares *spares = &pool->by_shift[shift];
	struct npu_site *site;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->lock, flags);
	site = list_first_entry_or_null(&spares->sites, struct npu_site, node);
	if (site) {
		list_del(&site->node);
		WRITE_ONCE(spares->count, spares->count - 1);
	}
	raw_spin_unlock_irqrestore(&pool->lock, flags);
	return site;
}

static int fill(struct npu_site_pool *pool, unsigned int shift)
{
	struct spares *spares = &pool->by_shift[shift];
	struct npu_site *site;
	int err;

	lockdep_assert_held(&pools_mutex);

	while (spares->nr_samplers && READ_ONCE(spares->count) < most_sites(shift)) {
		err = npu_quota_take(&pool->viewer, NPU_PMU_LIMIT_RING_BYTES, BIT(shift));
		if (err)
			return err;
		site = kvzalloc(BIT(shift), GFP_KERNEL_ACCOUNT);
		if (!site) {
			free_site(pool, shift, NULL);
			return -ENOMEM;
		}
		raw_spin_lock_irq(&pool->lock);
		list_add(&site->node, &spares->sites);
		WRITE_ONCE(spares->count, spares->count + 1);
		raw_spin_unlock_irq(&pool->lock);
	}
	return 0;
}

static void refill(struct work_struct *work)
{
	struct npu_site_pool *pool = container_of(work, struct npu_site_pool, refill);
	unsigned int shift;

	mutex_lock(&pools_mutex);
	for (shift = 0; shift <= MAX_SHIFT; shift++)
		fill(pool, shift);
	mutex_unlock(&pools_mutex);
}

static void kick(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct npu_site_pool, kick)->refill);
}

/* @viewer is the current task. */
static struct npu_site_pool *pool_of(const struct npu_viewer *viewer)
{
	struct npu_site_pool *pool;
	unsigned int shift;

	list_for_each_entry(pool, &pools, node)
		if (pool->viewer.party == viewer->party &&
		    pool->viewer.privileged == viewer->privileged)
			return pool;

	pool = kvzalloc(struct_size(pool, nr_active, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!pool)
		return NULL;
	npu_viewer_init(&pool->viewer);
	pool->kick = IRQ_WORK_INIT_HARD(kick);
	INIT_WORK(&pool->refill, refill);
	raw_spin_lock_init(&pool->lock);
	for (shift = 0; shift <= MAX_SHIFT; shift++)
		INIT_LIST_HEAD(&pool->by_shift[shift].sites);
	list_add(&pool->node, &pools);
	return pool;
}

/* In the event's opener. Call npu_site_pool_leave() even if this fails. */
int npu_site_pool_join(struct npu_sampler *sampler)
{
	size_t size = sizeof(struct npu_site) + npu_tail_max_size(&sampler->format);
	struct npu_site_pool *pool;
	int err = -ENOMEM;

	sampler->site_shift = order_base_2(size);
	mutex_lock(&pools_mutex);
	pool = pool_of(&sampler->account->viewer);
	if (pool) {
		sampler->pool = pool;
		pool->nr_samplers++;
		pool->by_shift[sampler->site_shift].nr_samplers++;
		err = fill(pool, sampler->site_shift);
	}
	mutex_unlock(&pools_mutex);
	return err;
}

/* Frees the sites that the sampler has taken. */
void npu_site_pool_leave(struct npu_sampler *sampler)
{
	struct npu_site_pool *pool = sampler->pool;
	unsigned int shift = sampler->site_shift;
	struct npu_site *site;
	bool last;

	if (!pool)
		return;
	if (sampler->nr_sites > 1)
		atomic_dec(&pool->nr_active[sampler->first_cpu]);
	while (sampler->nr_sites > 1)
		free_site(pool, shift, sampler->sites[--sampler->nr_sites]);

	mutex_lock(&pools_mutex);
	if (!--pool->by_shift[shift].nr_samplers)
		while ((site = take(pool, shift)))
			free_site(pool, shift, site);
	last = !--pool->nr_samplers;
	if (last)
		list_del(&pool->node);
	mutex_unlock(&pools_mutex);
	if (!last)
		return;

	irq_work_sync(&pool->kick);
	cancel_work_sync(&pool->refill);
	npu_viewer_destroy(&pool->viewer);
	kvfree(pool);
}

/* Under the sampler's lock. Returns a further site of the sampler's, or NULL. */
struct npu_site *npu_site_pool_take(struct npu_sampler *sampler)
{
	struct npu_site_pool *pool = sampler->pool;
	struct npu_site *site;

	if (sampler->nr_sites == most_sites(sampler->site_shift))
		return NULL;
	site = take(pool, sampler->site_shift);
	irq_work_queue(&pool->kick);
	if (!site)
		return NULL;

	if (sampler->nr_sites == 1)
		atomic_inc(&pool->nr_active[sampler->first_cpu]);
	site->place = sampler->nr_sites;
	sampler->sites[sampler->nr_sites++] = site;
	return site;
}

/* The samplers that this one shares its rate limit with, itself included. */
unsigned int npu_site_pool_sharers(const struct npu_sampler *sampler)
{
	return atomic_read(&sampler->pool->nr_active[sampler->first_cpu]) ?: 1;
}
