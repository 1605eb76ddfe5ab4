/* SPDX-License-Identifier: GPL-2.0-only */
/* A platform device with a render node, bound to a driver that has whatever name a test gives. */
#ifndef _NPUVM_STANDIN_DEVICE_H
#define _NPUVM_STANDIN_DEVICE_H

#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/property.h>

#include <drm/drm_file.h>

#include "compat/drm.h"

/* Other drivers' functions, which the observer finds by name. */
int ethosu_rpmsg_inference(void *rpmsg, void *message);
void ethosu_inference_rsp(void *device, void *answer);
int rknpu_submit_ioctl(void *device, void *data);

static char *driver = "standin", *compatible = "none";
module_param(driver, charp, 0400);
module_param(compatible, charp, 0400);

static struct platform_driver platform_driver;
static struct platform_device *hardware;
static struct drm_device *drm;

/* clang-format off */
static struct drm_driver drm_driver = {
	.driver_features = DRIVER_RENDER,
	.desc = "Stand-in",
	COMPAT_DRM_DRIVER_FIELDS
};

/* clang-format on */

/* From the driver's probe. */
static inline int standin_add_node(struct device *parent, const struct file_operations *fops)
{
	drm_driver.name = driver;
	drm_driver.fops = fops;
	drm = drm_dev_alloc(&drm_driver, parent);
	return PTR_ERR_OR_ZERO(drm) ?: drm_dev_register(drm, 0);
}

/* Tests make no mistakes, so a failure leaves things behind. */
static inline int standin_register(int (*probe)(struct platform_device *pdev))
{
	const struct property_entry properties[] = {
		PROPERTY_ENTRY_STRING("compatible", compatible),
		{},
	};
	/* Never requested: rknpu's cores are counted by them. */
	const struct resource irqs[] = { DEFINE_RES_IRQ(1), DEFINE_RES_IRQ(2), DEFINE_RES_IRQ(3) };
	const struct platform_device_info info = {
		.name = driver,
		.res = irqs,
		.num_res = ARRAY_SIZE(irqs),
		.properties = properties,
	};

	platform_driver.probe = probe;
	platform_driver.driver.name = driver;
	platform_driver.driver.suppress_bind_attrs = true;
	hardware = platform_device_register_full(&info);
	return PTR_ERR_OR_ZERO(hardware) ?: platform_driver_register(&platform_driver);
}

static inline void standin_unregister(void)
{
	drm_dev_unregister(drm);
	drm_dev_put(drm);
	platform_driver_unregister(&platform_driver);
	platform_device_unregister(hardware);
}

#endif /* _NPUVM_STANDIN_DEVICE_H */
