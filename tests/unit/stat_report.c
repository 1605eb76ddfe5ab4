// SPDX-License-Identifier: MIT
/* npustat stat's reports for a kind of device that the simulator does not play. */
#include <stdlib.h>
#include <string.h>

#include "stat/stat.h"
#include "unit.h"

static struct stat_state result;

static void assert_says(void (*print)(FILE *, const struct stat_state *), const char *part)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	print(out, &result);
	fclose(out);
	if (!strstr(text, part))
		fail_msg("'%s' is not in %s", part, text);
	free(text);
}

TEST(what_a_source_cannot_know_is_said_in_every_format)
{
	static const struct npupmu_device device = {
		.number = 1,
		.name = "gpu0",
		.driver = "stock",
		.nr_engines = 1,
		.timing = NPUPMU_TIMING_OUTSTANDING,
		.flags = NPUPMU_DEVICE_BYPASSABLE | NPUPMU_DEVICE_NO_QUEUE_TIME,
	};
	static struct stat_use use = { .device = &device };
	struct npupmu_record record = {
		.type = NPUPMU_RECORD_JOB,
		.as.job = { .valid = NPUPMU_HAS_BUSY, .device = 1, .end_ns = 900, .busy_ns = 900 },
	};
	struct npupmu_totals totals = { NPUPMU_HAS_JOBS | NPUPMU_HAS_BUSY, .jobs = 1,
					.busy_ns = 900 };
	struct stat_run run = { .end_ns = 1000 };

	setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
	result.metrics = metrics_load(NULL);
	result.options.pid = 1;
	result.options.events = (struct event_names){ { "busy_ns", "queue_ns", "cycles" }, 3 };
	assert_int_equal(stat_plan(&result), 0);
	result.uses = &use;
	stat_take_record(&result, &run, &record);
	stat_keep_run(&result, &run, &totals);
	stat_conclude(&result);

	assert_says(stat_print_text, " ~900  busy_ns");
	assert_says(stat_print_text, " -  queue_ns              not supported");
	assert_says(stat_print_text, " ~90  utilisation");
	assert_says(stat_print_text, "unknown: work outstanding 90%");
	assert_says(stat_print_text, "gpu0: work can reach it unseen");
	assert_says(stat_print_json, "\"queue_ns\":{\"value\":null,\"coverage\":0,");
	assert_says(stat_print_json, "\"waited_for_others_ns\":null");
	assert_says(stat_print_json,
		    "[\"bypassable\",\"outstanding_timing\",\"no_queue_time\",\"no_counters\"]");
	assert_says(stat_print_csv, "\nevent,,busy_ns,900,ns,estimated,");
	assert_says(stat_print_csv, "\ncaveat,gpu0,no_queue_time,");
}

/* The library's lists come only from the kernel. These stand in for empty ones. */
#define UNUSED __attribute__((unused))

const struct npupmu_device *__wrap_npupmu_devices_get(const void *list UNUSED, size_t index UNUSED)
{
	return NULL;
}

const struct npupmu_event *__wrap_npupmu_events_find(const void *list UNUSED,
						     uint32_t device UNUSED,
						     const char *name UNUSED)
{
	return NULL;
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_a_source_cannot_know_is_said_in_every_format),
	};

	return RUN_TESTS(tests);
}
