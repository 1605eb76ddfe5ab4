// SPDX-License-Identifier: GPL-2.0-only
/* Probes of the DRM scheduler. Newer kernels run probes preemptibly, so each takes RCU itself. */
#include "compat/drm.h"
#include "observe/observe.h"

static bool owns_scheduler(const struct observe_device *dev, struct device *hardware)
{
	const char *const *stand_ins = dev->driver->stand_ins;
	unsigned int i;

	for (i = 0; i < OBSERVE_MAX_CORES; i++)
		if (READ_ONCE(dev->members[i]) == hardware)
			return true;
	return stand_ins && match_string(stand_ins, -1, dev_driver_string(hardware)) >= 0;
}

static struct observe_device *find_device(const struct drm_gpu_scheduler *sched)
{
	struct observe_device *dev;

	if (sched->dev)
		observe_for_each_device(dev)
			if (observe_has_scheduler(dev->driver) && owns_scheduler(dev, sched->dev))
				return dev;
	return NULL;
}

static const void *lane_key(const struct observe_device *dev, const struct drm_gpu_scheduler *sched)
{
	enum observe_model model = dev->driver->model;

	return model == OBSERVE_RING || model == OBSERVE_CORES ? (const void *)sched->dev : sched;
}

static bool has_rings(const struct observe_device *dev)
{
	return dev && observe_has_rings(dev->driver);
}

static u64 client_of(const struct observe_device *dev, const struct drm_sched_fence *fence)
{
	u64 id;

	/* Without the id, a process has one context however many files it has open. */
	if (!compat_drm_sched_client_id(fence, &id))
		return 0;
	return dev->driver->is_internal && dev->driver->is_internal(id) ? NPU_PMU_KERNEL_CLIENT :
									  id;
}

static bool is_named(const struct drm_gpu_scheduler *sched, const char *name)
{
	return name && sched->name && !strcmp(sched->name, name);
}

static void submit(struct observe_device *dev, struct drm_sched_job *job)
{
	const struct observe_submission submission = {
		.fence = &job->s_fence->finished,
		.tag = job,
		.client = client_of(dev, job->s_fence),
		.lane_key = lane_key(dev, job->sched),
		.lane_name = job->sched->name,
	};

	if (is_named(job->sched, dev->driver->helper))
		observe_submit_helper(dev, &submission);
	else if (!is_named(job->sched, dev->driver->ignored))
		observe_submit(dev, &submission);
}

static void on_queue(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct observe_device *dev;

	rcu_read_lock();
	dev = find_device(job->sched);
	if (dev)
		submit(dev, job);
	else if (job->sched->dev)
		observe_consider(job->sched->dev);
	rcu_read_unlock();
}

static void on_run(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct observe_device *dev;

	rcu_read_lock();
	dev = find_device(job->sched);
	if (dev && !observe_hand_over(&job->s_fence->finished,
				      has_rings(dev) ? compat_drm_sched_credits(job->sched) : NULL))
		npu_pmu_job_unseen(dev->npu);
	rcu_read_unlock();
}

/*
 * The finished fence is signalled next, which would end the job too. But a waiter
 * can see that before we do, and some kernels do not pass the hardware's error on.
 */
static void on_done(void *data, struct drm_sched_fence *fence)
{
	struct dma_fence *hardware = READ_ONCE(fence->parent);
	struct observe_device *dev;

	/* The job never reached the hardware, and its error has not been set yet. */
	if (!hardware)
		return;

	rcu_read_lock();
	if (!observe_end(&fence->finished, fence->finished.error ?: hardware->error)) {
		dev = find_device(fence->sched);
		if (has_rings(dev))
			observe_unseen_end(dev, lane_key(dev, fence->sched));
	}
	rcu_read_unlock();
}

/* Backwards, so that no job is seen queued whose later steps are missed. */
struct observe_probe observe_sched_probes[] = {
	{ { "drm_sched_job_done", "drm_sched_process_job" }, on_done },
	{ { "drm_sched_job_run", "drm_run_job" }, on_run },
	{ { "drm_sched_job_queue", "drm_sched_job" }, on_queue },
	{},
};
