// SPDX-License-Identifier: MIT
#include <math.h>
#include <stdlib.h>

#include "commands.h"
#include "diagnosis.h"
#include "memory.h"

struct ledger_entry {
	uint64_t serial, context;
	uint64_t last_id;
	struct waits *waits;
};

static int compare_entries(const void *first, const void *second)
{
	const struct ledger_entry *a = first, *b = second;

	return order(a->serial, b->serial) ?: order(a->context, b->context);
}

void ledger_clear(struct ledger *ledger)
{
	size_t i;

	for (i = 0; i < ledger->count; i++)
		free(ledger->entries[i].waits);
	free(ledger->entries);
	*ledger = (struct ledger){};
}

/* Leaves an entry for each of the frame's parts, in their order. */
static void ledger_carry_over(struct ledger *ledger, const struct frame *frame)
{
	struct ledger_entry *entries = allocate(frame->nr_parts, sizeof(*entries)), *old;
	size_t i;

	if (ledger->count)
		qsort(ledger->entries, ledger->count, sizeof(*old), compare_entries);
	for (i = 0; i < frame->nr_parts; i++) {
		if (frame->parts[i].kind != PART_CONTEXT)
			continue;
		entries[i].serial = frame->parts[i].device->info->serial;
		entries[i].context = frame->parts[i].context;
		old = ledger->count ? bsearch(&entries[i], ledger->entries, ledger->count,
					      sizeof(*old), compare_entries) :
				      NULL;
		if (old) {
			entries[i] = *old;
			old->waits = NULL;
		}
	}
	ledger_clear(ledger);
	*ledger = (struct ledger){ entries, frame->nr_parts };
}

static uint64_t growth(uint64_t now, uint64_t before)
{
	return now > before ? now - before : 0;
}

static void add_waits(struct ledger *ledger, struct frame *frame)
{
	size_t i;

	for (i = 0; i < frame->nr_parts; i++)
		if (ledger->entries[i].waits)
			frame->parts[i].waits = ledger->entries[i].waits->sums;

	for (i = 0; i < frame->nr_jobs; i++) {
		const struct job *job = &frame->jobs[i];
		struct ledger_entry *entry;

		if (job->part == NO_PART || frame->parts[job->part].kind != PART_CONTEXT)
			continue;
		entry = &ledger->entries[job->part];
		if (!entry->waits)
			entry->waits = allocate(1, sizeof(*entry->waits));
		/* Ids count up within a context, so a gap can be a job that we have not seen. */
		if (job->record.id != entry->last_id + 1 && (frame->lost_jobs || !entry->last_id))
			waits_skip(entry->waits);
		entry->last_id = job->record.id;
		waits_add(entry->waits, frame->parts[job->part].device->info, &job->record);
	}

	for (i = 0; i < frame->nr_parts; i++) {
		const struct waits *now = ledger->entries[i].waits;
		struct wait_sums *sums = &frame->parts[i].waits;

		if (!now)
			continue;
		sums->jobs = growth(now->sums.jobs, sums->jobs);
		sums->foreign_ns = growth(now->sums.foreign_ns, sums->foreign_ns);
		sums->occupied_ns = growth(now->sums.occupied_ns, sums->occupied_ns);
		sums->parallel_ns = growth(now->sums.parallel_ns, sums->parallel_ns);
	}
}

void diagnosis_add_events(const struct metrics *metrics, const struct npupmu_snapshot *snapshot,
			  struct event_set *set)
{
	const struct npupmu_device *device;
	const char *names[NPUPMU_MAX_EVENTS];
	size_t i, j, count;

	for (i = 0; (device = npupmu_devices_get(npupmu_snapshot_devices(snapshot), i)); i++) {
		count = metrics_events(metrics, device, npupmu_snapshot_events(snapshot), names,
				       ARRAY_SIZE(names));
		for (j = 0; j < count; j++)
			event_set_add(set, names[j]);
	}
}

static uint32_t take_figure(uint64_t *to, double value, uint32_t bit)
{
	if (isnan(value))
		return 0;
	*to = value;
	return bit;
}

static size_t list_counts(const struct frame *frame, const struct frame_device *device,
			  const struct usage *usage, struct npupmu_count *counts)
{
	size_t i, count = 0;

	for (i = 0; i < frame->events.count; i++) {
		const struct reading *reading = &usage->readings[i];
		const struct npupmu_event *event;

		event = frame_event(frame, device, frame->events.names[i]);
		if (!event || isnan(reading_value(reading)))
			continue;
		counts[count++] = (struct npupmu_count){
			.event = event->id,
			.raw = llround(reading_value(reading) * reading_coverage(reading)),
			.wanted_ns = reading->wanted_ns,
			.counted_ns = reading->counted_ns,
		};
	}
	return count;
}

void diagnose(const struct metrics *metrics, const struct frame *frame,
	      const struct frame_device *device, const struct usage *usage,
	      const struct part *context, struct metric_report *report)
{
	struct npupmu_count counts[NPUPMU_MAX_EVENTS];
	struct metric_sample sample = {
		.device = device->info,
		.events = npupmu_snapshot_events(frame->sample->snapshot),
		.counts = counts,
		.nr_counts = list_counts(frame, device, usage, counts),
	};
	double wall_ns = device->interval_ns;

	if (context && context->age_ns < wall_ns)
		wall_ns = context->age_ns;
	take_figure(&sample.wall_ns, wall_ns, 0);
	sample.valid = take_figure(&sample.jobs, usage->jobs, NPUPMU_HAS_JOBS) |
		       take_figure(&sample.busy_ns, usage->busy_ns, NPUPMU_HAS_BUSY) |
		       take_figure(&sample.queue_ns, usage->queue_ns, NPUPMU_HAS_QUEUE);
	take_figure(&sample.faults.failed, usage->failed, 0);
	take_figure(&sample.faults.untimed, usage->untimed, 0);
	/* Waits are known only from jobs that have ended. */
	if (context && context->waits.jobs)
		sample.waits = &context->waits;
	metrics_evaluate(metrics, &sample, report);

	/* With no jobs to go by, even "idle" would be a guess. */
	if (context && context->sampled && !sample.faults.failed)
		report->verdict = (struct verdict){
			.kind = VERDICT_UNKNOWN,
			.name = "unknown",
			.reason = "its jobs are not seen, only sampled totals",
		};
	if (context && context->held_jobs && report->verdict.kind == VERDICT_IDLE)
		report->verdict = (struct verdict){
			.kind = VERDICT_QUEUE,
			.name = "queue-bound",
			.reason = "its jobs waited for the whole interval",
			.contended = true,
		};
}

void diagnose_frame(const struct metrics *metrics, struct ledger *ledger, struct frame *frame)
{
	struct metric_report *report = allocate(1, sizeof(*report));
	size_t i;

	ledger_carry_over(ledger, frame);
	add_waits(ledger, frame);
	for (i = 0; i < frame->nr_parts; i++) {
		struct part *part = &frame->parts[i];

		if (part->kind != PART_CONTEXT)
			continue;
		diagnose(metrics, frame, part->device, &part->usage, part, report);
		part->verdict = report->verdict.kind;
	}
	free(report);
}

const char *verdict_word(enum verdict_kind kind)
{
	static const char *const words[] = {
		[VERDICT_IDLE] = "idle",     [VERDICT_COMPUTE] = "compute",
		[VERDICT_MEMORY] = "memory", [VERDICT_QUEUE] = "queue",
		[VERDICT_HOST] = "host",     [VERDICT_DEVICE] = "device",
	};

	return kind < ARRAY_SIZE(words) ? words[kind] : NULL;
}
