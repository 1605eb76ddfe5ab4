// SPDX-License-Identifier: MIT
/* /proc/PID/maps. */
#include "fuzz.h"
#include "record/space.h"
#include "wraps.h"

static FILE *maps;

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return strcmp(path, "/proc/0/maps") ? __real_fopen(path, mode) : maps;
}

void fuzz_maps(const uint8_t *data, size_t size)
{
	struct space space = {};
	size_t i;

	maps = fmemopen((void *)data, size, "r");
	space_read_proc(&space, 0);
	for (i = 0; i < space.fresh.count; i++) {
		const char *path = space.fresh.items[i].mapping.path;

		assert(*path == '/' && !strchr(path, '\n'));
		assert(memmem(data, size, path, strlen(path)));
	}
	space_free(&space);
}
