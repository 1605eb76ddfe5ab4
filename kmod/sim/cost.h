/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPUSIM_COST_H
#define _NPUSIM_COST_H

#include <npusim.h>

/* What the simulated hardware can count. The values are its event numbers. */
enum npusim_signal {
	NPUSIM_NONE,
	NPUSIM_CYCLES,
	NPUSIM_MACS,
	NPUSIM_READ_BYTES,
	NPUSIM_WRITE_BYTES,
	NPUSIM_WEIGHT_BYTES,
	NPUSIM_MAC_ACTIVE_CYCLES,
	NPUSIM_VECTOR_ACTIVE_CYCLES,
	NPUSIM_BUS_ACTIVE_CYCLES,
	NPUSIM_MEM_STALL_CYCLES,
	NPUSIM_SETUP_CYCLES,
	NPUSIM_BUS_BURSTS,
	NPUSIM_OUTPUT_ELEMENTS,
	NPUSIM_TILES,
	NPUSIM_OPS,
	NPUSIM_IDLE_CYCLES,
	NPUSIM_NR_SIGNALS,
};

#define NPUSIM_MAC_SIDE	      16
#define NPUSIM_MACS_PER_CYCLE (NPUSIM_MAC_SIDE * NPUSIM_MAC_SIDE)
#define NPUSIM_BUS_BYTES      8
#define NPUSIM_LANES	      16

struct npusim_counts {
	u64 of[NPUSIM_NR_SIGNALS];
};

int npusim_cost(const struct npusim_op *op, struct npusim_counts *cost);
u64 npusim_cost_so_far(const struct npusim_counts *cost, enum npusim_signal signal, u64 cycles);
unsigned int npusim_max_per_cycle(enum npusim_signal signal);

#endif /* _NPUSIM_COST_H */
