// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to tracepoints and functions, which are found by name. */
#include <linux/slab.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>
#include <linux/xarray.h>

#include "observe/probes.h"

#define SCHEDULER_MODULE "gpu_sched"
/* Calls that can be under way at once. A probed function may sleep until its job ends. */
#define MAX_CALLS 256

/* Guards all probes' private fields, and the two below. */
static DEFINE_MUTEX(probes_mutex);
static struct observe_probe *scheduler_probes;
/* Modules, by address, with a vendor's own scheduler: the same names on other structures. */
static DEFINE_XARRAY(scheduler_copies);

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

#ifdef OBSERVE_HAS_KPROBES

static int attach_function(struct observe_probe *probe, struct module *module)
{
	struct {
		struct kretprobe kretprobe;
		char symbol[MODULE_NAME_LEN + 64];
	} *call = kzalloc(sizeof(*call), GFP_KERNEL);
	int err;

	if (!call)
		return -ENOMEM;
	snprintf(call->symbol, sizeof(call->symbol), "%s%s%s", module ? module->name : "",
		 module ? ":" : "", probe->names[0]);
	call->kretprobe.kp.symbol_name = call->symbol;
	call->kretprobe.entry_handler = probe->enter;
	call->kretprobe.handler = probe->leave;
	call->kretprobe.data_size = probe->data_size;
	call->kretprobe.maxactive = MAX_CALLS;

	err = register_kretprobe(&call->kretprobe);
	if (err)
		kfree(call);
	else
		probe->kretprobe = &call->kretprobe;
	return err;
}

#else

static int attach_function(struct observe_probe *probe, struct module *module)
{
	return -EOPNOTSUPP;
}

#endif

static int attach_one(struct observe_probe *probe, struct module *module)
{
	if (probe->enter)
		return attach_function(probe, module);
	probe->tracepoint = find_tracepoint(probe, module);
	if (!probe->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
}

/* Those before @end, in the reverse of the order of attaching. */
static void detach(struct observe_probe *probes, struct observe_probe *end)
{
	while (end-- > probes) {
		if (end->enter) {
			unregister_kretprobe(end->kretprobe);
			kfree(end->kretprobe);
		} else {
			tracepoint_probe_unregister(end->tracepoint, end->function, NULL);
		}
	}
	tracepoint_synchronize_unregister();
}

static int get_locked(struct observe_probe *probes, struct module *module)
{
	struct observe_probe *probe;
	int err;

	if (probes->users && probes->module != module)
		return -EBUSY;
	for (probe = probes; !probes->users && probe->names[0]; probe++) {
		err = attach_one(probe, module);
		if (err) {
			if (probe != probes)
				detach(probes, probe);
			return err;
		}
	}
	probes->module = module;
	probes->users++;
	return 0;
}

static void put_locked(struct observe_probe *probes)
{
	struct observe_probe *end = probes;

	if (--probes->users)
		return;
	while (end->names[0])
		end++;
	detach(probes, end);
}

/* Attaches all of a list or none of it, unless it is attached already. */
int observe_probes_get(struct observe_probe *probes, struct module *module)
{
	int err;

	mutex_lock(&probes_mutex);
	err = get_locked(probes, module);
	mutex_unlock(&probes_mutex);
	return err;
}

/* After the last put, none of them is running. */
void observe_probes_put(struct observe_probe *probes)
{
	mutex_lock(&probes_mutex);
	put_locked(probes);
	mutex_unlock(&probes_mutex);
}

static int module_comes(struct module *module)
{
	if (!strcmp(module->name, SCHEDULER_MODULE))
		return get_locked(scheduler_probes, module);
	if (find_tracepoint(scheduler_probes, module))
		return xa_insert(&scheduler_copies, (unsigned long)module, module, GFP_KERNEL);
	return 0;
}

/* Registering and unregistering the notifier replay these for the modules that are loaded. */
static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;
	int err = 0;

	mutex_lock(&probes_mutex);
	if (state == MODULE_STATE_COMING)
		err = module_comes(module);
	else if (scheduler_probes->users && scheduler_probes->module == module)
		put_locked(scheduler_probes);
	else
		xa_erase(&scheduler_copies, (unsigned long)module);
	mutex_unlock(&probes_mutex);

	if (err)
		pr_err("cannot attach to the tracepoints of %s: %d\n", module->name, err);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

/* Call observe_scheduler_unfollow() even if this fails. */
int observe_scheduler_follow(struct observe_probe *probes)
{
	int err = observe_probes_get(probes, NULL);

	scheduler_probes = probes;
	/* Then it is a module, or is not there at all. */
	if (err && err != -ENOENT)
		return err;
	return register_tracepoint_module_notifier(&module_notifier);
}

void observe_scheduler_unfollow(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	if (scheduler_probes->users)
		observe_probes_put(scheduler_probes);
}

/* Goes by the links in /sys/module, since the loader's own lists are private. */
static bool depends_on(struct module *user, struct module *used)
{
	struct kernfs_node *link = NULL;

	if (used->holders_dir)
		link = sysfs_get_dirent(used->holders_dir->sd, user->name);
	sysfs_put(link);
	return link || user == used;
}

/*
 * Whether a driver's jobs can reach the scheduler's probes. Its module shows that, unless
 * the scheduler is built in or the kernel keeps no links.
 */
bool observe_uses_scheduler(struct module *driver, bool if_unknown)
{
	struct module *copy;
	unsigned long index;
	bool uses;

	mutex_lock(&probes_mutex);
	if (!scheduler_probes->users)
		uses = false;
	else if (!scheduler_probes->module || !IS_ENABLED(CONFIG_MODULE_UNLOAD))
		uses = if_unknown;
	else
		uses = driver && depends_on(driver, scheduler_probes->module);
	xa_for_each(&scheduler_copies, index, copy)
		uses &= !driver || !depends_on(driver, copy);
	mutex_unlock(&probes_mutex);
	return uses;
}
