/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The simulated device's counter registers. This is the hardware side: it shares no
 * constant with the back ends, so that a wrong offset in either fails a test. An access
 * that would hang silicon, or harm its driver, is a kernel warning.
 */
#ifndef _NPUSIM_MODEL_H
#define _NPUSIM_MODEL_H

#include <linux/regmap.h>
#include <linux/spinlock.h>

#include "sim/cost.h"

#define NPUSIM_PMU_COUNTERS 32
/* On the parts that have one. */
#define NPUSIM_CYCLE_COUNTER 31

/* Bit numbers. docs/simulator.md describes each. */
enum npusim_quirk {
	NPUSIM_CLEAR_READS_ZERO,
	NPUSIM_WRITES_NEED_ENABLE,
	NPUSIM_OVERFLOW_SETS_IRQ,
	NPUSIM_OVERFLOW_IRQ_RETURNS,
	NPUSIM_STOPS_AT_WRAP,
	NPUSIM_IDLE_CLOCK_STOPS,
	NPUSIM_PORTS_CLOCKED_IDLE,
	NPUSIM_CARRY_BETWEEN_READS,
	NPUSIM_ENDS_DURING_ACK,
	NPUSIM_SATURATES,
	NPUSIM_WRONG_ID,
	NPUSIM_SIGNATURES,
	NPUSIM_STUCK_OVERFLOW,
	NPUSIM_DEAD_COUNTER,
	NPUSIM_EARLY_IRQ,
	NPUSIM_NR_QUIRKS,
};

/* What the driver, or something else behind npu-pmu's back, does to the registers. */
enum npusim_action {
	NPUSIM_RESET_BEGINS,
	NPUSIM_RESET_ENDS,
	NPUSIM_PERFMON_STARTS,
	NPUSIM_PERFMON_STOPS,
	NPUSIM_STRANGER_ZEROES,
	NPUSIM_STRANGER_DISABLES,
	NPUSIM_JOB_STARTS,
	NPUSIM_JOB_ENDS,
	/* The job is off the engine, whether or not it ended. */
	NPUSIM_JOB_LEAVES,
};

/* What a counter counts: (@signal + @plus - @minus) * @times / @per. Zero factors mean 1. */
struct npusim_source {
	enum npusim_signal signal;
	enum npusim_signal plus;
	enum npusim_signal minus;
	u32 times;
	u32 per;
};

struct npusim_pmu;

/* One layout. All are called under the model's lock; the first two return a fault, or NULL. */
struct npusim_layout {
	const char *(*load)(struct npusim_pmu *pmu, unsigned int reg, u32 *value);
	const char *(*store)(struct npusim_pmu *pmu, unsigned int reg, u32 value);
	void (*wipe)(struct npusim_pmu *pmu);
	void (*act)(struct npusim_pmu *pmu, enum npusim_action action);
	struct npusim_source (*source)(const struct npusim_pmu *pmu, unsigned int n);
	/* Whether the interrupt line is high, given the overflows since the last call. */
	bool (*line)(struct npusim_pmu *pmu, u32 new_overflows);
};

/* A register set that the device can wear. */
struct npusim_part {
	const char *name;
	const struct npusim_layout *layout;
	/* Which of its layout's parts it is: 55, 65 or 85; 42 or 71. */
	unsigned int version;
	/* Zero where configfs decides. */
	unsigned int nr_counters;
	unsigned int width;
	unsigned int cycle_width;
};

extern const struct npusim_layout npusim_coresight, npusim_ethosu, npusim_v3d;

/* V3D's hub is a second window, which the model has at this offset. */
#define NPUSIM_HUB_BASE 0x10000

struct npusim_pmu {
	/* Set before npusim_pmu_init(). */
	struct device *dev;
	const struct npusim_part *part;
	unsigned long quirks;
	/* Whether the driver is a stock one, which knows nothing of npu-pmu. */
	bool stock;
	unsigned int nr_counters;
	unsigned int width;
	u64 clock_hz;
	/* The Linux interrupt that it raises, or 0; and whether that is a real controller's. */
	int irq;
	bool irq_is_wired;

	/* Innermost of all locks: the registers are reached under npu-pmu's. */
	raw_spinlock_t lock;
	bool powered;
	bool clocked;
	bool identified;
	unsigned int busy_engines;
	u64 idle_since;

	/* The rest is zeroed by a reset. */
	bool running;
	bool perfmon;
	u32 enabled;
	u32 irq_enabled;
	u32 overflowed;
	u32 new_overflows;
	/* Counters that were written to overflow soon, and have not yet. */
	u32 primed;
	/* The operation that was played last. */
	u32 op;
	u32 types[NPUSIM_PMU_COUNTERS];
	u64 values[NPUSIM_PMU_COUNTERS];
	/* What was left over from dividing by a source's ->per. */
	s32 remainders[NPUSIM_PMU_COUNTERS];
	/* Cycles played since each counter was last read. */
	u64 unread[NPUSIM_PMU_COUNTERS];
	/* Counted, but not yet shown in the cycle counter. */
	u64 held_cycles;

	/* Ethos-U's. */
	u32 status;
	u32 command;
	u32 cycle_config;
	u32 channel;
	bool end_is_held;
	/* An interrupt is being handled, perhaps by a thread, and its line is masked meanwhile. */
	bool line_masked;
};

static inline bool npusim_has(const struct npusim_pmu *pmu, enum npusim_quirk quirk)
{
	return test_bit(quirk, &pmu->quirks);
}

/* For the layouts. */
u64 npusim_pmu_mask(const struct npusim_pmu *pmu, unsigned int n);
void npusim_pmu_set_value(struct npusim_pmu *pmu, unsigned int n, u64 value);

/* With the quirk, any event counts its own number plus one for each operation. */
static inline struct npusim_source npusim_signature(unsigned int event)
{
	return (struct npusim_source){ .signal = NPUSIM_OPS, .times = event + 1 };
}

void npusim_pmu_init(struct npusim_pmu *pmu);
struct regmap *devm_npusim_pmu_regmap(struct npusim_pmu *pmu, bool hub);
void npusim_pmu_set_power(struct npusim_pmu *pmu, bool powered);
void npusim_pmu_set_clock(struct npusim_pmu *pmu, bool clocked);
void npusim_pmu_act(struct npusim_pmu *pmu, enum npusim_action action);
u64 npusim_pmu_until_sample(struct npusim_pmu *pmu, enum npusim_signal *signal);
/* @play returns the operation that it ended in. */
void npusim_pmu_step(struct npusim_pmu *pmu, u64 cycles, bool paced,
		     unsigned int (*play)(void *data, u64 cycles, struct npusim_counts *counts),
		     void *data);
void npusim_pmu_raise(struct npusim_pmu *pmu);

#endif /* _NPUSIM_MODEL_H */
