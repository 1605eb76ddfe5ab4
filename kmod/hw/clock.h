/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A back end for a part with one cycle counter that runs by itself, beside its stock driver.
 * It only ever reads. The count is a job's from its start to its end.
 */
#ifndef _NPU_HW_CLOCK_H
#define _NPU_HW_CLOCK_H

#include <linux/module.h>

#include "hw/stock.h"

/* Above any known part's. */
#define NPU_CLOCK_MAX_GHZ 2

struct npu_clock_part {
	struct npu_pmu_event event;
	unsigned int width;
	resource_size_t window_size;
	unsigned int id_register;
	/* Returns the register of the counter, or of its low word. */
	unsigned int (*find_counter)(struct regmap *map, u32 identity);
};

/* The core serialises the bank's operations. */
struct npu_clock {
	const struct npu_clock_part *part;
	struct npu_stock stock;
	struct regmap *map;
	unsigned int counter;
	u64 last, last_ns;
	bool ran;
};

static inline bool npu_clock_begin(void *data)
{
	struct npu_clock *clock = data;
	u32 identity;

	if (!npu_stock_begin(&clock->stock))
		return false;
	if (clock->stock.identified)
		return true;

	identity = npu_hw_read(clock->map, clock->part->id_register);
	if (npu_stock_identify(&clock->stock, identity, identity && identity != U32_MAX)) {
		clock->counter = clock->part->find_counter(clock->map, identity);
		return true;
	}
	npu_stock_end(&clock->stock);
	return false;
}

static inline void npu_clock_end(void *data)
{
	npu_stock_end(&((struct npu_clock *)data)->stock);
}

/* A counter that stood still was not switched on, and one that leapt has been reset. */
static inline u64 npu_clock_read(void *data, unsigned int index, bool *wrapped)
{
	struct npu_clock *clock = data;
	u64 before_ns = ktime_get_ns(), value, steps;

	value = clock->part->width > 32 ? npu_hw_read_wide(clock->map, clock->counter) :
					  npu_hw_read(clock->map, clock->counter);
	steps = (value - clock->last) & GENMASK_ULL(clock->part->width - 1, 0);
	clock->ran = steps && steps <= (ktime_get_ns() - clock->last_ns) * NPU_CLOCK_MAX_GHZ;
	clock->last = value;
	clock->last_ns = before_ns;
	return value;
}

static inline u64 npu_clock_start(void *data, unsigned int index, const struct npu_pmu_event *event)
{
	return npu_clock_read(data, index, NULL);
}

static inline void npu_clock_stop(void *data, unsigned int index)
{
}

static inline bool npu_clock_intact(void *data)
{
	return ((struct npu_clock *)data)->ran;
}

static inline int npu_clock_probe(struct platform_device *pdev, const struct npu_clock_part *part)
{
	static const struct npu_pmu_bank_ops ops = {
		.start = npu_clock_start,
		.stop = npu_clock_stop,
		.read = npu_clock_read,
		.intact = npu_clock_intact,
		.begin = npu_clock_begin,
		.end = npu_clock_end,
	};
	struct npu_clock *clock = devm_kzalloc(&pdev->dev, sizeof(*clock), GFP_KERNEL);
	const struct npu_pmu_bank_desc desc = {
		.ops = &ops,
		.data = clock,
		.events = &part->event,
		.nr_events = 1,
		.engines = NPU_PMU_ALL_ENGINES,
		.cycle_width = part->width,
		.max_clock_hz = (u64)NPU_CLOCK_MAX_GHZ * NSEC_PER_SEC,
		/* Until then these drivers hold no power, and on PREEMPT_RT nor can we. */
		.after_start = true,
	};
	int err = clock ? devm_npu_stock_init(&clock->stock, &pdev->dev) : -ENOMEM;

	if (err)
		return err;
	clock->part = part;
	clock->map = devm_npu_stock_map(&clock->stock, NULL, part->window_size);
	return PTR_ERR_OR_ZERO(clock->map) ?: devm_npu_stock_offer(&clock->stock, &desc);
}

#endif /* _NPU_HW_CLOCK_H */
