/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_HW_CORESIGHT_H
#define _NPU_HW_CORESIGHT_H

#include "hw/common.h"

#define CORESIGHT_WINDOW_SIZE 0x1000

/* The core serialises the bank's operations. */
struct coresight {
	struct regmap *map;
	struct npu_pmu_bank *bank;
	struct npu_pmu_bank_ops ops;
	/* The driver's, or NULL. */
	u64 (*position)(void *data, unsigned int engine);
	void *position_data;
	bool wide;
	bool has_irq;
	/* What PMCNTENSET should read. */
	u32 enabled;
	/* Overflow flags that would not clear. Their interrupts stay masked. */
	u32 stuck;
};

/* counters.c */
u32 coresight_identity(struct regmap *map);
int coresight_describe(struct device *dev, struct coresight *cs, struct npu_pmu_bank_desc *desc);
int coresight_request_irq(struct device *dev, struct coresight *cs, int irq);

/* node.c */
struct npu_pmu_event *coresight_parse_events(struct device *dev, bool has_cycle_counter,
					     unsigned int *nr_events);

#endif /* _NPU_HW_CORESIGHT_H */
