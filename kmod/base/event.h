/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_BASE_EVENT_H
#define _NPU_BASE_EVENT_H

#include <npu_pmu_driver.h>

/* Distinct event names since the module was loaded, and on one device. */
#define NPU_MAX_EVENT_IDS     1024
#define NPU_MAX_DEVICE_EVENTS 256

#define NPU_CYCLES_ALIAS "active_cycles"

/* An event name. It is never changed, and is freed only with the module. */
struct npu_event {
	u16 id;
	char name[NPU_PMU_EVENT_NAME_SIZE];
	char unit[NPU_PMU_UNIT_SIZE];
};

/* Job events come from the hooks alone; all others need a counter. */
#define NPU_NR_JOB_EVENTS NPU_PMU_EVENT_QUEUE_NS

static inline bool npu_is_job_event(unsigned int id)
{
	return id && id <= NPU_NR_JOB_EVENTS;
}

const struct npu_event *npu_event_find(unsigned int id);
const struct npu_event *npu_event_intern(const struct npu_pmu_event *desc);
void npu_events_exit(void);

#endif /* _NPU_BASE_EVENT_H */
