/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Using registers that belong to a stock driver, where a wrong access can hang the SoC.
 *
 * The core calls a bank only while the driver has a job. But the driver may have yet to
 * wake the device for it, and its timeout handler and system sleep suspend it by force.
 * Each first changes its runtime PM state under the device's PM lock, so that lock is held while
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

/* Changes whenever the device's power may have. Between npu_stock_begin() and its end. */
static inline u64 npu_stock_power_stamp(const struct npu_stock *stock)
{
#ifdef CONFIG_PM
	if (stock->owner)
		return stock->owner->power.accounting_timestamp;
#endif
	return 0;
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

/* For the platform device @dev that the observer has made. */
static inline int devm_npu_stock_init(struct npu_stock *stock, struct device *dev)
{
	const struct npu_pmu_platform_data *data = dev_get_platdata(dev);

	if (!data)
		return -ENODEV;
	stock->dev = dev;
	stock->owner = data->owner;
	stock->complain = IRQ_WORK_INIT_HARD(npu_stock_complain);
	return devm_add_action_or_reset(dev, npu_stock_sync, stock);
}

/* Returns the data of the entry that fits the owner's node, or NULL. */
static inline const void *npu_stock_match(struct npu_stock *stock, const struct of_device_id *ids)
{
	for (; ids->compatible[0]; ids++)
		if (of_device_is_compatible(stock->owner->of_node, ids->compatible))
			return ids->data;
	dev_info(stock->dev, "%s is no part whose counters we know\n", dev_name(stock->owner));
	return NULL;
}

/* Maps one of the owner's windows without claiming it. With no @name it is the first. */
static inline struct regmap *devm_npu_stock_map(struct npu_stock *stock, const char *name,
						resource_size_t size)
{
	struct device_node *node = stock->owner->of_node;
	int index = name ? of_property_match_string(node, "reg-names", name) : 0;
	struct device *dev = stock->dev;
	struct resource window;

	if (index < 0 || of_address_to_resource(node, index, &window) ||
	    resource_size(&window) < size)
		return ERR_PTR(dev_err_probe(dev, -EINVAL, "%pOF: reg lacks %pa bytes for %s\n",
					     node, &size, name ?: "the counters"));
	return devm_npu_hw_regmap(dev, name, devm_ioremap(dev, window.start, size));
}

/* The last step of a probe. */
static inline int devm_npu_stock_offer(struct npu_stock *stock,
				       const struct npu_pmu_bank_desc *desc)
{
	return PTR_ERR_OR_ZERO(devm_npu_hw_keep(stock->dev,
						npu_pmu_bank_offer(stock->owner, desc)));
}

#endif /* _NPU_HW_STOCK_H */
