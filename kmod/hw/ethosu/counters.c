// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PMU of Arm's Ethos-U NPUs. Nothing outside the PMU's own registers is written here.
 *
 * The stock driver's perfmon ioctls use the same counters, and say nothing of it. They set
 * PMCR.ENABLE while they do, and so do we: if it is set without our mark, they are theirs.
 */
#include <linux/bitfield.h>

#include "hw/ethosu/ethosu.h"

#define ID		 0x000
#define ID_PRODUCT_MAJOR GENMASK(15, 12)
#define QREAD		 0x018
#define CONFIG		 0x028
#define CONFIG_PRODUCT	 GENMASK(31, 28)

#define PMCR	    0x180
#define PMCR_ENABLE BIT(0)
#define PMCR_ZERO   GENMASK(2, 1)
#define PMCNTENSET  0x184
#define PMCNTENCLR  0x188
#define PMOVSSET    0x18c
#define PMOVSCLR    0x190
#define PMINTSET    0x194
#define PMINTCLR    0x198
#define PMCCNTR_LO  0x1a0
#define PMCCNTR_HI  0x1a4
#define PMCCNTR_CFG 0x1a8
#define PMCAXI_CHAN 0x1ac
#define PMEVCNTR    0x300
#define PMEVTYPER   0x380

#define CYCLE_BIT BIT(31)
/* The cycle counter runs from when the NPU turns active until it turns idle. */
#define CYCLES_WHILE_ACTIVE (ETHOSU_EVENT_IDLE << 16 | ETHOSU_EVENT_ACTIVE)
/* It starts half-way round, so that it shows if anyone has zeroed the counters. */
#define CYCLES_HI_MARK BIT(15)

const struct ethosu_part ethosu_parts[] = {
	[ETHOSU_U55] = { ETHOSU_U55, 4, 4, 8, 0, 0x1000 },
	[ETHOSU_U65] = { ETHOSU_U65, 6, 4, 16, 0, 0x1000 },
	[ETHOSU_U85] = { ETHOSU_U85, 7, 8, 16, 0x1000, 0x1400 },
};

static u32 read_pmu(struct npu_pmu_ethosu *pmu, unsigned int reg)
{
	return npu_hw_read(pmu->map, pmu->part->pmu_base + reg);
}

static void write_pmu(struct npu_pmu_ethosu *pmu, unsigned int reg, u32 value)
{
	regmap_write(pmu->map, pmu->part->pmu_base + reg, value);
}

/* Returns NULL for an unknown part. Revisions differ between chips, and are ignored. */
const struct ethosu_part *ethosu_identify(struct regmap *map, u32 *identity)
{
	unsigned int product = FIELD_GET(CONFIG_PRODUCT, npu_hw_read(map, CONFIG));

	*identity = npu_hw_read(map, ID);
	if (product >= ETHOSU_NR_PRODUCTS ||
	    FIELD_GET(ID_PRODUCT_MAJOR, *identity) != ethosu_parts[product].id_major)
		return NULL;
	return &ethosu_parts[product];
}

static bool has_irq(const struct npu_pmu_ethosu *pmu)
{
	return !pmu->stock.owner;
}

static u32 bit_of(unsigned int counter)
{
	return counter == NPU_PMU_CYCLE_COUNTER ? CYCLE_BIT : BIT(counter);
}

static bool is_resetting(struct npu_pmu_ethosu *pmu)
{
	return npu_hw_read(pmu->map, ETHOSU_STATUS) & ETHOSU_STATUS_RESET;
}

static bool has_our_mark(struct npu_pmu_ethosu *pmu)
{
	return read_pmu(pmu, PMCCNTR_CFG) == CYCLES_WHILE_ACTIVE &&
	       (read_pmu(pmu, PMCCNTR_HI) & CYCLES_HI_MARK);
}

static void set_channel(struct npu_pmu_ethosu *pmu, u32 channel)
{
	if (channel != pmu->channel)
		write_pmu(pmu, PMCAXI_CHAN, channel);
	pmu->channel = channel;
}

/* PMCR comes first, since other writes may be ignored without it. */
static void claim(struct npu_pmu_ethosu *pmu)
{
	u32 all = GENMASK(pmu->part->nr_counters - 1, 0) | CYCLE_BIT;

	write_pmu(pmu, PMCR, PMCR_ENABLE);
	write_pmu(pmu, PMCNTENCLR, all);
	if (has_irq(pmu))
		write_pmu(pmu, PMINTCLR, all);
	write_pmu(pmu, PMOVSCLR, all);
	write_pmu(pmu, PMCAXI_CHAN, 0);
	write_pmu(pmu, PMCCNTR_CFG, CYCLES_WHILE_ACTIVE);
	write_pmu(pmu, PMCCNTR_LO, 0);
	write_pmu(pmu, PMCCNTR_HI, CYCLES_HI_MARK);
	pmu->cycles_hi = CYCLES_HI_MARK;
	pmu->channel = 0;
	pmu->claimed = true;
}

static void forget(struct npu_pmu_ethosu *pmu)
{
	pmu->claimed = false;
	pmu->stalled = false;
	pmu->enabled = 0;
}

static bool is_expected_part(struct npu_pmu_ethosu *pmu)
{
	u32 identity;
	bool expected;

	if (pmu->stock.identified)
		return true;
	expected = ethosu_identify(pmu->map, &identity) == pmu->part;
	/* A reset makes every register read 0. */
	if (!expected && is_resetting(pmu))
		return false;
	return npu_stock_identify(&pmu->stock, identity, expected);
}

static bool is_free(struct npu_pmu_ethosu *pmu)
{
	if (is_resetting(pmu))
		return false;
	/* A driver that uses the API tells us when it wants them. */
	if (!pmu->stock.owner)
		return true;
	return is_expected_part(pmu) && (!(read_pmu(pmu, PMCR) & PMCR_ENABLE) || has_our_mark(pmu));
}

static bool ethosu_begin(void *data)
{
	struct npu_pmu_ethosu *pmu = data;

	if (pmu->stock.owner && !npu_stock_begin(&pmu->stock)) {
		forget(pmu);
		return false;
	}
	/* The core asks whether they are still ours before it changes any. */
	if (pmu->claimed || is_free(pmu))
		return true;
	if (pmu->stock.owner)
		npu_stock_end(&pmu->stock);
	return false;
}

static void ethosu_end(void *data)
{
	struct npu_pmu_ethosu *pmu = data;

	if (pmu->claimed && !pmu->enabled) {
		set_channel(pmu, 0);
		/* A perfmon that was left active reads whatever is there when it is stopped. */
		write_pmu(pmu, PMCR, PMCR_ZERO);
		pmu->claimed = false;
	}
	if (pmu->stock.owner)
		npu_stock_end(&pmu->stock);
}

static u64 read_value(struct npu_pmu_ethosu *pmu, unsigned int counter)
{
	u64 value;

	if (counter != NPU_PMU_CYCLE_COUNTER)
		return read_pmu(pmu, PMEVCNTR + 4 * counter);

	/* With the upper word as it last was, no carry can have come between the two. */
	value = read_pmu(pmu, PMCCNTR_LO);
	if (read_pmu(pmu, PMCCNTR_HI) == pmu->cycles_hi)
		return (u64)pmu->cycles_hi << 32 | value;
	value = npu_hw_read_wide(pmu->map, pmu->part->pmu_base + PMCCNTR_LO);
	pmu->cycles_hi = upper_32_bits(value);
	return value;
}

/* The cycle counter goes on from where it is, and the others from @value. */
static u64 start_from(struct npu_pmu_ethosu *pmu, unsigned int counter,
		      const struct npu_pmu_event *event, u64 value)
{
	u32 bit = bit_of(counter);

	if (!pmu->claimed)
		claim(pmu);

	if (counter == NPU_PMU_CYCLE_COUNTER) {
		value = read_value(pmu, counter);
	} else {
		set_channel(pmu, (pmu->channel & ~event->setting_mask) | event->setting);
		pmu->types[counter] = event->code;
		write_pmu(pmu, PMEVTYPER + 4 * counter, event->code);
		write_pmu(pmu, PMEVCNTR + 4 * counter, value);
	}
	if (pmu->stuck)
		pmu->stuck &= read_pmu(pmu, PMOVSSET);
	if (has_irq(pmu) && !(pmu->stuck & bit))
		write_pmu(pmu, PMINTSET, bit);
	pmu->enabled |= bit;
	write_pmu(pmu, PMCNTENSET, pmu->enabled);
	return value;
}

static u64 ethosu_start(void *data, unsigned int counter, const struct npu_pmu_event *event)
{
	struct npu_pmu_ethosu *pmu = data;

	pmu->primed &= ~bit_of(counter);
	return start_from(pmu, counter, event, 0);
}

static void ethosu_prime(void *data, unsigned int counter, const struct npu_pmu_event *event,
			 u64 value)
{
	struct npu_pmu_ethosu *pmu = data;

	pmu->primed |= bit_of(counter);
	start_from(pmu, counter, event, value);
}

static u64 ethosu_position(void *data, unsigned int engine)
{
	return npu_hw_read(((struct npu_pmu_ethosu *)data)->map, QREAD);
}

static void ethosu_stop(void *data, unsigned int counter)
{
	struct npu_pmu_ethosu *pmu = data;
	u32 bit = bit_of(counter);

	write_pmu(pmu, PMCNTENCLR, bit);
	if (has_irq(pmu))
		write_pmu(pmu, PMINTCLR, bit);
	write_pmu(pmu, PMOVSCLR, bit);
	pmu->enabled &= ~bit;
}

static u64 ethosu_read(void *data, unsigned int counter, bool *wrapped)
{
	struct npu_pmu_ethosu *pmu = data;
	u64 value = read_value(pmu, counter);

	/* A wrap takes the mark off the cycle counter, so until then it can have no flag. */
	if (counter == NPU_PMU_CYCLE_COUNTER && (pmu->cycles_hi & CYCLES_HI_MARK))
		return value;
	if (!(read_pmu(pmu, PMOVSSET) & bit_of(counter)))
		return value;

	/* The wrap may have come after the value was read, so read it again. */
	value = read_value(pmu, counter);
	write_pmu(pmu, PMOVSCLR, bit_of(counter));
	*wrapped = has_irq(pmu);
	/* A flag that stays would pass for a wrap at each read, and its interrupt never end. */
	if (has_irq(pmu))
		pmu->stuck |= read_pmu(pmu, PMOVSSET) & bit_of(counter);
	/* It is not known that a counter goes on after a wrap. This one may not have. */
	pmu->stalled |= !value && !(pmu->primed & bit_of(counter));
	return value;
}

static bool is_as_we_left_it(struct npu_pmu_ethosu *pmu)
{
	unsigned long running = pmu->enabled;
	unsigned int counter;

	if (!(read_pmu(pmu, PMCR) & PMCR_ENABLE) || read_pmu(pmu, PMCNTENSET) != pmu->enabled)
		return false;
	for_each_set_bit(counter, &running, pmu->part->nr_counters)
		if (read_pmu(pmu, PMEVTYPER + 4 * counter) != pmu->types[counter])
			return false;
	/* A perfmon zeroes the counters as it starts, and the cycles have just been read. */
	return pmu->enabled & CYCLE_BIT ? pmu->cycles_hi & CYCLES_HI_MARK : has_our_mark(pmu);
}

static bool ethosu_intact(void *data)
{
	struct npu_pmu_ethosu *pmu = data;

	pmu->power_stamp = npu_stock_power_stamp(&pmu->stock);
	if (!pmu->stalled && !(pmu->stuck & pmu->enabled) && is_as_we_left_it(pmu))
		return true;
	set_channel(pmu, 0);
	forget(pmu);
	return false;
}

/* The cycle counter stands still while the NPU is idle. Some of the other events go on. */
static bool ethosu_unchanged(void *data)
{
	struct npu_pmu_ethosu *pmu = data;

	return pmu->enabled == CYCLE_BIT && pmu->power_stamp == npu_stock_power_stamp(&pmu->stock);
}

static const struct npu_pmu_bank_ops ethosu_ops = {
	.start = ethosu_start,
	.stop = ethosu_stop,
	.read = ethosu_read,
	.intact = ethosu_intact,
	.begin = ethosu_begin,
	.end = ethosu_end,
	.prime = ethosu_prime,
	.position = ethosu_position,
	.unchanged = ethosu_unchanged,
};

bool ethosu_overflow_pending(struct npu_pmu_ethosu *pmu)
{
	return read_pmu(pmu, PMOVSSET) & read_pmu(pmu, PMINTSET);
}

/* Fills in all but the clock. It touches no register. */
int ethosu_describe(struct device *dev, struct npu_pmu_ethosu *pmu, struct npu_pmu_bank_desc *desc)
{
	desc->ops = &ethosu_ops;
	desc->data = pmu;
	desc->engines = NPU_PMU_ALL_ENGINES;
	desc->nr_counters = pmu->part->nr_counters;
	desc->width = 32;
	desc->cycle_width = 48;
	desc->has_irq = has_irq(pmu);
	/* A perfmon that starts unannounced would count through our filter. */
	desc->events = ethosu_make_events(dev, pmu->part, !pmu->stock.owner, &desc->nr_events);
	return desc->events ? 0 : -ENOMEM;
}
