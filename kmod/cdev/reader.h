/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CDEV_READER_H
#define _NPU_CDEV_READER_H

#include <linux/cgroup.h>

#include "cdev/ring.h"
#include "api/listener.h"

/* The jobs that a reader has taken. */
struct npu_reader_totals {
	u64 jobs;
	u64 busy_ns;
	u64 queue_ns;
	u64 unaccounted_jobs;
	bool lacks_queue_time;
	struct npu_pmu_count counts[NPU_PMU_READER_MAX_EVENTS];
};

/* An open file of /dev/npu_pmu. */
struct npu_reader {
	struct npu_viewer viewer;
	/* Serialises attempts at set-up. Once @ready is set, what they write is constant. */
	struct mutex setup_mutex;
	bool ready;

	struct npu_listener listener;
	u32 records;
	bool whole_names;
	bool divides;
	u64 period_ns;
	u64 next_period_ns;
	struct delayed_work period_work;

	/* Its lock also guards what follows, and changes to the listener's window. */
	struct npu_ring ring;
	struct npu_reader_totals totals;
	/* The keys of the latest NAME records. The next takes the place of the oldest. */
	u64 recent_names[NPU_PMU_RECENT_NAMES];
	unsigned int oldest_name;
};

static inline struct npu_reader *npu_reader_of(struct npu_listener *listener)
{
	return container_of(listener, struct npu_reader, listener);
}

static inline bool npu_reader_wants(const struct npu_reader *reader, enum npu_pmu_record_type type)
{
	return reader->records & NPU_PMU_RECORD_MASK(type);
}

/* Whether it gets names of @size bytes whole. They must leave room for the jobs. */
static inline bool npu_reader_takes_whole(const struct npu_reader *reader, size_t size)
{
	return reader->whole_names && size <= reader->ring.size / 4;
}

static __always_inline void npu_reader_put_identity(const struct npu_reader *reader,
						    struct npu_pmu_owner *out,
						    const struct npu_owner *owner)
{
	out->pid = npu_viewer_pid(&reader->viewer, owner->tgid);
	out->uid = npu_viewer_uid(&reader->viewer, owner->uid);
}

static __always_inline void npu_reader_put_owner(const struct npu_reader *reader,
						 struct npu_pmu_owner *out,
						 const struct npu_context *ctx)
{
	npu_reader_put_identity(reader, out, &ctx->owner);
	out->cgroup_id = ctx->cgroup_id;
	out->context = ctx->id;
	out->device = ctx->dev->number;
	out->pad = 0;
	memcpy(out->command, ctx->comm, sizeof(out->command));
}

/* profile.c: listener operations */
void npu_reader_job_submitted(struct npu_listener *listener, const struct npu_pmu_job *job,
			      bool with_stack);
bool npu_reader_mappings(struct npu_listener *listener, const struct npu_context *ctx);
void npu_reader_ranges(struct npu_listener *listener, const struct npu_ranges *ranges);
void npu_reader_sample(struct npu_listener *listener, const struct npu_sample *sample);

/* setup.c */
int npu_reader_setup(struct npu_reader *reader, const struct npu_pmu_setup *setup,
		     const char **reason);
void npu_reader_teardown(struct npu_reader *reader);

/* records.c */
extern const struct npu_listener_ops npu_reader_listener_ops;
void npu_reader_period_passed(struct work_struct *work);

/* file.c */
int npu_cdev_init(void);
void npu_cdev_exit(void);

#endif /* _NPU_CDEV_READER_H */
