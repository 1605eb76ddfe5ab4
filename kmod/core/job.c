// SPDX-License-Identifier: GPL-2.0-only
/*
 * The job hooks. A job whose ->device is NULL is not being followed, and every
 * hook leaves it alone. The job tracepoints fire outside the device's lock.
 */
#include <linux/cgroup.h>
#include <linux/export.h>
#include <linux/pid.h>
#include <linux/sched/task.h>

#include "core/bank.h"
#include "core/charge.h"
#include "core/listener.h"
#include "core/meter.h"
#include "core/trace.h"

/* In an interrupt, current is a bystander. A kernel thread does many owners' work. */
static struct task_struct *submitter(u64 client)
{
	if (client == NPU_PMU_KERNEL_CLIENT || !in_task() || (current->flags & PF_KTHREAD))
		return &init_task;
	return current;
}

static void identify_submitter(struct npu_pmu_job *job, u64 client)
{
	struct task_struct *task = submitter(client);
	struct pid *thread = task_pid(task);
	struct npu_owner owner;
	unsigned int level;

	if (task == &init_task)
		client = NPU_PMU_KERNEL_CLIENT;
	npu_owner_of(task, &owner);
	job->pid = pid_nr(owner.tgid);
	job->uid = __kuid_val(owner.uid);
	job->cgroup_id = cgroup_id(owner.cgroup);
	/* Copied, because dropping a reference on it at done could free it. */
	for (level = 0; level <= thread->level && level < NPU_PMU_JOB_PID_LEVELS; level++)
		job->tid[level] = thread->numbers[level].nr;

	job->context = npu_context_get(job->device, task, &owner, client);
	if (job->context) {
		job->context_id = job->context->id;
		job->id = ++job->context->last_job_id;
	} else {
		npu_listeners_job_missed(job, task, &owner);
	}
	npu_meters_follow_job(job, &owner, client == NPU_PMU_KERNEL_CLIENT);
}

static void capture(struct npu_pmu_job *job, struct npu_pmu_device *dev, u64 client)
{
	memset(job, 0, offsetof(struct npu_pmu_job, meters));
	job->device = dev;
	job->submit_ns = ktime_get_ns();
	job->waiting_since = job->submit_ns;
	identify_submitter(job, client);
	list_add_tail(&job->node, job->context ? &job->context->jobs : &dev->stray_jobs);
}

static bool is_awaited(struct npu_pmu_job *job)
{
	return job->context && npu_audience_of(job->device, job->context)->may_profile;
}

/* Copying stacks takes long, so it is done outside the device's lock. */
static void describe_submitter(struct npu_pmu_job *job, bool to_listeners)
{
	rcu_read_lock();
	if (job->has_sites)
		npu_meters_find_sites(job);
	if (to_listeners)
		npu_listeners_job_submitted(job);
	rcu_read_unlock();
}

static void forget(struct npu_pmu_job *job)
{
	list_del(&job->node);
	if (job->nr_meters)
		npu_meters_leave_job(job);
	if (job->context)
		npu_context_put(job->device, job->context);
	job->context = NULL;
}

static bool submit(struct npu_pmu_job *job, unsigned int engine, const char *name)
{
	struct npu_pmu_device *dev = job->device;

	if (WARN_ON_ONCE(engine >= dev->nr_engines)) {
		forget(job);
		job->device = NULL;
		return false;
	}

	job->engine = &dev->engines[engine];
	if (name)
		strscpy(job->name, name, sizeof(job->name));
	return true;
}

/**
 * npu_pmu_job_submit() - report that the current task has submitted a job
 * @job: the job
 * @dev: its device
 * @engine: index of the engine that will run it
 * @client: tells apart the open files of the device; or NPU_PMU_KERNEL_CLIENT
 * @name: optional; cut to NPU_PMU_JOB_NAME_SIZE
 *
 * Call it before the job can start, and npu_pmu_job_done() whatever becomes of it.
 */
void npu_pmu_job_submit(struct npu_pmu_job *job, struct npu_pmu_device *dev, unsigned int engine,
			u64 client, const char *name)
{
	unsigned long flags;
	bool submitted, awaited;

	job->device = NULL;
	if (IS_ERR_OR_NULL(dev))
		return;

	flags = npu_device_lock(dev);
	capture(job, dev, client);
	awaited = is_awaited(job);
	submitted = submit(job, engine, name);
	npu_device_unlock(dev, flags);
	if (!submitted)
		return;

	if (awaited || job->has_sites)
		describe_submitter(job, awaited);
	trace_npu_job_submit(job);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_submit);

/**
 * npu_pmu_job_capture() - make the current task the owner of a job that a worker will submit
 * @job: the job
 * @dev: its device
 * @client: as for npu_pmu_job_submit()
 *
 * Its queue time starts here.
 * Follow it with npu_pmu_job_submit_captured() or npu_pmu_job_discard().
 */
void npu_pmu_job_capture(struct npu_pmu_job *job, struct npu_pmu_device *dev, u64 client)
{
	unsigned long flags;
	bool awaited;

	job->device = NULL;
	if (IS_ERR_OR_NULL(dev))
		return;

	flags = npu_device_lock(dev);
	capture(job, dev, client);
	awaited = is_awaited(job);
	npu_device_unlock(dev, flags);
	describe_submitter(job, awaited);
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
	struct npu_pmu_device *dev = job->device;
	unsigned long flags;
	bool submitted;

	if (!dev || WARN_ON_ONCE(job->engine))
		return;

	flags = npu_device_lock(dev);
	submitted = submit(job, engine, name);
	npu_device_unlock(dev, flags);

	if (submitted)
		trace_npu_job_submit(job);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_submit_captured);

static void end_wait(struct npu_pmu_job *job, u64 until)
{
	if (job->device->desc.flags & NPU_PMU_DEVICE_NO_QUEUE_TIME)
		return;
	job->queue_ns += until - job->waiting_since;
	job->uncharged_queue_ns += until - job->waiting_since;
}

/* Whether giving the engine to @job, or to nobody, concerns no meter and no counter. */
static bool is_unwatched(struct npu_pmu_device *dev, struct npu_engine *engine,
			 struct npu_pmu_job *job)
{
	if (dev->metered || !list_empty(&dev->meters))
		return false;
	if (engine->bank && (engine->bank->watched || engine->bank->rotate_at != NPU_NEVER ||
			     !list_empty(&npu_whole_device_listeners)))
		return false;
	if (!job)
		return true;
	return !job->nr_meters &&
	       !(engine->bank && job->context && npu_audience_of(dev, job->context)->may_count);
}

/* Charges the engine's span so far, then gives it to @job, or to nobody. */
static void switch_job(struct npu_pmu_device *dev, struct npu_engine *engine,
		       struct npu_pmu_job *job, u64 now)
{
	bool unwatched = is_unwatched(dev, engine, job);
	u64 bit = BIT_ULL(engine->index);

	if (!unwatched)
		npu_charge_engine(dev, engine, now);
	else if (engine->job)
		npu_charge_unwatched(dev, engine, now);
	if (engine->job)
		engine->job->waiting_since = now;

	engine->job = job;
	dev->running &= ~bit;
	dev->metered &= ~bit;
	if (job) {
		dev->running |= bit;
		if (job->nr_meters)
			dev->metered |= bit;
		engine->charged_until = now;
		engine->charged_until_device = npu_engine_clock(dev, engine, now);
	}
	if (!unwatched)
		npu_replan_engine(dev, engine, now);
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
	struct npu_pmu_device *dev = job->device;
	unsigned long flags;
	u64 now;

	if (!dev || WARN_ON_ONCE(!job->engine))
		return;

	flags = npu_device_lock(dev);
	if (job->engine->job != job) {
		now = ktime_get_ns();
		job->start_ns = job->start_ns ?: now;
		end_wait(job, now);
		switch_job(dev, job->engine, job, now);
	}
	npu_device_unlock(dev, flags);

	trace_npu_job_start(job);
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
	struct npu_pmu_device *dev = job->device;
	unsigned long flags;

	if (!dev || WARN_ON_ONCE(!job->engine))
		return;

	flags = npu_device_lock(dev);
	if (job->engine->job == job)
		switch_job(dev, job->engine, NULL, ktime_get_ns());
	npu_device_unlock(dev, flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_preempt);

/**
 * npu_pmu_job_discard() - drop a job whose submission failed, without counting it
 * @job: a job that was captured or submitted
 *
 * If it was taken to have started, only time that has been charged already stays.
 */
void npu_pmu_job_discard(struct npu_pmu_job *job)
{
	struct npu_pmu_device *dev = job->device;
	struct npu_engine *engine;
	unsigned long flags;

	if (!dev)
		return;

	flags = npu_device_lock(dev);
	engine = job->engine;
	if (engine && engine->job == job) {
		engine->charged_until = ktime_get_ns();
		job->uncharged_queue_ns = 0;
		switch_job(dev, engine, NULL, engine->charged_until);
	}
	forget(job);
	job->device = NULL;
	npu_device_unlock(dev, flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_discard);

static void finish(struct npu_pmu_job *job, const struct npu_pmu_report *report)
{
	struct npu_engine *engine = job->engine;
	bool firmware_counts = engine->bank && !engine->bank->desc.ops;
	u64 now = ktime_get_ns();
	u64 unseen_ns = 0;

	job->end_ns = now;
	if (engine->job == job) {
		job->ending = !firmware_counts;
		switch_job(job->device, engine, NULL, now);
		if (!firmware_counts)
			return;
	} else if (report && report->start_ns && !job->start_ns) {
		/* The firmware's clock may be off, but a job cannot run outside its own life. */
		job->end_ns = clamp(report->end_ns, job->submit_ns, now);
		job->start_ns = clamp(report->start_ns, job->submit_ns, job->end_ns);
		unseen_ns = job->end_ns - job->start_ns;
		end_wait(job, job->start_ns);
	} else {
		end_wait(job, now);
	}

	job->ending = true;
	npu_charge_off_engine(job, unseen_ns, report ? report->counts : NULL);
}

/**
 * npu_pmu_job_report() - like npu_pmu_job_done(), with what the firmware measured
 * @job: the job
 * @status: 0, or a negative errno
 * @report: the firmware's times and counts; may be NULL
 */
void npu_pmu_job_report(struct npu_pmu_job *job, int status, const struct npu_pmu_report *report)
{
	struct npu_pmu_device *dev = job->device;
	unsigned long flags;

	if (!dev)
		return;
	if (!job->engine) {
		npu_pmu_job_discard(job);
		return;
	}

	flags = npu_device_lock(dev);
	job->status = status;
	finish(job, report);
	if (job->context) {
		job->context->last_job_ns = job->device_ns;
		if (npu_audience_of(dev, job->context)->nr_seats)
			npu_listeners_job_done(job);
	}
	forget(job);
	npu_device_unlock(dev, flags);

	trace_npu_job_done(job);
	job->device = NULL;
}
EXPORT_SYMBOL_GPL(npu_pmu_job_report);

/**
 * npu_pmu_job_done() - report that a job has finished, failed or been aborted
 * @job: the job, which need not have started
 * @status: 0, or a negative errno
 *
 * Call it while the device is still powered and before the submitter is woken, so
 * that the counts are there when it looks. A second call does nothing.
 */
void npu_pmu_job_done(struct npu_pmu_job *job, int status)
{
	npu_pmu_job_report(job, status, NULL);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_done);

static void abort_list(struct list_head *jobs)
{
	struct npu_pmu_job *job, *next;

	list_for_each_entry_safe(job, next, jobs, node)
		npu_pmu_job_done(job, -ENODEV);
}

/* For a device that no hook can reach any more. */
void npu_jobs_abort_all(struct npu_pmu_device *dev)
{
	struct npu_context *ctx;

	mutex_lock(&dev->mutex);
	list_for_each_entry(ctx, &dev->contexts.all, node)
		abort_list(&ctx->jobs);
	mutex_unlock(&dev->mutex);
	abort_list(&dev->stray_jobs);
}
