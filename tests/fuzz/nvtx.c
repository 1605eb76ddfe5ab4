// SPDX-License-Identifier: MIT
/* NVTX's strings, wide and narrow, on their way to the list of names that the kernel gets. */
#include <wchar.h>

#include "fuzz.h"
#include "nvtx/text.h"
#include "range_stack.h"

/* Interned strings are never freed. */
#define MAX_INTERNED 2

static void check_wide(const wchar_t *wide)
{
	char text[TEXT_SIZE], expected[TEXT_SIZE] = {};

	text_from_wide(text, wide);
	assert(is_utf8(text));
	/* A name that is cut here must be long enough for the library to mark it so. */
	if (wcstombs(expected, wide, sizeof(expected) - 1) != (size_t)-1 && is_utf8(expected))
		assert(!strncmp(text, expected, NPUPMU_RANGE_NAME_SIZE));
}

/* Each line opens a range, and an empty one ends the latest. */
static void check_names(char *lines)
{
	char names[NPU_PMU_MAX_RANGES_SIZE];
	struct range_stack stack = {};
	bool valid = is_utf8(lines);
	const char *name;
	size_t size;

	while ((name = strsep(&lines, "\n"))) {
		if (*name)
			range_stack_add(&stack, 0, name, false);
		else
			range_stack_remove(&stack, 0);
	}
	size = range_stack_names(&stack, names);
	assert(size ? !names[size - 1] : range_stack_empty(&stack));
	for (name = names; name < names + size; name += strlen(name) + 1)
		assert(strlen(name) < NPUPMU_RANGE_NAME_SIZE && (!valid || is_utf8(name)));
	range_stack_clear(&stack);
}

void fuzz_nvtx(const uint8_t *data, size_t size)
{
	wchar_t *wide = calloc(size / sizeof(*wide) + 1, sizeof(*wide));
	char *text = fuzz_text(data, size);
	char *start = fuzz_text(data, size < MAX_INTERNED ? size : MAX_INTERNED);
	const char *interned = text_intern(start), *again = text_intern(start);

	assert(wide && interned == again && !strcmp(interned, start));
	check_wide(memcpy(wide, data, size - size % sizeof(*wide)));
	check_names(text);
	free(start);
	free(text);
	free(wide);
}
