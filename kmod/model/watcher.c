// SPDX-License-Identifier: GPL-2.0-only
/* The memory of watch sets and tallies, which all devices share. */
#include "model/watcher.h"

/* How many can be taken before the worker has run once. */
#define SPARE_SETS    256
#define SPARE_TALLIES 64

struct npu_pool npu_watch_set_pool;
struct npu_pool npu_tallies_pool;

void npu_watcher_pools_exit(void)
{
	npu_pool_destroy(&npu_watch_set_pool);
	npu_pool_destroy(&npu_tallies_pool);
}

int npu_watcher_pools_init(void)
{
	struct npu_watch_set *set;
	int err;

	err = npu_pool_init(&npu_watch_set_pool, struct_size(set, meters, NPU_PMU_JOB_METERS),
			    SPARE_SETS);
	err = npu_pool_init(&npu_tallies_pool, sizeof(struct npu_tallies), SPARE_TALLIES) ?: err;
	if (err)
		npu_watcher_pools_exit();
	return err;
}
