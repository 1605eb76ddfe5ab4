// SPDX-License-Identifier: GPL-2.0-only
#include "api/query.h"
#include "counting/sampling.h"

bool npu_device_offers(struct npu_device *dev, unsigned int id)
{
	struct npu_bank *bank;

	if (id == NPU_PMU_EVENT_QUEUE_NS)
		return npu_has_queue_time(dev);
	if (npu_is_job_event(id))
		return true;

	npu_for_each_bank(bank, dev)
		if (npu_bank_index(bank, id) >= 0)
			return true;
	return false;
}

/* Whether it can ever count. Job events wait for a device to arrive. */
bool npu_event_is_offered(const struct npu_selector *selector, unsigned int id)
{
	bool found = false, offered = false;
	struct npu_device *dev;

	rcu_read_lock();
	npu_for_each_device(dev) {
		found |= npu_selects(selector, dev);
		offered |= npu_selects(selector, dev) && npu_device_offers(dev, id);
	}
	rcu_read_unlock();
	return offered || (!found && npu_is_job_event(id));
}

bool npu_event_can_be_sampled(const struct npu_selector *selector, unsigned int id)
{
	struct npu_device *dev;
	struct npu_bank *bank;
	bool can = false;

	rcu_read_lock();
	npu_for_each_device(dev)
		npu_for_each_bank(bank, dev)
			can |= npu_selects(selector, dev) && npu_bank_can_sample(bank, id);
	rcu_read_unlock();
	return can;
}

static bool has_rights(const struct npu_viewer *viewer, const char *device, u32 one_of, u32 all_of)
{
	u32 held = npu_rights(viewer, device);

	return (held & one_of) && (held & all_of) == all_of;
}

/* For refusing a watcher that could only stay empty. Each job is checked as it is charged. */
bool npu_has_rights_somewhere(const struct npu_viewer *viewer, const struct npu_selector *selector,
			      u32 one_of, u32 all_of)
{
	struct npu_device *dev;
	bool has;

	rcu_read_lock();
	has = has_rights(viewer, NULL, one_of, all_of);
	npu_for_each_device(dev)
		has |= npu_selects(selector, dev) && has_rights(viewer, dev->name, one_of, all_of);
	rcu_read_unlock();
	return has;
}

/* Adds the device that has this number now, and no later one. Returns its class, or -ENODEV. */
int npu_select_number(struct npu_selector *selector, unsigned int number)
{
	struct npu_device *dev = npu_device_get(number);
	int class = -ENODEV;

	if (dev) {
		npu_select(selector, dev);
		class = dev->desc.class;
		npu_device_put(dev);
	}
	return class;
}

static unsigned int engines_used(const struct npu_context *ctx, const struct npu_viewer *viewer)
{
	return npu_access(viewer, ctx->dev->name, npu_context_owner(ctx)) ?
		       READ_ONCE(ctx->last_engine) + 1 :
		       0;
}

/* Where engines are lent to clients, their number would tell how many others have had at once. */
unsigned int npu_engines_shown(struct npu_device *dev, const struct npu_viewer *viewer)
{
	unsigned int count = 1;
	struct npu_context *ctx;

	if (!READ_ONCE(dev->has_aliases))
		return npu_nr_engines(dev);

	mutex_lock(&dev->contexts.mutex);
	rcu_read_lock();
	if (npu_rights(viewer, dev->name) & NPU_PMU_RIGHT_DEVICE)
		count = npu_nr_engines(dev);
	npu_for_each_context(ctx, &dev->contexts)
		count = max(count, engines_used(ctx, viewer));
	list_for_each_entry(ctx, &dev->contexts.exited, node)
		count = max(count, engines_used(ctx, viewer));
	rcu_read_unlock();
	mutex_unlock(&dev->contexts.mutex);
	return count;
}
