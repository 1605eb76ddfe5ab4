// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies of a device's accounts and jobs, for outputs that cannot work under its
 * lock. Their memory is charged to the caller, whose cgroup may stall it, so it
 * is never allocated under a lock: if the rows do not fit, we start again.
 */
#include <linux/slab.h>

#include "api/snapshot.h"
#include "counting/tick.h"

#define FIRST_CAPACITY	   32
#define WAITING_JOBS_SHOWN 16

static struct npu_row *add_row(struct npu_snapshot *snapshot, const struct npu_context *ctx)
{
	struct npu_row *row;

	if (snapshot->nr_rows++ >= snapshot->capacity)
		return NULL;

	row = &snapshot->rows[snapshot->nr_rows - 1];
	if (ctx && ctx->id) {
		row->owner = ctx->owner;
		npu_owner_get(&row->owner);
		/* It may be freed before the row is, and has served its purpose. */
		row->owner.origin = NULL;
		memcpy(row->comm, ctx->comm, sizeof(row->comm));
		row->context = ctx->id;
		row->since_ns = ctx->begin_ns;
	}
	return row;
}

/* With no @ctx, that of the device. Returns the row for the caller to fill with sums, or NULL. */
static struct npu_row *add_account(struct npu_snapshot *snapshot, const struct npu_context *ctx)
{
	enum npu_access access = npu_access(snapshot->viewer, snapshot->dev->name,
					    ctx ? npu_context_owner(ctx) : NULL);
	struct npu_row *row = access ? add_row(snapshot, ctx) : NULL;

	if (row) {
		row->kind = ctx ? ctx->kind : NPU_PMU_ACCOUNT_DEVICE;
		row->access = access;
		row->sums = snapshot->sums +
			    (row - snapshot->rows) * npu_sums_size(snapshot->nr_events);
	}
	return row;
}

static void add_context(struct npu_snapshot *snapshot, struct npu_context *ctx)
{
	unsigned long flags = npu_irq_save();
	struct npu_row *row = add_account(snapshot, ctx);

	if (row) {
		raw_spin_lock(&ctx->lock);
		row->in_flight = ctx->nr_jobs;
		memcpy(row->sums, npu_totals_as_of(&ctx->totals, ctx->dev->nr_snapshots),
		       npu_sums_size(row->access == NPU_SEES_COUNTS ? snapshot->nr_events : 0));
		raw_spin_unlock(&ctx->lock);
	}
	npu_irq_restore(flags);
	cond_resched();
}

static void fill_accounts(struct npu_snapshot *snapshot)
{
	struct npu_device *dev = snapshot->dev;
	unsigned long flags = npu_device_lock(dev);
	struct npu_context *ctx;
	struct npu_row *row;
	unsigned int i;

	snapshot->time_ns = npu_catch_up_device(dev);
	dev->nr_snapshots++;
	snapshot->nr_engines = dev->nr_engines;
	for (i = 0; i < dev->nr_engines; i++)
		snapshot->engine_busy_ns[i] = npu_engine_busy_ns(&dev->engines[i]);
	row = add_account(snapshot, NULL);
	if (row)
		row->sums->times = npu_device_times(dev);
	for (i = 0; row && row->access == NPU_SEES_COUNTS && i < snapshot->nr_events; i++)
		row->sums->counts[i] = npu_device_count(dev, i);
	npu_device_unlock(dev, flags);

	npu_for_each_context(ctx, &dev->contexts)
		add_context(snapshot, ctx);
	list_for_each_entry(ctx, &dev->contexts.exited, node)
		add_context(snapshot, ctx);
}

static void add_job(struct npu_snapshot *snapshot, const struct npu_pmu_job *job)
{
	struct npu_row *row = add_row(snapshot, job->context);

	if (!row)
		return;
	row->since_ns = job->submit_ns;
	row->job.id = job->id;
	row->job.busy_ns = job->busy_ns;
	row->job.tid = npu_viewer_tid(snapshot->viewer, row->owner.tgid, job->tid,
				      ARRAY_SIZE(job->tid));
	row->job.engine = npu_job_engine(job, snapshot->viewer);
	row->job.running = job->engine->job == job;
	memcpy(row->job.name, job->name, sizeof(row->job.name));
}

/* Under npu_device_lock(), so that no job starts or ends. */
static void add_jobs(struct npu_snapshot *snapshot, struct npu_context *ctx)
{
	struct npu_engine *engine;
	unsigned int waiting = 0;
	struct npu_pmu_job *job;

	if (!npu_access(snapshot->viewer, ctx->dev->name, &ctx->owner))
		return;
	npu_for_each_engine(engine, ctx->dev, npu_all_engines(ctx->dev))
		if (engine->job && engine->job->context == ctx)
			add_job(snapshot, engine->job);

	raw_spin_lock(&ctx->lock);
	list_for_each_entry(job, &ctx->jobs, node) {
		if (job->engine->job == job)
			continue;
		if (++waiting > WAITING_JOBS_SHOWN)
			break;
		if (!job->captured)
			add_job(snapshot, job);
	}
	raw_spin_unlock(&ctx->lock);
}

static void fill_jobs(struct npu_snapshot *snapshot)
{
	struct npu_device *dev = snapshot->dev;
	unsigned long flags = npu_device_lock(dev);
	struct npu_context *ctx;

	npu_catch_up_device(dev);
	npu_device_unlock(dev, flags);

	npu_for_each_context(ctx, &dev->contexts) {
		if (ctx->id && READ_ONCE(ctx->nr_jobs)) {
			flags = npu_device_lock(dev);
			add_jobs(snapshot, ctx);
			npu_device_unlock(dev, flags);
		}
		cond_resched();
	}
	snapshot->time_ns = ktime_get_ns();
}

void npu_snapshot_free(struct npu_snapshot *snapshot)
{
	unsigned int i;

	if (!snapshot)
		return;
	for (i = 0; i < min(snapshot->nr_rows, snapshot->capacity); i++)
		if (snapshot->rows[i].owner.cgroup)
			npu_owner_put(&snapshot->rows[i].owner);
	kvfree(snapshot->sums);
	kvfree(snapshot->rows);
	kfree(snapshot);
}

static struct npu_snapshot *allocate(unsigned int capacity, unsigned int nr_events)
{
	struct npu_snapshot *snapshot = kzalloc(sizeof(*snapshot), GFP_KERNEL_ACCOUNT);

	if (!snapshot)
		return NULL;
	snapshot->capacity = capacity;
	snapshot->nr_events = nr_events;
	snapshot->rows = kvcalloc(capacity, sizeof(struct npu_row),
				  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	snapshot->sums = kvcalloc(capacity, npu_sums_size(nr_events),
				  GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (snapshot->rows && snapshot->sums)
		return snapshot;
	npu_snapshot_free(snapshot);
	return NULL;
}

static struct npu_snapshot *take(struct npu_device *dev, const struct npu_viewer *viewer,
				 unsigned int nr_events,
				 void (*fill)(struct npu_snapshot *snapshot))
{
	unsigned int capacity = FIRST_CAPACITY;
	struct npu_snapshot *snapshot;

	while ((snapshot = allocate(capacity, nr_events))) {
		snapshot->dev = dev;
		snapshot->viewer = viewer;
		mutex_lock(&dev->contexts.mutex);
		fill(snapshot);
		mutex_unlock(&dev->contexts.mutex);
		if (snapshot->nr_rows <= capacity)
			break;
		capacity = snapshot->nr_rows + snapshot->nr_rows / 4;
		npu_snapshot_free(snapshot);
	}
	return snapshot;
}

/* All the accounts are of one instant. Returns NULL if memory is short. */
struct npu_snapshot *npu_snapshot_accounts(struct npu_device *dev, const struct npu_viewer *viewer)
{
	return take(dev, viewer, READ_ONCE(dev->nr_events), fill_accounts);
}

struct npu_snapshot *npu_snapshot_jobs(struct npu_device *dev, const struct npu_viewer *viewer)
{
	return take(dev, viewer, 0, fill_jobs);
}
