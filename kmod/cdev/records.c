// SPDX-License-Identifier: GPL-2.0-only
/* What a reader does with what it hears: adding it to its totals, and writing records. */
#include "cdev/reader.h"
#include "core/bank.h"
#include "core/cgroup_path.h"
#include "core/charge.h"
#include "core/name.h"

static bool lacks_queue_time(const struct npu_device *dev)
{
	return dev->desc.flags & NPU_PMU_DEVICE_NO_QUEUE_TIME;
}

static struct npu_pmu_count job_event_count(const struct npu_device *dev, unsigned int id, u64 jobs,
					    u64 busy_ns, u64 queue_ns)
{
	struct npu_pmu_count count = { .event = id, .wanted_ns = busy_ns, .counted_ns = busy_ns };

	if (id == NPU_PMU_EVENT_JOBS)
		count.value = jobs;
	else if (id == NPU_PMU_EVENT_BUSY_NS)
		count.value = busy_ns;
	else if (!lacks_queue_time(dev))
		count.value = queue_ns;
	else
		count = (struct npu_pmu_count){ .event = id, .flags = NPU_PMU_COUNT_ABSENT };
	return count;
}

static struct npu_pmu_count count_of_job(const struct npu_pmu_job *job, unsigned int id,
					 enum npu_sight sight, bool divided)
{
	struct npu_bank *bank = job->engine->bank;
	struct npu_pmu_count count = { .event = id };
	int index, place;

	if (npu_is_job_event(id)) {
		count = job_event_count(job->device, id, 1, job->busy_ns, job->queue_ns);
		if (npu_job_is_untimed(job) && id != NPU_PMU_EVENT_JOBS && !count.flags)
			count.wanted_ns = job->device_ns;
		return count;
	}

	/* As for a meter: with no bank at all, an event of the device is missed, not absent. */
	index = bank ? npu_bank_index(bank, id) : npu_event_index(job->device, id);
	if (index < 0) {
		count.flags = NPU_PMU_COUNT_ABSENT;
	} else if (sight != NPU_SEES_COUNTS) {
		/* Not the device's time, which on some devices gives the cycles away. */
		count.flags = NPU_PMU_COUNT_DENIED;
		count.wanted_ns = npu_job_is_untimed(job) ? job->device_ns : job->busy_ns;
	} else {
		count.wanted_ns = job->device_ns;
		place = npu_job_tally(job, index, false);
		if (place >= 0) {
			count.value = job->tallies[place].value;
			count.counted_ns = job->tallies[place].counted_ns;
		}
		place = unlikely(divided) ? npu_job_tally(job, index, true) : -1;
		if (place >= 0) {
			count.value += job->tallies[place].value;
			count.counted_ns += job->tallies[place].counted_ns;
		}
	}
	return count;
}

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

static void put_job(struct npu_pmu_record_job *record, const struct npu_reader *reader,
		    const struct npu_pmu_job *job)
{
	npu_reader_put_owner(reader, &record->owner, job->device, job->context);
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
	record->flags = lacks_queue_time(job->device) ? NPU_PMU_JOB_NO_QUEUE_TIME : 0;
	record->flags |= job->divided && reader->divides ? NPU_PMU_JOB_DIVIDED_COUNTS : 0;
	record->nr_counts = reader->listener.nr_ids;
	memcpy(record->name, job->name, sizeof(record->name));
}

static void take_job(struct npu_reader *reader, const struct npu_pmu_job *job, enum npu_sight sight)
{
	const struct npu_listener *listener = &reader->listener;
	struct npu_reader_totals *totals = &reader->totals;
	struct npu_pmu_record_job *record = NULL;
	struct npu_pmu_count count;
	unsigned int i;

	if (npu_reader_wants(reader, NPU_PMU_RECORD_JOB))
		record = npu_ring_reserve_job(&reader->ring, listener->nr_ids);

	for (i = 0; i < listener->nr_ids; i++) {
		count = count_of_job(job, listener->ids[i], sight, job->divided && reader->divides);
		add_count(&totals->counts[i], &count, !totals->jobs);
		if (record)
			((struct npu_pmu_count *)(record + 1))[i] = count;
	}
	totals->jobs++;
	totals->busy_ns += job->busy_ns;
	totals->queue_ns += job->queue_ns;
	totals->lacks_queue_time |= lacks_queue_time(job->device);

	if (record) {
		put_job(record, reader, job);
		npu_ring_commit(&reader->ring);
	}
}

static void job_done(struct npu_listener *listener, const struct npu_pmu_job *job,
		     enum npu_sight sight)
{
	struct npu_reader *reader = npu_reader_of(listener);

	raw_spin_lock(&reader->ring.lock);
	/* Under the lock, since the window moves and the totals are zeroed in one step. */
	if (npu_listener_takes(listener, job))
		take_job(reader, job, sight);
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

		record->context = job->context_id;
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

static void context_changed(struct npu_listener *listener, const struct npu_device *dev,
			    const struct npu_context *ctx, bool begins)
{
	unsigned int type = begins ? NPU_PMU_RECORD_CONTEXT_BEGIN : NPU_PMU_RECORD_CONTEXT_END;
	struct npu_reader *reader = npu_reader_of(listener);
	struct cgroup *root = reader->viewer.cgroup_root;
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
		npu_reader_put_owner(reader, &record->owner, dev, ctx);
		record->time_ns = begins ? ctx->begin_ns : ktime_get_ns();
		record->jobs = ctx->totals.sums->jobs;
		record->busy_ns = ctx->totals.sums->busy_ns;
		record->queue_ns = ctx->totals.sums->queue_ns;
		record->flags = lacks_queue_time(dev) ? NPU_PMU_JOB_NO_QUEUE_TIME : 0;
		if (path_size > 1)
			npu_cgroup_path(ctx->owner.cgroup, root, (char *)(record + 1), path_size);
		npu_ring_commit(&reader->ring);
	}
	raw_spin_unlock(&reader->ring.lock);
}

const struct npu_listener_ops npu_reader_listener_ops = {
	.job_done = job_done,
	.job_named = job_named,
	.job_missed = job_missed,
	.context = context_changed,
	.sample = npu_reader_sample,
	.job_submitted = npu_reader_job_submitted,
	.mappings = npu_reader_mappings,
	.ranges = npu_reader_ranges,
};

static struct npu_pmu_count count_of_device(const struct npu_device *dev, unsigned int id,
					    enum npu_sight sight)
{
	const struct npu_sums *sums = dev->totals.sums;
	struct npu_pmu_count count = { .event = id };
	int index = npu_event_index(dev, id);

	if (npu_is_job_event(id))
		return job_event_count(dev, id, sums->jobs, sums->busy_ns, sums->queue_ns);

	if (index < 0) {
		count.flags = NPU_PMU_COUNT_ABSENT;
	} else if (sight != NPU_SEES_COUNTS) {
		count.flags = NPU_PMU_COUNT_DENIED;
	} else {
		count.value = sums->counts[index].value;
		count.wanted_ns = sums->counts[index].wanted_ns;
		count.counted_ns = sums->counts[index].counted_ns;
	}
	return count;
}

static void put_device_totals(struct npu_pmu_record_device *record,
			      const struct npu_listener *listener, const struct npu_device *dev,
			      enum npu_sight sight)
{
	struct npu_pmu_count *counts = (void *)(record + 1);
	u64 *engine_busy_ns = (void *)(counts + listener->nr_ids);
	unsigned int i;

	record->jobs = dev->totals.sums->jobs;
	record->busy_ns = dev->totals.sums->busy_ns;
	record->queue_ns = dev->totals.sums->queue_ns;
	record->device = dev->number;
	if (dev->power == NPU_POWER_SUSPENDED)
		record->flags |= NPU_PMU_DEVICE_RECORD_SUSPENDED;
	if (lacks_queue_time(dev))
		record->flags |= NPU_PMU_DEVICE_RECORD_NO_QUEUE_TIME;

	record->nr_counts = listener->nr_ids;
	for (i = 0; i < listener->nr_ids; i++)
		counts[i] = count_of_device(dev, listener->ids[i], sight);
	record->nr_engines = dev->nr_engines;
	for (i = 0; i < dev->nr_engines; i++)
		engine_busy_ns[i] = dev->engines[i].busy_ns;
}

static void write_device_record(struct npu_reader *reader, struct npu_device *dev,
				enum npu_sight sight)
{
	unsigned long flags = npu_device_lock(dev);
	struct npu_pmu_record_device *record;
	u64 now = ktime_get_ns();

	npu_catch_up_device(dev, now);

	raw_spin_lock(&reader->ring.lock);
	record = npu_ring_reserve(&reader->ring, NPU_PMU_RECORD_DEVICE, sizeof(*record),
				  reader->listener.nr_ids * sizeof(struct npu_pmu_count) +
					  dev->nr_engines * sizeof(u64));
	if (record) {
		record->time_ns = now;
		put_device_totals(record, &reader->listener, dev, sight);
		npu_ring_commit(&reader->ring);
	}
	raw_spin_unlock(&reader->ring.lock);
	npu_device_unlock(dev, flags);
}

void npu_reader_period_passed(struct work_struct *work)
{
	struct npu_reader *reader = container_of(work, struct npu_reader, period_work.work);
	struct npu_device *dev;
	enum npu_sight sight;
	u64 now;

	rcu_read_lock();
	npu_for_each_device(dev) {
		sight = npu_access(&reader->viewer, dev, NULL);
		if (sight && npu_listener_selects(&reader->listener, dev))
			write_device_record(reader, dev, sight);
	}
	rcu_read_unlock();

	/* Keeps to the beat, but does not make up for periods that it has missed. */
	now = ktime_get_ns();
	reader->next_period_ns += reader->period_ns;
	if (reader->next_period_ns <= now)
		reader->next_period_ns = now + reader->period_ns;
	schedule_delayed_work(&reader->period_work,
			      DIV64_U64_ROUND_UP(reader->next_period_ns - now, TICK_NSEC));
}
