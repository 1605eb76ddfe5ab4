/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Using registers that belong to a stock driver, where a wrong access can hang the SoC.
 *
 * The core calls a bank only while the driver runs a job, for which it holds the power.
 * But its timeout handler and system sleep suspend the device by force, job or no job.
 * Both first disable runtime PM under the device's PM lock, so that lock is held while
 * the registers are used. No PM reference is taken: the device is never kept awake.
 */
#ifndef _NPU_HW_STOCK_H
#define _NPU_HW_STOCK_H

#include <linux/irq_work.h>
#include <linux/of_address.h>
#include <linux/pm_runtime.h>

#include "hw/common.h"

/* Its holders may wait for the runqueue lock, which our callers may hold. So we only try. */
#define NPU_STOCK_LOCK_TRIES 1000

struct npu_stock {
	/* Ours, and the stock driver's. */
	struct device *dev;
	struct device *owner;
	/* Set for good by the first look at the part's identity. */
	bool identified;
	bool wrong_part;
	u32 identity;
	struct irq_work complain;
};

static inline bool npu_stock_is_powered(struct device *owner)
{
	const struct device_driver *driver = READ_ONCE(owner->driver);

	if (!driver)
		return false;
#ifdef CONFIG_PM
	if (driver->pm && driver->pm->runtime_suspend)
		return pm_runtime_enabled(owner) && owner->power.runtime_status == RPM_ACTIVE;
#endif
	return true;
}

/* On PREEMPT_RT that lock sleeps, so there the power is looked at but not held. */
static inline void npu_stock_end(struct npu_stock *stock)
{
#if defined(CONFIG_PM) && !defined(CONFIG_PREEMPT_RT)
	__acquire(&stock->owner->power.lock);
	spin_unlock(&stock->owner->power.lock);
#endif
}

/* With interrupts off. If true, the registers work until npu_stock_end(). */
static inline bool npu_stock_begin(struct npu_stock *stock)
{
#if defined(CONFIG_PM) && !defined(CONFIG_PREEMPT_RT)
	unsigned int tries = NPU_STOCK_LOCK_TRIES;

	while (!spin_trylock(&stock->owner->power.lock)) {
		if (!--tries)
			return false;
		cpu_relax();
	}
	__release(&stock->owner->power.lock);
#endif
	if (!stock->wrong_part && npu_stock_is_powered(stock->owner))
		return true;
	npu_stock_end(stock);
	return false;
}

/* Records what the part says it is, which must come before any write. Returns @expected. */
static inline bool npu_stock_identify(struct npu_stock *stock, u32 identity, bool expected)
{
	stock->identity = identity;
	stock->identified = expected;
	stock->wrong_part = !expected;
	/* printk() may wake a task. */
	if (!expected)
		irq_work_queue(&stock->complain);
	return expected;
}

static inline void npu_stock_complain(struct irq_work *work)
{
	struct npu_stock *stock = container_of(work, struct npu_stock, complain);

	dev_err(stock->dev, "%s is not the part that it is described as (id %#x): not counting\n",
		dev_name(stock->owner), stock->identity);
}

static inline void npu_stock_sync(void *stock)
{
	irq_work_sync(&((struct npu_stock *)stock)->complain);
}

static inline int devm_npu_stock_init(struct npu_stock *stock, struct device *dev,
				      struct device *owner)
{
	stock->dev = dev;
	stock->owner = owner;
	stock->complain = IRQ_WORK_INIT_HARD(npu_stock_complain);
	return devm_add_action_or_reset(dev, npu_stock_sync, stock);
}

/* Maps one of the owner's windows without claiming it. With no @name it is the first. */
static inline struct regmap *devm_npu_stock_map(struct device *dev, struct device *owner,
						const char *name, resource_size_t size)
{
	int index = name ? of_property_match_string(owner->of_node, "reg-names", name) : 0;
	struct resource window;

	if (index < 0 || of_address_to_resource(owner->of_node, index, &window) ||
	    resource_size(&window) < size)
		return ERR_PTR(dev_err_probe(dev, -EINVAL, "%pOF: reg lacks %pa bytes for %s\n",
					     owner->of_node, &size, name ?: "the counters"));
	return devm_npu_hw_regmap(dev, name, devm_ioremap(dev, window.start, size));
}

#endif /* _NPU_HW_STOCK_H */
