/* SPDX-License-Identifier: MIT */
/* What the commands' options share. Each function returns 0, or complains and returns EXIT_USAGE. */
#ifndef NPUSTAT_CLI_ARGS_H
#define NPUSTAT_CLI_ARGS_H

#include <stddef.h>
#include <stdint.h>

#define ARGS_MAX_EVENTS 512

/* What an option parser returns once it has printed the help. */
#define ARGS_HELPED (-1)

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

/* Distinct names, then NULL. */
struct event_names {
	const char *names[ARGS_MAX_EVENTS + 1];
	size_t count;
};

int args_number(const char *option, const char *text, uint64_t min, uint64_t max, uint64_t *value);
/*
 * A number from 0 up, which may end in @unit. A comma does for the point, as people in many
 * locales type it. @takes opens the complaint, and gives the range.
 */
int args_decimal(const char *takes, const char *text, const char *unit, double min, double max,
		 double *value);
/* For an option that holds one value, which is NULL or 0 so far. A second one is refused. */
int args_text(const char *option, const char *text, const char **value);
int args_pid(const char *text, uint64_t *pid);
int args_format(enum report_format *format, enum report_format wanted);
/* Keeps the pointer. */
int args_add_event(struct event_names *events, const char *name);
/* Splits "a,b" in place. Each is spelt as word_event() takes it. */
int args_events(struct event_names *events, char *list);
/* For what getopt_long() returned, given an option string that starts with ':'. */
int args_refuse(int option, char **argv);

#endif /* NPUSTAT_CLI_ARGS_H */
