// SPDX-License-Identifier: GPL-2.0-only
/*
 * What we know of each driver. Nothing at a tracepoint says how a driver uses the scheduler,
 * so one that is not listed gets the times that hold for any. docs/devices.md says what was
 * checked of each.
 */
#include <linux/property.h>

#include <npu_pmu_platform.h>

#include "observe/observe.h"

#define NPU	   NPU_PMU_CLASS_NPU
#define GPU	   NPU_PMU_CLASS_GPU
#define BYPASSABLE NPU_PMU_DEVICE_BYPASSABLE
#define NO_CYCLES  NPU_PMU_DEVICE_NO_CYCLE_COUNTER
#define NO_QUEUE   NPU_PMU_DEVICE_NO_QUEUE_TIME
#define SIMULATED  NPU_PMU_DEVICE_SIMULATED

/* It counts down from the top for page-table updates, buffer moves and the like. */
static bool amdgpu_internal(u64 client_id)
{
	return client_id > U64_MAX - 256;
}

static bool xe_internal(u64 client_id)
{
	return !client_id;
}

/* msm's schedulers name the DRM device, which is often the display controller's. */
static const char *const msm_names[] = { "msm", "msm_dpu", "msm_mdp", "mdp4", NULL };

/* clang-format off */
static const struct observe_driver drivers[] = {
	{ "amdgpu",		OBSERVE_RINGS,		GPU, BYPASSABLE,
	  .is_internal = amdgpu_internal },
	{ "adreno",		OBSERVE_RINGS,		GPU, 0, OBSERVE_JOB_REPORTS,
	  .probes = observe_msm_probes, .stand_ins = msm_names, .ignored = "msm-vm-bind",
	  .cycles = "Clock cycles spent on jobs, as the GPU counts them, to within 1 MHz" },
	{ "etnaviv-gpu",	OBSERVE_RING,		GPU,
	  .interrupts = true, .back_end = NPU_PMU_VIVANTE_DEVICE },
	{ "lima",		OBSERVE_RINGS,		GPU, .interrupts = true },
	{ "panfrost",		OBSERVE_RINGS,		GPU,
	  .interrupts = true, .back_end = NPU_PMU_MALI_DEVICE, .profiling = "1" },
	{ "v3d",		OBSERVE_RINGS,		GPU,
	  .probes = observe_v3d_probes, .interrupts = true, .back_end = NPU_PMU_V3D_DEVICE,
	  .ignored = "v3d_cpu", .helper = "v3d_cache_clean" },
	/* NXP's comes before the mainline driver of the same name. */
	{ "ethosu",		OBSERVE_MESSAGES,	NPU, NO_QUEUE, OBSERVE_JOB_REPORTS,
	  .compatible = "arm,ethosu", .probes = observe_nxp_probes,
	  .cycles = "Clock cycles spent on jobs whose program has the firmware count them" },
	{ "ethosu",		OBSERVE_RING,		NPU,
	  .interrupts = true, .back_end = NPU_PMU_ETHOSU_DEVICE },
	{ "rocket",		OBSERVE_CORES,		NPU, NO_CYCLES, .interrupts = true },
	{ "RKNPU",		OBSERVE_CALLS,		NPU, NO_CYCLES | BYPASSABLE,
	  OBSERVE_JOB_REPORTS, .probes = observe_rknpu_probes },
	{ "xe",			OBSERVE_QUEUES,		GPU, BYPASSABLE,
	  .is_internal = xe_internal },
	{ "nouveau",		OBSERVE_QUEUES,		GPU, BYPASSABLE },
	{ "panthor",		OBSERVE_QUEUES,		GPU, 0, OBSERVE_CLIENT_TOTALS,
	  .profiling = "3", .ignored = "panthor-vm-bind",
	  .cycles = "Clock cycles spent on jobs, as the GPU counts them" },
	{ "powervr",		OBSERVE_QUEUES,		GPU },
	{ "amdxdna",		OBSERVE_QUEUES,		NPU, BYPASSABLE },
	{ "i915",		OBSERVE_REQUESTS,	GPU, NO_QUEUE, OBSERVE_CLIENT_TOTALS,
	  .probes = observe_i915_probes },
	{ "virtio_gpu",		OBSERVE_EMITTED_FENCES,	GPU, NO_QUEUE },
	{ "intel_vpu",		OBSERVE_CREATED_FENCES,	NPU, NO_QUEUE },

	{ "npusim-ring",	OBSERVE_RINGS,		NPU, SIMULATED },
	{ "npusim-queues",	OBSERVE_QUEUES,		NPU, SIMULATED },
	{ "npusim-fences",	OBSERVE_CREATED_FENCES,	NPU, SIMULATED | NO_QUEUE },
};

/* clang-format on */

/* It may have other ways to its hardware too. */
const struct observe_driver observe_unlisted_driver = { "", OBSERVE_QUEUES, GPU, BYPASSABLE };

#define for_each_driver(driver) \
	for ((driver) = drivers; (driver) < drivers + ARRAY_SIZE(drivers); (driver)++)

/* The row for the driver that @hardware is bound to, or NULL. */
const struct observe_driver *observe_find_driver(struct device *hardware)
{
	const struct observe_driver *driver;

	for_each_driver(driver)
		if (!strcmp(driver->name, hardware->driver->name) &&
		    (!driver->compatible ||
		     device_property_match_string(hardware, "compatible", driver->compatible) >= 0))
			return driver;
	return NULL;
}

/* Whether @hardware is some other device of a listed driver's module, such as its DRM node's. */
bool observe_is_part_of_listed(struct device *hardware)
{
	const struct observe_driver *driver;
	struct device_driver *listed;

	for_each_driver(driver) {
		if (driver->stand_ins &&
		    match_string(driver->stand_ins, -1, hardware->driver->name) >= 0)
			return true;
		listed = driver_find(driver->name, hardware->bus);
		if (listed && listed->owner && listed->owner == hardware->driver->owner)
			return true;
	}
	return false;
}
