/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_METER_H
#define _NPU_CORE_METER_H

#include <linux/llist.h>
#include <linux/percpu.h>
#include <linux/refcount.h>

#include "core/device.h"

#define NPU_GROUP_SIZE 40

/* What a job that cannot be followed is taken to last, when there is nothing to go by. */
#define NPU_DEFAULT_JOB_NS NSEC_PER_MSEC

/* Events that are on counters together or not at all. Read without locks. */
struct npu_group {
	struct npu_selector selector;
	/* Event ids; 0 where a member has left. */
	u16 ids[NPU_GROUP_SIZE];
	unsigned int nr_ids;
	/* Its owner cannot scale an estimate, so it does not rotate. Never cleared. */
	bool fixed;
};

struct npu_meter;

struct npu_meter_ops {
	/* Called under RCU with interrupts off, and for several devices at once. */
	void (*credit)(struct npu_meter *meter, u64 value, u64 wanted_ns, u64 counted_ns);
	/* Called from a worker, when neither its maker nor any job holds the meter. */
	void (*release)(struct npu_meter *meter);
	/* Called like ->credit(), when the last job in flight ends while @unfinished_ns is set. */
	void (*drained)(struct npu_meter *meter);

	/*
	 * A meter that samples has these too. The first is called in the submitter, under RCU
	 * alone, and numbers the place that submitted the job. It returns 0 for none, and that
	 * is not put. The others are called like ->credit().
	 */
	u8 (*site_get)(struct npu_meter *meter, const struct npu_pmu_job *job, bool with_stack);
	void (*site_add)(struct npu_meter *meter, u8 site, u64 value);
	void (*site_put)(struct npu_meter *meter, u8 site);
};

/*
 * A watcher of one event that is credited as the work runs. It follows either
 * the jobs submitted on a CPU while it is armed there, or a whole device.
 */
struct npu_meter {
	const struct npu_meter_ops *ops;
	struct npu_group *group;
	u16 id;
	const struct npu_viewer *viewer;

	/* It has been armed with a device to count on. Never cleared. */
	bool had_device;
	atomic_t nr_in_flight;
	/* Jobs that have ended. Devices race for it, so it is only good for estimates. */
	u64 nr_ended;
	/* What its maker has guessed that the jobs in flight have yet to run for. */
	atomic64_t unfinished_ns;

	refcount_t ref;
	struct llist_node release_node;
	/* On dev->meters, under dev->lock. */
	struct list_head device_node;
};

/* Why a meter is armed on a CPU. */
enum npu_meter_scope {
	NPU_SCOPE_TASK,
	NPU_SCOPE_CGROUP,
	NPU_SCOPE_CPU,
};

/* One meter may be armed on many CPUs, each time through a link of its own. */
struct npu_meter_link {
	struct list_head node;
	struct npu_meter *meter;
	/* Empty unless its group was fixed when it was armed. */
	struct list_head fixed_node;
	enum npu_meter_scope scope;
	/* It could not be given its counters, so it only learns what it misses. */
	bool left_out;
};

DECLARE_PER_CPU(unsigned int, npu_nr_armed_meters);

/* Returns the first member's id at or after *@place, and moves past it; 0 at the end. */
static __always_inline unsigned int npu_group_next(const struct npu_group *group,
						   unsigned int *place)
{
	unsigned int id = 0;

	while (!id && *place < READ_ONCE(group->nr_ids))
		id = READ_ONCE(group->ids[(*place)++]);
	return id;
}

#define npu_for_each_group_id(id, group) \
	for (unsigned int __place = 0; ((id) = npu_group_next(group, &__place));)

void npu_meter_init(struct npu_meter *meter, const struct npu_meter_ops *ops,
		    const struct npu_viewer *viewer, struct npu_group *group, unsigned int id);
void npu_meter_put(struct npu_meter *meter);

/* With interrupts off. */
int npu_meter_arm(struct npu_meter_link *link, enum npu_meter_scope scope);
void npu_meter_disarm(struct npu_meter_link *link);
void npu_meter_attach(struct npu_meter *meter, struct npu_device *dev);
void npu_meter_detach(struct npu_meter *meter, struct npu_device *dev);

bool npu_group_fits(const struct npu_group *group);
bool npu_group_may_wait(const struct npu_group *group, const unsigned long *rival_ids);
bool npu_meter_sees_all_work(const struct npu_meter *meter);

/* Under dev->lock. */
u64 npu_typical_job_ns(const struct npu_context *ctx);
void npu_meters_follow_job(struct npu_pmu_job *job, const struct npu_owner *owner, bool internal);
void __cold npu_meters_look_again(struct npu_pmu_job *job);
void npu_meters_leave_job(struct npu_pmu_job *job);

static __always_inline bool npu_meters_armed_here(void)
{
	return __this_cpu_read(npu_nr_armed_meters);
}

/* What each meter of a job that has some may see of it now: an enum npu_sight. */
static __always_inline const u8 *npu_meters_sights(struct npu_pmu_job *job)
{
	if (unlikely(job->policy_generation != npu_current_policy()->generation))
		npu_meters_look_again(job);
	return job->sights;
}

/* In the submitter, under RCU, before the job can start. */
void npu_meters_find_sites(struct npu_pmu_job *job);

int npu_meters_init(void);
void npu_meters_exit(void);

#endif /* _NPU_CORE_METER_H */
