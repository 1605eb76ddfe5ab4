// SPDX-License-Identifier: GPL-2.0-only
/* Never linked: probe.sh compiles each section alone to learn what this kernel has. */
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/platform_device.h>
#include <linux/sched/coredump.h>
#include <linux/tracepoint.h>

#include <drm/drm_drv.h>
#include <drm/gpu_scheduler.h>
#include <net/genetlink.h>
#include <trace/events/sched.h>

void probe(void *p);

void probe(void *p)
{
#ifdef NEED_VMA_ITERATOR
	VMA_ITERATOR(iterator, current->mm, 0);

	vma_next(&iterator);
#endif
#ifdef NEED_PERF_SAMPLE_FLAGS
	((struct perf_sample_data *)p)->sample_flags = 0;
#endif
#ifdef NEED_PERF_LOST_SAMPLES
	atomic64_inc(&((struct perf_event *)p)->lost_samples);
#endif
#ifdef NEED_PERF_PENDING_IRQ
	irq_work_sync(&((struct perf_event *)p)->pending_irq);
#endif
#ifdef NEED_POLLED_RCU
	cond_synchronize_rcu(start_poll_synchronize_rcu());
#endif
#ifdef PROBE_HRTIMER_SETUP
	hrtimer_setup(p, NULL, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
#endif
#ifdef PROBE_PERF_TIME_CTX
	((struct perf_event_context *)p)->time.time = 0;
#endif
#ifdef PROBE_PERF_GUEST_TIME
	((struct perf_event_context *)p)->timeguest.time = 0;
#endif
#ifdef PROBE_PERF_SAVE_RAW
	perf_sample_save_raw_data(p, p);
#endif
#ifdef PROBE_PERF_SAVE_RAW_OF_EVENT
	perf_sample_save_raw_data(p, p, p);
#endif
#ifdef PROBE_PERF_BPF_AS_HANDLER
	((struct perf_event *)p)->orig_overflow_handler = NULL;
#endif
#ifdef PROBE_TASK_EXEC_STATE
	current->exec_state = NULL;
#endif
#ifdef PROBE_PROCESS_EXIT_GROUP_DEAD
	trace_sched_process_exit(current, true);
#endif
#ifdef PROBE_PLATFORM_REMOVE_INT
	*(int *)p = ((struct platform_driver *)p)->remove(p);
#endif
#ifdef PROBE_PERCPU_WQ
	queue_work(system_percpu_wq, p);
#endif
#ifdef PROBE_FILE_USER_PATH
	*(const struct path **)p = file_user_path(p);
#endif
#ifdef PROBE_VM_FLAGS_MOD
	vm_flags_mod(p, 0, 0);
#endif
#ifdef PROBE_GENL_ALLNS_GFP
	genlmsg_multicast_allns(p, p, 0, 0, GFP_KERNEL);
#endif
#ifdef PROBE_FENCE_EXTERN_LOCK
	((struct dma_fence *)p)->extern_lock = NULL;
#endif
#ifdef PROBE_FENCE_ENABLE_SW_SIGNALING
	dma_fence_enable_sw_signaling(p);
#endif
#ifdef PROBE_DRM_DRIVER_DATE
	((struct drm_driver *)p)->date = NULL;
#endif
#ifdef PROBE_DRM_SCHED_INIT_ARGS
	drm_sched_init(p, (struct drm_sched_init_args *)p);
#endif
#ifdef PROBE_DRM_SCHED_NUM_RQS
	((struct drm_gpu_scheduler *)p)->num_rqs = 0;
#endif
#ifdef PROBE_DRM_SCHED_JOB_CREDITS
	((struct drm_sched_job *)p)->credits = 0;
#endif
#ifdef PROBE_DRM_SCHED_CLIENT_ID
	((struct drm_sched_fence *)p)->drm_client_id = 0;
#endif
}
