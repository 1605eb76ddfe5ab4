// SPDX-License-Identifier: GPL-2.0-only
/* cgroup paths without locks, for use in hooks. A cgroup holds its ancestors. */
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include <npu_pmu.h>

#include "compat/task.h"
#include "base/cgroup.h"

struct path_buf {
	char *buf;
	size_t size;
	size_t len;
};

/* For a name from kmalloc(), which may have been freed. With @check, compares it instead. */
static bool copy_name(char buffer[NAME_MAX + 1], const char *name, bool check)
{
	char word[8];
	unsigned int i;

	for (i = 0; i <= NAME_MAX; i += sizeof(word)) {
		if (copy_from_kernel_nofault(word, name + i, sizeof(word)) ||
		    (check && strncmp(buffer + i, word, sizeof(word))))
			return false;
		memcpy(buffer + i, word, sizeof(word));
		if (memchr(word, 0, sizeof(word)))
			return true;
	}
	return false;
}

/*
 * cgroup2 has no rename. On v1 one frees the old name at once, under a lock that is not ours to
 * take. So there the name is copied to @buffer, and believed only if it is still the same after.
 */
static const char *name_at(struct cgroup *cgroup, int level, char buffer[NAME_MAX + 1])
{
	struct cgroup *ancestor = cgroup_ancestor(cgroup, level);
	const char *name = compat_cgroup_name(ancestor);
	unsigned int pass;

	if (!npu_cgroup_is_v1(cgroup))
		return name;
	for (pass = 0; pass < 2; pass++) {
		if (!copy_name(buffer, name, pass))
			return "?";
		/* The copy is complete before we look again. */
		smp_rmb();
		if (compat_cgroup_name(ancestor) != name)
			return "?";
	}
	return buffer;
}

static void append(struct path_buf *path, const char *text)
{
	if (path->len < path->size)
		strscpy(path->buf + path->len, text, path->size - path->len);
	path->len += strlen(text);
}

static void append_names(struct path_buf *path, struct cgroup *cgroup, int below_level)
{
	char buffer[NAME_MAX + 1];

	while (below_level < cgroup->level && path->len < NPU_PMU_PATH_SIZE) {
		append(path, "/");
		append(path, name_at(cgroup, ++below_level, buffer));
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
	char buffer[NAME_MAX + 1];
	int level;

	for (level = 0; level < cgroup->level && **path; level++) {
		const char *name = name_at(cgroup, level + 1, buffer);
		const char *part = *path + 1;
		size_t len = strlen(name);

		if (strncmp(part, name, len) || (part[len] && part[len] != '/'))
			break;
		*path = part + len;
	}
	return level;
}

/* Like cgroup_get_from_fd(), but for a directory of cgroup v1 too. Returns NULL for any other. */
struct cgroup *npu_cgroup_from_fd(int fd)
{
	struct cgroup *cgroup = cgroup_get_from_fd(fd);
	struct kernfs_node *node;
	struct file *file;

	if (!IS_ERR(cgroup))
		return cgroup;
	file = fget_raw(fd);
	if (!file)
		return NULL;

	cgroup = NULL;
	rcu_read_lock();
	if (file_inode(file)->i_sb->s_magic == CGROUP_SUPER_MAGIC &&
	    S_ISDIR(file_inode(file)->i_mode)) {
		node = file_inode(file)->i_private;
		cgroup = READ_ONCE(node->priv);
	}
	if (cgroup && (!npu_cgroup_exists(cgroup) || !cgroup_tryget(cgroup)))
		cgroup = NULL;
	rcu_read_unlock();
	fput(file);
	return cgroup;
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
	while (shared && cgroup_ancestor(cgroup, shared) != cgroup_ancestor(root, shared))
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
