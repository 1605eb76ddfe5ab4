// SPDX-License-Identifier: GPL-2.0-only
/* The platform driver: putting a simulated device together, its power, and its removal. */
#include <linux/pm_runtime.h>

#include <drm/drm_managed.h>

#include "compat/drm.h"
#include "sim/sim.h"

void npusim_set_power(struct npusim *sim, bool powered)
{
	unsigned int i;

	for (i = 0; i < sim->nr_pmus && !sim->has_supply; i++)
		npusim_pmu_set_power(&sim->pmus[i], powered);
}

static int npusim_runtime_suspend(struct device *dev)
{
	struct npusim *sim = dev_get_drvdata(dev);

	if (sim->npu)
		sim->api.device_suspend(sim->npu);
	npusim_set_power(sim, false);
	return 0;
}

static int npusim_runtime_resume(struct device *dev)
{
	struct npusim *sim = dev_get_drvdata(dev);

	npusim_set_power(sim, true);
	if (sim->npu)
		sim->api.device_resume(sim->npu);
	return 0;
}

/* As a driver's timeout handler may, whoever holds a reference. */
int npusim_force_suspend(struct npusim *sim)
{
	/* With a job's reference alone, it would not be resumed. */
	pm_runtime_get_noresume(sim->dev);
	return pm_runtime_force_suspend(sim->dev);
}

int npusim_force_resume(struct npusim *sim)
{
	int err = pm_runtime_force_resume(sim->dev);

	pm_runtime_put_noidle(sim->dev);
	return err;
}

/* Running jobs stand still until the system wakes, and the counters lose their power. */
static int npusim_suspend(struct device *dev)
{
	struct npusim *sim = dev_get_drvdata(dev);
	struct npusim_engine *engine;

	npusim_for_each_engine(engine, sim)
		npusim_engine_pause(engine);
	return npusim_force_suspend(sim);
}

static int npusim_resume(struct device *dev)
{
	struct npusim *sim = dev_get_drvdata(dev);
	int err = npusim_force_resume(sim);
	struct npusim_engine *engine;

	npusim_for_each_engine(engine, sim)
		npusim_engine_unpause(engine);
	return err;
}

static const struct dev_pm_ops pm_ops = {
	.suspend = npusim_suspend,
	.resume = npusim_resume,
	.runtime_suspend = npusim_runtime_suspend,
	.runtime_resume = npusim_runtime_resume,
};

static int register_npu(struct npusim *sim)
{
	const char *names[NPUSIM_MAX_ENGINES];
	const struct npu_pmu_device_desc desc = {
		.name = sim->config.name,
		.parent = sim->dev,
		.class = sim->config.gpu ? NPU_PMU_CLASS_GPU : NPU_PMU_CLASS_NPU,
		.timing = NPU_PMU_TIMING_EXACT,
		.flags = NPU_PMU_DEVICE_SIMULATED,
		.engines = names,
		.nr_engines = sim->config.engines,
		/* Firmware reports in the CPU's time. */
		.engine_time = sim->config.firmware ? NULL : npusim_engine_time,
		.data = sim,
	};
	struct npusim_engine *engine;

	npusim_for_each_engine(engine, sim)
		names[engine->index] = engine->name;

	sim->npu = sim->api.device_register(&desc);
	if (IS_ERR(sim->npu))
		return PTR_ERR(sim->npu);

	sim->api.device_resume(sim->npu);
	return npusim_counters_add(sim);
}

/* Afterwards no hook is called, though files may stay open. */
static void unplug(void *data)
{
	struct npusim *sim = data;
	struct npusim_engine *engine;

	drm_dev_unplug(&sim->drm);
	npusim_for_each_engine(engine, sim)
		npusim_engine_unplug(engine);
	npusim_jobs_drain(sim);
}

static void sched_fini(struct drm_device *drm, void *sched)
{
	drm_sched_fini(sched);
}

/* The scheduler stays until the last client is gone, since clients have entities on it. */
static int add_scheduler(struct npusim_engine *engine)
{
	struct npusim *sim = engine->sim;
	enum npusim_mode mode = sim->config.mode;
	int err;

	if (mode == NPUSIM_MODE_QUEUES || mode == NPUSIM_MODE_FENCES)
		return 0;

	sim->scheds[engine->index] = &engine->sched;
	err = compat_drm_sched_init(&engine->sched, &npusim_sched_ops, sim->config.ring_depth,
				    engine->name, sim->dev);
	return err ?: drmm_add_action_or_reset(&sim->drm, sched_fini, &engine->sched);
}

/* All that this sets up is undone, in reverse, by managed actions. */
static int npusim_probe(struct platform_device *pdev)
{
	const struct npusim_config *config = dev_get_platdata(&pdev->dev);
	struct device *dev = &pdev->dev;
	struct npusim *sim;
	unsigned int i;
	int err = 0;

	if (!config)
		return -ENODEV;
	sim = devm_drm_dev_alloc(dev, &npusim_drm_driver, struct npusim, drm);
	if (IS_ERR(sim))
		return PTR_ERR(sim);
	sim->dev = dev;
	sim->config = *config;
	dev_set_drvdata(dev, sim);

	for (i = 0; i < sim->config.engines && !err; i++) {
		npusim_engine_init(sim, i);
		err = add_scheduler(&sim->engines[i]);
	}
	if (!err && !npusim_is_stock(config))
		err = npusim_api_get(sim) ?: register_npu(sim);
	else if (!err && dev->of_node)
		err = npusim_counters_add_from_nodes(sim);
	if (err)
		return err;

	/* The driver core lets it suspend after the probe. */
	pm_runtime_set_autosuspend_delay(dev, config->autosuspend_ms);
	pm_runtime_use_autosuspend(dev);
	pm_runtime_mark_last_busy(dev);
	pm_runtime_set_active(dev);
	err = devm_pm_runtime_enable(dev);
	err = err ?: drm_dev_register(&sim->drm, 0);
	return err ?: devm_add_action_or_reset(dev, unplug, sim);
}

/* configfs reports the probe's result, so it must not be put off. */
#define DRIVER(suffix)                                                                      \
	{                                                                                   \
		.probe = npusim_probe, .driver.name = NPUSIM_DRIVER_NAME suffix,            \
		.driver.pm = pm_ptr(&pm_ops), .driver.probe_type = PROBE_FORCE_SYNCHRONOUS, \
	}

/* The observer goes by a driver's name, so each mode has one. */
static struct platform_driver drivers[] = {
	[NPUSIM_MODE_API] = DRIVER(""),
	[NPUSIM_MODE_RING] = DRIVER("-ring"),
	[NPUSIM_MODE_QUEUES] = DRIVER("-queues"),
	[NPUSIM_MODE_FENCES] = DRIVER("-fences"),
};

static struct platform_driver *const driver_list[] = {
	&drivers[0],
	&drivers[1],
	&drivers[2],
	&drivers[3],
};

static_assert(ARRAY_SIZE(driver_list) == ARRAY_SIZE(drivers));

const char *npusim_driver_name(enum npusim_mode mode)
{
	return drivers[mode].driver.name;
}

int npusim_drivers_register(void)
{
	return platform_register_drivers(driver_list, ARRAY_SIZE(driver_list));
}

void npusim_drivers_unregister(void)
{
	platform_unregister_drivers(driver_list, ARRAY_SIZE(driver_list));
}
