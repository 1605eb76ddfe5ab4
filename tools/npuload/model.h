/* SPDX-License-Identifier: MIT */
#ifndef NPULOAD_MODEL_H
#define NPULOAD_MODEL_H

#include <npusim.h>

/* One job. */
struct layer {
	const char *name;
	unsigned int nr_ops;
	struct npusim_op ops[3];
};

extern const struct layer model_layers[];
extern const unsigned int model_nr_layers;

#endif /* NPULOAD_MODEL_H */
