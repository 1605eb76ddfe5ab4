// SPDX-License-Identifier: GPL-2.0-only
/*
 * The performance counters of Broadcom's V3D 4.2 and 7.1, polled beside the stock driver.
 *
 * That driver's perfmon takes counters from 0 upwards, so an enable bit from 1 to 3 means
 * that they are its. Counter 0 alone is no obstacle: the driver's measure_clock file
 * leaves it running for good.
 *
 * It is not known whether a counter wraps or sticks at its top, or can be written. So
 * one that is half full hands over to a spare, in a single write to the enable register.
 */
#include <linux/bitfield.h>

#include "hw/v3d/v3d.h"

#define HUB_IDENT1  0x00c
#define IDENT_MAJOR GENMASK(3, 0)
#define IDENT_MINOR GENMASK(7, 4)

#define PCTR_ENABLE 0x650
#define PCTR_CLEAR  0x654
#define PCTR_SELECT 0x660
#define PCTR_VALUE  0x680

#define NOT_OURS  GENMASK(3, 0)
#define TOLERATED BIT(0)
#define HALF_FULL BIT(31)
/* The core then reads often enough for a counter that is just under half full. */
#define WIDTH 31

static u32 enabled_now(struct v3d *v3d)
{
	return npu_hw_read(v3d->core, PCTR_ENABLE) & ~TOLERATED;
}

/* A perfmon can start on another CPU at any time, so each write looks again. */
static void write_if_ours(struct v3d *v3d, unsigned int reg, u32 value)
{
	u32 enabled = npu_hw_read(v3d->core, PCTR_ENABLE);

	if (enabled & NOT_OURS & ~TOLERATED)
		v3d->disturbed = true;
	else
		regmap_write(v3d->core, reg,
			     value | (reg == PCTR_ENABLE ? enabled & TOLERATED : 0));
}

static void set_enabled(struct v3d *v3d, u32 enabled)
{
	write_if_ours(v3d, PCTR_ENABLE, enabled);
	v3d->enabled = enabled;
}

/* Returns a stopped counter that is set to @code and to zero. */
static unsigned int prepare_spare(struct v3d *v3d, u8 code)
{
	unsigned int physical = ffz(v3d->enabled | NOT_OURS);
	unsigned int word = physical / 4, shift = 8 * (physical % 4);

	v3d->selects[word] = (v3d->selects[word] & ~(0xffU << shift)) | (u32)code << shift;
	write_if_ours(v3d, PCTR_SELECT + 4 * word, v3d->selects[word]);
	write_if_ours(v3d, PCTR_CLEAR, BIT(physical));
	return physical;
}

static u64 v3d_start(void *data, unsigned int index, const struct npu_pmu_event *event)
{
	struct v3d *v3d = data;
	struct v3d_counter *counter = &v3d->counters[index];

	*counter = (struct v3d_counter){ prepare_spare(v3d, event->code), event->code };
	set_enabled(v3d, v3d->enabled | BIT(counter->physical));
	return 0;
}

static void v3d_stop(void *data, unsigned int index)
{
	struct v3d *v3d = data;

	set_enabled(v3d, v3d->enabled & ~BIT(v3d->counters[index].physical));
}

static u32 read_physical(struct v3d *v3d, struct v3d_counter *counter)
{
	u32 value = npu_hw_read(v3d->core, PCTR_VALUE + 4 * counter->physical);

	v3d->disturbed |= value < counter->last || value == U32_MAX;
	counter->last = value;
	return value;
}

static u64 v3d_read(void *data, unsigned int index, bool *wrapped)
{
	struct v3d *v3d = data;
	struct v3d_counter *counter = &v3d->counters[index];
	unsigned int spare;

	if (read_physical(v3d, counter) >= HALF_FULL && enabled_now(v3d) == v3d->enabled) {
		spare = prepare_spare(v3d, counter->code);
		set_enabled(v3d, v3d->enabled ^ BIT(counter->physical) ^ BIT(spare));
		counter->base += read_physical(v3d, counter);
		counter->physical = spare;
		counter->last = 0;
	}
	return counter->base + counter->last;
}

static bool v3d_intact(void *data)
{
	struct v3d *v3d = data;
	bool intact = !v3d->disturbed && enabled_now(v3d) == v3d->enabled;
	unsigned int word;

	for (word = 0; intact && word < ARRAY_SIZE(v3d->selects); word++)
		if ((v3d->enabled >> 4 * word) & 0xf)
			intact = npu_hw_read(v3d->core, PCTR_SELECT + 4 * word) ==
				 v3d->selects[word];
	if (!intact)
		v3d->enabled = 0;
	v3d->disturbed = false;
	return intact;
}

static bool is_expected_part(struct v3d *v3d)
{
	u32 ident;

	if (v3d->stock.identified)
		return true;
	ident = npu_hw_read(v3d->hub, HUB_IDENT1);
	return npu_stock_identify(&v3d->stock, ident,
				  FIELD_GET(IDENT_MAJOR, ident) == v3d->version / 10 &&
					  FIELD_GET(IDENT_MINOR, ident) == v3d->version % 10);
}

static bool v3d_begin(void *data)
{
	struct v3d *v3d = data;

	if (npu_stock_begin(&v3d->stock)) {
		if (is_expected_part(v3d) && !(enabled_now(v3d) & NOT_OURS))
			return true;
		npu_stock_end(&v3d->stock);
	}
	v3d->enabled = 0;
	return false;
}

static void v3d_end(void *data)
{
	npu_stock_end(&((struct v3d *)data)->stock);
}

static const struct npu_pmu_bank_ops v3d_ops = {
	.start = v3d_start,
	.stop = v3d_stop,
	.read = v3d_read,
	.intact = v3d_intact,
	.begin = v3d_begin,
	.end = v3d_end,
};

/* Fills in all but the clock. It touches no register. */
int v3d_describe(struct device *dev, struct v3d *v3d, struct npu_pmu_bank_desc *desc)
{
	desc->ops = &v3d_ops;
	desc->data = v3d;
	desc->engines = NPU_PMU_ALL_ENGINES;
	desc->nr_counters = V3D_NR_COUNTERS;
	desc->width = WIDTH;
	desc->events = v3d_make_events(dev, v3d->version, &desc->nr_events);
	return desc->events ? 0 : -ENOMEM;
}
