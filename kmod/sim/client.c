// SPDX-License-Identifier: GPL-2.0-only
/* Clients, and the scheduler entities or whole schedulers that each mode gives them. */
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/drm.h"
#include "sim/sim.h"

#define QUEUE_DEPTH 8

struct workqueue_struct *npusim_workqueue;

static void free_client(struct work_struct *work)
{
	struct npusim_client *client = container_of(work, struct npusim_client, free_work);

	/* The scheduler touches itself just after it signals a job, with interrupts off. */
	if (client->nr_queues)
		synchronize_rcu();
	while (client->nr_queues)
		drm_sched_fini(&client->queues[--client->nr_queues]);
	kfree(client->queues);
	drm_dev_put(&client->sim->drm);
	kfree(client);
}

static void release_client(struct kref *ref)
{
	queue_work(npusim_workqueue, &container_of(ref, struct npusim_client, ref)->free_work);
}

/* Any context. */
void npusim_client_put(struct npusim_client *client)
{
	kref_put(&client->ref, release_client);
}

static int add_entity(struct npusim_client *client, struct drm_gpu_scheduler **sched)
{
	int err = drm_sched_entity_init(&client->entities[client->nr_entities],
					DRM_SCHED_PRIORITY_NORMAL, sched, 1, NULL);

	client->nr_entities += !err;
	return err;
}

static int add_queue(struct npusim_client *client)
{
	struct drm_gpu_scheduler *queue = &client->queues[client->nr_queues];
	int err;

	err = compat_drm_sched_init(queue, &npusim_sched_ops, QUEUE_DEPTH, "npusim-queue",
				    client->sim->dev);
	if (err)
		return err;
	client->nr_queues++;
	return add_entity(client, &queue);
}

static int add_entities(struct npusim_client *client)
{
	struct npusim *sim = client->sim;
	unsigned int i;
	int err = 0;

	switch (sim->config.mode) {
	case NPUSIM_MODE_FENCES:
		return 0;
	case NPUSIM_MODE_QUEUES:
		client->queues = kcalloc(sim->config.engines, sizeof(*client->queues),
					 GFP_KERNEL_ACCOUNT);
		if (!client->queues)
			return -ENOMEM;
		for (i = 0; i < sim->config.engines && !err; i++)
			err = add_queue(client);
		return err;
	default:
		for (i = 0; i < sim->config.engines && !err; i++)
			err = add_entity(client, &sim->scheds[i]);
		return err;
	}
}

struct npusim_client *npusim_client_open(struct npusim *sim)
{
	struct npusim_client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	static atomic64_t last_id;
	int err;

	if (!client)
		return ERR_PTR(-ENOMEM);
	kref_init(&client->ref);
	drm_dev_get(&sim->drm);
	client->sim = sim;
	client->id = atomic64_inc_return(&last_id);
	mutex_init(&client->submit_mutex);
	xa_init_flags(&client->jobs, XA_FLAGS_ALLOC1);
	INIT_WORK(&client->free_work, free_client);

	err = add_entities(client);
	if (!err)
		return client;
	npusim_client_close(client);
	return ERR_PTR(err);
}

void npusim_client_close(struct npusim_client *client)
{
	struct npusim_job *job;
	unsigned long handle;

	while (client->nr_entities)
		drm_sched_entity_destroy(&client->entities[--client->nr_entities]);
	xa_for_each(&client->jobs, handle, job)
		npusim_job_put(job);
	xa_destroy(&client->jobs);
	npusim_client_put(client);
}

struct internal_job {
	struct work_struct work;
	struct npusim *sim;
	int status;
};

static int run_for(struct npusim_client *client)
{
	static const struct npusim_op op = { .type = NPUSIM_OP_COPY, .args = { SZ_1M } };
	struct npusim_job *job = npusim_job_create(client, client->sim->engines, &op, 1);
	int err;

	if (IS_ERR(job))
		return PTR_ERR(job);
	err = npusim_job_push(job, "internal");
	npusim_job_put(job);
	return err;
}

static void submit_internal(struct work_struct *work)
{
	struct internal_job *job = container_of(work, struct internal_job, work);
	struct npusim_client *client = npusim_client_open(job->sim);

	job->status = PTR_ERR_OR_ZERO(client);
	if (job->status)
		return;
	job->status = run_for(client);
	npusim_client_close(client);
}

/* Submits from a worker, as a driver does to move memory. The device must stay bound. */
int npusim_run_internal_job(struct npusim *sim)
{
	struct internal_job job = { .sim = sim };

	INIT_WORK_ONSTACK(&job.work, submit_internal);
	queue_work(npusim_workqueue, &job.work);
	flush_work(&job.work);
	destroy_work_on_stack(&job.work);
	return job.status;
}
