/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_VIEWER_H
#define _NPU_ACCESS_VIEWER_H

#include <linux/cred.h>
#include <linux/pid.h>
#include <linux/sched.h>

#include <npu_pmu_netlink.h>

#include "access/owner.h"

/* The rules of one policy that are for one viewer. */
struct npu_grants {
	/* Rights from rules that name no device and no path. */
	u32 rights;
	/* The other rules, by index; @nr_special is past the last of them. */
	unsigned int nr_special;
	DECLARE_BITMAP(special, NPU_PMU_MAX_RULES);
};

/* What NPU_PMU_CMD_WATCHER_GET says of a watcher. @kind is 0 for a viewer that is none. */
struct npu_watch {
	enum npu_pmu_watcher_kind kind;
	u32 nr_events;
	u32 ring_size;
	u32 flags;
};

/* Whoever opened a watcher or sent a request, as of that moment. */
struct npu_viewer {
	const struct cred *cred;
	/* Gives the viewer's cgroup and PID namespace, and decides who may see the viewer. */
	struct npu_owner self;
	struct cgroup_namespace *cgroup_ns;
	char comm[TASK_COMM_LEN];
	/* CAP_PERFMON and CAP_SYS_ADMIN in the initial user namespace. */
	bool privileged;
	bool admin;
	/* CAP_SYS_PTRACE in its own. */
	bool tracer;
	/* Whose limits and share of the counters it uses. */
	u64 party;
	u64 opened_ns;

	/* Under npu_policy_mutex. */
	struct list_head node;
	u64 serial;
	struct npu_watch watch;
	/* One is for the policy in force, and is read under RCU. The next is put in the other. */
	struct npu_grants grants[2];
};

/* The root of the viewer's namespace, in the hierarchy of @cgroup. */
static inline struct cgroup *npu_viewer_root(const struct npu_viewer *viewer,
					     const struct cgroup *cgroup)
{
	const struct css_set *set = viewer->cgroup_ns->root_cset;

	return (npu_cgroup_is_v1(cgroup) ? npu_v1_cgroup(set) : NULL) ?: set->dfl_cgrp;
}

/* The one that the paths of rules are relative to, as this viewer gives and sees them. */
static inline struct cgroup *npu_own_root(const struct npu_viewer *viewer)
{
	return npu_viewer_root(viewer, viewer->self.cgroup);
}

/* Returns 0 for a PID that the viewer's namespace does not have. */
static inline u32 npu_viewer_pid(const struct npu_viewer *viewer, const struct pid *pid)
{
	const struct pid *own = viewer->self.tgid;
	unsigned int level = own->level;

	if (!pid || level > pid->level || pid->numbers[level].ns != own->numbers[level].ns)
		return 0;
	return pid->numbers[level].nr;
}

/* @tids are the numbers of a thread of @tgid at each level, as a job keeps them. */
static inline u32 npu_viewer_tid(const struct npu_viewer *viewer, const struct pid *tgid,
				 const u32 *tids, unsigned int nr_tids)
{
	unsigned int level = viewer->self.tgid->level;

	return level < nr_tids && npu_viewer_pid(viewer, tgid) ? tids[level] : 0;
}

/* Returns (u32)-1 for a uid that the viewer's namespace does not have. */
static inline u32 npu_viewer_uid(const struct npu_viewer *viewer, kuid_t uid)
{
	struct user_namespace *ns = viewer->cred->user_ns;

	return likely(ns == &init_user_ns) ? __kuid_val(uid) : from_kuid(ns, uid);
}

#endif /* _NPU_ACCESS_VIEWER_H */
