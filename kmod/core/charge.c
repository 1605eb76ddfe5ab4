// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounting. Time is cut into spans in which the running jobs and the counters'
 * events do not change. Each span is charged once to the device, once to a
 * context or to "unattributed", and to every meter that follows it.
 */
#include "core/bank.h"
#include "core/charge.h"
#include "core/meter.h"

/* One job's share of a span, or a bank's idle span. */
struct span {
	struct npu_pmu_device *dev;
	/* NULL on an engine without counters. */
	struct npu_pmu_bank *bank;
	/* The job events, by id. */
	u64 job_values[NPU_NR_JOB_EVENTS + 1];
	/* The time over which counters are covered or not. */
	u64 device_ns;
	/* Nothing ran that a counter could have missed. */
	bool no_counts;
	/* Jobs overlap on the bank, and its deltas went with an earlier one's share. */
	bool repeat;
};

static u64 job_value(const struct span *span, unsigned int id)
{
	return npu_is_job_event(id) ? span->job_values[id] : 0;
}

/* @whole is whether all that the bank counted is this meter's. Returns the count credited. */
static u64 credit_meter(struct npu_meter *meter, const struct span *span, enum npu_sight sight,
			bool whole)
{
	bool needs_bank = false, needs_jobs = false, covered = whole && sight == NPU_SEES_COUNTS;
	u64 busy_ns = span->job_values[NPU_PMU_EVENT_BUSY_NS];
	u64 value = job_value(span, meter->id);
	struct npu_pmu_bank *bank = span->bank;
	unsigned int id;
	int index;

	if (!sight)
		return 0;

	npu_for_each_group_id(id, meter->group) {
		needs_jobs |= npu_is_job_event(id);
		index = bank ? npu_bank_index(bank, id) : -1;
		if (index >= 0) {
			needs_bank = true;
			covered &= test_bit(index, bank->counted);
		} else if (!bank && npu_event_index(span->dev, id) >= 0) {
			/* The device has the event, but nothing counts on this engine. */
			needs_bank = true;
			covered = false;
		}
	}

	/* A group has one coverage, so its job events are credited only while all of it counts. */
	if (!needs_bank) {
		if (needs_jobs)
			meter->ops->credit(meter, value, busy_ns, busy_ns);
	} else if (span->no_counts) {
		meter->ops->credit(meter, value, 0, 0);
	} else if (!covered) {
		/* On some devices their own time gives the cycles away. */
		meter->ops->credit(meter, 0, sight == NPU_SEES_COUNTS ? span->device_ns : busy_ns,
				   0);
		value = 0;
	} else {
		index = npu_bank_index(bank, meter->id);
		if (index >= 0 && !span->repeat && test_bit(index, bank->counted))
			value = bank->events[index].delta;
		meter->ops->credit(meter, value, span->device_ns, span->device_ns);
	}
	return value;
}

static __always_inline void add_job_values(struct npu_totals *totals, const struct span *span)
{
	struct npu_sums *sums = npu_totals_open(span->dev, totals);

	sums->jobs += span->job_values[NPU_PMU_EVENT_JOBS];
	sums->busy_ns += span->job_values[NPU_PMU_EVENT_BUSY_NS];
	sums->queue_ns += span->job_values[NPU_PMU_EVENT_QUEUE_NS];
}

static void add_counts(struct npu_totals *totals, const struct span *span, bool whole)
{
	struct npu_pmu_bank *bank = span->bank;
	struct npu_sums *sums = npu_totals_open(span->dev, totals);
	unsigned int index;

	npu_for_each_event(index, bank, bank->wanted) {
		sums->counts[index].wanted_ns += span->device_ns;
		if (!whole || !test_bit(index, bank->counted))
			continue;
		sums->counts[index].counted_ns += span->device_ns;
		if (!span->repeat)
			sums->counts[index].value += bank->events[index].delta;
	}
}

/* Keeps the job's own counts for its listeners. Past its room, an event has no coverage. */
static void add_tallies(struct npu_pmu_job *job, const struct span *span)
{
	unsigned int index;
	int place;

	npu_for_each_event(index, span->bank, span->bank->counted) {
		place = npu_job_tally(job, index);
		if (place < 0) {
			if (job->nr_tallies == NPU_PMU_JOB_TALLIES)
				continue;
			place = job->nr_tallies++;
			job->tally_index[place] = index;
			memset(&job->tallies[place], 0, sizeof(job->tallies[place]));
		}
		job->tallies[place].value += span->bank->events[index].delta;
		job->tallies[place].counted_ns += span->device_ns;
	}
}

static bool follows(const struct npu_meter *meter, const struct npu_pmu_job *job)
{
	unsigned int i;

	for (i = 0; i < job->nr_meters; i++)
		if (job->meters[i] == meter)
			return npu_meter_sight(meter, job);
	return false;
}

static bool follows_all(const struct npu_meter *meter, struct npu_pmu_device *dev, u64 engines)
{
	struct npu_engine *engine;

	npu_for_each_engine(engine, dev, engines)
		if (!follows(meter, engine->job))
			return false;
	return true;
}

static struct npu_totals *totals_of(const struct npu_pmu_job *job)
{
	return job->context ? &job->context->totals : &job->device->unattributed;
}

static __always_inline void charge_times(struct npu_pmu_job *job, struct span *span, u64 busy_ns)
{
	span->job_values[NPU_PMU_EVENT_JOBS] = job->ending;
	span->job_values[NPU_PMU_EVENT_BUSY_NS] = busy_ns;
	span->job_values[NPU_PMU_EVENT_QUEUE_NS] = job->uncharged_queue_ns;
	job->ending = false;
	job->uncharged_queue_ns = 0;
	job->busy_ns += busy_ns;
	if (!span->no_counts)
		job->device_ns += span->device_ns;
	job->engine->busy_ns += busy_ns;
	add_job_values(&span->dev->totals, span);
	add_job_values(totals_of(job), span);
}

/* @others are the engines whose jobs shared the bank with this one. */
static void charge_job(struct npu_pmu_job *job, struct span *span, u64 busy_ns, u64 others)
{
	struct npu_pmu_device *dev = span->dev;
	struct npu_meter *meter;
	unsigned int i;
	u64 value;

	charge_times(job, span, busy_ns);
	if (span->bank && span->bank->watched && !span->no_counts) {
		bool whole = !others || !job->context || npu_bank_sole_context(span->bank);

		add_counts(&dev->totals, span, true);
		add_counts(totals_of(job), span, whole);
		if (!whole)
			add_counts(&dev->unattributed, span, true);
		if (!others)
			add_tallies(job, span);
	}

	for (i = 0; i < job->nr_meters; i++) {
		meter = job->meters[i];
		value = credit_meter(meter, span, npu_meter_sight(meter, job),
				     follows_all(meter, dev, others));
		if (value && meter->ops->site_add)
			meter->ops->site_add(meter, job->sites[i], value);
	}
	list_for_each_entry(meter, &dev->meters, device_node)
		credit_meter(meter, span, npu_access(meter->viewer, dev, NULL), true);
}

/* Closes the engine's span, and returns its length by the device's clock. */
static u64 measure_engine(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now)
{
	u64 device_now = npu_engine_clock(dev, engine, now);

	engine->span_ns = device_now - engine->charged_until_device;
	engine->charged_until_device = device_now;
	return engine->span_ns;
}

static void charge_running(struct npu_engine *engine, struct span *span, u64 now, u64 others)
{
	u64 busy_ns = now - engine->charged_until;

	engine->charged_until = now;
	span->device_ns = engine->span_ns;
	charge_job(engine->job, span, busy_ns, others);
}

static bool wants_idle_time(const struct npu_pmu_bank *bank, const struct npu_group *group)
{
	unsigned int id;
	int index;

	npu_for_each_group_id(id, group) {
		index = npu_bank_index(bank, id);
		if (index >= 0 && (bank->events[index].desc->flags & NPU_PMU_EVENT_WHILE_IDLE))
			return true;
	}
	return false;
}

static void charge_idle(struct npu_pmu_bank *bank, u64 idle_ns)
{
	struct span span = { .dev = bank->dev, .bank = bank, .device_ns = idle_ns };
	struct npu_meter *meter;

	npu_counters_read(bank, idle_ns * hweight64(bank->desc.engines));
	add_counts(&bank->dev->totals, &span, true);
	add_counts(&bank->dev->unattributed, &span, true);

	list_for_each_entry(meter, &bank->dev->meters, device_node)
		if (wants_idle_time(bank, meter->group))
			credit_meter(meter, &span, npu_access(meter->viewer, bank->dev, NULL),
				     true);
}

void npu_charge_bank(struct npu_pmu_bank *bank, u64 now)
{
	struct npu_pmu_device *dev = bank->dev;
	u64 running = npu_bank_running(bank);
	u64 since = bank->charged_until;
	struct span span = {
		.dev = dev,
		.bank = bank,
		.no_counts = !bank->desc.ops || bank->state == NPU_PMU_BANK_OFF,
	};
	struct npu_engine *engine;
	u64 sum_ns = 0;

	lockdep_assert_held(&dev->lock);

	bank->charged_until = now;
	if (!running) {
		if (bank->watched)
			charge_idle(bank, now - since);
		return;
	}

	npu_for_each_engine(engine, dev, running)
		sum_ns += measure_engine(dev, engine, now);
	npu_counters_read(bank, sum_ns);

	npu_for_each_engine(engine, dev, running) {
		charge_running(engine, &span, now, running & ~BIT_ULL(engine->index));
		span.repeat = true;
	}
}

/* Charges the engine, and with it all others on its bank. */
void npu_charge_engine(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now)
{
	struct span span = { .dev = dev };

	if (engine->bank) {
		npu_charge_bank(engine->bank, now);
	} else if (engine->job) {
		measure_engine(dev, engine, now);
		charge_running(engine, &span, now, 0);
	}
}

/* What npu_charge_engine() comes to for a running job that no meter and no counter follows. */
void npu_charge_unwatched(struct npu_pmu_device *dev, struct npu_engine *engine, u64 now)
{
	struct npu_pmu_job *job = engine->job;
	struct npu_pmu_bank *bank = engine->bank;
	struct span span = { .dev = dev };

	span.no_counts = bank && (!bank->desc.ops || bank->state == NPU_PMU_BANK_OFF);
	span.device_ns = measure_engine(dev, engine, now);
	charge_times(job, &span, now - engine->charged_until);
	engine->charged_until = now;
}

void npu_charge_device(struct npu_pmu_device *dev, u64 now)
{
	struct npu_pmu_bank *bank;
	struct npu_engine *engine;

	npu_for_each_bank(bank, dev)
		npu_charge_bank(bank, now);
	npu_for_each_engine(engine, dev, dev->running)
		if (!engine->bank)
			npu_charge_engine(dev, engine, now);
}

static void load_firmware_counts(struct npu_pmu_bank *bank, const u64 *counts)
{
	unsigned int index;

	bitmap_zero(bank->counted, NPU_MAX_DEVICE_EVENTS);
	for (index = 0; index < bank->dev->nr_events; index++) {
		struct npu_bank_event *event = &bank->events[index];

		if (!event->desc)
			continue;
		__set_bit(index, bank->wanted);
		if (counts) {
			event->delta = counts[event->desc - bank->desc.events];
			__set_bit(index, bank->counted);
		}
	}
}

/*
 * The last charge of a job that is not on its engine: it never started, was
 * preempted, or was run by firmware. @busy_ns is time that no span has seen, and
 * @counts, if any, are the firmware's for the whole job.
 */
void npu_charge_off_engine(struct npu_pmu_job *job, u64 busy_ns, const u64 *counts)
{
	struct npu_pmu_bank *bank = job->engine->bank;
	struct span span = { .dev = job->device, .bank = bank, .device_ns = busy_ns };

	if (bank && !bank->desc.ops) {
		span.device_ns += job->busy_ns;
		span.no_counts = !counts && !span.device_ns;
		load_firmware_counts(bank, counts);
		bank->watched = true;
		charge_job(job, &span, busy_ns, 0);
		bank->watched = false;
		return;
	}

	/* If it did run, no counter was watching. */
	if (bank)
		bitmap_zero(bank->counted, NPU_MAX_DEVICE_EVENTS);
	span.no_counts = !busy_ns;
	charge_job(job, &span, busy_ns, 0);
}
