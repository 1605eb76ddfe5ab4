// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rockchip's rknpu. Its submit ioctl sleeps until the job has run, and returns the time from the
 * head of a core's queue to the last interrupt. A job that is not waited for has no time, and is
 * left to the sampled load.
 */
#include <linux/ioctl.h>
#include <linux/uaccess.h>

#include "observe/observe.h"

#define FLAG_PC	      BIT(0)
#define FLAG_NONBLOCK BIT(1)

struct submit {
	u32 flags;
	u32 before[11];
	/* Older versions have the user's own data here. */
	s64 busy_ns;
	u32 cores;
	u32 after[11];
};

struct call {
	unsigned long submit;
	bool from_user;
};

static bool read_submit(const struct call *call, struct submit *submit)
{
	if (call->from_user)
		return !copy_from_user_nofault(submit, (void __user *)call->submit,
					       sizeof(*submit));
	return !copy_from_kernel_nofault(submit, (void *)call->submit, sizeof(*submit));
}

/* rknpu_submit_ioctl(device, submit, ...) */
static int on_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct observe_submission submission = { .tag = current, .handed = true };
	const struct observe_call ioctl = observe_current_call();
	struct call call = { observe_argument(regs, 1) };
	struct observe_device *dev;
	struct submit submit;

	/* Built for DRM it is given a copy, and built for DMA heaps whatever the user passed. */
	call.from_user = call.submit == ioctl.argument || call.submit < TASK_SIZE_MAX;
	/* A caller that passes a structure of another size tells us nothing of the driver's. */
	if (_IOC_SIZE(ioctl.request) != sizeof(submit) || !read_submit(&call, &submit) ||
	    (submit.flags & (FLAG_PC | FLAG_NONBLOCK)) != FLAG_PC)
		return 1;
	memcpy(instance->data, &call, sizeof(call));

	rcu_read_lock();
	dev = observe_find_by_probes(observe_rknpu_probes);
	if (dev)
		observe_submit(dev, &submission);
	rcu_read_unlock();
	return 0;
}

static int on_leave(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct observe_report report = { .status = regs_return_value(regs) };
	struct observe_device *dev;
	struct submit submit;
	struct call call;

	memcpy(&call, instance->data, sizeof(call));
	/* Any other error is a refusal. */
	report.discard = report.status && report.status != -ETIMEDOUT;
	if (!report.status && read_submit(&call, &submit)) {
		report.bad = submit.busy_ns <= 0;
		report.busy_ns = submit.busy_ns;
		report.cores = submit.cores;
	}

	rcu_read_lock();
	dev = observe_find_by_probes(observe_rknpu_probes);
	if (dev)
		observe_report(dev, current, &report);
	rcu_read_unlock();
	return 0;
}

struct observe_probe observe_rknpu_probes[] = {
	{ { "rknpu_submit_ioctl" }, .enter = on_enter, .leave = on_leave, sizeof(struct call) },
	{},
};
