// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies of a device's accounts and jobs, for outputs that cannot work under its
 * lock. Their memory is charged to the caller, whose cgroup may stall it, so it
 * is never allocated under a lock: if the rows do not fit, we start again.
 */
#include <linux/slab.h>

#include "core/charge.h"
#include "core/snapshot.h"

#define FIRST_CAPACITY	   32
#define WAITING_JOBS_SHOWN 16

static struct npu_row *add_row(struct npu_snapshot *snapshot, const struct npu_context *ctx)
{
	struct npu_row *row;

	if (snapshot->nr_rows++ >= snapshot->capacity)
		return NULL;

	row = &snapshot->rows[snapshot->nr_rows - 1];
	if (ctx) {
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

static void add_account(struct npu_snapshot *snapshot, enum npu_pmu_account_kind kind,
			const struct npu_context *ctx, const struct npu_totals *totals)
{
	enum npu_sight sight = npu_access(snapshot->viewer, snapshot->dev,
					  ctx ? &ctx->owner : NULL);
	struct npu_row *row = sight ? add_row(snapshot, ctx) : NULL;

	if (!row)
		return;
	row->kind = kind;
	row->sight = sight;
	row->in_flight = ctx ? ctx->nr_jobs : 0;
	row->sums = snapshot->sums + (row - snapshot->rows) * npu_sums_size(snapshot->nr_events);
	memcpy(row->sums, npu_totals_frozen(snapshot->dev, totals),
	       npu_sums_size(sight == NPU_SEES_COUNTS ? snapshot->nr_events : 0));
}

static bool add_context(struct npu_device *dev, struct npu_context *ctx, void *snapshot)
{
	add_account(snapshot, NPU_PMU_ACCOUNT_CONTEXT, ctx, &ctx->totals);
	return false;
}

static void fill_accounts(struct npu_snapshot *snapshot)
{
	struct npu_device *dev = snapshot->dev;
	struct npu_context *ctx;
	unsigned long flags;
	unsigned int i;

	flags = npu_device_lock(dev);
	snapshot->time_ns = ktime_get_ns();
	npu_catch_up_device(dev, snapshot->time_ns);
	npu_totals_freeze(dev);
	snapshot->nr_engines = dev->nr_engines;
	for (i = 0; i < dev->nr_engines; i++)
		snapshot->engine_busy_ns[i] = dev->engines[i].busy_ns;
	add_account(snapshot, NPU_PMU_ACCOUNT_DEVICE, NULL, &dev->totals);
	add_account(snapshot, NPU_PMU_ACCOUNT_UNATTRIBUTED, NULL, &dev->unattributed);
	add_account(snapshot, NPU_PMU_ACCOUNT_FORGOTTEN, NULL, &dev->contexts.forgotten);
	npu_device_unlock(dev, flags);

	npu_contexts_walk(dev, add_context, snapshot);

	flags = npu_device_lock(dev);
	npu_totals_thaw(dev);
	npu_device_unlock(dev, flags);

	/* Only the worker changes these, and dev->mutex holds it off. */
	rcu_read_lock();
	list_for_each_entry(ctx, &dev->contexts.exited, node)
		add_account(snapshot, NPU_PMU_ACCOUNT_EXITED, ctx, &ctx->totals);
	rcu_read_unlock();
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

static bool add_jobs(struct npu_device *dev, struct npu_context *ctx, void *data)
{
	struct npu_snapshot *snapshot = data;
	struct npu_engine *engine;
	unsigned int waiting = 0;
	struct npu_pmu_job *job;

	if (!ctx->nr_jobs || !npu_access(snapshot->viewer, dev, &ctx->owner))
		return false;

	npu_for_each_engine(engine, dev, dev->running)
		if (engine->job->context == ctx)
			add_job(snapshot, engine->job);

	list_for_each_entry(job, &ctx->jobs, node) {
		if (job->engine && job->engine->job == job)
			continue;
		if (++waiting > WAITING_JOBS_SHOWN)
			break;
		/* One that is only captured has no engine yet. */
		if (job->engine)
			add_job(snapshot, job);
	}
	return false;
}

static void fill_jobs(struct npu_snapshot *snapshot)
{
	struct npu_device *dev = snapshot->dev;
	unsigned long flags = npu_device_lock(dev);

	npu_catch_up_device(dev, ktime_get_ns());
	npu_device_unlock(dev, flags);

	npu_contexts_walk(dev, add_jobs, snapshot);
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
		mutex_lock(&dev->mutex);
		fill(snapshot);
		mutex_unlock(&dev->mutex);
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
