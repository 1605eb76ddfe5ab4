// SPDX-License-Identifier: GPL-2.0-only
/*
 * cgroup2 paths without locks, for use in hooks. A cgroup holds its ancestors,
 * and cgroup2 has no rename, so the names along its path cannot change.
 */
#include <linux/string.h>

#include <npu_pmu.h>

#include "compat/task.h"
#include "core/cgroup_path.h"

struct path_buf {
	char *buf;
	size_t size;
	size_t len;
};

static const char *name_at(struct cgroup *cgroup, int level)
{
	return compat_cgroup_name(cgroup_ancestor(cgroup, level));
}

static void append(struct path_buf *path, const char *text)
{
	if (path->len < path->size)
		strscpy(path->buf + path->len, text, path->size - path->len);
	path->len += strlen(text);
}

static void append_names(struct path_buf *path, struct cgroup *cgroup, int below_level)
{
	while (below_level < cgroup->level && path->len < NPU_PMU_PATH_SIZE) {
		append(path, "/");
		append(path, name_at(cgroup, ++below_level));
	}
}

static void climb(struct path_buf *path, int levels)
{
	while (levels-- && path->len < NPU_PMU_PATH_SIZE)
		append(path, "/..");
}

static size_t finish(struct path_buf *path, const char *rest)
{
	if (strcmp(rest, "/"))
		append(path, rest);
	if (!path->len)
		append(path, "/");
	return path->len;
}

/* Moves *@path past the parts that it shares with the cgroup's, and returns their number. */
static int skip_shared(struct cgroup *cgroup, const char **path)
{
	int level;

	for (level = 0; level < cgroup->level && **path; level++) {
		const char *name = name_at(cgroup, level + 1);
		const char *part = *path + 1;
		size_t len = strlen(name);

		if (strncmp(part, name, len) || (part[len] && part[len] != '/'))
			break;
		*path = part + len;
	}
	return level;
}

/* Absolute, with no empty, "." or ".." part. The other functions take only such paths. */
bool npu_path_is_plain(const char *path)
{
	if (path[0] != '/' || strchr(path, '\n'))
		return false;
	if (!path[1])
		return true;

	while (*path) {
		size_t len = strcspn(++path, "/");

		if (len <= 2 && strspn(path, ".") == len)
			return false;
		path += len;
	}
	return true;
}

/* A cgroup that had @path and was removed is not the one that has it now. */
bool npu_cgroup_is_under(struct cgroup *cgroup, const char *path)
{
	int level;

	if (!path[1])
		return true;
	level = skip_shared(cgroup, &path);
	return !*path && npu_cgroup_exists(cgroup_ancestor(cgroup, level));
}

size_t npu_cgroup_path(struct cgroup *cgroup, struct cgroup *root, char *buf, size_t size)
{
	struct path_buf out = { buf, size };
	int shared = min(cgroup->level, root->level);

	/* A user can nest cgroups without end, and this may run with interrupts off. */
	if (shared > NPU_PMU_PATH_SIZE)
		return NPU_PMU_PATH_SIZE;
	while (cgroup_ancestor(cgroup, shared) != cgroup_ancestor(root, shared))
		shared--;
	climb(&out, root->level - shared);
	append_names(&out, cgroup, shared);
	return finish(&out, "");
}

size_t npu_path_into_view(const char *path, struct cgroup *root, char *buf, size_t size)
{
	struct path_buf out = { buf, size };

	climb(&out, root->level - skip_shared(root, &path));
	return finish(&out, path);
}

size_t npu_path_from_view(const char *path, struct cgroup *root, char *buf, size_t size)
{
	struct path_buf out = { buf, size };

	append_names(&out, root, 0);
	return finish(&out, path);
}
