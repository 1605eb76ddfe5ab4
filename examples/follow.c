// SPDX-License-Identifier: MIT
/* Prints each job that the caller may see as it finishes, with the count of an event. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <npupmu.h>

static void print(const struct npupmu_record *record)
{
	const struct npupmu_job *job = &record->as.job;
	uint64_t value;

	if (record->type == NPUPMU_RECORD_LOST)
		printf("lost %" PRIu64 " jobs\n", record->as.lost.jobs);
	if (record->type != NPUPMU_RECORD_JOB)
		return;

	if (job->owner.valid & NPUPMU_HAS_PID)
		printf("pid %" PRIu32 " ", job->owner.pid);
	if (npupmu_count_value(&job->counts[0], &value) == NPUPMU_UNKNOWN)
		printf("job %" PRIu64 ": not counted\n", job->id);
	else
		printf("job %" PRIu64 ": %" PRIu64 " (%.0f%% counted)\n", job->id, value,
		       100 * npupmu_count_coverage(&job->counts[0]));
}

int main(int argc, char **argv)
{
	const char *const events[] = { argc > 1 ? argv[1] : "busy_ns", NULL };
	struct npupmu_reader_options options = {
		.size = sizeof(options),
		.events = events,
		.records = NPUPMU_RECORD_JOB,
	};
	const struct npupmu_record *records[64];
	struct npupmu_reader *reader;
	struct npupmu *npu;
	int i, count;

	if (npupmu_open(NULL, &npu))
		errx(1, "out of memory");
	if (npupmu_reader_open(npu, &options, &reader))
		errx(1, "%s", npupmu_error(npu));
	printf("following %s\n", events[0]);

	while (!fflush(stdout) && npupmu_reader_wait(reader, -1) > 0)
		while ((count = npupmu_reader_read(reader, records, 64)) > 0)
			for (i = 0; i < count; i++)
				print(records[i]);
	errx(1, "%s", ferror(stdout) ? "cannot write the output" : npupmu_error(npu));
}
