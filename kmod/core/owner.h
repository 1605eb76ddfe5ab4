/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_OWNER_H
#define _NPU_CORE_OWNER_H

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/uidgid.h>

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
	struct cgroup *cgroup;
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

/* Whether @owner, a snapshot of this task's process, is still true. As for npu_owner_of(). */
static __always_inline bool npu_owner_holds(const struct npu_owner *owner, struct task_struct *task)
{
	const struct cred *cred = __task_cred(task);

	return owner->cgroup == task_dfl_cgroup(task) && owner->user_ns == cred->user_ns &&
	       uid_eq(owner->uid, cred->uid) && uid_eq(owner->euid, cred->euid) &&
	       uid_eq(owner->suid, cred->suid) && gid_eq(owner->gid, cred->gid) &&
	       gid_eq(owner->egid, cred->egid) && gid_eq(owner->sgid, cred->sgid) &&
	       !memcmp(&owner->caps, &cred->cap_permitted, sizeof(owner->caps)) &&
	       owner->dumpable == compat_task_dumpable(task);
}

void npu_owner_of(struct task_struct *task, struct npu_owner *owner);
void npu_owner_get(const struct npu_owner *owner);
bool npu_owner_tryget(const struct npu_owner *owner);
void npu_owner_put(const struct npu_owner *owner);
void npu_owner_set_origin(struct npu_owner *owner, const struct npu_origin *origin);
u64 npu_owner_party(const struct npu_owner *owner);
bool npu_owner_same_program(const struct npu_owner *a, const struct npu_owner *b);
bool npu_owner_alike(const struct npu_owner *a, const struct npu_owner *b);

#endif /* _NPU_CORE_OWNER_H */
