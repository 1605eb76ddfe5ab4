// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which devices to observe. A device whose jobs we could not see would look idle for ever, so a
 * driver's name is never enough: it must use the kernel's own scheduler, or have what its probes
 * attach to. Any other is left to npustat's sampling.
 */
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/virtio_config.h>
#include <linux/xarray.h>

#include "observe/observe.h"

struct watched_bus {
	struct notifier_block notifier;
	/* A struct bus_type, which only newer kernels take as const. */
	void *bus;
};

static struct watched_bus platform_watch, pci_watch, virtio_watch;
/* The virtio bus is not exported, so it is taken from the first device that we meet on it. */
static const struct bus_type *virtio_bus;

/* Under observe_mutex. Devices, by address and with references, not to be considered again. */
static DEFINE_XARRAY(declined);
static bool exiting;
/* Whether all buses are watched, and the module is not going. */
static bool ready;
/* A device whose scheduler has a job, and that we do not observe; with a reference. */
static struct device *candidate;

static void update(struct work_struct *work);
static DECLARE_WORK(update_work, update);

static void queue_update(struct irq_work *work)
{
	schedule_work(&update_work);
}

static struct irq_work update_kick = IRQ_WORK_INIT_HARD(queue_update);

static bool is_declined(const struct device *hardware)
{
	return xa_load(&declined, (unsigned long)hardware);
}

static void decline(struct device *hardware)
{
	if (xa_insert(&declined, (unsigned long)hardware, get_device(hardware), GFP_KERNEL))
		put_device(hardware);
}

static int is_drm_node(struct device *child, void *unused)
{
	return child->class &&
	       (!strcmp(child->class->name, "drm") || !strcmp(child->class->name, "accel"));
}

/* Before any job has shown it: the row by which to observe a bound device, or NULL. */
static const struct observe_driver *recognise(struct device *hardware, bool probed)
{
	const struct observe_driver *driver = observe_find_driver(hardware);
	struct module *owner = hardware->driver->owner;

	if (driver && observe_has_scheduler(driver) && !observe_uses_scheduler(owner, true)) {
		if (probed)
			dev_info(hardware, "npu_pmu_observe: not on the kernel's own scheduler\n");
		return NULL;
	}
	if (driver)
		return driver;
	if (probed && device_for_each_child(hardware, NULL, is_drm_node) &&
	    observe_uses_scheduler(owner, false) && !observe_is_part_of_listed(hardware))
		return &observe_unlisted_driver;
	return NULL;
}

/* Under the device's lock. Returns whether it is observed. */
static bool claim(const struct observe_driver *driver, struct device *hardware, bool probed)
{
	int err = -EALREADY;

	mutex_lock(&observe_mutex);
	/* A patched driver shows itself only during its probe. */
	if (npu_pmu_driver_reports(hardware))
		observe_remove_member(hardware);
	else if (!exiting && !is_declined(hardware))
		err = observe_add_member(driver, hardware);
	if (!err && probed)
		observe_member_bound(hardware);
	mutex_unlock(&observe_mutex);

	if (err && err != -EALREADY && probed)
		dev_info(hardware, "npu_pmu_observe: cannot follow its jobs: %d\n", err);
	if (!err && probed && driver->back_end)
		schedule_work(&update_work);
	return !err;
}

static void release(struct device *hardware)
{
	mutex_lock(&observe_mutex);
	observe_remove_member(hardware);
	put_device(xa_erase(&declined, (unsigned long)hardware));
	mutex_unlock(&observe_mutex);
	schedule_work(&update_work);
}

/* For a scheduler's job on a device that we do not observe. Those until it is claimed are lost. */
void observe_consider(struct device *hardware)
{
	if (!READ_ONCE(ready) || READ_ONCE(candidate) || is_declined(hardware))
		return;
	if (cmpxchg(&candidate, NULL, get_device(hardware)))
		put_device(hardware);
	else
		irq_work_queue(&update_kick);
}

/* On any other bus, we would not hear of its removal. */
static bool is_on_watched_bus(const struct device *hardware)
{
	return hardware->bus &&
	       (hardware->bus == platform_watch.bus || hardware->bus == pci_watch.bus ||
		hardware->bus == virtio_watch.bus);
}

static void claim_candidate(void)
{
	struct device *hardware = READ_ONCE(candidate);
	const struct observe_driver *driver;
	bool claimed = false;

	if (!hardware)
		return;
	device_lock(hardware);
	if (hardware->driver && is_on_watched_bus(hardware)) {
		driver = observe_find_driver(hardware);
		if (!driver || !observe_has_scheduler(driver))
			driver = &observe_unlisted_driver;
		if (driver != &observe_unlisted_driver || !observe_is_part_of_listed(hardware))
			claimed = claim(driver, hardware, true);
	}
	if (!claimed) {
		mutex_lock(&observe_mutex);
		decline(hardware);
		mutex_unlock(&observe_mutex);
	}
	device_unlock(hardware);
	WRITE_ONCE(candidate, NULL);
	put_device(hardware);
}

/* For a driver whose structures are not as we expect. Its device will be sampled. */
void observe_give_up(struct observe_device *dev, const char *mismatch)
{
	if (!cmpxchg(&dev->mismatch, NULL, mismatch))
		irq_work_queue(&update_kick);
}

static void drop_mismatched(void)
{
	struct observe_device *dev, *next;

	mutex_lock(&observe_mutex);
	list_for_each_entry_safe(dev, next, &observe_devices, node) {
		if (!READ_ONCE(dev->mismatch))
			continue;
		dev_warn(dev->parent, "npu_pmu_observe: no longer following its jobs: %s\n",
			 dev->mismatch);
		decline(dev->parent);
		observe_destroy(dev);
	}
	mutex_unlock(&observe_mutex);
}

static void update(struct work_struct *work)
{
	claim_candidate();
	drop_mismatched();
	observe_update_back_ends();
}

static int watch_bus(struct watched_bus *watch, const struct bus_type *bus);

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
	if (!observe_is_virtio(child))
		return 0;
	WRITE_ONCE(virtio_bus, child->bus);
	schedule_work(&virtio_work);
	return 1;
}

static bool is_known(const struct device *hardware)
{
	bool found;

	rcu_read_lock();
	found = observe_find_by_member(hardware);
	rcu_read_unlock();
	return found || is_declined(hardware);
}

/* Under the lock of the device. Those of other drivers must not wait for our mutex. */
static int bus_changed(struct notifier_block *block, unsigned long action, void *data)
{
	bool probed = action == BUS_NOTIFY_BOUND_DRIVER;
	const struct observe_driver *driver;
	struct device *hardware = data;

	switch (action) {
	case BUS_NOTIFY_BIND_DRIVER:
	case BUS_NOTIFY_BOUND_DRIVER:
		driver = recognise(hardware, probed);
		if (driver)
			claim(driver, hardware, probed);
		break;
	case BUS_NOTIFY_UNBIND_DRIVER:
		if (!is_known(hardware))
			break;
		mutex_lock(&observe_mutex);
		observe_member_unbinding(hardware);
		mutex_unlock(&observe_mutex);
		break;
	case BUS_NOTIFY_UNBOUND_DRIVER:
	case BUS_NOTIFY_DRIVER_NOT_BOUND:
		if (is_known(hardware))
			release(hardware);
		break;
	}

	if (probed && !READ_ONCE(virtio_watch.bus))
		device_for_each_child(hardware, NULL, note_virtio_child);
	return NOTIFY_DONE;
}

static int look_at(struct device *hardware, void *unused)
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
	return bus_for_each_dev(watch->bus, NULL, NULL, look_at);
}

static void unwatch_bus(struct watched_bus *watch)
{
	if (watch->bus)
		bus_unregister_notifier(watch->bus, &watch->notifier);
}

/* Returns with the back ends loaded. Call observe_claims_exit() even if it fails. */
int observe_claims_init(void)
{
	int err = watch_bus(&platform_watch, &platform_bus_type);

#ifdef CONFIG_PCI
	err = err ?: watch_bus(&pci_watch, &pci_bus_type);
#endif
	flush_work(&virtio_work);
	flush_work(&update_work);
	WRITE_ONCE(ready, true);
	return err;
}

/* The devices go while the buses are watched, so that no driver can be unloaded unnoticed. */
void observe_claims_exit(void)
{
	struct device *hardware;
	unsigned long index;

	WRITE_ONCE(ready, false);
	mutex_lock(&observe_mutex);
	exiting = true;
	while (!list_empty(&observe_devices))
		observe_destroy(list_first_entry(&observe_devices, struct observe_device, node));
	mutex_unlock(&observe_mutex);

	unwatch_bus(&platform_watch);
	unwatch_bus(&pci_watch);
	cancel_work_sync(&virtio_work);
	unwatch_bus(&virtio_watch);
	if (virtio_watch.bus)
		symbol_put(virtio_check_driver_offered_feature);

	/* No probe can ask for another update, and the last one takes the back ends' devices. */
	synchronize_rcu();
	irq_work_sync(&update_kick);
	schedule_work(&update_work);
	flush_work(&update_work);
	xa_for_each(&declined, index, hardware)
		put_device(hardware);
	xa_destroy(&declined);
}
