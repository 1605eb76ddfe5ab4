// SPDX-License-Identifier: GPL-2.0-only
/*
 * Remembering namespaces without keeping them alive.
 *
 * A namespace's address and number are used again once it has gone, and most kernels give it
 * no other name. So it is known by a witness: its oldest process. A process never changes its
 * PID namespace, and can only move down the tree of user namespaces, so whichever namespace
 * holds the witness at that level now is the one that held it then. Once the witness has gone,
 * no namespace matches.
 */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "access/origin.h"

static int shared_level(struct task_struct *task, const struct user_namespace *other)
{
	const struct user_namespace *ns = __task_cred(task)->user_ns;

	while (npu_user_ns_at(other, ns->level) != ns)
		ns = ns->parent;
	return ns->level;
}

static bool call_witness(struct npu_witness *witness, struct task_struct *task, int user_level)
{
	if (!atomic_read(&task->signal->live))
		return false;
	witness->key = npu_process_key(task);
	witness->pid = task->tgid;
	witness->user_level = user_level;
	return true;
}

static struct task_struct *find_witness(const struct npu_witness *witness)
{
	struct task_struct *task = pid_task(find_pid_ns(witness->pid, &init_pid_ns), PIDTYPE_TGID);

	return task && npu_process_key(task) == witness->key ? task : NULL;
}

static void note_user_namespaces(struct npu_origin *origin, const struct user_namespace *innermost)
{
	const struct user_namespace *ns;
	struct task_struct *task;
	int level = 1, shared;

	for (ns = innermost; ns->level; ns = ns->parent)
		origin->levels[ns->level].maker = ns->owner;

	/* The list has the oldest first. */
	for_each_process(task) {
		if (level > innermost->level)
			break;
		shared = shared_level(task, innermost);
		while (level <= shared && call_witness(&origin->levels[level].user_ns, task, level))
			level++;
	}
}

static void note_pid_namespaces(struct npu_origin *origin, const struct npu_owner *owner)
{
	struct task_struct *init;
	unsigned int level;

	for (level = 1; level < origin->nr_pid_levels; level++) {
		init = pid_task(find_pid_ns(1, owner->tgid->numbers[level].ns), PIDTYPE_TGID);
		if (init)
			call_witness(&origin->levels[level].pid_ns, init,
				     shared_level(init, owner->user_ns));
	}
}

struct npu_origin *npu_origin_of(const struct npu_owner *owner)
{
	unsigned int nr_pid_levels = pid_nr(owner->tgid) ? owner->tgid->level + 1 : 0;
	unsigned int nr_user_levels = owner->user_ns->level + 1;
	unsigned int nr_levels = max(nr_user_levels, nr_pid_levels);
	struct npu_origin *origin;

	origin = kzalloc(struct_size(origin, levels, nr_levels), GFP_KERNEL);
	if (!origin)
		return NULL;
	origin->party = npu_owner_party(owner);
	origin->nr_user_levels = nr_user_levels;
	origin->nr_pid_levels = nr_pid_levels;

	rcu_read_lock();
	note_user_namespaces(origin, owner->user_ns);
	note_pid_namespaces(origin, owner);
	rcu_read_unlock();
	return origin;
}

static bool same_origin(const struct npu_origin *a, const struct npu_origin *b)
{
	return a->party == b->party && a->nr_user_levels == b->nr_user_levels &&
	       a->nr_pid_levels == b->nr_pid_levels &&
	       !memcmp(a->levels, b->levels,
		       flex_array_size(a, levels, max(a->nr_user_levels, a->nr_pid_levels)));
}

/* For two that have origins. True if no viewer can see just one. */
bool npu_owner_alike(const struct npu_owner *a, const struct npu_owner *b)
{
	return a->cgroup == b->cgroup && npu_owner_same_credentials(a, b) &&
	       a->dumpable == b->dumpable && a->exec_level == b->exec_level &&
	       same_origin(a->origin, b->origin);
}

static bool vouches_for(const struct npu_witness *witness, const struct user_namespace *ns)
{
	struct task_struct *task = witness->user_level >= ns->level ? find_witness(witness) : NULL;

	return task && npu_user_ns_at(__task_cred(task)->user_ns, ns->level) == ns;
}

bool npu_origin_in_user_ns(const struct npu_origin *origin, const struct user_namespace *ns)
{
	unsigned int level;

	if (ns->level >= origin->nr_user_levels)
		return false;
	if (!ns->level || vouches_for(&origin->levels[ns->level].user_ns, ns))
		return true;

	/* A container's init may outlive the older process that started it. */
	for (level = 1; level < origin->nr_pid_levels; level++)
		if (vouches_for(&origin->levels[level].pid_ns, ns))
			return true;
	return false;
}

bool npu_origin_in_pid_ns(const struct npu_origin *origin, struct pid_namespace *ns)
{
	struct task_struct *task;

	if (ns->level >= origin->nr_pid_levels)
		return false;
	if (!ns->level)
		return true;
	task = find_witness(&origin->levels[ns->level].pid_ns);
	return task && task_tgid_nr_ns(task, ns);
}
