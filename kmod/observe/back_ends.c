// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives each observed device whose counters we know a platform device, to which their back end
 * binds. It is asked for by its alias, so that modprobe's blacklist turns it off.
 */
#include <linux/kmod.h>
#include <linux/mod_devicetable.h>
#include <linux/platform_device.h>
#include <linux/slab.h>

#include <npu_pmu_platform.h>

#include "observe/observe.h"

struct back_end {
	struct list_head node;
	/* With a reference. */
	struct device *owner;
	/* An error pointer if it could not be made. That is not tried again. */
	struct platform_device *device;
};

static LIST_HEAD(back_ends);

static bool needs_back_end(const struct observe_device *dev)
{
	return dev && dev->driver->back_end && dev->can_count;
}

static bool has_back_end(const struct device *owner)
{
	struct back_end *back_end;

	list_for_each_entry(back_end, &back_ends, node)
		if (back_end->owner == owner)
			return true;
	return false;
}

static bool is_needed(const struct back_end *back_end)
{
	bool needed;

	mutex_lock(&observe_mutex);
	needed = needs_back_end(observe_find_by_member(back_end->owner));
	mutex_unlock(&observe_mutex);
	return needed;
}

/* Returns a device that lacks one, with a reference, or NULL. */
static struct device *find_lacking(const char **name)
{
	struct device *owner = NULL;
	struct observe_device *dev;

	mutex_lock(&observe_mutex);
	observe_for_each_device(dev) {
		if (needs_back_end(dev) && !has_back_end(dev->parent)) {
			owner = get_device(dev->parent);
			*name = dev->driver->back_end;
			break;
		}
	}
	mutex_unlock(&observe_mutex);
	return owner;
}

static bool add_one(void)
{
	struct npu_pmu_platform_data data = {};
	struct back_end *back_end;
	const char *name;

	data.owner = find_lacking(&name);
	back_end = data.owner ? kmalloc(sizeof(*back_end), GFP_KERNEL) : NULL;
	if (!back_end) {
		put_device(data.owner);
		return false;
	}

	back_end->owner = data.owner;
	back_end->device = platform_device_register_data(NULL, name, PLATFORM_DEVID_AUTO, &data,
							 sizeof(data));
	list_add(&back_end->node, &back_ends);
	request_module(PLATFORM_MODULE_PREFIX "%s", name);
	return true;
}

/* Not under our mutex, since it goes through the bus's notifiers, of which ours is one. */
void observe_update_back_ends(void)
{
	struct back_end *back_end, *next;

	list_for_each_entry_safe(back_end, next, &back_ends, node) {
		if (is_needed(back_end))
			continue;
		if (!IS_ERR(back_end->device))
			platform_device_unregister(back_end->device);
		put_device(back_end->owner);
		list_del(&back_end->node);
		kfree(back_end);
	}
	while (add_one())
		;
}
