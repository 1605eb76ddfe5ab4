/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_TOTALS_H
#define _NPU_CORE_TOTALS_H

#include <linux/types.h>

struct npu_device;

/* A raw count, the device time it was wanted for, and the time it was on a counter. */
struct npu_count {
	u64 value;
	u64 wanted_ns;
	u64 counted_ns;
};

struct npu_sums {
	u64 jobs;
	u64 busy_ns;
	u64 queue_ns;
	/* Indexed like the device's events. */
	struct npu_count counts[];
};

/*
 * What a context, a device or some other account has been charged. Under the
 * device's lock. A snapshot of all accounts at one instant cannot hold that lock
 * throughout, so while one is open each account is saved before its first change.
 */
struct npu_totals {
	struct npu_sums *sums;
	struct npu_sums *saved;
	/* The snapshot that @saved is for. */
	u64 saved_for;
	unsigned int capacity;
};

static inline size_t npu_sums_size(unsigned int nr_counts)
{
	return sizeof(struct npu_sums) + nr_counts * sizeof(struct npu_count);
}

/* One snapshot at a time: hold dev->mutex from freeze to thaw. */
void npu_totals_freeze(struct npu_device *dev);
void npu_totals_thaw(struct npu_device *dev);
const struct npu_sums *npu_totals_frozen(struct npu_device *dev, const struct npu_totals *totals);
void __cold npu_totals_save(struct npu_device *dev, struct npu_totals *totals);

int npu_totals_init(struct npu_totals *totals, unsigned int capacity);
void npu_totals_destroy(struct npu_totals *totals);
int npu_totals_grow(struct npu_device *dev, struct npu_totals *totals, unsigned int capacity);
void npu_totals_add(struct npu_device *dev, struct npu_totals *to, const struct npu_totals *from);

#endif /* _NPU_CORE_TOTALS_H */
