// SPDX-License-Identifier: GPL-2.0-only
/*
 * A device's one timer. It credits long jobs as they run, rotates events, and
 * polls counters that have no interrupt. It runs only while a watched job does.
 */
#include "compat/timer.h"
#include "core/bank.h"
#include "core/charge.h"

#define CREDIT_NS (10 * NSEC_PER_MSEC)

static __always_inline u64 next_tick(struct npu_device *dev, u64 now)
{
	struct npu_bank *bank;
	u64 next = NPU_NEVER;

	if (!dev->running)
		return NPU_NEVER;
	if (dev->metered || !list_empty(&dev->meters))
		next = now + CREDIT_NS;

	npu_for_each_bank(bank, dev) {
		if (!bank->watched || !npu_bank_running(bank))
			continue;
		next = min(next, bank->rotate_at);
		if (bank->poll_ns != NPU_NEVER)
			next = min(next, bank->charged_until + bank->poll_ns);
	}
	return next;
}

/* Never puts the timer off: short jobs on one engine would starve a long one on another. */
static __always_inline void schedule_tick(struct npu_device *dev, u64 now)
{
	u64 next = next_tick(dev, now);

	if (next < dev->tick_at) {
		dev->tick_at = next;
		hrtimer_start(&dev->tick, ns_to_ktime(next), HRTIMER_MODE_ABS_PINNED_HARD);
	} else if (next == NPU_NEVER && dev->tick_at != NPU_NEVER) {
		dev->tick_at = NPU_NEVER;
		/* A callback that is waiting for the lock finds nothing to do. */
		hrtimer_try_to_cancel(&dev->tick);
	}
}

void npu_replan_engine(struct npu_device *dev, struct npu_engine *engine, u64 now)
{
	if (engine->bank)
		npu_plan_bank(engine->bank, now);
	schedule_tick(dev, now);
}

void npu_replan_bank(struct npu_bank *bank, u64 now)
{
	npu_plan_bank(bank, now);
	schedule_tick(bank->dev, now);
}

void npu_replan_device(struct npu_device *dev, u64 now)
{
	struct npu_bank *bank;

	npu_for_each_bank(bank, dev)
		npu_plan_bank(bank, now);
	schedule_tick(dev, now);
}

/* Brings totals up to date. Counters that the back end has just refused must be tried again. */
void npu_catch_up_device(struct npu_device *dev, u64 now)
{
	struct npu_bank *bank;

	npu_charge_device(dev, now);
	npu_for_each_bank(bank, dev)
		if (bank->refused)
			npu_replan_bank(bank, now);
}

/* Brings totals and counters up to date with what is wanted now. */
void npu_refresh_device(struct npu_device *dev)
{
	u64 now = ktime_get_ns();

	npu_charge_device(dev, now);
	npu_replan_device(dev, now);
}

static enum hrtimer_restart npu_tick(struct hrtimer *timer)
{
	struct npu_device *dev = container_of(timer, struct npu_device, tick);
	unsigned long flags = npu_device_lock(dev);
	u64 now = ktime_get_ns();
	struct npu_bank *bank;

	dev->tick_at = NPU_NEVER;
	npu_charge_device(dev, now);
	npu_for_each_bank(bank, dev)
		if (now >= bank->rotate_at || bank->refused)
			npu_plan_bank(bank, now);

	/* Hooks start the timer too, so it is only ever started under the lock. */
	schedule_tick(dev, now);
	npu_device_unlock(dev, flags);
	return HRTIMER_NORESTART;
}

void npu_tick_init(struct npu_device *dev)
{
	dev->tick_at = NPU_NEVER;
	hrtimer_setup(&dev->tick, npu_tick, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
}
