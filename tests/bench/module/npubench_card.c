// SPDX-License-Identifier: GPL-2.0-only
/* An empty DRM card under a driver's name that nvtop knows. Without one, nvtop exits at once. */
#include <linux/module.h>
#include <linux/platform_device.h>

#include <drm/drm_drv.h>

static int __init card_probe(struct platform_device *pdev)
{
	static const struct drm_driver driver = { .name = "v3d", .desc = "Empty", .date = "0" };
	struct drm_device *drm = drm_dev_alloc(&driver, &pdev->dev);

	return IS_ERR(drm) ? PTR_ERR(drm) : drm_dev_register(drm, 0);
}

static struct platform_driver card_driver = { .driver.name = "v3d" };

/* It stays until the guest ends. */
static int __init card_init(void)
{
	return PTR_ERR_OR_ZERO(platform_create_bundle(&card_driver, card_probe, NULL, 0, NULL, 0));
}
module_init(card_init);

MODULE_DESCRIPTION("Gives nvtop a device to monitor");
MODULE_LICENSE("GPL");
