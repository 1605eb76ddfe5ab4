// SPDX-License-Identifier: MIT
/*
 * The recording says where a context paused, but a stall cuts a burst in two, a short pause
 * joins two, and an endless stream pauses at random. So places come from the length that most
 * bursts have. A loop with no pause at all shows only in the jobs' sizes, which repeat. Cycles are
 * the better measure of size: durations also hold interrupt latency and changes of clock.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rhythm.h"
#include "top/data/memory.h"

#define FIRST_ROOM 32
/* Sizes are compared as logarithms, with this many steps to a factor of two. */
#define LEVELS 32
/* No difference counts for more than this, so that a stalled job cannot hide the pattern. */
#define MAX_DIFFERENCE (2 * LEVELS)
/* Sizes that differ by less than about 10% on average have no pattern worth rows. */
#define MIN_CONTRAST 4
#define MIN_REPEATS  3

enum measure {
	CYCLES,
	DURATION,
	NR_MEASURES
};

struct lesson {
	uint32_t count, room;
	/* The jobs that were seen, and those of them with an exact count of cycles. */
	uint32_t jobs, jobs_with_cycles;
	/* By id, from the anchor. All is 0 for a job that was not seen, as is an unknown level. */
	struct step {
		uint16_t levels[NR_MEASURES];
		bool after_pause;
	} steps[];
};

static struct lesson *make_room(struct lesson *lesson, uint32_t count)
{
	uint32_t old = lesson->room, room = old ? old : FIRST_ROOM;

	while (room < count)
		room *= 2;
	if (room == old)
		return lesson;
	lesson = reallocate(lesson, 1, sizeof(*lesson) + room * sizeof(struct step));
	memset(lesson->steps + old, 0, (room - old) * sizeof(struct step));
	lesson->room = room;
	return lesson;
}

static bool follows_pause(const struct recording_job *job)
{
	return !job->range && !job->place;
}

static uint16_t level_of(bool known, uint64_t size)
{
	return known ? 1 + LEVELS * log2(size + 1.0) : 0;
}

void rhythm_learn(struct rhythm *rhythm, const struct recording_job *recorded,
		  const struct npupmu_count *cycles)
{
	const struct npupmu_job *job = &recorded->job;
	uint64_t at, nr_cycles = 0;
	bool exact;

	if (rhythm->learnt)
		return;
	if (!rhythm->lesson) {
		rhythm->lesson = allocate(1, sizeof(*rhythm->lesson));
		rhythm->anchor = job->id;
	}
	if (job->id < rhythm->anchor)
		return;
	at = job->id - rhythm->anchor;
	if (at >= RHYTHM_LESSON) {
		rhythm_conclude(rhythm);
		return;
	}

	rhythm->lesson = make_room(rhythm->lesson, at + 1);
	if (at >= rhythm->lesson->count)
		rhythm->lesson->count = at + 1;
	exact = npupmu_count_value(cycles, &nr_cycles) == NPUPMU_EXACT;
	rhythm->lesson->jobs++;
	rhythm->lesson->jobs_with_cycles += exact;
	rhythm->lesson->steps[at] = (struct step){
		.levels[CYCLES] = level_of(exact, nr_cycles),
		.levels[DURATION] = level_of(job->valid & NPUPMU_HAS_BUSY, job->busy_ns),
		.after_pause = follows_pause(recorded),
	};
}

static bool learn_from_pauses(struct rhythm *rhythm, const struct lesson *lesson)
{
	/* By length: the jobs in such bursts, and where the first of them starts. */
	uint16_t jobs[RHYTHM_MAX_LENGTH + 1] = {}, first[RHYTHM_MAX_LENGTH + 1] = {};
	uint32_t i, start = 0, best = 1;

	for (i = 1; i <= lesson->count; i++) {
		uint32_t length = i - start;

		if (i < lesson->count && !lesson->steps[i].after_pause)
			continue;
		if (length <= RHYTHM_MAX_LENGTH) {
			if (!jobs[length])
				first[length] = start;
			jobs[length] += length;
			if (jobs[length] > jobs[best] && jobs[length] > length)
				best = length;
		}
		start = i;
	}
	/* Random pauses put up to 30% of the jobs in pairs. */
	if (best == 1 || jobs[best] * 2U <= lesson->count)
		return false;
	rhythm->length = best;
	rhythm->pauses = true;
	if (first[best] % best)
		rhythm->anchor += first[best];
	return true;
}

/* The mean difference between sizes that are @lag jobs apart, or @enough if it is more. */
static double difference(const struct lesson *lesson, enum measure by, uint32_t lag, double enough)
{
	uint32_t i, sum = 0, pairs = 0, most = enough * (lesson->count - lag);

	for (i = lag; i < lesson->count; i++) {
		int a = lesson->steps[i].levels[by], b = lesson->steps[i - lag].levels[by];

		if (!a || !b)
			continue;
		pairs++;
		sum += abs(a - b) < MAX_DIFFERENCE ? abs(a - b) : MAX_DIFFERENCE;
		if (sum > most)
			return enough;
	}
	return pairs ? (double)sum / pairs : enough;
}

static void learn_from_sizes(struct rhythm *rhythm, const struct lesson *lesson)
{
	enum measure by = lesson->jobs_with_cycles > lesson->jobs / 2 ? CYCLES : DURATION;
	double best = lesson->count > 1 ? difference(lesson, by, 1, MAX_DIFFERENCE) : 0;
	uint32_t lag;

	if (best < MIN_CONTRAST)
		return;
	/* A multiple of the length fits as well, so a longer one has to fit much better. */
	for (lag = 2; lag <= RHYTHM_MAX_LENGTH && lag * MIN_REPEATS <= lesson->count; lag++) {
		double enough = best / 3, found = difference(lesson, by, lag, enough);

		if (found < enough) {
			best = found;
			rhythm->length = lag;
		}
	}
}

void rhythm_conclude(struct rhythm *rhythm)
{
	if (rhythm->lesson && !learn_from_pauses(rhythm, rhythm->lesson))
		learn_from_sizes(rhythm, rhythm->lesson);
	free(rhythm->lesson);
	rhythm->lesson = NULL;
	rhythm->learnt = true;
}

uint32_t rhythm_place(struct rhythm *rhythm, const struct recording_job *job)
{
	uint64_t id = job->job.id;

	if (!rhythm->length || id < rhythm->anchor)
		return 0;
	/* One pause out of step is a stall. A second, a whole burst later, is the new rhythm. */
	if (rhythm->pauses && follows_pause(job)) {
		if (id - rhythm->last_pause_id == rhythm->length)
			rhythm->anchor += (id - rhythm->anchor) % rhythm->length;
		rhythm->last_pause_id = id;
	}
	return (id - rhythm->anchor) % rhythm->length + 1;
}
