/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * There are two kinds of watcher. A meter, which is a perf event, is credited as a job runs.
 * A listener, which is a reader, is told of a job at its end. A job has a set of both.
 */
#ifndef _NPU_MODEL_WATCHER_H
#define _NPU_MODEL_WATCHER_H

#include <linux/llist.h>

#include <npu_pmu_reader.h>

#include "access/check.h"
#include "base/event.h"
#include "base/name.h"
#include "base/pool.h"

#define NPU_MAX_DEVICES	  255
#define NPU_GROUP_SIZE	  40
#define NPU_JOB_TALLIES	  64
#define NPU_SET_LISTENERS 8

struct npu_context;
struct npu_device;
struct npu_listener;
struct npu_meter;

/* Which devices a watcher follows. Zero fields match all. */
struct npu_selector {
	enum npu_pmu_class class;
	/* The devices that had these numbers as of that serial, and no later ones. */
	u64 last_serial;
	DECLARE_BITMAP(numbers, NPU_MAX_DEVICES + 1);
};

/* A watcher's standing wish to have devices measure, and not just to see what they do anyway. */
struct npu_request {
	struct list_head node;
	const struct npu_viewer *viewer;
	const struct npu_selector *selector;
	bool counts;
};

/* Events that are on counters together or not at all. Read without locks. */
struct npu_group {
	struct npu_selector selector;
	/* Event ids; 0 where a member has left. */
	u16 ids[NPU_GROUP_SIZE];
	unsigned int nr_ids;
	/* Its owner cannot scale an estimate, so it does not rotate. Never cleared. */
	bool fixed;
};

struct npu_meter_ops {
	/* Called under RCU with interrupts off, and for several devices at once. */
	void (*credit)(struct npu_meter *meter, u64 value, u64 wanted_ns, u64 counted_ns);
	/* Called from a worker, a grace period after its maker and all jobs have let go. */
	void (*release)(struct npu_meter *meter);
	/* Called like ->credit(), when the last job in flight ends while @unfinished_ns is set. */
	void (*drained)(struct npu_meter *meter);

	/*
	 * A meter that samples has these too. The first is called in the submitter, under RCU
	 * alone, and numbers the place that submitted the job. It returns 0 for none, and that
	 * is not put. The others are called like ->credit().
	 */
	u8 (*site_get)(struct npu_meter *meter, const struct npu_pmu_job *job, bool with_stack);
	void (*site_add)(struct npu_meter *meter, u8 site, u64 value);
	void (*site_put)(struct npu_meter *meter, u8 site);
};

/*
 * A watcher of one event that is credited as the work runs. It follows either
 * the jobs submitted on a CPU while it is armed there, or a whole device.
 */
struct npu_meter {
	const struct npu_meter_ops *ops;
	struct npu_group *group;
	u16 id;
	const struct npu_viewer *viewer;

	/* Drawn at random, so that a sum of them stands for a set of meters. */
	u64 key;

	/* One for its maker, and one for each job in flight. */
	atomic_t users;
	/* Jobs that have ended. Engines race for it, so it is only good for estimates. */
	u64 nr_ended;
	/* What its maker has guessed that the jobs in flight have yet to run for. */
	atomic64_t unfinished_ns;
	/* It has been armed with a device to count on. Never cleared. */
	bool had_device;

	struct npu_request request;
	struct llist_node release_node;
	/* On dev->meters. */
	struct list_head device_node;
};

/* Why a meter is armed on a CPU. */
enum npu_meter_scope {
	NPU_SCOPE_TASK,
	NPU_SCOPE_CGROUP,
	NPU_SCOPE_CPU,
};

/* One meter may be armed on many CPUs, each time through a link of its own. */
struct npu_meter_link {
	struct list_head node;
	struct npu_meter *meter;
	/* Empty unless its group was fixed when it was armed. */
	struct list_head fixed_node;
	enum npu_meter_scope scope;
	/* It could not be given its counters, so it only learns what it misses. */
	bool left_out;
};

/* The ranges that the current task says it is in. */
struct npu_ranges {
	struct npu_owner owner;
	enum npu_pmu_range_scope scope;
	const char *names;
	unsigned int size;
	/* The same with nothing shortened, unless @whole_size is 0. */
	const char *whole_names;
	unsigned int whole_size;
};

struct npu_sample {
	const struct npu_pmu_job *job;
	u64 time_ns;
	u64 position;
	u64 weight;
};

/* Called under a context's lock, unless they say otherwise, and for several contexts at once. */
struct npu_listener_ops {
	/* For any job of its contexts: it asks npu_listener_takes() under its own lock. */
	void (*job_done)(struct npu_listener *listener, const struct npu_pmu_job *job,
			 enum npu_access access);
	/* Likewise, when one is submitted whose name was shortened. False if it takes none. */
	bool (*job_named)(struct npu_listener *listener, const struct npu_pmu_job *job,
			  const struct npu_name *name);
	/* A job that it would have taken has no context, and will not be reported. */
	void (*job_missed)(struct npu_listener *listener);
	void (*context)(struct npu_listener *listener, const struct npu_context *ctx, bool begins);
	void (*sample)(struct npu_listener *listener, const struct npu_sample *sample);
	/* Called with all of a device held still, and charged up to @now. */
	void (*device)(struct npu_listener *listener, struct npu_device *dev,
		       enum npu_access access, u64 now);

	/* These are called in the task that they tell of, under RCU alone. */
	void (*job_submitted)(struct npu_listener *listener, const struct npu_pmu_job *job,
			      bool with_stack);
	/* Returns false if they are to be told again. */
	bool (*mappings)(struct npu_listener *listener, const struct npu_context *ctx);
	void (*ranges)(struct npu_listener *listener, const struct npu_ranges *ranges);
};

/*
 * A watcher that is told of whole jobs and contexts: all that pass its filter and
 * that its viewer may see. Only its window changes while it is listed.
 */
struct npu_listener {
	const struct npu_listener_ops *ops;
	const struct npu_viewer *viewer;

	struct npu_selector selector;

	enum npu_pmu_filter filter;
	/* See npu_process_key(). */
	u64 process;
	/* In the initial namespace. */
	u32 tid;
	struct cgroup *cgroup;
	/* It takes the jobs that were submitted from the first time up to the second. */
	u64 window_start;
	u64 window_end;
	/* It may leave out some of a context's jobs. Never cleared. */
	bool selective;

	u16 ids[NPU_PMU_READER_MAX_EVENTS];
	unsigned int nr_ids;
	bool background;
	/* It makes no request, and starts no counter of a stock driver's. */
	bool passive;
	bool whole_device;
	bool wants_submissions;
	bool wants_ranges;
	u32 stack_size;
	/* The event that it samples inside jobs, or 0. */
	u16 sample_id;
	u64 sample_period;

	struct npu_request request;
	struct list_head node;
	struct list_head profiler_node;
	struct list_head whole_device_node;
};

struct npu_set_listener {
	struct npu_listener *listener;
	enum npu_access access;
};

/* A plan that is never kept from one job to the next. Those that may be are even. */
#define NPU_PLAN_OF_ONE_JOB 1

/*
 * The watchers of some of a context's jobs, and all that follows from who they are. Its meters
 * never change, and are kept alive by those jobs. The rest is worked out again, under the
 * context's lock, when listeners or the policy have changed. See counting/watch.c.
 */
struct npu_watch_set {
	struct list_head pool_node;
	/* Jobs in flight, and one while the context remembers it. */
	unsigned int users;
	/* Stands for the meters that were armed, and the generation, when it was made. */
	u64 key;

	/* The generation that it is true to; and the same, or 0 if a right may lapse. */
	u64 generation;
	u64 checked;
	unsigned int policy_generation;
	/* Stands for the events that its watchers want; 0 if a job's times will do. */
	u64 plan;
	/* Each is false only if no watcher wants that. */
	bool wants_tallies;
	bool wants_submitter;
	bool wants_samples;
	bool has_sites;

	/* The first listeners. If they fill these, a walk uses the extra one for the rest. */
	u8 nr_listeners;
	u8 nr_meters;
	struct npu_set_listener listeners[NPU_SET_LISTENERS + 1];
	/* An enum npu_access for each meter. */
	u8 access[NPU_PMU_JOB_METERS];
	struct npu_meter *meters[];
};

/* A job's own counts, for its listeners. A job has them only from its start. */
struct npu_tallies {
	struct list_head pool_node;
	unsigned int count;
	/* A mask of those that hold its part of counts that it shared. */
	u64 divided;
	u8 index[NPU_JOB_TALLIES];
	struct {
		u64 value;
		u64 counted_ns;
	} of[NPU_JOB_TALLIES];
};

extern struct npu_pool npu_watch_set_pool;
extern struct npu_pool npu_tallies_pool;

int npu_watcher_pools_init(void);
void npu_watcher_pools_exit(void);

/* Under its context's lock. A context never lets go of the set that is part of it. */
static __always_inline void npu_watch_set_put(struct npu_watch_set *set)
{
	if (unlikely(!--set->users))
		npu_pool_return(&npu_watch_set_pool, set);
}

/* Returns the place of the tally of the device's event @index, or -1. */
static __always_inline int npu_find_tally(const struct npu_tallies *tallies, unsigned int index,
					  bool divided)
{
	unsigned int place;

	for (place = 0; place < tallies->count; place++)
		if (tallies->index[place] == index && (tallies->divided >> place & 1) == divided)
			return place;
	return -1;
}

static __always_inline bool npu_listener_takes(const struct npu_listener *listener,
					       const struct npu_pmu_job *job)
{
	return job->submit_ns >= READ_ONCE(listener->window_start) &&
	       job->submit_ns < READ_ONCE(listener->window_end) &&
	       (!listener->tid || listener->tid == job->tid[0]);
}

/* Returns the first member's id at or after *@place, and moves past it; 0 at the end. */
static __always_inline unsigned int npu_group_next(const struct npu_group *group,
						   unsigned int *place)
{
	unsigned int id = 0;

	while (!id && *place < READ_ONCE(group->nr_ids))
		id = READ_ONCE(group->ids[(*place)++]);
	return id;
}

#define npu_for_each_group_id(id, group) \
	for (unsigned int __place = 0; ((id) = npu_group_next(group, &__place));)

#endif /* _NPU_MODEL_WATCHER_H */
