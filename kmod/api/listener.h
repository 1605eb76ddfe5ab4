/* SPDX-License-Identifier: GPL-2.0-only */
/* What an output that is told of whole jobs and contexts calls. */
#ifndef _NPU_API_LISTENER_H
#define _NPU_API_LISTENER_H

#include "api/query.h"
#include "base/stack.h"

/* Unprivileged readers that get a job's stack, or its long name. It bounds the time in a hook. */
#define NPU_MAX_PLAIN_COPIES 8

/* These may sleep. Once removed, a listener is not called or looked at again. */
void npu_listener_add(struct npu_listener *listener);
void npu_listener_remove(struct npu_listener *listener);
void npu_listener_make_selective(struct npu_listener *listener);
bool npu_listener_awaits_jobs(struct npu_listener *listener);
void npu_watchers_changed(void);
void npu_policy_changed(void);

/* Calls ->device() for each device that it may see whole. */
void npu_listener_read_devices(struct npu_listener *listener);
/* In the submitter, under RCU. */
void npu_listeners_job_submitted(const struct npu_pmu_job *job);
/* Returns whether anyone listened. Fills in the owner. */
bool npu_listeners_ranges(struct npu_ranges *ranges);

static __always_inline struct npu_pmu_count npu_times_count(const struct npu_device *dev,
							    unsigned int id,
							    const struct npu_times *times)
{
	struct npu_pmu_count count = { .event = id };

	if (id == NPU_PMU_EVENT_QUEUE_NS && !npu_has_queue_time(dev)) {
		count.flags = NPU_PMU_COUNT_ABSENT;
		return count;
	}
	count.value = id == NPU_PMU_EVENT_JOBS	  ? times->jobs :
		      id == NPU_PMU_EVENT_BUSY_NS ? times->busy_ns :
						    times->queue_ns;
	count.wanted_ns = times->busy_ns;
	count.counted_ns = times->busy_ns;
	return count;
}

static __always_inline void npu_add_tally(struct npu_pmu_count *count,
					  const struct npu_tallies *tallies, unsigned int index,
					  bool divided)
{
	int place = npu_find_tally(tallies, index, divided);

	if (place >= 0) {
		count->value += tallies->of[place].value;
		count->counted_ns += tallies->of[place].counted_ns;
	}
}

/* In ->job_done(). With @divided, it takes in the job's part of counts that it shared. */
static __always_inline struct npu_pmu_count npu_job_count(const struct npu_pmu_job *job,
							  unsigned int id, enum npu_access access,
							  bool divided)
{
	const struct npu_bank *bank = job->engine->domain->bank;
	const struct npu_device *dev = job->engine->dev;
	struct npu_pmu_count count = { .event = id };
	int index;

	if (npu_is_job_event(id)) {
		count = npu_times_count(dev, id,
					&(struct npu_times){ 1, job->busy_ns, job->queue_ns });
		if (npu_job_is_untimed(job) && id != NPU_PMU_EVENT_JOBS && !count.flags)
			count.wanted_ns = job->device_ns;
		return count;
	}

	/* As for a meter: with no bank at all, an event of the device is missed, not absent. */
	index = bank ? npu_bank_index(bank, id) : npu_event_index(dev, id);
	if (unlikely(index < 0)) {
		count.flags = NPU_PMU_COUNT_ABSENT;
	} else if (unlikely(access != NPU_SEES_COUNTS)) {
		/* Not the device's time, which on some devices gives the cycles away. */
		count.flags = NPU_PMU_COUNT_DENIED;
		count.wanted_ns = npu_job_is_untimed(job) ? job->device_ns : job->busy_ns;
	} else {
		count.wanted_ns = job->device_ns;
		if (job->tallies)
			npu_add_tally(&count, job->tallies, index, false);
		if (unlikely(divided))
			npu_add_tally(&count, job->tallies, index, true);
	}
	return count;
}

/* In ->device(). */
struct npu_pmu_count npu_whole_device_count(struct npu_device *dev, unsigned int id,
					    enum npu_access access);

#endif /* _NPU_API_LISTENER_H */
