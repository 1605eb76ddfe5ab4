// SPDX-License-Identifier: MIT
/* Who a PID is. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* What follows @key on the line that starts with it, or NULL. Cuts @text up. */
static const char *find_line(char *text, const char *key)
{
	const char *line;

	while ((line = strsep(&text, "\n")))
		if (after(line, key))
			return after(line, key);
	return NULL;
}

void process_read(const struct machine *machine, uint32_t pid, struct process *process)
{
	struct npupmu_owner *owner = &process->owner;
	struct stat status;
	const char *value;
	char text[4096];
	uint64_t uid;

	*process = (struct process){ .owner = { .valid = NPUPMU_HAS_PID, .pid = pid } };
	read_text(PATH("%s/%u/comm", machine->proc, pid), owner->command, sizeof(owner->command));

	read_text(PATH("%s/%u/status", machine->proc, pid), text, sizeof(text));
	value = find_line(text, "Uid:\t");
	if (value && take_number(&value, &uid) && uid <= UINT32_MAX) {
		owner->valid |= NPUPMU_HAS_UID;
		owner->uid = uid;
	}

	read_text(PATH("%s/%u/cgroup", machine->proc, pid), text, sizeof(text));
	value = find_line(text, "0::");
	if (!value || *value != '/' || strlen(value) >= sizeof(process->cgroup))
		return;
	memcpy(process->cgroup, value, strlen(value) + 1);
	/* A cgroup's id is its folder's inode. One outside our namespace has no folder here. */
	if (!after(value, "/..") && !stat(PATH("%s/fs/cgroup%s", machine->sys, value), &status)) {
		owner->valid |= NPUPMU_HAS_CGROUP_ID;
		owner->cgroup_id = status.st_ino;
	}
}

bool pids_are_ours(const struct machine *machine)
{
	char name[16];
	uint64_t pid;

	return !read_link_name(PATH("%s/self", machine->proc), name, sizeof(name)) ||
	       (is_numbered(name, "", &pid) && pid == (uint64_t)getpid());
}

/* A /proc that is not ours is taken to be the host's. */
bool pids_are_global(const struct machine *machine)
{
	struct stat status;

	return !pids_are_ours(machine) || stat(PATH("%s/self/ns/pid", machine->proc), &status) ||
	       status.st_ino == INITIAL_PID_NAMESPACE;
}
