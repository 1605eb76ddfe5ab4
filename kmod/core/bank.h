/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_BANK_H
#define _NPU_CORE_BANK_H

#include "core/device.h"

#define NPU_COUNTER_SLOTS (NPU_PMU_CYCLE_COUNTER + 1)
/* Groups that can compete for one bank at a time. Any more lose coverage. */
#define NPU_MAX_CLAIMS 256
#define NPU_NR_ROUNDS  256

/* A device's event as one bank sees it. */
struct npu_bank_event {
	/* NULL if this bank cannot count it. */
	const struct npu_pmu_event *desc;
	/* The least time in which one engine can take its counter all the way round. */
	u64 wrap_ns;
	/* Its count in the span being charged, if its bit is set in bank->counted. */
	u64 delta;
	/* Its latest claim as a single event, plus one, or 0. Valid while it is wanted. */
	u16 last_claim;
};

struct npu_counter {
	unsigned int index;
	u64 last;
};

/* Earlier ranks choose their counters first. */
enum npu_rank {
	/* A job's groups that must never rotate. */
	NPU_RANK_FIXED,
	NPU_RANK_NORMAL,
	NPU_RANK_BACKGROUND,
	NPU_NR_RANKS,
};

/* One watcher's wish for counters: a group, or the single event @index. */
struct npu_claim {
	const struct npu_group *group;
	u64 order;
	u64 party;
	u16 index;
	/* The claim before it for the same single event, plus one; or 0. */
	u16 previous;
	u8 rank;
};

/* The events that have had their turn, among slices of one kind. */
struct npu_round {
	u32 kind;
	DECLARE_BITMAP(served, NPU_MAX_DEVICE_EVENTS);
};

/* The counter that samples inside a job. */
struct npu_sampling {
	/* NULL while it is stopped. */
	struct npu_pmu_job *job;
	struct npu_sampling_state *state;
	const struct npu_pmu_event *event;
	/* Whose turn it is. */
	u64 party;
	unsigned int id;
	unsigned int slot;
	u64 period;
	u64 last;
};

struct npu_sampling_reading {
	u64 value;
	bool wrapped;
	u64 position;
};

struct npu_pmu_bank {
	/* Constant, but that a bank of all engines keeps their mask here, under dev->lock. */
	struct npu_pmu_bank_desc desc;
	bool of_all_engines;
	/* An offered bank outlives devices, and joins each that is observed on this hardware. */
	struct device *owner;
	struct list_head offer_node;

	/* Taken outside dev->lock. The next two change under both, where there is a device. */
	raw_spinlock_t lock;
	bool attached;
	enum npu_pmu_bank_state state;

	/* The rest is cleared for each device, and is under dev->lock once attached. */
	struct list_head node;
	struct npu_pmu_device *dev;
	struct npu_bank_event events[NPU_MAX_DEVICE_EVENTS];

	/* Events that someone wants, that are on a counter, and that the last read is good for. */
	DECLARE_BITMAP(wanted, NPU_MAX_DEVICE_EVENTS);
	DECLARE_BITMAP(programmed, NPU_MAX_DEVICE_EVENTS);
	DECLARE_BITMAP(counted, NPU_MAX_DEVICE_EVENTS);
	/* Whether @wanted has any bit set, or a job is sampled. */
	bool watched;

	struct npu_counter counters[NPU_COUNTER_SLOTS];
	DECLARE_BITMAP(in_use, NPU_COUNTER_SLOTS);
	struct npu_sampling sampling;
	/* Whether the last read found a wrap. */
	bool wrapped;
	/* Whether the back end turned down the last attempt to use the registers. */
	bool refused;

	u64 charged_until;
	u64 poll_ns;
	u64 rotate_at;

	/* The multiplexer's cache of rounds in progress, and its scratch space. */
	struct npu_round rounds[NPU_NR_ROUNDS];
	struct npu_claim claims[NPU_MAX_CLAIMS];
	unsigned int nr_claims;
	/* Claims so far, by a hash of the party and of whether they are in the background. */
	u8 claims_by_party[64];
};

/* Moves *@bit on to the next that is set. The bitmaps here are too short for a call to pay. */
static __always_inline bool npu_next_bit(const unsigned long *bitmap, unsigned int size,
					 unsigned int *bit)
{
	unsigned long rest;

	for (; *bit < size; *bit = round_down(*bit, BITS_PER_LONG) + BITS_PER_LONG) {
		rest = bitmap[BIT_WORD(*bit)] >> (*bit % BITS_PER_LONG);
		if (rest) {
			*bit += __ffs(rest);
			return true;
		}
	}
	return false;
}

/* The device's events in a bitmap. */
#define npu_for_each_event(index, bank, bitmap)                                              \
	for ((index) = 0; npu_next_bit(bitmap, READ_ONCE((bank)->dev->nr_events), &(index)); \
	     (index)++)

#define npu_for_each_bank(bank, dev) \
	list_for_each_entry_rcu(bank, &(dev)->banks, node, lockdep_is_held(&npu_devices_mutex))

/* Returns the index of event @id if this bank can count it, or -1. */
static inline int npu_bank_index(const struct npu_pmu_bank *bank, unsigned int id)
{
	int index = npu_event_index(bank->dev, id);

	return index >= 0 && bank->events[index].desc ? index : -1;
}

/* Whether the event takes one of the programmable counters. */
static inline bool npu_bank_needs_counter(const struct npu_pmu_bank *bank, unsigned int index)
{
	return !(bank->events[index].desc->flags & NPU_PMU_EVENT_ON_CYCLE_COUNTER);
}

static inline u64 npu_bank_running(const struct npu_pmu_bank *bank)
{
	return bank->dev->running & bank->desc.engines;
}

/* The context that all running jobs belong to, or NULL. */
static inline struct npu_context *npu_bank_sole_context(struct npu_pmu_bank *bank)
{
	struct npu_context *sole = NULL;
	struct npu_engine *engine;

	npu_for_each_engine(engine, bank->dev, npu_bank_running(bank)) {
		if (!engine->job->context || (sole && sole != engine->job->context))
			return NULL;
		sole = engine->job->context;
	}
	return sole;
}

/* bank.c: under npu_devices_mutex */
void npu_banks_join(struct npu_pmu_device *dev);
void npu_banks_leave(struct npu_pmu_device *dev);

/* counter.c */
bool npu_counters_fit(const struct npu_pmu_bank *bank, const unsigned long *events,
		      const struct npu_pmu_event *sampled);

/* counter.c: under dev->lock */
void npu_counters_program(struct npu_pmu_bank *bank, const unsigned long *events);
void npu_counters_stop_all(struct npu_pmu_bank *bank);
void npu_counters_read(struct npu_pmu_bank *bank, u64 span_ns);
void npu_counters_start_sampling(struct npu_pmu_bank *bank);
void npu_counters_stop_sampling(struct npu_pmu_bank *bank);

/* sampling.c: the first under RCU, and the rest under dev->lock */
bool npu_bank_can_sample(const struct npu_pmu_bank *bank, unsigned int id);
const struct npu_pmu_event *npu_sampling_choose(struct npu_pmu_bank *bank);
void npu_sampling_start(struct npu_pmu_bank *bank, unsigned int slot);
void npu_sampling_read(struct npu_pmu_bank *bank, struct npu_sampling_reading *reading);
void npu_sampling_advance(struct npu_pmu_bank *bank, const struct npu_sampling_reading *reading);

/* mux.c: under dev->lock, right after the bank has been charged */
void npu_mux_plan(struct npu_pmu_bank *bank, u64 now);

#endif /* _NPU_CORE_BANK_H */
