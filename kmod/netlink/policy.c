// SPDX-License-Identifier: GPL-2.0-only
/* Reading and changing the policy. */
#include <linux/slab.h>

#include "api/listener.h"
#include "netlink/family.h"

#define RULE_FORMAT "subject=%s id=%u cgroup=%*pE device=%s right=%s tenant=%*pE"
#define ALL_RIGHTS  (2 * NPU_PMU_RIGHT_ALL - 1)

const struct nla_policy npu_rule_policy[NPU_PMU_A_TENANT + 1] = {
	[NPU_PMU_A_SUBJECT] = { .type = NLA_U32 },
	[NPU_PMU_A_UID] = { .type = NLA_U32 },
	[NPU_PMU_A_GID] = { .type = NLA_U32 },
	[NPU_PMU_A_CGROUP_PATH] = { .type = NLA_NUL_STRING, .len = NPU_PMU_PATH_SIZE - 1 },
	[NPU_PMU_A_NAME] = { .type = NLA_NUL_STRING, .len = NPU_PMU_DEVICE_NAME_SIZE - 1 },
	[NPU_PMU_A_RIGHTS] = NLA_POLICY_MASK(NLA_U32, ALL_RIGHTS),
	[NPU_PMU_A_TENANT] = { .type = NLA_NUL_STRING, .len = NPU_PMU_PATH_SIZE - 1 },
};

static int put_path(struct sk_buff *skb, struct npu_dump *dump, int type, const char *path)
{
	if (!path[0] || npu_path_into_view(path, npu_own_root(&dump->viewer), dump->path,
					   sizeof(dump->path)) >= sizeof(dump->path))
		return 0;
	return nla_put_string(skb, type, dump->path);
}

/* A privileged viewer is in the initial user namespace, so ids need no mapping. */
static int put_rule(struct sk_buff *skb, struct npu_dump *dump, const struct npu_rule *rule)
{
	struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_RULE);
	bool failed = !nest || nla_put_u32(skb, NPU_PMU_A_SUBJECT, rule->subject) ||
		      (rule->subject == NPU_PMU_SUBJECT_UID &&
		       nla_put_u32(skb, NPU_PMU_A_UID, rule->id)) ||
		      (rule->subject == NPU_PMU_SUBJECT_GID &&
		       nla_put_u32(skb, NPU_PMU_A_GID, rule->id)) ||
		      put_path(skb, dump, NPU_PMU_A_CGROUP_PATH, rule->cgroup) ||
		      (rule->device[0] && nla_put_string(skb, NPU_PMU_A_NAME, rule->device)) ||
		      nla_put_u32(skb, NPU_PMU_A_RIGHTS, rule->right) ||
		      put_path(skb, dump, NPU_PMU_A_TENANT, rule->tenant);

	return npu_end_nest(skb, nest, failed);
}

static int fill_policy(struct sk_buff *skb, struct npu_dump *dump)
{
	const struct npu_policy *policy;
	void *header;
	int err = 0;

	rcu_read_lock();
	policy = npu_current_policy();
	/* If it changes part-way, netlink marks the dump NLM_F_DUMP_INTR. 0 means no check. */
	dump->cb->seq = policy->generation + 1;
	for (; dump->place < policy->nr_rules; dump->place++) {
		header = npu_dump_begin_message(skb, dump);
		err = npu_end_message(skb, header,
				      !header || put_rule(skb, dump, policy->rules[dump->place]));
		if (err)
			break;
		genl_dump_check_consistent(dump->cb, header);
	}
	rcu_read_unlock();
	return err;
}

int npu_dump_policy(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_once(skb, cb, fill_policy);
}

static bool take_path(char *to, const struct nlattr *attr, const struct npu_viewer *viewer)
{
	return !attr || (npu_path_is_plain(nla_data(attr)) &&
			 npu_path_from_view(nla_data(attr), npu_own_root(viewer), to,
					    NPU_PMU_PATH_SIZE) < NPU_PMU_PATH_SIZE);
}

static bool given_just_if(const struct nlattr *attr, bool needed)
{
	return !!attr == needed;
}

/* Returns what is wrong with the rule, or NULL. */
static const char *parse_rule(struct npu_rule *rule, const struct nlattr *nest,
			      const struct npu_viewer *viewer)
{
	struct nlattr *attrs[ARRAY_SIZE(npu_rule_policy)];
	const struct nlattr *id, *name;

	memset(rule, 0, sizeof(*rule));
	if (nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest, npu_rule_policy, NULL))
		return "the rule is malformed";
	if (!attrs[NPU_PMU_A_SUBJECT] || !attrs[NPU_PMU_A_RIGHTS])
		return "a rule needs a subject and a right";
	rule->subject = nla_get_u32(attrs[NPU_PMU_A_SUBJECT]);
	rule->right = nla_get_u32(attrs[NPU_PMU_A_RIGHTS]);

	/* Not left to netlink's own range check, whose errno is ERANGE. */
	if (rule->subject > NPU_PMU_SUBJECT_CGROUP)
		return "there is no such kind of subject";
	if (!is_power_of_2(rule->right))
		return "a rule gives exactly one right";
	if (!given_just_if(attrs[NPU_PMU_A_UID], rule->subject == NPU_PMU_SUBJECT_UID) ||
	    !given_just_if(attrs[NPU_PMU_A_GID], rule->subject == NPU_PMU_SUBJECT_GID) ||
	    !given_just_if(attrs[NPU_PMU_A_CGROUP_PATH], rule->subject == NPU_PMU_SUBJECT_CGROUP))
		return "a rule needs the uid, gid or cgroup of its subject, and no other";
	if (!given_just_if(attrs[NPU_PMU_A_TENANT], rule->right == NPU_PMU_RIGHT_TENANT))
		return "the tenant right needs a path, and no other right takes one";

	id = attrs[NPU_PMU_A_UID] ?: attrs[NPU_PMU_A_GID];
	rule->id = id ? nla_get_u32(id) : 0;
	if (rule->id == (u32)-1)
		return "that is not a valid uid or gid";

	name = attrs[NPU_PMU_A_NAME];
	if (name && !npu_name_is_plain(nla_data(name), sizeof(rule->device)))
		return "no device can have that name";
	if (name)
		strscpy(rule->device, nla_data(name), sizeof(rule->device));

	if (!take_path(rule->cgroup, attrs[NPU_PMU_A_CGROUP_PATH], viewer) ||
	    !take_path(rule->tenant, attrs[NPU_PMU_A_TENANT], viewer))
		return "a cgroup path must be absolute and short, with no empty, . or .. part";
	return NULL;
}

static int apply_rule(struct npu_policy *draft, struct npu_rule *rule, const struct nlattr *attr,
		      const struct npu_viewer *viewer, struct genl_info *info)
{
	const char *problem = parse_rule(rule, attr, viewer);
	int err = -EINVAL;

	if (!problem && info->genlhdr->cmd == NPU_PMU_CMD_POLICY_REVOKE) {
		err = npu_policy_revoke(draft, rule);
		problem = "there is no such rule; the right may come from another";
	} else if (!problem) {
		err = npu_policy_grant(draft, rule);
		problem = err == -ENOSPC ? "the policy would have more than 1024 rules" :
					   "no memory";
	}

	if (err) {
		info->extack->_msg = problem;
		NL_SET_BAD_ATTR(info->extack, attr);
	}
	return err;
}

static void log_change(const struct npu_viewer *viewer, u8 command, unsigned int nr_given,
		       const struct npu_rule *last)
{
	static const char *const subjects[] = { "default", "uid", "gid", "cgroup" };
	static const char *const rights[] = { "own", "tenant", "counters", "device", "all" };
	const char *verb = command == NPU_PMU_CMD_POLICY_REVOKE ? "revoked" : "granted";
	pid_t pid = pid_nr(viewer->self.tgid);
	uid_t uid = from_kuid(&init_user_ns, viewer->cred->euid);

	if (command == NPU_PMU_CMD_POLICY_SET || !nr_given) {
		pr_info_ratelimited("policy set by pid %d, uid %u: %u rules\n", pid, uid,
				    npu_current_policy()->nr_rules);
		return;
	}
	pr_info_ratelimited("policy: pid %d, uid %u %s %u rules, the last: " RULE_FORMAT "\n", pid,
			    uid, verb, nr_given, subjects[last->subject], last->id,
			    (int)strlen(last->cgroup), last->cgroup, last->device,
			    rights[__ffs(last->right)], (int)strlen(last->tenant), last->tenant);
}

static int change(struct npu_rule *rule, const struct npu_viewer *viewer, struct genl_info *info)
{
	u8 command = info->genlhdr->cmd;
	struct npu_policy *draft = npu_policy_draft(command == NPU_PMU_CMD_POLICY_SET);
	unsigned int nr_given = 0;
	const struct nlattr *attr;
	int left, err;

	if (!draft)
		return -ENOMEM;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != NPU_PMU_A_RULE)
			continue;
		err = apply_rule(draft, rule, attr, viewer, info);
		if (err) {
			npu_policy_free(draft);
			return err;
		}
		nr_given++;
		cond_resched();
	}

	npu_policy_commit(draft);
	log_change(viewer, command, nr_given, rule);
	return 0;
}

int npu_change_policy(const struct npu_viewer *viewer, struct genl_info *info)
{
	const char *no_privilege = "changing the policy takes CAP_SYS_ADMIN";
	struct npu_rule *rule;
	int err;

	if (!viewer->admin) {
		npu_viewer_log_refusal(viewer, no_privilege);
		info->extack->_msg = no_privilege;
		return -EPERM;
	}
	rule = kmalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule)
		return -ENOMEM;

	mutex_lock(&npu_policy_mutex);
	err = change(rule, viewer, info);
	mutex_unlock(&npu_policy_mutex);
	kfree(rule);

	if (err)
		return err;
	npu_policy_changed();
	return 0;
}
