// SPDX-License-Identifier: MIT
/* Measures one matrix product with several tile sizes, on the simulated NPU. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <npupmu.h>

#include "sim.h"

#define TIMEOUT_NS 60000000000

int main(void)
{
	static const char *const events[] = { "cycles", "read_bytes", NULL };
	struct npupmu_measure_options options = { .size = sizeof(options), .events = events };
	const struct npupmu_totals *totals;
	struct npupmu_measure *measure;
	uint64_t tile, cycles, bytes;
	struct npusim_info info;
	struct npupmu *npu;
	int sim = sim_open(0, &info);

	if (sim < 0 || npupmu_open(NULL, &npu))
		errx(1, "cannot open the simulated NPU");
	if (npupmu_measure_open(npu, &options, &measure))
		errx(1, "%s", npupmu_error(npu));

	for (tile = 16; tile <= 256; tile *= 2) {
		struct npusim_op gemm = { .type = NPUSIM_OP_GEMM, .args = { 256, 256, 256, tile } };

		if (npupmu_measure_begin(measure))
			errx(1, "%s", npupmu_error(npu));
		/* Any thread of the process could submit here. The end waits for the job. */
		if (sim_submit(sim, 0, "gemm", &gemm, 1) < 0)
			errx(1, "cannot submit a job");
		if (npupmu_measure_end(measure, TIMEOUT_NS, &totals))
			errx(1, "%s", npupmu_error(npu));

		if (npupmu_count_value(&totals->counts[0], &cycles) != NPUPMU_EXACT ||
		    npupmu_count_value(&totals->counts[1], &bytes) != NPUPMU_EXACT)
			errx(1, "the counts are not exact");
		printf("tile %" PRIu64 ": %" PRIu64 " cycles, %" PRIu64 " bytes read\n", tile,
		       cycles, bytes);
	}

	npupmu_measure_close(measure);
	npupmu_close(npu);
	return 0;
}
