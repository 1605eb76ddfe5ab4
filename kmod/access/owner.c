// SPDX-License-Identifier: GPL-2.0-only
/* Snapshots of a submitter's identity. */
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>

#include "access/owner.h"

/* Names a process for good, although its PID will be used again. Under RCU. */
u64 npu_process_key(struct task_struct *task)
{
	return READ_ONCE(task->group_leader)->start_time ^ rol64(task->tgid, 42);
}

/* Under RCU. */
void npu_lineage_of(struct task_struct *task, struct npu_lineage *lineage)
{
	lineage->length = 0;
	do {
		lineage->keys[lineage->length++] = npu_process_key(task);
		task = rcu_dereference(task->real_parent);
	} while (lineage->length < NPU_LINEAGE_LENGTH && task->pid && pid_alive(task));
}

static void copy_credentials(struct npu_owner *owner, const struct cred *cred)
{
	owner->user_ns = cred->user_ns;
	owner->uid = cred->uid;
	owner->euid = cred->euid;
	owner->suid = cred->suid;
	owner->gid = cred->gid;
	owner->egid = cred->egid;
	owner->sgid = cred->sgid;
	owner->caps = cred->cap_permitted;
}

/*
 * Takes no references: the result lasts until rcu_read_unlock(). For any task but
 * current, hold task_lock(), and check ->tgid, which is NULL if it has been reaped.
 */
void npu_owner_of(struct task_struct *task, struct npu_owner *owner)
{
	const struct css_set *set = task_css_set(task);

	/* Not its subjective credentials, which the kernel may have overridden for a moment. */
	copy_credentials(owner, __task_cred(task));
	owner->tgid = task_tgid(task);
	owner->origin = NULL;
	owner->cgroup = npu_charged_cgroup(set);
	owner->unified = set->dfl_cgrp;
	owner->dumpable = compat_task_dumpable(task);
	owner->exec_level = compat_task_exec_ns(task)->level;
	owner->exec_id = READ_ONCE(task->self_exec_id);
}

/* For a copy of an owner that is held already. It does not hold @origin. */
void npu_owner_get(const struct npu_owner *owner)
{
	cgroup_get(owner->cgroup);
	cgroup_get(owner->unified);
	get_pid(owner->tgid);
	get_user_ns(owner->user_ns);
}

/* For a fresh snapshot. Fails only if the task has just left a cgroup that is now being freed. */
bool npu_owner_tryget(const struct npu_owner *owner)
{
	if (!cgroup_tryget(owner->cgroup))
		return false;
	if (!cgroup_tryget(owner->unified)) {
		cgroup_put(owner->cgroup);
		return false;
	}
	get_pid(owner->tgid);
	get_user_ns(owner->user_ns);
	return true;
}

void npu_owner_put(const struct npu_owner *owner)
{
	put_user_ns(owner->user_ns);
	put_pid(owner->tgid);
	cgroup_put(owner->unified);
	cgroup_put(owner->cgroup);
}

/* Trades a held owner's references on its namespaces for @origin, which stays the caller's. */
void npu_owner_set_origin(struct npu_owner *owner, const struct npu_origin *origin)
{
	struct pid *tgid = owner->tgid;

	/* An exit may still be comparing it. */
	WRITE_ONCE(owner->tgid, NULL);
	put_pid(tgid);
	put_user_ns(owner->user_ns);
	owner->user_ns = NULL;
	owner->origin = origin;
}

bool npu_owner_same_credentials(const struct npu_owner *a, const struct npu_owner *b)
{
	return a->user_ns == b->user_ns && uid_eq(a->uid, b->uid) && uid_eq(a->euid, b->euid) &&
	       uid_eq(a->suid, b->suid) && gid_eq(a->gid, b->gid) && gid_eq(a->egid, b->egid) &&
	       gid_eq(a->sgid, b->sgid) && cap_issubset(a->caps, b->caps) &&
	       cap_issubset(b->caps, a->caps);
}

bool npu_owner_has_credentials(const struct npu_owner *owner, const struct cred *cred)
{
	struct npu_owner other;

	copy_credentials(&other, cred);
	return npu_owner_same_credentials(owner, &other);
}

/* True if both are of one process, with no exec and no change of credentials in between. */
bool npu_owner_same_program(const struct npu_owner *a, const struct npu_owner *b)
{
	return a->tgid == b->tgid && a->exec_id == b->exec_id && npu_owner_same_credentials(a, b);
}

/*
 * Who answers for an owner, where limits and shares are for each user: a uid in a
 * container. Only namespaces that took privilege to make may tell parties apart.
 */
u64 npu_owner_party(const struct npu_owner *owner)
{
	struct pid_namespace *container = ns_of_pid(owner->tgid);
	struct user_namespace *outermost = owner->user_ns;
	kuid_t uid = owner->euid;

	while (container->user_ns != &init_user_ns)
		container = container->parent;

	if (outermost != &init_user_ns) {
		while (outermost->parent != &init_user_ns)
			outermost = outermost->parent;
		/* Its maker answers for all uids in it. One that root made stands for itself. */
		uid = outermost->owner;
		if (uid_eq(uid, GLOBAL_ROOT_UID) && container == &init_pid_ns)
			return (u64)outermost->ns.inum << 32;
	}
	return (u64)container->ns.inum << 32 | __kuid_val(uid);
}
