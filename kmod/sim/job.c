// SPDX-License-Identifier: GPL-2.0-only
/* Jobs, and their way to an engine: through the DRM scheduler, or straight there. */
#include <linux/pm_runtime.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "compat/drm.h"
#include "sim/sim.h"

/* It has a lock of its own, since it can outlive the engine. */
struct engine_fence {
	struct dma_fence base;
	/* The fence's. */
	spinlock_t lock;
	const char *driver;
	char timeline[32];
};

static const char *fence_driver(struct dma_fence *fence)
{
	return container_of(fence, struct engine_fence, base)->driver;
}

static const char *fence_timeline(struct dma_fence *fence)
{
	return container_of(fence, struct engine_fence, base)->timeline;
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_driver,
	.get_timeline_name = fence_timeline,
};

/* Named as Intel's NPU driver names its own. */
static struct dma_fence *create_fence(struct npusim *sim)
{
	struct engine_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL);

	if (!fence)
		return NULL;
	spin_lock_init(&fence->lock);
	fence->driver = npusim_driver_name(sim->config.mode);
	strscpy(fence->timeline, dev_name(sim->dev), sizeof(fence->timeline));
	/* Preemption reorders jobs, so no two share a context. */
	dma_fence_init(&fence->base, &fence_ops, &fence->lock, dma_fence_context_alloc(1), 1);
	return &fence->base;
}

static void release_job(struct kref *ref)
{
	struct npusim_job *job = container_of(ref, struct npusim_job, ref);

	dma_fence_put(job->finished);
	dma_fence_put(job->done);
	npusim_client_put(job->client);
	kvfree(job->long_name);
	kvfree(job);
}

void npusim_job_put(struct npusim_job *job)
{
	kref_put(&job->ref, release_job);
}

struct npusim_job *npusim_job_create(struct npusim_client *client, struct npusim_engine *engine,
				     const struct npusim_op *ops, unsigned int nr_ops)
{
	struct npusim_job *job = kvzalloc(struct_size(job, costs, nr_ops), GFP_KERNEL_ACCOUNT);
	unsigned int i;
	int err = 0;

	if (!job)
		return ERR_PTR(-ENOMEM);

	kref_init(&job->ref);
	kref_get(&client->ref);
	job->client = client;
	job->engine = engine;
	job->status = -ECANCELED;
	job->nr_ops = nr_ops;

	for (i = 0; i < nr_ops && !err; i++)
		err = npusim_cost(&ops[i], &job->costs[i]);
	if (!err) {
		job->done = create_fence(client->sim);
		if (job->done)
			return job;
	}

	npusim_job_put(job);
	return ERR_PTR(err ?: -ENOMEM);
}

/* The last that the driver does with a job that was pushed. */
void npusim_job_retire(struct npusim_job *job)
{
	struct npusim *sim = job->engine->sim;

	if (job->has_power) {
		pm_runtime_mark_last_busy(sim->dev);
		pm_runtime_put_autosuspend(sim->dev);
	}
	npusim_job_put(job);
	if (atomic_dec_and_test(&sim->nr_jobs))
		wake_up_var(&sim->nr_jobs);
}

static void hold_until_retired(struct npusim_job *job)
{
	kref_get(&job->ref);
	atomic_inc(&job->engine->sim->nr_jobs);
}

static int hold_power(struct npusim_job *job)
{
	int err = pm_runtime_resume_and_get(job->engine->sim->dev);

	job->has_power = !err;
	return err;
}

/* The fence exists already, so a failure here either signals it or just drops it. */
static int push_to_engine(struct npusim_job *job)
{
	struct npusim *sim = job->engine->sim;
	int fault = atomic_xchg(&sim->submit_fault, NPUSIM_SUBMIT_WORKS);
	int err = fault ? -EIO : hold_power(job);

	if (fault == NPUSIM_SUBMIT_SIGNALS_FENCE)
		dma_fence_signal(job->done);
	if (err)
		return err;

	hold_until_retired(job);
	job->finished = dma_fence_get(job->done);
	npusim_engine_queue(job);
	return 0;
}

static void report_submit(struct npusim_job *job)
{
	struct npusim *sim = job->engine->sim;

	job->only_captured = sim->config.late_submit;
	if (job->only_captured)
		sim->api.job_capture(&job->pmu, sim->npu, job->client->id);
	else
		sim->api.job_submit(&job->pmu, sim->npu, job->engine->index, job->client->id,
				    job->long_name ?: job->name);
}

/* Inside drm_dev_enter(). */
int npusim_job_push(struct npusim_job *job, const char *name)
{
	struct npusim_client *client = job->client;
	struct npusim *sim = client->sim;
	int err;

	if (sim->config.mode == NPUSIM_MODE_FENCES)
		return push_to_engine(job);

	err = compat_drm_sched_job_init(&job->base, &client->entities[job->engine->index],
					client->id);
	if (err)
		return err;
	strscpy(job->name, name, sizeof(job->name));
	hold_until_retired(job);

	mutex_lock(&client->submit_mutex);
	drm_sched_job_arm(&job->base);
	job->finished = dma_fence_get(&job->base.s_fence->finished);
	if (sim->npu)
		report_submit(job);
	drm_sched_entity_push_job(&job->base);
	mutex_unlock(&client->submit_mutex);
	return 0;
}

static void report_late_submit(struct npusim_job *job)
{
	struct npusim *sim = job->engine->sim;

	if (job->only_captured)
		sim->api.job_submit_captured(&job->pmu, job->engine->index,
					     job->long_name ?: job->name);
	job->only_captured = false;
}

static struct dma_fence *run_job(struct drm_sched_job *base)
{
	struct npusim_job *job = container_of(base, struct npusim_job, base);
	struct dma_fence *done;
	int err;

	report_late_submit(job);

	err = hold_power(job);
	if (err) {
		npusim_job_fail(job, err);
		return ERR_PTR(err);
	}

	done = dma_fence_get(job->done);
	npusim_engine_queue(job);
	return done;
}

static void free_job(struct drm_sched_job *base)
{
	struct npusim_job *job = container_of(base, struct npusim_job, base);
	struct npusim *sim = job->engine->sim;

	/* For a job that was dropped with its client's queue. Any other is done already. */
	report_late_submit(job);
	if (sim->npu)
		sim->api.job_done(&job->pmu, -ECANCELED);
	drm_sched_job_cleanup(base);
	npusim_job_retire(job);
}

const struct drm_sched_backend_ops npusim_sched_ops = {
	.run_job = run_job,
	.free_job = free_job,
};

/* Waits until no job is left, which does not take long once the engines are unplugged. */
void npusim_jobs_drain(struct npusim *sim)
{
	wait_var_event(&sim->nr_jobs, !atomic_read(&sim->nr_jobs));
}
