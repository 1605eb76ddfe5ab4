// SPDX-License-Identifier: GPL-2.0-only
/* What a reader does with what it hears: adding it to its totals, and writing records. */
#include "cdev/reader.h"

static void add_count(struct npu_pmu_count *total, const struct npu_pmu_count *count, bool first)
{
	if (first)
		total->flags = count->flags;
	else if (!(count->flags & NPU_PMU_COUNT_ABSENT))
		total->flags = (total->flags & ~NPU_PMU_COUNT_ABSENT) | count->flags;
	total->value += count->value;
	total->wanted_ns += count->wanted_ns;
	total->counted_ns += count->counted_ns;
}

static bool is_divided(const struct npu_reader *reader, const struct npu_pmu_job *job)
{
	return unlikely(job->tallies && job->tallies->divided) && reader->divides;
}

static void put_job(struct npu_pmu_record_job *record, const struct npu_reader *reader,
		    const struct npu_pmu_job *job)
{
	npu_reader_put_owner(reader, &record->owner, job->context);
	record->id = job->id;
	record->submit_ns = job->submit_ns;
	record->start_ns = job->start_ns;
	record->end_ns = job->end_ns;
	record->busy_ns = job->busy_ns;
	record->queue_ns = job->queue_ns;
	record->tid = npu_viewer_tid(&reader->viewer, job->context->owner.tgid, job->tid,
				     ARRAY_SIZE(job->tid));
	record->engine = npu_job_engine(job, &reader->viewer);
	record->status = job->status;
	record->flags = npu_has_queue_time(job->engine->dev) ? 0 : NPU_PMU_JOB_NO_QUEUE_TIME;
	record->flags |= is_divided(reader, job) ? NPU_PMU_JOB_DIVIDED_COUNTS : 0;
	record->nr_counts = reader->listener.nr_ids;
	memcpy(record->name, job->name, sizeof(record->name));
}

static void take_job(struct npu_reader *reader, const struct npu_pmu_job *job,
		     enum npu_access access)
{
	const struct npu_listener *listener = &reader->listener;
	struct npu_reader_totals *totals = &reader->totals;
	struct npu_pmu_record_job *record = NULL;
	struct npu_pmu_count count;
	unsigned int i;

	if (npu_reader_wants(reader, NPU_PMU_RECORD_JOB))
		record = npu_ring_reserve_job(&reader->ring, listener->nr_ids);

	for (i = 0; i < listener->nr_ids; i++) {
		count = npu_job_count(job, listener->ids[i], access, is_divided(reader, job));
		add_count(&totals->counts[i], &count, !totals->jobs);
		if (record)
			((struct npu_pmu_count *)(record + 1))[i] = count;
	}
	totals->jobs++;
	totals->busy_ns += job->busy_ns;
	totals->queue_ns += job->queue_ns;
	totals->lacks_queue_time |= !npu_has_queue_time(job->engine->dev);

	if (record) {
		put_job(record, reader, job);
		npu_ring_commit(&reader->ring);
	}
}

static void job_done(struct npu_listener *listener, const struct npu_pmu_job *job,
		     enum npu_access access)
{
	struct npu_reader *reader = npu_reader_of(listener);

	raw_spin_lock(&reader->ring.lock);
	/* Under the lock, since the window moves and the totals are zeroed in one step. */
	if (npu_listener_takes(listener, job))
		take_job(reader, job, access);
	raw_spin_unlock(&reader->ring.lock);
}

static bool is_recent(const struct npu_reader *reader, const struct npu_name *name)
{
	unsigned int i;

	for (i = 0; i < NPU_PMU_RECENT_NAMES; i++)
		if (reader->recent_names[i] == name->key)
			return true;
	return false;
}

static bool job_named(struct npu_listener *listener, const struct npu_pmu_job *job,
		      const struct npu_name *name)
{
	struct npu_reader *reader = npu_reader_of(listener);
	size_t size = name->length + strlen(name->mark) + 1;
	struct npu_pmu_record_name *record = NULL;

	if (!npu_reader_wants(reader, NPU_PMU_RECORD_JOB) || !npu_reader_takes_whole(reader, size))
		return false;

	raw_spin_lock(&reader->ring.lock);
	if (npu_listener_takes(listener, job) && !is_recent(reader, name))
		record = npu_ring_reserve(&reader->ring, NPU_PMU_RECORD_NAME, sizeof(*record),
					  size);
	if (record) {
		char *text = (char *)(record + 1);

		record->context = job->context->id;
		memcpy(record->shortened, job->name, sizeof(record->shortened));
		memcpy(text, name->text, name->length);
		memcpy(text + name->length, name->mark, size - name->length);
		npu_ring_commit(&reader->ring);

		reader->recent_names[reader->oldest_name] = name->key;
		reader->oldest_name = (reader->oldest_name + 1) % NPU_PMU_RECENT_NAMES;
	}
	raw_spin_unlock(&reader->ring.lock);
	return true;
}

static void job_missed(struct npu_listener *listener)
{
	struct npu_reader *reader = npu_reader_of(listener);

	raw_spin_lock(&reader->ring.lock);
	reader->totals.unaccounted_jobs++;
	raw_spin_unlock(&reader->ring.lock);
}

static void context_changed(struct npu_listener *listener, const struct npu_context *ctx,
			    bool begins)
{
	unsigned int type = begins ? NPU_PMU_RECORD_CONTEXT_BEGIN : NPU_PMU_RECORD_CONTEXT_END;
	struct npu_reader *reader = npu_reader_of(listener);
	struct cgroup *root = npu_viewer_root(&reader->viewer, ctx->owner.cgroup);
	struct npu_pmu_record_context *record;
	size_t path_size = 0;

	if (!npu_reader_wants(reader, type))
		return;
	if (begins)
		path_size = npu_cgroup_path(ctx->owner.cgroup, root, NULL, 0) + 1;
	if (path_size > NPU_PMU_PATH_SIZE)
		path_size = 1;

	raw_spin_lock(&reader->ring.lock);
	record = npu_ring_reserve(&reader->ring, type, sizeof(*record), path_size);
	if (record) {
		npu_reader_put_owner(reader, &record->owner, ctx);
		record->time_ns = begins ? ctx->begin_ns : ktime_get_ns();
		record->jobs = ctx->totals.sums->times.jobs;
		record->busy_ns = ctx->totals.sums->times.busy_ns;
		record->queue_ns = ctx->totals.sums->times.queue_ns;
		record->flags = npu_has_queue_time(ctx->dev) ? 0 : NPU_PMU_JOB_NO_QUEUE_TIME;
		if (path_size > 1)
			npu_cgroup_path(ctx->owner.cgroup, root, (char *)(record + 1), path_size);
		npu_ring_commit(&reader->ring);
	}
	raw_spin_unlock(&reader->ring.lock);
}

static void put_device_totals(struct npu_pmu_record_device *record,
			      const struct npu_listener *listener, struct npu_device *dev,
			      enum npu_access access)
{
	struct npu_pmu_count *counts = (void *)(record + 1);
	u64 *engine_busy_ns = (void *)(counts + listener->nr_ids);
	struct npu_times times = npu_device_times(dev);
	unsigned int i;

	record->jobs = times.jobs;
	record->busy_ns = times.busy_ns;
	record->queue_ns = times.queue_ns;
	record->device = dev->number;
	if (dev->power == NPU_POWER_SUSPENDED)
		record->flags |= NPU_PMU_DEVICE_RECORD_SUSPENDED;
	if (!npu_has_queue_time(dev))
		record->flags |= NPU_PMU_DEVICE_RECORD_NO_QUEUE_TIME;

	record->nr_counts = listener->nr_ids;
	for (i = 0; i < listener->nr_ids; i++)
		counts[i] = npu_whole_device_count(dev, listener->ids[i], access);
	record->nr_engines = dev->nr_engines;
	for (i = 0; i < dev->nr_engines; i++)
		engine_busy_ns[i] = npu_engine_busy_ns(&dev->engines[i]);
}

static void device_read(struct npu_listener *listener, struct npu_device *dev,
			enum npu_access access, u64 now)
{
	struct npu_ring *ring = &npu_reader_of(listener)->ring;
	struct npu_pmu_record_device *record;

	raw_spin_lock(&ring->lock);
	record = npu_ring_reserve(ring, NPU_PMU_RECORD_DEVICE, sizeof(*record),
				  listener->nr_ids * sizeof(struct npu_pmu_count) +
					  dev->nr_engines * sizeof(u64));
	if (record) {
		record->time_ns = now;
		put_device_totals(record, listener, dev, access);
		npu_ring_commit(ring);
	}
	raw_spin_unlock(&ring->lock);
}

const struct npu_listener_ops npu_reader_listener_ops = {
	.job_done = job_done,
	.job_named = job_named,
	.job_missed = job_missed,
	.context = context_changed,
	.device = device_read,
	.sample = npu_reader_sample,
	.job_submitted = npu_reader_job_submitted,
	.mappings = npu_reader_mappings,
	.ranges = npu_reader_ranges,
};

void npu_reader_period_passed(struct work_struct *work)
{
	struct npu_reader *reader = container_of(work, struct npu_reader, period_work.work);
	u64 now;

	npu_listener_read_devices(&reader->listener);

	/* Keeps to the beat, but does not make up for periods that it has missed. */
	now = ktime_get_ns();
	reader->next_period_ns += reader->period_ns;
	if (reader->next_period_ns <= now)
		reader->next_period_ns = now + reader->period_ns;
	schedule_delayed_work(&reader->period_work,
			      DIV64_U64_ROUND_UP(reader->next_period_ns - now, TICK_NSEC));
}
