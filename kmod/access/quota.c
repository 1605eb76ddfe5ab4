// SPDX-License-Identifier: GPL-2.0-only
/* Limits on what one user may hold. A privileged viewer is neither limited nor counted. */
#include <linux/hashtable.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "access/quota.h"

#define UNSET ULONG_MAX

static struct {
	unsigned long maximum;
	const char *reason;
} limits[NPU_NR_LIMITS] = {
	[NPU_PMU_LIMIT_READERS] = { 128, "the user's readers would exceed max_readers" },
	[NPU_PMU_LIMIT_PERF_EVENTS] = { UNSET, "the user's events would exceed max_perf_events" },
	[NPU_PMU_LIMIT_RING_BYTES] = { SZ_256M, "the user's rings would exceed max_ring_bytes" },
	[NPU_PMU_LIMIT_SAMPLE_RATE] = { 1000, "the user's periods would exceed max_sample_rate" },
};

module_param_named(max_readers, limits[NPU_PMU_LIMIT_READERS].maximum, ulong, 0644);
MODULE_PARM_DESC(max_readers, "Open files of /dev/npu_pmu for each user");
module_param_named(max_perf_events, limits[NPU_PMU_LIMIT_PERF_EVENTS].maximum, ulong, 0644);
MODULE_PARM_DESC(max_perf_events, "Open perf events for each user");
module_param_named(max_ring_bytes, limits[NPU_PMU_LIMIT_RING_BYTES].maximum, ulong, 0644);
MODULE_PARM_DESC(max_ring_bytes, "Bytes of rings for each user");
module_param_named(max_sample_rate, limits[NPU_PMU_LIMIT_SAMPLE_RATE].maximum, ulong, 0644);
MODULE_PARM_DESC(max_sample_rate, "Periods a second, over all of a user's readers");

/* Exists while any of @used is not zero. */
struct usage {
	struct hlist_node node;
	u64 party;
	u64 used[NPU_NR_LIMITS];
};

static DEFINE_MUTEX(usage_mutex);
static DEFINE_HASHTABLE(usages, 6);

static struct usage *find_usage(u64 party)
{
	struct usage *usage;

	hash_for_each_possible(usages, usage, node, party)
		if (usage->party == party)
			return usage;
	return NULL;
}

static int take(u64 party, enum npu_pmu_limit limit, u64 amount)
{
	struct usage *usage = find_usage(party);

	if ((usage ? usage->used[limit] : 0) + amount > npu_quota_maximum(limit))
		return -EDQUOT;

	if (!usage) {
		usage = kzalloc(sizeof(*usage), GFP_KERNEL);
		if (!usage)
			return -ENOMEM;
		usage->party = party;
		hash_add(usages, &usage->node, party);
	}
	usage->used[limit] += amount;
	return 0;
}

/* perf record opens an event for each thread and CPU. */
int npu_quota_init(void)
{
	unsigned long *maximum = &limits[NPU_PMU_LIMIT_PERF_EVENTS].maximum;

	if (*maximum == UNSET)
		*maximum = 512 * max(num_possible_cpus(), 8U);
	return 0;
}

int npu_quota_take(const struct npu_viewer *viewer, enum npu_pmu_limit limit, u64 amount)
{
	int err;

	if (viewer->privileged || !amount)
		return 0;

	mutex_lock(&usage_mutex);
	err = take(viewer->party, limit, amount);
	mutex_unlock(&usage_mutex);

	if (err == -EDQUOT)
		npu_viewer_log_refusal(viewer, npu_quota_reason(limit));
	return err;
}

void npu_quota_return(const struct npu_viewer *viewer, enum npu_pmu_limit limit, u64 amount)
{
	struct usage *usage;

	if (viewer->privileged || !amount)
		return;

	mutex_lock(&usage_mutex);
	usage = find_usage(viewer->party);
	usage->used[limit] -= amount;
	if (!memchr_inv(usage->used, 0, sizeof(usage->used))) {
		hash_del(&usage->node);
		kfree(usage);
	}
	mutex_unlock(&usage_mutex);
}

u64 npu_quota_used(const struct npu_viewer *viewer, enum npu_pmu_limit limit)
{
	struct usage *usage;
	u64 used;

	mutex_lock(&usage_mutex);
	usage = find_usage(viewer->party);
	used = usage ? usage->used[limit] : 0;
	mutex_unlock(&usage_mutex);
	return used;
}

u64 npu_quota_maximum(enum npu_pmu_limit limit)
{
	return READ_ONCE(limits[limit].maximum);
}

const char *npu_quota_reason(enum npu_pmu_limit limit)
{
	return limits[limit].reason;
}
