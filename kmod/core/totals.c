// SPDX-License-Identifier: GPL-2.0-only
/* Running totals, with room for each of a device's events. */
#include <linux/slab.h>

#include "core/device.h"

int npu_totals_init(struct npu_totals *totals, unsigned int capacity)
{
	size_t size = npu_sums_size(capacity);
	void *both = kzalloc(2 * size, GFP_KERNEL);

	if (!both)
		return -ENOMEM;
	*totals = (struct npu_totals){ .sums = both, .saved = both + size, .capacity = capacity };
	return 0;
}

void npu_totals_destroy(struct npu_totals *totals)
{
	kfree(totals->sums);
}

/* Makes room for a new bank's events while the hooks go on. Under dev->mutex. */
int npu_totals_grow(struct npu_device *dev, struct npu_totals *totals, unsigned int capacity)
{
	struct npu_totals other;

	if (totals->capacity >= capacity)
		return 0;
	if (npu_totals_init(&other, capacity))
		return -ENOMEM;

	raw_spin_lock_irq(&dev->lock);
	npu_totals_add(dev, &other, totals);
	swap(*totals, other);
	raw_spin_unlock_irq(&dev->lock);

	npu_totals_destroy(&other);
	return 0;
}

void npu_totals_add(struct npu_device *dev, struct npu_totals *to, const struct npu_totals *from)
{
	struct npu_sums *sums = to->sums;
	unsigned int i;

	lockdep_assert_held(&dev->lock);

	sums->jobs += from->sums->jobs;
	sums->busy_ns += from->sums->busy_ns;
	sums->queue_ns += from->sums->queue_ns;
	for (i = 0; i < dev->nr_events; i++) {
		sums->counts[i].value += from->sums->counts[i].value;
		sums->counts[i].wanted_ns += from->sums->counts[i].wanted_ns;
		sums->counts[i].counted_ns += from->sums->counts[i].counted_ns;
	}
}

void npu_totals_freeze(struct npu_device *dev)
{
	lockdep_assert_held(&dev->mutex);

	dev->open_snapshot = ++dev->nr_snapshots;
}

void npu_totals_thaw(struct npu_device *dev)
{
	dev->open_snapshot = 0;
}

void npu_totals_save(struct npu_device *dev, struct npu_totals *totals)
{
	if (totals->saved_for == dev->open_snapshot)
		return;
	totals->saved_for = dev->open_snapshot;
	memcpy(totals->saved, totals->sums, npu_sums_size(dev->nr_events));
}

/* The sums as they were at the last freeze. */
const struct npu_sums *npu_totals_frozen(struct npu_device *dev, const struct npu_totals *totals)
{
	return totals->saved_for == dev->nr_snapshots ? totals->saved : totals->sums;
}
