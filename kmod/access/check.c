// SPDX-License-Identifier: GPL-2.0-only
/* The one access check. It takes no lock, so hooks can make it as they charge a job. */
#include "access/check.h"
#include "access/origin.h"

/* Bounds a hook's walk up a chain of processes, which a user can make as long as it likes. */
#define MAX_GENERATIONS 256

/* The next of the viewer's rules that names a device or a path, and holds on @device. */
static const struct npu_rule *next_special(const struct npu_policy *policy,
					   const struct npu_viewer *viewer, const char *device,
					   unsigned int *place)
{
	const struct npu_grants *grants = &viewer->grants[policy->generation & 1];

	for_each_set_bit_from(*place, grants->special, grants->nr_special) {
		const struct npu_rule *rule = policy->rules[*place];

		/* The viewer's cgroup may have been removed since. */
		if (rule->cgroup[0] && !npu_cgroup_is_under(viewer->self.cgroup, rule->cgroup))
			continue;
		if (!rule->device[0] || (device && !strcasecmp(rule->device, device))) {
			++*place;
			return rule;
		}
	}
	return NULL;
}

static noinline u32 special_rights(const struct npu_policy *policy, const struct npu_viewer *viewer,
				   const char *device, struct cgroup *cgroup)
{
	const struct npu_rule *rule;
	unsigned int place = 0;
	u32 rights = 0;

	while ((rule = next_special(policy, viewer, device, &place)))
		if (rule->right != NPU_PMU_RIGHT_TENANT || !cgroup ||
		    npu_cgroup_is_under(cgroup, rule->tenant))
			rights |= rule->right;
	return rights;
}

/* With a @cgroup, the tenant right is there only if it covers that one. */
static __always_inline u32 rights_over(const struct npu_viewer *viewer, const char *device,
				       struct cgroup *cgroup)
{
	const struct npu_policy *policy = npu_current_policy();
	const struct npu_grants *grants = &viewer->grants[policy->generation & 1];
	u32 rights = grants->rights;

	if (grants->nr_special)
		rights |= special_rights(policy, viewer, device, cgroup);
	if (rights & NPU_PMU_RIGHT_ALL)
		rights |= NPU_PMU_RIGHT_OWN | NPU_PMU_RIGHT_COUNTERS | NPU_PMU_RIGHT_DEVICE;
	return rights;
}

/* Where an owner's user namespace is, as seen from a viewer's. */
enum place {
	OUTSIDE,
	SAME,
	BELOW,
	/* In one that the viewer's user made in the viewer's namespace, or below that. */
	MADE,
};

static noinline enum place place_of_origin(const struct cred *cred, const struct npu_origin *origin)
{
	unsigned int child = cred->user_ns->level + 1;

	if (!npu_origin_in_user_ns(origin, cred->user_ns))
		return OUTSIDE;
	if (child == origin->nr_user_levels)
		return SAME;
	return uid_eq(origin->levels[child].maker, cred->euid) ? MADE : BELOW;
}

static enum place place_of(const struct cred *cred, const struct npu_owner *owner)
{
	const struct user_namespace *child;

	if (owner->user_ns == cred->user_ns)
		return SAME;
	if (owner->origin)
		return place_of_origin(cred, owner->origin);
	child = npu_user_ns_at(owner->user_ns, cred->user_ns->level + 1);
	if (!child || child->parent != cred->user_ns)
		return OUTSIDE;
	return uid_eq(child->owner, cred->euid) ? MADE : BELOW;
}

static bool has_pid_for(const struct npu_viewer *viewer, const struct npu_owner *owner)
{
	if (unlikely(owner->origin))
		return npu_origin_in_pid_ns(owner->origin, ns_of_pid(viewer->self.tgid));
	return npu_viewer_pid(viewer, owner->tgid);
}

static bool same_user(const struct cred *cred, const struct npu_owner *owner)
{
	return uid_eq(cred->euid, owner->uid) && uid_eq(cred->euid, owner->euid) &&
	       uid_eq(cred->euid, owner->suid) && gid_eq(cred->egid, owner->gid) &&
	       gid_eq(cred->egid, owner->egid) && gid_eq(cred->egid, owner->sgid);
}

/* As ptrace decides it by credentials, but on snapshots. */
static enum npu_pmu_refusal why_not_traceable(const struct npu_viewer *viewer,
					      const struct npu_owner *owner)
{
	const struct cred *cred = viewer->cred;
	enum place place = place_of(cred, owner);
	/* Whether it has CAP_SYS_PTRACE over the owner, and the first level at which it has. */
	bool capable = place == MADE || (place != OUTSIDE && viewer->tracer);
	int capable_level = cred->user_ns->level + !viewer->tracer;

	if (!capable && !same_user(cred, owner))
		return NPU_PMU_REFUSAL_OTHER_USER;
	if (!capable && place != SAME)
		return NPU_PMU_REFUSAL_OTHER_USER_NAMESPACE;
	if (!has_pid_for(viewer, owner))
		return NPU_PMU_REFUSAL_OTHER_PID_NAMESPACE;
	if (!owner->dumpable && !(capable && owner->exec_level >= capable_level))
		return NPU_PMU_REFUSAL_NOT_DUMPABLE;
	if (!capable && !cap_issubset(owner->caps, cred->cap_permitted))
		return NPU_PMU_REFUSAL_MORE_CAPABLE;
	return NPU_PMU_REFUSAL_NONE;
}

/* A program may always look at itself, also if it is not dumpable. */
static enum npu_pmu_refusal why_not_own(const struct npu_viewer *viewer,
					const struct npu_owner *owner)
{
	enum npu_pmu_refusal refusal = why_not_traceable(viewer, owner);

	if (refusal && npu_owner_same_program(&viewer->self, owner))
		return NPU_PMU_REFUSAL_NONE;
	return refusal;
}

/**
 * npu_access() - how much a viewer may see of some work
 * @viewer: who is looking
 * @device: the name of the device where the work ran
 * @owner: whose it is, or NULL for the whole device and for what has no owner
 *
 * Return: the answer under the policy in force.
 */
enum npu_access npu_access(const struct npu_viewer *viewer, const char *device,
			   const struct npu_owner *owner)
{
	u32 rights = rights_over(viewer, device, owner ? owner->cgroup : NULL);
	bool visible;

	if (!owner)
		visible = rights & NPU_PMU_RIGHT_DEVICE;
	else if (rights & (NPU_PMU_RIGHT_ALL | NPU_PMU_RIGHT_TENANT))
		visible = true;
	else
		visible = (rights & NPU_PMU_RIGHT_OWN) && !why_not_own(viewer, owner);

	if (!visible)
		return NPU_SEES_NOTHING;
	return rights & NPU_PMU_RIGHT_COUNTERS ? NPU_SEES_COUNTS : NPU_SEES_TIMES;
}

static bool current_descends_from(const struct pid *tgid)
{
	struct task_struct *task = current;
	unsigned int left = MAX_GENERATIONS;

	while (task_tgid(task) != tgid) {
		if (!left-- || !task->pid || !pid_alive(task))
			return false;
		task = rcu_dereference(task->real_parent);
	}
	return true;
}

/*
 * For the stack, registers and mappings of the current task, whose snapshot is @owner. They hold
 * secrets, so no rule gives them, and having the same user is not enough, as under Yama.
 */
bool npu_may_see_stack(const struct npu_viewer *viewer, const char *device,
		       const struct npu_owner *owner)
{
	return viewer->privileged ||
	       ((rights_over(viewer, device, NULL) & NPU_PMU_RIGHT_OWN) &&
		!why_not_own(viewer, owner) && current_descends_from(viewer->self.tgid));
}

/* For telling a viewer where it stands. What it is shown is for npu_access() to say. */
u32 npu_rights(const struct npu_viewer *viewer, const char *device)
{
	return rights_over(viewer, device, NULL);
}

/* Whether it may lose a right with no change of policy, when a cgroup is removed. */
bool npu_rights_may_lapse(const struct npu_viewer *viewer)
{
	return viewer->grants[npu_current_policy()->generation & 1].nr_special;
}

/* Under npu_policy_mutex, so that @place keeps its meaning. It starts at 0. */
const char *npu_next_tenant(const struct npu_viewer *viewer, const char *device,
			    unsigned int *place)
{
	const struct npu_rule *rule;

	while ((rule = next_special(npu_current_policy(), viewer, device, place)))
		if (rule->right == NPU_PMU_RIGHT_TENANT)
			return rule->tenant;
	return NULL;
}

enum npu_pmu_refusal npu_why_not(const struct npu_viewer *viewer, const char *device,
				 const struct npu_owner *owner)
{
	if (npu_access(viewer, device, owner))
		return NPU_PMU_REFUSAL_NONE;
	if (!(npu_rights(viewer, device) & NPU_PMU_RIGHT_OWN))
		return NPU_PMU_REFUSAL_NO_RIGHT;
	return why_not_own(viewer, owner);
}
