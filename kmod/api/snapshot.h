/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_API_SNAPSHOT_H
#define _NPU_API_SNAPSHOT_H

#include "api/query.h"

/* An account or a job in flight. It holds references on its owner, if it has one. */
struct npu_row {
	struct npu_owner owner;
	char comm[TASK_COMM_LEN];
	u64 context;
	u64 since_ns;

	/* An account's. @sums has counts only with @access of them. */
	enum npu_pmu_account_kind kind;
	enum npu_access access;
	unsigned int in_flight;
	struct npu_sums *sums;

	struct {
		u64 id;
		u64 busy_ns;
		u32 tid;
		u32 engine;
		bool running;
		char name[NPU_PMU_JOB_NAME_SIZE];
	} job;
};

/* A copy of what one viewer may see of one device. */
struct npu_snapshot {
	struct npu_device *dev;
	const struct npu_viewer *viewer;
	u64 time_ns;
	unsigned int nr_events;
	unsigned int nr_engines;
	u64 engine_busy_ns[NPU_PMU_MAX_ENGINES];

	/* The rows that there were, which is more than @capacity if they did not fit. */
	unsigned int nr_rows;
	unsigned int capacity;
	struct npu_row *rows;
	void *sums;
};

/* These may sleep. The caller keeps @dev and @viewer until the snapshot is freed. */
struct npu_snapshot *npu_snapshot_accounts(struct npu_device *dev, const struct npu_viewer *viewer);
struct npu_snapshot *npu_snapshot_jobs(struct npu_device *dev, const struct npu_viewer *viewer);
void npu_snapshot_free(struct npu_snapshot *snapshot);

#endif /* _NPU_API_SNAPSHOT_H */
