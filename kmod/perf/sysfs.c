// SPDX-License-Identifier: GPL-2.0-only
/* The format and events directories from which perf learns what the PMUs offer. */
#include <linux/device.h>
#include <linux/slab.h>

#include "perf/pmu.h"

PMU_FORMAT_ATTR(event, "config:0-15");
PMU_FORMAT_ATTR(dev, "config:16-31");
PMU_FORMAT_ATTR(class, "config:32-39");

static struct attribute *task_format_attrs[] = {
	&format_attr_event.attr,
	&format_attr_dev.attr,
	&format_attr_class.attr,
	NULL,
};

const struct attribute_group npu_task_format_group = {
	.name = "format",
	.attrs = task_format_attrs,
};

static struct attribute *device_format_attrs[] = {
	&format_attr_event.attr,
	NULL,
};

const struct attribute_group npu_device_format_group = {
	.name = "format",
	.attrs = device_format_attrs,
};

static struct attribute *no_attrs[] = { NULL };

const struct attribute_group npu_events_group = {
	.name = "events",
	.attrs = no_attrs,
};

/* Files are kept by event id. No event has id 0, so that is the key of the second name. */
#define ALIAS_KEY 0

struct event_file {
	const struct npu_event *event;
	struct device_attribute config;
	struct device_attribute unit;
	char unit_name[NPU_PMU_EVENT_NAME_SIZE + sizeof(".unit")];
};

static ssize_t config_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct event_file *file = container_of(attr, struct event_file, config);

	return sysfs_emit(buf, "event=%#x\n", file->event->id);
}

static ssize_t unit_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct event_file *file = container_of(attr, struct event_file, unit);

	return sysfs_emit(buf, "%s\n", file->event->unit);
}

static void remove_file(struct npu_event_files *files, unsigned long key)
{
	struct event_file *file = xa_erase(&files->by_key, key);
	struct kobject *kobj = &files->pmu->dev->kobj;

	if (!file)
		return;
	sysfs_remove_file_from_group(kobj, &file->config.attr, npu_events_group.name);
	sysfs_remove_file_from_group(kobj, &file->unit.attr, npu_events_group.name);
	kfree(file);
}

static int add_file(struct npu_event_files *files, unsigned long key)
{
	struct kobject *kobj = &files->pmu->dev->kobj;
	struct event_file *file;
	const char *name;
	int err;

	if (xa_load(&files->by_key, key))
		return 0;

	file = kzalloc(sizeof(*file), GFP_KERNEL);
	if (!file)
		return -ENOMEM;
	file->event = npu_event_find(key == ALIAS_KEY ? NPU_PMU_EVENT_CYCLES : key);
	name = key == ALIAS_KEY ? NPU_CYCLES_ALIAS : file->event->name;
	snprintf(file->unit_name, sizeof(file->unit_name), "%s.unit", name);

	file->config = (struct device_attribute)__ATTR_RO(config);
	file->config.attr.name = name;
	sysfs_attr_init(&file->config.attr);
	file->unit = (struct device_attribute)__ATTR_RO(unit);
	file->unit.attr.name = file->unit_name;
	sysfs_attr_init(&file->unit.attr);

	err = xa_insert(&files->by_key, key, file, GFP_KERNEL);
	if (err) {
		kfree(file);
		return err;
	}

	/* The unit first, so that perf never sees the event without it. */
	err = sysfs_add_file_to_group(kobj, &file->unit.attr, npu_events_group.name);
	err = err ?: sysfs_add_file_to_group(kobj, &file->config.attr, npu_events_group.name);
	if (err)
		remove_file(files, key);
	return err;
}

void npu_event_files_init(struct npu_event_files *files, struct pmu *pmu)
{
	files->pmu = pmu;
	xa_init(&files->by_key);
}

/*
 * Makes the directory list the events in @ids and no others. Cycles go by their
 * second name, and by "cycles" itself only with @plain_cycles.
 */
int npu_event_files_set(struct npu_event_files *files, const unsigned long *ids, bool plain_cycles)
{
	unsigned int key;
	bool listed;
	int err = 0;

	for (key = 0; key < NPU_MAX_EVENT_IDS; key++) {
		if (key == NPU_PMU_EVENT_CYCLES)
			listed = plain_cycles;
		else
			listed = test_bit(key == ALIAS_KEY ? NPU_PMU_EVENT_CYCLES : key, ids);

		if (listed)
			err = add_file(files, key) ?: err;
		else
			remove_file(files, key);
	}
	return err;
}

void npu_event_files_clear(struct npu_event_files *files)
{
	DECLARE_BITMAP(none, NPU_MAX_EVENT_IDS) = {};

	npu_event_files_set(files, none, false);
}

/* Sets the bits of the events that @dev offers. */
void npu_mark_offered(struct npu_device *dev, unsigned long *ids)
{
	unsigned int id;

	for (id = 1; npu_event_find(id); id++)
		if (npu_device_offers(dev, id))
			__set_bit(id, ids);
}
