/* SPDX-License-Identifier: GPL-2.0-only */
/* Which controllers a kernel has, and in which hierarchies, differs from machine to machine. */
#ifndef _NPU_COMPAT_CGROUP_H
#define _NPU_COMPAT_CGROUP_H

#include <linux/cgroup.h>

/* Where either controller is on cgroup v1, that is where containers are; or else NULL. */
static __always_inline struct cgroup *npu_v1_cgroup(const struct css_set *set)
{
#ifdef CONFIG_MEMCG
	if (!cgroup_subsys_on_dfl(memory_cgrp_subsys))
		return set->subsys[memory_cgrp_id]->cgroup;
#endif
#ifdef CONFIG_CGROUP_PIDS
	if (!cgroup_subsys_on_dfl(pids_cgrp_subsys))
		return set->subsys[pids_cgrp_id]->cgroup;
#endif
	return NULL;
}

/* The cgroup that work is charged to. Under RCU. */
static __always_inline struct cgroup *npu_charged_cgroup(const struct css_set *set)
{
	struct cgroup *v1 = npu_v1_cgroup(set);

	return v1 && v1->level ? v1 : set->dfl_cgrp;
}

#endif /* _NPU_COMPAT_CGROUP_H */
