// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sampler's life, and getting its samples written.
 *
 * A perf buffer may only be written on its own CPU. And perf marks a sample as a guest's, or
 * names a loss, after whatever that CPU was doing. So samples are written by a worker there, or
 * by their own process, and never from an interrupt of a bystander. A process that exits cannot
 * wait for another CPU, so it writes that CPU's samples to the same tool's buffer on its own.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "api/context.h"
#include "compat/workqueue.h"
#include "perf/sampler.h"

/* Samples that are written with interrupts off, and bytes before perf gets time to read. */
#define BATCH	    8
#define PAUSE_BYTES SZ_256K
#define HEAD_BYTES  48
/* What one exit writes at most. The workers do the rest. */
#define EXIT_BATCHES 512
#define EXIT_BYTES   SZ_8M
#define EXIT_VISITS  32768

/* Those of open events. Read under RCU. */
static LIST_HEAD(samplers);
static DEFINE_MUTEX(samplers_mutex);
/* The npu_process_key() of the last exit that was seen to here. */
static DEFINE_PER_CPU(u64, last_exit);
/* Stands in for the CPU of any buffer whose CPU is offline. */
static DEFINE_RAW_SPINLOCK(offline_lock);

/* With preemption off. */
static bool is_here(const struct npu_sampler *sampler)
{
	return READ_ONCE(sampler->cpu) == smp_processor_id();
}

static unsigned int write_due(struct npu_sampler *sampler, struct perf_event *event,
			      struct perf_event *output, size_t *bytes)
{
	unsigned int written = 0;
	struct npu_site *site;

	for_each_site(site, sampler) {
		for (; site->due && written < BATCH; site->due--, written++) {
			npu_publish_sample(event, output, site);
			*bytes += HEAD_BYTES + site->tail_size;
		}
	}
	return written;
}

/*
 * With interrupts off. Writes to the buffer of @output, or with NULL to the sampler's own.
 * Returns the time until there is more to do, or NPU_NEVER.
 */
static u64 drain_batch(struct npu_sampler *sampler, struct perf_event *output, size_t *bytes)
{
	struct perf_event *event;
	u64 wait_ns = NPU_NEVER;

	rcu_read_lock();
	raw_spin_lock(&sampler->lock);
	event = rcu_dereference(sampler->account->root);
	if (event && READ_ONCE(event->cpu) != sampler->cpu) {
		/* It is in a group with an uncore event, which has moved off a CPU. */
		WRITE_ONCE(sampler->cpu, READ_ONCE(event->cpu));
		wait_ns = 1;
	} else if (event && write_due(sampler, event, output ?: event, bytes)) {
		wait_ns = 0;
	} else if (event) {
		wait_ns = npu_rate_plan(sampler, event, sampler->exit == NPU_EXIT_ASKED);
		/* The first plan takes all, and by the next one that has been written. */
		WRITE_ONCE(sampler->exit, !wait_ns && sampler->exit == NPU_EXIT_ASKED ?
						  NPU_EXIT_PLANNED :
						  NPU_EXIT_NONE);
	}
	if (wait_ns == NPU_NEVER) {
		WRITE_ONCE(sampler->holding, false);
		WRITE_ONCE(sampler->exit, NPU_EXIT_NONE);
	}
	raw_spin_unlock(&sampler->lock);
	rcu_read_unlock();
	return wait_ns;
}

static void queue_drain(struct npu_sampler *sampler, unsigned long delay)
{
	preempt_disable();
	mod_delayed_work_on(cpu_online(sampler->cpu) ? sampler->cpu : WORK_CPU_UNBOUND,
			    compat_percpu_wq(), &sampler->work, delay);
	preempt_enable();
}

static void drain_work(struct work_struct *work)
{
	struct npu_sampler *sampler = container_of(work, struct npu_sampler, work.work);
	unsigned long flags;
	size_t bytes = 0;
	u64 wait_ns;

	cpus_read_lock();
	do {
		flags = npu_irq_save();
		if (is_here(sampler)) {
			wait_ns = drain_batch(sampler, NULL, &bytes);
		} else if (cpu_online(sampler->cpu)) {
			wait_ns = 1;
		} else {
			raw_spin_lock(&offline_lock);
			wait_ns = drain_batch(sampler, NULL, &bytes);
			raw_spin_unlock(&offline_lock);
		}
		npu_irq_restore(flags);
		cond_resched();
	} while (!wait_ns && (bytes < PAUSE_BYTES || READ_ONCE(sampler->exit)));
	cpus_read_unlock();

	if (wait_ns == NPU_NEVER)
		return;
	queue_drain(sampler, nsecs_to_jiffies(wait_ns) + 1);
	/* That has replaced the request of an exit that came in between. */
	if (READ_ONCE(sampler->exit) && sampler->cpu == raw_smp_processor_id())
		queue_drain(sampler, 0);
}

static void kicked(struct irq_work *kick)
{
	queue_drain(container_of(kick, struct npu_sampler, kick), 0);
}

/* Under the sampler's lock and RCU, after @site has gained weight. */
void npu_sampler_hold(struct npu_sampler *sampler, const struct npu_site *site)
{
	struct perf_event *event = rcu_dereference(sampler->account->root);

	if (!event || sampler->holding || site->weight < npu_rate_unit(event))
		return;
	WRITE_ONCE(sampler->holding, true);
	sampler->held_since = ktime_get_ns();
	irq_work_queue(&sampler->kick);
}

void npu_sampler_add(struct npu_meter *meter, u8 place, u64 weight)
{
	struct npu_sampler *sampler = npu_sampler_of(meter);
	struct perf_event *event = rcu_dereference(sampler->account->root);
	u64 unit = event ? npu_rate_unit(event) : 1;
	struct npu_site *site;

	raw_spin_lock(&sampler->lock);
	site = sampler->sites[place];
	weight += site->phase;
	div64_u64_rem(weight, unit, &site->phase);
	site->weight += weight - site->phase;
	npu_sampler_hold(sampler, site);
	raw_spin_unlock(&sampler->lock);
}

/* Returns whether the sampler holds work of the current process. */
static bool announce_exit(struct npu_sampler *sampler)
{
	u32 pid = npu_viewer_pid(&sampler->account->viewer, task_tgid(current));
	struct npu_site *site;
	unsigned long flags;
	bool found = false;

	flags = npu_lock(&sampler->lock);
	for_each_site(site, sampler)
		found |= site->pid == pid && (site->weight || site->due);
	found &= sampler->holding;
	if (found)
		WRITE_ONCE(sampler->exit, NPU_EXIT_ASKED);
	npu_unlock(&sampler->lock, flags);
	return found;
}

/* Whether one program opened both to sample the same work alike, as perf does for each CPU. */
static bool are_twins(const struct npu_sampler *a, const struct npu_sampler *b)
{
	const struct perf_event *one = rcu_dereference(a->account->root);
	const struct perf_event *other = rcu_dereference(b->account->root);

	return one && other && npu_events_are_alike(one, other) &&
	       !memcmp(&a->format, &b->format, sizeof(a->format)) &&
	       npu_owner_same_program(&a->account->viewer.self, &b->account->viewer.self);
}

/* Returns the sampler whose buffer can take this one's samples on this CPU, or NULL. */
static struct npu_sampler *find_host(struct npu_sampler *sampler, int *visits)
{
	struct npu_sampler *host;

	if (is_here(sampler))
		return sampler;
	list_for_each_entry_rcu(host, &samplers, node) {
		if (--*visits < 0)
			break;
		if (is_here(host) && are_twins(host, sampler))
			return host;
	}
	return NULL;
}

/* Returns false if the host's event has been closed or moved. */
static bool drain_through(struct npu_sampler *sampler, struct npu_sampler *host, size_t *bytes)
{
	struct perf_event *output;
	unsigned long flags;
	bool usable;

	flags = npu_lock(&host->host_lock);
	output = rcu_dereference(host->account->root);
	usable = output && READ_ONCE(output->cpu) == smp_processor_id();
	if (usable)
		drain_batch(sampler, output, bytes);
	npu_unlock(&host->host_lock, flags);
	return usable;
}

/* Under RCU, with preemption off, and perhaps under the runqueue's lock. It waits for nothing. */
static void write_before_exit(void)
{
	struct npu_sampler *sampler, *host;
	int batches = EXIT_BATCHES, visits = EXIT_VISITS;
	size_t bytes = 0;

	list_for_each_entry_rcu(sampler, &samplers, node) {
		if (!READ_ONCE(sampler->holding) || !announce_exit(sampler))
			continue;
		host = batches-- > 0 ? find_host(sampler, &visits) : NULL;
		while (host && READ_ONCE(sampler->exit) && bytes < EXIT_BYTES && batches-- > 0)
			if (!drain_through(sampler, host, &bytes))
				break;
		irq_work_queue(&sampler->kick);
	}
}

/*
 * perf stops reading as its command ends, so a process's samples must be out by then. Some
 * kernels tell perf before they fire the exit's tracepoint, so pmu::del() calls this too.
 */
void npu_samplers_check_exit(void)
{
	if (list_empty(&samplers) || !(current->flags & PF_EXITING) || !pid_alive(current) ||
	    atomic_read(&current->signal->live))
		return;

	rcu_read_lock();
	preempt_disable();
	if (this_cpu_xchg(last_exit, npu_process_key(current)) != npu_process_key(current))
		write_before_exit();
	preempt_enable();
	rcu_read_unlock();
}

static int process_exits(struct notifier_block *block, unsigned long unused, void *data)
{
	npu_samplers_check_exit();
	return NOTIFY_OK;
}

static struct notifier_block exit_notifier = { .notifier_call = process_exits };

int npu_samplers_init(void)
{
	return atomic_notifier_chain_register(&npu_process_exit_notifier, &exit_notifier);
}

void npu_samplers_exit(void)
{
	atomic_notifier_chain_unregister(&npu_process_exit_notifier, &exit_notifier);
}

static void free_sampler(struct npu_sampler *sampler)
{
	npu_site_pool_leave(sampler);
	kfree(sampler->sites[0]);
	kfree(sampler);
}

int npu_sampler_create(struct npu_account *account, struct perf_event *event)
{
	struct npu_tail_format format;
	struct npu_sampler *sampler;
	int err;

	/* Such an event's buffer belongs to whichever CPU its task is on. */
	if (event->cpu < 0 || event->attr.sigtrap)
		return -EOPNOTSUPP;
	err = npu_tail_format_of(&event->attr, &format);
	if (err)
		return err;

	sampler = kzalloc(sizeof(*sampler), GFP_KERNEL_ACCOUNT);
	if (!sampler)
		return -ENOMEM;
	sampler->account = account;
	sampler->format = format;
	sampler->cpu = event->cpu;
	sampler->first_cpu = event->cpu;
	sampler->kick = IRQ_WORK_INIT_HARD(kicked);
	INIT_DELAYED_WORK(&sampler->work, drain_work);
	raw_spin_lock_init(&sampler->host_lock);
	raw_spin_lock_init(&sampler->lock);
	prandom_seed_state(&sampler->random, get_random_u64());
	sampler->sites[0] = npu_site_new_anonymous(&format);
	sampler->nr_sites = 1;

	err = sampler->sites[0] ? npu_site_pool_join(sampler) : -ENOMEM;
	if (err) {
		free_sampler(sampler);
		return err;
	}
	account->sampler = sampler;
	mutex_lock(&samplers_mutex);
	list_add_tail_rcu(&sampler->node, &samplers);
	mutex_unlock(&samplers_mutex);
	return 0;
}

/* Once the account has let go of @event. Afterwards nothing more is written to it. */
void npu_sampler_close(struct npu_account *account, struct perf_event *event)
{
	struct npu_sampler *sampler = account->sampler;

	if (!sampler)
		return;
	mutex_lock(&samplers_mutex);
	list_del_rcu(&sampler->node);
	mutex_unlock(&samplers_mutex);
	/* Started here, so that the grace periods of many events overlap. */
	sampler->closed_at = start_poll_synchronize_rcu();

	/* Waits for a batch that has found the event. */
	raw_spin_lock_irq(&sampler->host_lock);
	raw_spin_lock(&sampler->lock);
	raw_spin_unlock(&sampler->lock);
	raw_spin_unlock_irq(&sampler->host_lock);
	npu_publish_finish_wakeups(event);
}

/* Once it is closed, and no job holds the account. */
void npu_sampler_destroy(struct npu_account *account)
{
	struct npu_sampler *sampler = account->sampler;

	if (!sampler)
		return;
	cond_synchronize_rcu(sampler->closed_at);
	irq_work_sync(&sampler->kick);
	cancel_delayed_work_sync(&sampler->work);
	free_sampler(sampler);
}
