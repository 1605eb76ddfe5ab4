/* SPDX-License-Identifier: MIT */
/* A client of the simulated NPU. Functions return a negative errno on failure. */
#ifndef NPULOAD_SIM_H
#define NPULOAD_SIM_H

#include <stdint.h>

#include <npusim.h>

/* Opens device @number, or with 0 the lowest-numbered one, or else any. Returns the descriptor. */
int sim_open(unsigned int number, struct npusim_info *info);
int sim_open_node(const char *path, struct npusim_info *info);

/* Returns the job's handle. @name is cut to fit. */
int sim_submit(int fd, unsigned int engine, const char *name, const struct npusim_op *ops,
	       unsigned int nr_ops);

/* Returns the job's status, and adds the time that it ran to @busy_ns unless that is NULL. */
int sim_wait(int fd, int handle, uint64_t *busy_ns);

#endif /* NPULOAD_SIM_H */
