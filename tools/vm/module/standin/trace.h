/* SPDX-License-Identifier: GPL-2.0-only */
/* Other drivers' tracepoints, by name and prototype. They record nothing of interest. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM STANDIN_SYSTEM

#if !defined(_NPUVM_STANDIN_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _NPUVM_STANDIN_TRACE_H

#include <linux/tracepoint.h>

#ifdef STANDIN_OWN_SCHEDULER

TRACE_EVENT(drm_sched_job_done,
	TP_PROTO(void *fence),
	TP_ARGS(fence),
	TP_STRUCT__entry(__field(void *, fence)),
	TP_fast_assign(__entry->fence = fence;),
	TP_printk("%p", __entry->fence)
);

#else

TRACE_EVENT(i915_request_queue,
	TP_PROTO(void *request, u32 flags),
	TP_ARGS(request, flags),
	TP_STRUCT__entry(__field(void *, request)),
	TP_fast_assign(__entry->request = request;),
	TP_printk("%p", __entry->request)
);

TRACE_EVENT(msm_gpu_submit_retired,
	TP_PROTO(void *submit, u64 elapsed, u64 clock, u64 start, u64 end),
	TP_ARGS(submit, elapsed, clock, start, end),
	TP_STRUCT__entry(__field(void *, submit)),
	TP_fast_assign(__entry->submit = submit;),
	TP_printk("%p", __entry->submit)
);

#endif

#endif /* _NPUVM_STANDIN_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH standin
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
