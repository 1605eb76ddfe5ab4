// SPDX-License-Identifier: MIT
/* The CPU time of a push and its pop. Run it where nobody records, for the idle cost. */
#include <stdio.h>
#include <time.h>

#include <npupmu.h>

#define PAIRS 2000000
#define RUNS  7

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static void measure(const char *label, enum npupmu_range_scope scope)
{
	double least = 0, most = 0;
	int run, i;

	for (run = 0; run < RUNS; run++) {
		double start = cpu_ns(), each;

		for (i = 0; i < PAIRS; i++) {
			npupmu_range_push(scope, "attention");
			npupmu_range_pop(scope);
		}
		each = (cpu_ns() - start) / PAIRS;
		least = !run || each < least ? each : least;
		most = each > most ? each : most;
	}
	printf("%-8s %.0f to %.0f ns a pair, over %d runs\n", label, least, most, RUNS);
}

int main(void)
{
	measure("thread", NPUPMU_RANGE_THREAD);
	measure("process", NPUPMU_RANGE_PROCESS);
	return 0;
}
