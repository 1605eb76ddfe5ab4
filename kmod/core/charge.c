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
	struct npu_device *dev;
	/* NULL on an engine without counters. */
	struct npu_bank *bank;
	/* The job events, by id. */
	u64 job_values[NPU_NR_JOB_EVENTS + 1];
	/* The time over which counters are covered or not. */
	u64 device_ns;
	/* Nothing ran that a counter could have missed. */
	bool no_counts;
	/* The bank's deltas have been given out, as to an earlier one of overlapping jobs. */
	bool repeat;
	/* They have been given out to this job too. */
	bool spent;
	/* The job was not timed, and @device_ns is a guess at what has been missed. */
	bool untimed;
};

static u64 job_value(const struct span *span, unsigned int id)
{
	return npu_is_job_event(id) ? span->job_values[id] : 0;
}

/* @whole is whether all that the bank counted is this meter's. Returns the count credited. */
static __always_inline u64 credit_meter(struct npu_meter *meter, const struct span *span,
					enum npu_sight sight, bool whole)
{
	bool needs_bank = false, needs_jobs = false, needs_time = false;
	bool covered = whole && sight == NPU_SEES_COUNTS;
	u64 busy_ns = span->job_values[NPU_PMU_EVENT_BUSY_NS];
	u64 value = job_value(span, meter->id), wanted_ns, counted_ns;
	struct npu_bank *bank = span->bank;
	const struct npu_bank_event *event;
	unsigned int id;

	if (!sight)
		return 0;

	npu_for_each_group_id(id, meter->group) {
		event = bank ? npu_bank_event(bank, id) : NULL;
		if (event) {
			needs_bank = true;
			covered &= npu_bank_counted(bank, event);
			if (id == meter->id && !span->repeat && !span->no_counts)
				value = event->delta;
		} else if (npu_is_job_event(id)) {
			needs_jobs = true;
			needs_time |= id != NPU_PMU_EVENT_JOBS;
		} else if (!bank && npu_event_index(span->dev, id) >= 0) {
			/* The device has the event, but nothing counts on this engine. */
			needs_bank = true;
			covered = false;
		}
	}

	/* A group has one coverage, so its job events are credited only while all of it counts. */
	if (unlikely(span->untimed) && (needs_bank || needs_time)) {
		wanted_ns = span->device_ns;
		counted_ns = 0;
		value = 0;
	} else if (!needs_bank) {
		if (!needs_jobs)
			return 0;
		wanted_ns = busy_ns;
		counted_ns = busy_ns;
	} else if (span->no_counts) {
		wanted_ns = 0;
		counted_ns = 0;
	} else if (covered) {
		wanted_ns = span->device_ns;
		counted_ns = span->device_ns;
	} else {
		/* On some devices their own time gives the cycles away. */
		wanted_ns = sight == NPU_SEES_COUNTS ? span->device_ns : busy_ns;
		counted_ns = 0;
		value = 0;
	}
	meter->ops->credit(meter, value, wanted_ns, counted_ns);
	return value;
}

static noinline void credit_device_meter(struct npu_meter *meter, const struct span *span)
{
	credit_meter(meter, span, npu_access(meter->viewer, span->dev, NULL), true);
}

/* Keeps the job's own counts for its listeners. Past its room, an event has no coverage. */
static __always_inline void add_tally(struct npu_pmu_job *job, unsigned int index, u64 value,
				      u64 counted_ns, bool divided)
{
	int place = npu_job_tally(job, index, divided);

	if (place >= 0) {
		job->tallies[place].value += value;
		job->tallies[place].counted_ns += counted_ns;
	} else if (job->nr_tallies < NPU_PMU_JOB_TALLIES) {
		place = job->nr_tallies++;
		job->tally_index[place] = index;
		job->divided |= (u64)divided << place;
		job->tallies[place].value = value;
		job->tallies[place].counted_ns = counted_ns;
	}
}

/* Gives the span's counts to the device and to @totals, and to the job if there is @alone. */
static __always_inline void add_counts(const struct span *span, struct npu_totals *totals,
				       struct npu_pmu_job *alone)
{
	struct npu_count *whole = npu_totals_open(span->dev, &span->dev->totals)->counts;
	struct npu_count *own = npu_totals_open(span->dev, totals)->counts;
	const struct npu_bank_event *event;
	u64 value, ns = span->device_ns;
	unsigned int index;

	npu_for_each_wanted(event, span->bank) {
		index = event->index;
		whole[index].wanted_ns += ns;
		own[index].wanted_ns += ns;
		if (!npu_bank_counted(span->bank, event))
			continue;

		value = span->repeat ? 0 : event->delta;
		whole[index].counted_ns += ns;
		whole[index].value += value;
		own[index].counted_ns += ns;
		own[index].value += value;
		if (alone)
			add_tally(alone, index, value, ns, false);
	}
}

/* Nothing says which of the overlapping jobs caused a count, so each gets an equal part. */
static void add_equal_tallies(struct npu_pmu_job *job, const struct span *span, u32 nr_jobs)
{
	const struct npu_bank_event *event;
	u32 rest;
	u64 part;

	npu_for_each_wanted(event, span->bank) {
		if (!npu_bank_counted(span->bank, event))
			continue;
		part = div_u64_rem(event->delta, nr_jobs, &rest);
		add_tally(job, event->index, part + (span->repeat ? 0 : rest), span->device_ns,
			  true);
	}
}

/* For a job that shared its bank. If the others are not its context's, it only misses counts. */
static noinline void add_shared_counts(struct npu_pmu_job *job, const struct span *span, u64 others)
{
	struct npu_totals *totals = npu_job_totals(job);
	const struct npu_bank_event *event;
	struct npu_sums *own;

	if (job->context && !npu_bank_sole_context(span->bank)) {
		own = npu_totals_open(span->dev, totals);
		npu_for_each_wanted(event, span->bank)
			own->counts[event->index].wanted_ns += span->device_ns;
		totals = &span->dev->unattributed;
	} else if (!span->spent) {
		add_equal_tallies(job, span, 1 + hweight64(others));
	}
	add_counts(span, totals, NULL);
}

static bool follows(const struct npu_meter *meter, struct npu_pmu_job *job)
{
	unsigned int i;

	for (i = 0; i < job->nr_meters; i++)
		if (job->meters[i] == meter)
			return npu_meters_sights(job)[i];
	return false;
}

static bool follows_all(const struct npu_meter *meter, struct npu_device *dev, u64 engines)
{
	struct npu_engine *engine;

	npu_for_each_engine(engine, dev, engines)
		if (!follows(meter, engine->job))
			return false;
	return true;
}

static noinline void credit_meters(struct npu_pmu_job *job, const struct span *span, u64 others)
{
	struct npu_meter *meter;
	unsigned int i;
	u64 value;

	for (i = 0; i < job->nr_meters; i++) {
		meter = job->meters[i];
		value = credit_meter(meter, span, npu_meters_sights(job)[i],
				     !others || follows_all(meter, span->dev, others));
		if (value && meter->ops->site_add)
			meter->ops->site_add(meter, job->sites[i], value);
	}
	list_for_each_entry(meter, &span->dev->meters, device_node)
		credit_device_meter(meter, span);
}

/* @others are the engines whose jobs shared the bank with this one. */
static __always_inline void charge_job(struct npu_pmu_job *job, struct span *span, bool ending,
				       u64 busy_ns, u64 others)
{
	struct npu_device *dev = span->dev;

	span->job_values[NPU_PMU_EVENT_JOBS] = ending;
	span->job_values[NPU_PMU_EVENT_BUSY_NS] = busy_ns;
	span->job_values[NPU_PMU_EVENT_QUEUE_NS] = job->uncharged_queue_ns;
	npu_charge_times(dev, job, ending, busy_ns);

	if (!span->no_counts) {
		job->device_ns += span->device_ns;
		if (span->bank && span->bank->watched && others)
			add_shared_counts(job, span, others);
		else if (span->bank && span->bank->watched)
			add_counts(span, npu_job_totals(job), job);
	}
	if (job->nr_meters || !list_empty(&dev->meters))
		credit_meters(job, span, others);
}

static __always_inline void charge_engine(struct npu_engine *engine, struct span *span, u64 now,
					  u64 others)
{
	u64 busy_ns = span->dev->preparing & engine->bit ? 0 : now - engine->charged_until;

	engine->charged_until = now;
	charge_job(engine->job, span, engine->job->ending, busy_ns, others);
}

static bool wants_idle_time(const struct npu_bank *bank, const struct npu_group *group)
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

/* For a watched bank with no job. */
void npu_charge_idle(struct npu_bank *bank, u64 now)
{
	struct span span = { .dev = bank->dev,
			     .bank = bank,
			     .device_ns = now - bank->charged_until };
	struct npu_meter *meter;

	npu_counters_read(bank, span.device_ns * hweight64(bank->desc.engines));
	add_counts(&span, &bank->dev->unattributed, NULL);

	list_for_each_entry(meter, &bank->dev->meters, device_node)
		if (wants_idle_time(bank, meter->group))
			credit_device_meter(meter, &span);
}

static noinline void charge_overlapping(struct span *span, u64 running, u64 now)
{
	struct npu_engine *engine;
	u64 sum_ns = 0;

	npu_for_each_engine(engine, span->dev, running) {
		engine->span_ns = npu_engine_measure(span->dev, engine, now);
		sum_ns += engine->span_ns;
	}
	npu_counters_read(span->bank, sum_ns);

	npu_for_each_engine(engine, span->dev, running) {
		span->device_ns = engine->span_ns;
		charge_engine(engine, span, now, running & ~engine->bit);
		span->repeat = true;
	}
}

/* For a bank with a job. */
void npu_charge_running(struct npu_bank *bank, u64 now)
{
	struct npu_device *dev = bank->dev;
	struct span span = { .dev = dev, .bank = bank, .no_counts = npu_bank_misses_nothing(bank) };
	u64 running = npu_bank_running(bank);
	struct npu_engine *engine;

	lockdep_assert_held(&dev->lock);

	if (running & (running - 1)) {
		charge_overlapping(&span, running, now);
		return;
	}
	engine = &dev->engines[__ffs64(running)];
	span.device_ns = npu_engine_measure(dev, engine, now);
	npu_counters_read(bank, span.device_ns);
	charge_engine(engine, &span, now, 0);
}

/* For an engine with a job and no bank. */
void npu_charge_bankless(struct npu_device *dev, struct npu_engine *engine, u64 now)
{
	struct span span = { .dev = dev, .device_ns = npu_engine_measure(dev, engine, now) };

	charge_engine(engine, &span, now, 0);
}

void npu_charge_device(struct npu_device *dev, u64 now)
{
	struct npu_bank *bank;
	struct npu_engine *engine;

	npu_for_each_bank(bank, dev)
		npu_charge_bank(bank, now);
	npu_for_each_engine(engine, dev, dev->running)
		if (!engine->bank)
			npu_charge_bankless(dev, engine, now);
}

static void load_firmware_counts(struct npu_bank *bank, const u64 *counts)
{
	unsigned int index = bank->dev->nr_events;

	/* Backwards, so that the list starts with the first, which then get the job's tallies. */
	while (index--) {
		struct npu_bank_event *event = &bank->events[index];

		if (!event->desc)
			continue;
		npu_bank_want(bank, event);
		if (counts) {
			event->delta = counts[event->desc - bank->desc.events];
			event->counted_in = bank->reading;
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
	struct npu_bank *bank = job->engine->bank;
	struct span span = { .dev = job->device, .bank = bank, .device_ns = busy_ns };
	bool by_firmware = bank && !bank->desc.ops;

	/* If it did run, no counter was watching. */
	if (bank)
		npu_bank_forget_reading(bank);
	if (by_firmware) {
		span.device_ns += job->busy_ns;
		load_firmware_counts(bank, counts);
		bank->watched = true;
	}
	span.untimed = npu_job_is_untimed(job);
	if (span.untimed)
		span.device_ns = npu_typical_job_ns(job->context);
	span.no_counts = !span.device_ns && !(by_firmware && counts);
	charge_job(job, &span, true, busy_ns, 0);
	if (span.untimed && job->context)
		job->context->nr_untimed++;
	if (by_firmware)
		bank->watched = false;
}

/* Counts a job that is still on its engine, as having ended with the last span. */
void npu_charge_end(struct npu_pmu_job *job)
{
	struct npu_bank *bank = job->engine->bank;
	struct span span = {
		.dev = job->device,
		.bank = bank,
		.no_counts = bank && npu_bank_misses_nothing(bank),
		.repeat = true,
		.spent = true,
	};

	charge_job(job, &span, true, 0, bank ? npu_bank_running(bank) & ~job->engine->bit : 0);
}

/* Time that no span has seen, and that no counter is asked about. */
void npu_charge_added_time(struct npu_pmu_job *job, struct npu_engine *engine, u64 busy_ns)
{
	struct span span = { .dev = job->device, .bank = engine->bank, .no_counts = true };

	swap(job->engine, engine);
	charge_job(job, &span, false, busy_ns, 0);
	swap(job->engine, engine);
}
