// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that a test steers, into calls that no sound driver makes. The parameters describe a
 * device and a bank. Writing to "step" makes a call, in the writer's context, and fails as it does.
 */
#include <linux/device.h>
#include <linux/module.h>

#include <npu_pmu_driver.h>

#define COUNTS_PER_JOB 1000

static char *name = "steered", *engine = "only", *event = "macs", *unit = "macs";
module_param(name, charp, 0600);
module_param(engine, charp, 0600);
module_param(event, charp, 0600);
module_param(unit, charp, 0600);

static unsigned int class = NPU_PMU_CLASS_NPU, engines = 1, nr_events = 1, event_flags;
module_param(class, uint, 0600);
module_param(engines, uint, 0600);
module_param(nr_events, uint, 0600);
module_param(event_flags, uint, 0600);

static unsigned int nr_counters = 1, width = 64, max_clock_hz = NSEC_PER_SEC;
module_param(nr_counters, uint, 0600);
module_param(width, uint, 0600);
module_param(max_clock_hz, uint, 0600);

static bool can_read = true;
module_param(can_read, bool, 0600);

/* The module's parameter lock serialises the steps. */
static struct device *parent;
/* What registration returned, be it an error. */
static struct npu_pmu_device *npu;
static struct npu_pmu_job job;
static u64 counter;

static u64 start_counter(void *data, unsigned int index, const struct npu_pmu_event *counted)
{
	return counter;
}

static void stop_counter(void *data, unsigned int index)
{
}

static u64 read_counter(void *data, unsigned int index, bool *wrapped)
{
	return counter;
}

static int register_device(void)
{
	const char *const names[] = { engine };
	const struct npu_pmu_device_desc desc = {
		.name = name,
		.parent = parent,
		.class = class,
		.engines = names,
		.nr_engines = ARRAY_SIZE(names),
	};

	npu_pmu_device_unregister(npu);
	npu = npu_pmu_device_register(&desc);
	return PTR_ERR_OR_ZERO(npu);
}

/* Its events, of which there may be two, are all the same. */
static int add_bank(void)
{
	static const struct npu_pmu_bank_ops whole = { start_counter, stop_counter, read_counter };
	static const struct npu_pmu_bank_ops partial = { start_counter, stop_counter };
	struct npu_pmu_event *events = devm_kcalloc(parent, 2, sizeof(*events), GFP_KERNEL);
	const struct npu_pmu_bank_desc desc = {
		.ops = can_read ? &whole : &partial,
		.events = events,
		.nr_events = min(nr_events, 2U),
		.engines = engines,
		.nr_counters = nr_counters,
		.width = width,
		.max_clock_hz = max_clock_hz,
	};

	if (!events)
		return -ENOMEM;
	events[0].name = devm_kstrdup(parent, event, GFP_KERNEL);
	events[0].unit = devm_kstrdup(parent, unit, GFP_KERNEL);
	events[0].description = "Made up";
	events[0].flags = event_flags;
	events[1] = events[0];
	return PTR_ERR_OR_ZERO(npu_pmu_bank_add(npu, &desc));
}

static void run_job(void)
{
	npu_pmu_job_start(&job);
	counter += COUNTS_PER_JOB;
	npu_pmu_job_done(&job, 0);
}

static int take_step(const char *step, const struct kernel_param *param)
{
	if (!parent)
		return -ENODEV;
	if (sysfs_streq(step, "register"))
		return register_device();
	if (sysfs_streq(step, "add_bank"))
		return add_bank();

	if (sysfs_streq(step, "job")) {
		npu_pmu_job_submit(&job, npu, 0, 0, NULL);
		run_job();
	} else if (sysfs_streq(step, "captured_job")) {
		npu_pmu_job_capture(&job, npu, 0);
		npu_pmu_job_submit_captured(&job, 0, NULL);
		run_job();
	} else if (sysfs_streq(step, "end_unsubmitted_job")) {
		npu_pmu_job_capture(&job, npu, 0);
		npu_pmu_job_done(&job, -ECANCELED);
	} else if (sysfs_streq(step, "end_job_again")) {
		npu_pmu_job_done(&job, 0);
	} else {
		return -EOPNOTSUPP;
	}
	return 0;
}
module_param_call(step, take_step, NULL, NULL, 0200);

static int __init steered_init(void)
{
	struct device *root = root_device_register(KBUILD_MODNAME);

	if (IS_ERR(root))
		return PTR_ERR(root);
	parent = root;
	return 0;
}
module_init(steered_init);

static void __exit steered_exit(void)
{
	npu_pmu_device_unregister(npu);
	root_device_unregister(parent);
}
module_exit(steered_exit);

MODULE_DESCRIPTION("Calls npu-pmu's driver API as a test tells it to");
MODULE_LICENSE("GPL");
