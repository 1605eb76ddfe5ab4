// SPDX-License-Identifier: GPL-2.0-only
/* The render node: open files, ioctls and fdinfo. */
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>

#include "compat/drm.h"
#include "sim/sim.h"

static int open_client(struct drm_device *drm, struct drm_file *file)
{
	file->driver_priv = npusim_client_open(to_npusim(drm));
	return PTR_ERR_OR_ZERO(file->driver_priv);
}

static void close_client(struct drm_device *drm, struct drm_file *file)
{
	struct npusim_client *client = file->driver_priv;
	struct npusim *sim = to_npusim(drm);
	int cookie;

	if (sim->npu && drm_dev_enter(drm, &cookie)) {
		sim->api.client_close(sim->npu, client->id);
		drm_dev_exit(cookie);
	}
	npusim_client_close(client);
}

static int info_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct npusim *sim = to_npusim(drm);
	struct npusim_info *info = data;
	int cookie;

	if (info->size != sizeof(*info) || info->pad)
		return -EINVAL;
	if (!drm_dev_enter(drm, &cookie))
		return -ENODEV;
	info->number = sim->npu ? sim->api.device_number(sim->npu) : 0;
	info->nr_engines = sim->config.engines;
	info->clock_hz = sim->config.clock_hz;
	drm_dev_exit(cookie);
	return 0;
}

static struct npusim_job *job_from_user(struct npusim *sim, struct npusim_client *client,
					const struct npusim_submit *args)
{
	struct npusim_engine *engine;
	struct npusim_job *job;
	struct npusim_op *ops;

	if (args->size != sizeof(*args) || args->engine >= sim->config.engines || !args->nr_ops ||
	    args->nr_ops > NPUSIM_MAX_OPS || !memchr(args->name, 0, sizeof(args->name)))
		return ERR_PTR(-EINVAL);
	engine = &sim->engines[array_index_nospec(args->engine, NPUSIM_MAX_ENGINES)];

	ops = memdup_user(u64_to_user_ptr(args->ops), args->nr_ops * sizeof(*ops));
	if (IS_ERR(ops))
		return ERR_CAST(ops);
	job = npusim_job_create(client, engine, ops, args->nr_ops);
	kfree(ops);
	return job;
}

/* Takes over @long_name, which may be NULL. */
static int submit(struct drm_device *drm, struct npusim_client *client, struct npusim_submit *args,
		  char *long_name)
{
	struct npusim_job *job;
	int cookie, err;

	job = job_from_user(to_npusim(drm), client, args);
	if (IS_ERR(job)) {
		kvfree(long_name);
		return PTR_ERR(job);
	}
	job->long_name = long_name;

	/* Only reserved, so that nobody can wait for the job before it has a fence. */
	err = xa_alloc(&client->jobs, &args->handle, NULL, XA_LIMIT(1, NPUSIM_MAX_JOBS),
		       GFP_KERNEL);
	if (err)
		goto err_put;

	err = -ENODEV;
	if (drm_dev_enter(drm, &cookie)) {
		err = npusim_job_push(job, args->name);
		drm_dev_exit(cookie);
	}
	if (!err) {
		xa_store(&client->jobs, args->handle, job, GFP_KERNEL);
		return 0;
	}

	xa_release(&client->jobs, args->handle);
err_put:
	npusim_job_put(job);
	return err;
}

static int submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	return submit(drm, file->driver_priv, data, NULL);
}

static int submit_named_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct npusim_submit_named *args = data;
	char *name;
	int err;

	if (args->pad || args->submit.name[0] || args->name_length > NPUSIM_MAX_NAME_LENGTH)
		return -EINVAL;
	/* Charged to the caller, since it lasts as long as the job. */
	name = kvzalloc(args->name_length + 1, GFP_KERNEL_ACCOUNT);
	if (!name)
		return -ENOMEM;

	if (copy_from_user(name, u64_to_user_ptr(args->name), args->name_length))
		err = -EFAULT;
	else if (strlen(name) != args->name_length)
		err = -EINVAL;
	else
		return submit(drm, file->driver_priv, &args->submit, name);
	kvfree(name);
	return err;
}

static int wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct npusim_client *client = file->driver_priv;
	struct npusim_wait *args = data;
	struct npusim_job *job;
	int err;

	if (args->size != sizeof(*args) || args->pad)
		return -EINVAL;

	xa_lock(&client->jobs);
	job = xa_load(&client->jobs, args->handle);
	if (job)
		kref_get(&job->ref);
	xa_unlock(&client->jobs);
	if (!job)
		return -ENOENT;

	err = dma_fence_wait(job->finished, true);
	if (!err) {
		args->status = job->status;
		args->busy_ns = job->busy_ns;
		if (xa_cmpxchg(&client->jobs, args->handle, job, NULL, 0) == job)
			npusim_job_put(job);
	}
	npusim_job_put(job);
	return err;
}

static void show_fdinfo(struct seq_file *out, struct file *filp)
{
	struct drm_file *file = filp->private_data;
	struct npusim_client *client = file->driver_priv;
	struct npusim_engine *engine;

	seq_printf(out, "drm-driver:\t%s\n", NPUSIM_DRIVER_NAME);
	seq_printf(out, "drm-client-id:\t%llu\n", client->id);
	npusim_for_each_engine(engine, to_npusim(file->minor->dev))
		seq_printf(out, "drm-engine-%s:\t%lld ns\n", engine->name,
			   atomic64_read(&client->busy_ns[engine->index]));
}

#define NPUSIM_IOCTL(name, handler)     \
	[_IOC_NR(NPUSIM_IOCTL_##name) - \
		DRM_COMMAND_BASE] = { NPUSIM_IOCTL_##name, DRM_RENDER_ALLOW, handler, #name }

static const struct drm_ioctl_desc ioctls[] = {
	NPUSIM_IOCTL(INFO, info_ioctl),
	NPUSIM_IOCTL(SUBMIT, submit_ioctl),
	NPUSIM_IOCTL(WAIT, wait_ioctl),
	NPUSIM_IOCTL(SUBMIT_NAMED, submit_named_ioctl),
};

static const struct file_operations fops = { .owner = THIS_MODULE,
					     .open = drm_open,
					     .release = drm_release,
					     .unlocked_ioctl = drm_ioctl,
					     .compat_ioctl = drm_compat_ioctl,
					     .show_fdinfo = show_fdinfo,
					     COMPAT_DRM_FOPS_FIELDS };

const struct drm_driver npusim_drm_driver = { .driver_features = DRIVER_RENDER,
					      .name = NPUSIM_DRIVER_NAME,
					      .desc = "Simulated NPU",
					      .major = 1,
					      .open = open_client,
					      .postclose = close_client,
					      .ioctls = ioctls,
					      .num_ioctls = ARRAY_SIZE(ioctls),
					      .fops = &fops,
					      COMPAT_DRM_DRIVER_FIELDS };
