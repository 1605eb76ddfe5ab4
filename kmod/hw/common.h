/* SPDX-License-Identifier: GPL-2.0-only */
/* What the back ends share. Each is a module that is loaded alone, so it is all inline. */
#ifndef _NPU_HW_COMMON_H
#define _NPU_HW_COMMON_H

#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/regmap.h>

#include <npu_pmu_driver.h>
#include <npu_pmu_platform.h>

static inline u32 npu_hw_read(struct regmap *map, unsigned int reg)
{
	unsigned int value = 0;

	regmap_read(map, reg, &value);
	return value;
}

/* Reads a counter that has two words and no latch. */
static inline u64 npu_hw_read_wide(struct regmap *map, unsigned int low_reg)
{
	/* A carry into the high word is so rare that two in a row mean broken hardware. */
	unsigned int tries = 3;
	u32 low, high_before, high = npu_hw_read(map, low_reg + 4);

	do {
		high_before = high;
		low = npu_hw_read(map, low_reg);
		high = npu_hw_read(map, low_reg + 4);
	} while (high != high_before && --tries);
	return (u64)high << 32 | low;
}

/* @base may be an error pointer, or NULL for a mapping that failed. */
static inline struct regmap *devm_npu_hw_regmap(struct device *dev, const char *name,
						void __iomem *base)
{
	/* The core serialises a bank's operations, under a raw lock. */
	const struct regmap_config config = {
		.name = name,
		.reg_bits = 32,
		.val_bits = 32,
		.reg_stride = 4,
		.disable_locking = true,
	};

	if (!IS_ENABLED(CONFIG_OF) || !IS_REACHABLE(CONFIG_REGMAP_MMIO))
		return ERR_PTR(-EOPNOTSUPP);
	if (IS_ERR_OR_NULL(base))
		return ERR_PTR(base ? PTR_ERR(base) : -ENOMEM);
	return devm_regmap_init_mmio(dev, base, &config);
}

static inline void npu_hw_remove_bank(void *bank)
{
	npu_pmu_bank_remove(bank);
}

/* Has a new bank removed when @dev is unbound. Passes an error pointer on. */
static inline struct npu_pmu_bank *devm_npu_hw_keep(struct device *dev, struct npu_pmu_bank *bank)
{
	int err = PTR_ERR_OR_ZERO(bank) ?: devm_add_action_or_reset(dev, npu_hw_remove_bank, bank);

	return err ? ERR_PTR(err) : bank;
}

#endif /* _NPU_HW_COMMON_H */
