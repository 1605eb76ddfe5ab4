/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* Names and numbers that every npu-pmu interface shares. */
#ifndef _UAPI_NPU_PMU_H
#define _UAPI_NPU_PMU_H

#include <linux/types.h>

/* Sizes include the NUL. Names of devices and engines are letters, digits and "_-.:@+". */
#define NPU_PMU_DEVICE_NAME_SIZE 64
#define NPU_PMU_ENGINE_NAME_SIZE 32
#define NPU_PMU_EVENT_NAME_SIZE	 64
#define NPU_PMU_UNIT_SIZE	 16
#define NPU_PMU_JOB_NAME_SIZE	 32
#define NPU_PMU_PATH_SIZE	 1024

/*
 * The names of jobs and ranges are kept whole up to this size. Wherever a name does not fit, it
 * is shortened to its start, in whole UTF-8 characters, a '~' and a hash of all of it in
 * hexadecimal. So different names stay different, and a name is the same on every machine.
 */
#define NPU_PMU_WHOLE_NAME_SIZE 4097

enum npu_pmu_class {
	NPU_PMU_CLASS_NPU = 1,
	NPU_PMU_CLASS_GPU = 2,
};

/* How well a device's source knows when a job starts. */
enum npu_pmu_timing {
	/* The driver or the firmware reports it. */
	NPU_PMU_TIMING_EXACT = 0,
	/* The later of the hand-over to hardware and the previous job's end. */
	NPU_PMU_TIMING_INFERRED = 1,
	/* Not at all: busy time is time with work outstanding. */
	NPU_PMU_TIMING_OUTSTANDING = 2,
};

enum npu_pmu_device_flags {
	/* Not real hardware. */
	NPU_PMU_DEVICE_SIMULATED = 1 << 0,
	/* Work can reach the device without its source seeing it. */
	NPU_PMU_DEVICE_BYPASSABLE = 1 << 1,
	/* The source cannot tell waiting from running, so there is no queue_ns. */
	NPU_PMU_DEVICE_NO_QUEUE_TIME = 1 << 2,
	/*
	 * Its counters belong to a stock driver, and are used only while a watcher asks for
	 * them. A background reader does not. With no bank, its back end is off or has failed.
	 */
	NPU_PMU_DEVICE_COUNTS_ON_REQUEST = 1 << 3,
	/* The hardware has no cycle counter, so no back end could give one. */
	NPU_PMU_DEVICE_NO_CYCLE_COUNTER = 1 << 4,
};

/*
 * Event ids. These four are permanent. Any other name gets an id when a device
 * first offers it, and keeps it until npu_pmu is unloaded: look those up by name.
 */
enum npu_pmu_event_id {
	NPU_PMU_EVENT_JOBS = 1,
	NPU_PMU_EVENT_BUSY_NS = 2,
	NPU_PMU_EVENT_QUEUE_NS = 3,
	NPU_PMU_EVENT_CYCLES = 4,
};

#endif /* _UAPI_NPU_PMU_H */
