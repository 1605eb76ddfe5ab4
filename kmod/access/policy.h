/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_POLICY_H
#define _NPU_ACCESS_POLICY_H

#include <linux/mutex.h>

#include "access/viewer.h"

/* Gives one right to one subject. Ids and paths are those of the initial namespaces. */
struct npu_rule {
	enum npu_pmu_subject subject;
	/* A kuid's or kgid's value. */
	u32 id;
	enum npu_pmu_right right;
	/* Empty for all devices. */
	char device[NPU_PMU_DEVICE_NAME_SIZE];
	/* Empty where they do not apply. */
	char cgroup[NPU_PMU_PATH_SIZE];
	char tenant[NPU_PMU_PATH_SIZE];
};

/* Never changed once it is in force. */
struct npu_policy {
	/* Tells it from the policy before. Its lowest bit picks each viewer's grants. */
	unsigned int generation;
	unsigned int nr_rules;
	struct npu_rule *rules[NPU_PMU_MAX_RULES];
};

/* Guards changes to the policy, and the list of viewers. Nests inside perf's mutexes. */
extern struct mutex npu_policy_mutex;
extern struct npu_policy __rcu *npu_policy;
/* Oldest first. */
extern struct list_head npu_viewers;

/* Under RCU or npu_policy_mutex. */
static inline const struct npu_policy *npu_current_policy(void)
{
	return rcu_dereference_check(npu_policy, lockdep_is_held(&npu_policy_mutex));
}

/* A change is made on a draft, with npu_policy_mutex held from start to end. */
struct npu_policy *npu_policy_draft(bool empty);
int npu_policy_grant(struct npu_policy *draft, const struct npu_rule *rule);
int npu_policy_revoke(struct npu_policy *draft, const struct npu_rule *rule);
void npu_policy_commit(struct npu_policy *draft);
void npu_policy_free(struct npu_policy *policy);

/* These may sleep. */
void npu_viewer_init(struct npu_viewer *viewer);
void npu_viewer_destroy(struct npu_viewer *viewer);
void npu_viewer_set_watch(struct npu_viewer *viewer, const struct npu_watch *watch);

void npu_viewer_log_refusal(const struct npu_viewer *viewer, const char *reason);

int npu_policy_init(void);
void npu_policy_exit(void);

#endif /* _NPU_ACCESS_POLICY_H */
