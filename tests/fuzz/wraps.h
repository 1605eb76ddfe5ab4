/* SPDX-License-Identifier: MIT */
/* The calls that the linker diverts, so that a parser gets the input and touches nothing else. */
#ifndef TESTS_FUZZ_WRAPS_H
#define TESTS_FUZZ_WRAPS_H

#include <dirent.h>
#include <stdio.h>

#include "kernel/netlink.h"

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);
int __wrap_netlink_ask(struct npupmu *handle, const struct request *request, reply_fn *each,
		       void *data);
ssize_t __wrap_mnl_socket_sendto(const struct mnl_socket *socket, const void *request, size_t size);
struct passwd *__wrap_getpwnam(const char *name);
struct group *__wrap_getgrnam(const char *name);
int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, mode_t mode);
int __wrap_scandir(const char *path, struct dirent ***entries, void *filter, void *compare);

#endif /* TESTS_FUZZ_WRAPS_H */
