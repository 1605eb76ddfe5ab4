// SPDX-License-Identifier: GPL-2.0-only
/* The hooks that give a job its owner and its watchers. They take only its context's lock. */
#include <linux/export.h>
#include <linux/pid.h>
#include <linux/sched/task.h>

#include "api/context.h"
#include "api/job.h"
#include "api/listener.h"

static_assert(sizeof(struct npu_pmu_job) <= 256);

/* In an interrupt, current is a bystander. A kernel thread does many owners' work. */
static __always_inline bool is_internal(u64 client)
{
	return client == NPU_PMU_KERNEL_CLIENT || !in_task() || (current->flags & PF_KTHREAD);
}

static __always_inline void init_job(struct npu_pmu_job *job, struct task_struct *task)
{
	const struct pid *thread = task_pid(task);
	unsigned int level;

	/* A memset() of these would take twice as long. */
	job->tallies = NULL;
	job->start_ns = 0;
	job->busy_ns = 0;
	job->queue_ns = 0;
	job->uncharged_queue_ns = 0;
	job->device_ns = 0;
	job->status = 0;
	job->ending = false;

	/* Copied, because dropping a reference on it at done could free it. */
	job->tid[0] = thread->numbers[0].nr;
	for (level = 1; level <= thread->level && level < NPU_PMU_JOB_PID_LEVELS; level++)
		job->tid[level] = thread->numbers[level].nr;
}

/* Meters still count a job that has no context of its own. Listeners learn that they missed it. */
static noinline struct npu_watch_set *watch_unattributed(struct npu_pmu_job *job,
							 struct task_struct *task)
{
	struct npu_set_listener entry = {};
	struct npu_lineage lineage;
	struct npu_owner owner;

	npu_owner_of(task, &owner);
	npu_lineage_of(task, &lineage);
	job->cgroup_id = cgroup_id(owner.cgroup);
	job->pid = pid_nr(owner.tgid);
	job->uid = __kuid_val(owner.uid);
	while (npu_next_listener(&entry, job->context->dev, &owner, &lineage))
		if (npu_listener_takes(entry.listener, job))
			entry.listener->ops->job_missed(entry.listener);
	return npu_watch_job(job, job->context, &owner);
}

static void find_sites(struct npu_pmu_job *job, const struct npu_watch_set *set)
{
	struct npu_meter *meter;
	struct npu_owner owner;
	bool with_stack;
	unsigned int i;

	npu_owner_of(current, &owner);
	for (i = 0; i < set->nr_meters; i++) {
		meter = set->meters[i];
		with_stack = meter->ops->site_get && npu_job_is_users(job) && current->mm &&
			     npu_may_see_stack(meter->viewer, job->context->dev->name, &owner);
		job->sites[i] = meter->ops->site_get ?
					meter->ops->site_get(meter, job, with_stack) :
					0;
	}
}

/* Copying stacks takes long, so it is done under RCU alone. */
static noinline void describe_submitter(struct npu_pmu_job *job, unsigned long flags)
{
	rcu_read_lock();
	npu_irq_restore(flags);
	if (job->watchers->has_sites)
		find_sites(job, job->watchers);
	if (job->context->id)
		npu_listeners_job_submitted(job);
	npu_irq_save();
	rcu_read_unlock();
}

static noinline void tell_name(struct npu_pmu_job *job, const char *name)
{
	const struct npu_name whole = npu_name_whole(name, job->name, job->context->id);
	const struct npu_set_listener *entry;
	struct npu_listener *listener;
	struct npu_watch_set *set;
	unsigned int nr_plain = 0;

	raw_spin_lock(&job->context->lock);
	set = npu_watchers_of(job);
	npu_for_each_listener(entry, set, job->context) {
		listener = entry->listener;
		if (listener->viewer->privileged)
			listener->ops->job_named(listener, job, &whole);
		else if (nr_plain < NPU_MAX_PLAIN_COPIES)
			nr_plain += listener->ops->job_named(listener, job, &whole);
	}
	raw_spin_unlock(&job->context->lock);
}

/* Under the context's lock. */
static __always_inline void note_engine(struct npu_context *ctx, const struct npu_engine *engine)
{
	unsigned int alias = READ_ONCE(engine->alias);

	if (unlikely(alias > ctx->last_engine))
		WRITE_ONCE(ctx->last_engine, alias);
}

/* Starts following a job. @flags are those of npu_irq_save(). */
static __always_inline void capture(struct npu_pmu_job *job, struct npu_engine *engine, u64 client,
				    unsigned long flags)
{
	struct task_struct *task = current;
	struct npu_watch_set *set;
	struct npu_context *ctx;
	bool wanted;

	if (unlikely(is_internal(client))) {
		task = &init_task;
		client = NPU_PMU_KERNEL_CLIENT;
	}
	init_job(job, task);

	ctx = npu_context_find(engine->dev, task, client) ?:
		      npu_context_open(engine->dev, task, client);
	__acquire(&ctx->lock);
	job->engine = engine;
	job->context = ctx;
	job->submit_ns = ktime_get_ns();
	job->waiting_since = job->submit_ns;
	job->id = ++ctx->last_job_id;
	ctx->nr_jobs++;
	if (!job->captured)
		note_engine(ctx, engine);
	list_add_tail(&job->node, &ctx->jobs);
	set = likely(ctx->id) ? npu_watch_job(job, ctx, &ctx->owner) :
				watch_unattributed(job, task);
	wanted = set->wants_submitter;
	raw_spin_unlock(&ctx->lock);

	if (unlikely(wanted))
		describe_submitter(job, flags);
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
	bool shortened = npu_name_copy(job->name, name);
	unsigned long flags = npu_irq_save();
	struct npu_device *dev = npu_device_of(handle);

	if (likely(dev && npu_has_engine(dev, engine))) {
		job->captured = false;
		capture(job, &dev->engines[engine], client, flags);
		if (unlikely(shortened))
			tell_name(job, name);
		trace_npu_job_submit(job, job->engine);
	} else {
		job->engine = NULL;
	}
	npu_irq_restore(flags);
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
	unsigned long flags = npu_irq_save();
	struct npu_device *dev = npu_device_of(handle);

	job->engine = NULL;
	job->captured = true;
	if (dev)
		capture(job, dev->engines, client, flags);
	npu_irq_restore(flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_capture);

struct placement {
	unsigned int engine;
	const char *name;
	char copy[NPU_PMU_JOB_NAME_SIZE];
	bool shortened;
};

static bool place(struct npu_engine *first, struct npu_pmu_job *job, void *data)
{
	struct placement *placement = data;
	struct npu_engine *engine;

	if (WARN_ON_ONCE(!job->captured) || !npu_has_engine(first->dev, placement->engine))
		return false;
	engine = &first->dev->engines[placement->engine];
	raw_spin_lock(&job->context->lock);
	memcpy(job->name, placement->copy, sizeof(job->name));
	note_engine(job->context, engine);
	raw_spin_unlock(&job->context->lock);
	if (placement->shortened)
		tell_name(job, placement->name);
	/* Once the job has moved, this lock no longer keeps it. */
	trace_npu_job_submit(job, engine);
	job->captured = false;
	/* Pairs with the acquire in npu_with_job(). */
	smp_store_release(&job->engine, engine);
	return false;
}

/**
 * npu_pmu_job_submit_captured() - submit a captured job, from any context
 * @job: the job
 * @engine: as for npu_pmu_job_submit()
 * @name: likewise
 */
void npu_pmu_job_submit_captured(struct npu_pmu_job *job, unsigned int engine, const char *name)
{
	struct placement placement = { engine, name };

	placement.shortened = npu_name_copy(placement.copy, name);
	npu_with_job(job, place, &placement, NULL);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_submit_captured);

/**
 * npu_pmu_job_unseen() - report that a job which no hook follows starts or ends
 * @handle: the device
 *
 * Only a bank with the operation ->unchanged() needs it.
 */
void npu_pmu_job_unseen(struct npu_pmu_device *handle)
{
	unsigned long flags = npu_irq_save();
	struct npu_device *dev = npu_device_of(handle);

	if (dev)
		atomic_inc(&dev->nr_unseen_jobs);
	npu_irq_restore(flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_job_unseen);
