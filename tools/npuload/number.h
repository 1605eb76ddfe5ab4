/* SPDX-License-Identifier: MIT */
#ifndef NPULOAD_NUMBER_H
#define NPULOAD_NUMBER_H

#include <stdint.h>

#define EXIT_USAGE 2

/* Exits with a message about @what unless @text is a whole number in that range. */
uint64_t parse_number(const char *what, const char *text, uint64_t min, uint64_t max);

#endif /* NPULOAD_NUMBER_H */
