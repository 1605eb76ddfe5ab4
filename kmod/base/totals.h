/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_BASE_TOTALS_H
#define _NPU_BASE_TOTALS_H

#include <linux/string.h>
#include <linux/types.h>

struct npu_times {
	u64 jobs;
	u64 busy_ns;
	u64 queue_ns;
};

/* A raw count, the device time it was wanted for, and the time it was on a counter. */
struct npu_count {
	u64 value;
	u64 wanted_ns;
	u64 counted_ns;
};

struct npu_sums {
	struct npu_times times;
	/* Indexed like the device's events. */
	struct npu_count counts[];
};

/*
 * What a context has been charged. A snapshot of all contexts at one instant cannot hold their
 * locks throughout, so each is saved before its first change after a snapshot has begun.
 */
struct npu_totals {
	/* Room for @capacity counts, followed by as much again for the saved copy. */
	struct npu_sums *sums;
	unsigned int capacity;
	/* The number of the snapshot that the copy is for. */
	u64 saved_for;
};

static inline size_t npu_sums_size(unsigned int nr_counts)
{
	return sizeof(struct npu_sums) + nr_counts * sizeof(struct npu_count);
}

static __always_inline void npu_times_add(struct npu_times *to, const struct npu_times *from)
{
	to->jobs += from->jobs;
	to->busy_ns += from->busy_ns;
	to->queue_ns += from->queue_ns;
}

static __always_inline void npu_count_add(struct npu_count *to, const struct npu_count *from)
{
	to->value += from->value;
	to->wanted_ns += from->wanted_ns;
	to->counted_ns += from->counted_ns;
}

/* The sums as they were when the latest snapshot, whose number is given, began. */
static inline struct npu_sums *npu_totals_as_of(const struct npu_totals *totals, u64 snapshot)
{
	return (void *)totals->sums +
	       (totals->saved_for == snapshot ? npu_sums_size(totals->capacity) : 0);
}

/* Returns the sums to change. */
static __always_inline struct npu_sums *npu_totals_open(struct npu_totals *totals, u64 snapshot)
{
	if (unlikely(totals->saved_for != snapshot)) {
		totals->saved_for = snapshot;
		memcpy(npu_totals_as_of(totals, snapshot), totals->sums,
		       npu_sums_size(totals->capacity));
	}
	return totals->sums;
}

#endif /* _NPU_BASE_TOTALS_H */
