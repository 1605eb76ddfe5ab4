// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling inside a job. One programmable counter is set to overflow after a period, and its
 * interrupt asks the device where it has got to. That counter is not one of those that count,
 * since setting a counter loses the events in between.
 */
#include <linux/jhash.h>

#include "counting/sampling.h"
#include "counting/watch.h"

/* Samples closer than this double the period, and ones four times as far apart halve it again. */
#define MIN_INTERVAL_NS (100 * NSEC_PER_USEC)

bool npu_bank_can_sample(const struct npu_bank *bank, unsigned int id)
{
	const struct npu_pmu_bank_ops *ops = bank->desc.ops;

	return ops && ops->prime && ops->position && bank->desc.has_irq &&
	       bank->desc.nr_counters > 1 && npu_bank_index(bank, id) >= 0;
}

static bool samples(const struct npu_set_listener *entry, const struct npu_bank *bank,
		    const struct npu_pmu_job *job)
{
	return entry->listener->sample_id && entry->access == NPU_SEES_COUNTS &&
	       npu_listener_takes(entry->listener, job) &&
	       npu_bank_can_sample(bank, entry->listener->sample_id);
}

/* Draws a user, and then one of the events that it samples. Under the context's lock. */
static const struct npu_pmu_event *choose(struct npu_bank *bank, const struct npu_pmu_job *job)
{
	struct npu_watch_set *set = npu_watchers_of(job);
	struct npu_sampling *sampling = &bank->sampling;
	u32 draw = prandom_u32_state(&bank->random);
	const struct npu_set_listener *entry;
	u64 best = 0;

	npu_for_each_listener(entry, set, job->context) {
		u64 party = entry->listener->viewer->party;
		u64 lot = (u64)jhash_2words(party, party >> 32, draw) << 32 |
			  prandom_u32_state(&bank->random) | 1;

		if (samples(entry, bank, job) && lot > best) {
			best = lot;
			sampling->id = entry->listener->sample_id;
			sampling->party = party;
		}
	}
	if (!best)
		return NULL;

	sampling->period = U64_MAX;
	npu_for_each_listener(entry, set, job->context)
		if (samples(entry, bank, job) && entry->listener->sample_id == sampling->id)
			sampling->period = min(sampling->period, entry->listener->sample_period);
	sampling->event = bank->events[npu_bank_index(bank, sampling->id)].desc;
	return sampling->event;
}

/* Returns the event to sample, or NULL. */
const struct npu_pmu_event *npu_sampling_choose(struct npu_bank *bank)
{
	const struct npu_pmu_event *event;
	struct npu_pmu_job *job;

	if (hweight64(bank->domain->running) != 1)
		return NULL;
	job = npu_first_job(bank->dev, bank->domain->running);
	raw_spin_lock(&job->context->lock);
	event = choose(bank, job);
	raw_spin_unlock(&job->context->lock);
	return event;
}

static u64 counter_mask(const struct npu_bank *bank)
{
	return GENMASK_ULL(bank->desc.width - 1, 0);
}

static u64 period_of(const struct npu_sampling *sampling)
{
	return max(sampling->period, sampling->state->least_period);
}

static void prime(struct npu_bank *bank)
{
	struct npu_sampling *sampling = &bank->sampling;
	u64 period = period_of(sampling), mask = counter_mask(bank);
	u64 left = period - min(period, sampling->state->weight);
	u64 steps = DIV64_U64_ROUND_UP(left, sampling->event->scale ?: 1);

	sampling->last = -clamp_t(u64, steps, 1, mask / 2) & mask;
	bank->desc.ops->prime(bank->desc.data, sampling->slot, sampling->event, sampling->last);
}

/* A period goes on into the next turn and the next job, or short ones would never be sampled. */
static struct npu_sampling_state *state_of(struct npu_context *ctx, unsigned int id)
{
	struct npu_sampling_state *state, *lightest = ctx->sampling;

	for (state = ctx->sampling; state < ctx->sampling + NPU_NR_SAMPLED_EVENTS; state++) {
		if (state->id == id)
			return state;
		if (!state->id || (lightest->id && state->weight < lightest->weight))
			lightest = state;
	}
	*lightest = (struct npu_sampling_state){ .id = id };
	return lightest;
}

/* Starts what was chosen, on a counter that is free. The registers must be usable. */
void npu_sampling_start(struct npu_bank *bank, unsigned int slot)
{
	struct npu_sampling *sampling = &bank->sampling;
	struct npu_pmu_job *job = npu_first_job(bank->dev, bank->domain->running);

	raw_spin_lock(&job->context->lock);
	sampling->state = state_of(job->context, sampling->id);
	sampling->job = job;
	sampling->slot = slot;
	prime(bank);
	raw_spin_unlock(&job->context->lock);
}

void npu_sampling_read(struct npu_bank *bank)
{
	const struct npu_pmu_bank_ops *ops = bank->desc.ops;
	struct npu_sampling *sampling = &bank->sampling;

	sampling->wrapped = false;
	sampling->value = ops->read(bank->desc.data, sampling->slot, &sampling->wrapped);
	if (sampling->wrapped)
		sampling->position = ops->position(bank->desc.data, sampling->job->engine->index);
}

static void take_sample(struct npu_bank *bank, u64 position)
{
	struct npu_sampling *sampling = &bank->sampling;
	struct npu_pmu_job *job = sampling->job;
	struct npu_sampling_state *state = sampling->state;
	const struct npu_sample sample = { job, ktime_get_ns(), position, state->weight };
	struct npu_watch_set *set = npu_watchers_of(job);
	const struct npu_set_listener *entry;

	npu_for_each_listener(entry, set, job->context)
		if (samples(entry, bank, job) && entry->listener->sample_id == sampling->id)
			entry->listener->ops->sample(entry->listener, &sample);

	if (sample.time_ns - state->time_ns < MIN_INTERVAL_NS)
		state->least_period = 2 * state->weight;
	else if (sample.time_ns - state->time_ns > 4 * MIN_INTERVAL_NS)
		state->least_period /= 2;
	state->time_ns = sample.time_ns;
	state->weight = 0;
}

/* For a reading that the counters were intact for. The registers must still be usable. */
void npu_sampling_advance(struct npu_bank *bank)
{
	struct npu_sampling *sampling = &bank->sampling;
	struct npu_sampling_state *state = sampling->state;
	u64 steps = (sampling->value - sampling->last) & counter_mask(bank);

	raw_spin_lock(&sampling->job->context->lock);
	state->weight += steps * (sampling->event->scale ?: 1);
	sampling->last = sampling->value;
	if (sampling->wrapped) {
		bank->wrapped = true;
		if (state->weight >= period_of(sampling))
			take_sample(bank, sampling->position);
		bank->desc.ops->stop(bank->desc.data, sampling->slot);
		prime(bank);
	}
	raw_spin_unlock(&sampling->job->context->lock);
}
