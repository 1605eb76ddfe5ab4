// SPDX-License-Identifier: GPL-2.0-only
/* Physical counters: putting events on them, and widening what they read. */
#include "core/bank.h"
#include "core/trace.h"

/* A poll must not starve the CPU. A counter that wraps faster loses coverage. */
#define MIN_POLL_NS (250 * NSEC_PER_USEC)

static u64 counter_mask(const struct npu_pmu_bank *bank, unsigned int slot)
{
	unsigned int width = slot == NPU_PMU_CYCLE_COUNTER ? bank->desc.cycle_width :
							     bank->desc.width;

	return GENMASK_ULL(width - 1, 0);
}

/* Whether the bank can count all of @events at once, beside sampling an event or NULL. */
bool npu_counters_fit(const struct npu_pmu_bank *bank, const unsigned long *events,
		      const struct npu_pmu_event *sampled)
{
	u32 decided = sampled ? sampled->setting_mask : 0;
	u32 setting = sampled ? sampled->setting & decided : 0;
	unsigned int index, needed = !!sampled;

	npu_for_each_event(index, bank, events) {
		const struct npu_pmu_event *event = bank->events[index].desc;

		if ((event->setting ^ setting) & event->setting_mask & decided)
			return false;
		setting |= event->setting & event->setting_mask;
		decided |= event->setting_mask;
		needed += npu_bank_needs_counter(bank, index);
	}
	return needed <= bank->desc.nr_counters;
}

static void forget_counters(struct npu_pmu_bank *bank)
{
	bitmap_zero(bank->in_use, NPU_COUNTER_SLOTS);
	bitmap_zero(bank->programmed, NPU_MAX_DEVICE_EVENTS);
	bank->sampling.job = NULL;
	bank->poll_ns = NPU_NEVER;
}

static bool begin_access(struct npu_pmu_bank *bank)
{
	bank->refused = bank->desc.ops->begin && !bank->desc.ops->begin(bank->desc.data);
	if (bank->refused)
		forget_counters(bank);
	return !bank->refused;
}

static void end_access(struct npu_pmu_bank *bank)
{
	if (bank->desc.ops->end)
		bank->desc.ops->end(bank->desc.data);
}

static void start_counter(struct npu_pmu_bank *bank, unsigned int index)
{
	unsigned int slot = NPU_PMU_CYCLE_COUNTER;
	u64 value;

	if (npu_bank_needs_counter(bank, index)) {
		slot = find_first_zero_bit(bank->in_use, bank->desc.nr_counters);
		if (WARN_ON_ONCE(slot >= bank->desc.nr_counters))
			return;
	}

	value = bank->desc.ops->start(bank->desc.data, slot, bank->events[index].desc);
	bank->counters[slot].index = index;
	bank->counters[slot].last = value & counter_mask(bank, slot);
	__set_bit(slot, bank->in_use);
	__set_bit(index, bank->programmed);
}

static void stop_counter(struct npu_pmu_bank *bank, unsigned int slot)
{
	bank->desc.ops->stop(bank->desc.data, slot);
	__clear_bit(slot, bank->in_use);
	__clear_bit(bank->counters[slot].index, bank->programmed);
}

static void change_counters(struct npu_pmu_bank *bank, const unsigned long *events)
{
	unsigned int slot, index;

	bank->refused = false;
	if (bitmap_equal(events, bank->programmed, NPU_MAX_DEVICE_EVENTS) || !begin_access(bank))
		return;

	for_each_set_bit(slot, bank->in_use, NPU_COUNTER_SLOTS)
		if (!test_bit(bank->counters[slot].index, events))
			stop_counter(bank, slot);
	npu_for_each_event(index, bank, events)
		if (!test_bit(index, bank->programmed))
			start_counter(bank, index);
	end_access(bank);
}

/* After the counters have been programmed, with room left for it. */
void npu_counters_start_sampling(struct npu_pmu_bank *bank)
{
	if (!begin_access(bank))
		return;
	npu_sampling_start(bank, find_first_zero_bit(bank->in_use, bank->desc.nr_counters));
	end_access(bank);
}

/* Before they are programmed again, since they may take its counter. */
void npu_counters_stop_sampling(struct npu_pmu_bank *bank)
{
	if (!bank->sampling.job || !begin_access(bank))
		return;
	bank->desc.ops->stop(bank->desc.data, bank->sampling.slot);
	bank->sampling.job = NULL;
	end_access(bank);
}

void npu_counters_stop_all(struct npu_pmu_bank *bank)
{
	static const DECLARE_BITMAP(none, NPU_MAX_DEVICE_EVENTS);

	npu_counters_stop_sampling(bank);
	npu_counters_program(bank, none);
}

/* Counts just @events from now on. A counter that keeps its event is not disturbed. */
void npu_counters_program(struct npu_pmu_bank *bank, const unsigned long *events)
{
	u64 shortest_wrap_ns = NPU_NEVER;
	unsigned int index;

	change_counters(bank, events);
	npu_for_each_event(index, bank, bank->programmed)
		shortest_wrap_ns = min(shortest_wrap_ns, bank->events[index].wrap_ns);

	bank->poll_ns = NPU_NEVER;
	if (!bank->desc.has_irq && shortest_wrap_ns != NPU_NEVER && npu_bank_running(bank)) {
		/* Four reads a wrap, so that one can come very late. */
		bank->poll_ns = div_u64(shortest_wrap_ns, 4 * hweight64(npu_bank_running(bank)));
		bank->poll_ns = max_t(u64, bank->poll_ns, MIN_POLL_NS);
	}
}

/* Sets the event's delta. Returns false if a wrap may have been missed. */
static bool read_counter(struct npu_pmu_bank *bank, unsigned int slot, u64 span_ns)
{
	struct npu_counter *counter = &bank->counters[slot];
	struct npu_bank_event *event = &bank->events[counter->index];
	u64 mask = counter_mask(bank, slot);
	bool flagged = false, fell;
	u64 value;

	value = bank->desc.ops->read(bank->desc.data, slot, &flagged) & mask;
	fell = value < counter->last;
	event->delta = (value - counter->last) & mask;
	if (flagged && !fell)
		event->delta += mask + 1;
	event->delta *= event->desc->scale ?: 1;
	counter->last = value;

	if (flagged || fell) {
		bank->wrapped = true;
		trace_npu_counter_overflow(bank, slot);
	}

	/* The margin is for the time between reading the clock and the counter. */
	if (!bank->desc.has_irq)
		return span_ns < event->wrap_ns - event->wrap_ns / 8;
	if (!flagged)
		return !fell;
	if (span_ns < event->wrap_ns)
		return true;

	/* An idle event runs at the clock's rate, so a flag this old stands for several wraps. */
	if (!npu_bank_running(bank))
		return span_ns / 2 < event->wrap_ns;
	/* One flag looks like two. The only sign of a late interrupt is a counter far past zero. */
	return value <= mask / 2;
}

/*
 * Reads the running counters into their events' deltas, and sets bank->counted.
 * @span_ns is the time since the last read, summed over the running engines.
 */
void npu_counters_read(struct npu_pmu_bank *bank, u64 span_ns)
{
	const struct npu_pmu_bank_ops *ops = bank->desc.ops;
	DECLARE_BITMAP(events, NPU_MAX_DEVICE_EVENTS);
	struct npu_sampling_reading reading;
	unsigned int slot;
	bool intact;

	bitmap_zero(bank->counted, NPU_MAX_DEVICE_EVENTS);
	if ((bitmap_empty(bank->in_use, NPU_COUNTER_SLOTS) && !bank->sampling.job) ||
	    !begin_access(bank))
		return;

	for_each_set_bit(slot, bank->in_use, NPU_COUNTER_SLOTS)
		if (read_counter(bank, slot, span_ns))
			__set_bit(bank->counters[slot].index, bank->counted);
	if (bank->sampling.job)
		npu_sampling_read(bank, &reading);

	/* Asked last, so that a reset in the middle of the reads is caught too. */
	intact = !ops->intact || ops->intact(bank->desc.data);
	if (intact && bank->sampling.job)
		npu_sampling_advance(bank, &reading);
	end_access(bank);
	if (intact)
		return;

	bitmap_zero(bank->counted, NPU_MAX_DEVICE_EVENTS);
	bitmap_copy(events, bank->programmed, NPU_MAX_DEVICE_EVENTS);
	forget_counters(bank);
	npu_counters_program(bank, events);
}
