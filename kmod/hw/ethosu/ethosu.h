/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_HW_ETHOSU_H
#define _NPU_HW_ETHOSU_H

#include "hw/stock.h"

#define ETHOSU_STATUS	      0x004
#define ETHOSU_STATUS_IRQ     BIT(1)
#define ETHOSU_STATUS_RESET   BIT(3)
#define ETHOSU_STATUS_PMU_IRQ BIT(6)

#define ETHOSU_EVENT_IDLE   0x020
#define ETHOSU_EVENT_ACTIVE 0x023

/* PMCAXI_CHAN, the one setting that all counters share. */
#define ETHOSU_CHAN_CHANNEL	 GENMASK(3, 0)
#define ETHOSU_CHAN_LATENCY_PORT GENMASK(9, 8)
#define ETHOSU_CHAN_FILTER	 BIT(10)

/* As CONFIG numbers them. */
enum ethosu_product {
	ETHOSU_U55,
	ETHOSU_U65,
	ETHOSU_U85,
	ETHOSU_NR_PRODUCTS,
};

struct ethosu_part {
	enum ethosu_product product;
	u8 id_major;
	u8 nr_counters;
	u8 beat_bytes;
	/* Added to the offsets of the PMU's registers. */
	u16 pmu_base;
	u16 window_size;
};

struct npu_pmu_ethosu {
	struct regmap *map;
	const struct ethosu_part *part;
	struct npu_pmu_bank *bank;
	/* Its owner is NULL unless we work beside the stock driver. */
	struct npu_stock stock;

	/* The core serialises the bank's operations, which own these. */
	bool claimed;
	bool stalled;
	u32 enabled;
	/* Those of @enabled that sample. */
	u32 primed;
	/* Overflow flags that would not clear. Their interrupts stay masked. */
	u32 stuck;
	u32 channel;
	u16 types[8];
	/* As of the last read: the cycle counter's upper word, and the power. */
	u32 cycles_hi;
	u64 power_stamp;

	/* For a driver that uses the API. */
	struct npu_pmu_device *npu;
	/* Held while the interrupt is handled, and taken outside the core's locks. */
	raw_spinlock_t irq_lock;
	bool suspended;
};

/* counters.c */
extern const struct ethosu_part ethosu_parts[ETHOSU_NR_PRODUCTS];
const struct ethosu_part *ethosu_identify(struct regmap *map, u32 *identity);
int ethosu_describe(struct device *dev, struct npu_pmu_ethosu *pmu, struct npu_pmu_bank_desc *desc);
bool ethosu_overflow_pending(struct npu_pmu_ethosu *pmu);

/* events.c */
struct npu_pmu_event *ethosu_make_events(struct device *dev, const struct ethosu_part *part,
					 bool may_filter, unsigned int *nr_events);

#endif /* _NPU_HW_ETHOSU_H */
