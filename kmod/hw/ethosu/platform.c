// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ethos-U counters beside the stock driver. They are polled: that driver would take an
 * overflow interrupt for the end of a job that is still running.
 */
#include <linux/module.h>

#include "hw/ethosu/ethosu.h"

/* Above any known part's. Too high a bound only makes for more polls. */
#define MAX_CLOCK_HZ 2000000000

static const struct of_device_id owner_ids[] __maybe_unused = {
	{ .compatible = "arm,ethos-u55", .data = &ethosu_parts[ETHOSU_U55] },
	{ .compatible = "arm,ethos-u65", .data = &ethosu_parts[ETHOSU_U65] },
	{ .compatible = "arm,ethos-u85", .data = &ethosu_parts[ETHOSU_U85] },
	{},
};

static int read_node(struct device *dev, struct npu_pmu_ethosu *pmu,
		     struct npu_pmu_platform_data *found)
{
	const struct of_device_id *id;

	found->owner = devm_npu_hw_accelerator(dev);
	if (IS_ERR(found->owner))
		return PTR_ERR(found->owner);
	/* Not NXP's "arm,ethosu", whose registers belong to firmware. */
	id = of_match_node(owner_ids, found->owner->of_node);
	if (!id)
		return dev_err_probe(dev, -EINVAL, "%s is not an arm,ethos-u55, u65 or u85\n",
				     NPU_HW_ACCELERATOR);
	pmu->part = id->data;

	found->max_clock_hz = MAX_CLOCK_HZ;
	found->map = devm_npu_stock_map(dev, found->owner, NULL, pmu->part->window_size);
	return PTR_ERR_OR_ZERO(found->map);
}

static int ethosu_probe(struct platform_device *pdev)
{
	const struct npu_pmu_platform_data *data = dev_get_platdata(&pdev->dev);
	struct npu_pmu_platform_data from_node;
	struct npu_pmu_bank_desc desc = {};
	struct device *dev = &pdev->dev;
	struct npu_pmu_ethosu *pmu;
	int err = 0;

	/* The driver's timeout handler could stop the clocks under an access: see stock.h. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return dev_err_probe(dev, -EOPNOTSUPP, "PREEMPT_RT needs the patched ethosu\n");

	pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	if (!pmu)
		return -ENOMEM;
	if (data && platform_get_device_id(pdev)) {
		pmu->part = &ethosu_parts[platform_get_device_id(pdev)->driver_data];
	} else {
		err = read_node(dev, pmu, &from_node);
		data = &from_node;
	}
	err = err ?: devm_npu_stock_init(&pmu->stock, dev, data->owner);
	err = err ?: ethosu_describe(dev, pmu, &desc);
	if (err)
		return err;

	pmu->map = data->map;
	desc.max_clock_hz = data->max_clock_hz;
	pmu->bank = devm_npu_hw_keep(dev, npu_pmu_bank_offer(data->owner, &desc));
	return PTR_ERR_OR_ZERO(pmu->bank);
}

/* Neither is a MODULE_DEVICE_TABLE(), so that it is loaded only on request. */
static const struct of_device_id node_ids[] = {
	{ .compatible = "npu-pmu,ethos-u" },
	{},
};

static const struct platform_device_id part_ids[] = {
	{ .name = "npu-pmu-ethos-u55", .driver_data = ETHOSU_U55 },
	{ .name = "npu-pmu-ethos-u65", .driver_data = ETHOSU_U65 },
	{ .name = "npu-pmu-ethos-u85", .driver_data = ETHOSU_U85 },
	{},
};

static struct platform_driver ethosu_driver = {
	.probe = ethosu_probe,
	.id_table = part_ids,
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = node_ids,
	},
};
module_platform_driver(ethosu_driver);

MODULE_DESCRIPTION("npu-pmu back end for Arm Ethos-U55, U65 and U85");
MODULE_LICENSE("GPL");
