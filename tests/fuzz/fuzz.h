/* SPDX-License-Identifier: MIT */
/* What the targets share. Each takes any bytes, and asserts what must hold for all. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef void fuzz_fn(const uint8_t *data, size_t size);

fuzz_fn fuzz_attributes, fuzz_cgroup, fuzz_escape, fuzz_fdinfo, fuzz_formula, fuzz_maps,
	fuzz_metrics, fuzz_netlink, fuzz_nvtx, fuzz_policy, fuzz_recording, fuzz_ring, fuzz_sysfs,
	fuzz_words;

/* A copy up to the first NUL, to be freed, with no byte to spare. */
char *fuzz_text(const uint8_t *data, size_t size);

/* A stream whose ->text is there, to be freed, once it is closed. */
struct capture {
	FILE *file;
	char *text;
	size_t size;
};

FILE *capture_open(struct capture *capture);
char *capture_close(struct capture *capture);

/* By the C library's decoder. */
bool is_utf8(const char *text);

#endif /* TESTS_FUZZ_H */
