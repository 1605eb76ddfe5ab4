// SPDX-License-Identifier: GPL-2.0-only
/* The counter registers of Broadcom's V3D 4.2 or 7.1. The counters cannot be written. */
#include "sim/model/model.h"

enum {
	REG_ENABLE = 0x650,
	REG_ZERO = 0x654,
	REG_OVERFLOW = 0x658,
	REG_SELECTS = 0x660,
	REG_COUNTERS = 0x680,
	REG_END = 0x700,
	REG_VERSION = NPUSIM_HUB_BASE + 0x0c,
};

static const struct event {
	int number_42;
	int number_71;
	struct npusim_source source;
} events[] = {
	{ 32, 0, { NPUSIM_CYCLES, NPUSIM_IDLE_CYCLES } },
	{ -1, 1, { NPUSIM_CYCLES } },
	{ 86, 4, { NPUSIM_CYCLES } },
	{ 53, 22, { NPUSIM_BUS_ACTIVE_CYCLES } },
	{ 54, 23, { NPUSIM_MEM_STALL_CYCLES } },
	{ 30, 28, { NPUSIM_MAC_ACTIVE_CYCLES } },
	{ 31, 29, { NPUSIM_BUS_BURSTS } },
	{ 35, 16, { NPUSIM_TILES } },
	{ 40, 54, { NPUSIM_WRITE_BYTES } },
	{ 41, 55, { NPUSIM_READ_BYTES } },
};

static bool is_42(const struct npusim_pmu *pmu)
{
	return pmu->part->version == 42;
}

static const char *v3d_load(struct npusim_pmu *pmu, unsigned int reg, u32 *value)
{
	const u32 *types;

	switch (reg) {
	case REG_VERSION:
		*value = 0x000e1100 | (npusim_has(pmu, NPUSIM_WRONG_ID) ? 0x33 :
				       is_42(pmu)			? 0x24 :
									  0x17);
		pmu->identified = true;
		return NULL;
	case REG_ENABLE:
		*value = pmu->enabled;
		return NULL;
	case REG_OVERFLOW:
		*value = pmu->overflowed;
		return NULL;
	case REG_SELECTS ... REG_COUNTERS - 1:
		types = &pmu->types[reg - REG_SELECTS];
		*value = types[0] | types[1] << 8 | types[2] << 16 | types[3] << 24;
		return NULL;
	case REG_COUNTERS ... REG_END - 1:
		*value = pmu->values[(reg - REG_COUNTERS) / 4];
		return NULL;
	default:
		return "there is no such register";
	}
}

static void zero(struct npusim_pmu *pmu, unsigned long counters)
{
	unsigned int n;

	for_each_set_bit(n, &counters, NPUSIM_PMU_COUNTERS)
		pmu->values[n] = 0;
}

static const char *v3d_store(struct npusim_pmu *pmu, unsigned int reg, u32 value)
{
	unsigned int i;

	if (pmu->perfmon)
		return "the driver's perfmon has the counters";

	switch (reg) {
	case REG_ENABLE:
		if ((pmu->enabled ^ value) & BIT(0))
			return "counter 0 may be measure_clock's";
		pmu->enabled = value;
		return NULL;
	case REG_ZERO:
		zero(pmu, value);
		return NULL;
	case REG_OVERFLOW:
		pmu->overflowed &= ~value;
		return NULL;
	case REG_SELECTS ... REG_COUNTERS - 1:
		for (i = 0; i < 4; i++, value >>= 8)
			pmu->types[reg - REG_SELECTS + i] = value & (is_42(pmu) ? 0x7f : 0xff);
		return NULL;
	default:
		return "it is the driver's, or may not be writable";
	}
}

static void v3d_wipe(struct npusim_pmu *pmu)
{
	pmu->running = true;
}

/* As the stock driver's perfmon does it, or with one counter, its measure_clock. */
static void take_counters(struct npusim_pmu *pmu, unsigned int count)
{
	unsigned int n;

	for (n = 0; n < round_up(count, 4); n++)
		pmu->types[n] = n < count && is_42(pmu) ? 32 : 0;
	pmu->enabled = GENMASK(count - 1, 0);
	zero(pmu, pmu->enabled);
}

static void v3d_act(struct npusim_pmu *pmu, enum npusim_action action)
{
	switch (action) {
	case NPUSIM_RESET_BEGINS:
	case NPUSIM_RESET_ENDS:
		/* On a Raspberry Pi 4 a reset switches the power domain off and on. */
		pmu->clocked = action == NPUSIM_RESET_ENDS;
		break;
	case NPUSIM_PERFMON_STARTS:
		take_counters(pmu, 6);
		pmu->perfmon = true;
		break;
	case NPUSIM_PERFMON_STOPS:
		if (pmu->perfmon)
			pmu->enabled = 0;
		pmu->perfmon = false;
		break;
	case NPUSIM_STRANGER_DISABLES:
		pmu->enabled = 0;
		break;
	case NPUSIM_STRANGER_ZEROES:
		take_counters(pmu, 1);
		break;
	default:
		break;
	}
}

static struct npusim_source v3d_source(const struct npusim_pmu *pmu, unsigned int n)
{
	const struct event *event;

	if (npusim_has(pmu, NPUSIM_SIGNATURES))
		return npusim_signature(pmu->types[n]);
	for (event = events; event < events + ARRAY_SIZE(events); event++)
		if (pmu->types[n] == (is_42(pmu) ? event->number_42 : event->number_71))
			return event->source;
	return (struct npusim_source){};
}

const struct npusim_layout npusim_v3d = {
	.load = v3d_load,
	.store = v3d_store,
	.wipe = v3d_wipe,
	.act = v3d_act,
	.source = v3d_source,
};
