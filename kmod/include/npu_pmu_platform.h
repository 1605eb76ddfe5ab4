/* SPDX-License-Identifier: GPL-2.0-only */
/* For counters beside a stock driver that firmware tables cannot fully describe. */
#ifndef _NPU_PMU_PLATFORM_H
#define _NPU_PMU_PLATFORM_H

#include <linux/types.h>

struct device;
struct regmap;

/**
 * struct npu_pmu_platform_data - what a back end would otherwise take from the devicetree
 * @owner: the accelerator whose jobs the counters count
 * @map: the counters' registers; no cache, and no lock that can sleep
 * @id_map: V3D's hub, which holds its version
 * @max_clock_hz: the highest rate of the counters' clock
 *
 * The platform device's name is the part's: "npu-pmu-ethos-u55", "npu-pmu-ethos-u65",
 * "npu-pmu-ethos-u85", "npu-pmu-v3d-42" or "npu-pmu-v3d-71". A CoreSight bank needs
 * its devicetree node, and takes only @map from here. All must outlive the device.
 */
struct npu_pmu_platform_data {
	struct device *owner;
	struct regmap *map;
	struct regmap *id_map;
	u64 max_clock_hz;
};

#endif /* _NPU_PMU_PLATFORM_H */
