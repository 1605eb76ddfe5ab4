// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of interrupts. Many drivers signal a job's fence from a thread, and after work on
 * their IOMMU, so the interrupt is much nearer to the job's end. It is attached only while such
 * a driver has a device.
 */
#include <linux/interrupt.h>

#include "observe/observe.h"

/* It fires for each handler of a shared line. */
static void on_interrupt(void *data, int irq, struct irqaction *action)
{
	struct observe_device *dev;
	unsigned int i;

	rcu_read_lock();
	observe_for_each_device(dev) {
		bool cores = dev->driver->model == OBSERVE_CORES;

		for (i = 0; irq && i < OBSERVE_MAX_CORES; i++) {
			if (READ_ONCE(dev->irqs[i]) == irq) {
				observe_interrupt(dev, cores ? READ_ONCE(dev->members[i]) : NULL);
				break;
			}
		}
	}
	rcu_read_unlock();
}

struct observe_probe observe_irq_probes[] = {
	{ { "irq_handler_entry" }, on_interrupt },
	{},
};
