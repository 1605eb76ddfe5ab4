// SPDX-License-Identifier: GPL-2.0-only
/* Listeners: their coming and going, and what they hear of apart from a job's end. */
#include "api/demand.h"
#include "api/listener.h"
#include "counting/tick.h"
#include "counting/watch.h"

/* Those that want submissions or ranges. */
static LIST_HEAD(profilers);
/* Guards changes to the lists of listeners. Nothing nests inside it. */
static DEFINE_MUTEX(listeners_mutex);

/* Call after a change in who watches or who may: running jobs' counters follow at once. */
void npu_watchers_changed(void)
{
	struct npu_device *dev;
	unsigned long flags;

	/* Fully ordered; pairs with the acquire in npu_current_generation(). */
	atomic64_inc_return(&npu_watch_generation);

	rcu_read_lock();
	npu_for_each_device(dev) {
		flags = npu_device_lock(dev);
		npu_plan_device(dev, npu_charge_device(dev));
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}

void npu_policy_changed(void)
{
	npu_watchers_changed();
	npu_requests_review();
}

static bool wants_counters(const struct npu_listener *listener)
{
	unsigned int i;

	for (i = 0; i < listener->nr_ids; i++)
		if (!npu_is_job_event(listener->ids[i]))
			return true;
	return listener->sample_id;
}

void npu_listener_add(struct npu_listener *listener)
{
	listener->request.viewer = listener->viewer;
	listener->request.selector = &listener->selector;
	listener->request.counts = wants_counters(listener);
	listener->selective = listener->tid || listener->window_end != NPU_NEVER;
	if (!listener->passive)
		npu_request_add(&listener->request);

	mutex_lock(&listeners_mutex);
	list_add_tail_rcu(&listener->node, &npu_listeners);
	if (listener->whole_device)
		list_add_tail_rcu(&listener->whole_device_node, &npu_whole_device_listeners);
	if (listener->wants_submissions || listener->wants_ranges)
		list_add_tail_rcu(&listener->profiler_node, &profilers);
	mutex_unlock(&listeners_mutex);
	npu_watchers_changed();
}

void npu_listener_remove(struct npu_listener *listener)
{
	mutex_lock(&listeners_mutex);
	list_del_rcu(&listener->node);
	if (listener->whole_device)
		list_del_rcu(&listener->whole_device_node);
	if (listener->wants_submissions || listener->wants_ranges)
		list_del_rcu(&listener->profiler_node);
	mutex_unlock(&listeners_mutex);
	npu_watchers_changed();
	if (!listener->passive)
		npu_request_remove(&listener->request);
	synchronize_rcu();
}

/* Call before its window is first moved. */
void npu_listener_make_selective(struct npu_listener *listener)
{
	if (READ_ONCE(listener->selective))
		return;
	WRITE_ONCE(listener->selective, true);
	npu_watchers_changed();
}

void npu_listeners_job_submitted(const struct npu_pmu_job *job)
{
	struct npu_context *ctx = job->context;
	struct npu_listener *listener;
	bool with_stack, stale, told = true;
	unsigned long mappings = 0;
	unsigned int nr_plain = 0;

	/*
	 * Loading or unloading code changes the first, and a new listener the second.
	 * The acquire pairs with npu_watchers_changed(), so that the walk finds that listener.
	 */
	if (npu_job_is_users(job) && current->mm)
		mappings = current->mm->exec_vm + npu_current_generation() * GOLDEN_RATIO_32;
	stale = mappings != READ_ONCE(ctx->mappings_told);

	list_for_each_entry_rcu(listener, &profilers, profiler_node) {
		if (!listener->wants_submissions || !npu_selects(&listener->selector, ctx->dev) ||
		    !npu_listener_passes(listener, &ctx->owner, &ctx->lineage) ||
		    !npu_access(listener->viewer, ctx->dev->name, &ctx->owner))
			continue;
		with_stack = mappings && listener->stack_size &&
			     npu_may_see_stack(listener->viewer, ctx->dev->name, &ctx->owner);
		if (with_stack && !listener->viewer->privileged)
			with_stack = nr_plain++ < NPU_MAX_PLAIN_COPIES;
		/* Also if it does not take this job, since it may take the next. */
		if (with_stack && stale)
			told &= listener->ops->mappings(listener, ctx);
		if (npu_listener_takes(listener, job))
			listener->ops->job_submitted(listener, job, with_stack);
	}
	if (told)
		WRITE_ONCE(ctx->mappings_told, mappings);
}

/* With no device yet, the answer is that for any. */
static bool may_see_anywhere(const struct npu_listener *listener, const struct npu_owner *owner)
{
	struct npu_device *dev;

	npu_for_each_device(dev)
		if (npu_selects(&listener->selector, dev) &&
		    npu_access(listener->viewer, dev->name, owner))
			return true;
	return npu_access(listener->viewer, NULL, owner);
}

bool npu_listeners_ranges(struct npu_ranges *ranges)
{
	struct npu_listener *listener;
	struct npu_lineage lineage;
	bool heard = false;

	rcu_read_lock();
	npu_owner_of(current, &ranges->owner);
	npu_lineage_of(current, &lineage);
	list_for_each_entry_rcu(listener, &profilers, profiler_node) {
		if (listener->wants_ranges &&
		    npu_listener_passes(listener, &ranges->owner, &lineage) &&
		    may_see_anywhere(listener, &ranges->owner)) {
			listener->ops->ranges(listener, ranges);
			heard = true;
		}
	}
	rcu_read_unlock();
	return heard;
}

static bool has_job_for(struct npu_context *ctx, const struct npu_listener *listener)
{
	unsigned long flags = npu_lock(&ctx->lock);
	struct npu_pmu_job *job;
	bool found = false;

	if (ctx->id && ctx->nr_jobs && npu_listener_passes(listener, &ctx->owner, &ctx->lineage) &&
	    npu_access(listener->viewer, ctx->dev->name, &ctx->owner)) {
		list_for_each_entry(job, &ctx->jobs, node) {
			found = npu_listener_takes(listener, job);
			if (found || job->submit_ns >= READ_ONCE(listener->window_end))
				break;
		}
	}
	npu_unlock(&ctx->lock, flags);
	cond_resched();
	return found;
}

/* Whether a job that the listener would take is still in flight. */
bool npu_listener_awaits_jobs(struct npu_listener *listener)
{
	struct npu_context *ctx;
	struct npu_device *dev;
	unsigned int number = 0;
	bool found = false;

	while (!found && (dev = npu_device_get_after(number))) {
		number = dev->number;
		if (npu_selects(&listener->selector, dev)) {
			mutex_lock(&dev->contexts.mutex);
			npu_for_each_context(ctx, &dev->contexts)
				found = found || has_job_for(ctx, listener);
			mutex_unlock(&dev->contexts.mutex);
		}
		npu_device_put(dev);
	}
	return found;
}

struct npu_pmu_count npu_whole_device_count(struct npu_device *dev, unsigned int id,
					    enum npu_access access)
{
	int index = npu_event_index(dev, id);
	struct npu_times times;
	struct npu_count count;

	if (npu_is_job_event(id)) {
		times = npu_device_times(dev);
		return npu_times_count(dev, id, &times);
	}
	if (index < 0)
		return (struct npu_pmu_count){ .event = id, .flags = NPU_PMU_COUNT_ABSENT };
	if (access != NPU_SEES_COUNTS)
		return (struct npu_pmu_count){ .event = id, .flags = NPU_PMU_COUNT_DENIED };

	count = npu_device_count(dev, index);
	return (struct npu_pmu_count){ .event = id,
				       .value = count.value,
				       .wanted_ns = count.wanted_ns,
				       .counted_ns = count.counted_ns };
}

void npu_listener_read_devices(struct npu_listener *listener)
{
	struct npu_device *dev;
	enum npu_access access;
	unsigned long flags;

	rcu_read_lock();
	npu_for_each_device(dev) {
		access = npu_access(listener->viewer, dev->name, NULL);
		if (!access || !npu_selects(&listener->selector, dev))
			continue;
		flags = npu_device_lock(dev);
		listener->ops->device(listener, dev, access, npu_catch_up_device(dev));
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}
