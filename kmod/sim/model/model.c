// SPDX-License-Identifier: GPL-2.0-only
/* What all layouts share: power, counting, pacing and the interrupt line. */
#include <linux/device.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/ktime.h>
#include <linux/math64.h>

#include "sim/model/model.h"

/* The counter that the quirks of broken hardware affect. */
#define FAULTY_COUNTER BIT(0)

static bool is_wide_cycle_counter(const struct npusim_pmu *pmu, unsigned int n)
{
	return n == NPUSIM_CYCLE_COUNTER && pmu->part->cycle_width;
}

u64 npusim_pmu_mask(const struct npusim_pmu *pmu, unsigned int n)
{
	unsigned int width = is_wide_cycle_counter(pmu, n) ? pmu->part->cycle_width : pmu->width;

	return GENMASK_ULL(width - 1, 0);
}

void npusim_pmu_set_value(struct npusim_pmu *pmu, unsigned int n, u64 value)
{
	pmu->values[n] = value & npusim_pmu_mask(pmu, n);
	pmu->remainders[n] = 0;
	pmu->unread[n] = 0;
	pmu->primed = (pmu->primed & ~BIT(n)) | (value ? BIT(n) : 0);
}

static unsigned long counting(const struct npusim_pmu *pmu)
{
	u32 stuck = npusim_has(pmu, NPUSIM_STOPS_AT_WRAP) ? pmu->overflowed : 0;

	if (npusim_has(pmu, NPUSIM_DEAD_COUNTER))
		stuck |= FAULTY_COUNTER;
	return pmu->running ? pmu->enabled & ~stuck : 0;
}

/* Stops just short of a carry into the high word, which the layout lets happen in a read. */
static u64 hold_carry(struct npusim_pmu *pmu, u64 amount)
{
	u64 shown = min_t(u64, amount, U32_MAX - (u32)pmu->values[NPUSIM_CYCLE_COUNTER]);

	pmu->held_cycles += amount - shown;
	return shown;
}

static void add(struct npusim_pmu *pmu, unsigned int n, u64 amount)
{
	u64 mask = npusim_pmu_mask(pmu, n);
	u64 room = mask - pmu->values[n];

	if (is_wide_cycle_counter(pmu, n) && npusim_has(pmu, NPUSIM_CARRY_BETWEEN_READS))
		amount = hold_carry(pmu, amount);

	if (amount > room) {
		pmu->overflowed |= BIT(n);
		pmu->new_overflows |= BIT(n);
		pmu->primed &= ~BIT(n);
		if (npusim_has(pmu, NPUSIM_SATURATES))
			amount = room;
		else if (npusim_has(pmu, NPUSIM_STOPS_AT_WRAP))
			amount = room + 1;
	}
	pmu->values[n] = (pmu->values[n] + amount) & mask;
}

static void count(struct npusim_pmu *pmu, const struct npusim_counts *counts)
{
	unsigned long active = counting(pmu);
	unsigned int n;

	for_each_set_bit(n, &active, NPUSIM_PMU_COUNTERS) {
		struct npusim_source source = pmu->part->layout->source(pmu, n);
		s64 amount = counts->of[source.signal] + counts->of[source.plus] -
			     counts->of[source.minus];
		s32 left;

		/* Two signals are rounded apart, so their difference can dip for a step. */
		amount = amount * (source.times ?: 1) + pmu->remainders[n];
		left = amount;
		if (amount > 0)
			add(pmu, n, div_s64_rem(amount, source.per ?: 1, &left));
		pmu->remainders[n] = left;
	}
}

/* No timer runs while the device idles, so idle cycles are worked out when it matters. */
static void catch_up_idle(struct npusim_pmu *pmu)
{
	struct npusim_counts idle = {};
	u64 now = ktime_get_ns();

	if (!pmu->busy_engines && counting(pmu) && !npusim_has(pmu, NPUSIM_IDLE_CLOCK_STOPS)) {
		idle.of[NPUSIM_IDLE_CYCLES] = mul_u64_u64_div_u64(now - pmu->idle_since,
								  pmu->clock_hz, NSEC_PER_SEC);
		count(pmu, &idle);
	}
	pmu->idle_since = now;
}

static int access(struct npusim_pmu *pmu, unsigned int reg, unsigned int *value, bool write)
{
	const struct npusim_layout *layout = pmu->part->layout;
	unsigned long flags;
	const char *fault;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	catch_up_idle(pmu);
	if (!pmu->powered || !pmu->clocked)
		fault = "it has no power, or no clock";
	else if (!write)
		fault = layout->load(pmu, reg, value);
	else if (pmu->stock && (!pmu->identified || npusim_has(pmu, NPUSIM_WRONG_ID)))
		fault = "the part has not been identified";
	else
		fault = layout->store(pmu, reg, *value);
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

static int hub_read(void *pmu, unsigned int reg, unsigned int *value)
{
	return reg_read(pmu, NPUSIM_HUB_BASE + reg, value);
}

static int hub_write(void *pmu, unsigned int reg, unsigned int value)
{
	return reg_write(pmu, NPUSIM_HUB_BASE + reg, value);
}

struct regmap *devm_npusim_pmu_regmap(struct npusim_pmu *pmu, bool hub)
{
	const struct regmap_config config = {
		.reg_bits = 32,
		.val_bits = 32,
		.reg_stride = 4,
		.reg_read = hub ? hub_read : reg_read,
		.reg_write = hub ? hub_write : reg_write,
		.disable_locking = true,
	};

	return devm_regmap_init(pmu->dev, NULL, pmu, &config);
}

static void npusim_pmu_wipe(struct npusim_pmu *pmu)
{
	memset_startat(pmu, 0, running);
	pmu->part->layout->wipe(pmu);
}

void npusim_pmu_init(struct npusim_pmu *pmu)
{
	raw_spin_lock_init(&pmu->lock);
	pmu->powered = true;
	pmu->clocked = true;
	npusim_pmu_wipe(pmu);
}

void npusim_pmu_set_power(struct npusim_pmu *pmu, bool powered)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	if (!powered)
		npusim_pmu_wipe(pmu);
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
	if (action == NPUSIM_RESET_BEGINS)
		npusim_pmu_wipe(pmu);
	if (pmu->part->layout->act)
		pmu->part->layout->act(pmu, action);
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

	active = pmu->running && !pmu->perfmon ? pmu->enabled : 0;
	/* Beside a stock driver the CPU's clock is all there is, so waiting would not help. */
	if (pmu->stock)
		active &= pmu->irq_enabled;
	if (npusim_has(pmu, NPUSIM_STUCK_OVERFLOW))
		active &= ~FAULTY_COUNTER;
	for_each_set_bit(n, &active, NPUSIM_PMU_COUNTERS) {
		room = div_u64(npusim_pmu_mask(pmu, n) / 8 * 3,
			       npusim_max_per_cycle(pmu->part->layout->source(pmu, n).signal));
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
	struct npusim_source source;
	unsigned long flags, primed;
	u64 amount = 0;

	raw_spin_lock_irqsave(&pmu->lock, flags);
	primed = pmu->primed & pmu->irq_enabled & counting(pmu);
	if (primed) {
		source = pmu->part->layout->source(pmu, __ffs(primed));
		amount = npusim_pmu_mask(pmu, __ffs(primed)) - pmu->values[__ffs(primed)] + 1;
		amount *= source.per ?: 1;
		*signal = source.signal;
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
	high = pmu->part->layout->line(pmu, pmu->new_overflows);
	pmu->new_overflows = 0;
	raw_spin_unlock_irqrestore(&pmu->lock, flags);

	if (high && pmu->irq_is_wired)
		irq_set_irqchip_state(pmu->irq, IRQCHIP_STATE_PENDING, true);
	else if (high)
		generic_handle_irq_safe(pmu->irq);
}
