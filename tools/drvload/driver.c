// SPDX-License-Identifier: MIT
/* Each driver's own ioctls. job.h says how a job tells the emulated device its length. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <drm/ethosu_accel.h>
#include <drm/etnaviv_drm.h>
#include <drm/lima_drm.h>
#include <drm/panfrost_drm.h>
#include <drm/rocket_accel.h>
#include <drm/v3d_drm.h>

#include "driver.h"
#include "job.h"

#define BUFFER_SIZE 4096
#define FOREVER	    INT64_MAX

#define CALL(client, request, type, ...)                                        \
	((struct drm_##type *)call((client)->fd, DRM_IOCTL_##request, #request, \
				   &(struct drm_##type){ __VA_ARGS__ }))

static void *call(int fd, unsigned long request, const char *name, void *arguments)
{
	while (ioctl(fd, request, arguments))
		if (errno != EINTR)
			err(EXIT_FAILURE, "%s", name);
	return arguments;
}

static uint32_t ethosu_buffer(struct client *client)
{
	return CALL(client, ETHOSU_BO_CREATE, ethosu_bo_create, .size = BUFFER_SIZE)->handle;
}

static void ethosu_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	/* A DMA of 16 bytes within region 0, which makes that an output to wait for. */
	uint32_t stream[1024] = {
		BOARD_ETHOSU_USER_WORD,
		cycles,
		BOARD_ETHOSU_USER_WORD,
		cycles >> 32,
		0x130,
		0x131,
		0x4030,
		0,
		0x4031,
		16,
		0x4032,
		16,
		0x10,
	};
	struct drm_ethosu_job job = { .region_bo_handles = { buffer } };

	/* The driver watches the position in the stream, so it is long. Its last word stops it. */
	for (size_t i = 13; i < 1023; i++)
		stream[i] = 0x130;
	job.cmd_bo = CALL(client, ETHOSU_CMDSTREAM_BO_CREATE, ethosu_cmdstream_bo_create,
			  .size = sizeof(stream), .data = (uintptr_t)stream)
			     ->handle;
	CALL(client, ETHOSU_SUBMIT, ethosu_submit, (uintptr_t)&job, 1, client->perfmon);
	CALL(client, GEM_CLOSE, gem_close, .handle = job.cmd_bo);
}

static void ethosu_wait(const struct client *client, uint32_t buffer)
{
	CALL(client, ETHOSU_BO_WAIT, ethosu_bo_wait, .handle = buffer, .timeout_ns = FOREVER);
}

static void ethosu_open_perfmon(struct client *client)
{
	client->perfmon = CALL(client, ETHOSU_PERFMON_CREATE, ethosu_perfmon_create, .ncounters = 1,
			       .counters = { 0x23 })
				  ->id;
}

static uint64_t ethosu_read_perfmon(const struct client *client)
{
	uint64_t values[2] = {};

	CALL(client, ETHOSU_PERFMON_GET_VALUES, ethosu_perfmon_get_values, client->perfmon, 0,
	     (uintptr_t)values);
	return values[0];
}

static uint32_t v3d_buffer(struct client *client)
{
	return CALL(client, V3D_CREATE_BO, v3d_create_bo, .size = BUFFER_SIZE)->handle;
}

static void v3d_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	uint32_t high = cycles >> 32 << 12 | BOARD_JOB_MARK, low = cycles, groups = 1 << 16;

	if (client->compute)
		CALL(client, V3D_SUBMIT_CSD, v3d_submit_csd,
		     .cfg = { groups, groups, groups, 0, 0, high, low },
		     .bo_handles = (uintptr_t)&buffer, .bo_handle_count = 1,
		     .perfmon_id = client->perfmon);
	else
		CALL(client, V3D_SUBMIT_CL, v3d_submit_cl, .bcl_start = client->bin ? high : 0,
		     .bcl_end = client->bin ? low : 0, .rcl_start = high, .rcl_end = low,
		     .bo_handles = (uintptr_t)&buffer, .bo_handle_count = 1,
		     .perfmon_id = client->perfmon);
}

static void v3d_wait(const struct client *client, uint32_t buffer)
{
	CALL(client, V3D_WAIT_BO, v3d_wait_bo, .handle = buffer, .timeout_ns = FOREVER);
}

/* Two counters, of the cycles in which a render list runs. */
static void v3d_open_perfmon(struct client *client)
{
	uint64_t ident = CALL(client, V3D_GET_PARAM, v3d_get_param,
			      .param = DRM_V3D_PARAM_V3D_HUB_IDENT1)
				 ->value;
	uint8_t event = (ident & 0xf) == 7 ? 3 : 29;

	client->perfmon = CALL(client, V3D_PERFMON_CREATE, v3d_perfmon_create, .ncounters = 2,
			       .counters = { event, event })
				  ->id;
}

static uint64_t v3d_read_perfmon(const struct client *client)
{
	uint64_t values[2] = {};

	CALL(client, V3D_PERFMON_GET_VALUES, v3d_perfmon_get_values, client->perfmon, 0,
	     (uintptr_t)values);
	return values[0];
}

static uint32_t rocket_buffer(struct client *client)
{
	return CALL(client, ROCKET_CREATE_BO, rocket_create_bo, .size = BUFFER_SIZE)->handle;
}

static void rocket_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	struct drm_rocket_task task = { .regcmd = cycles,
					.regcmd_count = 2 * (BOARD_JOB_MARK + 1) };
	struct drm_rocket_job job = {
		.tasks = (uintptr_t)&task,
		.task_count = 1,
		.task_struct_size = sizeof(task),
		.out_bo_handles = (uintptr_t)&buffer,
		.out_bo_handle_count = 1,
	};

	CALL(client, ROCKET_SUBMIT, rocket_submit, (uintptr_t)&job, 1, sizeof(job), 0);
}

static void rocket_wait(const struct client *client, uint32_t buffer)
{
	CALL(client, ROCKET_PREP_BO, rocket_prep_bo, .handle = buffer, .timeout_ns = FOREVER);
}

static uint32_t panfrost_buffer(struct client *client)
{
	return CALL(client, PANFROST_CREATE_BO, panfrost_create_bo, .size = BUFFER_SIZE)->handle;
}

static void panfrost_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	CALL(client, PANFROST_SUBMIT, panfrost_submit,
	     .jc = (uint64_t)BOARD_JOB_MARK << 48 | cycles, .bo_handles = (uintptr_t)&buffer,
	     .bo_handle_count = 1);
}

static void panfrost_wait(const struct client *client, uint32_t buffer)
{
	CALL(client, PANFROST_WAIT_BO, panfrost_wait_bo, .handle = buffer, .timeout_ns = FOREVER);
}

static uint32_t etnaviv_buffer(struct client *client)
{
	return CALL(client, ETNAVIV_GEM_NEW, etnaviv_gem_new, .size = BUFFER_SIZE,
		    .flags = ETNA_BO_WC)
		->handle;
}

static void etnaviv_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	struct drm_etnaviv_gem_submit_bo output = { ETNA_SUBMIT_BO_WRITE, buffer, 0 };
	uint32_t nop[] = { 3 << 27 | BOARD_JOB_MARK, cycles };

	CALL(client, ETNAVIV_GEM_SUBMIT, etnaviv_gem_submit, .exec_state = ETNA_PIPE_3D,
	     .nr_bos = 1, .bos = (uintptr_t)&output, .stream = (uintptr_t)nop,
	     .stream_size = sizeof(nop));
}

static void etnaviv_wait(const struct client *client, uint32_t buffer)
{
	/* The driver keeps the jiffies that are left in an int, so this is only 11 days from boot. */
	CALL(client, ETNAVIV_GEM_CPU_PREP, etnaviv_gem_cpu_prep, .handle = buffer,
	     .op = ETNA_PREP_READ, .timeout.tv_sec = 1000000);
	CALL(client, ETNAVIV_GEM_CPU_FINI, etnaviv_gem_cpu_fini, .handle = buffer);
}

static uint32_t lima_buffer(struct client *client)
{
	if (!client->context)
		client->context = CALL(client, LIMA_CTX_CREATE, lima_ctx_create, 0)->id + 1;
	return CALL(client, LIMA_GEM_CREATE, lima_gem_create, .size = BUFFER_SIZE)->handle;
}

static void lima_submit(const struct client *client, uint32_t buffer, uint64_t cycles)
{
	struct drm_lima_gp_frame frame = { { BOARD_JOB_MARK, BUFFER_SIZE, 0, 0, 0, cycles } };
	struct drm_lima_gem_submit_bo output = { buffer, LIMA_SUBMIT_BO_WRITE };

	CALL(client, LIMA_GEM_SUBMIT, lima_gem_submit, .ctx = client->context - 1,
	     .pipe = LIMA_PIPE_GP, .nr_bos = 1, .bos = (uintptr_t)&output,
	     .frame = (uintptr_t)&frame, .frame_size = sizeof(frame));
}

static void lima_wait(const struct client *client, uint32_t buffer)
{
	CALL(client, LIMA_GEM_WAIT, lima_gem_wait, buffer, LIMA_GEM_WAIT_READ, FOREVER);
}

const struct driver drivers[] = {
	{ "ethosu", 1ULL << 36, ethosu_buffer, ethosu_submit, ethosu_wait, ethosu_open_perfmon,
	  ethosu_read_perfmon },
	{ "v3d", 1ULL << 36, v3d_buffer, v3d_submit, v3d_wait, v3d_open_perfmon, v3d_read_perfmon },
	{ "rocket", UINT32_MAX, rocket_buffer, rocket_submit, rocket_wait, NULL, NULL },
	{ "panfrost", 1ULL << 36, panfrost_buffer, panfrost_submit, panfrost_wait, NULL, NULL },
	{ "etnaviv", UINT32_MAX, etnaviv_buffer, etnaviv_submit, etnaviv_wait, NULL, NULL },
	{ "lima", UINT32_MAX, lima_buffer, lima_submit, lima_wait, NULL, NULL },
	{},
};

int open_node(const struct driver *driver)
{
	struct client client = { .fd = -1 };
	glob_t nodes;

	glob("/dev/{accel/accel,dri/renderD}*", GLOB_BRACE, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc && client.fd < 0; i++) {
		char name[32] = "";

		client.fd = open(nodes.gl_pathv[i], O_RDWR | O_CLOEXEC);
		if (client.fd < 0)
			err(EXIT_FAILURE, "%s", nodes.gl_pathv[i]);
		CALL(&client, VERSION, version, .name_len = sizeof(name) - 1, .name = name);
		if (strcmp(name, driver->name)) {
			close(client.fd);
			client.fd = -1;
		}
	}
	globfree(&nodes);
	if (client.fd < 0)
		errx(EXIT_FAILURE, "%s has no device: boot with --driver %s", driver->name,
		     driver->name);
	return client.fd;
}
