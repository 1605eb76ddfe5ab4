// SPDX-License-Identifier: GPL-2.0-only
/* Checking what a reader asks for, and setting it up. */
#include <linux/cgroup.h>
#include <linux/uaccess.h>

#include "cdev/reader.h"

#define KNOWN_FLAGS                                                                         \
	(NPU_PMU_READER_BACKGROUND | NPU_PMU_READER_STOPPED | NPU_PMU_READER_WHOLE_DEVICE | \
	 NPU_PMU_READER_REQUEST_COUNTS | NPU_PMU_READER_WHOLE_NAMES |                       \
	 NPU_PMU_READER_DIVIDE_COUNTS)
#define KNOWN_RECORDS	  GENMASK(NPU_PMU_RECORD_SAMPLE, NPU_PMU_RECORD_JOB)
#define MAX_SAMPLE_PERIOD BIT_ULL(48)

static int fail(const char **reason, int err, const char *text)
{
	*reason = text;
	return err;
}

static bool valid_interval(u64 ns, u64 min)
{
	return !ns || (ns >= min && ns <= NPU_PMU_MAX_INTERVAL_NS);
}

static bool asks_for(const struct npu_pmu_setup *setup, enum npu_pmu_record_type type)
{
	return setup->records & NPU_PMU_RECORD_MASK(type);
}

static const char *check_profiling(const struct npu_pmu_setup *setup)
{
	bool samples = asks_for(setup, NPU_PMU_RECORD_SAMPLE);

	if (setup->stack_size % 8 || setup->stack_size > NPU_PMU_MAX_STACK_SIZE ||
	    setup->stack_size > setup->ring_size / 4)
		return "the stack size must be a multiple of 8, up to 64 KiB and 1/4 of the ring";
	if (setup->stack_size && !asks_for(setup, NPU_PMU_RECORD_SUBMIT))
		return "stacks need submit records";
	if (!setup->stack_size && asks_for(setup, NPU_PMU_RECORD_MAPPING))
		return "mapping records need stacks";
	if (samples != !!setup->sample_event || samples != !!setup->sample_period)
		return "sample records, their event and their period go together";
	if (setup->sample_period > MAX_SAMPLE_PERIOD)
		return "the sampling period is above 2^48";
	if (samples && (setup->flags & NPU_PMU_READER_BACKGROUND))
		return "a background reader cannot sample";
	if (samples && !npu_event_find(setup->sample_event))
		return "no event has the id that is to be sampled";
	return NULL;
}

/* Returns what is wrong with the numbers, or NULL. */
static const char *check_numbers(const struct npu_pmu_setup *setup)
{
	bool periodic = asks_for(setup, NPU_PMU_RECORD_DEVICE);

	if (setup->pad)
		return "padding is not zero";
	if (!setup->message != !setup->message_size)
		return "the message buffer needs both a pointer and a size";
	if (setup->flags & ~KNOWN_FLAGS)
		return "unknown flag";
	if (setup->records & ~KNOWN_RECORDS)
		return "unknown type of record";
	if (setup->device_class > NPU_PMU_CLASS_GPU)
		return "unknown class of device";
	if (setup->nr_devices > NPU_PMU_READER_MAX_DEVICES)
		return "more than " __stringify(NPU_PMU_READER_MAX_DEVICES) " devices";
	if (setup->nr_events > NPU_PMU_READER_MAX_EVENTS)
		return "more than " __stringify(NPU_PMU_READER_MAX_EVENTS) " events";
	if (setup->filter > NPU_PMU_FILTER_CGROUP)
		return "unknown filter";
	if (setup->filter == NPU_PMU_FILTER_ALL && setup->filter_target)
		return "a target was given without a filter";

	if (!setup->ring_size && (setup->records || setup->latency_ns))
		return "records need a ring";
	if (setup->ring_size && (!is_power_of_2(setup->ring_size) || setup->ring_size < PAGE_SIZE ||
				 setup->ring_size > NPU_PMU_MAX_RING_SIZE))
		return "the ring's size must be a power of two from one page to 64 MiB";
	if (setup->watermark > setup->ring_size / 2)
		return "the watermark is above half the ring";
	if (!valid_interval(setup->latency_ns, NPU_PMU_MIN_LATENCY_NS))
		return "the latency must be from 100 microseconds to an hour";
	if (!valid_interval(setup->period_ns, NPU_PMU_MIN_PERIOD_NS))
		return "the period must be from 10 milliseconds to an hour";
	if (periodic != !!setup->period_ns)
		return "device records and a period go together";
	return check_profiling(setup);
}

static int choose_devices(struct npu_listener *listener, const struct npu_pmu_setup *setup,
			  const char **reason)
{
	u32 __user *numbers = u64_to_user_ptr(setup->devices);
	u32 i, number;

	listener->selector.class = setup->device_class;
	for (i = 0; i < setup->nr_devices; i++) {
		if (get_user(number, numbers + i))
			return fail(reason, -EFAULT, "cannot read the list of devices");
		if (npu_select_number(&listener->selector, number) < 0)
			return fail(reason, -ENODEV, "no device has that number");
	}
	return 0;
}

static int choose_events(struct npu_listener *listener, const struct npu_pmu_setup *setup,
			 const char **reason)
{
	u32 __user *ids = u64_to_user_ptr(setup->events);
	DECLARE_BITMAP(seen, NPU_MAX_EVENT_IDS) = {};
	u32 i, id;

	for (i = 0; i < setup->nr_events; i++) {
		if (get_user(id, ids + i))
			return fail(reason, -EFAULT, "cannot read the list of events");
		if (!npu_event_find(id))
			return fail(reason, -EINVAL, "no event has that id");
		if (__test_and_set_bit(id, seen))
			return fail(reason, -EINVAL, "an event is given twice");
		if (!npu_event_is_offered(&listener->selector, id))
			return fail(reason, -EOPNOTSUPP, "no chosen device offers that event");
		listener->ids[listener->nr_ids++] = id;
	}
	return 0;
}

static int check_can_profile(const struct npu_listener *listener, const char **reason)
{
	if (listener->stack_size && !NPU_HAS_STACKS)
		return fail(reason, -EOPNOTSUPP, "stacks are copied only on x86-64 and arm64");
	if (!listener->sample_id ||
	    npu_event_can_be_sampled(&listener->selector, listener->sample_id))
		return 0;
	return fail(reason, -EOPNOTSUPP,
		    "no chosen device has an overflow interrupt and a position for that event");
}

static int choose_task(struct npu_listener *listener, pid_t target)
{
	struct pid_namespace *ns = ns_of_pid(listener->viewer->self.tgid);
	struct task_struct *task = current;

	rcu_read_lock();
	if (target)
		task = pid_task(find_pid_ns(target, ns), PIDTYPE_PID);
	if (task) {
		listener->process = npu_process_key(task);
		if (listener->filter == NPU_PMU_FILTER_THREAD)
			listener->tid = task->pid;
	}
	rcu_read_unlock();
	return task ? 0 : -ESRCH;
}

static int choose_filter(struct npu_listener *listener, const struct npu_pmu_setup *setup,
			 const char **reason)
{
	listener->filter = setup->filter;
	if (setup->filter == NPU_PMU_FILTER_ALL)
		return 0;

	if (setup->filter != NPU_PMU_FILTER_CGROUP) {
		if (choose_task(listener, setup->filter_target))
			return fail(reason, -ESRCH, "no such process or thread");
		return 0;
	}

	listener->cgroup = npu_cgroup_from_fd(setup->filter_target);
	if (!listener->cgroup)
		return fail(reason, -EBADF, "the filter's descriptor is not a cgroup's directory");
	return 0;
}

/* Records are checked as they are written. This only refuses what would stay empty. */
static int check_device_right(const struct npu_listener *listener, const char **reason)
{
	if (!listener->whole_device ||
	    npu_has_rights_somewhere(listener->viewer, &listener->selector, NPU_PMU_RIGHT_DEVICE,
				     0))
		return 0;

	*reason = "watching a whole device needs the device right";
	npu_viewer_log_refusal(listener->viewer, *reason);
	return -EACCES;
}

static u64 sample_rate(u64 period_ns)
{
	return period_ns ? DIV64_U64_ROUND_UP(NSEC_PER_SEC, period_ns) : 0;
}

static int take_quota(struct npu_reader *reader, enum npu_pmu_limit limit, u64 amount,
		      const char **reason)
{
	int err = npu_quota_take(&reader->viewer, limit, amount);

	return err == -EDQUOT ? fail(reason, err, npu_quota_reason(limit)) : err;
}

static int make_ring(struct npu_reader *reader, const struct npu_pmu_setup *setup,
		     const char **reason)
{
	u64 rate = sample_rate(setup->period_ns);
	int err;

	if (!setup->ring_size)
		return 0;

	err = take_quota(reader, NPU_PMU_LIMIT_SAMPLE_RATE, rate, reason);
	if (err)
		return err;
	err = take_quota(reader, NPU_PMU_LIMIT_RING_BYTES, setup->ring_size, reason);
	if (err)
		goto err_rate;
	err = npu_ring_allocate(&reader->ring, setup->ring_size, setup->watermark,
				setup->latency_ns);
	if (!err)
		return 0;

	*reason = "no memory for the ring";
	npu_quota_return(&reader->viewer, NPU_PMU_LIMIT_RING_BYTES, setup->ring_size);
err_rate:
	npu_quota_return(&reader->viewer, NPU_PMU_LIMIT_SAMPLE_RATE, rate);
	return err;
}

static void begin(struct npu_reader *reader, const struct npu_pmu_setup *setup)
{
	const struct npu_watch watch = {
		.kind = NPU_PMU_WATCHER_READER,
		.nr_events = setup->nr_events,
		.ring_size = setup->ring_size,
		.flags = setup->flags,
	};

	reader->records = setup->records;
	reader->whole_names = setup->flags & NPU_PMU_READER_WHOLE_NAMES;
	reader->divides = setup->flags & NPU_PMU_READER_DIVIDE_COUNTS;
	reader->period_ns = setup->period_ns;
	reader->next_period_ns = ktime_get_ns();
	npu_viewer_set_watch(&reader->viewer, &watch);
	npu_listener_add(&reader->listener);

	INIT_DELAYED_WORK(&reader->period_work, npu_reader_period_passed);
	if (reader->period_ns)
		schedule_delayed_work(&reader->period_work, 0);
}

/* Under reader->setup_mutex. On failure nothing is held, and @reason may say why. */
int npu_reader_setup(struct npu_reader *reader, const struct npu_pmu_setup *setup,
		     const char **reason)
{
	struct npu_listener *listener = &reader->listener;
	int err;

	*reason = check_numbers(setup);
	if (*reason)
		return -EINVAL;

	*listener = (struct npu_listener){
		.ops = &npu_reader_listener_ops,
		.viewer = &reader->viewer,
		.window_end = setup->flags & NPU_PMU_READER_STOPPED ? 0 : NPU_NEVER,
		.background = setup->flags & NPU_PMU_READER_BACKGROUND,
		.passive = (setup->flags & NPU_PMU_READER_BACKGROUND) &&
			   !(setup->flags & NPU_PMU_READER_REQUEST_COUNTS),
		.whole_device = (setup->flags & NPU_PMU_READER_WHOLE_DEVICE) || setup->period_ns,
		.wants_submissions = asks_for(setup, NPU_PMU_RECORD_SUBMIT),
		.wants_ranges = asks_for(setup, NPU_PMU_RECORD_RANGES),
		.stack_size = setup->stack_size,
		.sample_id = setup->sample_event,
		.sample_period = setup->sample_period,
	};
	err = choose_devices(listener, setup, reason);
	err = err ?: choose_events(listener, setup, reason);
	err = err ?: check_can_profile(listener, reason);
	err = err ?: check_device_right(listener, reason);
	err = err ?: choose_filter(listener, setup, reason);
	err = err ?: make_ring(reader, setup, reason);
	if (!err)
		begin(reader, setup);
	else if (listener->cgroup)
		cgroup_put(listener->cgroup);
	return err;
}

/* Undoes a set-up that succeeded, all but the ring's memory. */
void npu_reader_teardown(struct npu_reader *reader)
{
	cancel_delayed_work_sync(&reader->period_work);
	npu_listener_remove(&reader->listener);
	if (reader->listener.cgroup)
		cgroup_put(reader->listener.cgroup);
	npu_quota_return(&reader->viewer, NPU_PMU_LIMIT_RING_BYTES, reader->ring.size);
	npu_quota_return(&reader->viewer, NPU_PMU_LIMIT_SAMPLE_RATE,
			 sample_rate(reader->period_ns));
}
