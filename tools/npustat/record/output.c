// SPDX-License-Identifier: MIT
/* The file that is recorded to, and the one that had its name. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "escape.h"
#include "record.h"
#include "top/data/memory.h"

static int set_aside(struct record_output *output, const char *path)
{
	char *old_path = format("%s.old", path);
	bool replaces = !access(old_path, F_OK);

	if (rename(path, old_path)) {
		print_complaint("cannot move %s to %s: %m", path, old_path);
		free(old_path);
		return RECORD_EXIT_FAILURE;
	}
	output->old_path = old_path;
	return complain(0, "the earlier %s is now %s%s", path, old_path,
			replaces ? ", in place of the one before" : "");
}

int record_output_open(struct record_output *output, const char *path)
{
	struct stat info;
	bool exists = !lstat(path, &info);

	output->fd = -1;
	if (exists && S_ISREG(info.st_mode)) {
		if (set_aside(output, path))
			return RECORD_EXIT_FAILURE;
		exists = false;
	}
	/* A link may be /dev/stdout or the like, which is not ours to move. */
	if (exists && !stat(path, &info) && S_ISREG(info.st_mode) && info.st_size)
		return complain(RECORD_EXIT_FAILURE,
				"%s is a link to a file that is not empty; name the file itself",
				path);

	output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (exists ? 0 : O_CREAT | O_EXCL),
			  0600);
	if (output->fd < 0)
		return complain(RECORD_EXIT_FAILURE, "cannot write %s: %m", path);
	output->created = !exists;
	return 0;
}

int record_output_close(struct record_output *output, const char *path, bool keep)
{
	int status = 0;

	if (output->fd >= 0 && close(output->fd))
		status = complain(RECORD_EXIT_FAILURE, "cannot write %s: %m", path);
	if (!keep && output->created)
		unlink(path);
	if (!keep && output->old_path && !rename(output->old_path, path))
		print_complaint("nothing was recorded, so the earlier %s is back", path);
	free(output->old_path);
	return status;
}
