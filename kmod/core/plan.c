// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a bank is to count next: the events of the watchers of its running jobs and
 * of the whole device. Nearly always they plainly fit. If not, the same walk is made
 * again to note who wants what, and the multiplexer decides.
 */
#include "core/bank.h"
#include "core/listener.h"
#include "core/meter.h"

#define SLICE_NS (3 * NSEC_PER_MSEC)

/* The walk is inlined twice, so that @with_claims costs nothing where it is false. */
struct walk {
	struct npu_bank *bank;
	bool with_claims;
	/* Whether it takes in the listeners that start no counters here; and whether it met one. */
	bool with_passive;
	bool met_passive;
	const struct npu_group *last_group;
	unsigned int nr_needed;
	/* Not 0 if the number of counters is not all that decides whether they fit. */
	u32 doubts;
};

static __always_inline void want(struct walk *walk, struct npu_bank_event *event)
{
	if (!npu_bank_want(walk->bank, event))
		return;
	walk->nr_needed += event->needs_counter;
	walk->doubts |= event->desc->setting_mask;
}

/* A watcher of the whole device may not hold counters, or it could starve every tenant. */
static __always_inline void ask_meter(struct walk *walk, const struct npu_meter *meter,
				      bool may_hold)
{
	const struct npu_group *group = meter->group;
	struct npu_bank_event *event, *last = NULL;
	unsigned int id, nr_members = 0;
	enum npu_rank rank;

	/* A group's members come in a row, and the first asks for all that are still open. */
	if (group == walk->last_group)
		return;
	walk->last_group = group;

	npu_for_each_group_id(id, group) {
		event = npu_bank_event(walk->bank, id);
		if (!event)
			continue;
		want(walk, event);
		last = event;
		nr_members++;
	}
	if (!walk->with_claims || !last)
		return;

	rank = may_hold && READ_ONCE(group->fixed) ? NPU_RANK_FIXED : NPU_RANK_NORMAL;
	if (nr_members == 1)
		npu_mux_claim_event(walk->bank, last, meter->viewer->party, rank);
	else
		npu_mux_claim_group(walk->bank, group, meter->viewer->party, rank);
}

/* Whether the device's own watchers need a counter for @event, which may be NULL, just now. */
static bool device_needs(const struct npu_bank *bank, const struct npu_bank_event *event)
{
	return npu_bank_running(bank) || (bank->dev->power == NPU_POWER_AWAKE && event &&
					  (event->desc->flags & NPU_PMU_EVENT_WHILE_IDLE));
}

static __always_inline void ask_listener(struct walk *walk, const struct npu_listener *listener,
					 bool for_job)
{
	enum npu_rank rank = listener->background ? NPU_RANK_BACKGROUND : NPU_RANK_NORMAL;
	struct npu_bank_event *event;
	unsigned int i;

	if (listener->passive && walk->bank->owner && !walk->with_passive) {
		walk->met_passive |= !!listener->nr_ids;
		return;
	}
	for (i = 0; i < listener->nr_ids; i++) {
		event = npu_bank_event(walk->bank, listener->ids[i]);
		if (!event || (!for_job && !device_needs(walk->bank, event)))
			continue;
		want(walk, event);
		if (walk->with_claims)
			npu_mux_claim_event(walk->bank, event, listener->viewer->party, rank);
	}
}

/* Only those who may see the counts can take a counter. */
static __always_inline void ask_for_job(struct walk *walk, struct npu_pmu_job *job)
{
	struct npu_context *ctx = job->context;
	const struct npu_seat *seat;
	unsigned int i;

	for (i = 0; i < job->nr_meters; i++)
		if (npu_meters_sights(job)[i] == NPU_SEES_COUNTS)
			ask_meter(walk, job->meters[i], true);

	if (!ctx)
		return;
	npu_for_each_seat(seat, job->device, ctx)
		if (seat->sight == NPU_SEES_COUNTS && npu_listener_takes(seat->listener, job))
			ask_listener(walk, seat->listener, true);
	walk->doubts |= ctx->audience.may_sample;
}

static __always_inline void ask_all(struct walk *walk)
{
	struct npu_bank *bank = walk->bank;
	struct npu_device *dev = bank->dev;
	struct npu_listener *listener;
	struct npu_engine *engine;
	struct npu_meter *meter;

	if (!walk->with_passive) {
		bank->plan++;
		bank->wanted = NULL;
	}

	/* The jobs' own watchers first: if the claims overflow, the others lose. */
	npu_for_each_engine(engine, dev, npu_bank_running(bank))
		ask_for_job(walk, engine->job);

	list_for_each_entry(meter, &dev->meters, device_node)
		if (device_needs(bank, npu_bank_event(bank, meter->id)) &&
		    npu_access(meter->viewer, dev, NULL) == NPU_SEES_COUNTS)
			ask_meter(walk, meter, false);

	list_for_each_entry_rcu(listener, &npu_whole_device_listeners, whole_device_node)
		if (npu_listener_selects(listener, dev) &&
		    npu_access(listener->viewer, dev, NULL) == NPU_SEES_COUNTS)
			ask_listener(walk, listener, false);
}

static __always_inline bool is_usable(const struct npu_bank *bank)
{
	return bank->dev->power != NPU_POWER_SUSPENDED && !bank->dev->resetting &&
	       bank->state == NPU_PMU_BANK_READY;
}

static __always_inline bool awaits_start(const struct npu_bank *bank)
{
	u64 running = npu_bank_running(bank);

	return bank->desc.after_start && running && !(running & ~bank->dev->preparing);
}

/* Returns whether the plan is for one slice only. */
static noinline bool plan_contested(struct npu_bank *bank)
{
	struct walk walk = { .bank = bank, .with_claims = true };
	const struct npu_pmu_event *asked, *sampled;
	bool fits;

	npu_mux_clear_claims(bank);
	ask_all(&walk);
	asked = npu_sampling_choose(bank);
	sampled = asked ? npu_mux_leave_room(bank, asked) : NULL;
	/* Even with nothing to count: sampling may go on when another job leaves the bank. */
	bank->watched = true;

	fits = npu_mux_share(bank, sampled);
	if (sampled)
		npu_counters_start_sampling(bank);
	return !fits || asked;
}

/* After the counters are set: their events are wanted, and so known to be missed, but get none. */
static noinline void add_passive(struct npu_bank *bank)
{
	struct walk walk = { .bank = bank, .with_passive = true };

	ask_all(&walk);
	bank->watched |= !!bank->wanted;
}

void npu_plan_bank(struct npu_bank *bank, u64 now)
{
	struct walk walk = { .bank = bank };
	bool brief = false;

	lockdep_assert_held(&bank->dev->lock);

	/* Firmware counts all of its events all of the time. */
	if (!bank->desc.ops)
		return;

	if (bank->sampling.job)
		npu_counters_stop_sampling(bank);
	ask_all(&walk);
	bank->watched = bank->wanted;
	bank->rotate_at = NPU_NEVER;

	if (unlikely(!is_usable(bank))) {
		npu_counters_stop_all(bank);
	} else if (unlikely(awaits_start(bank))) {
		npu_counters_stop_all(bank);
		/* Which has it planned again at the start. */
		bank->refused = true;
	} else {
		if (walk.doubts || walk.nr_needed > bank->desc.nr_counters)
			brief = plan_contested(bank);
		else
			npu_counters_program(bank);
		if (brief || bank->refused)
			bank->rotate_at = now + SLICE_NS;
	}
	if (walk.met_passive)
		add_passive(bank);
}
