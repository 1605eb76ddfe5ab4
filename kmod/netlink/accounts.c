// SPDX-License-Identifier: GPL-2.0-only
/* Dumps of totals and of jobs in flight. The snapshots hold only what the viewer may see. */
#include "netlink/family.h"

static int put_count(struct sk_buff *skb, unsigned int id, const struct npu_count *count)
{
	struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_COUNT);
	bool failed = !nest || nla_put_u32(skb, NPU_PMU_A_EVENT, id) ||
		      npu_put_u64(skb, NPU_PMU_A_VALUE, count->value) ||
		      npu_put_u64(skb, NPU_PMU_A_WANTED_NS, count->wanted_ns) ||
		      npu_put_u64(skb, NPU_PMU_A_COUNTED_NS, count->counted_ns);

	return npu_end_nest(skb, nest, failed);
}

static int put_sums(struct sk_buff *skb, const struct npu_snapshot *snapshot,
		    const struct npu_row *row)
{
	bool has_queue_time = npu_has_queue_time(snapshot->dev);
	const struct npu_sums *sums = row->sums;
	unsigned int i;

	if (npu_put_u64(skb, NPU_PMU_A_JOBS, sums->times.jobs) ||
	    npu_put_u64(skb, NPU_PMU_A_BUSY_NS, sums->times.busy_ns) ||
	    (has_queue_time && npu_put_u64(skb, NPU_PMU_A_QUEUE_NS, sums->times.queue_ns)))
		return -EMSGSIZE;
	if (row->access != NPU_SEES_COUNTS)
		return nla_put_flag(skb, NPU_PMU_A_COUNTS_DENIED);

	for (i = 0; i < snapshot->nr_events; i++)
		if ((sums->counts[i].wanted_ns || sums->counts[i].value) &&
		    put_count(skb, snapshot->dev->events[i]->id, &sums->counts[i]))
			return -EMSGSIZE;
	return 0;
}

static int put_engines(struct sk_buff *skb, const struct npu_snapshot *snapshot)
{
	unsigned int i;

	for (i = 0; i < snapshot->nr_engines; i++) {
		struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_ENGINE_INFO);
		bool failed = !nest || nla_put_u32(skb, NPU_PMU_A_ENGINE, i) ||
			      npu_put_u64(skb, NPU_PMU_A_BUSY_NS, snapshot->engine_busy_ns[i]);

		if (npu_end_nest(skb, nest, failed))
			return -EMSGSIZE;
	}
	return 0;
}

/* A context can begin while the snapshot is being taken. */
static int put_age(struct sk_buff *skb, const struct npu_snapshot *snapshot,
		   const struct npu_row *row)
{
	return npu_put_u64(skb, NPU_PMU_A_AGE_NS,
			   snapshot->time_ns - min(row->since_ns, snapshot->time_ns));
}

static int put_account(struct sk_buff *skb, struct npu_dump *dump, const struct npu_row *row)
{
	const struct npu_snapshot *snapshot = dump->snapshot;

	if (npu_put_u64(skb, NPU_PMU_A_SERIAL, dump->dev->serial) ||
	    nla_put_u32(skb, NPU_PMU_A_KIND, row->kind) ||
	    npu_put_u64(skb, NPU_PMU_A_TIME_NS, snapshot->time_ns) || put_sums(skb, snapshot, row))
		return -EMSGSIZE;

	switch (row->kind) {
	case NPU_PMU_ACCOUNT_CONTEXT:
		return npu_put_u64(skb, NPU_PMU_A_CONTEXT, row->context) ||
		       npu_put_owner(skb, dump, &row->owner, row->comm) ||
		       put_age(skb, snapshot, row) ||
		       nla_put_u32(skb, NPU_PMU_A_IN_FLIGHT, row->in_flight);
	case NPU_PMU_ACCOUNT_EXITED:
		return npu_put_u64(skb, NPU_PMU_A_CONTEXT, row->context) ||
		       npu_put_owner(skb, dump, &row->owner, NULL);
	case NPU_PMU_ACCOUNT_DEVICE:
		return put_engines(skb, snapshot);
	default:
		return 0;
	}
}

static int put_job(struct sk_buff *skb, struct npu_dump *dump, const struct npu_row *row)
{
	return npu_put_u64(skb, NPU_PMU_A_CONTEXT, row->context) ||
	       npu_put_owner(skb, dump, &row->owner, row->comm) ||
	       (row->job.tid && nla_put_u32(skb, NPU_PMU_A_TID, row->job.tid)) ||
	       npu_put_u64(skb, NPU_PMU_A_JOB, row->job.id) ||
	       nla_put_string(skb, NPU_PMU_A_NAME, row->job.name) ||
	       nla_put_u32(skb, NPU_PMU_A_ENGINE, row->job.engine) ||
	       put_age(skb, dump->snapshot, row) ||
	       npu_put_u64(skb, NPU_PMU_A_BUSY_NS, row->job.busy_ns) ||
	       (row->job.running && nla_put_flag(skb, NPU_PMU_A_RUNNING));
}

static int put_rows(struct sk_buff *skb, struct npu_dump *dump,
		    int (*put_row)(struct sk_buff *skb, struct npu_dump *dump,
				   const struct npu_row *row))
{
	if (!dump->snapshot)
		return -ENOMEM;

	for (; dump->place < dump->snapshot->nr_rows; dump->place++) {
		void *header = npu_dump_begin_message(skb, dump);
		bool failed = !header || nla_put_u32(skb, NPU_PMU_A_DEVICE, dump->dev->number) ||
			      put_row(skb, dump, &dump->snapshot->rows[dump->place]);

		if (npu_end_message(skb, header, failed))
			return -EMSGSIZE;
	}
	return 0;
}

static int fill_accounts(struct sk_buff *skb, struct npu_dump *dump)
{
	if (!dump->snapshot)
		dump->snapshot = npu_snapshot_accounts(dump->dev, &dump->viewer);
	return put_rows(skb, dump, put_account);
}

int npu_dump_accounts(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_each_device(skb, cb, fill_accounts);
}

static int fill_jobs(struct sk_buff *skb, struct npu_dump *dump)
{
	if (!dump->snapshot)
		dump->snapshot = npu_snapshot_jobs(dump->dev, &dump->viewer);
	return put_rows(skb, dump, put_job);
}

int npu_dump_jobs(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_each_device(skb, cb, fill_jobs);
}
