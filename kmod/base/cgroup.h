/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_BASE_CGROUP_H
#define _NPU_BASE_CGROUP_H

#include "compat/cgroup.h"

static inline bool npu_cgroup_is_v1(const struct cgroup *cgroup)
{
	return cgroup->root->hierarchy_id;
}

static inline bool npu_cgroup_exists(const struct cgroup *cgroup)
{
	return READ_ONCE(cgroup->self.flags) & CSS_ONLINE;
}

struct cgroup *npu_cgroup_from_fd(int fd);
bool npu_path_is_plain(const char *path);
bool npu_cgroup_is_under(struct cgroup *cgroup, const char *path);

/*
 * These return the path's length as snprintf() does, but give up once it has reached
 * NPU_PMU_PATH_SIZE. @root is a namespace's, in any hierarchy.
 */
size_t npu_cgroup_path(struct cgroup *cgroup, struct cgroup *root, char *buf, size_t size);
size_t npu_path_into_view(const char *path, struct cgroup *root, char *buf, size_t size);
size_t npu_path_from_view(const char *path, struct cgroup *root, char *buf, size_t size);

#endif /* _NPU_BASE_CGROUP_H */
