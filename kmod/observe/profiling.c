// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "profiling" file in sysfs, without which panfrost and panthor count nothing. It is on
 * while a watcher asks, and then put back, unless an administrator has changed it meanwhile.
 */
#include <linux/gfp.h>

#include "observe/observe.h"

static struct device_attribute *find_file(const struct device_driver *driver)
{
	const struct attribute_group *const *group;
	struct device_attribute *file;
	struct attribute **attribute;

	for (group = driver->dev_groups; group && *group; group++) {
		for (attribute = (*group)->attrs; attribute && *attribute; attribute++) {
			file = container_of(*attribute, struct device_attribute, attr);
			if (!strcmp(file->attr.name, "profiling") && file->show && file->store)
				return file;
		}
	}
	return NULL;
}

static bool read_file(struct observe_device *dev, char *value)
{
	/* sysfs_emit() insists on a whole page. */
	char *page = (char *)get_zeroed_page(GFP_KERNEL);
	bool read = page && dev->switch_file->show(dev->parent, dev->switch_file, page) > 0 &&
		    strscpy(value, page, sizeof(dev->switch_was)) > 0;

	free_page((unsigned long)page);
	return read;
}

static bool write_file(struct observe_device *dev, const char *value)
{
	return dev->switch_file->store(dev->parent, dev->switch_file, value, strlen(value)) > 0;
}

static void set_switch(struct observe_device *dev, bool on)
{
	const char *needed = dev->driver->profiling;
	char value[sizeof(dev->switch_was)];

	if (on == dev->switched_on)
		return;
	if (on)
		on = read_file(dev, dev->switch_was) && write_file(dev, needed);
	else if (!read_file(dev, value) || sysfs_streq(value, needed))
		write_file(dev, dev->switch_was);
	WRITE_ONCE(dev->switched_on, on);
}

/* It gives a back end only counts, but a driver's own clock gives times too. */
static void follow_demand(struct observe_device *dev)
{
	enum npu_pmu_demand least = dev->driver->back_end ? NPU_PMU_DEMAND_COUNTS :
							    NPU_PMU_DEMAND_TIMES;

	if (dev->switch_file)
		set_switch(dev, dev->demand >= least);
}

void observe_set_demand(void *data, enum npu_pmu_demand demand)
{
	struct observe_device *dev = data;

	mutex_lock(&dev->switch_mutex);
	WRITE_ONCE(dev->demand, demand);
	follow_demand(dev);
	mutex_unlock(&dev->switch_mutex);
}

/* After the driver's probe. Returns whether it has the file. */
bool observe_switch_attach(struct observe_device *dev)
{
	struct device_attribute *file = find_file(dev->parent->driver);

	mutex_lock(&dev->switch_mutex);
	dev->switch_file = file;
	follow_demand(dev);
	mutex_unlock(&dev->switch_mutex);
	return file;
}

/* Before the driver's removal, or ours. */
void observe_switch_detach(struct observe_device *dev)
{
	mutex_lock(&dev->switch_mutex);
	if (dev->switch_file)
		set_switch(dev, false);
	dev->switch_file = NULL;
	mutex_unlock(&dev->switch_mutex);
}
