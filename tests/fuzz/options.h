/* SPDX-License-Identifier: MIT */
/* What options.c and top.c share. */
#ifndef TESTS_FUZZ_OPTIONS_H
#define TESTS_FUZZ_OPTIONS_H

/* Goes before a parser, and accepted() after it. */
void begin_line(void);
/* Works digit by digit, and is exact up to 2^64. NAN unless it is a decimal number. */
long double decimal(const char *text);

void check_top(int argc, char **argv);
void check_delay(char *text);

#endif /* TESTS_FUZZ_OPTIONS_H */
