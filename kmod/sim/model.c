// SPDX-License-Identifier: GPL-2.0-only
/* The counter block. Its event numbers are the cost model's signals. */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/ktime.h>
#include <linux/math64.h>

#include "sim/model.h"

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

/* The counter that the quirks of broken hardware affect. */
#define FAULTY_COUNTER BIT(0)

static u32 implemented(const struct npusim_pmu *pmu)
{
	return GENMASK(pmu->nr_counters - 1, 0) | BIT(NPUSIM_CYCLE_COUNTER);
}

static u64 top_value(const struct npusim_pmu *pmu)
{
	return GENMASK_ULL(pmu->width - 1, 0);
}

/* The cycle counter runs only while an engine does. */
static enum npusim_signal signal_of(const struct npusim_pmu *pmu, unsigned int n)
{
	u32 signal = n == NPUSIM_CYCLE_COUNTER ? NPUSIM_CYCLES : pmu->types[n];

	return signal < NPUSIM_NR_SIGNALS ? signal : NPUSIM_NONE;
}

static unsigned long counting(const struct npusim_pmu *pmu)
{
	u32 dead = npusim_has(pmu, NPUSIM_DEAD_COUNTER) ? FAULTY_COUNTER : 0;

	return pmu->running ? pmu->enabled & ~dead : 0;
}

static void count(struct npusim_pmu *pmu, const struct npusim_counts *counts)
{
	unsigned long active = counting(pmu);
	unsigned int n;

	for_each_set_bit(n, &active, NPUSIM_PMU_COUNTERS) {
		u64 amount = counts->of[signal_of(pmu, n)];

		if (amount > top_value(pmu) - pmu->values[n]) {
			pmu->overflowed |= BIT(n);
			pmu->primed &= ~BIT(n);
		}
		pmu->values[n] = (pmu->values[n] + amount) & top_value(pmu);
	}
}

/* No timer runs while the device idles, so idle cycles are worked out when it matters. */
static void catch_up_idle(struct npusim_pmu *pmu)
{
	struct npusim_counts idle = {};
	u64 now = ktime_get_ns();

	if (!pmu->busy_engines && counting(pmu)) {
		idle.of[NPUSIM_IDLE_CYCLES] = mul_u64_u64_div_u64(now - pmu->idle_since,
								  pmu->clock_hz, NSEC_PER_SEC);
		count(pmu, &idle);
	}
	pmu->idle_since = now;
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

static void set_word(struct npusim_pmu *pmu, unsigned int n, unsigned int shift, u32 word)
{
	u64 value = (pmu->values[n] & ~((u64)U32_MAX << shift)) | (u64)word << shift;

	pmu->values[n] = value & top_value(pmu);
	pmu->unread[n] = 0;
	pmu->primed = (pmu->primed & ~BIT(n)) | (value ? BIT(n) : 0);
}

/* This and store() return what is wrong with the access, or NULL. */
static const char *load(struct npusim_pmu *pmu, unsigned int reg, u32 *value)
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

static const char *store(struct npusim_pmu *pmu, unsigned int reg, u32 value)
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
		set_word(pmu, n, shift, value);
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

static int access(struct npusim_pmu *pmu, unsigned int reg, unsigned int *value, bool write)
{
	unsigned long flags;
	const char *fault;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	catch_up_idle(pmu);
	if (!pmu->powered || !pmu->clocked)
		fault = "it has no power, or no clock";
	else if (!write)
		fault = load(pmu, reg, value);
	else if (pmu->stock && (!pmu->identified || npusim_has(pmu, NPUSIM_WRONG_ID)))
		fault = "the part has not been identified";
	else
		fault = store(pmu, reg, *value);
	if (npusim_has(pmu, NPUSIM_STUCK_OVERFLOW))
		pmu->overflowed |= FAULTY_COUNTER;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);

	if (!fault)
		return 0;
	dev_WARN(pmu->dev, "%s of %#x: %s\n", write ? "write" : "read", reg, fault);
	return -EIO;
}

static int reg_read(void *pmu, unsigned int reg, unsigned int *value)
{
	return access(pmu, reg, value, false);
}

static int reg_write(void *pmu, unsigned int reg, unsigned int value)
{
	return access(pmu, reg, &value, true);
}

struct regmap *devm_npusim_pmu_regmap(struct npusim_pmu *pmu)
{
	const struct regmap_config config = {
		.reg_bits = 32,
		.val_bits = 32,
		.reg_stride = 4,
		.reg_read = reg_read,
		.reg_write = reg_write,
		.disable_locking = true,
	};

	return devm_regmap_init(pmu->dev, NULL, pmu, &config);
}

/* Counter values are undefined after a reset, so they come up where a wrap is near. */
static void wipe(struct npusim_pmu *pmu)
{
	unsigned int n;

	memset_startat(pmu, 0, running);
	pmu->overflowed = implemented(pmu);
	for (n = 0; n < NPUSIM_PMU_COUNTERS; n++)
		pmu->values[n] = top_value(pmu) - 100 - n;
}

void npusim_pmu_init(struct npusim_pmu *pmu)
{
	raw_spin_lock_init(&pmu->lock);
	pmu->powered = true;
	pmu->clocked = true;
	wipe(pmu);
}

void npusim_pmu_set_power(struct npusim_pmu *pmu, bool powered)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	if (!powered)
		wipe(pmu);
	pmu->powered = powered;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
}

void npusim_pmu_set_clock(struct npusim_pmu *pmu, bool clocked)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	pmu->clocked = clocked;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
}

void npusim_pmu_act(struct npusim_pmu *pmu, enum npusim_action action)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	catch_up_idle(pmu);
	pmu->busy_engines += (action == NPUSIM_JOB_STARTS) - (action == NPUSIM_JOB_LEAVES);
	if (action == NPUSIM_RESET)
		wipe(pmu);
	else if (action == NPUSIM_STRANGER_DISABLES)
		pmu->enabled = 0;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
}

/*
 * Returns how many of @cycles an engine may play now. An emulated CPU can stand
 * still for far longer than a narrow counter takes to wrap, and must not be blamed
 * for it. So the engines wait while a counter needs attention: until its interrupt
 * has been handled, or, without one, until it is read, once it may be 3/8 round.
 */
static u64 reserve(struct npusim_pmu *pmu, u64 cycles)
{
	unsigned long active;
	unsigned int n;
	u64 room;

	active = pmu->running ? pmu->enabled : 0;
	/* Beside a stock driver the CPU's clock is all there is, so waiting would not help. */
	if (pmu->stock)
		active &= pmu->irq_enabled;
	if (npusim_has(pmu, NPUSIM_STUCK_OVERFLOW))
		active &= ~FAULTY_COUNTER;
	for_each_set_bit(n, &active, NPUSIM_PMU_COUNTERS) {
		room = div_u64(top_value(pmu) / 8 * 3, npusim_max_per_cycle(signal_of(pmu, n)));
		if (!(pmu->irq_enabled & BIT(n)))
			room -= min(room, pmu->unread[n]);
		else if (pmu->overflowed & BIT(n))
			room = 0;
		else
			room = div_u64(room, pmu->busy_engines) ?: 1;
		cycles = min(cycles, room);
	}
	for_each_set_bit(n, &active, NPUSIM_PMU_COUNTERS)
		pmu->unread[n] += cycles;
	return cycles;
}

/* Returns how much of @signal it takes to overflow a primed counter, or 0 if none runs. */
u64 npusim_pmu_until_sample(struct npusim_pmu *pmu, enum npusim_signal *signal)
{
	unsigned long flags, primed;
	u64 amount = 0;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	primed = pmu->primed & pmu->irq_enabled & counting(pmu);
	if (primed) {
		*signal = signal_of(pmu, __ffs(primed));
		amount = top_value(pmu) - pmu->values[__ffs(primed)] + 1;
	}
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
	return amount;
}

/*
 * Has @play do up to @cycles, and counts that. It is one step to the registers' users: a
 * counter that was started after the pace had been set could wrap many times in it.
 */
void npusim_pmu_step(struct npusim_pmu *pmu, u64 cycles, bool paced,
		     unsigned int (*play)(void *data, u64 cycles, struct npusim_counts *counts),
		     void *data)
{
	struct npusim_counts counts = {};
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	WRITE_ONCE(pmu->op, play(data, paced ? reserve(pmu, cycles) : cycles, &counts));
	count(pmu, &counts);
	raw_spin_unlock_irqrestore(&pmu->lock, flags);
}

/* The interrupt is a level, so each step raises it anew. Call it with no lock held. */
void npusim_pmu_raise(struct npusim_pmu *pmu)
{
	unsigned long flags;
	bool high;

	if (!pmu->irq)
		return;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	high = pmu->overflowed & pmu->irq_enabled;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);

	if (high && pmu->irq_is_wired)
		irq_set_irqchip_state(pmu->irq, IRQCHIP_STATE_PENDING, true);
	else if (high)
		generic_handle_irq_safe(pmu->irq);
}
