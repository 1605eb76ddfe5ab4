/* SPDX-License-Identifier: MIT */
/* The parts of the page's data. Each writes one JSON value of bounded size. */
#ifndef NPUSTAT_HTML_DATA_H
#define NPUSTAT_HTML_DATA_H

#include <stdio.h>

#include "report/summary.h"

/* The bytes kept of one name. */
#define PAGE_MAX_TEXT 200

void page_summary(const struct summary *summary, const struct metrics *metrics, FILE *out);
void page_timeline(struct recording *recording, FILE *out);
void page_flame(struct recording *recording, FILE *out);

/* A JSON string, cut to PAGE_MAX_TEXT. */
void page_text(FILE *out, const char *text);
/* Null unless it is finite. */
void page_real(FILE *out, double value);

#endif /* NPUSTAT_HTML_DATA_H */
