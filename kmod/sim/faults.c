// SPDX-License-Identifier: GPL-2.0-only
/* Faults that a test can inject. Each runs in the writer's task, with the device bound. */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "sim/sim.h"

static void act_on_all(struct npusim *sim, enum npusim_action action)
{
	unsigned int i;

	for (i = 0; i < sim->nr_pmus; i++)
		npusim_pmu_act(&sim->pmus[i], action);
}

/* A driver that uses the API says so first, and the registers are out of reach until the end. */
static int begin_reset(struct npusim *sim)
{
	if (sim->npu)
		sim->api.device_reset_begin(sim->npu);
	act_on_all(sim, NPUSIM_RESET);
	npusim_set_power(sim, false);
	return 0;
}

static int end_reset(struct npusim *sim)
{
	npusim_set_power(sim, true);
	if (sim->npu)
		sim->api.device_reset(sim->npu);
	return 0;
}

/* The counters are wiped before the driver hears of it, and the running jobs fail. */
static int reset(struct npusim *sim)
{
	struct npusim_engine *engine;

	act_on_all(sim, NPUSIM_RESET);
	if (sim->npu)
		sim->api.device_reset(sim->npu);
	npusim_for_each_engine(engine, sim)
		npusim_engine_abort(engine, -ECANCELED);
	return 0;
}

static int hang(struct npusim *sim)
{
	atomic_set(&sim->hang_next, 1);
	return 0;
}

static int go_on(struct npusim *sim)
{
	struct npusim_engine *engine;

	npusim_for_each_engine(engine, sim)
		npusim_engine_play_until(engine, NPUSIM_QUARTERS);
	return 0;
}

static int preempt(struct npusim *sim)
{
	struct npusim_engine *engine;
	bool any = false;

	npusim_for_each_engine(engine, sim)
		any |= npusim_engine_preempt(engine);
	return any ? 0 : -ESRCH;
}

static int fail_submit(struct npusim *sim, enum npusim_submit_fault fault)
{
	if (sim->config.mode != NPUSIM_MODE_FENCES)
		return -EOPNOTSUPP;
	atomic_set(&sim->submit_fault, fault);
	return 0;
}

static int drop_fence(struct npusim *sim)
{
	return fail_submit(sim, NPUSIM_SUBMIT_DROPS_FENCE);
}

static int signal_fence(struct npusim *sim)
{
	return fail_submit(sim, NPUSIM_SUBMIT_SIGNALS_FENCE);
}

static int stranger_disables(struct npusim *sim)
{
	act_on_all(sim, NPUSIM_STRANGER_DISABLES);
	return 0;
}

/* One with an end lasts for the third quarter of a job that hangs, which then goes on. */
static const struct fault {
	const char *name;
	int (*begin)(struct npusim *sim);
	int (*end)(struct npusim *sim);
} faults[] = {
	{ "hang", hang },
	{ "go_on", go_on },
	{ "preempt", preempt },
	{ "reset", reset },
	{ "internal_job", npusim_run_internal_job },
	{ "drop_fence", drop_fence },
	{ "signal_fence", signal_fence },
	{ "wipe", begin_reset, end_reset },
	{ "timeout", npusim_force_suspend, npusim_force_resume },
	{ "disable", stranger_disables, stranger_disables },
};

static int wait_until_stuck(struct npusim_engine *engine)
{
	while (!npusim_engine_is_stuck(engine))
		if (msleep_interruptible(1))
			return -EINTR;
	return 0;
}

static int inject_into_job(struct npusim *sim, const struct fault *fault)
{
	struct npusim_engine *engine = sim->engines;
	int err = wait_until_stuck(engine) ?: fault->begin(sim);

	if (err)
		return err;
	npusim_engine_play_until(engine, 3);
	err = wait_until_stuck(engine);
	err = fault->end(sim) ?: err;
	npusim_engine_play_until(engine, NPUSIM_QUARTERS);
	return err;
}

int npusim_inject(struct npusim *sim, const char *name)
{
	const struct fault *fault;
	char known[128];
	int used = 0;

	for (fault = faults; fault < faults + ARRAY_SIZE(faults); fault++)
		if (sysfs_streq(name, fault->name))
			return fault->end ? inject_into_job(sim, fault) : fault->begin(sim);

	for (fault = faults; fault < faults + ARRAY_SIZE(faults); fault++)
		used += scnprintf(known + used, sizeof(known) - used, " %s", fault->name);
	pr_info("npusim: inject takes%s\n", known);
	return -EINVAL;
}
