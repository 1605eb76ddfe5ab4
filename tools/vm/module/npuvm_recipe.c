// SPDX-License-Identifier: GPL-2.0-only
/*
 * The recipe of docs/drivers.md, word for word, in a driver that takes no care at all. As with
 * DRM, its open files outlive its binding. A write submits a job and starts it. A read ends it
 * on all CPUs at once, as an interrupt and a timeout might.
 */
#include <linux/cpu.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <npu_pmu_driver.h>

struct foo_device {
	struct npu_pmu_device *pmu;
};

struct foo_job {
	struct npu_pmu_job pmu;
	/* CPUs that have yet to get to its end. */
	atomic_t awaited;
};

struct foo_file {
	struct foo_device foo;
	u64 client_id;
	struct foo_job job;
};

static const char *const engines[] = { "core0" };

static struct foo_device last_probed;
static struct platform_device *hardware;

static int foo_probe(struct platform_device *pdev)
{
	struct foo_device *foo = &last_probed;
	struct device *dev = &pdev->dev;
	const struct npu_pmu_device_desc desc = {
		.name = dev_name(dev),
		.parent = dev,
		.class = NPU_PMU_CLASS_NPU,
		.engines = engines,
		.nr_engines = ARRAY_SIZE(engines),
	};

	foo->pmu = devm_npu_pmu_device_register(&desc);
	return 0;
}

static int foo_open(struct inode *inode, struct file *filp)
{
	struct foo_file *file = kzalloc(sizeof(*file), GFP_KERNEL);

	if (!file)
		return -ENOMEM;
	file->foo = last_probed;
	file->client_id = (unsigned long)file;
	filp->private_data = file;
	return 0;
}

static ssize_t foo_submit(struct file *filp, const char __user *data, size_t size, loff_t *offset)
{
	struct foo_file *file = filp->private_data;
	struct foo_device *foo = &file->foo;
	struct foo_job *job = &file->job;

	npu_pmu_job_done(&job->pmu, -ECANCELED);
	npu_pmu_job_submit(&job->pmu, foo->pmu, 0, file->client_id, NULL);
	npu_pmu_job_start(&job->pmu);
	return size;
}

static void foo_end(void *data)
{
	struct foo_job *job = data;
	int error = 0;

	atomic_dec(&job->awaited);
	while (atomic_read(&job->awaited))
		cpu_relax();
	npu_pmu_job_done(&job->pmu, error);
}

static ssize_t foo_wait(struct file *filp, char __user *data, size_t size, loff_t *offset)
{
	struct foo_file *file = filp->private_data;

	cpus_read_lock();
	atomic_set(&file->job.awaited, num_online_cpus());
	on_each_cpu(foo_end, &file->job, true);
	cpus_read_unlock();
	return 0;
}

static int foo_release(struct inode *inode, struct file *filp)
{
	struct foo_file *file = filp->private_data;

	npu_pmu_job_done(&file->job.pmu, -ECANCELED);
	npu_pmu_client_close(file->foo.pmu, file->client_id);
	kfree(file);
	return 0;
}

static const struct file_operations foo_fops = {
	.owner = THIS_MODULE,
	.open = foo_open,
	.write = foo_submit,
	.read = foo_wait,
	.release = foo_release,
};

static struct miscdevice foo_node = { MISC_DYNAMIC_MINOR, KBUILD_MODNAME, &foo_fops };
static struct platform_driver foo_driver = { .probe = foo_probe, .driver.name = KBUILD_MODNAME };

static int __init foo_init(void)
{
	int err = platform_driver_register(&foo_driver);

	if (err)
		return err;
	hardware = platform_device_register_simple(KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0);
	err = PTR_ERR_OR_ZERO(hardware) ?: misc_register(&foo_node);
	if (err) {
		platform_device_unregister(hardware);
		platform_driver_unregister(&foo_driver);
	}
	return err;
}
module_init(foo_init);

static void __exit foo_exit(void)
{
	misc_deregister(&foo_node);
	platform_device_unregister(hardware);
	platform_driver_unregister(&foo_driver);
}
module_exit(foo_exit);

MODULE_DESCRIPTION("The documented way to adopt npu-pmu's driver API");
MODULE_LICENSE("GPL");
