// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters in the Arm CoreSight PMU register layout.
 *
 * The number and width of the counters are read from the hardware. Only the first
 * 31 event counters and the cycle counter are used; filters, counter groups and a
 * second register page are not supported. A running counter is never written.
 */
#include <linux/bitfield.h>
#include <linux/export.h>
#include <linux/interrupt.h>

#include <npu_pmu_coresight.h>

#include "hw/coresight/coresight.h"

#define PMEVCNTR   0x000
#define PMEVTYPER  0x400
#define PMCNTENSET 0xc00
#define PMCNTENCLR 0xc20
#define PMINTENSET 0xc40
#define PMINTENCLR 0xc60
#define PMOVSCLR   0xc80
#define PMCFGR	   0xe00
#define PMCR	   0xe04
#define PMIIDR	   0xe08

#define PMCFGR_N    GENMASK(7, 0)
#define PMCFGR_SIZE GENMASK(13, 8)
#define PMCFGR_CC   BIT(14)
#define PMCR_E	    BIT(0)

#define CYCLE_INDEX 31
#define MIN_WIDTH   8

static unsigned int hw_index(unsigned int counter)
{
	return counter == NPU_PMU_CYCLE_COUNTER ? CYCLE_INDEX : counter;
}

static u64 read_value(struct coresight *cs, unsigned int index)
{
	if (cs->wide)
		return npu_hw_read_wide(cs->map, PMEVCNTR + 8 * index);
	return npu_hw_read(cs->map, PMEVCNTR + 4 * index);
}

static void stop_everything(struct coresight *cs)
{
	regmap_write(cs->map, PMCNTENCLR, U32_MAX);
	regmap_write(cs->map, PMINTENCLR, U32_MAX);
	cs->enabled = 0;
}

static void select_event(struct coresight *cs, unsigned int index,
			 const struct npu_pmu_event *event)
{
	/* The block may have been powered off since it was last used. */
	if (!cs->enabled)
		regmap_write(cs->map, PMCR, PMCR_E);
	if (index != CYCLE_INDEX)
		regmap_write(cs->map, PMEVTYPER + 4 * index, event->code);
}

static void enable(struct coresight *cs, unsigned int index)
{
	regmap_write(cs->map, PMOVSCLR, BIT(index));
	if (cs->stuck)
		cs->stuck &= npu_hw_read(cs->map, PMOVSCLR);
	if (cs->has_irq && !(cs->stuck & BIT(index)))
		regmap_write(cs->map, PMINTENSET, BIT(index));
	regmap_write(cs->map, PMCNTENSET, BIT(index));
	cs->enabled |= BIT(index);
}

static u64 coresight_start(void *data, unsigned int counter, const struct npu_pmu_event *event)
{
	unsigned int index = hw_index(counter);
	struct coresight *cs = data;
	u64 value;

	select_event(cs, index, event);
	value = read_value(cs, index);
	enable(cs, index);
	return value;
}

static void coresight_prime(void *data, unsigned int counter, const struct npu_pmu_event *event,
			    u64 value)
{
	struct coresight *cs = data;
	unsigned int reg = PMEVCNTR + (cs->wide ? 8 : 4) * counter;

	select_event(cs, counter, event);
	regmap_write(cs->map, reg, lower_32_bits(value));
	if (cs->wide)
		regmap_write(cs->map, reg + 4, upper_32_bits(value));
	enable(cs, counter);
}

static u64 coresight_position(void *data, unsigned int engine)
{
	struct coresight *cs = data;

	return cs->position(cs->position_data, engine);
}

static void coresight_stop(void *data, unsigned int counter)
{
	u32 bit = BIT(hw_index(counter));
	struct coresight *cs = data;

	regmap_write(cs->map, PMCNTENCLR, bit);
	if (cs->has_irq)
		regmap_write(cs->map, PMINTENCLR, bit);
	cs->enabled &= ~bit;
}

static u64 coresight_read(void *data, unsigned int counter, bool *wrapped)
{
	unsigned int index = hw_index(counter);
	struct coresight *cs = data;
	u64 value = read_value(cs, index);

	if (!cs->has_irq || !(npu_hw_read(cs->map, PMOVSCLR) & BIT(index)))
		return value;

	/* The wrap may have come after the value was read, so read it again. */
	*wrapped = true;
	value = read_value(cs, index);
	regmap_write(cs->map, PMOVSCLR, BIT(index));
	/* A flag that stays would pass for a wrap at each read, and its interrupt never end. */
	cs->stuck |= npu_hw_read(cs->map, PMOVSCLR) & BIT(index);
	return value;
}

static bool coresight_intact(void *data)
{
	struct coresight *cs = data;

	if (!(cs->stuck & cs->enabled) && npu_hw_read(cs->map, PMCNTENSET) == cs->enabled &&
	    (npu_hw_read(cs->map, PMCR) & PMCR_E))
		return true;
	stop_everything(cs);
	return false;
}

static const struct npu_pmu_bank_ops coresight_ops = {
	.start = coresight_start,
	.stop = coresight_stop,
	.read = coresight_read,
	.intact = coresight_intact,
	.prime = coresight_prime,
};

static irqreturn_t coresight_irq(int irq, void *data)
{
	struct coresight *cs = data;

	return IRQ_RETVAL(npu_pmu_bank_overflow(cs->bank));
}

int coresight_request_irq(struct device *dev, struct coresight *cs, int irq)
{
	/* Not threaded: the handler has one wrap's time in which to run. */
	return devm_request_irq(dev, irq, coresight_irq, IRQF_NO_THREAD, dev_name(dev), cs);
}

u32 coresight_identity(struct regmap *map)
{
	return npu_hw_read(map, PMIIDR);
}

/* Fills in the operations and what the hardware says of itself, and stops its counters. */
int coresight_describe(struct device *dev, struct coresight *cs, struct npu_pmu_bank_desc *desc)
{
	u32 config = npu_hw_read(cs->map, PMCFGR);

	desc->width = FIELD_GET(PMCFGR_SIZE, config) + 1;
	if (desc->width < MIN_WIDTH || config == U32_MAX)
		return dev_err_probe(dev, -ENXIO, "no CoreSight PMU at reg: PMCFGR reads %#x\n",
				     config);

	desc->nr_counters = FIELD_GET(PMCFGR_N, config) + 1;
	if (config & PMCFGR_CC) {
		desc->cycle_width = desc->width;
		desc->nr_counters--;
	}
	desc->nr_counters = min_t(unsigned int, desc->nr_counters, CYCLE_INDEX);
	cs->ops = coresight_ops;
	if (cs->position)
		cs->ops.position = coresight_position;
	desc->ops = &cs->ops;
	desc->data = cs;
	cs->wide = desc->width > 32;
	cs->has_irq = desc->has_irq;

	/* Firmware may have left counters running. */
	stop_everything(cs);
	return 0;
}

/**
 * devm_npu_pmu_coresight_add() - give a device a bank of CoreSight-layout counters
 * @dev: the device whose driver binding the bank lasts for
 * @npu: the accelerator, which must outlast it: use devm_npu_pmu_device_register()
 * @desc: the register block, which must be powered during this call
 *
 * Return: 0 or a negative errno.
 */
int devm_npu_pmu_coresight_add(struct device *dev, struct npu_pmu_device *npu,
			       const struct npu_pmu_coresight_desc *desc)
{
	struct npu_pmu_bank_desc bank = {
		.events = desc->events,
		.nr_events = desc->nr_events,
		.engines = desc->engines,
		.has_irq = desc->irq > 0,
		.max_clock_hz = desc->max_clock_hz,
	};
	struct coresight *cs;
	int err;

	cs = devm_kzalloc(dev, sizeof(*cs), GFP_KERNEL);
	if (!cs)
		return -ENOMEM;
	cs->map = desc->map;
	cs->position = desc->position;
	cs->position_data = desc->data;
	err = coresight_describe(dev, cs, &bank);
	if (err)
		return err;

	cs->bank = devm_npu_hw_keep(dev, npu_pmu_bank_add(npu, &bank));
	if (IS_ERR(cs->bank))
		return PTR_ERR(cs->bank);
	return bank.has_irq ? coresight_request_irq(dev, cs, desc->irq) : 0;
}
EXPORT_SYMBOL_GPL(devm_npu_pmu_coresight_add);
