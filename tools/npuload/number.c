// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "number.h"

uint64_t parse_number(const char *what, const char *text, uint64_t min, uint64_t max)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < min || value > max)
		errx(EXIT_USAGE,
		     "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
		     min, max, text);
	return value;
}
