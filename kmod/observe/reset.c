// SPDX-License-Identifier: GPL-2.0-only
/* Probes of drivers that announce their resets, during which a register access may hang. */
#include <drm/drm_device.h>

#include "observe/observe.h"

/* Keeps the counters' registers from being used, as if in one long reset. */
void observe_set_leaving(struct observe_device *dev, bool leaving)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->lock, flags);
	if (leaving)
		npu_pmu_device_reset_begin(dev->npu);
	else if (dev->leaving)
		npu_pmu_device_reset(dev->npu);
	dev->leaving = leaving;
	raw_spin_unlock_irqrestore(&dev->lock, flags);
}

static void report(struct drm_device *drm, void (*hook)(struct npu_pmu_device *npu))
{
	struct observe_device *dev;
	unsigned long flags;

	rcu_read_lock();
	dev = observe_find_by_member(drm->dev);
	if (dev) {
		raw_spin_lock_irqsave(&dev->lock, flags);
		if (!dev->leaving)
			hook(dev->npu);
		raw_spin_unlock_irqrestore(&dev->lock, flags);
	}
	rcu_read_unlock();
}

static void on_begin(void *data, struct drm_device *drm)
{
	report(drm, npu_pmu_device_reset_begin);
}

static void on_end(void *data, struct drm_device *drm)
{
	report(drm, npu_pmu_device_reset);
}

/* Backwards, so that no reset is seen to begin whose end is missed. */
struct observe_probe observe_v3d_probes[] = {
	{ { "v3d_reset_end" }, on_end },
	{ { "v3d_reset_begin" }, on_begin },
	{},
};
