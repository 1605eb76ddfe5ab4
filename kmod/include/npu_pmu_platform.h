/* SPDX-License-Identifier: GPL-2.0-only */
/* The platform devices to which back ends for a stock driver's counters bind. */
#ifndef _NPU_PMU_PLATFORM_H
#define _NPU_PMU_PLATFORM_H

/* The observer makes one of these for each such accelerator that it follows. */
#define NPU_PMU_ETHOSU_DEVICE  "npu-pmu-ethosu"
#define NPU_PMU_MALI_DEVICE    "npu-pmu-mali"
#define NPU_PMU_V3D_DEVICE     "npu-pmu-v3d"
#define NPU_PMU_VIVANTE_DEVICE "npu-pmu-vivante"

struct device;
struct regmap;

/**
 * struct npu_pmu_platform_data - what such a device carries; all must outlive it
 * @owner: the accelerator whose jobs the counters count, and whose node describes them
 * @map: only for a CoreSight bank, which has a node of its own: registers to use in place
 *	of that node's. No cache, and no lock that can sleep.
 */
struct npu_pmu_platform_data {
	struct device *owner;
	struct regmap *map;
};

#endif /* _NPU_PMU_PLATFORM_H */
