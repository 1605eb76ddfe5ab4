// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "npu_dev_N" PMUs, which count a whole device. They are uncore PMUs whose
 * events all live on one CPU.
 *
 * Before Linux 6.16 a PMU cannot be unregistered while it has events, nor safely
 * from its last one. So a PMU stays until the module goes, and serves each device
 * that gets its number. An event holds the device that it was opened on.
 */
#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "perf/pmu.h"

struct device_pmu {
	struct pmu pmu;
	unsigned int number;
	char name[16];
	struct npu_event_files event_files;

	/* Events that perf has scheduled out, and may be about to schedule in again. */
	struct list_head leaving;
	/* Set while the events move to another CPU, during which they go on counting. */
	bool migrating;
};

struct device_event {
	struct perf_event *event;
	struct npu_account *account;
	struct npu_device *dev;
	struct list_head leaving_node;
};

/* Both change under the CPU hotplug lock. */
static struct device_pmu *device_pmus[NPU_MAX_DEVICES + 1];
static unsigned int home_cpu;

static enum cpuhp_state hotplug_state;
/* Guards every ->leaving list. Nests outside dev->lock. */
static DEFINE_RAW_SPINLOCK(leaving_lock);

static struct device_pmu *to_device_pmu(struct pmu *pmu)
{
	return container_of(pmu, struct device_pmu, pmu);
}

static void leave(struct device_event *state)
{
	list_del_init(&state->leaving_node);
	npu_meter_set_attached(&state->account->meter, state->dev, false);
}

static void device_event_destroy(struct perf_event *event)
{
	struct device_event *state = event->pmu_private;

	raw_spin_lock_irq(&leaving_lock);
	leave(state);
	raw_spin_unlock_irq(&leaving_lock);

	npu_account_close(state->account);
	npu_device_put(state->dev);
	kfree(state);
}

static int device_event_init(struct perf_event *event)
{
	struct npu_selector selector = {};
	struct device_event *state;
	int err;

	err = npu_perf_check_attr(event, NPU_CONFIG_EVENT);
	if (err)
		return err;
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	if (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK))
		return -EINVAL;

	state = kzalloc(sizeof(*state), GFP_KERNEL_ACCOUNT);
	if (!state)
		return -ENOMEM;
	state->event = event;
	INIT_LIST_HEAD(&state->leaving_node);

	err = -ENODEV;
	state->dev = npu_device_get(to_device_pmu(event->pmu)->number);
	if (!state->dev)
		goto err_free;

	npu_select(&selector, state->dev);
	state->account = npu_account_open(event, &selector, NPU_PMU_RIGHT_DEVICE);
	err = PTR_ERR_OR_ZERO(state->account);
	if (err)
		goto err_put;

	event->cpu = READ_ONCE(home_cpu);
	event->pmu_private = state;
	event->destroy = device_event_destroy;
	return 0;

err_put:
	npu_device_put(state->dev);
err_free:
	kfree(state);
	return err;
}

static int device_event_add(struct perf_event *event, int flags)
{
	struct device_event *state = event->pmu_private;

	npu_account_check_siblings(state->account, event);
	npu_publish_times(state->account, event);

	raw_spin_lock(&leaving_lock);
	list_del_init(&state->leaving_node);
	npu_meter_set_attached(&state->account->meter, state->dev, true);
	raw_spin_unlock(&leaving_lock);
	return 0;
}

/*
 * perf schedules all of a CPU's events out and in again for many reasons, and the
 * device does not wait. So an event stops only if it is still out at pmu_enable().
 */
static void device_event_del(struct perf_event *event, int flags)
{
	struct device_event *state = event->pmu_private;

	npu_publish_times_at_del(state->account, event);

	raw_spin_lock(&leaving_lock);
	list_move_tail(&state->leaving_node, &to_device_pmu(event->pmu)->leaving);
	raw_spin_unlock(&leaving_lock);
}

static void device_pmu_enable(struct pmu *pmu)
{
	struct device_pmu *device_pmu = to_device_pmu(pmu);
	struct device_event *state, *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&leaving_lock, flags);
	if (!device_pmu->migrating) {
		list_for_each_entry_safe(state, next, &device_pmu->leaving, leaving_node) {
			leave(state);
			npu_publish_nudge(state->account, state->event, true);
		}
	}
	raw_spin_unlock_irqrestore(&leaving_lock, flags);
}

static void device_pmu_disable(struct pmu *pmu)
{
}

static void device_event_read(struct perf_event *event)
{
	struct device_event *state = event->pmu_private;

	npu_publish_times(state->account, event);

	/* Samples and BPF programs read from anywhere, and get the value as of the last tick. */
	if (npu_event_is_read_by_perf(event))
		npu_device_try_charge(state->dev);
	npu_publish_nudge(state->account, event, true);
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", READ_ONCE(home_cpu));
}
static DEVICE_ATTR_RO(cpumask);

/* Both are empty while no device has the number. */
static ssize_t show_identity(struct device *pmu_dev, bool path, char *buf)
{
	struct npu_device *dev = npu_device_get(to_device_pmu(dev_get_drvdata(pmu_dev))->number);
	ssize_t length;

	if (!dev)
		return 0;
	length = sysfs_emit(buf, "%s\n", path ? dev->sysfs_path : dev->name);
	npu_device_put(dev);
	return length;
}

static ssize_t device_name_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return show_identity(dev, false, buf);
}
static DEVICE_ATTR_RO(device_name);

static ssize_t device_path_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return show_identity(dev, true, buf);
}
static DEVICE_ATTR_RO(device_path);

static struct attribute *top_attrs[] = {
	&dev_attr_cpumask.attr,
	&dev_attr_device_name.attr,
	&dev_attr_device_path.attr,
	NULL,
};

static const struct attribute_group top_group = { .attrs = top_attrs };

static const struct attribute_group *device_attr_groups[] = {
	&npu_device_format_group,
	&npu_events_group,
	&top_group,
	NULL,
};

static int create_pmu(unsigned int number)
{
	struct device_pmu *device_pmu = kzalloc(sizeof(*device_pmu), GFP_KERNEL);
	int err;

	if (!device_pmu)
		return -ENOMEM;

	device_pmu->number = number;
	snprintf(device_pmu->name, sizeof(device_pmu->name), "npu_dev_%u", number);
	INIT_LIST_HEAD(&device_pmu->leaving);
	npu_event_files_init(&device_pmu->event_files, &device_pmu->pmu);
	device_pmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
		.attr_groups = device_attr_groups,
		.event_init = device_event_init,
		.add = device_event_add,
		.del = device_event_del,
		.start = npu_pmu_nop,
		.stop = npu_pmu_nop,
		.read = device_event_read,
		.pmu_enable = device_pmu_enable,
		.pmu_disable = device_pmu_disable,
	};

	cpus_read_lock();
	err = perf_pmu_register(&device_pmu->pmu, device_pmu->name, -1);
	if (err)
		kfree(device_pmu);
	else
		device_pmus[number] = device_pmu;
	cpus_read_unlock();
	return err;
}

static int device_changed(struct notifier_block *block, unsigned long change, void *data)
{
	DECLARE_BITMAP(ids, NPU_MAX_EVENT_IDS) = {};
	struct npu_device *dev = data;
	int err;

	if (!device_pmus[dev->number]) {
		if (change != NPU_DEVICE_ADDED)
			return NOTIFY_DONE;
		err = create_pmu(dev->number);
		if (err)
			return notifier_from_errno(err);
	}

	if (change != NPU_DEVICE_REMOVED)
		npu_mark_offered(dev, ids);
	/* With a "cycles" here, recent perf would make a bare -e cycles system-wide. */
	err = npu_event_files_set(&device_pmus[dev->number]->event_files, ids, false);
	if (err)
		pr_warn("cannot list all events of %s in sysfs: %d\n", dev->name, err);
	return NOTIFY_OK;
}

static struct notifier_block device_notifier = { .notifier_call = device_changed };

static void set_migrating(struct device_pmu *device_pmu, bool migrating)
{
	raw_spin_lock_irq(&leaving_lock);
	device_pmu->migrating = migrating;
	raw_spin_unlock_irq(&leaving_lock);
}

static int cpu_going_offline(unsigned int cpu)
{
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);
	unsigned int number;

	if (cpu != home_cpu || target >= nr_cpu_ids)
		return 0;
	WRITE_ONCE(home_cpu, target);

	for (number = 1; number <= NPU_MAX_DEVICES; number++) {
		struct device_pmu *device_pmu = device_pmus[number];

		if (!device_pmu)
			continue;
		set_migrating(device_pmu, true);
		perf_pmu_migrate_context(&device_pmu->pmu, cpu, target);
		set_migrating(device_pmu, false);
		device_pmu_enable(&device_pmu->pmu);
	}
	return 0;
}

int npu_device_pmus_init(void)
{
	int state;

	cpus_read_lock();
	/* Any would do. The last is taken since x86 cannot offline the first to test this. */
	home_cpu = cpumask_last(cpu_online_mask);
	state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "perf/npu_pmu:online",
						     NULL, cpu_going_offline);
	cpus_read_unlock();
	if (state < 0)
		return state;

	hotplug_state = state;
	blocking_notifier_chain_register(&npu_device_notifier, &device_notifier);
	return 0;
}

/* Every device is gone, since its driver depends on this module. */
void npu_device_pmus_exit(void)
{
	unsigned int number;

	blocking_notifier_chain_unregister(&npu_device_notifier, &device_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);

	for (number = 1; number <= NPU_MAX_DEVICES; number++) {
		if (!device_pmus[number])
			continue;
		perf_pmu_unregister(&device_pmus[number]->pmu);
		kfree(device_pmus[number]);
	}
}
