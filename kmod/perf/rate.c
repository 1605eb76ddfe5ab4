// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turning the weight of call sites into samples that are due.
 *
 * perf's own period logic and throttling are not exported, so the rate is kept here. Over the
 * limit, a sample that has a period field just stands for more. Without that field samples are
 * dropped from all sites in proportion, and are counted as lost.
 */
#include <linux/moduleparam.h>

#include "perf/sampler.h"

static unsigned int max_perf_sample_rate = 25000;
module_param(max_perf_sample_rate, uint, 0644);
MODULE_PARM_DESC(max_perf_sample_rate, "perf samples a second, for each user and CPU");

#define MAX_BYTES_PER_SECOND SZ_64M
/* The samples of this much time may be written at once. */
#define BURST_NS (100 * NSEC_PER_MSEC)

/* An ioctl can change the event's period at any time, so a plan reads it once. */
struct plan {
	struct npu_sampler *sampler;
	bool by_frequency;
	u64 unit;
	u64 wanted;
	u64 allowed;
};

/* The weight that makes a sample. */
u64 npu_rate_unit(const struct perf_event *event)
{
	return event->attr.freq ? 1 : READ_ONCE(event->attr.sample_period) ?: 1;
}

static u64 interval_of(const struct npu_sampler *sampler, const struct perf_event *event)
{
	u64 asked = event->attr.freq ? READ_ONCE(event->attr.sample_freq) : 0;
	u64 by_count = NSEC_PER_SEC / clamp(READ_ONCE(max_perf_sample_rate), 1U, 1000000U);
	u64 by_size = div_u64((u64)npu_tail_max_size(&sampler->format) * NSEC_PER_SEC,
			      MAX_BYTES_PER_SECOND);

	return max(max(by_count, by_size) * npu_site_pool_sharers(sampler),
		   asked ? div64_u64(NSEC_PER_SEC, asked) : 0);
}

static u64 samples_wanted(const struct plan *plan, const struct npu_site *site)
{
	return plan->by_frequency ? !!site->weight : div64_u64(site->weight, plan->unit);
}

/* Makes @count samples due, which between them take up all of the site's whole units. */
static u64 make_due(const struct plan *plan, struct npu_site *site, u64 count, u64 period)
{
	site->weight -= div64_u64(site->weight, plan->unit) * plan->unit;
	site->due = count;
	site->due_period = period;
	return count;
}

static u64 take_all(const struct plan *plan)
{
	struct npu_site *site;

	for_each_site(site, plan->sampler)
		make_due(plan, site, samples_wanted(plan, site),
			 plan->by_frequency ? site->weight : plan->unit);
	return plan->wanted;
}

static u64 take_heaviest(const struct plan *plan, u64 most)
{
	struct npu_site *site, *heaviest;
	u64 count;

	for (count = 0; count < most; count++) {
		heaviest = plan->sampler->sites[0];
		for_each_site(site, plan->sampler)
			if (site->weight > heaviest->weight)
				heaviest = site;
		if (heaviest->weight < plan->unit)
			break;
		make_due(plan, heaviest, 1, div64_u64(heaviest->weight, plan->unit) * plan->unit);
	}
	return count;
}

/* The random start makes each site's share right on average, however it is rounded. */
static u64 take_thinned(const struct plan *plan, struct perf_event *event)
{
	u64 sum = mul_u64_u32_shr(plan->wanted, prandom_u32_state(&plan->sampler->random), 32);
	u64 count = 0, reached;
	struct npu_site *site;

	sum = div64_u64(sum, plan->allowed ?: 1);
	for_each_site(site, plan->sampler) {
		sum += samples_wanted(plan, site);
		reached = min(plan->allowed, mul_u64_u64_div_u64(sum, plan->allowed, plan->wanted));
		count += make_due(plan, site, reached - count, plan->unit);
	}
	npu_publish_lost_samples(event, plan->wanted - count);
	return count;
}

/*
 * Under the sampler's lock, with no sample due. If @final, nothing is put off. Returns 0 when it
 * has taken some weight, else the time after which to ask again, or NPU_NEVER.
 */
u64 npu_rate_plan(struct npu_sampler *sampler, struct perf_event *event, bool final)
{
	bool weighted = event->attr.freq || (event->attr.sample_type & PERF_SAMPLE_PERIOD);
	struct plan plan = { sampler, event->attr.freq, npu_rate_unit(event) };
	u64 interval_ns = interval_of(sampler, event);
	u64 burst_ns = max_t(u64, BURST_NS, interval_ns);
	u64 now = ktime_get_ns(), ready, count;
	struct npu_site *site;

	for_each_site(site, sampler)
		plan.wanted += samples_wanted(&plan, site);
	if (!plan.wanted)
		return NPU_NEVER;

	/* Exits may overdraw, but not so far that the living starve. */
	sampler->paid_until = clamp(sampler->paid_until, now - min(now, burst_ns), now + BURST_NS);
	plan.allowed = div64_u64(now - min(now, sampler->paid_until), interval_ns);
	/* Thinning waits for a burst's time, so that it treats many jobs alike. */
	ready = weighted ? sampler->paid_until + interval_ns : sampler->held_since + burst_ns;
	if (plan.wanted > plan.allowed && now < ready && !final)
		return ready - now;

	if (plan.wanted <= plan.allowed)
		count = take_all(&plan);
	else if (weighted)
		count = take_heaviest(&plan, final ? sampler->nr_sites : plan.allowed);
	else
		count = take_thinned(&plan, event);
	sampler->paid_until += count * interval_ns;
	sampler->held_since = now;
	return 0;
}
