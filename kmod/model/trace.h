/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM npu

#ifndef _NPU_MODEL_TRACE_HELPERS
#define _NPU_MODEL_TRACE_HELPERS

#include "model/bank.h"

/* A job's name is its submitter's text, and must not forge a field or a line of the trace. */
static inline void npu_trace_copy_name(char *to, const char *from)
{
	unsigned int i;

	for (i = 0; i < NPU_PMU_JOB_NAME_SIZE; i++)
		to[i] = !from[i] || (from[i] > ' ' && from[i] <= '~') ? from[i] : '?';
}

#endif /* _NPU_MODEL_TRACE_HELPERS */

#if !defined(_NPU_MODEL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _NPU_MODEL_TRACE_H

#include <linux/tracepoint.h>

/* clang-format off */

/* Ids are those of the initial namespaces. Context 0 is "unattributed". */
#define NPU_JOB_FIELDS				\
	__field(u64, context)			\
	__field(u64, job)			\
	__field(u64, cgroup)			\
	__field(u32, device)			\
	__field(u32, engine)			\
	__field(u32, pid)			\
	__field(u32, tid)			\
	__field(u32, uid)			\
	__array(char, name, NPU_PMU_JOB_NAME_SIZE)

#define NPU_JOB_ASSIGN(j, e) do {							\
	const struct npu_pmu_job *__job = (j);						\
	const struct npu_context *__ctx = __job->context;				\
											\
	__entry->context = __ctx->id;							\
	__entry->job = __ctx->id ? __job->id : 0;					\
	__entry->cgroup = npu_job_cgroup_id(__job);					\
	__entry->device = (e)->dev->number;						\
	__entry->engine = (e)->index;							\
	__entry->pid = __ctx->id ? __ctx->pid : __job->pid;				\
	__entry->tid = __job->tid[0];							\
	__entry->uid = __ctx->id ? __kuid_val(__ctx->owner.uid) : __job->uid;		\
	npu_trace_copy_name(__entry->name, __job->name);				\
} while (0)

#define NPU_JOB_FORMAT \
	"device=%u engine=%u context=%llu job=%llu pid=%u tid=%u uid=%u cgroup=%llu name=%s"

DECLARE_EVENT_CLASS(npu_job,
	TP_PROTO(const struct npu_pmu_job *job, const struct npu_engine *engine),
	TP_ARGS(job, engine),
	TP_STRUCT__entry(NPU_JOB_FIELDS),
	TP_fast_assign(NPU_JOB_ASSIGN(job, engine);),
	TP_printk(NPU_JOB_FORMAT, __entry->device, __entry->engine, __entry->context, __entry->job,
		  __entry->pid, __entry->tid, __entry->uid, __entry->cgroup, __entry->name)
);

DEFINE_EVENT(npu_job, npu_job_submit,
	TP_PROTO(const struct npu_pmu_job *job, const struct npu_engine *engine),
	TP_ARGS(job, engine)
);

DEFINE_EVENT(npu_job, npu_job_start,
	TP_PROTO(const struct npu_pmu_job *job, const struct npu_engine *engine),
	TP_ARGS(job, engine)
);

TRACE_EVENT(npu_job_done,
	TP_PROTO(const struct npu_pmu_job *job, const struct npu_engine *engine),
	TP_ARGS(job, engine),
	TP_STRUCT__entry(NPU_JOB_FIELDS
			 __field(int, status)
			 __field(u64, busy_ns)
			 __field(u64, queue_ns)),
	TP_fast_assign(NPU_JOB_ASSIGN(job, engine);
		       __entry->status = job->status;
		       __entry->busy_ns = job->busy_ns;
		       __entry->queue_ns = job->queue_ns;),
	TP_printk(NPU_JOB_FORMAT " status=%d busy_ns=%llu queue_ns=%llu", __entry->device,
		  __entry->engine, __entry->context, __entry->job, __entry->pid, __entry->tid,
		  __entry->uid, __entry->cgroup, __entry->name, __entry->status, __entry->busy_ns,
		  __entry->queue_ns)
);

/* The job fields are 0 unless exactly one job is running on the bank. */
TRACE_EVENT(npu_counter_overflow,
	TP_PROTO(const struct npu_bank *bank, unsigned int counter),
	TP_ARGS(bank, counter),
	TP_STRUCT__entry(NPU_JOB_FIELDS
			 __field(u32, counter)
			 __array(char, event, NPU_PMU_EVENT_NAME_SIZE)),
	TP_fast_assign(
		const struct npu_device *dev = bank->dev;
		u64 running = bank->domain->running;

		memset_startat(__entry, 0, context);
		__entry->device = dev->number;
		__entry->engine = __ffs64(bank->desc.engines);
		if (hweight64(running) == 1)
			NPU_JOB_ASSIGN(npu_first_job(dev, running),
				       &dev->engines[__ffs64(running)]);
		__entry->counter = counter;
		memcpy(__entry->event, dev->events[bank->counters[counter].event->index]->name,
		       NPU_PMU_EVENT_NAME_SIZE);
	),
	TP_printk(NPU_JOB_FORMAT " counter=%u event=%s", __entry->device, __entry->engine,
		  __entry->context, __entry->job, __entry->pid, __entry->tid, __entry->uid,
		  __entry->cgroup, __entry->name, __entry->counter, __entry->event)
);

/* clang-format on */

#endif /* _NPU_MODEL_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH model
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
