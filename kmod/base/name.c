// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names that are too long for a job. Hooks cannot allocate, so the job keeps only a short form,
 * and the whole name goes to its listeners while the driver's string is still there.
 */
#include <linux/siphash.h>

#include "base/name.h"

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

/* For a name that was shortened to @shortened, in the context with that id. */
struct npu_name npu_name_whole(const char *name, const char *shortened, u64 context)
{
	const siphash_key_t key = { { context } };
	struct npu_name whole = {
		.text = name,
		.length = strnlen(name, NPU_PMU_WHOLE_NAME_SIZE),
		.mark = "",
		.key = siphash(shortened, NPU_PMU_JOB_NAME_SIZE, &key),
	};

	if (whole.length == NPU_PMU_WHOLE_NAME_SIZE) {
		whole.length = start_length(name, NPU_PMU_WHOLE_NAME_SIZE);
		whole.mark = shortened + strlen(shortened) - MARK_LENGTH;
	}
	return whole;
}

/* Devices' and engines' names reach policy files, metric labels and terminals. */
bool npu_name_is_plain(const char *name, size_t size)
{
	size_t len;

	if (!name)
		return false;
	len = strspn(name, NPU_PMU_NAME_CHARACTERS);
	return len && len < size && !name[len];
}
