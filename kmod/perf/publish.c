// SPDX-License-Identifier: GPL-2.0-only
/*
 * All that reads or writes perf's private fields is in this file.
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
#include "perf/sampler.h"

#define INEXACT_PART	  1024
#define MAX_EXTRAPOLATION 1024

enum npu_meter_scope npu_event_scope(const struct perf_event *event)
{
	if (event->attach_state & PERF_ATTACH_TASK)
		return NPU_SCOPE_TASK;
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return NPU_SCOPE_CGROUP;
#endif
	return NPU_SCOPE_CPU;
}

u64 npu_event_id(const struct perf_event *event)
{
	return event->id;
}

/* In pmu::read(). perf holds the context's lock for read(2), but not for a sample or for BPF. */
bool npu_event_is_read_by_perf(struct perf_event *event)
{
	return !in_nmi() && !is_sampling_event(event->group_leader) &&
	       (!IS_ENABLED(CONFIG_SMP) || raw_spin_is_locked(&event->ctx->lock));
}

/* Whether two sample the same work alike, and the first has a buffer. */
bool npu_events_are_alike(const struct perf_event *one, const struct perf_event *other)
{
#ifdef CONFIG_CGROUP_PERF
	if (one->cgrp != other->cgrp)
		return false;
#endif
	return READ_ONCE(one->rb) && one->hw.target == other->hw.target &&
	       one->attr.freq == other->attr.freq &&
	       one->attr.sample_period == other->attr.sample_period &&
	       one->attr.config == other->attr.config && one->clock == other->clock &&
	       one->attr.sample_type == other->attr.sample_type;
}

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

/* A leader lets go of its siblings before it is freed. */
static struct perf_event *foreign_leader(const struct npu_account *account, struct perf_event *root)
{
	struct perf_event *leader = READ_ONCE(root->group_leader);

	if (account->member || !(READ_ONCE(root->attach_state) & PERF_ATTACH_GROUP))
		return NULL;
	return leader->pmu != root->pmu ? leader : NULL;
}

static void add_group_times(struct npu_account *account, struct perf_event *root, u64 enabled_ns,
			    u64 running_ns)
{
	struct perf_event *leader = foreign_leader(account, root);

	add_times(root, enabled_ns, running_ns);
	if (leader)
		add_times(leader, enabled_ns, running_ns);
}

/* Keeps a fixed group just short of 100%, which scales its members by next to nothing. */
static void mark_inexact(struct npu_account *account, struct perf_event *root)
{
	s64 wanted_ns = 1 + (READ_ONCE(root->total_time_enabled) +
			     atomic64_read(&root->child_total_time_enabled)) /
				    INEXACT_PART;
	s64 mark_ns = atomic64_read(&account->mark_ns);

	if (wanted_ns > mark_ns && atomic64_try_cmpxchg(&account->mark_ns, &mark_ns, wanted_ns))
		add_group_times(account, root, wanted_ns - mark_ns, 0);
}

/* Returns what a fixed group's event has missed, at its rate so far. */
static u64 estimate_missed(struct npu_account *account, u64 value, u64 missed_ns, u64 counted_ns)
{
	u64 estimate = 0;

	raw_spin_lock(&account->estimate_lock);
	account->measured += value;
	account->measured_ns += counted_ns;
	account->missed_ns += missed_ns;
	/* Too short a time says little about the rate, and the quotient might not fit. */
	if (account->missed_ns && account->missed_ns / MAX_EXTRAPOLATION < account->measured_ns &&
	    account->measured < U64_MAX / MAX_EXTRAPOLATION)
		estimate = mul_u64_u64_div_u64(account->measured, account->missed_ns,
					       account->measured_ns);
	if (estimate)
		account->missed_ns -= mul_u64_u64_div_u64(estimate, account->measured_ns,
							  account->measured);
	raw_spin_unlock(&account->estimate_lock);
	return estimate;
}

void npu_publish_credit(struct npu_meter *meter, u64 value, u64 wanted_ns, u64 counted_ns)
{
	struct npu_account *account = container_of(meter, struct npu_account, meter);
	struct perf_event *root = rcu_dereference(account->root);
	u64 missed_ns = wanted_ns - counted_ns;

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

	/* A fixed group can still lose counts, to a reset for one, and perf cannot scale it. */
	add_count(root, estimate_missed(account, value, missed_ns, counted_ns));
	add_group_times(account, root, 1, 1);
	if (missed_ns)
		mark_inexact(account, root);
	if (missed_ns && account->sampler)
		npu_publish_lost_samples(root, 1);
}

/* They have all been credited. A time cannot fall, so the guess is given the rest's coverage. */
void npu_publish_drained(struct npu_meter *meter)
{
	struct npu_account *account = container_of(meter, struct npu_account, meter);
	u64 ns = atomic64_xchg(&meter->unfinished_ns, 0), enabled_ns, running_ns;
	struct perf_event *root;

	rcu_read_lock();
	root = rcu_dereference(account->root);
	if (root) {
		enabled_ns = atomic64_read(&root->child_total_time_enabled) - ns;
		running_ns = atomic64_read(&root->child_total_time_running);
		if (running_ns < enabled_ns)
			ns = mul_u64_u64_div_u64(ns, running_ns, enabled_ns);
		add_times(root, 0, ns);
	}
	rcu_read_unlock();
}

/* The event may be read for the last time now, so jobs in flight count as missed until they end. */
void npu_publish_unfinished(struct npu_account *account, struct perf_event *event)
{
	struct perf_event *root = event->parent ?: event;
	struct npu_meter *meter = &account->meter;
	u64 nr_ended = READ_ONCE(meter->nr_ended), ns;
	int nr_jobs = npu_meter_jobs_in_flight(meter);

	if (!nr_jobs || atomic64_read(&meter->unfinished_ns))
		return;
	if (READ_ONCE(meter->group->fixed)) {
		mark_inexact(account, root);
		return;
	}

	ns = atomic64_read(&root->child_total_time_enabled);
	ns = nr_jobs *
	     (nr_ended ? div64_u64(ns, nr_ended) + 1 : max_t(u64, ns, NPU_DEFAULT_JOB_NS));
	add_times(root, ns, 0);
	atomic64_add(ns, &meter->unfinished_ns);
	/* Pairs with npu_meter_put(): if the last job has just ended, one of us sees it. */
	smp_mb__after_atomic();
	if (!npu_meter_jobs_in_flight(meter))
		npu_publish_drained(meter);
}

/*
 * With no time at all, perf shows "<not counted>", and a task that submits nothing must show 0.
 * So it is given a nanosecond, unless there may be work that it has missed. That cannot be taken
 * back, so an event that may yet wait in vain for a counter gets it only if @about_to_read.
 */
void npu_publish_nudge(struct npu_account *account, struct perf_event *event, bool about_to_read)
{
	struct npu_meter *meter = &account->meter;
	unsigned long now = jiffies;

	if (READ_ONCE(meter->group->fixed) || READ_ONCE(account->missing) ||
	    atomic64_read(&meter->unfinished_ns) || READ_ONCE(account->nudged) == now)
		return;
	WRITE_ONCE(account->nudged, now);
	if (npu_meter_sees_all_work(meter) &&
	    (about_to_read || !npu_group_may_wait(meter->group, account->opener->ids)))
		add_times(event->parent ?: event, 1, 1);
}

/* From pmu::add() and pmu::read(), just after perf has added CPU time to the event. */
void npu_publish_times(struct npu_account *account, struct perf_event *event)
{
	if (!READ_ONCE(account->meter.group->fixed)) {
		event->total_time_enabled = 0;
		event->total_time_running = 0;
	} else if (atomic64_read(&account->mark_ns)) {
		mark_inexact(account, event->parent ?: event);
	}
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

/* Under RCU. */
static bool passes_bpf_filter(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct bpf_prog *prog = compat_perf_filter(event);

	if (!prog)
		return true;
	/* What perf_prepare_sample(), which is not exported, would have given it to go by. */
	data->ip = instruction_pointer(regs);
	data->sample_flags |= PERF_SAMPLE_IP;
	return compat_perf_run_filter(prog, event, data, regs);
}

/*
 * Writes a sample of @event through @output, which is the same or its twin on another CPU.
 * On the CPU of @output, with interrupts off. perf_event_overflow() is not exported.
 */
void npu_publish_sample(struct perf_event *event, struct perf_event *output,
			const struct npu_site *site)
{
	struct perf_raw_record raw = {
		.frag = { .copy = copy_tail,
			  .data = (void *)site->tail,
			  .size = site->tail_size - sizeof(u32) },
	};
	perf_overflow_handler_t handler = READ_ONCE(output->overflow_handler);
	struct perf_sample_data data;
	struct pt_regs regs;

	perf_sample_data_init(&data, 0, site->due_period);
	data.tid_entry.pid = site->pid;
	data.tid_entry.tid = site->tid;
	data.id = event->id;
	data.stream_id = event->id;
	data.cpu_entry.cpu = READ_ONCE(event->cpu);
	data.cpu_entry.reserved = 0;
	data.sample_flags |= PERF_SAMPLE_TID | PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER |
			     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	if (site->tail_size)
		compat_perf_save_raw(&data, output, &raw);
	npu_stack_fake_regs(&regs, site->ip);
	if (passes_bpf_filter(event, &data, &regs))
		handler(output, &data, &regs);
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
