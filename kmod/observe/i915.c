// SPDX-License-Identifier: GPL-2.0-only
/* Intel's i915. A request begins with its fence, whose driver's name is the device's. */
#include "compat/drm.h"
#include "observe/observe.h"

static void submit(struct observe_device *dev, struct dma_fence *fence)
{
	const struct observe_submission submission = {
		.fence = fence,
		.handed = true,
		.signals_late = !READ_ONCE(dev->demand) || IS_ENABLED(CONFIG_PREEMPT_RT),
	};

	observe_submit(dev, &submission);
	/* Otherwise it may be signalled a second late. This costs the device an interrupt. */
	if (!submission.signals_late)
		compat_fence_enable_signaling(fence);
}

/* In the submitter's ioctl, once for each batch, before the request can run. */
static void on_queue(void *data, void *request, u32 flags)
{
	struct dma_fence *fence = request;
	const struct dma_fence_ops *ops;
	struct observe_device *dev;

	rcu_read_lock();
	ops = compat_fence_ops(fence);
	observe_for_each_device(dev) {
		if (dev->driver->probes != observe_i915_probes)
			continue;
		if (!ops || (dev->owner && !within_module((unsigned long)ops, dev->owner)))
			observe_give_up(dev, "a request does not begin with its fence");
		else if (!strcmp(ops->get_driver_name(fence), dev->timeline))
			submit(dev, fence);
	}
	rcu_read_unlock();
}

struct observe_probe observe_i915_probes[] = {
	{ { "i915_request_queue" }, on_queue },
	{},
};
