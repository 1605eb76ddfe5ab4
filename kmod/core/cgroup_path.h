/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_CORE_CGROUP_PATH_H
#define _NPU_CORE_CGROUP_PATH_H

#include <linux/cgroup.h>

static inline bool npu_cgroup_exists(const struct cgroup *cgroup)
{
	return READ_ONCE(cgroup->self.flags) & CSS_ONLINE;
}

bool npu_path_is_plain(const char *path);
bool npu_cgroup_is_under(struct cgroup *cgroup, const char *path);

/*
 * These return the path's length as snprintf() does, but give up once it has reached
 * NPU_PMU_PATH_SIZE. @root is a namespace's.
 */
size_t npu_cgroup_path(struct cgroup *cgroup, struct cgroup *root, char *buf, size_t size);
size_t npu_path_into_view(const char *path, struct cgroup *root, char *buf, size_t size);
size_t npu_path_from_view(const char *path, struct cgroup *root, char *buf, size_t size);

#endif /* _NPU_CORE_CGROUP_PATH_H */
