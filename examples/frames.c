// SPDX-License-Identifier: MIT
/* frames [TILE]: a program to profile. Its head is slow, unless it is given a larger tile. */
#include <err.h>
#include <stdlib.h>
#include <npupmu.h>

#include "sim.h"

#define FRAMES 20

/* The job has no name, as with a stock driver. */
static void multiply(int sim, unsigned int m, unsigned int n, unsigned int k, unsigned int tile)
{
	const struct npusim_op ops[] = {
		{ .type = NPUSIM_OP_GEMM, .args = { m, n, k, tile } },
		{ .type = NPUSIM_OP_VECTOR, .args = { m * n } },
	};
	int job = sim_submit(sim, 0, "", ops, 2);

	if (job < 0 || sim_wait(sim, job, NULL))
		errx(1, "a job failed; the tile must be a multiple of 16");
}

static __attribute__((noinline)) void backbone(int sim)
{
	npupmu_range_push(NPUPMU_RANGE_THREAD, "backbone");
	multiply(sim, 1024, 1024, 512, 128);
	multiply(sim, 1024, 1024, 1024, 128);
	npupmu_range_pop(NPUPMU_RANGE_THREAD);
}

static __attribute__((noinline)) void head(int sim, unsigned int tile)
{
	npupmu_range_push(NPUPMU_RANGE_THREAD, "head");
	multiply(sim, 1024, 1024, 1024, tile);
	npupmu_range_pop(NPUPMU_RANGE_THREAD);
}

int main(int argc, char **argv)
{
	unsigned int frame, tile = argc > 1 ? strtoul(argv[1], NULL, 10) : 16;
	struct npusim_info info;
	int sim = sim_open(0, &info);

	if (sim < 0)
		errx(1, "cannot open the simulated NPU");
	for (frame = 0; frame < FRAMES; frame++) {
		backbone(sim);
		head(sim, tile);
	}
	return 0;
}
