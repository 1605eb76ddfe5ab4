// SPDX-License-Identifier: GPL-2.0-only
/* A device with no hardware behind it, so that a job costs nothing but its three hooks. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include <npu_pmu_driver.h>

#include "npubench.h"

static struct npu_pmu_device *npu;
/* The benchmark runs one process at a time. */
static struct npu_pmu_job job;
static u64 counter;

/* Until this is written, the device is like one whose driver never says that it is awake. */
static int set_power(const char *value, const struct kernel_param *param)
{
	npu_pmu_device_resume(npu);
	return 0;
}
module_param_call(reports_power, set_power, NULL, NULL, 0200);

static u64 bench_start(void *data, unsigned int index, const struct npu_pmu_event *event)
{
	return counter;
}

static void bench_stop(void *data, unsigned int index)
{
}

static u64 bench_read(void *data, unsigned int index, bool *wrapped)
{
	return ++counter;
}

static noinline void timed_section(bool nested)
{
	static DEFINE_RAW_SPINLOCK(outer);
	static DEFINE_RAW_SPINLOCK(inner);
	unsigned long flags;

	raw_spin_lock_irqsave(&outer, flags);
	counter += ktime_get_ns() & 1;
	if (nested) {
		raw_spin_lock(&inner);
		raw_spin_unlock(&inner);
	}
	raw_spin_unlock_irqrestore(&outer, flags);
}

/* The calls, clock reads and locks of three hooks, and nothing else. */
static void take_floor(void)
{
	timed_section(false);
	timed_section(false);
	timed_section(true);
}

static long bench_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct npubench_run run;
	u64 start, i;

	if (copy_from_user(&run, (void __user *)arg, sizeof(run)))
		return -EFAULT;

	start = ktime_get_ns();
	for (i = 0; i < run.floors; i++)
		take_floor();
	for (i = 0; i < run.jobs; i++) {
		npu_pmu_job_submit(&job, npu, 0, run.client, NULL);
		npu_pmu_job_start(&job);
		npu_pmu_job_done(&job, 0);
	}
	run.ns = ktime_get_ns() - start;
	run.job_size = sizeof(job);
	return copy_to_user((void __user *)arg, &run, sizeof(run)) ? -EFAULT : 0;
}

static const struct file_operations bench_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = bench_ioctl,
};

static struct miscdevice bench_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "npubench",
	.fops = &bench_fops,
	.mode = 0666,
};

static int add_npu(void)
{
	static const struct npu_pmu_bank_ops ops = { bench_start, bench_stop, bench_read };
	static const struct npu_pmu_event cycles = { "cycles", "cycles", "Made up" };
	static const char *const engines[] = { "none" };
	const struct npu_pmu_device_desc desc = {
		.name = "bench",
		.parent = bench_device.this_device,
		.class = NPU_PMU_CLASS_NPU,
		.flags = NPU_PMU_DEVICE_SIMULATED,
		.engines = engines,
		.nr_engines = 1,
	};
	const struct npu_pmu_bank_desc bank = {
		.ops = &ops,
		.events = &cycles,
		.nr_events = 1,
		.engines = 1,
		.nr_counters = 4,
		.width = 64,
		.has_irq = true,
		.max_clock_hz = NSEC_PER_SEC,
	};

	npu = npu_pmu_device_register(&desc);
	return PTR_ERR_OR_ZERO(npu_pmu_bank_add(npu, &bank));
}

static void bench_exit(void)
{
	npu_pmu_device_unregister(npu);
	misc_deregister(&bench_device);
}

static int __init bench_init(void)
{
	int err = misc_register(&bench_device);

	if (err)
		return err;
	err = add_npu();
	if (err)
		bench_exit();
	return err;
}
module_init(bench_init);
module_exit(bench_exit);

MODULE_DESCRIPTION("Calls npu-pmu's hooks in a loop");
MODULE_LICENSE("GPL");
