// SPDX-License-Identifier: GPL-2.0-only
/*
 * The access policy and its viewers. Which rules are for a viewer is worked out here, when either
 * appears, so that a hook's check does not grow with the policy.
 */
#include <linux/moduleparam.h>
#include <linux/nsproxy.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "access/policy.h"

/* Held across a grace period, so never taken in a hook. */
DEFINE_MUTEX(npu_policy_mutex);
struct npu_policy __rcu *npu_policy;
LIST_HEAD(npu_viewers);

/* Netlink and perf are open as soon as the module loads, before a stricter policy can be. */
static bool start_closed;
module_param(start_closed, bool, 0444);
MODULE_PARM_DESC(start_closed, "Start with no rights in the default, until a policy is loaded");

static bool in_group(const struct cred *cred, kgid_t gid)
{
	int i;

	for (i = 0; i < cred->group_info->ngroups; i++)
		if (gid_eq(cred->group_info->gid[i], gid))
			return true;
	return gid_eq(cred->egid, gid);
}

static bool is_for(const struct npu_rule *rule, const struct npu_viewer *viewer)
{
	switch (rule->subject) {
	case NPU_PMU_SUBJECT_UID:
		return uid_eq(viewer->cred->euid, KUIDT_INIT(rule->id));
	case NPU_PMU_SUBJECT_GID:
		return in_group(viewer->cred, KGIDT_INIT(rule->id));
	case NPU_PMU_SUBJECT_CGROUP:
		return npu_cgroup_is_under(viewer->self.cgroup, rule->cgroup);
	default:
		return true;
	}
}

static void resolve(struct npu_viewer *viewer, const struct npu_policy *policy)
{
	struct npu_grants *grants = &viewer->grants[policy->generation & 1];
	unsigned int i;

	memset(grants, 0, sizeof(*grants));
	if (viewer->privileged) {
		grants->rights = NPU_PMU_RIGHT_ALL;
		return;
	}

	for (i = 0; i < policy->nr_rules; i++) {
		const struct npu_rule *rule = policy->rules[i];

		if (!is_for(rule, viewer))
			continue;
		if (rule->device[0] || rule->cgroup[0] || rule->tenant[0]) {
			__set_bit(i, grants->special);
			grants->nr_special = i + 1;
		} else {
			grants->rights |= rule->right;
		}
	}
}

/* Captures the current task. From here on the viewer's rights follow the policy. */
void npu_viewer_init(struct npu_viewer *viewer)
{
	static u64 last_serial;
	bool held;

	memset(viewer, 0, sizeof(*viewer));
	do {
		rcu_read_lock();
		npu_owner_of(current, &viewer->self);
		held = npu_owner_tryget(&viewer->self);
		rcu_read_unlock();
	} while (!held);

	viewer->cred = get_current_cred();
	viewer->cgroup_ns = current->nsproxy->cgroup_ns;
	get_cgroup_ns(viewer->cgroup_ns);
	get_task_comm(viewer->comm, current);
	/* Not audited: most viewers have neither, and are refused nothing for it. */
	viewer->admin = ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
	viewer->privileged = viewer->admin || ns_capable_noaudit(&init_user_ns, CAP_PERFMON);
	viewer->tracer = ns_capable_noaudit(viewer->cred->user_ns, CAP_SYS_PTRACE);
	viewer->party = npu_owner_party(&viewer->self);
	viewer->opened_ns = ktime_get_ns();

	mutex_lock(&npu_policy_mutex);
	viewer->serial = ++last_serial;
	resolve(viewer, npu_current_policy());
	list_add_tail(&viewer->node, &npu_viewers);
	mutex_unlock(&npu_policy_mutex);
}

void npu_viewer_destroy(struct npu_viewer *viewer)
{
	mutex_lock(&npu_policy_mutex);
	list_del(&viewer->node);
	mutex_unlock(&npu_policy_mutex);

	put_cgroup_ns(viewer->cgroup_ns);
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

static int find_rule(const struct npu_policy *policy, const struct npu_rule *rule)
{
	unsigned int i;

	for (i = 0; i < policy->nr_rules; i++) {
		const struct npu_rule *other = policy->rules[i];

		if (other->subject == rule->subject && other->id == rule->id &&
		    other->right == rule->right && !strcasecmp(other->device, rule->device) &&
		    !strcmp(other->cgroup, rule->cgroup) && !strcmp(other->tenant, rule->tenant))
			return i;
	}
	return -ENOENT;
}

static int append_rule(struct npu_policy *draft, const struct npu_rule *rule)
{
	struct npu_rule *copy;

	if (draft->nr_rules == NPU_PMU_MAX_RULES)
		return -ENOSPC;
	copy = kmemdup(rule, sizeof(*rule), GFP_KERNEL);
	if (!copy)
		return -ENOMEM;
	draft->rules[draft->nr_rules++] = copy;
	return 0;
}

int npu_policy_grant(struct npu_policy *draft, const struct npu_rule *rule)
{
	return find_rule(draft, rule) < 0 ? append_rule(draft, rule) : 0;
}

int npu_policy_revoke(struct npu_policy *draft, const struct npu_rule *rule)
{
	int i = find_rule(draft, rule);

	if (i < 0)
		return i;
	kfree(draft->rules[i]);
	draft->nr_rules--;
	memmove(&draft->rules[i], &draft->rules[i + 1],
		(draft->nr_rules - i) * sizeof(draft->rules[0]));
	return 0;
}

void npu_policy_free(struct npu_policy *policy)
{
	while (policy && policy->nr_rules)
		kfree(policy->rules[--policy->nr_rules]);
	kvfree(policy);
}

/* Returns a copy of the policy in force, or an @empty one; NULL if memory is short. */
struct npu_policy *npu_policy_draft(bool empty)
{
	const struct npu_policy *old = npu_current_policy();
	struct npu_policy *draft = kvzalloc(sizeof(*draft), GFP_KERNEL);
	unsigned int i;

	for (i = 0; draft && !empty && i < old->nr_rules; i++) {
		if (append_rule(draft, old->rules[i])) {
			npu_policy_free(draft);
			return NULL;
		}
	}
	return draft;
}

/* Afterwards no check goes by the old policy. Watch sets do, until npu_watchers_changed(). */
void npu_policy_commit(struct npu_policy *draft)
{
	struct npu_policy *old;
	struct npu_viewer *viewer;

	old = rcu_dereference_protected(npu_policy, lockdep_is_held(&npu_policy_mutex));
	draft->generation = old ? old->generation + 1 : 0;
	list_for_each_entry(viewer, &npu_viewers, node) {
		resolve(viewer, draft);
		cond_resched();
	}

	rcu_assign_pointer(npu_policy, draft);
	if (old)
		synchronize_rcu();
	npu_policy_free(old);
}

int npu_policy_init(void)
{
	static struct npu_rule rule = { .subject = NPU_PMU_SUBJECT_DEFAULT };
	struct npu_policy *draft;
	int err;

	mutex_lock(&npu_policy_mutex);
	draft = npu_policy_draft(true);
	err = draft ? 0 : -ENOMEM;
	if (!err && !start_closed) {
		rule.right = NPU_PMU_RIGHT_OWN;
		err = npu_policy_grant(draft, &rule);
		rule.right = NPU_PMU_RIGHT_COUNTERS;
		err = err ?: npu_policy_grant(draft, &rule);
	}
	if (err)
		npu_policy_free(draft);
	else
		npu_policy_commit(draft);
	mutex_unlock(&npu_policy_mutex);
	return err;
}

void npu_policy_exit(void)
{
	npu_policy_free(rcu_dereference_protected(npu_policy, true));
}
