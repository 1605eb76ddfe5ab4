// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "range_stack.h"

#define MAX_DEPTH 64
/* Ends a name that was cut, and stands for the ranges that were left out. */
#define CUT "..."

struct range {
	uint64_t key;
	bool for_workers;
	char name[NPUPMU_RANGE_NAME_SIZE];
};

static void copy_name(char to[NPUPMU_RANGE_NAME_SIZE], const char *name)
{
	size_t length = strnlen(name, NPUPMU_RANGE_NAME_SIZE);
	int i;

	if (length < NPUPMU_RANGE_NAME_SIZE) {
		stpcpy(to, name);
		return;
	}

	/* Not within a UTF-8 character. */
	length -= sizeof(CUT);
	for (i = 0; i < 3 && (name[length] & 0xc0) == 0x80; i++)
		length--;
	memcpy(mempcpy(to, name, length), CUT, sizeof(CUT));
}

static int count_key(const struct range_stack *stack, uint64_t key)
{
	unsigned int i, count = key == stack->excess_key ? stack->excess : 0;

	for (i = 0; i < stack->depth; i++)
		count += stack->ranges[i].key == key;
	return count & INT32_MAX;
}

static bool innermost_is_excess(const struct range_stack *stack, uint64_t key)
{
	return stack->excess && key == stack->excess_key;
}

int range_stack_add(struct range_stack *stack, uint64_t key, const char *name, bool for_workers)
{
	int level = count_key(stack, key);
	struct range *range;

	if (!stack->ranges) {
		int saved_errno = errno;

		stack->ranges = malloc(MAX_DEPTH * sizeof(*range));
		errno = saved_errno;
	}
	if (!stack->ranges || stack->depth == MAX_DEPTH || innermost_is_excess(stack, key)) {
		stack->excess++;
		stack->excess_key = key;
		return level;
	}

	range = &stack->ranges[stack->depth++];
	range->key = key;
	range->for_workers = for_workers;
	copy_name(range->name, name);
	return level;
}

int range_stack_remove(struct range_stack *stack, uint64_t key)
{
	unsigned int after = stack->depth;

	while (after && stack->ranges[after - 1].key != key)
		after--;

	if (after && !innermost_is_excess(stack, key)) {
		if (after < stack->depth)
			memmove(&stack->ranges[after - 1], &stack->ranges[after],
				(stack->depth - after) * sizeof(struct range));
		stack->depth--;
	} else if (stack->excess) {
		stack->excess--;
	} else {
		return -ENOENT;
	}
	return count_key(stack, key);
}

void range_stack_clear(struct range_stack *stack)
{
	free(stack->ranges);
	*stack = (struct range_stack){};
}

bool range_stack_for_workers(const struct range_stack *stack)
{
	unsigned int i;

	for (i = 0; i < stack->depth; i++)
		if (stack->ranges[i].for_workers)
			return true;
	return false;
}

size_t range_stack_names(const struct range_stack *stack, char names[NPU_PMU_MAX_RANGES_SIZE])
{
	const char *limit = names + NPU_PMU_MAX_RANGES_SIZE - sizeof(CUT);
	char *end = names;
	unsigned int i;

	for (i = 0; i < stack->depth; i++) {
		size_t size = strlen(stack->ranges[i].name) + 1;

		if (size > (size_t)(limit - end))
			break;
		end = mempcpy(end, stack->ranges[i].name, size);
	}
	if (i < stack->depth || stack->excess)
		end = mempcpy(end, CUT, sizeof(CUT));
	return end - names;
}
