/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_DRM_H
#define _NPU_COMPAT_DRM_H

#include <linux/fs.h>

#include <drm/drm_drv.h>
#include <drm/gpu_scheduler.h>

#include "npu_features.h"

/* Initialisers, each for the end of its structure. */
#ifdef HAVE_DRM_DRIVER_DATE
#define COMPAT_DRM_DRIVER_FIELDS .date = "0"
#else
#define COMPAT_DRM_DRIVER_FIELDS
#endif

#ifdef FOP_UNSIGNED_OFFSET
#define COMPAT_DRM_FOPS_FIELDS .fop_flags = FOP_UNSIGNED_OFFSET
#else
#define COMPAT_DRM_FOPS_FIELDS
#endif

/* A scheduler that keeps @depth jobs on the hardware and never times one out. */
static inline int compat_drm_sched_init(struct drm_gpu_scheduler *sched,
					const struct drm_sched_backend_ops *ops, u32 depth,
					const char *name, struct device *dev)
{
#if defined(HAVE_DRM_SCHED_INIT_ARGS)
	const struct drm_sched_init_args args = {
		.ops = ops,
#ifdef HAVE_DRM_SCHED_NUM_RQS
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
#endif
		.credit_limit = depth,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = name,
		.dev = dev,
	};

	return drm_sched_init(sched, &args);
#elif defined(HAVE_DRM_SCHED_NUM_RQS)
	return drm_sched_init(sched, ops, NULL, DRM_SCHED_PRIORITY_COUNT, depth, 0,
			      MAX_SCHEDULE_TIMEOUT, NULL, NULL, name, dev);
#else
	return drm_sched_init(sched, ops, depth, 0, MAX_SCHEDULE_TIMEOUT, NULL, NULL, name, dev);
#endif
}

static inline int compat_drm_sched_job_init(struct drm_sched_job *job,
					    struct drm_sched_entity *entity, u64 client_id)
{
#if defined(HAVE_DRM_SCHED_CLIENT_ID)
	return drm_sched_job_init(job, entity, 1, NULL, client_id);
#elif defined(HAVE_DRM_SCHED_JOB_CREDITS)
	return drm_sched_job_init(job, entity, 1, NULL);
#else
	return drm_sched_job_init(job, entity, NULL);
#endif
}

/* Returns false if this kernel's scheduler does not know a job's client. */
static inline bool compat_drm_sched_client_id(const struct drm_sched_fence *fence, u64 *id)
{
#ifdef HAVE_DRM_SCHED_CLIENT_ID
	*id = fence->drm_client_id;
	return true;
#else
	return false;
#endif
}

static inline const atomic_t *compat_drm_sched_credits(const struct drm_gpu_scheduler *sched)
{
#ifdef HAVE_DRM_SCHED_JOB_CREDITS
	return &sched->credit_count;
#else
	return &sched->hw_rq_count;
#endif
}

/* Under RCU. Newer kernels mark them __rcu, and clear them when the fence is signalled. */
static inline const struct dma_fence_ops *compat_fence_ops(const struct dma_fence *fence)
{
	return (const struct dma_fence_ops __force *)READ_ONCE(fence->ops);
}

#ifdef HAVE_FENCE_ENABLE_SW_SIGNALING
#define compat_fence_enable_signaling dma_fence_enable_sw_signaling
#else
#define compat_fence_enable_signaling dma_fence_enable_signaling
#endif

/* For a fence whose lock is outside it. */
static inline unsigned long compat_fence_lock_address(const struct dma_fence *fence)
{
#ifdef HAVE_FENCE_EXTERN_LOCK
	return (unsigned long)fence->extern_lock;
#else
	return (unsigned long)fence->lock;
#endif
}

#endif /* _NPU_COMPAT_DRM_H */
