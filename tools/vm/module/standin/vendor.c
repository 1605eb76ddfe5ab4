// SPDX-License-Identifier: GPL-2.0-only
/* A vendor's driver with a known name and its own copy of the scheduler, as amdgpu-dkms has. */
#include "standin/device.h"

#define STANDIN_SYSTEM npuvm_vendor
#define STANDIN_OWN_SCHEDULER
#define CREATE_TRACE_POINTS
#include "standin/trace.h"

/* clang-format off */
static const struct file_operations fops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	COMPAT_DRM_FOPS_FIELDS
};

/* clang-format on */

static int vendor_probe(struct platform_device *pdev)
{
	trace_drm_sched_job_done(NULL);
	return standin_add_node(&pdev->dev, &fops);
}

static int __init vendor_init(void)
{
	return standin_register(vendor_probe);
}
module_init(vendor_init);

static void __exit vendor_exit(void)
{
	standin_unregister();
}
module_exit(vendor_exit);

MODULE_DESCRIPTION("Stands in for a driver whose jobs npu-pmu cannot see");
MODULE_LICENSE("GPL");
