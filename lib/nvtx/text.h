/* SPDX-License-Identifier: MIT */
/* NVTX's strings. */
#ifndef LIB_NVTX_TEXT_H
#define LIB_NVTX_TEXT_H

#include <stddef.h>

#include <npupmu.h>

/* More than a range's name holds, so that it is libnpupmu that cuts one, and shows it. */
#define TEXT_SIZE (NPUPMU_RANGE_NAME_SIZE + 8)

/* Converts to UTF-8, whatever the locale, and returns @buffer. @wide may be NULL. */
const char *text_from_wide(char buffer[TEXT_SIZE], const wchar_t *wide);

/* The one lasting copy of @text, or NULL if that is NULL or there is no memory. Takes no lock. */
const char *text_intern(const char *text);

#endif /* LIB_NVTX_TEXT_H */
