// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters in a stock mode. The driver knows nothing of them: this file stands in for
 * the board, and makes the platform device to which the back end binds if it is loaded.
 */
#include <linux/clk-provider.h>
#include <linux/of_irq.h>
#include <linux/pm_domain.h>

#include <npu_pmu_platform.h>

#include "sim/sim.h"

#if defined(CONFIG_OF_IRQ) && defined(CONFIG_COMMON_CLK) && defined(CONFIG_PM_GENERIC_DOMAINS_OF)

static void unregister_device(void *pdev)
{
	platform_device_unregister(pdev);
}

static int add_device(struct npusim *sim, struct npusim_pmu *pmu, struct device_node *node)
{
	struct npu_pmu_platform_data data = {
		.owner = sim->dev,
		.map = devm_npusim_pmu_regmap(pmu),
	};
	struct platform_device_info info = {
		.fwnode = of_fwnode_handle(node),
		.name = "npu-pmu-coresight",
		.id = PLATFORM_DEVID_AUTO,
		.data = &data,
		.size_data = sizeof(data),
	};
	struct platform_device *pdev;

	if (IS_ERR(data.map))
		return PTR_ERR(data.map);
	pdev = platform_device_register_full(&info);
	return PTR_ERR_OR_ZERO(pdev) ?: devm_add_action_or_reset(sim->dev, unregister_device, pdev);
}

/* The clock and the power domain that the counters' node names. */
struct supply {
	struct npusim_pmu *pmu;
	struct device_node *node;
	struct clk_hw clock;
	struct generic_pm_domain domain;
};

static int clock_enable(struct clk_hw *clock)
{
	npusim_pmu_set_clock(container_of(clock, struct supply, clock)->pmu, true);
	return 0;
}

static void clock_disable(struct clk_hw *clock)
{
	npusim_pmu_set_clock(container_of(clock, struct supply, clock)->pmu, false);
}

static unsigned long clock_rate(struct clk_hw *clock, unsigned long parent_rate)
{
	return container_of(clock, struct supply, clock)->pmu->clock_hz;
}

static const struct clk_ops clock_ops = {
	.enable = clock_enable,
	.disable = clock_disable,
	.recalc_rate = clock_rate,
};

static int domain_on(struct generic_pm_domain *domain)
{
	npusim_pmu_set_power(container_of(domain, struct supply, domain)->pmu, true);
	return 0;
}

static int domain_off(struct generic_pm_domain *domain)
{
	npusim_pmu_set_power(container_of(domain, struct supply, domain)->pmu, false);
	return 0;
}

static void remove_supply(void *data)
{
	struct supply *supply = data;

	of_clk_del_provider(supply->node);
	of_genpd_del_provider(supply->node);
	pm_genpd_remove(&supply->domain);
}

static int add_supply(struct npusim *sim, struct npusim_pmu *pmu, struct device_node *node)
{
	const struct clk_init_data init = { .name = dev_name(sim->dev), .ops = &clock_ops };
	struct supply *supply = devm_kzalloc(sim->dev, sizeof(*supply), GFP_KERNEL);
	int err;

	if (!supply)
		return -ENOMEM;
	supply->pmu = pmu;
	supply->node = node;
	supply->clock.init = &init;
	supply->domain.name = dev_name(sim->dev);
	supply->domain.power_on = domain_on;
	supply->domain.power_off = domain_off;
	npusim_pmu_set_clock(pmu, false);
	npusim_pmu_set_power(pmu, false);
	sim->has_supply = true;

	err = devm_clk_hw_register(sim->dev, &supply->clock);
	err = err ?: pm_genpd_init(&supply->domain, NULL, true);
	err = err ?: devm_add_action_or_reset(sim->dev, remove_supply, supply);
	err = err ?: of_genpd_add_provider_simple(node, &supply->domain);
	return err ?: of_clk_add_hw_provider(node, of_clk_hw_simple_get, &supply->clock);
}

static void put_node(void *node)
{
	of_node_put(node);
}

static struct device_node *get_sibling(struct npusim *sim, const char *name)
{
	struct device_node *node = of_get_child_by_name(sim->dev->of_node->parent, name);

	return devm_add_action_or_reset(sim->dev, put_node, node) ? NULL : node;
}

/* The bank is all in its node, which lies beside the device's own. */
int npusim_counters_add_from_nodes(struct npusim *sim)
{
	struct device_node *counters = get_sibling(sim, "counters");
	struct device_node *supply = get_sibling(sim, "supply");
	struct npusim_pmu *pmu;

	if (!counters || !supply)
		return 0;
	pmu = npusim_add_model(sim, npusim_all_engines(sim));
	pmu->irq = max(of_irq_get(counters, 0), 0);
	pmu->irq_is_wired = true;
	return add_supply(sim, pmu, supply) ?: add_device(sim, pmu, counters);
}

#else

int npusim_counters_add_from_nodes(struct npusim *sim)
{
	return -EOPNOTSUPP;
}

#endif
