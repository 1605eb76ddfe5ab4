// SPDX-License-Identifier: GPL-2.0-only
/*
 * The multiplexer: decides which events a bank counts next.
 *
 * Only the watchers of the running jobs and of the whole device have a claim.
 * If all that they want fits, all is counted. Otherwise time is cut into slices,
 * at each job's start and every few milliseconds, and the claims take turns. In
 * a round every event gets one turn. The order within each round is drawn afresh,
 * so no workload can stay in step with it.
 *
 * Jobs that look alike have rounds of their own, so that each event sees the same
 * share of each layer of a network. A wrong guess at what is alike adds no bias:
 * it only loses that gain.
 */
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/sort.h>

#include "core/bank.h"
#include "core/listener.h"
#include "core/meter.h"

#define SLICE_NS (3 * NSEC_PER_MSEC)
/* Places in bank->rounds where a key may lie. */
#define ROUND_WAYS	      4
#define MAX_PARTY_CLAIMS      96
#define MAX_BACKGROUND_CLAIMS 48

/* No party can fill the table, nor can its background readers use up its own room. */
static bool add_claim(struct npu_pmu_bank *bank, const struct npu_claim *claim)
{
	bool background = claim->rank == NPU_RANK_BACKGROUND;
	u8 *held = &bank->claims_by_party[hash_64(claim->party, 5) * 2 + background];

	if (bank->nr_claims == NPU_MAX_CLAIMS ||
	    *held == (background ? MAX_BACKGROUND_CLAIMS : MAX_PARTY_CLAIMS))
		return false;
	++*held;
	bank->claims[bank->nr_claims++] = *claim;
	return true;
}

/* Sets the bits of the claim's events. */
static void mark_claim(const struct npu_pmu_bank *bank, const struct npu_claim *claim,
		       unsigned long *events)
{
	unsigned int id;
	int index;

	if (!claim->group) {
		__set_bit(claim->index, events);
		return;
	}
	npu_for_each_group_id(id, claim->group) {
		index = npu_bank_index(bank, id);
		if (index >= 0)
			__set_bit(index, events);
	}
}

static void want(struct npu_pmu_bank *bank, unsigned int index)
{
	if (!__test_and_set_bit(index, bank->wanted))
		bank->events[index].last_claim = 0;
}

static void claim_event(struct npu_pmu_bank *bank, unsigned int index, u64 party,
			enum npu_rank rank)
{
	struct npu_claim claim = { .party = party, .index = index, .rank = rank };
	unsigned int place;

	want(bank, index);
	claim.previous = bank->events[index].last_claim;
	for (place = claim.previous; place; place = bank->claims[place - 1].previous)
		if (bank->claims[place - 1].party == party && bank->claims[place - 1].rank == rank)
			return;

	if (add_claim(bank, &claim))
		bank->events[index].last_claim = bank->nr_claims;
}

static void claim_group(struct npu_pmu_bank *bank, const struct npu_claim *claim)
{
	DECLARE_BITMAP(events, NPU_MAX_DEVICE_EVENTS) = {};
	unsigned int index;

	mark_claim(bank, claim, events);
	npu_for_each_event(index, bank, events)
		want(bank, index);
	add_claim(bank, claim);
}

/* A watcher of the whole device may not hold counters, or it could starve every tenant. */
static void claim_for_meter(struct npu_pmu_bank *bank, const struct npu_meter *meter, bool may_hold)
{
	const struct npu_group *group = meter->group;
	struct npu_claim claim = {
		.group = group,
		.party = meter->viewer->party,
		.rank = may_hold && READ_ONCE(group->fixed) ? NPU_RANK_FIXED : NPU_RANK_NORMAL,
	};
	int index = npu_bank_index(bank, meter->id);

	if (READ_ONCE(group->nr_ids) == 1) {
		/* The id is gone if the meter was closed with jobs in flight. */
		if (index >= 0 && READ_ONCE(group->ids[0]))
			claim_event(bank, index, meter->viewer->party, claim.rank);
	} else if (!bank->nr_claims || bank->claims[bank->nr_claims - 1].group != group) {
		claim_group(bank, &claim);
	}
}

/* Whether the device's own watchers need a counter for event @id just now. */
static bool device_needs(const struct npu_pmu_bank *bank, unsigned int id)
{
	int index;

	if (npu_bank_running(bank))
		return true;
	index = npu_bank_index(bank, id);
	return bank->dev->power == NPU_POWER_AWAKE && index >= 0 &&
	       (bank->events[index].desc->flags & NPU_PMU_EVENT_WHILE_IDLE);
}

static void claim_for_listener(struct npu_pmu_bank *bank, const struct npu_listener *listener)
{
	enum npu_rank rank = listener->background ? NPU_RANK_BACKGROUND : NPU_RANK_NORMAL;
	unsigned int i;
	int index;

	for (i = 0; i < listener->nr_ids; i++) {
		index = npu_bank_index(bank, listener->ids[i]);
		if (index >= 0 && device_needs(bank, listener->ids[i]))
			claim_event(bank, index, listener->viewer->party, rank);
	}
}

/* Only those who may see the counts can take a counter. */
static void claim_for_job(struct npu_pmu_bank *bank, struct npu_pmu_job *job)
{
	struct npu_audience_cursor at;
	unsigned int i;

	for (i = 0; i < job->nr_meters; i++)
		if (npu_meter_sight(job->meters[i], job) == NPU_SEES_COUNTS)
			claim_for_meter(bank, job->meters[i], true);

	if (!job->context)
		return;
	npu_for_each_seat(&at, bank->dev, job->context)
		if (at.seat.sight == NPU_SEES_COUNTS && npu_listener_takes(at.seat.listener, job))
			claim_for_listener(bank, at.seat.listener);
}

static void gather_claims(struct npu_pmu_bank *bank)
{
	struct npu_pmu_device *dev = bank->dev;
	struct npu_listener *listener;
	struct npu_engine *engine;
	struct npu_meter *meter;

	if (bank->nr_claims)
		memset(bank->claims_by_party, 0, sizeof(bank->claims_by_party));
	bank->nr_claims = 0;
	bitmap_zero(bank->wanted, NPU_MAX_DEVICE_EVENTS);

	/* The jobs' own watchers first: if the claims overflow, the others lose. */
	npu_for_each_engine(engine, dev, npu_bank_running(bank))
		claim_for_job(bank, engine->job);

	list_for_each_entry(meter, &dev->meters, device_node)
		if (device_needs(bank, meter->id) &&
		    npu_access(meter->viewer, dev, NULL) == NPU_SEES_COUNTS)
			claim_for_meter(bank, meter, false);

	list_for_each_entry_rcu(listener, &npu_whole_device_listeners, whole_device_node)
		if (npu_listener_selects(listener, dev) &&
		    npu_access(listener->viewer, dev, NULL) == NPU_SEES_COUNTS)
			claim_for_listener(bank, listener);
}

/* A rank whose events have all been served starts its next round. */
static void start_rounds(const struct npu_pmu_bank *bank, unsigned long *served)
{
	unsigned long events[NPU_NR_RANKS][BITS_TO_LONGS(NPU_MAX_DEVICE_EVENTS)] = {};
	DECLARE_BITMAP(earlier, NPU_MAX_DEVICE_EVENTS) = {};
	unsigned int i;

	for (i = 0; i < bank->nr_claims; i++)
		mark_claim(bank, &bank->claims[i], events[bank->claims[i].rank]);

	for (i = 0; i < NPU_NR_RANKS; i++) {
		bitmap_andnot(events[i], events[i], earlier, NPU_MAX_DEVICE_EVENTS);
		bitmap_or(earlier, earlier, events[i], NPU_MAX_DEVICE_EVENTS);
		if (bitmap_subset(events[i], served, NPU_MAX_DEVICE_EVENTS))
			bitmap_andnot(served, served, events[i], NPU_MAX_DEVICE_EVENTS);
	}
}

static int compare_claims(const void *a, const void *b)
{
	const struct npu_claim *left = a, *right = b;

	return left->order < right->order ? -1 : left->order > right->order;
}

/*
 * By rank; then by user, so that many claims win a user no more slices than one;
 * then those still waiting for their turn. Users and ties are drawn by lot.
 */
static void order_claims(struct npu_pmu_bank *bank, const unsigned long *served)
{
	u32 draw = prandom_u32_state(&bank->dev->random);
	unsigned int i;

	for (i = 0; i < bank->nr_claims; i++) {
		DECLARE_BITMAP(events, NPU_MAX_DEVICE_EVENTS) = {};
		struct npu_claim *claim = &bank->claims[i];

		mark_claim(bank, claim, events);
		claim->order = (u64)claim->rank << 60 |
			       (u64)(jhash_2words(claim->party, claim->party >> 32, draw) >> 5)
				       << 33 |
			       (u64)bitmap_subset(events, served, NPU_MAX_DEVICE_EVENTS) << 32 |
			       prandom_u32_state(&bank->dev->random);
	}
	sort(bank->claims, bank->nr_claims, sizeof(bank->claims[0]), compare_claims, NULL);
}

/*
 * Tells apart the kinds of slice. A job's first goes by its name, or else by the
 * rough length of the job before it, which in a repeating pattern is as good.
 */
static u32 slice_kind(struct npu_pmu_bank *bank)
{
	struct npu_context *ctx = npu_bank_sole_context(bank);
	u64 running = npu_bank_running(bank);
	const struct npu_pmu_job *job;
	unsigned int bits;

	if (!ctx)
		return 0;
	job = bank->dev->engines[__ffs64(running)].job;
	if (job->busy_ns || hweight64(running) > 1)
		return ctx->id;
	if (job->name[0])
		return jhash(job->name, sizeof(job->name), ctx->id);

	/* Its four leading bits. */
	bits = fls64(ctx->last_job_ns | 0xf);
	return jhash_2words(bits, ctx->last_job_ns >> (bits - 4), ctx->id);
}

static struct npu_round *find_round(struct npu_pmu_bank *bank, u32 kind)
{
	struct npu_round *round;
	unsigned int way;

	for (way = 0; way < ROUND_WAYS; way++) {
		round = &bank->rounds[(kind + way) % NPU_NR_ROUNDS];
		if (round->kind == kind)
			return round;
	}

	way = prandom_u32_state(&bank->dev->random) % ROUND_WAYS;
	round = &bank->rounds[(kind + way) % NPU_NR_ROUNDS];
	*round = (struct npu_round){ .kind = kind };
	return round;
}

static void rotate(struct npu_pmu_bank *bank, const struct npu_pmu_event *sampled)
{
	unsigned long *served = find_round(bank, slice_kind(bank))->served;
	DECLARE_BITMAP(chosen, NPU_MAX_DEVICE_EVENTS) = {};
	DECLARE_BITMAP(trial, NPU_MAX_DEVICE_EVENTS);
	unsigned int i;

	start_rounds(bank, served);
	order_claims(bank, served);

	for (i = 0; i < bank->nr_claims; i++) {
		bitmap_copy(trial, chosen, NPU_MAX_DEVICE_EVENTS);
		mark_claim(bank, &bank->claims[i], trial);
		if (npu_counters_fit(bank, trial, sampled))
			bitmap_copy(chosen, trial, NPU_MAX_DEVICE_EVENTS);
	}

	bitmap_or(served, served, chosen, NPU_MAX_DEVICE_EVENTS);
	npu_counters_program(bank, chosen);
}

/* Sampling gives way to groups that cannot rotate, and half of the time to other users. */
static const struct npu_pmu_event *choose_sampled(struct npu_pmu_bank *bank, bool *asked)
{
	const struct npu_pmu_event *sampled = npu_sampling_choose(bank);
	DECLARE_BITMAP(fixed, NPU_MAX_DEVICE_EVENTS) = {};
	unsigned int i;
	bool yields;

	*asked = sampled;
	if (!sampled)
		return NULL;
	yields = prandom_u32_state(&bank->dev->random) & 1;
	for (i = 0; i < bank->nr_claims; i++)
		if (bank->claims[i].rank == NPU_RANK_FIXED ||
		    (yields && bank->claims[i].rank == NPU_RANK_NORMAL &&
		     bank->claims[i].party != bank->sampling.party))
			mark_claim(bank, &bank->claims[i], fixed);
	return npu_counters_fit(bank, fixed, sampled) ? sampled : NULL;
}

void npu_mux_plan(struct npu_pmu_bank *bank, u64 now)
{
	struct npu_pmu_device *dev = bank->dev;
	bool asked, fits, was_watched = bank->watched;
	const struct npu_pmu_event *sampled;

	lockdep_assert_held(&dev->lock);

	/* Firmware counts all of its events all of the time. */
	if (!bank->desc.ops)
		return;

	npu_counters_stop_sampling(bank);
	gather_claims(bank);
	sampled = choose_sampled(bank, &asked);
	bank->watched = bank->nr_claims || sampled;
	if (!bank->watched && !was_watched)
		return;

	bank->rotate_at = NPU_NEVER;
	if (dev->power == NPU_POWER_SUSPENDED || dev->resetting ||
	    bank->state != NPU_PMU_BANK_READY) {
		npu_counters_stop_all(bank);
		return;
	}

	fits = npu_counters_fit(bank, bank->wanted, sampled);
	if (fits)
		npu_counters_program(bank, bank->wanted);
	else
		rotate(bank, sampled);
	if (sampled)
		npu_counters_start_sampling(bank);
	if (!fits || bank->refused || asked)
		bank->rotate_at = now + SLICE_NS;
}
