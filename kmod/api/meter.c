// SPDX-License-Identifier: GPL-2.0-only
/* Meters: their groups, which jobs and devices they follow, and whether they can be counted. */
#include <linux/random.h>

#include "api/demand.h"
#include "api/listener.h"
#include "api/meter.h"
#include "counting/charge.h"
#include "counting/counter.h"
#include "counting/tick.h"
#include "counting/watch.h"

void npu_meter_open(struct npu_meter *meter, const struct npu_meter_ops *ops,
		    const struct npu_viewer *viewer, struct npu_group *group, unsigned int id)
{
	meter->ops = ops;
	meter->group = group;
	meter->id = id;
	meter->viewer = viewer;
	meter->key = get_random_u64();
	atomic_set(&meter->users, 1);
	INIT_LIST_HEAD(&meter->device_node);
	meter->request.viewer = viewer;
	meter->request.selector = &group->selector;
	meter->request.counts = !npu_is_job_event(id);
	npu_request_add(&meter->request);
}

/* Its jobs in flight keep it for as long as they last. */
void npu_meter_close(struct npu_meter *meter)
{
	npu_request_remove(&meter->request);
	if (atomic_dec_and_test(&meter->users))
		npu_meter_release(meter);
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

/* The plans of watch sets are made from their groups, and would be out of date. */
static void set_member(struct npu_group *group, unsigned int member, unsigned int id)
{
	bool is_new = !group->nr_ids;

	WRITE_ONCE(group->ids[member], id);
	WRITE_ONCE(group->nr_ids, max(group->nr_ids, member + 1));
	if (!is_new)
		npu_watchers_changed();
}

/* Returns the new member's place, unless some bank could then never count the group. */
int npu_group_join(struct npu_group *group, unsigned int id, const struct npu_selector *selector)
{
	struct npu_group trial = *group;
	unsigned int member = 0;
	LIST_HEAD(none);

	/* One coverage cannot stand for the work of different devices. */
	if (selector->last_serial != group->selector.last_serial ||
	    selector->class != group->selector.class)
		return -EINVAL;

	while (member < group->nr_ids && group->ids[member])
		member++;
	if (member == NPU_GROUP_SIZE)
		return -EINVAL;

	trial.ids[member] = id;
	trial.nr_ids = max(group->nr_ids, member + 1);
	if (!fits_beside(&trial, &none))
		return -EINVAL;
	set_member(group, member, id);
	return member;
}

void npu_group_leave(struct npu_group *group, unsigned int member)
{
	set_member(group, member, 0);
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

/* The flags of the devices that it could count on, together; or -1 if there are none. */
static s64 device_flags(const struct npu_meter *meter)
{
	struct npu_device *dev;
	s64 flags = -1;

	rcu_read_lock();
	npu_for_each_device(dev)
		if (npu_selects(&meter->group->selector, dev) && npu_device_offers(dev, meter->id))
			flags = max(flags, 0LL) | dev->desc.flags;
	rcu_read_unlock();
	return flags;
}

static bool has_had_device(struct npu_meter *meter)
{
	if (!READ_ONCE(meter->had_device) && device_flags(meter) >= 0)
		WRITE_ONCE(meter->had_device, true);
	return READ_ONCE(meter->had_device);
}

/* Whether a meter that has heard of no job can say that there was none. */
bool npu_meter_sees_all_work(const struct npu_meter *meter)
{
	return !(device_flags(meter) & NPU_PMU_DEVICE_BYPASSABLE);
}

static u64 key_of(const struct npu_meter_link *link)
{
	return link->meter->key << link->left_out;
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
	struct npu_armed *here = this_cpu_ptr(&npu_armed);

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
		list_add(&link->node, &here->links);
	else
		list_add_tail(&link->node, &here->links);
	here->key += key_of(link);
	return 0;
}

void npu_meter_disarm(struct npu_meter_link *link)
{
	lockdep_assert_irqs_disabled();

	if (!list_empty(&link->fixed_node))
		__this_cpu_dec(npu_armed.nr_fixed);
	list_del(&link->fixed_node);
	list_del(&link->node);
	__this_cpu_sub(npu_armed.key, key_of(link));
}

/* An attached meter follows all that @dev does. */
void npu_meter_set_attached(struct npu_meter *meter, struct npu_device *dev, bool attached)
{
	unsigned long flags = npu_device_lock(dev);
	u64 now;

	if (attached == list_empty(&meter->device_node)) {
		now = npu_charge_device(dev);
		if (attached)
			list_add_tail(&meter->device_node, &dev->meters);
		else
			list_del_init(&meter->device_node);
		npu_plan_device(dev, now);
	}
	npu_device_unlock(dev, flags);
}

/* Credits what it can. A BPF program may be asking, from under any lock. */
void npu_device_try_charge(struct npu_device *dev)
{
	bool nested = __this_cpu_read(npu_lock_depth);
	unsigned long flags = npu_irq_save();
	struct npu_domain *domain;

	npu_for_each_domain(domain, dev) {
		if (nested || !raw_spin_trylock(&domain->lock))
			continue;
		npu_charge_domain(domain, ktime_get_ns());
		raw_spin_unlock(&domain->lock);
	}
	npu_irq_restore(flags);
}
