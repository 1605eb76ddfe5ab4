// SPDX-License-Identifier: GPL-2.0-only
/*
 * Call sites. At submit, the end of a sample record is built from the submitter, in the layout
 * of <linux/perf_event.h>. Submissions that would unwind alike share one site, so that their
 * weights can be added up with no loss of accuracy.
 */
#include <linux/mm_types.h>
#include <linux/slab.h>

#include "perf/sampler.h"

/* perf fills these in from what we give it. */
#define HEAD_FIELDS                                                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |  \
	 PERF_SAMPLE_PERIOD)
#define TAIL_FIELDS                                                        \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | \
	 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CGROUP)

#define MAX_FRAMES 512
/* A record's size has 16 bits. This leaves room for its head. */
#define MAX_TAIL_SIZE (U16_MAX - 127)
/* The words of a tail, beside its frames, registers and stack. */
#define FIXED_WORDS 8

size_t npu_tail_max_size(const struct npu_tail_format *format)
{
	return (FIXED_WORDS + format->max_frames + hweight64(format->regs_mask)) * sizeof(u64) +
	       format->stack_size;
}

int npu_tail_format_of(const struct perf_event_attr *attr, struct npu_tail_format *format)
{
	u64 fields = attr->sample_type & TAIL_FIELDS;

	if (!NPU_HAS_STACKS || (attr->sample_type & ~(HEAD_FIELDS | TAIL_FIELDS)))
		return -EOPNOTSUPP;

	*format = (struct npu_tail_format){ .fields = fields };
	if ((fields & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user)
		format->max_frames = min_t(u32, attr->sample_max_stack, MAX_FRAMES);
	if (fields & PERF_SAMPLE_REGS_USER)
		format->regs_mask = attr->sample_regs_user;
	if (fields & PERF_SAMPLE_STACK_USER)
		format->stack_size = min_t(size_t, attr->sample_stack_user,
					   MAX_TAIL_SIZE - npu_tail_max_size(format));
	return 0;
}

struct builder {
	const struct npu_tail_format *format;
	/* NULL if the stack may not be seen. */
	const struct npu_user_regs *regs;
	u64 *end;
	u64 key;
};

static void mix(struct builder *builder, u64 word)
{
	builder->key = rol64(builder->key ^ word, 29) * GOLDEN_RATIO_64;
}

static void add_callchain(struct builder *builder)
{
	u64 *count = builder->end++;
	unsigned int nr_frames;

	*count = 0;
	if (!builder->regs || !builder->format->max_frames)
		return;

	*builder->end++ = PERF_CONTEXT_USER;
	nr_frames = npu_stack_walk(builder->regs, builder->end, builder->format->max_frames);
	*count = 1 + nr_frames;
	while (nr_frames--)
		mix(builder, *builder->end++);
}

static void add_regs(struct builder *builder)
{
	const struct npu_user_regs *regs = builder->regs;
	u64 mask;

	if (!regs || !regs->abi) {
		*builder->end++ = PERF_SAMPLE_REGS_ABI_NONE;
		return;
	}
	*builder->end++ = regs->abi == NPU_PMU_REGS_X86_32 ? PERF_SAMPLE_REGS_ABI_32 :
							     PERF_SAMPLE_REGS_ABI_64;
	for (mask = builder->format->regs_mask; mask; mask &= mask - 1)
		*builder->end++ = __ffs64(mask) < regs->count ? regs->values[__ffs64(mask)] : 0;

	/* On arm64 a leaf function's caller is only in the link register. */
	if (regs->abi == NPU_PMU_REGS_ARM64)
		mix(builder, regs->values[30]);
}

/*
 * Leaves out the counters, times and heap pointers that differ from one call to the next.
 * A word that is wrongly kept only splits a site in two.
 */
static bool may_be_code(const struct builder *builder, u64 word)
{
	const struct mm_struct *mm = current->mm;

	if (builder->regs->abi == NPU_PMU_REGS_X86_32)
		return true;
	return word >= min(mm->start_code, mm->mmap_base / 2) &&
	       (word < mm->start_brk || word >= mm->brk);
}

static void add_stack(struct builder *builder)
{
	u64 *size = builder->end++;
	unsigned int i;

	*size = 0;
	if (builder->regs)
		*size = npu_stack_copy(builder->regs, builder->end, builder->format->stack_size);
	if (!*size)
		return;

	for (i = 0; i < *size / sizeof(u64); i++, builder->end++)
		mix(builder, may_be_code(builder, *builder->end) ? *builder->end : 0);
	*builder->end++ = *size;
}

static u64 build_tail(struct builder *builder, struct npu_site *site, u64 cgroup_id)
{
	u64 fields = builder->format->fields;

	builder->end = site->tail;
	if (fields & PERF_SAMPLE_CALLCHAIN)
		add_callchain(builder);
	if (fields & PERF_SAMPLE_RAW) {
		/* Its size, and that much padding. */
		const u32 empty[] = { sizeof(u32), 0 };

		memcpy(builder->end++, empty, sizeof(empty));
	}
	if (fields & PERF_SAMPLE_REGS_USER)
		add_regs(builder);
	if (fields & PERF_SAMPLE_STACK_USER)
		add_stack(builder);
	if (fields & PERF_SAMPLE_DATA_SRC)
		*builder->end++ = PERF_MEM_NA;
	if (fields & PERF_SAMPLE_CGROUP)
		*builder->end++ = cgroup_id;

	site->tail_size = (builder->end - site->tail) * sizeof(u64);
	return builder->key ?: 1;
}

struct npu_site *npu_site_new_anonymous(const struct npu_tail_format *format)
{
	struct npu_site *site = kzalloc(struct_size(site, tail, FIXED_WORDS), GFP_KERNEL_ACCOUNT);
	struct builder builder = { .format = format };

	if (site) {
		site->pid = -1;
		site->tid = -1;
		build_tail(&builder, site, 0);
	}
	return site;
}

/* Returns the site's key. */
static u64 fill(struct npu_sampler *sampler, struct npu_site *site, const struct npu_pmu_job *job,
		bool with_stack)
{
	const struct npu_viewer *viewer = &sampler->account->viewer;
	struct builder builder = { .format = &sampler->format };
	struct npu_user_regs regs;

	site->pid = npu_job_is_users(job) ? npu_viewer_pid(viewer, task_tgid(current)) : 0;
	site->tid = npu_job_is_users(job) ? npu_viewer_pid(viewer, task_pid(current)) : 0;
	site->ip = 0;
	mix(&builder, job->context->id);
	mix(&builder, job->tid[0]);
	if (with_stack) {
		npu_stack_regs(&regs);
		builder.regs = &regs;
		site->ip = regs.ip;
		mix(&builder, regs.ip);
		if (sampler->format.stack_size)
			mix(&builder, regs.sp);
	}
	return build_tail(&builder, site, npu_job_cgroup_id(job));
}

/* Gives both weights to one of the two, drawn by weight, which biases no share. */
static struct npu_site *fold(struct npu_sampler *sampler, struct npu_site *kept,
			     struct npu_site *freed)
{
	u64 total = kept->weight + freed->weight;

	if (mul_u64_u32_shr(total, prandom_u32_state(&sampler->random), 32) >= kept->weight)
		swap(kept, freed);
	kept->weight = total;
	freed->weight = 0;
	npu_sampler_hold(sampler, kept);
	return freed;
}

static bool is_idle(const struct npu_site *site)
{
	return site->place && !site->users && !site->due;
}

/* Takes one that has had its say, or else makes one so. Returns NULL if all are in use. */
static struct npu_site *reuse(struct npu_sampler *sampler)
{
	struct npu_site *site, *lightest = NULL, *second = NULL;

	for_each_site(site, sampler) {
		if (!is_idle(site))
			continue;
		if (!site->weight)
			return site;
		if (!lightest || site->weight < lightest->weight) {
			second = lightest;
			lightest = site;
		} else if (!second || site->weight < second->weight) {
			second = site;
		}
	}
	return second ? fold(sampler, lightest, second) : NULL;
}

/* With @keep_phases, a site is reused only if no more can be had. */
static struct npu_site *take_spare(struct npu_sampler *sampler, bool keep_phases)
{
	struct npu_site *site;

	for_each_site(site, sampler)
		if (is_idle(site) && !site->weight && (!site->key || !keep_phases))
			return site;
	return npu_site_pool_take(sampler) ?: reuse(sampler);
}

static struct npu_site *find(struct npu_sampler *sampler, u64 key)
{
	struct npu_site *site;

	for_each_site(site, sampler)
		if (site->key == key)
			return site;
	return NULL;
}

/* Returns the place of the current task's site, held for one job. */
u8 npu_site_get(struct npu_meter *meter, const struct npu_pmu_job *job, bool with_stack)
{
	struct npu_sampler *sampler = npu_sampler_of(meter);
	struct perf_event *event = rcu_dereference(sampler->account->root);
	u64 unit = event ? npu_rate_unit(event) : 1;
	struct npu_site *spare, *site;
	unsigned long flags;
	u64 key;

	flags = npu_lock(&sampler->lock);
	spare = take_spare(sampler, unit > 1);
	if (spare) {
		spare->key = 0;
		spare->users = 1;
	}
	npu_unlock(&sampler->lock, flags);
	if (!spare)
		return 0;

	key = fill(sampler, spare, job, with_stack);

	flags = npu_lock(&sampler->lock);
	site = find(sampler, key) ?: spare;
	spare->users--;
	site->users++;
	site->key = key;
	/* From a random start, a site with less than a period has its fair chance of a sample. */
	if (site == spare)
		site->phase = mul_u64_u32_shr(unit, prandom_u32_state(&sampler->random), 32);
	npu_unlock(&sampler->lock, flags);
	return site->place;
}

void npu_site_put(struct npu_meter *meter, u8 place)
{
	struct npu_sampler *sampler = npu_sampler_of(meter);

	raw_spin_lock(&sampler->lock);
	sampler->sites[place]->users--;
	raw_spin_unlock(&sampler->lock);
}
