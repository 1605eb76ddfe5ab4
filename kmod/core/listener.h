/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_LISTENER_H
#define _NPU_CORE_LISTENER_H

#include <npu_pmu_reader.h>

#include "core/request.h"

/* Unprivileged readers that get a job's stack, or its long name. It bounds the time in a hook. */
#define NPU_MAX_PLAIN_COPIES 8

struct npu_listener;
struct npu_name;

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

/* Called under the device's lock, unless they say otherwise, and for several devices at once. */
struct npu_listener_ops {
	/* For any job of its contexts: it asks npu_listener_takes() under its own lock. */
	void (*job_done)(struct npu_listener *listener, const struct npu_pmu_job *job,
			 enum npu_sight sight);
	/* Likewise, when one is submitted whose name was shortened. False if it takes none. */
	bool (*job_named)(struct npu_listener *listener, const struct npu_pmu_job *job,
			  const struct npu_name *name);
	/* A job that it would have taken has no context, and will not be reported. */
	void (*job_missed)(struct npu_listener *listener);
	void (*context)(struct npu_listener *listener, const struct npu_device *dev,
			const struct npu_context *ctx, bool begins);
	void (*sample)(struct npu_listener *listener, const struct npu_sample *sample);

	/* These are called in the task that they tell of, under RCU alone. */
	void (*job_submitted)(struct npu_listener *listener, const struct npu_pmu_job *job,
			      bool with_stack);
	/* Returns false if they are to be told again. */
	bool (*mappings)(struct npu_listener *listener, const struct npu_context *ctx);
	void (*ranges)(struct npu_listener *listener, const struct npu_ranges *ranges);
};

/*
 * A watcher that is told of whole jobs and contexts: all that pass its filter and
 * that its viewer may see. Only the window changes while it is listed.
 */
struct npu_listener {
	const struct npu_listener_ops *ops;
	const struct npu_viewer *viewer;

	struct npu_selector selector;
	/* Unless @last_serial is 0: the devices that had these numbers as of that serial. */
	DECLARE_BITMAP(numbers, NPU_MAX_DEVICES + 1);
	u64 last_serial;

	enum npu_pmu_filter filter;
	/* See npu_process_key(). */
	u64 process;
	/* In the initial namespace. */
	u32 tid;
	struct cgroup *cgroup;
	/* It takes the jobs that were submitted from the first time up to the second. */
	u64 window_start;
	u64 window_end;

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

/* Under RCU. Those that want counters for all of a device's work. */
extern struct list_head npu_whole_device_listeners;
extern atomic64_t npu_listeners_generation;

/* These may sleep. Once removed, a listener is not called or looked at again. */
void npu_listener_add(struct npu_listener *listener);
void npu_listener_remove(struct npu_listener *listener);
bool npu_listener_awaits_jobs(struct npu_listener *listener);
void npu_watchers_changed(void);

bool npu_listener_selects(const struct npu_listener *listener, const struct npu_device *dev);

static __always_inline bool npu_listener_takes(const struct npu_listener *listener,
					       const struct npu_pmu_job *job)
{
	return job->submit_ns >= READ_ONCE(listener->window_start) &&
	       job->submit_ns < READ_ONCE(listener->window_end) &&
	       (!listener->tid || listener->tid == job->tid[0]);
}

/* In the submitter, under RCU. */
void npu_listeners_job_submitted(const struct npu_pmu_job *job);
/* Returns whether anyone listened. Fills in the owner. */
bool npu_listeners_ranges(struct npu_ranges *ranges);

/* The rest run under npu_device_lock(). */
void __cold npu_audience_update(struct npu_device *dev, struct npu_context *ctx, u64 generation);
const struct npu_seat *npu_audience_past_seats(struct npu_device *dev, struct npu_context *ctx,
					       const struct npu_seat *last);

static __always_inline const struct npu_audience *npu_audience_of(struct npu_device *dev,
								  struct npu_context *ctx)
{
	/* Pairs with npu_watchers_changed(): what is walked is at least this new. */
	u64 generation = atomic64_read_acquire(&npu_listeners_generation);

	if (unlikely(ctx->audience.generation != generation))
		npu_audience_update(dev, ctx, generation);
	return &ctx->audience;
}

static __always_inline const struct npu_seat *npu_first_seat(struct npu_device *dev,
							     struct npu_context *ctx)
{
	return npu_audience_of(dev, ctx)->nr_seats ? ctx->audience.seats : NULL;
}

static __always_inline const struct npu_seat *npu_next_seat(struct npu_device *dev,
							    struct npu_context *ctx,
							    const struct npu_seat *seat)
{
	const struct npu_audience *audience = &ctx->audience;

	if (seat + 1 < audience->seats + audience->nr_seats)
		return seat + 1;
	if (likely(audience->nr_seats < NPU_NR_SEATS))
		return NULL;
	return npu_audience_past_seats(dev, ctx, seat);
}

/* Walks the listeners of a context. Walks do not nest. */
#define npu_for_each_seat(seat, dev, ctx) \
	for ((seat) = npu_first_seat(dev, ctx); (seat); (seat) = npu_next_seat(dev, ctx, seat))

static __always_inline void npu_listeners_job_done(struct npu_device *dev,
						   const struct npu_pmu_job *job)
{
	struct npu_context *ctx = job->context;
	const struct npu_seat *seat;

	npu_for_each_seat(seat, dev, ctx)
		seat->listener->ops->job_done(seat->listener, job, seat->sight);
}

void npu_listeners_job_missed(const struct npu_pmu_job *job, struct task_struct *task,
			      const struct npu_owner *owner);
void npu_listeners_context(struct npu_device *dev, struct npu_context *ctx, bool begins);

#endif /* _NPU_CORE_LISTENER_H */
