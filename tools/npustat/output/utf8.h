/* SPDX-License-Identifier: MIT */
/* UTF-8, whatever the locale is. */
#ifndef NPUSTAT_OUTPUT_UTF8_H
#define NPUSTAT_OUTPUT_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* Stores the first character and returns its bytes, or 0 if it is malformed. */
size_t utf8_decode(const char *text, uint32_t *code);
/* Writes malformed bytes as \xNN, so @to needs four times the room. Returns the length. */
size_t utf8_mend(char *to, const char *text);

#endif /* NPUSTAT_OUTPUT_UTF8_H */
