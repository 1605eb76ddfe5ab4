// SPDX-License-Identifier: GPL-2.0-only
/* The list of devices, their memory and their locks. */
#include <linux/slab.h>

#include "model/device.h"

/* The outermost lock; device.h has the order. */
DEFINE_MUTEX(npu_devices_mutex);
LIST_HEAD(npu_devices);
struct npu_device __rcu *npu_device_table[NPU_MAX_DEVICES + 1];
BLOCKING_NOTIFIER_HEAD(npu_device_notifier);
DEFINE_PER_CPU(unsigned int, npu_lock_depth);

static struct npu_device *get_first(unsigned int lowest, unsigned int highest)
{
	struct npu_device *dev, *found = NULL;

	rcu_read_lock();
	npu_for_each_device(dev) {
		if (dev->number >= lowest && dev->number <= highest) {
			/* The registration's reference outlasts a grace period after unlisting. */
			kref_get(&dev->ref);
			found = dev;
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

/* Returns the registered device with that number and a reference on it, or NULL. */
struct npu_device *npu_device_get(unsigned int number)
{
	return get_first(number, number);
}

/* The same for the next higher number that is in use. */
struct npu_device *npu_device_get_after(unsigned int number)
{
	return get_first(number + 1, NPU_MAX_DEVICES);
}

static void release_device(struct kref *ref)
{
	struct npu_device *dev = container_of(ref, struct npu_device, ref);
	struct npu_domain *domain;
	unsigned int i;

	npu_for_each_domain(domain, dev)
		hrtimer_cancel(&domain->tick);
	for (i = 0; i < dev->nr_engines; i++)
		kfree(dev->engines[i].spare_tallies);
	npu_contexts_destroy(&dev->contexts);
	kfree(dev->sysfs_path);
	kvfree(dev);
}

/* May sleep. */
void npu_device_put(struct npu_device *dev)
{
	kref_put(&dev->ref, release_device);
}

/* The caller sets up the timers, and then the contexts, before it puts the device. */
struct npu_device *npu_device_alloc(void)
{
	struct npu_device *dev = kvzalloc(sizeof(*dev), GFP_KERNEL);
	struct npu_engine *engine;

	if (!dev)
		return NULL;
	kref_init(&dev->ref);
	raw_spin_lock_init(&dev->lock);
	INIT_LIST_HEAD(&dev->banks);
	INIT_LIST_HEAD(&dev->meters);

	npu_for_each_engine(engine, dev, U64_MAX) {
		engine->dev = dev;
		engine->domain = &engine->own_domain;
		engine->index = engine - dev->engines;
		engine->alias = engine->index;
		engine->bit = BIT_ULL(engine->index);
		raw_spin_lock_init(&engine->own_domain.lock);
		engine->own_domain.dev = dev;
	}
	return dev;
}

unsigned long npu_device_lock(struct npu_device *dev) __acquires(&dev->lock)
{
	unsigned long flags = npu_irq_save();
	struct npu_domain *domain;

	raw_spin_lock(&dev->lock);
	npu_for_each_domain(domain, dev) {
		raw_spin_lock_nest_lock(&domain->lock, &dev->lock);
		__release(&domain->lock);
		dev->nr_locked++;
	}
	return flags;
}

void npu_device_unlock(struct npu_device *dev, unsigned long flags) __releases(&dev->lock)
{
	while (dev->nr_locked) {
		__acquire(&domain->lock);
		raw_spin_unlock(&dev->engines[--dev->nr_locked].own_domain.lock);
	}
	raw_spin_unlock(&dev->lock);
	npu_irq_restore(flags);
}

/* Under npu_device_lock(). */
struct npu_times npu_device_times(const struct npu_device *dev)
{
	struct npu_times times = {};
	unsigned int i;

	for (i = 0; i < dev->nr_engines; i++) {
		npu_times_add(&times, &dev->engines[i].times);
		times.busy_ns += atomic64_read(&dev->engines[i].added_ns);
	}
	return times;
}
