// SPDX-License-Identifier: GPL-2.0-only
/* Counter registers in the CoreSight PMU layout. Event numbers are the cost model's signals. */
#include "sim/model/model.h"

enum {
	REG_COUNTERS = 0x000,
	REG_TYPES = 0x400,
	REG_TYPES_END = 0x480,
	REG_ENABLE_SET = 0xc00,
	REG_ENABLE_CLEAR = 0xc20,
	REG_IRQ_SET = 0xc40,
	REG_IRQ_CLEAR = 0xc60,
	REG_OVERFLOW_CLEAR = 0xc80,
	REG_OVERFLOW_SET = 0xcc0,
	REG_CONFIG = 0xe00,
	REG_CONTROL = 0xe04,
	REG_IDENTITY = 0xe08,
};

#define CONFIG_WIDTH_SHIFT	 8
#define CONFIG_HAS_CYCLE_COUNTER 0x4000
#define CONTROL_RUN		 0x1
#define CONTROL_ZERO_EVENTS	 0x2
#define CONTROL_ZERO_CYCLES	 0x4
#define IDENTITY		 0x51300000

#define NO_SUCH_REGISTER "there is no such register"

static u32 implemented(const struct npusim_pmu *pmu)
{
	return GENMASK(pmu->nr_counters - 1, 0) | BIT(NPUSIM_CYCLE_COUNTER);
}

/* The cycle counter runs only while an engine does. */
static struct npusim_source coresight_source(const struct npusim_pmu *pmu, unsigned int n)
{
	u32 signal = n == NPUSIM_CYCLE_COUNTER ? NPUSIM_CYCLES : pmu->types[n];

	return (struct npusim_source){ signal < NPUSIM_NR_SIGNALS ? signal : NPUSIM_NONE };
}

/* Returns the counter that @reg is part of, or -1. @shift is where in it the word lies. */
static int decode_counter(const struct npusim_pmu *pmu, unsigned int reg, unsigned int *shift)
{
	unsigned int stride = pmu->width > 32 ? 8 : 4;
	unsigned int n = (reg - REG_COUNTERS) / stride;

	*shift = 8 * (reg % stride);
	return n < NPUSIM_PMU_COUNTERS && (implemented(pmu) & BIT(n)) ? n : -1;
}

static u32 *decode_type(struct npusim_pmu *pmu, unsigned int reg)
{
	unsigned int n = (reg - REG_TYPES) / 4;

	if (reg < REG_TYPES || reg >= REG_TYPES_END || !(implemented(pmu) & BIT(n)))
		return NULL;
	return &pmu->types[n];
}

/* For the registers that come as a pair, one address to set bits and one to clear them. */
static u32 *decode_bits(struct npusim_pmu *pmu, unsigned int reg)
{
	switch (reg) {
	case REG_ENABLE_SET:
	case REG_ENABLE_CLEAR:
		return &pmu->enabled;
	case REG_IRQ_SET:
	case REG_IRQ_CLEAR:
		return &pmu->irq_enabled;
	case REG_OVERFLOW_SET:
	case REG_OVERFLOW_CLEAR:
		return &pmu->overflowed;
	default:
		return NULL;
	}
}

static const char *coresight_load(struct npusim_pmu *pmu, unsigned int reg, u32 *value)
{
	u32 *word = decode_bits(pmu, reg) ?: decode_type(pmu, reg);
	unsigned int shift;
	int n = decode_counter(pmu, reg, &shift);

	if (word) {
		*value = *word;
	} else if (n >= 0) {
		*value = pmu->values[n] >> shift;
		pmu->unread[n] = 0;
	} else if (reg == REG_CONTROL) {
		*value = pmu->running;
	} else if (reg == REG_IDENTITY) {
		*value = IDENTITY + npusim_has(pmu, NPUSIM_WRONG_ID);
		pmu->identified = true;
	} else if (reg == REG_CONFIG) {
		/* The number of counters, the cycle counter included, less one. */
		*value = pmu->nr_counters | (pmu->width - 1) << CONFIG_WIDTH_SHIFT |
			 CONFIG_HAS_CYCLE_COUNTER;
	} else {
		return NO_SUCH_REGISTER;
	}
	return NULL;
}

static const char *coresight_store(struct npusim_pmu *pmu, unsigned int reg, u32 value)
{
	u32 *bits = decode_bits(pmu, reg), *type = decode_type(pmu, reg);
	unsigned int shift;
	int n = decode_counter(pmu, reg, &shift);

	if (reg == REG_ENABLE_SET || reg == REG_IRQ_SET || reg == REG_OVERFLOW_SET) {
		*bits |= value & implemented(pmu);
	} else if (bits) {
		*bits &= ~value;
	} else if (type) {
		*type = value;
	} else if (n >= 0) {
		npusim_pmu_set_value(pmu, n,
				     (pmu->values[n] & ~((u64)U32_MAX << shift)) |
					     (u64)value << shift);
	} else if (reg == REG_CONTROL) {
		pmu->running = value & CONTROL_RUN;
		if (value & CONTROL_ZERO_EVENTS)
			memset(pmu->values, 0, NPUSIM_CYCLE_COUNTER * sizeof(pmu->values[0]));
		if (value & CONTROL_ZERO_CYCLES)
			pmu->values[NPUSIM_CYCLE_COUNTER] = 0;
	} else {
		return NO_SUCH_REGISTER;
	}
	return NULL;
}

/* Counter values are undefined after a reset, so they come up where a wrap is near. */
static void coresight_wipe(struct npusim_pmu *pmu)
{
	unsigned int n;

	pmu->overflowed = implemented(pmu);
	for (n = 0; n < NPUSIM_PMU_COUNTERS; n++)
		pmu->values[n] = npusim_pmu_mask(pmu, n) - 100 - n;
}

static bool coresight_line(struct npusim_pmu *pmu, u32 new_overflows)
{
	return pmu->overflowed & pmu->irq_enabled;
}

const struct npusim_layout npusim_coresight = {
	.load = coresight_load,
	.store = coresight_store,
	.wipe = coresight_wipe,
	.source = coresight_source,
	.line = coresight_line,
};
