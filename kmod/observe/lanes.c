// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lanes: the engines of an observed device. A ring or a core keeps its lane. Where
 * clients have queues of their own, a queue borrows the first free lane for as
 * long as it has jobs, so there are as many engines as were ever in use at once.
 */
#include "observe/observe.h"

static bool lanes_are_borrowed(const struct observe_device *dev)
{
	return dev->driver->model == OBSERVE_QUEUES || dev->driver->model == OBSERVE_CREATED_FENCES;
}

struct observe_lane *observe_find_lane(struct observe_device *dev, const void *key)
{
	unsigned int i;

	for (i = 0; i < dev->nr_lanes; i++)
		if (dev->lanes[i].key == key)
			return &dev->lanes[i];
	return NULL;
}

static struct observe_lane *find_by_name(struct observe_device *dev, const char *name)
{
	unsigned int i;

	for (i = 0; i < dev->nr_lanes; i++)
		if (!strcmp(dev->lanes[i].name, name))
			return &dev->lanes[i];
	return NULL;
}

static struct observe_lane *add_lane(struct observe_device *dev, const char *name)
{
	struct observe_lane *lane = &dev->lanes[dev->nr_lanes];

	if (lanes_are_borrowed(dev) || !name || !name[0])
		snprintf(lane->name, sizeof(lane->name), "queue%u", dev->nr_lanes);
	else if (find_by_name(dev, name))
		snprintf(lane->name, sizeof(lane->name), "%.20s.%u", name, dev->nr_lanes);
	else
		strscpy(lane->name, name, sizeof(lane->name));
	npu_pmu_make_name_plain(lane->name);

	INIT_LIST_HEAD(&lane->handed);
	/* It cannot fail: the name is plain, and there are no more lanes than engines. */
	npu_pmu_engine_add(dev->npu, lane->name);
	dev->nr_lanes++;
	return lane;
}

/* For a driver that names its engines itself. Returns NULL if all lanes are taken. */
struct observe_lane *observe_named_lane(struct observe_device *dev, const char *name)
{
	struct observe_lane *lane = find_by_name(dev, name);

	if (!lane && dev->nr_lanes < NPU_PMU_MAX_ENGINES) {
		lane = add_lane(dev, name);
		lane->key = lane;
	}
	return lane;
}

/* With no @key, the first. Returns NULL if all lanes are taken. */
struct observe_lane *observe_get_lane(struct observe_device *dev, const void *key, const char *name)
{
	struct observe_lane *lane;

	lockdep_assert_held(&dev->lock);

	key = key ?: dev->lanes;
	lane = observe_find_lane(dev, key) ?: observe_find_lane(dev, NULL);
	if (!lane && dev->nr_lanes < NPU_PMU_MAX_ENGINES)
		lane = add_lane(dev, name);
	if (!lane)
		return NULL;

	lane->key = key;
	lane->nr_jobs++;
	return lane;
}

void observe_put_lane(struct observe_device *dev, struct observe_lane *lane)
{
	if (!--lane->nr_jobs && lanes_are_borrowed(dev))
		lane->key = NULL;
}
