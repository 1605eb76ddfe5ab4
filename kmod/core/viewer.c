// SPDX-License-Identifier: GPL-2.0-only
/* Capturing who is looking. */
#include <linux/cgroup.h>
#include <linux/nsproxy.h>
#include <linux/timekeeping.h>
#include <linux/user_namespace.h>

#include "core/policy.h"

/* Captures the current task. From here on the viewer's rights follow the policy. */
void npu_viewer_init(struct npu_viewer *viewer)
{
	bool held;

	memset(viewer, 0, sizeof(*viewer));
	do {
		rcu_read_lock();
		npu_owner_of(current, &viewer->self);
		held = npu_owner_tryget(&viewer->self);
		rcu_read_unlock();
	} while (!held);

	viewer->cred = get_current_cred();
	viewer->cgroup_root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
	cgroup_get(viewer->cgroup_root);
	get_task_comm(viewer->comm, current);
	/* Not audited: most viewers have neither, and are refused nothing for it. */
	viewer->admin = ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
	viewer->privileged = viewer->admin || ns_capable_noaudit(&init_user_ns, CAP_PERFMON);
	viewer->tracer = ns_capable_noaudit(viewer->cred->user_ns, CAP_SYS_PTRACE);
	viewer->party = npu_owner_party(&viewer->self);
	viewer->opened_ns = ktime_get_ns();

	npu_policy_add_viewer(viewer);
}

void npu_viewer_destroy(struct npu_viewer *viewer)
{
	npu_policy_remove_viewer(viewer);
	cgroup_put(viewer->cgroup_root);
	put_cred(viewer->cred);
	npu_owner_put(&viewer->self);
}

void npu_viewer_set_watch(struct npu_viewer *viewer, const struct npu_watch *watch)
{
	mutex_lock(&npu_policy_mutex);
	viewer->watch = *watch;
	mutex_unlock(&npu_policy_mutex);
}

void npu_viewer_log_refusal(const struct npu_viewer *viewer, const char *reason)
{
	pr_info_ratelimited("refused pid %d (%*pE), uid %u: %s\n", pid_nr(viewer->self.tgid),
			    (int)strlen(viewer->comm), viewer->comm,
			    from_kuid(&init_user_ns, viewer->cred->euid), reason);
}
