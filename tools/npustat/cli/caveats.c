// SPDX-License-Identifier: MIT
#include "caveats.h"
#include "escape.h"

#define NEEDS_HOOKS "its driver would have to call npu-pmu's hooks (docs/drivers.md)"

static const struct caveat simulated = {
	"simulated",
	"simulated: the figures come from a model, not from hardware",
	NULL,
};
static const struct caveat bypassable = {
	"bypassable",
	"work can reach it unseen, as through user-mode queues",
	"use the vendor's tool for such work",
};
static const struct caveat inferred = {
	"inferred_timing",
	"start times are inferred, so busy and queue times are estimates",
	NEEDS_HOOKS,
};
static const struct caveat outstanding = {
	"outstanding_timing",
	"busy time is time with work outstanding, waits included",
	NEEDS_HOOKS,
};
static const struct caveat no_queue_time = {
	"no_queue_time",
	"queue times are not known",
	NEEDS_HOOKS,
};
static const struct caveat no_counters = {
	"no_counters",
	"it has no hardware counters, only jobs and times",
	"it needs a counter back end (docs/drivers.md)",
};
static const struct caveat sampled = {
	"sampled",
	"sampled: there are no jobs or counts, and brief work can be missed",
	"as root, run: modprobe npu_pmu_observe (docs/devices.md lists its drivers)",
};
static const struct caveat profiling_off = {
	"profiling_off",
	"its driver times nothing until root sets its profiling file in sysfs",
	"as root, write 1 (panthor: 3) to the device's profiling file in sysfs",
};

static void note(struct caveats *caveats, bool holds, const struct caveat *caveat)
{
	if (!holds)
		return;
	caveats->codes[caveats->count] = caveat->code;
	caveats->items[caveats->count++] = caveat;
}

struct caveats caveats_of(const struct npupmu_device *device)
{
	struct caveats caveats = {};

	if (!device)
		return caveats;
	note(&caveats, device->flags & NPUPMU_DEVICE_SIMULATED, &simulated);
	note(&caveats, device->flags & NPUPMU_DEVICE_BYPASSABLE, &bypassable);
	if (device->timing == NPUPMU_TIMING_SAMPLED) {
		note(&caveats, true, &sampled);
		note(&caveats, device->flags & NPUPMU_DEVICE_PROFILING_OFF, &profiling_off);
		return caveats;
	}
	note(&caveats, device->timing == NPUPMU_TIMING_INFERRED, &inferred);
	note(&caveats, device->timing == NPUPMU_TIMING_OUTSTANDING, &outstanding);
	note(&caveats, device->flags & NPUPMU_DEVICE_NO_QUEUE_TIME, &no_queue_time);
	note(&caveats, !device->nr_banks, &no_counters);
	return caveats;
}

void caveats_print(FILE *out, const char *prefix, const struct npupmu_device *device)
{
	struct caveats caveats = caveats_of(device);
	size_t i;

	for (i = 0; i < caveats.count; i++) {
		fputs(prefix, out);
		escape_print(out, device->name, "");
		fprintf(out, ": %s\n", caveats.items[i]->text);
	}
}

unsigned int fewest_counters(const struct npupmu_device *device)
{
	unsigned int fewest = 0;
	size_t i;

	for (i = 0; i < device->nr_banks; i++)
		if (device->banks[i].counters && (!fewest || device->banks[i].counters < fewest))
			fewest = device->banks[i].counters;
	return fewest;
}
