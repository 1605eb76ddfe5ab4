/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_OWNER_H
#define _NPU_ACCESS_OWNER_H

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/uidgid.h>

#include "base/cgroup.h"
#include "compat/task.h"

struct npu_origin;

/*
 * Who submitted a job. The credentials are copied, since a reference on struct
 * cred would keep the user's keyrings alive for as long as we keep totals.
 */
struct npu_owner {
	/* That of exited totals has @origin in place of the first two, which pin namespaces. */
	struct pid *tgid;
	struct user_namespace *user_ns;
	const struct npu_origin *origin;
	/* The one that is charged, and that of cgroup2, which is the same but beside cgroup v1. */
	struct cgroup *cgroup, *unified;
	kuid_t uid, euid, suid;
	kgid_t gid, egid, sgid;
	kernel_cap_t caps;
	bool dumpable;
	/* The level of compat_task_exec_ns(), which is @user_ns or one above it. */
	u8 exec_level;
	/* Changes when the process calls exec. */
	u64 exec_id;
};

#define NPU_LINEAGE_LENGTH 32

/* A process, its parent and so on, each by npu_process_key(). */
struct npu_lineage {
	unsigned int length;
	u64 keys[NPU_LINEAGE_LENGTH];
};

/* The namespace at @level that is @ns or holds it; or NULL. */
static inline const struct user_namespace *npu_user_ns_at(const struct user_namespace *ns,
							  int level)
{
	while (ns->level > level)
		ns = ns->parent;
	return ns->level == level ? ns : NULL;
}

u64 npu_process_key(struct task_struct *task);
void npu_lineage_of(struct task_struct *task, struct npu_lineage *lineage);

/* Whether a snapshot of this task's process is still true in all but its credentials. */
static __always_inline bool npu_owner_stays(const struct npu_owner *owner, struct task_struct *task)
{
	const struct css_set *set = task_css_set(task);

	return owner->unified == set->dfl_cgrp && owner->cgroup == npu_charged_cgroup(set) &&
	       owner->dumpable == compat_task_dumpable(task);
}

void npu_owner_of(struct task_struct *task, struct npu_owner *owner);
void npu_owner_get(const struct npu_owner *owner);
bool npu_owner_tryget(const struct npu_owner *owner);
void npu_owner_put(const struct npu_owner *owner);
void npu_owner_set_origin(struct npu_owner *owner, const struct npu_origin *origin);
u64 npu_owner_party(const struct npu_owner *owner);
bool npu_owner_same_program(const struct npu_owner *a, const struct npu_owner *b);
bool npu_owner_same_credentials(const struct npu_owner *a, const struct npu_owner *b);
bool npu_owner_has_credentials(const struct npu_owner *owner, const struct cred *cred);

#endif /* _NPU_ACCESS_OWNER_H */
