// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling inside a job. One programmable counter is set to overflow after a period, and its
 * interrupt asks the device where it has got to. That counter is not one of those that count,
 * since setting a counter loses the events in between.
 */
#include <linux/jhash.h>

#include "core/bank.h"
#include "core/listener.h"

/* Samples closer than this double the period, and ones four times as far apart halve it again. */
#define MIN_INTERVAL_NS (100 * NSEC_PER_USEC)

bool npu_bank_can_sample(const struct npu_bank *bank, unsigned int id)
{
	const struct npu_pmu_bank_ops *ops = bank->desc.ops;

	return ops && ops->prime && ops->position && bank->desc.has_irq &&
	       bank->desc.nr_counters > 1 && npu_bank_index(bank, id) >= 0;
}

static bool samples(const struct npu_seat *seat, const struct npu_bank *bank,
		    const struct npu_pmu_job *job)
{
	return seat->listener->sample_id && seat->sight == NPU_SEES_COUNTS &&
	       npu_listener_takes(seat->listener, job) &&
	       npu_bank_can_sample(bank, seat->listener->sample_id);
}

/* Draws a user, and then one of the events that it samples. Returns NULL if there is none. */
const struct npu_pmu_event *npu_sampling_choose(struct npu_bank *bank)
{
	struct npu_sampling *sampling = &bank->sampling;
	u64 running = npu_bank_running(bank);
	const struct npu_seat *seat;
	struct npu_pmu_job *job;
	u64 best = 0;
	u32 draw;

	if (!running || (running & (running - 1)))
		return NULL;
	job = bank->dev->engines[__ffs64(running)].job;
	if (!job->context || !npu_audience_of(bank->dev, job->context)->may_sample)
		return NULL;

	draw = prandom_u32_state(&bank->dev->random);
	npu_for_each_seat(seat, bank->dev, job->context) {
		u64 party = seat->listener->viewer->party;
		u64 lot = (u64)jhash_2words(party, party >> 32, draw) << 32 |
			  prandom_u32_state(&bank->dev->random) | 1;

		if (samples(seat, bank, job) && lot > best) {
			best = lot;
			sampling->id = seat->listener->sample_id;
			sampling->party = party;
		}
	}
	if (!best)
		return NULL;

	sampling->period = U64_MAX;
	npu_for_each_seat(seat, bank->dev, job->context)
		if (samples(seat, bank, job) && seat->listener->sample_id == sampling->id)
			sampling->period = min(sampling->period, seat->listener->sample_period);
	sampling->event = bank->events[npu_bank_index(bank, sampling->id)].desc;
	return sampling->event;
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
	struct npu_pmu_job *job = bank->dev->engines[__ffs64(npu_bank_running(bank))].job;

	sampling->state = state_of(job->context, sampling->id);
	sampling->job = job;
	sampling->slot = slot;
	prime(bank);
}

void npu_sampling_read(struct npu_bank *bank, struct npu_sampling_reading *reading)
{
	const struct npu_pmu_bank_ops *ops = bank->desc.ops;
	struct npu_sampling *sampling = &bank->sampling;

	reading->wrapped = false;
	reading->value = ops->read(bank->desc.data, sampling->slot, &reading->wrapped);
	if (reading->wrapped)
		reading->position = ops->position(bank->desc.data, sampling->job->engine->index);
}

static void take_sample(struct npu_bank *bank, u64 position)
{
	struct npu_sampling *sampling = &bank->sampling;
	struct npu_pmu_job *job = sampling->job;
	struct npu_sampling_state *state = sampling->state;
	const struct npu_sample sample = { job, ktime_get_ns(), position, state->weight };
	const struct npu_seat *seat;

	npu_for_each_seat(seat, bank->dev, job->context)
		if (samples(seat, bank, job) && seat->listener->sample_id == sampling->id)
			seat->listener->ops->sample(seat->listener, &sample);

	if (sample.time_ns - state->time_ns < MIN_INTERVAL_NS)
		state->least_period = 2 * state->weight;
	else if (sample.time_ns - state->time_ns > 4 * MIN_INTERVAL_NS)
		state->least_period /= 2;
	state->time_ns = sample.time_ns;
	state->weight = 0;
}

/* For a reading that the counters were intact for. The registers must still be usable. */
void npu_sampling_advance(struct npu_bank *bank, const struct npu_sampling_reading *reading)
{
	struct npu_sampling *sampling = &bank->sampling;
	struct npu_sampling_state *state = sampling->state;
	u64 steps = (reading->value - sampling->last) & counter_mask(bank);

	state->weight += steps * (sampling->event->scale ?: 1);
	sampling->last = reading->value;
	if (!reading->wrapped)
		return;

	bank->wrapped = true;
	if (state->weight >= period_of(sampling))
		take_sample(bank, reading->position);
	bank->desc.ops->stop(bank->desc.data, sampling->slot);
	prime(bank);
}
