// SPDX-License-Identifier: MIT
/* A small image classifier. Convolutions appear as the matrix products that they lower to. */
#include "model.h"

/* clang-format off */
#define GEMM(m, n, k)	{ .type = NPUSIM_OP_GEMM, .args = { m, n, k } }
#define VECTOR(n)	{ .type = NPUSIM_OP_VECTOR, .args = { n } }
#define COPY(n)		{ .type = NPUSIM_OP_COPY, .args = { n } }

const struct layer model_layers[] = {
	{ "stem",	3, { COPY(1806336), GEMM(12544, 64, 147), VECTOR(802816) } },
	{ "conv1",	2, { GEMM(3136, 128, 576), VECTOR(401408) } },
	{ "pointwise",	2, { GEMM(12544, 256, 16), VECTOR(3211264) } },
	{ "conv2",	2, { GEMM(784, 512, 1152), VECTOR(401408) } },
	{ "attention",	3, { GEMM(784, 784, 64), VECTOR(2458624), GEMM(784, 64, 784) } },
	{ "classifier",	2, { GEMM(1, 4096, 2048), VECTOR(4096) } },
};

/* clang-format on */

const unsigned int model_nr_layers = sizeof(model_layers) / sizeof(model_layers[0]);
