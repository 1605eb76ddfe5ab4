// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sim.h"

/* Found through the driver, since opening a real GPU's node would wake it. */
#define NODES	   "/sys/bus/platform/drivers/" NPUSIM_DRIVER_NAME "*/*/drm/renderD*"
#define PMU_PREFIX "/sys/bus/event_source/devices/npu_dev_"

static int sim_ioctl(int fd, unsigned long request, void *args)
{
	while (ioctl(fd, request, args))
		if (errno != EINTR)
			return -errno;
	return 0;
}

int sim_open_node(const char *path, struct npusim_info *info)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	int err;

	if (fd < 0)
		return -errno;

	*info = (struct npusim_info){ .size = sizeof(*info) };
	err = sim_ioctl(fd, NPUSIM_IOCTL_INFO, info);
	if (err)
		close(fd);
	return err ? err : fd;
}

/* In a stock mode the simulator does not know its number, but its PMU names it or a core of it. */
static unsigned int observed_number(const char *sysfs_path)
{
	char node[PATH_MAX], hardware[PATH_MAX];
	unsigned int number = 0;
	size_t i, length;
	glob_t pmus;

	if (!realpath(sysfs_path, node) || glob(PMU_PREFIX "*/device_path", 0, NULL, &pmus))
		return 0;
	length = strstr(node, "/drm/") - node - strlen("/sys");

	for (i = 0; i < pmus.gl_pathc; i++) {
		FILE *file = fopen(pmus.gl_pathv[i], "re");

		if (!file)
			continue;
		if (fgets(hardware, sizeof(hardware), file) &&
		    !strncmp(hardware, node + strlen("/sys"), length) &&
		    strchr("/\n", hardware[length]))
			number = strtoul(pmus.gl_pathv[i] + strlen(PMU_PREFIX), NULL, 10);
		fclose(file);
	}
	globfree(&pmus);
	return number;
}

static int open_node(const char *sysfs_path, struct npusim_info *info)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/dev/dri%s", strrchr(sysfs_path, '/'));
	fd = sim_open_node(path, info);
	if (fd >= 0 && !info->number)
		info->number = observed_number(sysfs_path);
	return fd;
}

int sim_open(unsigned int number, struct npusim_info *info)
{
	struct npusim_info candidate = {};
	int best = -ENODEV;
	glob_t nodes;
	size_t i;

	if (glob(NODES, 0, NULL, &nodes))
		return -ENODEV;

	for (i = 0; i < nodes.gl_pathc; i++) {
		int fd = open_node(nodes.gl_pathv[i], &candidate);

		if (fd < 0) {
			if (best < 0 && fd == -EACCES)
				best = fd;
		} else if (number ? candidate.number == number :
				    best < 0 || candidate.number - 1 < info->number - 1) {
			if (best >= 0)
				close(best);
			best = fd;
			*info = candidate;
		} else {
			close(fd);
		}
	}
	globfree(&nodes);
	return best;
}

int sim_submit(int fd, unsigned int engine, const char *name, const struct npusim_op *ops,
	       unsigned int nr_ops)
{
	struct npusim_submit_named args = {
		.submit.size = sizeof(args.submit),
		.submit.engine = engine,
		.submit.ops = (uintptr_t)ops,
		.submit.nr_ops = nr_ops,
		.name = (uintptr_t)name,
		.name_length = strlen(name),
	};
	bool fits = args.name_length < sizeof(args.submit.name);
	int err;

	if (fits)
		memcpy(args.submit.name, name, args.name_length);
	err = sim_ioctl(fd, fits ? NPUSIM_IOCTL_SUBMIT : NPUSIM_IOCTL_SUBMIT_NAMED, &args);
	return err ? err : (int)args.submit.handle;
}

int sim_wait(int fd, int handle, uint64_t *busy_ns)
{
	struct npusim_wait args = { .size = sizeof(args), .handle = handle };
	int err = sim_ioctl(fd, NPUSIM_IOCTL_WAIT, &args);

	if (err)
		return err;
	if (busy_ns)
		*busy_ns += args.busy_ns;
	return args.status;
}
