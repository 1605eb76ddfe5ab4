/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_HW_V3D_H
#define _NPU_HW_V3D_H

#include "hw/stock.h"

#define V3D_HUB_SIZE  0x100
#define V3D_CORE_SIZE 0x700

/* Of the 32, the first four are left to others, and one is a spare. */
#define V3D_NR_COUNTERS 27

/* The core serialises the bank's operations. */
struct v3d {
	struct npu_stock stock;
	struct regmap *hub;
	struct regmap *core;
	/* 42 or 71. */
	unsigned int version;

	/* Our bits of the enable register, and what we wrote to the select registers. */
	u32 enabled;
	u32 selects[8];
	/* A counter went backwards. */
	bool disturbed;
	struct v3d_counter {
		u8 physical;
		u8 code;
		/* What its earlier physical counters reached. */
		u32 base;
		u32 last;
	} counters[V3D_NR_COUNTERS];
};

/* counters.c */
int v3d_describe(struct device *dev, struct v3d *v3d, struct npu_pmu_bank_desc *desc);

/* events.c */
struct npu_pmu_event *v3d_make_events(struct device *dev, unsigned int version,
				      unsigned int *nr_events);

#endif /* _NPU_HW_V3D_H */
