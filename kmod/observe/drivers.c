// SPDX-License-Identifier: GPL-2.0-only
/*
 * The drivers that we observe. Nothing at a tracepoint says how a driver uses the
 * scheduler, and a wrong guess gives wrong times, so each has to be listed.
 * docs/devices.md says what was checked of each.
 */
#include <linux/string.h>

#include "observe/observe.h"

#define NPU	   NPU_PMU_CLASS_NPU
#define GPU	   NPU_PMU_CLASS_GPU
#define BYPASSABLE NPU_PMU_DEVICE_BYPASSABLE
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
	{ "amdgpu",		OBSERVE_RINGS,		GPU, BYPASSABLE, NULL, amdgpu_internal },
	{ "adreno",		OBSERVE_RINGS,		GPU, 0, msm_names, NULL, "msm-vm-bind" },
	{ "etnaviv-gpu",	OBSERVE_RINGS,		GPU },
	{ "lima",		OBSERVE_RINGS,		GPU },
	{ "panfrost",		OBSERVE_RINGS,		GPU },
	{ "v3d",		OBSERVE_RINGS,		GPU, 0, NULL, NULL, "v3d_cpu" },
	{ "ethosu",		OBSERVE_RINGS,		NPU },
	{ "rocket",		OBSERVE_CORES,		NPU },
	{ "xe",			OBSERVE_QUEUES,		GPU, BYPASSABLE, NULL, xe_internal },
	{ "nouveau",		OBSERVE_QUEUES,		GPU, BYPASSABLE },
	{ "panthor",		OBSERVE_QUEUES,		GPU },
	{ "powervr",		OBSERVE_QUEUES,		GPU },
	{ "amdxdna",		OBSERVE_QUEUES,		NPU, BYPASSABLE },
	{ "virtio_gpu",		OBSERVE_EMITTED_FENCES,	GPU },
	{ "intel_vpu",		OBSERVE_CREATED_FENCES,	NPU },

	{ "npusim-ring",	OBSERVE_RINGS,		NPU, SIMULATED },
	{ "npusim-patched",	OBSERVE_RINGS,		NPU, SIMULATED },
	{ "npusim-core",	OBSERVE_CORES,		NPU, SIMULATED },
	{ "npusim-queues",	OBSERVE_QUEUES,		NPU, SIMULATED },
	{ "npusim-fences",	OBSERVE_CREATED_FENCES,	NPU, SIMULATED },
};

/* clang-format on */

const struct observe_driver *observe_find_driver(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(drivers[i].name, name))
			return &drivers[i];
	return NULL;
}
