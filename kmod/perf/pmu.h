/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_PERF_PMU_H
#define _NPU_PERF_PMU_H

#include <linux/perf_event.h>
#include <linux/xarray.h>

#include "api/meter.h"

/* The fields of attr.config. sysfs.c tells perf the same. */
#define NPU_CONFIG_EVENT GENMASK_ULL(15, 0)
#define NPU_CONFIG_DEV	 GENMASK_ULL(31, 16)
#define NPU_CONFIG_CLASS GENMASK_ULL(39, 32)

/* A process that has events open, and the ids of all that it has opened since it had none. */
struct npu_opener {
	struct hlist_node node;
	const struct pid *tgid;
	unsigned int nr_accounts;
	DECLARE_BITMAP(ids, NPU_MAX_EVENT_IDS);
};

/*
 * The meter behind an event that was opened and all that inherit from it. Jobs
 * keep it after the event has been closed.
 */
struct npu_account {
	struct npu_meter meter;
	struct npu_viewer viewer;
	struct npu_opener *opener;
	/* The event that was opened; NULL once it is closed. perf frees events by RCU. */
	struct perf_event __rcu *root;
	/* NULL unless the event samples. */
	struct npu_sampler *sampler;
	/* Its place in the group. */
	unsigned int member;
	/* The jiffy in which the times were last nudged. */
	unsigned long nudged;
	/* The last work that it was credited with was not counted at all. */
	bool missing;
	/* The task that the event was opened on, if any; and whether perf starts that command. */
	pid_t pid, tgid;
	bool command;

	/* For a fixed group: what was measured and in what time, and time not yet made up. */
	raw_spinlock_t estimate_lock;
	u64 measured, measured_ns, missed_ns;
	/* What has been added to its time enabled, to show that it is not exact. */
	atomic64_t mark_ns;
};

/* account.c */
int npu_perf_check_attr(struct perf_event *event, u64 config_fields);
struct npu_account *npu_account_open(struct perf_event *event, const struct npu_selector *selector,
				     u32 rights);
void npu_account_close(struct npu_account *account);
void npu_account_check_siblings(struct npu_account *account, struct perf_event *event);

/* publish.c */
enum npu_meter_scope npu_event_scope(const struct perf_event *event);
u64 npu_event_id(const struct perf_event *event);
bool npu_event_is_read_by_perf(struct perf_event *event);
bool npu_events_are_alike(const struct perf_event *one, const struct perf_event *other);
void npu_publish_credit(struct npu_meter *meter, u64 value, u64 wanted_ns, u64 counted_ns);
void npu_publish_unfinished(struct npu_account *account, struct perf_event *event);
void npu_publish_drained(struct npu_meter *meter);
void npu_publish_nudge(struct npu_account *account, struct perf_event *event, bool about_to_read);
void npu_publish_times(struct npu_account *account, struct perf_event *event);
void npu_publish_times_at_del(struct npu_account *account, struct perf_event *event);

/* sysfs.c */
extern const struct attribute_group npu_task_format_group;
extern const struct attribute_group npu_device_format_group;
extern const struct attribute_group npu_events_group;

/* The files in a PMU's events directory. Under npu_devices_mutex. */
struct npu_event_files {
	struct pmu *pmu;
	struct xarray by_key;
};

void npu_event_files_init(struct npu_event_files *files, struct pmu *pmu);
int npu_event_files_set(struct npu_event_files *files, const unsigned long *ids, bool plain_cycles);
void npu_event_files_clear(struct npu_event_files *files);
void npu_mark_offered(struct npu_device *dev, unsigned long *ids);

/* perf calls start and stop only to retune sampling, which sampler.c does for itself. */
static inline void npu_pmu_nop(struct perf_event *event, int flags)
{
}

int npu_task_pmu_init(void);
void npu_task_pmu_exit(void);
int npu_device_pmus_init(void);
void npu_device_pmus_exit(void);

#endif /* _NPU_PERF_PMU_H */
