// SPDX-License-Identifier: MIT
/* The file that is recorded to, and the one that had its name. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "escape.h"
#include "output/file.h"
#include "record.h"
#include "recording/recording.h"
#include "top/data/memory.h"

/* A recording without a job is smaller than this, unless it ran for very long. */
#define SMALL_SIZE (1 << 20)

/* FILE.old gets a name of its own, until it is known whether there is a recording to keep. */
static bool park_oldest(struct record_output *output, const char *old_path)
{
	char *parked = format("%s.XXXXXX", old_path);
	int fd = mkostemp(parked, O_CLOEXEC);

	if (fd >= 0 && !rename(old_path, parked))
		output->oldest_path = parked;
	else
		print_complaint("cannot move %s: %m", old_path);
	if (fd >= 0)
		close(fd);
	if (output->oldest_path)
		return true;
	if (fd >= 0)
		unlink(parked);
	free(parked);
	return false;
}

static int set_aside(struct record_output *output, const char *path)
{
	char *old_path = format("%s.old", path);
	struct stat info;

	output->old_path = old_path;
	if (!lstat(old_path, &info) &&
	    (output_is_spared(old_path) || !park_oldest(output, old_path)))
		return RECORD_EXIT_FAILURE;
	if (rename(path, old_path))
		return complain(RECORD_EXIT_FAILURE, "cannot move %s to %s: %m", path, old_path);
	output->moved = true;
	return 0;
}

int record_output_open(struct record_output *output, const char *path)
{
	static const struct stat private = { .st_mode = 0600 };
	struct stat info;
	bool exists = !lstat(path, &info);

	output->fd = -1;
	if (output_is_spared(path))
		return RECORD_EXIT_FAILURE;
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
	if (exists && !output_restrict(output->fd, &private))
		return complain(RECORD_EXIT_FAILURE, "cannot make %s private: %m", path);
	return 0;
}

static bool has_no_job(const char *path)
{
	struct recording_status status;
	struct recording *recording;
	struct stat info;
	bool empty;

	if (stat(path, &info) || info.st_size > SMALL_SIZE)
		return false;
	recording = recording_open(path, &status);
	empty = recording && status.state == RECORDING_COMPLETE &&
		!recording_summary(recording)->jobs && !recording_summary(recording)->lost.jobs;
	recording_close(recording);
	return empty;
}

static void put_back(const struct record_output *output, const char *path)
{
	if (output->created)
		unlink(path);
	if (output->moved && rename(output->old_path, path)) {
		print_complaint("cannot move %s back: %m", output->old_path);
		return;
	}
	if (output->moved)
		print_complaint("nothing was recorded, so the earlier %s stays", path);
	if (output->oldest_path)
		rename(output->oldest_path, output->old_path);
}

static void drop_one(const struct record_output *output, const char *path)
{
	if (output->oldest_path && has_no_job(output->old_path)) {
		rename(output->oldest_path, output->old_path);
		return;
	}
	if (output->oldest_path)
		unlink(output->oldest_path);
	print_complaint("the earlier %s is now %s%s", path, output->old_path,
			output->oldest_path ? ", in place of the one before" : "");
}

int record_output_close(struct record_output *output, const char *path, enum record_outcome outcome)
{
	int status = 0;

	if (output->fd >= 0 && close(output->fd))
		status = complain(RECORD_EXIT_FAILURE, "cannot write %s: %m", path);
	/* A command that failed before its first job is not worth an earlier recording. */
	if (outcome == RECORD_NOT_STARTED ||
	    (outcome == RECORD_FAILED && output->oldest_path && has_no_job(path)))
		put_back(output, path);
	else if (output->moved)
		drop_one(output, path);
	free(output->old_path);
	free(output->oldest_path);
	return status;
}
