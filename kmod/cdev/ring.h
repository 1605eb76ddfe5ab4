/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CDEV_RING_H
#define _NPU_CDEV_RING_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/spinlock.h>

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
	/* Hooks may not wake a task directly. */
	struct irq_work wake;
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

#endif /* _NPU_CDEV_RING_H */
