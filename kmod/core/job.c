// SPDX-License-Identifier: GPL-2.0-only
/*
 * The job hooks. A job whose ->device is NULL is not being followed, and every
 * hook leaves it alone. That field is cleared under the device's lock, so one
 * caller alone ends a job. RCU keeps the device for the length of a hook. The job
 * tracepoints fire outside the lock.
 */
#include <linux/cgroup.h>
#include <linux/export.h>
#include <linux/pid.h>
#include <linux/sched/task.h>

#include "core/bank.h"
#include "core/charge.h"
#include "core/handle.h"
#include "core/listener.h"
#include "core/meter.h"
#include "core/name.h"
#include "core/trace.h"

/* In an interrupt, current is a bystander. A kernel thread does many owners' work. */
static __always_inline bool is_internal(u64 client)
{
	return client == NPU_PMU_KERNEL_CLIENT || !in_task() || (current->flags & PF_KTHREAD);
}

/* A memset() of these would take twice as long. */
static __always_inline void clear_progress(struct npu_pmu_job *job)
{
	job->status = 0;
	job->start_ns = 0;
	job->busy_ns = 0;
	job->queue_ns = 0;
	job->uncharged_queue_ns = 0;
	job->device_ns = 0;
	job->nr_meters = 0;
	job->nr_tallies = 0;
	job->ending = false;
	job->has_sites = false;
	job->divided = 0;
}

static __always_inline void note_thread(struct npu_pmu_job *job, struct task_struct *task)
{
	const struct pid *thread = task_pid(task);
	unsigned int level;

	/* Copied, because dropping a reference on it at done could free it. */
	job->tid[0] = thread->numbers[0].nr;
	for (level = 1; level <= thread->level && level < NPU_PMU_JOB_PID_LEVELS; level++)
		job->tid[level] = thread->numbers[level].nr;
}

/* @ctx is NULL for a job that is unattributed. */
static __always_inline void adopt(struct npu_pmu_job *job, struct npu_context *ctx,
				  const struct npu_owner *owner, u64 client)
{
	job->context = ctx;
	job->context_id = ctx ? ctx->id : 0;
	job->id = ctx ? ++ctx->last_job_id : 0;
	job->pid = owner->tgid->numbers[0].nr;
	job->uid = __kuid_val(owner->uid);
	job->cgroup_id = cgroup_id(owner->cgroup);
	if (ctx)
		ctx->nr_jobs++;
	list_add_tail(&job->node, ctx ? &ctx->jobs : &job->device->stray_jobs);

	if (npu_meters_armed_here())
		npu_meters_follow_job(job, owner, client == NPU_PMU_KERNEL_CLIENT);
}

static noinline void adopt_by_new_context(struct npu_pmu_job *job, struct task_struct *task,
					  u64 client)
{
	struct npu_context *ctx;
	struct npu_owner owner;

	npu_owner_of(task, &owner);
	ctx = npu_context_open(job->device, task, &owner, client);
	if (!ctx)
		npu_listeners_job_missed(job, task, &owner);
	adopt(job, ctx, &owner, client);
}

/* Copying stacks takes long, so it is done outside the device's lock. */
static noinline void describe_submitter(struct npu_pmu_job *job, bool to_listeners)
{
	if (job->has_sites)
		npu_meters_find_sites(job);
	if (to_listeners)
		npu_listeners_job_submitted(job);
}

/* Starts following a job. @engine is NULL if it is not known yet. */
static __always_inline void capture(struct npu_pmu_job *job, struct npu_device *dev,
				    struct npu_engine *engine, u64 client)
{
	struct task_struct *task = current;
	struct npu_context *ctx;
	unsigned long flags;
	bool awaited;

	if (unlikely(is_internal(client))) {
		task = &init_task;
		client = NPU_PMU_KERNEL_CLIENT;
	}
	clear_progress(job);
	job->device = dev;
	job->engine = engine;
	note_thread(job, task);

	flags = npu_device_lock(dev);
	job->submit_ns = ktime_get_ns();
	job->waiting_since = job->submit_ns;
	ctx = npu_context_find(&dev->contexts, task, client);
	if (likely(ctx)) {
		adopt(job, ctx, &ctx->owner, client);
	} else {
		adopt_by_new_context(job, task, client);
		ctx = job->context;
	}
	awaited = ctx && npu_audience_of(dev, ctx)->may_profile;
	npu_device_unlock(dev, flags);

	if (awaited || job->has_sites)
		describe_submitter(job, awaited);
}

static __always_inline void forget(struct npu_device *dev, struct npu_pmu_job *job)
{
	list_del(&job->node);
	if (job->nr_meters)
		npu_meters_leave_job(job);
	if (job->context)
		npu_context_put(dev, job->context);
	/* Its driver may free it from here on; pairs with the acquire in device_of(). */
	smp_store_release(&job->device, NULL);
}

/* Under RCU. The job may still end before the device's lock has been taken. */
static __always_inline struct npu_device *device_of(const struct npu_pmu_job *job)
{
	/* Pairs with the release in forget(). */
	return smp_load_acquire(&job->device);
}

/* Under the device's lock. */
static __always_inline bool in_flight(const struct npu_pmu_job *job)
{
	return likely(job->device) && !WARN_ON_ONCE(!job->engine);
}

/**
 * npu_pmu_job_submit() - report that the current task has submitted a job
 * @job: the job
 * @handle: its device
 * @engine: index of the engine that will run it
 * @client: tells apart the open files of the device; or NPU_PMU_KERNEL_CLIENT
 * @name: optional, of any length; it is not used after the call
 *
 * Call it before the job can start, and npu_pmu_job_done() whatever becomes of it.
 */
void npu_pmu_job_submit(struct npu_pmu_job *job, struct npu_pmu_device *handle, unsigned int engine,
			u64 client, const char *name)
{
	struct npu_device *dev;
	bool shortened;

	rcu_read_lock();
	dev = npu_handle_find(handle);
	if (dev && npu_has_engine(dev, engine)) {
		shortened = npu_name_copy(job->name, name);
		capture(job, dev, &dev->engines[engine], client);
		if (unlikely(shortened))
			npu_name_tell_listeners(job, name);
		trace_npu_job_submit(job);
	} else {
		job->device = NULL;
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_submit);

/**
 * npu_pmu_job_capture() - make the current task the owner of a job that a worker will submit
 * @job: the job
 * @handle: its device
 * @client: as for npu_pmu_job_submit()
 *
 * Its queue time starts here.
 * Follow it with npu_pmu_job_submit_captured() or npu_pmu_job_discard(). Only a job that was
 * submitted is counted, so submit one that is cancelled in the worker's queue, and then end it.
 */
void npu_pmu_job_capture(struct npu_pmu_job *job, struct npu_pmu_device *handle, u64 client)
{
	struct npu_device *dev;

	rcu_read_lock();
	dev = npu_handle_find(handle);
	if (dev) {
		npu_name_copy(job->name, NULL);
		capture(job, dev, NULL, client);
	} else {
		job->device = NULL;
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_capture);

/**
 * npu_pmu_job_submit_captured() - submit a captured job, from any context
 * @job: the job
 * @engine: as for npu_pmu_job_submit()
 * @name: likewise
 */
void npu_pmu_job_submit_captured(struct npu_pmu_job *job, unsigned int engine, const char *name)
{
	char copy[NPU_PMU_JOB_NAME_SIZE];
	struct npu_device *dev;
	bool shortened, sound;
	unsigned long flags;

	shortened = npu_name_copy(copy, name);
	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		sound = job->device && !WARN_ON_ONCE(job->engine) && npu_has_engine(dev, engine);
		if (sound) {
			job->engine = &dev->engines[engine];
			memcpy(job->name, copy, sizeof(copy));
		}
		npu_device_unlock(dev, flags);
		if (sound && unlikely(shortened))
			npu_name_tell_listeners(job, name);
		if (sound)
			trace_npu_job_submit(job);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_submit_captured);

static __always_inline void end_wait(struct npu_device *dev, struct npu_pmu_job *job, u64 until)
{
	if (dev->desc.flags & NPU_PMU_DEVICE_NO_QUEUE_TIME)
		return;
	job->queue_ns += until - job->waiting_since;
	job->uncharged_queue_ns += until - job->waiting_since;
}

/* Whether the span that is running on the engine concerns a meter or a counter. */
static __always_inline bool is_watched(struct npu_device *dev, struct npu_engine *engine)
{
	return dev->metered || !list_empty(&dev->meters) || (engine->bank && engine->bank->watched);
}

/* Whether that may become so with @job on it. */
static __always_inline bool brings_watchers(struct npu_device *dev, struct npu_pmu_job *job)
{
	if (job->nr_meters)
		return true;
	return job->engine->bank &&
	       (!list_empty(&npu_whole_device_listeners) ||
		(job->context && npu_audience_of(dev, job->context)->may_count));
}

static __always_inline void vacate(struct npu_device *dev, struct npu_engine *engine, u64 now)
{
	u64 others = ~engine->bit;

	if (!(dev->preparing & engine->bit))
		engine->job->waiting_since = now;
	engine->job = NULL;
	dev->preparing &= others;
	dev->running &= others;
	dev->metered &= others;
}

/* Charges a running job up to @now, and takes it off its engine. */
static __always_inline void stop_running(struct npu_device *dev, struct npu_pmu_job *job, u64 now,
					 bool ending)
{
	struct npu_engine *engine = job->engine;

	if (is_watched(dev, engine) || (dev->preparing & engine->bit)) {
		job->ending = ending;
		npu_charge_engine(dev, engine, now);
		vacate(dev, engine, now);
		npu_replan_engine(dev, engine, now);
	} else {
		npu_charge_unwatched(dev, job, now, ending);
		vacate(dev, engine, now);
	}
}

static __always_inline void open_span(struct npu_device *dev, struct npu_engine *engine, u64 now)
{
	engine->charged_until = now;
	engine->charged_until_device = npu_engine_clock(dev, engine, now);
}

static __always_inline void note_start(struct npu_device *dev, struct npu_pmu_job *job, u64 now)
{
	job->start_ns = job->start_ns ?: now;
	end_wait(dev, job, now);
}

static __always_inline void occupy(struct npu_device *dev, struct npu_pmu_job *job, u64 now,
				   bool preparing)
{
	struct npu_engine *engine = job->engine;
	bool in_full = engine->job || is_watched(dev, engine) || brings_watchers(dev, job);

	if (in_full) {
		npu_charge_engine(dev, engine, now);
		if (engine->job)
			vacate(dev, engine, now);
		if (job->nr_meters)
			dev->metered |= engine->bit;
	}
	engine->job = job;
	dev->running |= engine->bit;
	if (preparing)
		dev->preparing |= engine->bit;
	open_span(dev, engine, now);
	if (in_full)
		npu_replan_engine(dev, engine, now);
}

/* Counters that only move with work are left alone, since the hardware is at it already. */
static noinline void start_prepared(struct npu_device *dev, struct npu_pmu_job *job, u64 now)
{
	struct npu_engine *engine = job->engine;
	struct npu_bank *bank = engine->bank;

	if (bank && (bank->refused || npu_counters_run_freely(bank)))
		npu_charge_bank(bank, now);
	dev->preparing &= ~engine->bit;
	note_start(dev, job, now);
	open_span(dev, engine, now);
	/* The device may have been asleep. */
	if (bank && bank->refused)
		npu_replan_bank(bank, now);
}

/**
 * npu_pmu_job_prepare() - give a job its counters, some time before it starts
 * @job: the job
 *
 * Call npu_pmu_job_start() once the hardware has been told to start. Until then the job
 * has no busy time. The device need not be powered yet if the bank's ->begin() can tell.
 */
void npu_pmu_job_prepare(struct npu_pmu_job *job)
{
	struct npu_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		if (in_flight(job) && job->engine->job != job)
			occupy(dev, job, ktime_get_ns(), true);
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_prepare);

static __always_inline void start(struct npu_device *dev, struct npu_pmu_job *job, u64 now)
{
	if (job->engine->job != job) {
		note_start(dev, job, now);
		occupy(dev, job, now, false);
	} else if (dev->preparing & job->engine->bit) {
		start_prepared(dev, job, now);
	}
}

/**
 * npu_pmu_job_start() - report that a job is about to start, or to go on after preemption
 * @job: the job
 *
 * Call it with the device powered, before the hardware is told to start: this
 * programs the counters. A job that the engine was running counts as preempted.
 */
void npu_pmu_job_start(struct npu_pmu_job *job)
{
	struct npu_device *dev;
	unsigned long flags;
	bool starts;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		starts = in_flight(job);
		if (starts)
			start(dev, job, ktime_get_ns());
		npu_device_unlock(dev, flags);
		if (starts)
			trace_npu_job_start(job);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_start);

/**
 * npu_pmu_job_preempt() - report that the hardware has set a running job aside
 * @job: the job
 *
 * The time until its next npu_pmu_job_start() counts as queue time.
 */
void npu_pmu_job_preempt(struct npu_pmu_job *job)
{
	struct npu_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		if (in_flight(job) && job->engine->job == job)
			stop_running(dev, job, ktime_get_ns(), false);
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_preempt);

/* Returns whether the job has only now turned out to be running. */
static bool interrupt(struct npu_device *dev, struct npu_pmu_job *job)
{
	struct npu_engine *engine = job->engine;
	bool starts = engine->job == job && (dev->preparing & engine->bit);
	u64 now = ktime_get_ns();

	if (starts) {
		dev->preparing &= ~engine->bit;
		note_start(dev, job, engine->charged_until);
	}
	npu_charge_engine(dev, engine, now);
	if (engine->bank && engine->bank->refused)
		npu_replan_bank(engine->bank, now);
	return starts;
}

/**
 * npu_pmu_job_interrupt() - report an interrupt that may be a job's end
 * @job: a job that was started, or prepared
 *
 * It charges the job up to now. One that was only prepared has evidently started.
 */
void npu_pmu_job_interrupt(struct npu_pmu_job *job)
{
	struct npu_device *dev;
	unsigned long flags;
	bool starts;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		starts = in_flight(job) && interrupt(dev, job);
		npu_device_unlock(dev, flags);
		if (starts)
			trace_npu_job_start(job);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_interrupt);

static void end_at_interrupt(struct npu_device *dev, struct npu_pmu_job *job,
			     struct npu_pmu_job *next)
{
	struct npu_engine *engine = job->engine;
	u64 now;

	job->ending = true;
	job->end_ns = engine->charged_until;
	npu_charge_end(job);
	vacate(dev, engine, job->end_ns);

	/* The span since then is the next job's, with the counters as they were. */
	if (next) {
		note_start(dev, next, max(job->end_ns, next->waiting_since));
		engine->job = next;
		dev->running |= engine->bit;
		dev->metered |= next->nr_meters ? engine->bit : 0;
	}
	now = ktime_get_ns();
	if (next || (engine->bank && npu_bank_running(engine->bank)))
		npu_charge_engine(dev, engine, now);
	npu_replan_engine(dev, engine, now);
}

/**
 * npu_pmu_job_end_at_interrupt() - report that a job ended with the last interrupt
 * @job: a running job, for which npu_pmu_job_interrupt() has been called
 * @next: the job that the hardware went straight on to, or NULL. This starts it.
 *
 * The job is counted now. npu_pmu_job_done() or npu_pmu_job_report() must still follow.
 */
void npu_pmu_job_end_at_interrupt(struct npu_pmu_job *job, struct npu_pmu_job *next)
{
	struct npu_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		if (next && (!next->device || WARN_ON_ONCE(next->engine != job->engine)))
			next = NULL;
		if (in_flight(job) && job->engine->job == job)
			end_at_interrupt(dev, job, next);
		else
			next = NULL;
		npu_device_unlock(dev, flags);
		if (next)
			trace_npu_job_start(next);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_end_at_interrupt);

/**
 * npu_pmu_job_add_time() - add to a job's busy time
 * @job: a job that has been submitted, and is not done
 * @engine: the engine that was busy, which need not be the job's own
 * @busy_ns: time that no other hook has reported
 */
void npu_pmu_job_add_time(struct npu_pmu_job *job, unsigned int engine, u64 busy_ns)
{
	struct npu_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		if (in_flight(job) && npu_has_engine(dev, engine))
			npu_charge_added_time(job, &dev->engines[engine], busy_ns);
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_add_time);

static void discard(struct npu_device *dev, struct npu_pmu_job *job)
{
	struct npu_engine *engine = job->engine;

	if (engine && engine->job == job) {
		engine->charged_until = ktime_get_ns();
		job->uncharged_queue_ns = 0;
		stop_running(dev, job, engine->charged_until, false);
	}
	forget(dev, job);
}

/**
 * npu_pmu_job_discard() - drop a job whose submission failed, without counting it
 * @job: a job that was captured or submitted
 *
 * If it was taken to have started, only time that has been charged already stays.
 */
void npu_pmu_job_discard(struct npu_pmu_job *job)
{
	struct npu_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		if (job->device)
			discard(dev, job);
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_discard);

/* For a job that firmware counted, or that is not on its engine. */
static noinline void finish_off_engine(struct npu_pmu_job *job, const struct npu_pmu_report *report)
{
	struct npu_device *dev = job->device;
	u64 now = ktime_get_ns(), unseen_ns = 0;

	job->end_ns = now;
	if (job->engine->job == job) {
		stop_running(dev, job, now, false);
	} else if (report && report->start_ns && !job->start_ns) {
		/* The firmware's clock may be off, but a job cannot run outside its own life. */
		job->end_ns = clamp(report->end_ns, job->submit_ns, now);
		job->start_ns = clamp(report->start_ns, job->submit_ns, job->end_ns);
		unseen_ns = job->end_ns - job->start_ns;
		unseen_ns -= min(unseen_ns, job->busy_ns);
		end_wait(dev, job, job->start_ns);
	} else if (!npu_job_is_untimed(job)) {
		end_wait(dev, job, now);
	}

	job->ending = true;
	npu_charge_off_engine(job, unseen_ns, report ? report->counts : NULL);
}

static __always_inline void finish(struct npu_device *dev, struct npu_pmu_job *job, int status,
				   const struct npu_pmu_report *report)
{
	struct npu_engine *engine = job->engine;

	job->status = status;
	if (likely(engine->job == job && (!engine->bank || engine->bank->desc.ops))) {
		job->end_ns = ktime_get_ns();
		stop_running(dev, job, job->end_ns, true);
	} else if (!job->ending) {
		finish_off_engine(job, report);
	} else if (report) {
		job->end_ns = max(job->end_ns, report->end_ns);
	}
	if (job->context) {
		job->context->last_job_ns = job->device_ns;
		npu_listeners_job_done(dev, job);
	}
}

/**
 * npu_pmu_job_report() - like npu_pmu_job_done(), with what the firmware measured
 * @job: the job
 * @status: 0, or a negative errno
 * @report: the firmware's times and counts; may be NULL
 */
void npu_pmu_job_report(struct npu_pmu_job *job, int status, const struct npu_pmu_report *report)
{
	struct npu_device *dev;
	unsigned long flags;
	bool submitted;

	rcu_read_lock();
	dev = device_of(job);
	if (dev) {
		flags = npu_device_lock(dev);
		submitted = job->device && job->engine;
		if (likely(submitted))
			finish(dev, job, status, report);
		if (likely(job->device))
			forget(dev, job);
		npu_device_unlock(dev, flags);
		if (likely(submitted))
			trace_npu_job_done(job);
	}
	rcu_read_unlock();
}
EXPORT_SYMBOL_GPL(npu_pmu_job_report);

/**
 * npu_pmu_job_done() - report that a job has finished, failed or been aborted
 * @job: the job, which need not have started
 * @status: 0, or a negative errno
 *
 * Call it while the device is still powered and before the submitter is woken, so
 * that the counts are there when it looks. A second call does nothing, even at the
 * same time, so an interrupt and a timeout may both make it.
 */
void npu_pmu_job_done(struct npu_pmu_job *job, int status)
{
	npu_pmu_job_report(job, status, NULL);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_done);

/* The driver holds none of these for us, so each is traced before the lock is dropped. */
static void abort_list(struct npu_device *dev, struct list_head *jobs)
{
	struct npu_pmu_job *job;
	unsigned long flags;

	do {
		flags = npu_device_lock(dev);
		job = list_first_entry_or_null(jobs, struct npu_pmu_job, node);
		if (job && job->engine) {
			finish(dev, job, -ENODEV, NULL);
			trace_npu_job_done(job);
		}
		if (job)
			forget(dev, job);
		npu_device_unlock(dev, flags);
	} while (job);
}

/* For a device that can get no new job. */
void npu_jobs_abort_all(struct npu_device *dev)
{
	struct npu_context *ctx;

	mutex_lock(&dev->mutex);
	list_for_each_entry(ctx, &dev->contexts.all, node)
		abort_list(dev, &ctx->jobs);
	mutex_unlock(&dev->mutex);
	abort_list(dev, &dev->stray_jobs);
}
