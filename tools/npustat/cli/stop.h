/* SPDX-License-Identifier: MIT */
/* The signals that ask a command to stop, as something to poll for. */
#ifndef NPUSTAT_CLI_STOP_H
#define NPUSTAT_CLI_STOP_H

#include <signal.h>

/* Blocks them, and returns a signalfd, or -1 after complaining. @old may be NULL. */
int stop_signals_open(sigset_t *old);

#endif /* NPUSTAT_CLI_STOP_H */
