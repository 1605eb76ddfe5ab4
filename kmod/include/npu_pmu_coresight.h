/* SPDX-License-Identifier: GPL-2.0-only */
/* A back end for counters that are laid out as in the Arm CoreSight PMU architecture. */
#ifndef _NPU_PMU_CORESIGHT_H
#define _NPU_PMU_CORESIGHT_H

#include <npu_pmu_driver.h>

struct regmap;

/**
 * struct npu_pmu_coresight_desc - one register block
 * @map: 32-bit registers on one page. It is used under a raw spinlock, so it must
 *	have no cache and no lock that can sleep: set &regmap_config.disable_locking.
 * @irq: the overflow interrupt, or 0 to poll
 * @events: their codes are written to PMEVTYPER; must outlive the driver's binding
 * @nr_events: length of @events
 * @engines: mask of the engines whose work it counts
 * @max_clock_hz: the highest rate of the counters' clock
 * @position: optional; as in &struct npu_pmu_bank_ops. It allows sampling inside jobs, for
 *	which the cycle counter's event must have a code that the other counters take too.
 * @data: passed to @position
 */
struct npu_pmu_coresight_desc {
	struct regmap *map;
	int irq;
	const struct npu_pmu_event *events;
	unsigned int nr_events;
	u64 engines;
	u64 max_clock_hz;
	u64 (*position)(void *data, unsigned int engine);
	void *data;
};

int devm_npu_pmu_coresight_add(struct device *dev, struct npu_pmu_device *npu,
			       const struct npu_pmu_coresight_desc *desc);

#endif /* _NPU_PMU_CORESIGHT_H */
