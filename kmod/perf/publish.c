// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every write to perf's private fields is in this file.
 *
 * perf expects an event to count while its task is on a CPU, and asks the PMU for
 * its value only then. A job runs while that task sleeps, and may outlive it. So
 * counts are pushed, from any CPU, into the event that was opened; those that
 * inherit from it stay at zero.
 *
 * perf scales a count by time enabled over time running, both in CPU time, which
 * says nothing of how long an event was on the device's counters. So perf's own
 * times are held at zero, and device time is pushed into the fields where perf
 * sums the times of exited children. Those only grow, so no time ever falls.
 *
 * A fixed group keeps perf's times, and therefore must not rotate:
 *  - A group is read with its leader's times alone. With another PMU's event in
 *    it, one of the two would be scaled by the other's coverage.
 *  - A task's event that is bound to one CPU gains time enabled while the task
 *    runs elsewhere, where we get no call in which to take it back.
 *  - With inherit_stat, perf moves times between tasks after our last call.
 */
#include "compat/perf.h"
#include "core/stack.h"
#include "perf/sampler.h"

static void add_times(struct perf_event *event, u64 enabled_ns, u64 running_ns)
{
	atomic64_add(enabled_ns, &event->child_total_time_enabled);
	atomic64_add(running_ns, &event->child_total_time_running);
}

static void add_count(struct perf_event *event, u64 value)
{
	/*
	 * With inherit_stat perf swaps ->count between tasks. Otherwise ->count is
	 * the better place, since PERF_EVENT_IOC_RESET clears nothing else.
	 */
	if (event->attr.inherit_stat)
		atomic64_add(value, &event->child_count);
	else
		compat_local64_add_remote(value, &event->count);
}

void npu_publish_credit(struct npu_meter *meter, u64 value, u64 wanted_ns, u64 counted_ns)
{
	struct npu_account *account = container_of(meter, struct npu_account, meter);
	struct perf_event *root = rcu_dereference(account->root);
	u64 missed_ns = wanted_ns - counted_ns;
	struct perf_event *leader;

	if (!root || (!value && !wanted_ns))
		return;
	if (value)
		add_count(root, value);

	/* perf stat -I drops an interval's count unless time moved in it. */
	if (!READ_ONCE(meter->group->fixed)) {
		counted_ns = counted_ns ?: !!value;
		WRITE_ONCE(account->missing, !counted_ns);
		add_times(root, counted_ns + missed_ns, counted_ns);
		return;
	}

	/*
	 * A fixed group can still lose counts, to a reset for one. Then it must not
	 * read as exact. A leader lets go of its siblings before it is freed.
	 */
	add_times(root, 1 + missed_ns, 1);
	if (missed_ns && account->sampler)
		npu_publish_lost_samples(root, 1);
	if (account->member)
		return;
	leader = READ_ONCE(root->group_leader);
	if ((READ_ONCE(root->attach_state) & PERF_ATTACH_GROUP) && leader->pmu != root->pmu)
		add_times(leader, 1 + missed_ns, 1);
}

/*
 * With no time at all, perf shows "<not counted>", and a task that submits nothing must show 0.
 * So it is given a nanosecond, unless its work is being missed. That cannot be taken back: call
 * this as late as possible before the event may be read.
 */
void npu_publish_nudge(struct npu_account *account, struct perf_event *event)
{
	unsigned long now = jiffies;

	if (READ_ONCE(account->meter.group->fixed) || READ_ONCE(account->missing) ||
	    READ_ONCE(account->nudged) == now)
		return;
	WRITE_ONCE(account->nudged, now);
	add_times(event->parent ?: event, 1, 1);
}

/* From pmu::add() and pmu::read(), just after perf has added CPU time to the event. */
void npu_publish_times(struct npu_account *account, struct perf_event *event)
{
	if (READ_ONCE(account->meter.group->fixed))
		return;

	event->total_time_enabled = 0;
	event->total_time_running = 0;
}

/* From pmu::del(), after which perf adds the CPU time since ->tstamp. */
void npu_publish_times_at_del(struct npu_account *account, struct perf_event *event)
{
	npu_publish_times(account, event);
	if (!READ_ONCE(account->meter.group->fixed))
		event->tstamp = compat_perf_event_time(event);
}

/*
 * perf takes a sample's call chain, user registers, stack and cgroup from the current task,
 * which when a job ends is a stranger. So it is told that the event has raw data in their
 * place, and the raw data is those fields as the reader expects them. Inherited events copy
 * the changed attributes. This leans on the records' layout, and is tested on every kernel.
 */
void npu_publish_take_over_tail(struct perf_event *event, const struct npu_tail_format *format)
{
	if (format->fields)
		event->attr.sample_type = (event->attr.sample_type & ~format->fields) |
					  PERF_SAMPLE_RAW;
}

/* perf has just written the raw data's size, in the same page. The tail's start replaces it. */
static unsigned long copy_tail(void *to, const void *tail, unsigned long offset, unsigned long size)
{
	if (!offset)
		memcpy(to - sizeof(u32), tail, sizeof(u32));
	memcpy(to, tail + sizeof(u32) + offset, size);
	return 0;
}

/* On the event's CPU, with interrupts off. perf_event_overflow() is not exported. */
void npu_publish_sample(struct perf_event *event, const struct npu_site *site)
{
	struct perf_raw_record raw = {
		.frag = { .copy = copy_tail,
			  .data = site->tail,
			  .size = site->tail_size - sizeof(u32) },
	};
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);
	struct perf_sample_data data;
	struct pt_regs regs;

	perf_sample_data_init(&data, 0, site->due_period);
	data.tid_entry.pid = site->pid;
	data.tid_entry.tid = site->tid;
	data.sample_flags |= PERF_SAMPLE_TID;
	if (site->tail_size)
		compat_perf_save_raw(&data, event, &raw);
	npu_stack_fake_regs(&regs, site->ip);
	handler(event, &data, &regs);
}

/* perf did this before it called ->destroy(), but a sample may have been written since. */
void npu_publish_finish_wakeups(struct perf_event *event)
{
	irq_work_sync(&event->pending_irq);
}

/* A reader gets them with PERF_FORMAT_LOST, and perf report shows them. */
void npu_publish_lost_samples(struct perf_event *event, u64 count)
{
	atomic64_add(count, &event->lost_samples);
}
