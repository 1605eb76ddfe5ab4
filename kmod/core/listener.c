// SPDX-License-Identifier: GPL-2.0-only
/*
 * Listeners, and which of them hear of a context.
 *
 * A context remembers its audience, so that a job costs nothing for the listeners
 * that may not see it. Any change to the listeners or the policy moves on the
 * generation, which makes every context work its audience out again. A listener
 * is freed only a grace period after that, so no remembered pointer can dangle.
 */
#include <linux/cgroup.h>

#include "core/cgroup_path.h"
#include "core/charge.h"
#include "core/listener.h"

/* In an audience's generation, so that it never looks current: a seat may have to be given up. */
#define MAY_LAPSE BIT_ULL(63)

static LIST_HEAD(listeners);
LIST_HEAD(npu_whole_device_listeners);
/* Those that want submissions or ranges. */
static LIST_HEAD(profilers);
static DEFINE_MUTEX(listeners_mutex);
atomic64_t npu_listeners_generation = ATOMIC64_INIT(1);

/* Call after a change in who watches or who may: running jobs' counters follow at once. */
void npu_watchers_changed(void)
{
	struct npu_device *dev;
	unsigned long flags;

	/* Fully ordered; pairs with the acquire in npu_audience_of(). */
	atomic64_inc_return(&npu_listeners_generation);

	rcu_read_lock();
	npu_for_each_device(dev) {
		flags = npu_device_lock(dev);
		npu_refresh_device(dev);
		npu_device_unlock(dev, flags);
	}
	rcu_read_unlock();
}

static bool wants_counters(const struct npu_listener *listener)
{
	unsigned int i;

	for (i = 0; i < listener->nr_ids; i++)
		if (!npu_is_job_event(listener->ids[i]))
			return true;
	return listener->sample_id;
}

static enum npu_pmu_demand listener_demand(const struct npu_request *request,
					   const struct npu_device *dev)
{
	const struct npu_listener *listener = container_of(request, struct npu_listener, request);

	if (!npu_listener_selects(listener, dev))
		return NPU_PMU_DEMAND_NONE;
	return npu_demand_of(listener->viewer, dev, wants_counters(listener));
}

void npu_listener_add(struct npu_listener *listener)
{
	listener->request.demand = listener_demand;
	if (!listener->passive)
		npu_request_add(&listener->request);

	mutex_lock(&listeners_mutex);
	list_add_tail_rcu(&listener->node, &listeners);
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

bool npu_listener_selects(const struct npu_listener *listener, const struct npu_device *dev)
{
	if (listener->last_serial &&
	    (dev->serial > listener->last_serial || !test_bit(dev->number, listener->numbers)))
		return false;
	return npu_selects(&listener->selector, dev);
}

static bool passes_filter(const struct npu_listener *listener, const struct npu_owner *owner,
			  const struct npu_lineage *lineage)
{
	unsigned int i;

	switch (listener->filter) {
	case NPU_PMU_FILTER_PROCESS_TREE:
		for (i = 0; i < lineage->length; i++)
			if (lineage->keys[i] == listener->process)
				return true;
		return false;
	case NPU_PMU_FILTER_PROCESS:
	case NPU_PMU_FILTER_THREAD:
		return lineage->keys[0] == listener->process;
	case NPU_PMU_FILTER_CGROUP:
		return cgroup_is_descendant(owner->cgroup, listener->cgroup);
	default:
		return true;
	}
}

/* Moves @seat on to the next listener of such a context, or to the first if it has none. */
static bool next_listener(struct npu_seat *seat, const struct npu_device *dev,
			  const struct npu_owner *owner, const struct npu_lineage *lineage)
{
	struct npu_listener *listener = list_prepare_entry(seat->listener, &listeners, node);

	list_for_each_entry_continue_rcu(listener, &listeners, node) {
		if (!npu_listener_selects(listener, dev) ||
		    !passes_filter(listener, owner, lineage))
			continue;
		seat->listener = listener;
		seat->sight = npu_access(listener->viewer, dev, owner);
		if (seat->sight)
			return true;
	}
	return false;
}

/* Nothing tells us when a cgroup that a rule names is removed, but the viewer's goes first. */
static bool has_lapsed(const struct npu_device *dev, const struct npu_context *ctx)
{
	const struct npu_seat *seat = ctx->audience.seats;

	for (; seat < ctx->audience.seats + ctx->audience.nr_seats; seat++)
		if (!npu_cgroup_exists(seat->listener->viewer->self.cgroup) &&
		    npu_access(seat->listener->viewer, dev, &ctx->owner) != seat->sight)
			return true;
	return false;
}

void npu_audience_update(struct npu_device *dev, struct npu_context *ctx, u64 generation)
{
	struct npu_audience *audience = &ctx->audience;
	struct npu_seat seat = {};

	if (audience->generation == (generation | MAY_LAPSE) && !has_lapsed(dev, ctx))
		return;

	*audience = (struct npu_audience){ .generation = generation };
	while (next_listener(&seat, dev, &ctx->owner, &ctx->lineage)) {
		audience->seats[audience->nr_seats++] = seat;
		if (npu_rights_may_lapse(seat.listener->viewer))
			audience->generation |= MAY_LAPSE;
		audience->may_count |= wants_counters(seat.listener);
		audience->may_profile |= seat.listener->wants_submissions;
		audience->may_sample |= !!seat.listener->sample_id;
		if (audience->nr_seats == NPU_NR_SEATS) {
			audience->may_count = true;
			audience->may_profile = true;
			audience->may_sample = true;
			break;
		}
	}
}

/* An audience that fills the seats is walked on from the last, so none is left out. */
const struct npu_seat *npu_audience_past_seats(struct npu_device *dev, struct npu_context *ctx,
					       const struct npu_seat *last)
{
	struct npu_seat *extra = &ctx->audience.seats[NPU_NR_SEATS];

	extra->listener = last->listener;
	return next_listener(extra, dev, &ctx->owner, &ctx->lineage) ? extra : NULL;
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
	if (job->pid && current->mm)
		mappings = current->mm->exec_vm +
			   atomic64_read_acquire(&npu_listeners_generation) * GOLDEN_RATIO_32;
	stale = mappings != READ_ONCE(ctx->mappings_told);

	list_for_each_entry_rcu(listener, &profilers, profiler_node) {
		if (!listener->wants_submissions || !npu_listener_selects(listener, job->device) ||
		    !passes_filter(listener, &ctx->owner, &ctx->lineage) ||
		    !npu_access(listener->viewer, job->device, &ctx->owner))
			continue;
		with_stack = mappings && listener->stack_size &&
			     npu_may_see_stack(listener->viewer, job->device, &ctx->owner);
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
		if (npu_listener_selects(listener, dev) && npu_access(listener->viewer, dev, owner))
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
		if (listener->wants_ranges && passes_filter(listener, &ranges->owner, &lineage) &&
		    may_see_anywhere(listener, &ranges->owner)) {
			listener->ops->ranges(listener, ranges);
			heard = true;
		}
	}
	rcu_read_unlock();
	return heard;
}

void npu_listeners_job_missed(const struct npu_pmu_job *job, struct task_struct *task,
			      const struct npu_owner *owner)
{
	struct npu_lineage lineage;
	struct npu_seat seat = {};

	npu_lineage_of(task, &lineage);
	while (next_listener(&seat, job->device, owner, &lineage))
		if (npu_listener_takes(seat.listener, job))
			seat.listener->ops->job_missed(seat.listener);
}

void npu_listeners_context(struct npu_device *dev, struct npu_context *ctx, bool begins)
{
	const struct npu_seat *seat;

	npu_for_each_seat(seat, dev, ctx)
		seat->listener->ops->context(seat->listener, dev, ctx, begins);
}

static bool has_job_for(struct npu_device *dev, struct npu_context *ctx, void *data)
{
	const struct npu_listener *listener = data;
	struct npu_pmu_job *job;

	if (list_empty(&ctx->jobs) || !passes_filter(listener, &ctx->owner, &ctx->lineage) ||
	    !npu_access(listener->viewer, dev, &ctx->owner))
		return false;

	list_for_each_entry(job, &ctx->jobs, node) {
		if (npu_listener_takes(listener, job))
			return true;
		if (job->submit_ns >= READ_ONCE(listener->window_end))
			break;
	}
	return false;
}

/* Whether a job that the listener would take is still in flight. */
bool npu_listener_awaits_jobs(struct npu_listener *listener)
{
	struct npu_device *dev;
	unsigned int number = 0;
	bool found = false;

	while (!found && (dev = npu_device_get_after(number))) {
		number = dev->number;
		if (npu_listener_selects(listener, dev)) {
			mutex_lock(&dev->mutex);
			found = npu_contexts_walk(dev, has_job_for, listener);
			mutex_unlock(&dev->mutex);
		}
		npu_device_put(dev);
	}
	return found;
}
