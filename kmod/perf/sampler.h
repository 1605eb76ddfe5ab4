/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_PERF_SAMPLER_H
#define _NPU_PERF_SAMPLER_H

#include <linux/irq_work.h>
#include <linux/smp.h>

#include "perf/pmu.h"

/* The fields from the call chain on, which perf would take from whichever task is current. */
struct npu_tail_format {
	u64 fields;
	u64 regs_mask;
	u32 max_frames;
	u32 stack_size;
};

/* A place in a thread's code that submits jobs, and what they have cost since its last sample. */
struct npu_site {
	/* Among its pool's spares, until a sampler gives it a place. */
	struct list_head node;
	u8 place;
	/* Equal for submissions that unwind alike; 0 while the site is free or being filled. */
	u64 key;
	/* Jobs in flight, or the submitter that fills it. */
	unsigned int users;
	/* In whole periods, and how far it is into the next. */
	u64 weight;
	u64 phase;
	/* Samples that wait to be written, and the period of each. */
	u64 due;
	u64 due_period;

	u32 pid;
	u32 tid;
	unsigned long ip;
	u32 tail_size;
	u64 tail[];
};

#define NPU_MAX_SITES 64

/* How far a sampler is in writing out what it held when a process exited. */
enum npu_exit_state {
	NPU_EXIT_NONE,
	NPU_EXIT_ASKED,
	NPU_EXIT_PLANNED,
};

/* What turns the counts of an event that samples into samples. It lives as long as its meter. */
struct npu_sampler {
	struct npu_account *account;
	struct npu_tail_format format;
	/* The event's. It changes under @lock. */
	int cpu;
	int first_cpu;
	/* Its user's, and the binary logarithm of the size of its sites. */
	struct npu_site_pool *pool;
	unsigned int site_shift;
	/* Among the open ones. */
	struct list_head node;
	unsigned long closed_at;

	struct irq_work kick;
	struct delayed_work work;
	/* Keeps the event open while an exit writes to its buffer. Outside any sampler's @lock. */
	raw_spinlock_t host_lock;

	/* Guards the rest. Nests inside a device's lock. */
	raw_spinlock_t lock;
	/* The time that the samples so far have used up. */
	u64 paid_until;
	/* Some site has a sample's worth, and the work is on its way. */
	bool holding;
	u64 held_since;
	enum npu_exit_state exit;
	struct rnd_state random;
	unsigned int nr_sites;
	/* The first is nobody's, for jobs that found no other. */
	struct npu_site *sites[NPU_MAX_SITES];
};

#define for_each_site(site, sampler)                                                            \
	for (unsigned int __i = 0; __i < (sampler)->nr_sites && (site = (sampler)->sites[__i]); \
	     __i++)

static inline struct npu_sampler *npu_sampler_of(struct npu_meter *meter)
{
	return container_of(meter, struct npu_account, meter)->sampler;
}

/* rate.c */
u64 npu_rate_unit(const struct perf_event *event);
u64 npu_rate_plan(struct npu_sampler *sampler, struct perf_event *event, bool final);

/* site_pool.c */
int npu_site_pool_join(struct npu_sampler *sampler);
void npu_site_pool_leave(struct npu_sampler *sampler);
struct npu_site *npu_site_pool_take(struct npu_sampler *sampler);
unsigned int npu_site_pool_sharers(const struct npu_sampler *sampler);

/* sites.c */
int npu_tail_format_of(const struct perf_event_attr *attr, struct npu_tail_format *format);
size_t npu_tail_max_size(const struct npu_tail_format *format);
struct npu_site *npu_site_new_anonymous(const struct npu_tail_format *format);
u8 npu_site_get(struct npu_meter *meter, const struct npu_pmu_job *job, bool with_stack);
void npu_site_put(struct npu_meter *meter, u8 place);

/* sampler.c */
int npu_sampler_create(struct npu_account *account, struct perf_event *event);
void npu_sampler_close(struct npu_account *account, struct perf_event *event);
void npu_sampler_destroy(struct npu_account *account);
void npu_sampler_add(struct npu_meter *meter, u8 place, u64 weight);
void npu_sampler_hold(struct npu_sampler *sampler, const struct npu_site *site);
void npu_samplers_check_exit(void);
int npu_samplers_init(void);
void npu_samplers_exit(void);

/* publish.c */
void npu_publish_take_over_tail(struct perf_event *event, const struct npu_tail_format *format);
void npu_publish_sample(struct perf_event *event, struct perf_event *output,
			const struct npu_site *site);
void npu_publish_finish_wakeups(struct perf_event *event);
void npu_publish_lost_samples(struct perf_event *event, u64 count);

#endif /* _NPU_PERF_SAMPLER_H */
