/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lock order, outermost first:
 *
 *   npu_devices_mutex   the list of devices; adding and removing banks
 *   (perf's mutexes)
 *   npu_policy_mutex    changes to the policy; the list of viewers
 *   requests_mutex      what watchers ask of devices
 *   dev->mutex          the retiring and freeing of contexts
 *   spares_mutex        the making of spare contexts
 *   (a driver's locks; perf's context lock and the runqueue lock)
 *   bank->lock          raw; which device a bank is on
 *   dev->lock           raw; everything that a hook changes
 *   (a back end's raw locks; a ring's lock; the hrtimer base)
 *
 * Nothing nests inside listeners_mutex. docs/architecture.md gives the objects' lifetimes.
 */
#ifndef _NPU_CORE_DEVICE_H
#define _NPU_CORE_DEVICE_H

#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/notifier.h>
#include <linux/prandom.h>
#include <linux/rculist.h>
#include <linux/spinlock.h>

#include "core/context.h"

#define NPU_MAX_DEVICES 255
#define NPU_NEVER	U64_MAX

/* Runs one job at a time. */
struct npu_engine {
	struct npu_device *dev;
	char name[NPU_PMU_ENGINE_NAME_SIZE];
	unsigned int index;
	/* Its index, to a viewer that may not know what others are doing. */
	unsigned int alias;
	/* Its place in masks of engines. */
	u64 bit;
	struct npu_bank *bank;
	u64 busy_ns;

	/* The running job, and the CPU's and the engine's clocks when it was last charged. */
	struct npu_pmu_job *job;
	u64 charged_until;
	u64 charged_until_device;
	/* Device time in the span that is being charged, if jobs overlap on its bank. */
	u64 span_ns;
};

enum npu_power {
	/* The driver does not say: registers are safe only while a job runs. */
	NPU_POWER_UNKNOWN,
	NPU_POWER_AWAKE,
	NPU_POWER_SUSPENDED,
};

/* Which devices a watcher follows. Zero fields match all. */
struct npu_selector {
	u64 serial;
	enum npu_pmu_class class;
};

struct npu_device {
	struct list_head node;
	struct kref ref;
	/* Holds off the worker that retires and frees contexts. */
	struct mutex mutex;

	/* Constant. Numbers are reused after removal; serials never are. */
	char name[NPU_PMU_DEVICE_NAME_SIZE];
	unsigned int number;
	u64 serial;
	struct npu_pmu_device_desc desc;
	/* Copied from desc.parent, which may go before the last reference does. */
	char driver[32];
	char source[16];
	bool observed;
	char *sysfs_path;

	/* Under requests_mutex. */
	struct list_head request_node;
	enum npu_pmu_demand demand;

	/* Guards the rest. */
	raw_spinlock_t lock;
	enum npu_power power;
	bool resetting;
	struct npu_engine engines[NPU_PMU_MAX_ENGINES];
	unsigned int nr_engines;
	/* Masks of the engines with a job, and of those whose job has meters. */
	u64 running;
	u64 metered;
	/* Those of the running ones whose job has its counters, but has yet to start. */
	u64 preparing;
	/* Jobs in flight that have no context. */
	struct list_head stray_jobs;
	/* Changed under npu_devices_mutex and the lock; read under either, or RCU. */
	struct list_head banks;
	/* The one that new engines belong to, or NULL. */
	struct npu_bank *bank_of_all_engines;

	/*
	 * Counter events that any bank has offered. Entries are only added, under
	 * both mutexes and the lock. Totals and banks use the same indices.
	 */
	const struct npu_event *events[NPU_MAX_DEVICE_EVENTS];
	unsigned int nr_events;
	/* By event id: the index plus one, or 0. */
	u16 event_slots[NPU_MAX_EVENT_IDS];

	/* Meters of the whole device. */
	struct list_head meters;
	struct npu_totals totals;
	struct npu_totals unattributed;
	struct npu_contexts contexts;
	/* Snapshots so far, and the number of the one that is being taken, or 0. */
	u64 nr_snapshots;
	u64 open_snapshot;

	struct hrtimer tick;
	u64 tick_at;
	struct rnd_state random;
};

/* Notifier actions; the data is the device. Sent under npu_devices_mutex. */
enum npu_device_change {
	/* An error from a notifier fails the registration. */
	NPU_DEVICE_ADDED,
	/* It gained or lost a bank. */
	NPU_DEVICE_CHANGED,
	/* It is off the list already. May follow an ADDED that failed part-way. */
	NPU_DEVICE_REMOVED,
};

/* Serialises changes to the list of devices and to their banks. */
extern struct mutex npu_devices_mutex;
extern struct list_head npu_devices;
extern struct blocking_notifier_head npu_device_notifier;

/* In order of number. Under RCU or npu_devices_mutex. */
#define npu_for_each_device(dev) \
	list_for_each_entry_rcu(dev, &npu_devices, node, lockdep_is_held(&npu_devices_mutex))

static inline u64 npu_all_engines(const struct npu_device *dev)
{
	return dev->nr_engines ? GENMASK_ULL(dev->nr_engines - 1, 0) : 0;
}

/* Engines are only ever added, and a driver learns of one before it names it. */
static __always_inline bool npu_has_engine(const struct npu_device *dev, unsigned int engine)
{
	return !WARN_ON_ONCE(engine >= READ_ONCE(dev->nr_engines));
}

static __always_inline struct npu_engine *npu_pop_engine(struct npu_device *dev, u64 *mask)
{
	unsigned int index;

	if (!*mask)
		return NULL;
	index = __ffs64(*mask);
	*mask &= *mask - 1;
	return &dev->engines[index];
}

#define npu_for_each_engine(engine, dev, mask) \
	for (u64 __left = (mask); ((engine) = npu_pop_engine(dev, &__left));)

/* Watchers are reached through RCU. Having interrupts off is a read-side section: tell lockdep. */
static __always_inline unsigned long npu_device_lock(struct npu_device *dev) __acquires(&dev->lock)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->lock, flags);
	rcu_lock_acquire(&rcu_lock_map);
	return flags;
}

static __always_inline void npu_device_unlock(struct npu_device *dev, unsigned long flags)
	__releases(&dev->lock)
{
	rcu_lock_release(&rcu_lock_map);
	raw_spin_unlock_irqrestore(&dev->lock, flags);
}

static inline bool npu_selects(const struct npu_selector *selector, const struct npu_device *dev)
{
	return (!selector->serial || selector->serial == dev->serial) &&
	       (!selector->class || selector->class == dev->desc.class);
}

/* Returns the device's index for an event id, or -1. */
static inline int npu_event_index(const struct npu_device *dev, unsigned int id)
{
	return READ_ONCE(dev->event_slots[id]) - 1;
}

/* Returns the sums to change. Under dev->lock. */
static __always_inline struct npu_sums *npu_totals_open(struct npu_device *dev,
							struct npu_totals *totals)
{
	if (unlikely(dev->open_snapshot))
		npu_totals_save(dev, totals);
	return totals->sums;
}

/* Its source had no room to follow it, so its times are unknown. For a job that has ended. */
static inline bool npu_job_is_untimed(const struct npu_pmu_job *job)
{
	return job->status == -ENOBUFS && !job->start_ns;
}

/* The index of the job's engine, as @viewer may know it. Under dev->lock. */
static inline unsigned int npu_job_engine(const struct npu_pmu_job *job,
					  const struct npu_viewer *viewer)
{
	unsigned int alias = npu_job_is_untimed(job) ? 0 : READ_ONCE(job->engine->alias);

	if (likely(alias == job->engine->index))
		return alias;
	return npu_rights(viewer, job->device) & NPU_PMU_RIGHT_DEVICE ? job->engine->index : alias;
}

struct npu_device *npu_device_get_after(unsigned int number);
struct npu_device *npu_device_get(unsigned int number);
void npu_device_put(struct npu_device *dev);
bool npu_device_offers(struct npu_device *dev, unsigned int id);
bool npu_name_is_plain(const char *name, size_t size);

/* job.c */
void npu_jobs_abort_all(struct npu_device *dev);

#endif /* _NPU_CORE_DEVICE_H */
