/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CDEV_RING_H
#define _NPU_CDEV_RING_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include <npu_pmu_reader.h>

struct npu_losses {
	u64 jobs;
	u64 others;
};

/* Of the shared memory, the kernel reads only the consumer's position, and does not trust it. */
struct npu_ring {
	/* Constant. @size is 0 for a reader that has no ring. */
	u32 size;
	u32 watermark;
	u64 latency_ns;
	struct npu_pmu_ring_consumer *consumer;
	struct npu_pmu_ring_producer *producer;
	void *data;

	/* Serialises the producers, and guards the rest. Nests inside a device's lock. */
	raw_spinlock_t lock;
	u32 head;
	/* The ring is readable while the consumer is short of this position. */
	u32 announced;
	struct npu_losses lost;
	struct npu_losses unreported;
	/* Someone has polled since the last wake-up. */
	bool polled;
	bool timer_running;

	struct hrtimer timer;
	/* Hooks may not wake a task directly, nor may a hard interrupt on PREEMPT_RT. */
	struct irq_work wake;
	struct work_struct wake_work;
	wait_queue_head_t waiters;
};

void npu_ring_init(struct npu_ring *ring);
int npu_ring_allocate(struct npu_ring *ring, u32 size, u32 watermark, u64 latency_ns);
void npu_ring_destroy(struct npu_ring *ring);
int npu_ring_mmap(struct npu_ring *ring, struct vm_area_struct *vma);
__poll_t npu_ring_poll(struct npu_ring *ring, struct file *file, poll_table *table);

/* Under ring->lock. */
void *npu_ring_reserve(struct npu_ring *ring, enum npu_pmu_record_type type, size_t fixed_size,
		       size_t tail_size);
void npu_ring_trim(struct npu_ring *ring, struct npu_pmu_record *record, u32 unused);
void npu_ring_commit(struct npu_ring *ring);

/* Bytes that the consumer has not given back; more than the ring's size if it talks nonsense. */
static __always_inline u32 npu_ring_used(const struct npu_ring *ring)
{
	/* Pairs with the consumer's release: it has finished with the space before this. */
	return ring->head - smp_load_acquire(&ring->consumer->position);
}

static __always_inline bool npu_ring_owes_losses(const struct npu_ring *ring)
{
	return ring->unreported.jobs | ring->unreported.others;
}

/* For a record that is known to fit. */
static __always_inline void *npu_ring_append(struct npu_ring *ring, unsigned int type, u32 tail,
					     u32 size)
{
	struct npu_pmu_record *record = ring->data + (ring->head & (ring->size - 1));

	*record = (struct npu_pmu_record){ .type = type, .tail = tail, .size = size };
	ring->head += size;
	return record;
}

/* As npu_ring_reserve(), but the caller must write every byte past the header. */
static __always_inline struct npu_pmu_record_job *npu_ring_reserve_job(struct npu_ring *ring,
								       unsigned int nr_counts)
{
	const u32 fixed_size = sizeof(struct npu_pmu_record_job);
	u32 size = fixed_size + nr_counts * sizeof(struct npu_pmu_count);
	u64 offset = ring->head & (ring->size - 1), used = npu_ring_used(ring);

	if (likely(max(offset, used) + size <= ring->size && !npu_ring_owes_losses(ring)))
		return npu_ring_append(ring, NPU_PMU_RECORD_JOB, fixed_size, size);
	return npu_ring_reserve(ring, NPU_PMU_RECORD_JOB, fixed_size, size - fixed_size);
}

#endif /* _NPU_CDEV_RING_H */
