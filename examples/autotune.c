// SPDX-License-Identifier: MIT
/* autotune M N K: finds the smallest tile at which a matrix product is as fast as it can be. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <npupmu.h>

#include "sim.h"

#define TILE_STEP 16 /* The device takes multiples of this. */

static struct npupmu_measure *measure;
static struct npupmu *npu;

static uint64_t cycles_of(int sim, struct npusim_op gemm, unsigned int tile)
{
	const struct npupmu_totals *totals;
	uint64_t cycles;

	gemm.args[3] = tile;
	if (npupmu_measure_begin(measure))
		errx(1, "%s", npupmu_error(npu));
	if (sim_submit(sim, 0, "candidate", &gemm, 1) < 0)
		errx(1, "the device does not take that shape");
	if (npupmu_measure_end(measure, -1, &totals))
		errx(1, "%s", npupmu_error(npu));
	if (npupmu_count_value(&totals->counts[0], &cycles) != NPUPMU_EXACT)
		errx(1, "the count of cycles is not exact");
	printf("tile %u: %" PRIu64 " cycles\n", tile, cycles);
	return cycles;
}

int main(int argc, char **argv)
{
	static const char *const events[] = { "cycles", NULL };
	struct npupmu_measure_options options = { .size = sizeof(options), .events = events };
	struct npusim_op gemm = { .type = NPUSIM_OP_GEMM };
	unsigned int best = NPUSIM_MAX_TILE, step;
	int sim = sim_open(0, &(struct npusim_info){});
	uint64_t least;

	if (argc != 4)
		errx(2, "usage: autotune M N K");
	while (--argc)
		gemm.args[argc - 1] = strtoull(argv[argc], NULL, 10);
	if (sim < 0 || npupmu_open(NULL, &npu))
		errx(1, "cannot open the simulated NPU");
	if (npupmu_measure_open(npu, &options, &measure))
		errx(1, "%s", npupmu_error(npu));

	/* A larger tile needs more memory on the chip, but is never slower, so we can bisect. */
	least = cycles_of(sim, gemm, best);
	for (step = best / 2; step >= TILE_STEP; step /= 2)
		if (cycles_of(sim, gemm, best - step) <= least)
			best -= step;
	printf("best: tile %u, %" PRIu64 " cycles\n", best, least);
	return 0;
}
