// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stands in for a driver that the bench cannot run, with the entry points and layouts that its
 * source has. "driver" is i915, adreno, panthor, ethosu (NXP's) or RKNPU; any other name is a
 * driver on the scheduler that nobody knows. A job sleeps, and then gives the figures that the
 * test asked for.
 */
#include <linux/delay.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "standin/device.h"

#define STANDIN_SYSTEM npuvm_standin
#define CREATE_TRACE_POINTS
#include "standin/trace.h"

#define MAX_JOBS 64

static unsigned int variant;
module_param(variant, uint, 0400);
MODULE_PARM_DESC(variant, "1: the driver's other version; 2, 3: unexpected layouts; 4: no fdinfo");

/* The one ioctl's argument. It has the size of rknpu's, and its fields where that has them. */
struct request {
	u32 rknpu_flags;
	/* They are submitted at once, and waited for. */
	u32 jobs;
	u32 sleep_us;
	/* Each job's; 0 where the driver would have none. */
	u32 gpu_ns;
	u32 cycles;
	/* i915's class, the status of NXP's answer, or a wrap of panthor's time. */
	u32 detail;
	s32 error;
	u32 unused[5];
	s64 rknpu_elapsed_ns;
	u32 rknpu_cores;
	u32 rest[11];
};

struct client {
	u64 id;
	struct drm_sched_entity entity;
	atomic64_t ns[2], cycles;
};

/* As both i915's request and msm's submit do, each begins with what its driver's is built on. */
struct run {
	struct dma_fence fence;
	struct work_struct work;
	struct request request;
	struct client *client;
	struct submit *submit;
	bool profiled;
};

struct submit {
	struct drm_sched_job base;
	struct run *run;
	struct completion freed;
};

struct nxp_message {
	int id;
	struct run *run;
};

static struct workqueue_struct *engine;
static struct drm_gpu_scheduler sched;
static DEFINE_SPINLOCK(fence_lock);
static unsigned int profiling;

static bool is(const char *name)
{
	return !strcmp(driver, name);
}

static const char *fence_name(struct dma_fence *fence)
{
	return dev_name(&hardware->dev);
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
};

static void send_answer(struct run *run)
{
	/* The early layout, the later one, or neither. The answer lies 12 bytes into a message. */
	u32 size = variant == 1 ? 112 : variant ? 72 : 64, status = size - 36, message[3 + 28] = {};
	u64 key = variant == 1 ? (unsigned long)run : run->fence.seqno;
	u8 *answer = (u8 *)&message[3];

	message[2] = size;
	memcpy(answer, &key, sizeof(key));
	memcpy(answer + status, &run->request.detail, sizeof(u32));
	answer[size - 12] = !!run->request.cycles;
	memcpy(answer + size - 8, &run->request.cycles, sizeof(u32));
	ethosu_inference_rsp(NULL, answer);
}

static void run_job(struct work_struct *work)
{
	struct run *run = container_of(work, struct run, work);
	const struct request *request = &run->request;
	u64 ns = request->gpu_ns;

	fsleep(request->sleep_us);
	if (is("i915"))
		atomic64_add(ns, &run->client->ns[request->detail & 1]);
	if (is("ethosu") && !request->error)
		send_answer(run);
	dma_fence_signal(&run->fence);

	if (is("adreno"))
		trace_msm_gpu_submit_retired(variant == 2 ? (void *)run : run->submit,
					     variant == 3 ? U64_MAX / 2 : ns,
					     ns ? div_u64(request->cycles * 1000ULL, ns) : 0,
					     !!request->error, 0);
	if (run->profiled) {
		atomic64_add(request->cycles, &run->client->cycles);
		atomic64_add(request->detail ? -ns : ns, &run->client->ns[0]);
	}
}

noinline __noclone int ethosu_rpmsg_inference(void *rpmsg, void *message)
{
	struct run *run = variant == 1 ? message : ((struct nxp_message *)message)->run;

	/* With any other error it is sent, and the firmware loses it. */
	if (run->request.error == -ENOMEM)
		return -ENOMEM;
	queue_work(engine, &run->work);
	return 0;
}

noinline __noclone void ethosu_inference_rsp(void *device, void *answer)
{
	barrier_data(answer);
}

noinline __noclone int rknpu_submit_ioctl(void *device, void *data)
{
	struct request __user *user = (struct request __force __user *)data;
	struct request copy, *request = variant == 1 ? &copy : data;

	if (variant == 1 && copy_from_user(&copy, user, sizeof(copy)))
		return -EFAULT;
	fsleep(request->sleep_us);
	if (!request->error && variant != 2)
		request->rknpu_elapsed_ns = request->gpu_ns;
	request->rknpu_cores = request->rknpu_cores ?: BIT(1);
	if (variant == 1 && copy_to_user(user, &copy, sizeof(copy)))
		return -EFAULT;
	return request->error;
}

static struct dma_fence *sched_run(struct drm_sched_job *job)
{
	struct run *run = container_of(job, struct submit, base)->run;

	queue_work(engine, &run->work);
	return dma_fence_get(&run->fence);
}

static void sched_free(struct drm_sched_job *job)
{
	drm_sched_job_cleanup(job);
	complete(&container_of(job, struct submit, base)->freed);
}

static const struct drm_sched_backend_ops sched_ops = {
	.run_job = sched_run,
	.free_job = sched_free,
};

static int push(struct run *run)
{
	struct submit *submit = kzalloc(sizeof(*submit), GFP_KERNEL);

	if (!submit ||
	    compat_drm_sched_job_init(&submit->base, &run->client->entity, run->client->id)) {
		kfree(submit);
		return -ENOMEM;
	}
	submit->run = run;
	run->submit = submit;
	init_completion(&submit->freed);
	drm_sched_job_arm(&submit->base);
	drm_sched_entity_push_job(&submit->base);
	return 0;
}

static int start(struct run *run)
{
	static atomic_t last_id;
	struct nxp_message message = { atomic_inc_return(&last_id), run };

	dma_fence_init(&run->fence, &fence_ops, &fence_lock, dma_fence_context_alloc(1),
		       message.id);
	INIT_WORK(&run->work, run_job);
	if (is("ethosu"))
		return ethosu_rpmsg_inference(NULL, variant == 1 ? (void *)run : &message);
	if (!is("i915"))
		return push(run);

	trace_i915_request_queue(variant == 2 ? (void *)&run->request : run, 0);
	queue_work(engine, &run->work);
	return 0;
}

static int run_jobs(struct client *client, const struct request *request)
{
	struct run *runs[MAX_JOBS];
	unsigned int i, count = 0;
	int err = 0;

	while (!err && count < min_t(u32, request->jobs, MAX_JOBS)) {
		runs[count] = kzalloc(sizeof(*runs[count]), GFP_KERNEL);
		if (!runs[count])
			break;
		runs[count]->request = *request;
		runs[count]->client = client;
		runs[count]->profiled = READ_ONCE(profiling) == 3;
		err = start(runs[count++]);
	}
	for (i = 0; i < count; i++) {
		if (runs[i]->submit)
			wait_for_completion(&runs[i]->submit->freed);
		flush_work(&runs[i]->work);
		kfree(runs[i]->submit);
		dma_fence_put(&runs[i]->fence);
	}
	return err;
}

static struct client *client_of(struct file *file)
{
	return ((struct drm_file *)file->private_data)->driver_priv;
}

static long standin_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct request request;

	if (_IOC_SIZE(command) != sizeof(request))
		return -ENOTTY;
	if (copy_from_user(&request, (void __user *)argument, sizeof(request)))
		return -EFAULT;
	if (is("RKNPU"))
		return rknpu_submit_ioctl(NULL, variant == 1 ? (void *)argument : &request);
	return run_jobs(client_of(file), &request);
}

static void standin_show_fdinfo(struct seq_file *out, struct file *file)
{
	struct client *client = client_of(file);

	if (variant == 4)
		return;
	seq_printf(out, "drm-driver:\t%s\ndrm-client-id:\t%llu\n", driver, client->id);
	if (is("i915") && variant != 3) {
		seq_printf(out, "drm-engine-render:\t%lld ns\n", atomic64_read(&client->ns[0]));
		seq_printf(out, "drm-engine-video:\t%lld ns\n", atomic64_read(&client->ns[1]));
		seq_puts(out, "drm-engine-capacity-video:\t2\n");
	} else if (READ_ONCE(profiling) == 3) {
		seq_printf(out, "drm-engine-panthor:\t%lld ns\n", atomic64_read(&client->ns[0]));
		seq_printf(out, "drm-cycles-panthor:\t%lld\n", atomic64_read(&client->cycles));
	}
}

static int open_client(struct drm_device *device, struct drm_file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);
	struct drm_gpu_scheduler *list = &sched;
	static atomic_t last_id;

	if (!client)
		return -ENOMEM;
	client->id = atomic_inc_return(&last_id);
	file->driver_priv = client;
	return drm_sched_entity_init(&client->entity, DRM_SCHED_PRIORITY_NORMAL, &list, 1, NULL);
}

static void close_client(struct drm_device *device, struct drm_file *file)
{
	struct client *client = file->driver_priv;

	drm_sched_entity_destroy(&client->entity);
	kfree(client);
}

/* clang-format off */
static const struct file_operations fops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = standin_ioctl,
	.show_fdinfo = standin_show_fdinfo,
	COMPAT_DRM_FOPS_FIELDS
};

/* clang-format on */

static ssize_t profiling_show(struct device *dev, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%u\n", profiling);
}

static ssize_t profiling_store(struct device *dev, struct device_attribute *attr, const char *text,
			       size_t size)
{
	return kstrtouint(text, 0, &profiling) ?: size;
}
static DEVICE_ATTR_RW(profiling);

static struct attribute *panthor_attrs[] = { &dev_attr_profiling.attr, NULL };
ATTRIBUTE_GROUPS(panthor);

static int standin_probe(struct platform_device *pdev)
{
	/* An unknown driver's other version hangs its node elsewhere, as rocket and etnaviv do. */
	bool apart = is("standin") && variant == 1;

	drm_driver.open = open_client;
	drm_driver.postclose = close_client;
	return compat_drm_sched_init(&sched, &sched_ops, 8, "queue", &pdev->dev) ?:
		       standin_add_node(apart ? &platform_bus : &pdev->dev, &fops);
}

static int __init standin_init(void)
{
	engine = alloc_ordered_workqueue("standin", 0);
	if (is("panthor") && !variant)
		platform_driver.driver.dev_groups = panthor_groups;
	return engine ? standin_register(standin_probe) : -ENOMEM;
}
module_init(standin_init);

static void __exit standin_exit(void)
{
	drm_sched_fini(&sched);
	standin_unregister();
	destroy_workqueue(engine);
	/* Fences are freed after a grace period. */
	rcu_barrier();
}
module_exit(standin_exit);

MODULE_DESCRIPTION("Stands in for drivers that the bench cannot run");
MODULE_LICENSE("GPL");
