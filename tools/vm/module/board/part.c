// SPDX-License-Identifier: GPL-2.0-only
/* What all parts share: time, jobs and interrupt lines. Every clock runs at 1 GHz. */
#include <linux/io.h>
#include <linux/irqchip/arm-gic-v3.h>
#include <linux/module.h>

#include <trace/events/dma_fence.h>

#include "board.h"

#define DISTRIBUTOR 0x08000000
/* The host wakes an idle guest late, so a job's timer comes this early and waits. */
#define TIMER_LEAD_NS (400 * NSEC_PER_USEC)

struct part parts[] = {
	{ "ethos-u65", &ethosu_ops }, { "ethos-u85", &ethosu_ops, true },
	{ "v3d-42", &v3d_ops },	      { "v3d-71", &v3d_ops, true },
	{ "mali", &mali_ops },	      { "vivante", &vivante_ops },
	{ "utgard", &utgard_ops },    { "rocket0", &rocket_ops },
	{ "rocket1", &rocket_ops },   { "rocket2", &rocket_ops },
};

DEFINE_RAW_SPINLOCK(board_lock);
static void __iomem *distributor;

static unsigned int job_us = 5000;
module_param(job_us, uint, 0644);
MODULE_PARM_DESC(job_us, "How long a job takes if it does not say");

void part_start_job(struct part *part, unsigned int engine, u64 cycles)
{
	if (cycles == DEFAULT_CYCLES)
		cycles = job_us * NSEC_PER_USEC;
	part->record.started++;
	part->engines[engine] = (struct part_engine){ cycles ? part->now + cycles : NEVER,
						      part->now, cycles };
}

void part_reset(struct part *part)
{
	part->record.resets++;
	memset(part->regs, 0, sizeof(part->regs));
	memset(part->engines, 0, sizeof(part->engines));
	part->ops->reset(part);
}

static u64 next_end(const struct part *part)
{
	u64 first = NEVER;

	for (int n = 0; n < PART_ENGINES; n++)
		first = min(first, part->engines[n].ends ?: NEVER);
	return first;
}

static void end_job(struct part *part, unsigned int n)
{
	struct part_record *record = &part->record;
	struct part_engine *engine = &part->engines[n];

	record->log[record->ended % PART_LOG].cycles = engine->cycles;
	record->log[record->ended++ % PART_LOG].ns = part->now - engine->started;
	engine->ends = 0;
	part->ops->job_ended(part, n);
}

/*
 * A job ends when its interrupt is raised. If the host stalls the guest past that time, the
 * part's clock stands still too, so that the job still has just the cycles that it asked for.
 */
void part_catch_up(struct part *part)
{
	u64 now = max(ktime_get_mono_fast_ns(), part->now), until = min(now, next_end(part));
	u64 cycles = until - part->now;
	bool busy = false;

	for (int n = 0; n < PART_ENGINES; n++)
		busy |= part_runs(part, n);
	if (busy) {
		part->record.busy_cycles += cycles;
		part->record.busy_ns += now - part->now;
	}
	part->now = now;
	if (part->ops->count && part->clocked)
		part->ops->count(part, cycles, busy ? cycles : 0);

	for (int n = 0; busy && n < PART_ENGINES; n++) {
		struct part_engine *engine = &part->engines[n];

		if (engine->ends == until)
			end_job(part, n);
		else if (part_progresses(part, n) && engine->started < now)
			engine->ends += now - until;
	}
}

/* A line that is high is made pending each time, which acts like a level. */
void part_drive_outputs(struct part *part)
{
	unsigned int high = part->ops->lines(part);
	u64 wait = part->ops->count && part->clocked ? part->ops->count(part, 0, 0) : 0;
	u64 due = next_end(part);

	for (int line = 0; line < PART_LINES; line++) {
		unsigned int id = 32 + FIRST_SPI + (part - parts) * PART_LINES + line;
		unsigned int reg = high & BIT(line) ? GICD_ISPENDR : GICD_ICPENDR;

		if ((high | part->high_lines) & BIT(line))
			writel(BIT(id % 32), distributor + reg + id / 32 * 4);
	}
	part->high_lines = high;

	if (due != NEVER)
		due -= TIMER_LEAD_NS;
	if (wait)
		due = min(due, part->now + wait);
	if (due != NEVER &&
	    (!hrtimer_is_queued(&part->timer) || due < hrtimer_get_expires(&part->timer)))
		hrtimer_start(&part->timer, due, HRTIMER_MODE_ABS_HARD);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct part *part = container_of(timer, struct part, timer);

	guard(raw_spinlock_irqsave)(&board_lock);
	if (next_end(part) <= ktime_get_mono_fast_ns() + TIMER_LEAD_NS)
		while (ktime_get_mono_fast_ns() < next_end(part))
			;
	part_catch_up(part);
	part_drive_outputs(part);
	return HRTIMER_NORESTART;
}

/*
 * A Vivante has no doorbell, and sees a new job in its ring within 200 cycles. No timer could
 * look that often, so it also looks at each fence: the scheduler signals one after each hand-over.
 */
static void on_fence(void *unused, struct dma_fence *fence)
{
	struct part *part;

	guard(raw_spinlock_irqsave)(&board_lock);
	for_each_part(part) {
		if (part->ops == &vivante_ops && part->clocked) {
			part_catch_up(part);
			part_drive_outputs(part);
		}
	}
}

void part_init(struct part *part)
{
	part->now = ktime_get_mono_fast_ns();
	hrtimer_setup(&part->timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	part_reset(part);
}

int parts_connect(struct device *dev)
{
	distributor = devm_ioremap(dev, DISTRIBUTOR, SZ_4K);
	return distributor ? register_trace_dma_fence_signaled(on_fence, NULL) : -ENOMEM;
}
