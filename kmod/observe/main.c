// SPDX-License-Identifier: GPL-2.0-only
/* The npu_pmu_observe module: attaching to tracepoints, which are found by name. */
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "observe/observe.h"

/*
 * Probes, and the module that has their tracepoints unless it is built in. A vendor's
 * own copy of a driver may have tracepoints of the same names on other structures.
 */
static const struct probe_set {
	const char *module;
	struct observe_probe *probes;
} optional_sets[] = {
	{ "gpu_sched", observe_sched_probes },
	{ "v3d", observe_v3d_reset_probes },
	{ "npusim", observe_sim_reset_probes },
	{},
};

struct search {
	const struct observe_probe *probe;
	struct tracepoint *found;
};

static void match(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;
	const struct observe_probe *probe = search->probe;

	if (match_string(probe->names, ARRAY_SIZE(probe->names), tracepoint->name) >= 0)
		search->found = tracepoint;
}

/* In @module, or with NULL in the kernel itself. */
static struct tracepoint *find_tracepoint(const struct observe_probe *probe, struct module *module)
{
	struct search search = { probe };
	unsigned int i;

	if (!module)
		for_each_kernel_tracepoint(match, &search);
	for (i = 0; module && i < module->num_tracepoints; i++)
		match(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), &search);
	return search.found;
}

/* In the reverse of the order of attaching. */
static void detach(struct observe_probe *probes, struct module *module)
{
	struct observe_probe *probe = probes;

	if (!probe->tracepoint)
		return;
	while (probe->function)
		probe++;
	while (probe-- > probes) {
		if (!probe->tracepoint || probe->module != module)
			continue;
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
		probe->tracepoint = NULL;
	}
	tracepoint_synchronize_unregister();
}

/* All or none. */
static int attach(struct observe_probe *probes, struct module *module)
{
	struct tracepoint *tracepoint;
	struct observe_probe *probe;
	int err;

	for (probe = probes; probe->function; probe++) {
		tracepoint = find_tracepoint(probe, module);
		err = tracepoint ? tracepoint_probe_register(tracepoint, probe->function, NULL) :
				   -ENOENT;
		if (err) {
			if (probe != probes)
				detach(probes, module);
			return err;
		}
		probe->tracepoint = tracepoint;
		probe->module = module;
	}
	return 0;
}

/* Registering and unregistering the notifier replay these for the modules that are loaded. */
static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	const struct probe_set *set = optional_sets;
	int err;

	while (set->module && strcmp(module->name, set->module))
		set++;
	if (!set->module)
		return NOTIFY_DONE;

	if (state == MODULE_STATE_GOING) {
		detach(set->probes, module);
	} else if (state == MODULE_STATE_COMING) {
		err = attach(set->probes, module);
		if (err)
			pr_err("cannot attach to the tracepoints of %s: %d\n", set->module, err);
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static void detach_all(void)
{
	const struct probe_set *set;

	unregister_tracepoint_module_notifier(&module_notifier);
	for (set = optional_sets; set->module; set++)
		detach(set->probes, NULL);
	detach(observe_fence_probes, NULL);
}

static int attach_all(void)
{
	int err = attach(observe_fence_probes, NULL);
	const struct probe_set *set;

	for (set = optional_sets; set->module && !err; set++) {
		err = attach(set->probes, NULL);
		/* It is a module, or is not there at all. */
		if (err == -ENOENT)
			err = 0;
	}
	return err ?: register_tracepoint_module_notifier(&module_notifier);
}

static void observe_exit(void)
{
	struct observe_device *dev;

	rcu_read_lock();
	list_for_each_entry_rcu(dev, &observe_devices, node)
		observe_set_leaving(dev, true);
	rcu_read_unlock();
	detach_all();
	observe_devices_exit();
}

static int __init observe_init(void)
{
	int err;

	observe_jobs_init();
	err = attach_all();
	if (err)
		pr_err("cannot attach to the kernel's tracepoints: %d\n", err);

	/* Last, so that a device that is listed has all of its jobs seen. */
	err = err ?: observe_devices_init();
	if (err)
		observe_exit();
	return err;
}
module_init(observe_init);
module_exit(observe_exit);

MODULE_DESCRIPTION("npu-pmu source for unmodified GPU and NPU drivers");
MODULE_LICENSE("GPL");
