// SPDX-License-Identifier: GPL-2.0-only
/* What anyone may know: the devices, their events, and their coming and going. */
#include "compat/netlink.h"
#include "netlink/family.h"

static const char *const job_event_descriptions[] = {
	[NPU_PMU_EVENT_JOBS] = "Jobs finished",
	[NPU_PMU_EVENT_BUSY_NS] = "Time that jobs spent on an engine",
	[NPU_PMU_EVENT_QUEUE_NS] = "Time that jobs waited for an engine",
};

static int put_identity(struct sk_buff *skb, const struct npu_device *dev)
{
	return nla_put_u32(skb, NPU_PMU_A_DEVICE, dev->number) ||
	       npu_put_u64(skb, NPU_PMU_A_SERIAL, dev->serial) ||
	       nla_put_string(skb, NPU_PMU_A_NAME, dev->name);
}

static int put_engine(struct sk_buff *skb, const struct npu_engine *engine)
{
	struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_ENGINE_INFO);
	bool failed = !nest || nla_put_u32(skb, NPU_PMU_A_ENGINE, engine->index) ||
		      nla_put_string(skb, NPU_PMU_A_NAME, engine->name);

	return npu_end_nest(skb, nest, failed);
}

static int put_bank(struct sk_buff *skb, const struct npu_pmu_bank_desc *bank, u64 shown)
{
	struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_BANK);
	bool failed = !nest || npu_put_u64(skb, NPU_PMU_A_ENGINES, bank->engines & shown) ||
		      (bank->ops && nla_put_u32(skb, NPU_PMU_A_COUNTERS, bank->nr_counters));

	return npu_end_nest(skb, nest, failed);
}

/* Under RCU. */
static u32 device_flags(struct npu_device *dev)
{
	struct npu_bank *bank;

	npu_for_each_bank(bank, dev)
		if (bank->owner)
			return dev->desc.flags | NPU_PMU_DEVICE_COUNTS_ON_REQUEST;
	return dev->desc.flags;
}

static int fill_device(struct sk_buff *skb, struct npu_dump *dump)
{
	void *header = npu_dump_begin_message(skb, dump);
	struct npu_device *dev = dump->dev;
	unsigned int i, nr_engines = npu_engines_shown(dev, &dump->viewer);
	bool suspended = READ_ONCE(dev->power) == NPU_POWER_SUSPENDED;
	struct npu_bank *bank;
	bool failed;

	rcu_read_lock();
	failed = !header || put_identity(skb, dev) ||
		 nla_put_u32(skb, NPU_PMU_A_CLASS, dev->desc.class) ||
		 nla_put_u32(skb, NPU_PMU_A_TIMING, dev->desc.timing) ||
		 nla_put_u32(skb, NPU_PMU_A_FLAGS, device_flags(dev)) ||
		 nla_put_string(skb, NPU_PMU_A_SOURCE, dev->source) ||
		 nla_put_string(skb, NPU_PMU_A_DRIVER, dev->driver) ||
		 nla_put_string(skb, NPU_PMU_A_SYSFS_PATH, dev->sysfs_path) ||
		 (suspended && nla_put_flag(skb, NPU_PMU_A_SUSPENDED)) ||
		 nla_put_u32(skb, NPU_PMU_A_RIGHTS, npu_rights(&dump->viewer, dev->name));
	for (i = 0; i < nr_engines; i++)
		failed = failed || put_engine(skb, &dev->engines[i]);
	npu_for_each_bank(bank, dev)
		failed = failed || put_bank(skb, &bank->desc, npu_first_engines(nr_engines));
	rcu_read_unlock();

	return npu_end_message(skb, header, failed);
}

int npu_dump_devices(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_each_device(skb, cb, fill_device);
}

/* Under RCU, which keeps the banks and their descriptions. */
static int put_event(struct sk_buff *skb, struct npu_device *dev, const struct npu_event *event,
		     u64 shown)
{
	const char *description = "";
	struct npu_bank *bank;
	u64 engines = 0;
	u32 flags = 0;
	int index;

	if (npu_is_job_event(event->id)) {
		description = job_event_descriptions[event->id];
		engines = shown;
	}

	npu_for_each_bank(bank, dev) {
		index = npu_bank_index(bank, event->id);
		if (index < 0)
			continue;
		description = bank->events[index].desc->description;
		engines |= bank->desc.engines & shown;
		flags |= NPU_PMU_EVENT_F_HARDWARE;
		if (bank->desc.ops && bank->events[index].needs_counter)
			flags |= NPU_PMU_EVENT_F_NEEDS_COUNTER;
		if (bank->events[index].desc->flags & NPU_PMU_EVENT_WHILE_IDLE)
			flags |= NPU_PMU_EVENT_F_WHILE_IDLE;
	}

	return nla_put_u32(skb, NPU_PMU_A_DEVICE, dev->number) ||
	       nla_put_u32(skb, NPU_PMU_A_EVENT, event->id) ||
	       nla_put_string(skb, NPU_PMU_A_NAME, event->name) ||
	       nla_put_string(skb, NPU_PMU_A_UNIT, event->unit) ||
	       nla_put_string(skb, NPU_PMU_A_DESCRIPTION, description) ||
	       nla_put_u32(skb, NPU_PMU_A_FLAGS, flags) ||
	       npu_put_u64(skb, NPU_PMU_A_ENGINES, engines);
}

static int fill_events(struct sk_buff *skb, struct npu_dump *dump)
{
	u64 shown = npu_first_engines(npu_engines_shown(dump->dev, &dump->viewer));
	const struct npu_event *event;
	void *header;
	int err = 0;

	rcu_read_lock();
	for (; (event = npu_event_find(dump->place + 1)); dump->place++) {
		if (!npu_device_offers(dump->dev, event->id))
			continue;
		header = npu_dump_begin_message(skb, dump);
		err = npu_end_message(skb, header,
				      !header || put_event(skb, dump->dev, event, shown));
		if (err)
			break;
	}
	rcu_read_unlock();
	return err;
}

int npu_dump_events(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_each_device(skb, cb, fill_events);
}

int npu_notify_device(struct notifier_block *block, unsigned long change, void *dev)
{
	u8 command = change == NPU_DEVICE_REMOVED ? NPU_PMU_CMD_DEVICE_DEL : NPU_PMU_CMD_DEVICE_NEW;
	struct sk_buff *skb = genlmsg_new(NLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!skb)
		return NOTIFY_DONE;

	header = genlmsg_put(skb, 0, 0, &npu_family, 0, command);
	if (npu_end_message(skb, header, !header || put_identity(skb, dev)))
		nlmsg_free(skb);
	else
		compat_genl_multicast_allns(&npu_family, skb, 0);
	return NOTIFY_OK;
}
