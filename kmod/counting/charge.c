// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounting. Time is cut into spans in which the running jobs and the counters'
 * events do not change. Each span is charged once to its engine and bank, once to a
 * context or to "unattributed", and to every meter that follows it.
 */
#include "counting/charge.h"
#include "counting/counter.h"
#include "counting/watch.h"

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
static noinline u64 credit_group(struct npu_meter *meter, const struct span *span,
				 enum npu_access access, bool whole)
{
	bool needs_bank = false, needs_jobs = false, needs_time = false;
	bool covered = whole && access == NPU_SEES_COUNTS;
	u64 busy_ns = span->job_values[NPU_PMU_EVENT_BUSY_NS];
	u64 value = job_value(span, meter->id), wanted_ns, counted_ns;
	struct npu_bank *bank = span->bank;
	const struct npu_bank_event *event;
	unsigned int id;

	if (!access)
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
		wanted_ns = access == NPU_SEES_COUNTS ? span->device_ns : busy_ns;
		counted_ns = 0;
		value = 0;
	}
	meter->ops->credit(meter, value, wanted_ns, counted_ns);
	return value;
}

/* The same, but quick for an event that is alone in its group and has just been counted. */
static __always_inline u64 credit_meter(struct npu_meter *meter, const struct span *span,
					enum npu_access access, bool whole)
{
	const struct npu_bank_event *event = NULL;

	if (likely(span->bank && !(span->no_counts | span->repeat | span->untimed) && whole &&
		   access == NPU_SEES_COUNTS && READ_ONCE(meter->group->nr_ids) == 1))
		event = npu_bank_event(span->bank, meter->id);
	if (!event || !npu_bank_counted(span->bank, event))
		return credit_group(meter, span, access, whole);
	meter->ops->credit(meter, event->delta, span->device_ns, span->device_ns);
	return event->delta;
}

static noinline void credit_device_meter(struct npu_meter *meter, const struct span *span)
{
	credit_meter(meter, span, npu_access(meter->viewer, span->dev->name, NULL), true);
}

/* Returns where the job's own counts are kept; or NULL, and its listeners get no coverage. */
static __always_inline struct npu_tallies *tallies_of(struct npu_pmu_job *job)
{
	if (job->tallies || !job->watchers->wants_tallies)
		return job->tallies;

	job->tallies = job->engine->spare_tallies ?: npu_pool_take(&npu_tallies_pool);
	job->engine->spare_tallies = NULL;
	if (job->tallies) {
		job->tallies->count = 0;
		job->tallies->divided = 0;
	}
	return job->tallies;
}

/* Past their room, an event has no coverage. */
static __always_inline void add_tally(struct npu_tallies *tallies, unsigned int index, u64 value,
				      u64 counted_ns, bool divided)
{
	int place = npu_find_tally(tallies, index, divided);

	if (place >= 0) {
		tallies->of[place].value += value;
		tallies->of[place].counted_ns += counted_ns;
	} else if (tallies->count < NPU_JOB_TALLIES) {
		place = tallies->count++;
		tallies->index[place] = index;
		tallies->divided |= (u64)divided << place;
		tallies->of[place].value = value;
		tallies->of[place].counted_ns = counted_ns;
	}
}

/* Gives the span's counts to the bank, to @sums and to @tallies if any. */
static __always_inline void add_counts(const struct span *span, struct npu_sums *sums,
				       struct npu_tallies *tallies)
{
	struct npu_bank_event *event;

	npu_for_each_wanted(event, span->bank) {
		struct npu_count count = { .wanted_ns = span->device_ns };

		if (likely(npu_bank_counted(span->bank, event))) {
			count.value = span->repeat ? 0 : event->delta;
			count.counted_ns = span->device_ns;
			if (tallies)
				add_tally(tallies, event->index, count.value, count.counted_ns,
					  false);
		}
		npu_count_add(&event->total, &count);
		npu_count_add(&sums->counts[event->index], &count);
	}
}

static noinline void add_unattributed_counts(const struct span *span)
{
	struct npu_context *ctx = span->dev->contexts.unattributed;

	raw_spin_lock(&ctx->lock);
	add_counts(span, npu_totals_open(&ctx->totals, span->dev->nr_snapshots), NULL);
	raw_spin_unlock(&ctx->lock);
}

/* For a job that shared its bank with others of its context. Each gets an equal part. */
static noinline void add_shared_counts(struct npu_pmu_job *job, const struct span *span,
				       struct npu_sums *sums, u32 nr_jobs)
{
	struct npu_tallies *tallies = span->spent ? NULL : tallies_of(job);
	const struct npu_bank_event *event;
	u32 rest;
	u64 part;

	npu_for_each_wanted(event, span->bank) {
		if (!tallies || !npu_bank_counted(span->bank, event))
			continue;
		part = div_u64_rem(event->delta, nr_jobs, &rest);
		add_tally(tallies, event->index, part + (span->repeat ? 0 : rest), span->device_ns,
			  true);
	}
	add_counts(span, sums, NULL);
}

/* Another context's set is read without its lock, so a change of rights may be seen late. */
static noinline bool follows_all(const struct npu_meter *meter, struct npu_device *dev, u64 engines)
{
	const struct npu_watch_set *set;
	struct npu_engine *engine;
	unsigned int i;

	npu_for_each_engine(engine, dev, engines) {
		set = engine->job->watchers;
		for (i = 0; i < set->nr_meters && set->meters[i] != meter; i++)
			continue;
		if (i == set->nr_meters || !READ_ONCE(set->access[i]))
			return false;
	}
	return true;
}

/* @others are the engines whose jobs shared the bank with this one. */
static __always_inline void charge_job(struct npu_pmu_job *job, struct span *span, bool ending,
				       u64 busy_ns, u64 others)
{
	/* A plan that is only being kept is no concern of a job that is not on its engine. */
	bool counts = span->bank && !span->no_counts &&
		      (span->bank->domain->running || !span->bank->desc.ops);
	struct npu_context *ctx = job->context;
	bool mixed = counts && others && ctx->id && !npu_bank_sole_context(span->bank);
	const struct npu_bank_event *event;
	struct npu_watch_set *set;
	struct npu_meter *meter;
	struct npu_sums *sums;
	unsigned int i;
	u64 value;

	span->job_values[NPU_PMU_EVENT_JOBS] = ending;
	span->job_values[NPU_PMU_EVENT_BUSY_NS] = busy_ns;
	span->job_values[NPU_PMU_EVENT_QUEUE_NS] = job->uncharged_queue_ns;

	raw_spin_lock(&ctx->lock);
	set = npu_watchers_of(job);
	sums = npu_charge_times(job->engine, job, ending, busy_ns);
	job->device_ns += span->no_counts ? 0 : span->device_ns;
	if (ending)
		WRITE_ONCE(ctx->recent_job_ns[job->id % NPU_NR_RECENT_JOBS], job->device_ns);

	if (mixed)
		npu_for_each_wanted(event, span->bank)
			sums->counts[event->index].wanted_ns += span->device_ns;
	else if (counts && others)
		add_shared_counts(job, span, sums, 1 + hweight64(others));
	else if (counts)
		add_counts(span, sums, tallies_of(job));

	for (i = 0; i < set->nr_meters; i++) {
		meter = set->meters[i];
		value = credit_meter(meter, span, set->access[i],
				     !others || follows_all(meter, span->dev, others));
		if (set->has_sites && value && meter->ops->site_add)
			meter->ops->site_add(meter, job->sites[i], value);
	}
	raw_spin_unlock(&ctx->lock);

	if (mixed)
		add_unattributed_counts(span);
	list_for_each_entry(meter, &span->dev->meters, device_node)
		credit_device_meter(meter, span);
}

static noinline void charge_any_job(struct npu_pmu_job *job, struct span *span, bool ending,
				    u64 busy_ns, u64 others)
{
	charge_job(job, span, ending, busy_ns, others);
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

/* For a bank with no job, whose device's watchers want what goes on meanwhile. */
static noinline void charge_idle(struct npu_bank *bank, u64 now)
{
	struct span span = { bank->dev, bank, .device_ns = now - bank->charged_until };
	struct npu_meter *meter;

	bank->charged_until = now;
	npu_counters_read(bank, span.device_ns * hweight64(bank->desc.engines));
	add_unattributed_counts(&span);

	list_for_each_entry(meter, &bank->dev->meters, device_node)
		if (wants_idle_time(bank, meter->group))
			credit_device_meter(meter, &span);
}

/* For jobs that overlap, or that are only prepared, and so have no time yet. */
static noinline void charge_several(struct npu_domain *domain, u64 now)
{
	struct span span = { domain->dev, domain->bank };
	struct npu_engine *engine;
	u64 sum_ns = 0, busy_ns;

	span.no_counts = npu_bank_misses_nothing(span.bank);
	npu_for_each_engine(engine, span.dev, domain->running) {
		engine->span_ns = npu_engine_measure(engine, now);
		if (domain->preparing & engine->bit)
			engine->span_ns = 0;
		sum_ns += engine->span_ns;
	}
	if (span.bank) {
		span.bank->charged_until = now;
		npu_counters_read(span.bank, sum_ns);
	}

	npu_for_each_engine(engine, span.dev, domain->running) {
		busy_ns = domain->preparing & engine->bit ? 0 : now - engine->charged_until;
		engine->charged_until = now;
		span.device_ns = engine->span_ns;
		charge_any_job(engine->job, &span, engine->job->ending, busy_ns,
			       domain->running & ~engine->bit);
		span.repeat = true;
	}
}

static __always_inline void charge_one(struct npu_domain *domain, u64 now)
{
	struct npu_engine *engine = &domain->dev->engines[__ffs64(domain->running)];
	struct span span = { domain->dev, domain->bank };
	u64 busy_ns = now - engine->charged_until;

	engine->charged_until = now;
	span.no_counts = npu_bank_misses_nothing(span.bank);
	span.device_ns = npu_engine_measure(engine, now);
	if (span.bank) {
		span.bank->charged_until = now;
		npu_counters_read(span.bank, span.device_ns);
	}
	charge_job(engine->job, &span, engine->job->ending, busy_ns, 0);
}

void npu_charge_domain(struct npu_domain *domain, u64 now)
{
	u64 running = domain->running;

	if (unlikely(!running)) {
		if (npu_counts_idle_time(domain))
			charge_idle(domain->bank, now);
	} else if (unlikely((running & (running - 1)) | domain->preparing)) {
		charge_several(domain, now);
	} else {
		charge_one(domain, now);
	}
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
	struct npu_bank *bank = job->engine->domain->bank;
	struct span span = { job->engine->dev, bank, .device_ns = busy_ns };
	bool by_firmware = bank && !bank->desc.ops;

	/* If it did run, no counter was watching. */
	if (bank)
		npu_bank_forget_reading(bank);
	if (by_firmware) {
		span.device_ns += job->busy_ns;
		load_firmware_counts(bank, counts);
	}
	span.untimed = npu_job_is_untimed(job);
	if (span.untimed) {
		raw_spin_lock(&job->context->lock);
		span.device_ns = npu_typical_job_ns(job->context);
		job->context->nr_untimed++;
		raw_spin_unlock(&job->context->lock);
	}
	span.no_counts = !span.device_ns && !(by_firmware && counts);
	charge_any_job(job, &span, true, busy_ns, 0);
}

/* Counts a job that is still on its engine, as having ended with the last span. */
void npu_charge_end(struct npu_pmu_job *job)
{
	struct npu_domain *domain = job->engine->domain;
	struct span span = { domain->dev, domain->bank, .repeat = true, .spent = true };

	span.no_counts = npu_bank_misses_nothing(span.bank);
	charge_any_job(job, &span, true, 0, domain->running & ~job->engine->bit);
}

/* Time on @engine that no span has seen, and that no counter is asked about. */
void npu_charge_added_time(struct npu_pmu_job *job, struct npu_engine *engine, u64 busy_ns)
{
	struct span span = { engine->dev, engine->domain->bank, .no_counts = true };

	charge_any_job(job, &span, false, busy_ns, 0);
	job->engine->times.busy_ns -= busy_ns;
	atomic64_add(busy_ns, &engine->added_ns);
}
