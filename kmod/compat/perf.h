/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_PERF_H
#define _NPU_COMPAT_PERF_H

#include <linux/filter.h>
#include <linux/perf_event.h>

#include "npu_features.h"

/* A task's context and a cgroup keep their time in fields of the same names. */
#ifdef HAVE_PERF_TIME_CTX
#define compat_perf_clock(keeper) ((keeper)->time.time)
#else
#define compat_perf_clock(keeper) ((keeper)->time)
#endif

#ifdef HAVE_PERF_GUEST_TIME
#define compat_perf_own_clock(keeper, event) \
	(compat_perf_clock(keeper) - ((event)->attr.exclude_guest ? (keeper)->timeguest.time : 0))
#else
#define compat_perf_own_clock(keeper, event) ((void)(event), compat_perf_clock(keeper))
#endif

/* What perf's private perf_event_time() returns. Under the event's context lock. */
static inline u64 compat_perf_event_time(struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	if (event->cgrp)
		return compat_perf_own_clock(per_cpu_ptr(event->cgrp->info, event->cpu), event);
#endif
	return compat_perf_own_clock(event->ctx, event);
}

static inline void compat_perf_save_raw(struct perf_sample_data *data, struct perf_event *event,
					struct perf_raw_record *raw)
{
#if defined(HAVE_PERF_SAVE_RAW_OF_EVENT)
	perf_sample_save_raw_data(data, event, raw);
#elif defined(HAVE_PERF_SAVE_RAW)
	perf_sample_save_raw_data(data, raw);
#else
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
}

/* NULL also where perf runs the program from the event's overflow handler. */
static inline struct bpf_prog *compat_perf_filter(struct perf_event *event)
{
#if defined(CONFIG_BPF_SYSCALL) && !defined(HAVE_PERF_BPF_AS_HANDLER)
	return READ_ONCE(event->prog);
#else
	return NULL;
#endif
}

static inline bool compat_perf_run_filter(struct bpf_prog *prog, struct perf_event *event,
					  struct perf_sample_data *data, struct pt_regs *regs)
{
	struct bpf_perf_event_data_kern context = {
		.regs = perf_arch_bpf_user_pt_regs(regs),
		.data = data,
		.event = event,
	};

	return bpf_prog_run(prog, &context);
}

/* local64_add() is atomic only against the local CPU. */
static inline void compat_local64_add_remote(u64 value, local64_t *count)
{
#if BITS_PER_LONG == 64
	atomic_long_add(value, &count->a.a);
#else
	atomic64_add(value, &count->a);
#endif
}

#endif /* _NPU_COMPAT_PERF_H */
