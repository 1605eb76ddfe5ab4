// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following the listed drivers' devices on their buses. A device is registered
 * just before its driver's probe and goes just after its removal, so none of its
 * jobs falls outside.
 */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/virtio.h>
#include <linux/virtio_config.h>

#include <drm/drm_device.h>

#include "observe/observe.h"

/* Read under RCU. Changes take the mutex, inside the lock of the device that comes or goes. */
LIST_HEAD(observe_devices);
static DEFINE_MUTEX(devices_mutex);

static bool is_virtio(const struct device *hardware)
{
	return hardware->bus && !strcmp(hardware->bus->name, "virtio");
}

/* A virtio device is numbered in the order of probing, but its transport has an address. */
static struct device *addressed_device(struct device *hardware)
{
	return is_virtio(hardware) ? hardware->parent : hardware;
}

static void make_name(char *name, const struct observe_driver *driver, struct device *hardware)
{
	const char *address = dev_name(addressed_device(hardware));

	if (driver->model == OBSERVE_CORES)
		strscpy(name, driver->name, NPU_PMU_DEVICE_NAME_SIZE);
	else if (strstarts(address, driver->name))
		strscpy(name, address, NPU_PMU_DEVICE_NAME_SIZE);
	else
		snprintf(name, NPU_PMU_DEVICE_NAME_SIZE, "%s-%s", driver->name, address);
	npu_pmu_make_name_plain(name);
}

static struct npu_pmu_device *register_npu(const struct observe_driver *driver,
					   struct device *hardware)
{
	enum observe_model model = driver->model;
	bool fences = model == OBSERVE_EMITTED_FENCES || model == OBSERVE_CREATED_FENCES;
	bool unordered = model == OBSERVE_QUEUES || model == OBSERVE_CREATED_FENCES;
	const char *suffix = strrchr(dev_name(hardware), '.');
	char name[NPU_PMU_DEVICE_NAME_SIZE];
	struct npu_pmu_device_desc desc = {
		.name = name,
		.parent = hardware,
		.class = driver->class,
		.timing = unordered ? NPU_PMU_TIMING_OUTSTANDING : NPU_PMU_TIMING_INFERRED,
		.flags = driver->flags | (fences ? NPU_PMU_DEVICE_NO_QUEUE_TIME : 0),
		.source = fences ? "fence" : "scheduler",
	};

	/* etnaviv drives both kinds, and only the devicetree node's name tells them apart. */
	if (suffix && !strcmp(suffix, ".npu"))
		desc.class = NPU_PMU_CLASS_NPU;
	make_name(name, driver, hardware);
	return npu_pmu_device_register(&desc);
}

static struct observe_device *create(const struct observe_driver *driver, struct device *hardware)
{
	struct observe_device *dev = kvzalloc(sizeof(*dev), GFP_KERNEL);

	if (!dev)
		return NULL;
	dev->driver = driver;
	dev->owner = hardware->driver->owner;
	strscpy(dev->timeline, dev_name(hardware), sizeof(dev->timeline));
	raw_spin_lock_init(&dev->lock);
	raw_spin_lock_init(&dev->stand_in_lock);

	if (!observe_pool_init(dev))
		dev->npu = register_npu(driver, hardware);
	if (IS_ERR_OR_NULL(dev->npu)) {
		observe_pool_destroy(dev);
		kvfree(dev);
		return NULL;
	}
	dev->parent = get_device(hardware);
	list_add_tail_rcu(&dev->node, &observe_devices);
	return dev;
}

static void destroy(struct observe_device *dev)
{
	unsigned int i;

	list_del_rcu(&dev->node);
	synchronize_rcu();
	observe_end_all_jobs(dev, NULL);
	npu_pmu_device_unregister(dev->npu);
	observe_pool_destroy(dev);
	for (i = 0; i < OBSERVE_MAX_CORES; i++)
		put_device(dev->members[i]);
	put_device(dev->parent);
	kvfree(dev);
}

/* With NULL, finds a free slot. */
static struct device **find_member(struct observe_device *dev, const struct device *hardware)
{
	unsigned int i;

	for (i = 0; i < OBSERVE_MAX_CORES; i++)
		if (READ_ONCE(dev->members[i]) == hardware)
			return &dev->members[i];
	return NULL;
}

/* Under RCU, or our mutex. */
struct observe_device *observe_find_by_member(const struct device *hardware)
{
	struct observe_device *dev;

	list_for_each_entry_rcu(dev, &observe_devices, node, lockdep_is_held(&devices_mutex))
		if (find_member(dev, hardware))
			return dev;
	return NULL;
}

static struct observe_device *find_other_cores(const struct observe_driver *driver)
{
	struct observe_device *dev;

	list_for_each_entry(dev, &observe_devices, node)
		if (driver->model == OBSERVE_CORES && dev->driver == driver &&
		    find_member(dev, NULL))
			return dev;
	return NULL;
}

/* Where the engine is known from the start, it is listed from the start. */
static void add_first_lane(struct observe_device *dev, struct device *hardware)
{
	raw_spin_lock_irq(&dev->lock);
	if (dev->driver->model == OBSERVE_CORES)
		observe_get_lane(dev, hardware, dev_name(hardware));
	else if (dev->driver->model == OBSERVE_EMITTED_FENCES)
		observe_get_lane(dev, dev, "control");
	raw_spin_unlock_irq(&dev->lock);
}

static void add_member(struct device *hardware)
{
	const struct observe_driver *driver = observe_find_driver(hardware->driver->name);
	struct observe_device *dev;

	if (observe_find_by_member(hardware))
		return;

	dev = find_other_cores(driver) ?: create(driver, hardware);
	if (!dev) {
		dev_warn(hardware, "npu_pmu_observe: cannot observe this device\n");
		return;
	}
	add_first_lane(dev, hardware);
	WRITE_ONCE(*find_member(dev, NULL), get_device(hardware));
	if (dev->parent == hardware)
		observe_set_leaving(dev, false);
}

/* After the probe has succeeded. */
static void note_private_data(struct device *hardware)
{
	struct observe_device *dev = observe_find_by_member(hardware);
	struct drm_device *drm;

	if (!dev || !is_virtio(hardware))
		return;
	drm = container_of(hardware, struct virtio_device, dev)->priv;
	if (drm)
		WRITE_ONCE(dev->private_data, (unsigned long)drm->dev_private);
}

static void remove_member(struct device *hardware)
{
	struct observe_device *dev = observe_find_by_member(hardware);

	if (!dev)
		return;
	WRITE_ONCE(*find_member(dev, hardware), NULL);
	if (!memchr_inv(dev->members, 0, sizeof(dev->members))) {
		destroy(dev);
	} else {
		/* A core's scheduler may end without a word about its last job. */
		synchronize_rcu();
		observe_end_all_jobs(dev, hardware);
	}
	put_device(hardware);
}

struct watched_bus {
	struct notifier_block notifier;
	/* A struct bus_type, which only newer kernels take as const. */
	void *bus;
};

static struct watched_bus platform_watch, pci_watch, virtio_watch;

static int watch_bus(struct watched_bus *watch, const struct bus_type *bus);

/* The virtio bus is not exported, so it is taken from the first device that we meet on it. */
static const struct bus_type *virtio_bus;

static void watch_virtio(struct work_struct *work)
{
	/* Keeps the bus registered, if it is in a module. */
	if (virtio_watch.bus || !symbol_get(virtio_check_driver_offered_feature))
		return;
	if (watch_bus(&virtio_watch, virtio_bus))
		symbol_put(virtio_check_driver_offered_feature);
}

static DECLARE_WORK(virtio_work, watch_virtio);

static int note_virtio_child(struct device *child, void *unused)
{
	if (!is_virtio(child))
		return 0;
	WRITE_ONCE(virtio_bus, child->bus);
	schedule_work(&virtio_work);
	return 1;
}

static bool is_member(const struct device *hardware)
{
	bool found;

	rcu_read_lock();
	found = observe_find_by_member(hardware);
	rcu_read_unlock();
	return found;
}

/* The driver may cut the power while a job of its own is still running. */
static void stop_counters(const struct device *hardware)
{
	struct observe_device *dev;

	rcu_read_lock();
	dev = observe_find_by_member(hardware);
	if (dev && dev->parent == hardware)
		observe_set_leaving(dev, true);
	rcu_read_unlock();
}

/* Under the lock of the device. Those of other drivers must not wait for our mutex. */
static int bus_changed(struct notifier_block *block, unsigned long action, void *data)
{
	bool bound = action == BUS_NOTIFY_BIND_DRIVER || action == BUS_NOTIFY_BOUND_DRIVER;
	bool unbound = action == BUS_NOTIFY_UNBOUND_DRIVER || action == BUS_NOTIFY_DRIVER_NOT_BOUND;
	struct device *hardware = data;

	if (bound && observe_find_driver(hardware->driver->name)) {
		mutex_lock(&devices_mutex);
		/* A patched driver shows itself only during its probe. */
		if (npu_pmu_driver_reports(hardware))
			remove_member(hardware);
		else
			add_member(hardware);
		if (action == BUS_NOTIFY_BOUND_DRIVER)
			note_private_data(hardware);
		mutex_unlock(&devices_mutex);
	} else if (action == BUS_NOTIFY_UNBIND_DRIVER) {
		stop_counters(hardware);
	} else if (unbound && is_member(hardware)) {
		mutex_lock(&devices_mutex);
		remove_member(hardware);
		mutex_unlock(&devices_mutex);
	}

	if (action == BUS_NOTIFY_BOUND_DRIVER && !READ_ONCE(virtio_watch.bus))
		device_for_each_child(hardware, NULL, note_virtio_child);
	return NOTIFY_DONE;
}

static int consider(struct device *hardware, void *unused)
{
	device_lock(hardware);
	if (hardware->driver)
		bus_changed(NULL, BUS_NOTIFY_BOUND_DRIVER, hardware);
	device_unlock(hardware);
	return 0;
}

static int watch_bus(struct watched_bus *watch, const struct bus_type *bus)
{
	int err;

	watch->notifier.notifier_call = bus_changed;
	err = bus_register_notifier((void *)bus, &watch->notifier);
	if (err)
		return err;
	WRITE_ONCE(watch->bus, (void *)bus);
	return bus_for_each_dev(watch->bus, NULL, NULL, consider);
}

static void unwatch_bus(struct watched_bus *watch)
{
	if (watch->bus)
		bus_unregister_notifier(watch->bus, &watch->notifier);
}

/* Call observe_devices_exit() even if this fails. */
int observe_devices_init(void)
{
	int err = watch_bus(&platform_watch, &platform_bus_type);

#ifdef CONFIG_PCI
	err = err ?: watch_bus(&pci_watch, &pci_bus_type);
#endif
	flush_work(&virtio_work);
	return err;
}

/* With the probes detached, since from here on a driver can be unloaded unnoticed. */
void observe_devices_exit(void)
{
	unwatch_bus(&platform_watch);
	unwatch_bus(&pci_watch);
	cancel_work_sync(&virtio_work);
	unwatch_bus(&virtio_watch);
	if (virtio_watch.bus)
		symbol_put(virtio_check_driver_offered_feature);

	while (!list_empty(&observe_devices))
		destroy(list_first_entry(&observe_devices, struct observe_device, node));
}
