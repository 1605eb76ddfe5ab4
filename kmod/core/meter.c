// SPDX-License-Identifier: GPL-2.0-only
/* Meters: which jobs and devices they follow, and how long they live. */
#include "core/bank.h"
#include "core/charge.h"
#include "core/meter.h"

/* The last places on a job, which other users' meters cannot take. */
#define OWNER_PLACES 16

/* Links armed on this CPU. Touched only from it, with interrupts off. */
struct armed {
	/* At most NPU_PMU_JOB_METERS fixed ones, since each is weighed against the others. */
	struct list_head fixed;
	unsigned int nr_fixed;
	struct list_head all;
};

static DEFINE_PER_CPU(struct armed, armed);
DEFINE_PER_CPU(unsigned int, npu_nr_armed_meters);

static LLIST_HEAD(unused);

static void release_unused(struct work_struct *work)
{
	struct npu_meter *meter, *next;

	llist_for_each_entry_safe(meter, next, llist_del_all(&unused), release_node)
		meter->ops->release(meter);
}

static DECLARE_WORK(release_work, release_unused);

static void queue_release(struct irq_work *work)
{
	schedule_work(&release_work);
}

static struct irq_work release_kick = IRQ_WORK_INIT_HARD(queue_release);

void npu_meter_init(struct npu_meter *meter, const struct npu_meter_ops *ops,
		    const struct npu_viewer *viewer, struct npu_group *group, unsigned int id)
{
	meter->ops = ops;
	meter->group = group;
	meter->id = id;
	meter->viewer = viewer;
	refcount_set(&meter->ref, 1);
	INIT_LIST_HEAD(&meter->device_node);
}

/* Any context. */
void npu_meter_put(struct npu_meter *meter)
{
	if (refcount_dec_and_test(&meter->ref) && llist_add(&meter->release_node, &unused))
		irq_work_queue(&release_kick);
}

/* Adds the group's events on this bank to @events. Returns whether there are any. */
static bool mark_events(const struct npu_bank *bank, const struct npu_group *group,
			unsigned long *events)
{
	bool any = false;
	unsigned int id;
	int index;

	if (!npu_selects(&group->selector, bank->dev))
		return false;

	npu_for_each_group_id(id, group) {
		index = npu_bank_index(bank, id);
		if (index < 0)
			continue;
		any = true;
		__set_bit(index, events);
	}
	return any;
}

static bool fits_bank(const struct npu_bank *bank, const struct npu_group *group,
		      struct list_head *others)
{
	DECLARE_BITMAP(events, NPU_MAX_DEVICE_EVENTS) = {};
	struct npu_meter_link *link;

	if (!bank->desc.ops || !mark_events(bank, group, events))
		return true;

	/* On a shared bank a neighbour's job can take the counts away at any time. */
	if (READ_ONCE(group->fixed) && hweight64(bank->desc.engines) > 1)
		return false;

	list_for_each_entry(link, others, fixed_node)
		mark_events(bank, link->meter->group, events);
	return npu_counters_fit(bank, events, NULL);
}

static bool fits_beside(const struct npu_group *group, struct list_head *others)
{
	struct npu_device *dev;
	struct npu_bank *bank;
	bool fits = true;

	rcu_read_lock();
	npu_for_each_device(dev)
		npu_for_each_bank(bank, dev)
			fits = fits && fits_bank(bank, group, others);
	rcu_read_unlock();
	return fits;
}

/* Whether every bank that the group would use could count it, if nothing else were wanted. */
bool npu_group_fits(const struct npu_group *group)
{
	LIST_HEAD(none);

	return fits_beside(group, &none);
}

static bool may_wait_on(const struct npu_bank *bank, const struct npu_group *group,
			const unsigned long *rival_ids)
{
	DECLARE_BITMAP(events, NPU_MAX_DEVICE_EVENTS) = {};
	unsigned int id;
	int index;

	if (!bank->desc.ops || !mark_events(bank, group, events))
		return false;
	if (bank->owner || hweight64(bank->desc.engines) > 1 ||
	    READ_ONCE(bank->state) == NPU_PMU_BANK_LENT)
		return true;

	for_each_set_bit(id, rival_ids, NPU_MAX_EVENT_IDS) {
		index = npu_bank_index(bank, id);
		if (index >= 0)
			__set_bit(index, events);
	}
	return !npu_counters_fit(bank, events, NULL);
}

/* Whether those other events, a neighbour's jobs or a driver can keep it off the counters. */
bool npu_group_may_wait(const struct npu_group *group, const unsigned long *rival_ids)
{
	struct npu_device *dev;
	struct npu_bank *bank;
	bool may_wait = false;

	rcu_read_lock();
	npu_for_each_device(dev)
		npu_for_each_bank(bank, dev)
			may_wait = may_wait || may_wait_on(bank, group, rival_ids);
	rcu_read_unlock();
	return may_wait;
}

/* How many devices it could count on. Sets @bypassable if work can get past any of them. */
static unsigned int count_devices(const struct npu_meter *meter, bool *bypassable)
{
	struct npu_device *dev;
	unsigned int count = 0;

	*bypassable = false;
	rcu_read_lock();
	npu_for_each_device(dev) {
		if (!npu_selects(&meter->group->selector, dev) ||
		    !npu_device_offers(dev, meter->id))
			continue;
		count++;
		*bypassable |= !!(dev->desc.flags & NPU_PMU_DEVICE_BYPASSABLE);
	}
	rcu_read_unlock();
	return count;
}

static bool has_had_device(struct npu_meter *meter)
{
	bool bypassable;

	if (!READ_ONCE(meter->had_device) && count_devices(meter, &bypassable))
		WRITE_ONCE(meter->had_device, true);
	return READ_ONCE(meter->had_device);
}

/* Whether a meter that has heard of no job can say that there was none. */
bool npu_meter_sees_all_work(const struct npu_meter *meter)
{
	bool bypassable;

	return count_devices(meter, &bypassable) && !bypassable;
}

/*
 * Makes the meter follow the jobs submitted on this CPU. When a job has too
 * many, a task's are left out first, so that it cannot crowd out the administrator's.
 *
 * The fixed groups armed here are all that can meet on one job. So if this one
 * fits beside them it keeps its counters, and otherwise it gets -EAGAIN. One that
 * samples would be refused in silence, so it is armed to count its losses. A fixed
 * group that has had no device gets -EAGAIN too, or it would read as 0.
 */
int npu_meter_arm(struct npu_meter_link *link, enum npu_meter_scope scope)
{
	struct npu_group *group = link->meter->group;
	struct armed *here = this_cpu_ptr(&armed);

	lockdep_assert_irqs_disabled();

	INIT_LIST_HEAD(&link->fixed_node);
	link->left_out = READ_ONCE(group->fixed) && (here->nr_fixed == NPU_PMU_JOB_METERS ||
						     !fits_beside(group, &here->fixed));
	if (READ_ONCE(group->fixed) && !link->meter->ops->site_get &&
	    (link->left_out || !has_had_device(link->meter)))
		return -EAGAIN;
	if (READ_ONCE(group->fixed) && !link->left_out) {
		list_add(&link->fixed_node, &here->fixed);
		here->nr_fixed++;
	}

	link->scope = scope;
	if (scope != NPU_SCOPE_TASK)
		list_add(&link->node, &here->all);
	else
		list_add_tail(&link->node, &here->all);
	__this_cpu_inc(npu_nr_armed_meters);
	return 0;
}

void npu_meter_disarm(struct npu_meter_link *link)
{
	lockdep_assert_irqs_disabled();

	if (!list_empty(&link->fixed_node))
		__this_cpu_dec(armed.nr_fixed);
	list_del(&link->fixed_node);
	list_del(&link->node);
	__this_cpu_dec(npu_nr_armed_meters);
}

static void set_attached(struct npu_meter *meter, struct npu_device *dev, bool attached)
{
	unsigned long flags = npu_device_lock(dev);
	u64 now;

	if (attached == list_empty(&meter->device_node)) {
		now = ktime_get_ns();
		npu_charge_device(dev, now);
		if (attached)
			list_add_tail(&meter->device_node, &dev->meters);
		else
			list_del_init(&meter->device_node);
		npu_replan_device(dev, now);
	}
	npu_device_unlock(dev, flags);
}

/* Makes the meter follow all that @dev does, if it does not yet. */
void npu_meter_attach(struct npu_meter *meter, struct npu_device *dev)
{
	set_attached(meter, dev, true);
}

void npu_meter_detach(struct npu_meter *meter, struct npu_device *dev)
{
	set_attached(meter, dev, false);
}

u64 npu_typical_job_ns(const struct npu_context *ctx)
{
	u64 nr_timed = ctx ? ctx->totals.sums->jobs - ctx->nr_untimed : 0;

	return nr_timed ? div64_u64(ctx->totals.sums->busy_ns, nr_timed) ?: 1 : NPU_DEFAULT_JOB_NS;
}

static unsigned int places_open_to(const struct npu_viewer *viewer, const struct npu_owner *owner)
{
	if (viewer->privileged || uid_eq(viewer->self.euid, owner->euid))
		return NPU_PMU_JOB_METERS;
	return NPU_PMU_JOB_METERS - OWNER_PLACES;
}

/* Called where the job is submitted. An @internal job is no task's or cgroup's. */
void npu_meters_follow_job(struct npu_pmu_job *job, const struct npu_owner *owner, bool internal)
{
	const struct npu_group *group = NULL;
	struct npu_meter_link *link;
	struct npu_meter *meter;
	enum npu_sight sight;
	unsigned int place;
	bool room = false;

	job->policy_generation = npu_current_policy()->generation;

	list_for_each_entry(link, &this_cpu_ptr(&armed)->all, node) {
		meter = link->meter;
		if ((internal && link->scope != NPU_SCOPE_CPU) ||
		    !npu_selects(&meter->group->selector, job->device))
			continue;
		sight = npu_access(meter->viewer, job->device, owner);
		if (!sight)
			continue;

		/* A group, armed in a row, has one coverage: all of it gets a place or none. */
		if (meter->group != group) {
			group = meter->group;
			room = job->nr_meters + READ_ONCE(group->nr_ids) <=
			       places_open_to(meter->viewer, owner);
		}
		if (room && !link->left_out && job->nr_meters < NPU_PMU_JOB_METERS) {
			refcount_inc(&meter->ref);
			atomic_inc(&meter->nr_in_flight);
			place = job->nr_meters++;
			job->meters[place] = meter;
			job->sights[place] = sight;
			job->sites[place] = 0;
			job->has_sites |= !!meter->ops->site_get;
		} else {
			meter->ops->credit(meter, 0, npu_typical_job_ns(job->context), 0);
		}
	}
}

/* After a change of policy. A job with no context has no owner left to ask about. */
void npu_meters_look_again(struct npu_pmu_job *job)
{
	const struct npu_owner *owner = job->context ? &job->context->owner : NULL;
	unsigned int i;

	/* First, so that a policy that comes meanwhile is noticed next time. */
	job->policy_generation = npu_current_policy()->generation;
	for (i = 0; i < job->nr_meters; i++)
		job->sights[i] = npu_access(job->meters[i]->viewer, job->device, owner);
}

void npu_meters_find_sites(struct npu_pmu_job *job)
{
	struct npu_meter *meter;
	struct npu_owner owner;
	bool with_stack;
	unsigned int i;

	npu_owner_of(current, &owner);
	for (i = 0; i < job->nr_meters; i++) {
		meter = job->meters[i];
		if (!meter->ops->site_get)
			continue;
		with_stack = job->pid && current->mm &&
			     npu_may_see_stack(meter->viewer, job->device, &owner);
		job->sites[i] = meter->ops->site_get(meter, job, with_stack);
	}
}

void npu_meters_leave_job(struct npu_pmu_job *job)
{
	struct npu_meter *meter;

	while (job->nr_meters) {
		meter = job->meters[--job->nr_meters];
		if (job->sites[job->nr_meters])
			meter->ops->site_put(meter, job->sites[job->nr_meters]);
		WRITE_ONCE(meter->nr_ended, READ_ONCE(meter->nr_ended) + 1);
		/* Fully ordered; pairs with the barrier of whoever sets @unfinished_ns. */
		if (atomic_dec_and_test(&meter->nr_in_flight) &&
		    unlikely(atomic64_read(&meter->unfinished_ns)))
			meter->ops->drained(meter);
		npu_meter_put(meter);
	}
}

int npu_meters_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		INIT_LIST_HEAD(&per_cpu(armed, cpu).fixed);
		INIT_LIST_HEAD(&per_cpu(armed, cpu).all);
	}
	return 0;
}

void npu_meters_exit(void)
{
	irq_work_sync(&release_kick);
	flush_work(&release_work);
}
