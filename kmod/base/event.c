// SPDX-License-Identifier: GPL-2.0-only
/* The table of event names, which gives a name one id on all devices. */
#include <linux/err.h>
#include <linux/mutex.h>
#include <linux/printk.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "base/event.h"

static const struct npu_event builtin[] = {
	{ NPU_PMU_EVENT_JOBS, "jobs", "jobs" },
	{ NPU_PMU_EVENT_BUSY_NS, "busy_ns", "ns" },
	{ NPU_PMU_EVENT_QUEUE_NS, "queue_ns", "ns" },
	{ NPU_PMU_EVENT_CYCLES, "cycles", "cycles" },
};

static DEFINE_MUTEX(events_mutex);
static const struct npu_event *events[NPU_MAX_EVENT_IDS] = {
	NULL, &builtin[0], &builtin[1], &builtin[2], &builtin[3],
};

/* Lockless. Returns NULL for an id that has not been given out. */
const struct npu_event *npu_event_find(unsigned int id)
{
	if (id >= NPU_MAX_EVENT_IDS)
		return NULL;
	/* Pairs with the release in add_event(). */
	return smp_load_acquire(&events[id]);
}

static const struct npu_event *add_event(unsigned int id, const struct npu_pmu_event *desc)
{
	struct npu_event *event = kzalloc(sizeof(*event), GFP_KERNEL);

	if (!event)
		return ERR_PTR(-ENOMEM);
	event->id = id;
	strscpy(event->name, desc->name, sizeof(event->name));
	strscpy(event->unit, desc->unit, sizeof(event->unit));
	/* Pairs with the acquire in npu_event_find(). */
	smp_store_release(&events[id], event);
	return event;
}

/* Returns the entry for a bank's event, making it if the name is new. */
const struct npu_event *npu_event_intern(const struct npu_pmu_event *desc)
{
	const struct npu_event *event;
	unsigned int id;

	if (!desc->name || !desc->unit || !desc->description ||
	    !npu_pmu_event_name_is_valid(desc->name) || strlen(desc->unit) >= NPU_PMU_UNIT_SIZE ||
	    strlen(desc->description) > NPU_PMU_MAX_DESCRIPTION) {
		pr_err("event \"%s\" has a bad name, unit or description\n", desc->name ?: "");
		return ERR_PTR(-EINVAL);
	}

	mutex_lock(&events_mutex);
	for (id = 1; id < NPU_MAX_EVENT_IDS && events[id]; id++)
		if (!strcmp(events[id]->name, desc->name))
			break;

	if (id == NPU_MAX_EVENT_IDS) {
		pr_err("more than %u event names\n", NPU_MAX_EVENT_IDS - 1);
		event = ERR_PTR(-ENOSPC);
	} else if (!events[id]) {
		event = add_event(id, desc);
	} else if (strcmp(events[id]->unit, desc->unit)) {
		pr_err("event \"%s\" already has another unit\n", desc->name);
		event = ERR_PTR(-EEXIST);
	} else {
		event = events[id];
	}
	mutex_unlock(&events_mutex);
	return event;
}

void npu_events_exit(void)
{
	unsigned int id;

	for (id = ARRAY_SIZE(builtin) + 1; id < NPU_MAX_EVENT_IDS; id++)
		kfree(events[id]);
}
