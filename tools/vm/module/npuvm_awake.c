// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a guest's virtio devices out of a system suspend. They would be reset, and the 9p
 * transport cannot recover from that, so the guest would wake up with no files.
 */
#include <linux/module.h>
#include <linux/pci.h>

static void set_exempt(bool exempt)
{
	struct pci_dev *pdev = NULL;

	while ((pdev = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_ANY_ID, pdev)))
		dev_pm_syscore_device(&pdev->dev, exempt);
}

static int __init awake_init(void)
{
	set_exempt(true);
	return 0;
}
module_init(awake_init);

static void __exit awake_exit(void)
{
	set_exempt(false);
}
module_exit(awake_exit);

MODULE_DESCRIPTION("Lets a test guest survive a system suspend");
MODULE_LICENSE("GPL");
