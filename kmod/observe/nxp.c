// SPDX-License-Identifier: GPL-2.0-only
/* NXP's ethosu on the i.MX93, which sends each inference to the firmware of a Cortex-M33. */
#include <linux/uaccess.h>

#include "observe/observe.h"

#define STATUS_OK 0
/* Newer versions know a request by a small id, and the oldest by its address. */
#define MAX_ID 0xffffff

/* Where an answer has these fields. Its size is in the word before it. */
static const struct layout {
	u32 size;
	u8 status, cycles_enabled, cycles;
} layouts[] = {
	{ 64, 28, 52, 56 },
	{ 112, 76, 100, 104 },
};

/* ethosu_rpmsg_inference(rpmsg, message, ...), in the submitter's ioctl. */
static int on_send(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const void *message = (void *)observe_argument(regs, 1);
	struct observe_submission submission = { .tag = message, .handed = true };
	const struct observe_report lost = { .status = -EIO };
	struct observe_device *dev;
	u32 id;

	if (!copy_from_kernel_nofault(&id, message, sizeof(id)) && id <= MAX_ID)
		submission.tag = (void *)(unsigned long)id;
	memcpy(instance->data, &submission.tag, sizeof(submission.tag));

	rcu_read_lock();
	dev = observe_find_by_probes(observe_nxp_probes);
	if (dev) {
		/* After a restart of the firmware, what it had is sent again. */
		observe_report(dev, submission.tag, &lost);
		observe_submit(dev, &submission);
	}
	rcu_read_unlock();
	return 0;
}

static int on_sent(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct observe_report unsent = { .discard = true };
	struct observe_device *dev;
	const void *tag;

	memcpy(&tag, instance->data, sizeof(tag));
	rcu_read_lock();
	dev = observe_find_by_probes(observe_nxp_probes);
	if (dev && (int)regs_return_value(regs))
		observe_report(dev, tag, &unsent);
	rcu_read_unlock();
	return 0;
}

/* Its fields of 64 bits are misaligned, so each is copied. */
static bool read_answer(const void *answer, u64 *tag, struct observe_report *report)
{
	const struct layout *layout = layouts;
	u32 size, status, enabled;

	if (copy_from_kernel_nofault(&size, answer - sizeof(size), sizeof(size)))
		return false;
	while (layout->size != size)
		if (++layout == layouts + ARRAY_SIZE(layouts))
			return false;
	if (copy_from_kernel_nofault(tag, answer, sizeof(*tag)) ||
	    copy_from_kernel_nofault(&status, answer + layout->status, sizeof(status)) ||
	    copy_from_kernel_nofault(&enabled, answer + layout->cycles_enabled, sizeof(enabled)) ||
	    copy_from_kernel_nofault(&report->cycles, answer + layout->cycles, sizeof(u64)))
		return false;

	report->status = status == STATUS_OK ? 0 : -EIO;
	report->has_cycles = status == STATUS_OK && enabled && report->cycles;
	return true;
}

/* ethosu_inference_rsp(device, answer). Its return is of no interest. */
static int on_answer(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct observe_report report = {};
	struct observe_device *dev;
	u64 tag;

	rcu_read_lock();
	dev = observe_find_by_probes(observe_nxp_probes);
	if (dev && !read_answer((void *)observe_argument(regs, 1), &tag, &report))
		observe_give_up(dev, "the firmware's answers have an unknown size");
	else if (dev && !observe_report(dev, (void *)(unsigned long)tag, &report))
		observe_stray_report(dev);
	rcu_read_unlock();
	return 1;
}

/* Backwards, so that no request is seen whose answer is missed. */
struct observe_probe observe_nxp_probes[] = {
	{ { "ethosu_inference_rsp" }, .enter = on_answer },
	{ { "ethosu_rpmsg_inference" }, .enter = on_send, .leave = on_sent, sizeof(void *) },
	{},
};
