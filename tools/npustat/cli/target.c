// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "commands.h"
#include "escape.h"
#include "target.h"
#include "top/data/memory.h"
#include "words.h"

bool target_open(struct target *target, char **command, pid_t pid, const sigset_t *mask)
{
	*target = (struct target){ .command = command, .fd = -1 };
	if (command) {
		if (!keeper_start(&target->keeper, command, mask))
			return complain(false, "cannot start a process: %m");
		target->fd = target->keeper.fd;
	} else if (pid) {
		target->fd = pidfd_open(pid, 0);
		if (target->fd < 0)
			return complain(false, "cannot follow process %d: %m", pid);
	}
	return true;
}

int target_open_cgroup(const char *path)
{
	/* The last is where a system that also has version 1 mounts it. */
	static const char *const mounts[] = { "", CGROUP_MOUNT "/", CGROUP_MOUNT "/unified/" };
	struct statfs status;
	int error = ENOENT;
	size_t i;

	for (i = 0; *path && i < ARRAY_SIZE(mounts); i++) {
		char *full = format("%s%s", mounts[i], path);
		int fd = open(full, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0 && errno != ENOENT)
			error = errno;
		free(full);
		if (fd < 0)
			continue;
		if (!fstatfs(fd, &status) && status.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close(fd);
	}
	return complain(-1, "cannot open the cgroup %s: %s", path,
			error == ENOENT ? "cgroup v2 has no such directory" : strerror(error));
}

void target_release(struct target *target)
{
	if (target->command)
		keeper_release(&target->keeper);
}

bool target_take_signal(struct target *target, int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info))
		return false;
	/* What the terminal sends reaches the command by itself. */
	if (target->command && info.ssi_code != SI_KERNEL)
		keeper_signal(&target->keeper, (int)info.ssi_signo);
	return true;
}

bool target_outcome(struct target *target, struct keeper_news *news)
{
	*news = (struct keeper_news){};
	if (!target->command)
		return true;
	if (!keeper_read(&target->keeper, news))
		return complain(false, "the process that ran the command was killed");
	if (news->error)
		print_complaint("cannot run %s: %s", target->command[0], strerror(news->error));
	return true;
}

void target_close(struct target *target)
{
	if (target->fd < 0)
		return;
	if (target->command)
		keeper_end(&target->keeper);
	else
		close(target->fd);
}
