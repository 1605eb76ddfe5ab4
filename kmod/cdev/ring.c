// SPDX-License-Identifier: GPL-2.0-only
/* A reader's ring. uapi/npu_pmu_reader.h has the contract with its consumer. */
#include <linux/vmalloc.h>

#include "api/listener.h"
#include "cdev/ring.h"
#include "compat/mm.h"
#include "compat/timer.h"

#define CONSUMER_PAGE 0
#define PRODUCER_PAGE 1
#define CONTROL_PAGES 2

static void publish(struct npu_ring *ring)
{
	/* Pairs with the consumer's acquire: the records are complete before this shows. */
	smp_store_release(&ring->producer->position, ring->head);
}

static void announce(struct npu_ring *ring)
{
	ring->announced = ring->head;
	if (ring->polled) {
		ring->polled = false;
		irq_work_queue(&ring->wake);
	}
}

static void *try_reserve(struct npu_ring *ring, unsigned int type, u32 tail, u32 size)
{
	u32 to_end = ring->size - (ring->head & (ring->size - 1));
	u32 room = ring->size - min(npu_ring_used(ring), ring->size);
	struct npu_pmu_record *record;

	/* Even if the record then does not fit: a large one may never fit anywhere else. */
	if (size > to_end && to_end <= room) {
		npu_ring_append(ring, NPU_PMU_RECORD_PAD, sizeof(*record), to_end);
		room -= to_end;
	}
	if (size > room)
		return NULL;

	record = npu_ring_append(ring, type, tail, size);
	memset(record + 1, 0, size - sizeof(*record));
	return record;
}

/* Returns false if there are losses that there is still no room to report. */
static bool report_losses(struct npu_ring *ring)
{
	struct npu_pmu_record_lost *record;

	if (!npu_ring_owes_losses(ring))
		return true;

	record = try_reserve(ring, NPU_PMU_RECORD_LOST, sizeof(*record), sizeof(*record));
	if (!record)
		return false;
	record->jobs = ring->unreported.jobs;
	record->others = ring->unreported.others;
	ring->unreported = (struct npu_losses){};
	return true;
}

static void count_loss(struct npu_losses *losses, enum npu_pmu_record_type type)
{
	if (type == NPU_PMU_RECORD_JOB)
		losses->jobs++;
	else
		losses->others++;
}

/* Returns a zeroed record with its header filled in, to be committed; or NULL if it is lost. */
void *npu_ring_reserve(struct npu_ring *ring, enum npu_pmu_record_type type, size_t fixed_size,
		       size_t tail_size)
{
	u32 size = ALIGN(fixed_size + tail_size, 8);
	bool yields = type == NPU_PMU_RECORD_RANGES || type == NPU_PMU_RECORD_MAPPING ||
		      type == NPU_PMU_RECORD_NAME;
	void *record = NULL;

	lockdep_assert_held(&ring->lock);

	/* Anyone who is visible can cause these much faster than jobs. */
	if ((!yields || npu_ring_used(ring) + min(size, ring->size / 4) <= ring->size / 2) &&
	    report_losses(ring))
		record = try_reserve(ring, type, fixed_size, size);
	if (record)
		return record;

	count_loss(&ring->lost, type);
	count_loss(&ring->unreported, type);
	publish(ring);
	announce(ring);
	return NULL;
}

/* Gives back the end of the record that was just reserved; a multiple of 8 bytes. */
void npu_ring_trim(struct npu_ring *ring, struct npu_pmu_record *record, u32 unused)
{
	record->size -= unused;
	ring->head -= unused;
}

void npu_ring_commit(struct npu_ring *ring)
{
	publish(ring);

	if (npu_ring_used(ring) >= ring->watermark) {
		announce(ring);
	} else if (ring->latency_ns && !ring->timer_running) {
		ring->timer_running = true;
		hrtimer_start(&ring->timer, ns_to_ktime(ring->latency_ns), HRTIMER_MODE_REL_HARD);
	}
}

static enum hrtimer_restart latency_passed(struct hrtimer *timer)
{
	struct npu_ring *ring = container_of(timer, struct npu_ring, timer);
	unsigned long flags;

	flags = npu_lock(&ring->lock);
	ring->timer_running = false;
	if (npu_ring_used(ring))
		announce(ring);
	npu_unlock(&ring->lock, flags);
	return HRTIMER_NORESTART;
}

static void wake_from_worker(struct work_struct *work)
{
	wake_up_all(&container_of(work, struct npu_ring, wake_work)->waiters);
}

static void wake_by_worker(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct npu_ring, wake)->wake_work);
}

static void wake_directly(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct npu_ring, wake)->waiters);
}

__poll_t npu_ring_poll(struct npu_ring *ring, struct file *file, poll_table *table)
{
	__poll_t events = 0;
	unsigned long flags;
	u32 head, used;

	poll_wait(file, &ring->waiters, table);

	flags = npu_lock(&ring->lock);
	head = ring->head;
	report_losses(ring);
	if (ring->head != head) {
		publish(ring);
		announce(ring);
	}
	ring->polled = true;

	used = npu_ring_used(ring);
	if (used > ring->size)
		events = EPOLLERR;
	else if (used > ring->head - ring->announced)
		events = EPOLLIN | EPOLLRDNORM;
	npu_unlock(&ring->lock, flags);
	return events;
}

int npu_ring_mmap(struct npu_ring *ring, struct vm_area_struct *vma)
{
	void *start = (void *)ring->consumer + vma->vm_pgoff * PAGE_SIZE;
	unsigned long length = vma->vm_end - vma->vm_start;
	bool consumer = vma->vm_pgoff == CONSUMER_PAGE;
	unsigned long offset;
	int err = 0;

	if (vma->vm_pgoff > PRODUCER_PAGE || length != PAGE_SIZE + (consumer ? 0 : ring->size) ||
	    !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (!consumer && (vma->vm_flags & VM_WRITE))
		return -EPERM;

	/* Each mapped page has a reference of its own, so splitting and forking need no care. */
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, consumer ? 0 : VM_MAYWRITE);
	for (offset = 0; offset < length && !err; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset, vmalloc_to_page(start + offset));
	return err;
}

void npu_ring_init(struct npu_ring *ring)
{
	raw_spin_lock_init(&ring->lock);
	hrtimer_setup(&ring->timer, latency_passed, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		ring->wake = IRQ_WORK_INIT_HARD(wake_by_worker);
	else
		ring->wake = IRQ_WORK_INIT(wake_directly);
	INIT_WORK(&ring->wake_work, wake_from_worker);
	init_waitqueue_head(&ring->waiters);
}

/* The memory is charged to the caller's cgroup. */
int npu_ring_allocate(struct npu_ring *ring, u32 size, u32 watermark, u64 latency_ns)
{
	void *pages = __vmalloc(CONTROL_PAGES * PAGE_SIZE + size,
				GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);

	if (!pages)
		return -ENOMEM;

	ring->size = size;
	ring->watermark = watermark;
	ring->latency_ns = latency_ns;
	ring->consumer = pages + CONSUMER_PAGE * PAGE_SIZE;
	ring->producer = pages + PRODUCER_PAGE * PAGE_SIZE;
	ring->data = pages + CONTROL_PAGES * PAGE_SIZE;
	ring->producer->ring_size = size;
	return 0;
}

/* Once no producer is left. */
void npu_ring_destroy(struct npu_ring *ring)
{
	hrtimer_cancel(&ring->timer);
	irq_work_sync(&ring->wake);
	cancel_work_sync(&ring->wake_work);
	vfree(ring->consumer);
}
