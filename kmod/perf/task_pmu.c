// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "npu" PMU. An event counts the jobs that were submitted while it was
 * scheduled in, whenever they run, so task, inherited, cgroup and CPU events all
 * follow from perf's own rules. It has no cpumask, which would make perf count
 * system-wide, and uses the software context, which any number of PMUs may share.
 */
#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "perf/sampler.h"

static struct npu_event_files event_files;

static struct npu_account *account_of(struct perf_event *event)
{
	struct npu_meter_link *link = event->pmu_private;

	return container_of(link->meter, struct npu_account, meter);
}

static struct npu_account *open_account(struct perf_event *event)
{
	struct npu_selector selector = { .class = FIELD_GET(NPU_CONFIG_CLASS, event->attr.config) };
	unsigned int number = FIELD_GET(NPU_CONFIG_DEV, event->attr.config);
	int class = number ? npu_select_number(&selector, number) : selector.class;

	if (selector.class > NPU_PMU_CLASS_GPU)
		return ERR_PTR(-EINVAL);
	if (class < 0 || (selector.class && class != selector.class))
		return ERR_PTR(-ENODEV);
	return npu_account_open(event, &selector, NPU_PMU_RIGHT_OWN | NPU_PMU_RIGHT_TENANT);
}

/* An inherited event holds its root, so the root is destroyed last. */
static void task_event_destroy(struct perf_event *event)
{
	if (!event->parent)
		npu_account_close(account_of(event));
	kfree(event->pmu_private);
}

static int task_event_init(struct perf_event *event)
{
	struct npu_account *account;
	struct npu_meter_link *link;
	int err;

	err = npu_perf_check_attr(event, NPU_CONFIG_EVENT | NPU_CONFIG_DEV | NPU_CONFIG_CLASS);
	if (err)
		return err;

	link = kzalloc(sizeof(*link), GFP_KERNEL_ACCOUNT);
	if (!link)
		return -ENOMEM;

	/* A fork must not fail because the device has gone since the open. */
	account = event->parent ? account_of(event->parent) : open_account(event);
	if (IS_ERR(account)) {
		kfree(link);
		return PTR_ERR(account);
	}

	link->meter = &account->meter;
	event->pmu_private = link;
	event->destroy = task_event_destroy;
	return 0;
}

static int task_event_add(struct perf_event *event, int flags)
{
	struct npu_account *account = account_of(event);

	npu_account_check_siblings(account, event);
	npu_publish_times(account, event);
	return npu_meter_arm(event->pmu_private, npu_event_scope(event));
}

/* Whether the current task's exit may be what perf waits for, before it reads the event. */
static bool target_exits(const struct npu_account *account)
{
	return unlikely(current->flags & PF_EXITING) && current->tgid == account->tgid &&
	       (current->pid == account->pid || !atomic_read(&current->signal->live));
}

static void task_event_del(struct perf_event *event, int flags)
{
	struct npu_account *account = account_of(event);

	npu_meter_disarm(event->pmu_private);
	npu_publish_times_at_del(account, event);
	if (target_exits(account))
		npu_publish_unfinished(account, event);
	/* An event that is scheduled out is read without a call to us; a command's, at its end. */
	if (!account->command || target_exits(account))
		npu_publish_nudge(account, event, account->command);
	if (account->sampler)
		npu_samplers_check_exit();
}

static void task_event_read(struct perf_event *event)
{
	npu_publish_times(account_of(event), event);
	npu_publish_nudge(account_of(event), event, account_of(event)->command);
}

static const struct attribute_group *task_attr_groups[] = {
	&npu_task_format_group,
	&npu_events_group,
	NULL,
};

/* perf keeps state in it, so it is not const. */
static struct pmu task_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = task_attr_groups,
	.event_init = task_event_init,
	.add = task_event_add,
	.del = task_event_del,
	.start = npu_pmu_nop,
	.stop = npu_pmu_nop,
	.read = task_event_read,
};

static int update_event_files(void)
{
	DECLARE_BITMAP(ids, NPU_MAX_EVENT_IDS) = {};
	struct npu_device *dev;

	bitmap_set(ids, NPU_PMU_EVENT_JOBS, NPU_NR_JOB_EVENTS);
	npu_for_each_device(dev)
		npu_mark_offered(dev, ids);
	/* Were "cycles" ever not listed, perf would take npu/cycles/ for the CPU's event. */
	return npu_event_files_set(&event_files, ids, true);
}

static int device_changed(struct notifier_block *block, unsigned long change, void *dev)
{
	int err = update_event_files();

	if (err)
		pr_warn("cannot list all events in sysfs: %d\n", err);
	return NOTIFY_OK;
}

static struct notifier_block device_notifier = { .notifier_call = device_changed };

void npu_task_pmu_exit(void)
{
	blocking_notifier_chain_unregister(&npu_device_notifier, &device_notifier);
	npu_event_files_clear(&event_files);
	perf_pmu_unregister(&task_pmu);
}

int npu_task_pmu_init(void)
{
	int err = perf_pmu_register(&task_pmu, "npu", -1);

	if (err)
		return err;
	npu_event_files_init(&event_files, &task_pmu);
	blocking_notifier_chain_register(&npu_device_notifier, &device_notifier);

	mutex_lock(&npu_devices_mutex);
	err = update_event_files();
	mutex_unlock(&npu_devices_mutex);
	/* An event may be open already, so the PMU has to stay. */
	if (err)
		pr_warn("cannot list all events in sysfs: %d\n", err);
	return 0;
}
