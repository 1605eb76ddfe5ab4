// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roots.h"

static const char *root(const char *variable)
{
	const char *value = secure_getenv(variable);

	return value && *value ? value : NULL;
}

int roots_open(const struct npupmu_options *options, struct npupmu **npu)
{
	struct npupmu_options all = options ? *options : (struct npupmu_options){};
	const char *dev = root("NPUSTAT_DEV_ROOT");
	char node[PATH_MAX];

	all.size = sizeof(all);
	all.proc_root = all.proc_root ?: root("NPUSTAT_PROC_ROOT");
	all.sys_root = all.sys_root ?: root("NPUSTAT_SYS_ROOT");
	if (dev && !all.node) {
		snprintf(node, sizeof(node), "%s/npu_pmu", dev);
		all.node = node;
	}
	return npupmu_open(&all, npu);
}

const char *roots_own_proc(void)
{
	const char *proc = root("NPUSTAT_PROC_ROOT") ?: "/proc";
	char path[PATH_MAX], self[16] = "";

	snprintf(path, sizeof(path), "%s/self", proc);
	if (readlink(path, self, sizeof(self) - 1) > 0 && strtol(self, NULL, 10) != getpid())
		return "/proc";
	return proc;
}

pid_t roots_parent_of(const char *proc, pid_t pid)
{
	char path[PATH_MAX], line[256];
	pid_t parent = 0;
	FILE *status;

	snprintf(path, sizeof(path), "%s/%d/status", proc, pid);
	status = fopen(path, "re");
	if (!status)
		return 0;
	while (!parent && fgets(line, sizeof(line), status))
		if (!strncmp(line, "PPid:", 5))
			parent = strtol(line + 5, NULL, 10);
	fclose(status);
	return parent;
}
