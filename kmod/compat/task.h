/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_TASK_H
#define _NPU_COMPAT_TASK_H

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/user_namespace.h>

#include "npu_features.h"

#ifdef HAVE_TASK_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/* Whether its own user may look inside the task. Under RCU, and task_lock() unless current. */
static inline bool compat_task_dumpable(struct task_struct *task)
{
	if (!task->mm || (task->flags & PF_KTHREAD))
		return false;
#ifdef HAVE_TASK_EXEC_STATE
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(task->mm) == SUID_DUMP_USER;
#endif
}

/* Where it takes a capability to look inside a task that is not dumpable. Locking as above. */
static inline struct user_namespace *compat_task_exec_ns(struct task_struct *task)
{
	if (!task->mm || (task->flags & PF_KTHREAD))
		return &init_user_ns;
#ifdef HAVE_TASK_EXEC_STATE
	return rcu_dereference(task->exec_state)->user_ns;
#else
	return task->mm->user_ns;
#endif
}

/* Newer kernels mark the name __rcu, for the sake of renames. */
static inline const char *compat_cgroup_name(struct cgroup *cgroup)
{
	return (const char __force *)READ_ONCE(cgroup->kn->name);
}

/* A probe's prototype must match exactly where control-flow integrity is enforced. */
#ifdef HAVE_PROCESS_EXIT_GROUP_DEAD
#define COMPAT_PROCESS_EXIT_ARGS struct task_struct *task, bool group_dead
#else
#define COMPAT_PROCESS_EXIT_ARGS struct task_struct *task
#endif

#endif /* _NPU_COMPAT_TASK_H */
