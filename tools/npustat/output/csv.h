/* SPDX-License-Identifier: MIT */
/* CSV in valid UTF-8, a record a line. An unknown value is an empty field. */
#ifndef NPUSTAT_OUTPUT_CSV_H
#define NPUSTAT_OUTPUT_CSV_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct csv {
	FILE *out;
	bool in_record;
};

/*
 * Controls and malformed bytes become \xNN. What a spreadsheet would take for a formula
 * gets a ' before it. @text may be NULL.
 */
void csv_text(struct csv *csv, const char *text);
/* Empty unless it is finite. */
void csv_real(struct csv *csv, double value);
void csv_whole(struct csv *csv, bool known, uint64_t value);
void csv_end_record(struct csv *csv);

#endif /* NPUSTAT_OUTPUT_CSV_H */
