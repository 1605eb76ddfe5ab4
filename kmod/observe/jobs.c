// SPDX-License-Identifier: GPL-2.0-only
/*
 * The jobs that we are following, by the address of the fence that ends each. No
 * entry outlives its fence, since we hear of every fence that is destroyed.
 *
 * Handing a job to the hardware is not starting it. A job starts once it has been
 * handed over and all those before it on its lane have ended.
 */
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include <asm/syscall.h>

#include "observe/observe.h"

#define TABLE_BITS 10
/* For each device: jobs that can arrive before the worker has run, and jobs in all. */
#define MIN_SPARES 128
#define MAX_SPARES (4 * MIN_SPARES)
#define MAX_JOBS   16384

/* Tells a thread's system calls of one kind from all else that could signal a fence. */
struct call {
	pid_t thread;
	int number;
	unsigned long request;
};

struct observe_job {
	struct hlist_node table_node;
	const struct dma_fence *fence;
	struct observe_device *dev;
	/* Zero unless the submission can still fail. */
	struct call submitted_in;

	/* Under dev->lock. @node is on the lane's list once handed over, or among the spares. */
	struct observe_lane *lane;
	struct list_head node;
	/* Jobs just before it on the hardware that we did not see submitted. */
	unsigned int unseen_before;
	bool started;

	struct npu_pmu_job pmu;
};

static struct bucket {
	/* Held for as long as one of its jobs is used. */
	raw_spinlock_t lock;
	struct hlist_head jobs;
} table[1 << TABLE_BITS];

static struct bucket *bucket_of(const struct dma_fence *fence)
{
	return &table[hash_ptr(fence, TABLE_BITS)];
}

static struct call current_call(void)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long args[6];

	if (!in_task() || (current->flags & PF_KTHREAD))
		return (struct call){};
	syscall_get_arguments(current, regs, args);
	return (struct call){ current->pid, syscall_get_nr(current, regs), args[1] };
}

static bool in_submitting_call(const struct observe_job *job)
{
	struct call now;

	if (job->submitted_in.thread != current->pid || !current->pid)
		return false;
	now = current_call();
	return now.thread && now.number == job->submitted_in.number &&
	       now.request == job->submitted_in.request;
}

static void start_first(struct observe_lane *lane)
{
	struct observe_job *job = list_first_entry_or_null(&lane->handed, struct observe_job, node);

	if (job && !job->started && !job->unseen_before) {
		job->started = true;
		npu_pmu_job_start(&job->pmu);
	}
}

/* @in_flight is how many jobs the hardware had already, where that is known. */
static void hand_over(struct observe_job *job, unsigned int in_flight)
{
	struct observe_lane *lane = job->lane;

	/* After a reset, a job may be handed over again. */
	if (!list_empty(&job->node))
		return;
	job->unseen_before = in_flight - min(in_flight, lane->depth);
	lane->depth += job->unseen_before + 1;
	list_add_tail(&job->node, &lane->handed);
	start_first(lane);
}

static struct observe_job *take_spare(struct observe_device *dev)
{
	struct observe_job *job = list_first_entry_or_null(&dev->spares, struct observe_job, node);

	if (job) {
		list_del_init(&job->node);
		dev->nr_spares--;
	}
	if (dev->nr_spares < MIN_SPARES && dev->nr_allocated < MAX_JOBS)
		irq_work_queue(&dev->kick);
	return job;
}

/* Its status says that it was not timed. The lock is its own, since stacks may be copied. */
static void count_untimed(struct observe_device *dev, struct observe_lane *lane, u64 client)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->stand_in_lock, flags);
	npu_pmu_job_submit(&dev->stand_in, dev->npu, lane ? lane - dev->lanes : 0, client, NULL);
	npu_pmu_job_done(&dev->stand_in, -ENOBUFS);
	raw_spin_unlock_irqrestore(&dev->stand_in_lock, flags);
	if (!lane)
		return;

	raw_spin_lock_irqsave(&dev->lock, flags);
	observe_put_lane(dev, lane);
	raw_spin_unlock_irqrestore(&dev->lock, flags);
}

/* Returns a job that has its lane, or NULL if the submission has been counted without one. */
static struct observe_job *new_job(struct observe_device *dev,
				   const struct observe_submission *submission)
{
	struct observe_lane *lane;
	struct observe_job *job;
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->lock, flags);
	lane = observe_get_lane(dev, submission->lane_key, submission->lane_name);
	job = lane ? take_spare(dev) : NULL;
	raw_spin_unlock_irqrestore(&dev->lock, flags);

	if (job)
		job->lane = lane;
	else
		count_untimed(dev, lane, submission->client);
	return job;
}

void observe_submit(struct observe_device *dev, const struct observe_submission *submission)
{
	struct observe_job *job = new_job(dev, submission);
	struct bucket *bucket = bucket_of(submission->fence);
	unsigned long flags;

	if (!job)
		return;
	job->fence = submission->fence;
	job->dev = dev;
	job->started = false;
	job->submitted_in = submission->may_fail ? current_call() : (struct call){};
	/* Outside our locks, since it may copy the submitter's stack. */
	npu_pmu_job_submit(&job->pmu, dev->npu, job->lane - dev->lanes, submission->client, NULL);

	raw_spin_lock_irqsave(&bucket->lock, flags);
	hlist_add_head(&job->table_node, &bucket->jobs);
	if (submission->handed) {
		raw_spin_lock(&dev->lock);
		hand_over(job, 0);
		raw_spin_unlock(&dev->lock);
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
}

/* Under the bucket's lock, and the device's. The job has been reported to npu-pmu. */
static void remove_job(struct observe_job *job)
{
	struct observe_device *dev = job->dev;
	struct observe_lane *lane = job->lane;

	hlist_del(&job->table_node);
	if (!list_empty(&job->node))
		lane->depth -= job->unseen_before + 1;
	list_move(&job->node, &dev->spares);
	if (++dev->nr_spares > MAX_SPARES)
		irq_work_queue(&dev->kick);

	start_first(lane);
	observe_put_lane(dev, lane);
}

static void end_job(struct observe_job *job, const void *argument)
{
	int status = *(const int *)argument;
	struct npu_pmu_report overtook = {};

	if (in_submitting_call(job)) {
		npu_pmu_job_discard(&job->pmu);
	} else if (job->started || list_empty(&job->node)) {
		npu_pmu_job_done(&job->pmu, status);
	} else {
		/* It ran beside the lane's first job, which has been charged for that time. */
		overtook.start_ns = ktime_get_ns();
		overtook.end_ns = overtook.start_ns;
		npu_pmu_job_report(&job->pmu, status, &overtook);
	}
	remove_job(job);
}

static void drop_job(struct observe_job *job, const void *unused)
{
	if (job->submitted_in.thread)
		npu_pmu_job_discard(&job->pmu);
	else
		npu_pmu_job_done(&job->pmu, -ECANCELED);
	remove_job(job);
}

/* The scheduler gives a credit back before we hear of the end, so read them under the lock. */
static void hand_over_job(struct observe_job *job, const void *credits)
{
	hand_over(job, credits ? max(atomic_read(credits) - 1, 0) : 0);
}

/* Calls @action under both locks if the fence is a job's, and returns whether it is. */
static bool with_job(const struct dma_fence *fence,
		     void (*action)(struct observe_job *job, const void *argument),
		     const void *argument)
{
	struct bucket *bucket = bucket_of(fence);
	struct observe_device *dev = NULL;
	struct observe_job *job;
	unsigned long flags;

	/* Every fence in the system comes by. One of ours was added before it could get here. */
	if (hlist_empty(&bucket->jobs))
		return false;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	hlist_for_each_entry(job, &bucket->jobs, table_node) {
		if (job->fence != fence)
			continue;
		dev = job->dev;
		raw_spin_lock(&dev->lock);
		action(job, argument);
		raw_spin_unlock(&dev->lock);
		break;
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return dev;
}

/* @credits, if any, counts the jobs that the ring has, this one included. */
void observe_hand_over(const struct dma_fence *fence, const atomic_t *credits)
{
	with_job(fence, hand_over_job, credits);
}

/* Returns whether the fence was that of a job which we were following. */
bool observe_end(const struct dma_fence *fence, int status)
{
	return with_job(fence, end_job, &status);
}

/* The fence is being destroyed, and may never have been signalled. */
void observe_drop(const struct dma_fence *fence)
{
	with_job(fence, drop_job, NULL);
}

/* A job that we were not following has left the hardware. */
void observe_unseen_end(struct observe_device *dev, const void *lane_key)
{
	struct observe_lane *lane;
	struct observe_job *job;
	unsigned long flags;

	raw_spin_lock_irqsave(&dev->lock, flags);
	lane = observe_find_lane(dev, lane_key);
	job = lane ? list_first_entry_or_null(&lane->handed, struct observe_job, node) : NULL;
	if (job && job->unseen_before) {
		job->unseen_before--;
		lane->depth--;
		start_first(lane);
	}
	raw_spin_unlock_irqrestore(&dev->lock, flags);
}

/* For a lane, or with NULL a whole device, that can get no new job. */
void observe_end_all_jobs(struct observe_device *dev, const void *lane_key)
{
	struct hlist_node *next;
	struct observe_job *job;
	struct bucket *bucket;

	for (bucket = table; bucket < table + ARRAY_SIZE(table); bucket++) {
		raw_spin_lock_irq(&bucket->lock);
		hlist_for_each_entry_safe(job, next, &bucket->jobs, table_node) {
			if (job->dev != dev || (lane_key && job->lane->key != lane_key))
				continue;
			raw_spin_lock(&dev->lock);
			npu_pmu_job_done(&job->pmu, -ENODEV);
			remove_job(job);
			raw_spin_unlock(&dev->lock);
		}
		raw_spin_unlock_irq(&bucket->lock);
	}
}

static bool add_spare(struct observe_device *dev)
{
	struct observe_job *job;

	if (READ_ONCE(dev->nr_spares) >= 2 * MIN_SPARES || dev->nr_allocated >= MAX_JOBS)
		return false;
	job = kmalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return false;

	raw_spin_lock_irq(&dev->lock);
	list_add(&job->node, &dev->spares);
	dev->nr_spares++;
	dev->nr_allocated++;
	raw_spin_unlock_irq(&dev->lock);
	return true;
}

static bool free_spare(struct observe_device *dev, unsigned int keep)
{
	struct observe_job *job = NULL;

	raw_spin_lock_irq(&dev->lock);
	if (dev->nr_spares > keep) {
		job = list_last_entry(&dev->spares, struct observe_job, node);
		list_del(&job->node);
		dev->nr_spares--;
		dev->nr_allocated--;
	}
	raw_spin_unlock_irq(&dev->lock);
	kfree(job);
	return job;
}

static void refill(struct work_struct *work)
{
	struct observe_device *dev = container_of(work, struct observe_device, refill);

	while (add_spare(dev) || free_spare(dev, 2 * MIN_SPARES))
		cond_resched();
}

static void kick(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct observe_device, kick)->refill);
}

/* Call observe_pool_destroy() even if this fails. */
int observe_pool_init(struct observe_device *dev)
{
	INIT_LIST_HEAD(&dev->spares);
	dev->kick = IRQ_WORK_INIT_HARD(kick);
	INIT_WORK(&dev->refill, refill);
	refill(&dev->refill);
	return dev->nr_spares ? 0 : -ENOMEM;
}

void observe_pool_destroy(struct observe_device *dev)
{
	irq_work_sync(&dev->kick);
	cancel_work_sync(&dev->refill);
	while (free_spare(dev, 0))
		;
}

void observe_jobs_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(table); i++)
		raw_spin_lock_init(&table[i].lock);
}
