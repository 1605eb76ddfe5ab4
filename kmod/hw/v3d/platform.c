// SPDX-License-Identifier: GPL-2.0-only
/* The npu_pmu_v3d module. It finds the GPU by its node, so a Raspberry Pi needs no overlay. */
#include <linux/module.h>

#include "hw/v3d/v3d.h"

/* Above any overclocked part's. Too high a bound only makes for more polls. */
#define MAX_CLOCK_HZ 1500000000

static const struct platform_device_id part_ids[] = {
	{ .name = "npu-pmu-v3d-42", .driver_data = 42 },
	{ .name = "npu-pmu-v3d-71", .driver_data = 71 },
	{},
};

/* Not a MODULE_DEVICE_TABLE(), so that it is loaded only on request. */
static const struct of_device_id owner_ids[] = {
	{ .compatible = "brcm,2711-v3d", .data = &part_ids[0] },
	{ .compatible = "brcm,2712-v3d", .data = &part_ids[1] },
	{},
};

static int v3d_probe(struct platform_device *pdev)
{
	const struct npu_pmu_platform_data *data = dev_get_platdata(&pdev->dev);
	struct npu_pmu_bank_desc desc = {};
	struct device *dev = &pdev->dev;
	struct v3d *v3d;
	int err;

	if (!data || !platform_get_device_id(pdev))
		return -ENODEV;
	v3d = devm_kzalloc(dev, sizeof(*v3d), GFP_KERNEL);
	if (!v3d)
		return -ENOMEM;
	v3d->version = platform_get_device_id(pdev)->driver_data;
	v3d->hub = data->id_map ?: devm_npu_stock_map(dev, data->owner, "hub", V3D_HUB_SIZE);
	v3d->core = data->map ?: devm_npu_stock_map(dev, data->owner, "core0", V3D_CORE_SIZE);

	err = PTR_ERR_OR_ZERO(v3d->hub) ?: PTR_ERR_OR_ZERO(v3d->core);
	err = err ?: devm_npu_stock_init(&v3d->stock, dev, data->owner);
	err = err ?: v3d_describe(dev, v3d, &desc);
	if (err)
		return err;
	desc.max_clock_hz = data->max_clock_hz;
	return PTR_ERR_OR_ZERO(devm_npu_hw_keep(dev, npu_pmu_bank_offer(data->owner, &desc)));
}

static struct platform_driver v3d_driver = {
	.probe = v3d_probe,
	.id_table = part_ids,
	.driver.name = KBUILD_MODNAME,
};

/* For the SoC's one GPU, on which it holds a reference. */
static struct platform_device *counters;
static struct npu_pmu_platform_data soc_data = { .max_clock_hz = MAX_CLOCK_HZ };

static int add_soc_counters(void)
{
	const struct platform_device_id *part;
	struct platform_device *owner = NULL;
	const struct of_device_id *id = NULL;
	struct device_node *node;

	node = of_find_matching_node_and_match(NULL, owner_ids, &id);
	if (node)
		owner = of_find_device_by_node(node);
	of_node_put(node);
	if (!owner) {
		pr_info(KBUILD_MODNAME ": the devicetree has no enabled V3D 4.2 or 7.1\n");
		return 0;
	}

	part = id->data;
	soc_data.owner = &owner->dev;
	counters = platform_device_register_data(NULL, part->name, PLATFORM_DEVID_NONE, &soc_data,
						 sizeof(soc_data));
	return PTR_ERR_OR_ZERO(counters);
}

static void v3d_exit(void)
{
	platform_device_unregister(counters);
	put_device(soc_data.owner);
	platform_driver_unregister(&v3d_driver);
}

static int __init v3d_init(void)
{
	int err = platform_driver_register(&v3d_driver);

	if (err)
		return err;
	err = add_soc_counters();
	if (err)
		v3d_exit();
	return err;
}
module_init(v3d_init);
module_exit(v3d_exit);

MODULE_DESCRIPTION("npu-pmu back end for the V3D GPU of the Raspberry Pi 4 and 5");
MODULE_LICENSE("GPL");
