// SPDX-License-Identifier: GPL-2.0-only
/* /dev/npu_pmu and its file operations. Anyone may open it: the policy decides what they see. */
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "cdev/reader.h"

#define MAX_STRUCT_SIZE 4096

static_assert(sizeof(struct npu_pmu_setup) >= NPU_PMU_SETUP_SIZE_V1);
static_assert(sizeof(struct npu_pmu_totals) >= NPU_PMU_TOTALS_SIZE_V1);

static bool is_ready(struct npu_reader *reader)
{
	/* Pairs with the release in setup_ioctl(). */
	return smp_load_acquire(&reader->ready);
}

/* Copies in a structure that starts with its size, of this or any other version. */
static int copy_sized(void *to, size_t size, size_t first_size, const void __user *from)
{
	u32 given;
	int err;

	if (get_user(given, (const u32 __user *)from))
		return -EFAULT;
	if (given < first_size)
		return -EINVAL;
	if (given > MAX_STRUCT_SIZE)
		return -E2BIG;

	err = copy_struct_from_user(to, size, from, given);
	/* The caller may have changed it in between. */
	*(u32 *)to = given;
	return err;
}

static int put_reason(const struct npu_pmu_setup *setup, const char *reason)
{
	char __user *message = u64_to_user_ptr(setup->message);
	size_t length;

	if (!setup->message || !setup->message_size)
		return 0;
	length = min_t(size_t, strlen(reason), setup->message_size - 1);
	return copy_to_user(message, reason, length) || put_user(0, message + length) ? -EFAULT : 0;
}

static int setup_ioctl(struct npu_reader *reader, void __user *arg)
{
	const char *reason = "the reader is set up already";
	struct npu_pmu_setup setup;
	int err;

	err = copy_sized(&setup, sizeof(setup), NPU_PMU_SETUP_SIZE_V1, arg);
	/* A bad buffer must fail the call before it has had any effect. */
	err = err ?: put_reason(&setup, "");
	err = err ?: mutex_lock_killable(&reader->setup_mutex);
	if (err)
		return err;

	err = reader->ready ? -EBUSY : npu_reader_setup(reader, &setup, &reason);
	if (!err) {
		/* Pairs with the acquire in is_ready(). */
		smp_store_release(&reader->ready, true);
	}
	mutex_unlock(&reader->setup_mutex);

	if (err && reason)
		put_reason(&setup, reason);
	return err;
}

static int totals_ioctl(struct npu_reader *reader, void __user *arg)
{
	unsigned int i, nr_ids = reader->listener.nr_ids;
	struct npu_reader_totals *copy;
	struct npu_pmu_totals totals;
	int err;

	err = copy_sized(&totals, sizeof(totals), NPU_PMU_TOTALS_SIZE_V1, arg);
	if (err)
		return err;
	if (totals.pad)
		return -EINVAL;
	if (totals.nr_counts && totals.nr_counts < nr_ids)
		return -ENOSPC;
	copy = kmalloc(sizeof(*copy), GFP_KERNEL);
	if (!copy)
		return -ENOMEM;

	/* First, so that with none pending the figures below are final. */
	totals.flags = npu_listener_awaits_jobs(&reader->listener) ? NPU_PMU_TOTALS_PENDING : 0;

	raw_spin_lock_irq(&reader->ring.lock);
	*copy = reader->totals;
	totals.lost_jobs = reader->ring.lost.jobs;
	totals.lost_others = reader->ring.lost.others;
	raw_spin_unlock_irq(&reader->ring.lock);

	if (copy->lacks_queue_time)
		totals.flags |= NPU_PMU_TOTALS_NO_QUEUE_TIME;
	totals.jobs = copy->jobs;
	totals.busy_ns = copy->busy_ns;
	totals.queue_ns = copy->queue_ns;
	totals.unaccounted_jobs = copy->unaccounted_jobs;
	for (i = 0; i < nr_ids; i++)
		copy->counts[i].event = reader->listener.ids[i];

	if (totals.nr_counts && copy_to_user(u64_to_user_ptr(totals.counts), copy->counts,
					     nr_ids * sizeof(copy->counts[0])))
		err = -EFAULT;
	kfree(copy);

	totals.nr_counts = nr_ids;
	if (copy_to_user(arg, &totals, min_t(size_t, totals.size, sizeof(totals))))
		err = -EFAULT;
	return err;
}

static int window_ioctl(struct npu_reader *reader, bool start, unsigned long arg)
{
	struct npu_listener *listener = &reader->listener;

	if (arg)
		return -EINVAL;

	npu_listener_make_selective(listener);
	raw_spin_lock_irq(&reader->ring.lock);
	if (start) {
		memset(&reader->totals, 0, sizeof(reader->totals));
		WRITE_ONCE(listener->window_start, ktime_get_ns());
		WRITE_ONCE(listener->window_end, NPU_NEVER);
	} else if (listener->window_end == NPU_NEVER) {
		WRITE_ONCE(listener->window_end, ktime_get_ns());
	}
	raw_spin_unlock_irq(&reader->ring.lock);
	return 0;
}

/* Returns a list of names for kvfree(), or an error. */
static char *copy_names(u64 from, u32 size, u32 max_size)
{
	char *names;

	if (size > max_size)
		return ERR_PTR(-EINVAL);
	names = vmemdup_user(u64_to_user_ptr(from), size);
	if (IS_ERR(names) || !size || !names[size - 1])
		return names;
	kvfree(names);
	return ERR_PTR(-EINVAL);
}

static int ranges_ioctl(void __user *arg)
{
	struct npu_pmu_ranges given;
	struct npu_ranges ranges;
	int result;

	result = copy_sized(&given, sizeof(given), NPU_PMU_RANGES_SIZE_V1, arg);
	if (result)
		return result;
	if (given.pad || given.pad2 || given.scope > NPU_PMU_RANGE_THREAD_AND_WORKERS)
		return -EINVAL;

	ranges.scope = given.scope;
	ranges.size = given.names_size;
	ranges.names = copy_names(given.names, ranges.size, NPU_PMU_MAX_RANGES_SIZE);
	if (IS_ERR(ranges.names))
		return PTR_ERR(ranges.names);

	ranges.whole_size = given.whole_names_size;
	ranges.whole_names = copy_names(given.whole_names, ranges.whole_size,
					NPU_PMU_MAX_WHOLE_RANGES_SIZE);
	if (IS_ERR(ranges.whole_names)) {
		result = PTR_ERR(ranges.whole_names);
	} else {
		result = npu_listeners_ranges(&ranges);
		kvfree(ranges.whole_names);
	}
	kvfree(ranges.names);
	return result;
}

static long annotator_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	return command == NPU_PMU_IOCTL_RANGES ? ranges_ioctl((void __user *)arg) : -ENOTTY;
}

static const struct file_operations annotator_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = annotator_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static long reader_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct npu_reader *reader = file->private_data;

	switch (command) {
	case NPU_PMU_IOCTL_SETUP:
		return setup_ioctl(reader, (void __user *)arg);
	case NPU_PMU_IOCTL_TOTALS:
		return is_ready(reader) ? totals_ioctl(reader, (void __user *)arg) : -ENXIO;
	case NPU_PMU_IOCTL_START:
	case NPU_PMU_IOCTL_STOP:
		if (!is_ready(reader))
			return -ENXIO;
		return window_ioctl(reader, command == NPU_PMU_IOCTL_START, arg);
	default:
		return annotator_ioctl(file, command, arg);
	}
}

static bool has_ring(struct npu_reader *reader)
{
	return is_ready(reader) && reader->ring.size;
}

static int reader_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct npu_reader *reader = file->private_data;

	return has_ring(reader) ? npu_ring_mmap(&reader->ring, vma) : -ENXIO;
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	struct npu_reader *reader = file->private_data;

	return has_ring(reader) ? npu_ring_poll(&reader->ring, file, table) : EPOLLERR;
}

static int reader_open(struct inode *inode, struct file *file)
{
	const struct npu_watch watch = { .kind = NPU_PMU_WATCHER_READER };
	struct npu_reader *reader;
	int err;

	if (!(file->f_mode & FMODE_READ)) {
		/* Both hold this module, so the file's reference carries over. */
		file->f_op = &annotator_fops;
		return nonseekable_open(inode, file);
	}

	reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	if (!reader)
		return -ENOMEM;

	npu_viewer_init(&reader->viewer);
	err = npu_quota_take(&reader->viewer, NPU_PMU_LIMIT_READERS, 1);
	if (err) {
		npu_viewer_destroy(&reader->viewer);
		kfree(reader);
		return err;
	}

	mutex_init(&reader->setup_mutex);
	npu_ring_init(&reader->ring);
	npu_viewer_set_watch(&reader->viewer, &watch);
	file->private_data = reader;
	return nonseekable_open(inode, file);
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct npu_reader *reader = file->private_data;

	if (reader->ready)
		npu_reader_teardown(reader);
	npu_ring_destroy(&reader->ring);
	npu_quota_return(&reader->viewer, NPU_PMU_LIMIT_READERS, 1);
	npu_viewer_destroy(&reader->viewer);
	kfree(reader);
	return 0;
}

static const struct file_operations reader_fops = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.release = reader_release,
	.unlocked_ioctl = reader_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = reader_mmap,
	.poll = reader_poll,
};

static struct miscdevice reader_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "npu_pmu",
	.fops = &reader_fops,
	.mode = 0666,
};

int npu_cdev_init(void)
{
	return misc_register(&reader_device);
}

void npu_cdev_exit(void)
{
	misc_deregister(&reader_device);
}
