/* SPDX-License-Identifier: MIT */
#ifndef DRVLOAD_DRIVER_H
#define DRVLOAD_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

/* An open node, and what its jobs share. */
struct client {
	int fd;
	/* lima's, plus one. */
	uint32_t context;
	uint32_t perfmon;
	/* On v3d: a compute dispatch, or a bin list before the render list. */
	bool compute, bin;
};

/* The least that a driver accepts as a job. Each job writes to a buffer, by which it is awaited. */
struct driver {
	const char *name;
	uint64_t max_cycles;
	uint32_t (*make_buffer)(struct client *client);
	/* A job of no cycles never ends. */
	void (*submit)(const struct client *client, uint32_t buffer, uint64_t cycles);
	void (*wait)(const struct client *client, uint32_t buffer);
	/* Optional: a perfmon that counts the jobs' active cycles. */
	void (*open_perfmon)(struct client *client);
	uint64_t (*read_perfmon)(const struct client *client);
};

/* Ends with an empty entry. All of the functions exit if they fail. */
extern const struct driver drivers[];

int open_node(const struct driver *driver);

#endif /* DRVLOAD_DRIVER_H */
