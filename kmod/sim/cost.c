// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cost model: what an operation's shape comes to in cycles, MACs and bytes.
 * Elements are one byte. After a fixed set-up, computing and memory traffic
 * overlap, and the slower of the two sets the time.
 */
#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "sim/cost.h"

#define SETUP_CYCLES 200
#define BURST_BYTES  64
#define DEFAULT_TILE 128

static u64 pieces(u64 amount, u32 size)
{
	return div_u64(amount + size - 1, size);
}

static int cost_gemm(const struct npusim_op *op, u64 *cost)
{
	u64 m = op->args[0], n = op->args[1], k = op->args[2];
	u64 tile = op->args[3] ?: DEFAULT_TILE;

	if (!m || !n || !k || max3(m, n, k) > NPUSIM_MAX_DIMENSION)
		return -EINVAL;
	if (tile > NPUSIM_MAX_TILE || (tile & (NPUSIM_MAC_SIDE - 1)))
		return -EINVAL;

	/* Each tile of the output reads its rows of the input and its columns of the weights. */
	cost[NPUSIM_MACS] = m * n * k;
	cost[NPUSIM_MAC_ACTIVE_CYCLES] = pieces(m, NPUSIM_MAC_SIDE) * pieces(n, NPUSIM_MAC_SIDE) *
					 k;
	cost[NPUSIM_TILES] = pieces(m, tile) * pieces(n, tile);
	cost[NPUSIM_WEIGHT_BYTES] = n * k * pieces(m, tile);
	cost[NPUSIM_READ_BYTES] = m * k * pieces(n, tile) + cost[NPUSIM_WEIGHT_BYTES];
	cost[NPUSIM_WRITE_BYTES] = m * n;
	cost[NPUSIM_OUTPUT_ELEMENTS] = m * n;
	return 0;
}

static int cost_linear(const struct npusim_op *op, u64 *cost)
{
	u64 amount = op->args[0];

	if (!amount || amount > NPUSIM_MAX_AMOUNT || op->args[1] || op->args[2] || op->args[3])
		return -EINVAL;

	if (op->type == NPUSIM_OP_SPIN) {
		cost[NPUSIM_CYCLES] = amount;
		return 0;
	}
	cost[NPUSIM_READ_BYTES] = amount;
	cost[NPUSIM_WRITE_BYTES] = amount;
	if (op->type == NPUSIM_OP_VECTOR) {
		cost[NPUSIM_VECTOR_ACTIVE_CYCLES] = pieces(amount, NPUSIM_LANES);
		cost[NPUSIM_OUTPUT_ELEMENTS] = amount;
	}
	return 0;
}

int npusim_cost(const struct npusim_op *op, struct npusim_counts *counts)
{
	u64 *cost = counts->of;
	u64 compute, bytes, bus;
	int err;

	if (op->pad || op->type < NPUSIM_OP_SPIN || op->type > NPUSIM_OP_COPY)
		return -EINVAL;

	memset(counts, 0, sizeof(*counts));
	cost[NPUSIM_OPS] = 1;
	err = op->type == NPUSIM_OP_GEMM ? cost_gemm(op, cost) : cost_linear(op, cost);
	if (err || op->type == NPUSIM_OP_SPIN)
		return err;

	compute = cost[NPUSIM_MAC_ACTIVE_CYCLES] + cost[NPUSIM_VECTOR_ACTIVE_CYCLES];
	bytes = cost[NPUSIM_READ_BYTES] + cost[NPUSIM_WRITE_BYTES];
	bus = pieces(bytes, NPUSIM_BUS_BYTES);

	cost[NPUSIM_BUS_ACTIVE_CYCLES] = bus;
	cost[NPUSIM_BUS_BURSTS] = pieces(bytes, BURST_BYTES);
	cost[NPUSIM_MEM_STALL_CYCLES] = bus > compute ? bus - compute : 0;
	cost[NPUSIM_SETUP_CYCLES] = SETUP_CYCLES;
	cost[NPUSIM_CYCLES] = SETUP_CYCLES + max(compute, bus);
	return 0;
}

/* How much of a signal an operation has produced after its first @cycles. */
u64 npusim_cost_so_far(const struct npusim_counts *cost, enum npusim_signal signal, u64 cycles)
{
	u64 setup = cost->of[NPUSIM_SETUP_CYCLES];

	switch (signal) {
	case NPUSIM_CYCLES:
		return cycles;
	case NPUSIM_OPS:
		return !!cycles;
	case NPUSIM_SETUP_CYCLES:
		return min(cycles, setup);
	default:
		if (cycles <= setup || !cost->of[signal])
			return 0;
		return mul_u64_u64_div_u64(cost->of[signal], cycles - setup,
					   cost->of[NPUSIM_CYCLES] - setup);
	}
}

unsigned int npusim_max_per_cycle(enum npusim_signal signal)
{
	switch (signal) {
	case NPUSIM_MACS:
		return NPUSIM_MACS_PER_CYCLE;
	case NPUSIM_READ_BYTES:
	case NPUSIM_WRITE_BYTES:
	case NPUSIM_WEIGHT_BYTES:
	case NPUSIM_OUTPUT_ELEMENTS:
		return NPUSIM_BUS_BYTES;
	default:
		return 1;
	}
}
