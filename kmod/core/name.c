// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names that are too long for a job. Hooks cannot allocate, so the job keeps only a short form,
 * and the whole name goes to its listeners while the driver's string is still there.
 */
#include <linux/siphash.h>

#include "core/listener.h"
#include "core/name.h"

/* A tilde, and the hash in hexadecimal. */
#define HASH_DIGITS 12
#define MARK_LENGTH (1 + HASH_DIGITS)

/* How much of a longer @name fits in @size with the mark and a NUL, in whole UTF-8 characters. */
static size_t start_length(const char *name, size_t size)
{
	size_t length = size - MARK_LENGTH - 1;
	int i;

	for (i = 0; i < 3 && (name[length] & 0xc0) == 0x80; i++)
		length--;
	return length;
}

void npu_name_shorten(char to[NPU_PMU_JOB_NAME_SIZE], const char *name)
{
	/* No secret: recordings from different machines are compared by these names. */
	static const siphash_key_t key;
	size_t length = start_length(name, NPU_PMU_JOB_NAME_SIZE);
	u64 hash = siphash(name, strlen(name), &key);

	memset(to + length, 0, NPU_PMU_JOB_NAME_SIZE - length);
	memcpy(to, name, length);
	snprintf(to + length, MARK_LENGTH + 1, "~%0*llx", HASH_DIGITS,
		 hash >> (64 - 4 * HASH_DIGITS));
}

/* Under RCU. The job may have been aborted since it was submitted. */
void npu_name_tell_listeners(const struct npu_pmu_job *job, const char *name)
{
	const siphash_key_t context = { { job->context_id } };
	struct npu_name whole = {
		.text = name,
		.length = strnlen(name, NPU_PMU_WHOLE_NAME_SIZE),
		.mark = "",
		.key = siphash(job->name, sizeof(job->name), &context),
	};
	struct npu_device *dev = job->engine->dev;
	struct npu_listener *listener;
	const struct npu_seat *seat;
	unsigned int nr_plain = 0;
	unsigned long flags;

	if (whole.length == NPU_PMU_WHOLE_NAME_SIZE) {
		whole.length = start_length(name, NPU_PMU_WHOLE_NAME_SIZE);
		whole.mark = job->name + strlen(job->name) - MARK_LENGTH;
	}

	flags = npu_device_lock(dev);
	if (job->device && job->context) {
		npu_for_each_seat(seat, dev, job->context) {
			listener = seat->listener;
			if (listener->viewer->privileged)
				listener->ops->job_named(listener, job, &whole);
			else if (nr_plain < NPU_MAX_PLAIN_COPIES)
				nr_plain += listener->ops->job_named(listener, job, &whole);
		}
	}
	npu_device_unlock(dev, flags);
}
