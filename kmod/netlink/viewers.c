// SPDX-License-Identifier: GPL-2.0-only
/* Questions about viewers: who is watching, and what the sender may do. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "netlink/family.h"

static const char *const refusal_texts[] = {
	[NPU_PMU_REFUSAL_NONE] = "its jobs are visible",
	[NPU_PMU_REFUSAL_NO_RIGHT] = "the policy gives you neither the own right nor its cgroup",
	[NPU_PMU_REFUSAL_OTHER_USER] = "it runs with another uid or gid",
	[NPU_PMU_REFUSAL_OTHER_USER_NAMESPACE] = "it is in a user namespace that is not yours",
	[NPU_PMU_REFUSAL_OTHER_PID_NAMESPACE] = "it is outside your PID namespace",
	[NPU_PMU_REFUSAL_NOT_DUMPABLE] = "it is not dumpable, as after a change of uid",
	[NPU_PMU_REFUSAL_MORE_CAPABLE] = "it has a capability that you lack",
};

static int put_watcher(struct sk_buff *skb, struct npu_dump *dump, const struct npu_viewer *other)
{
	void *header = npu_dump_begin_message(skb, dump);
	bool failed = !header || nla_put_u32(skb, NPU_PMU_A_KIND, other->watch.kind) ||
		      npu_put_owner(skb, dump, &other->self, other->comm) ||
		      npu_put_u64(skb, NPU_PMU_A_AGE_NS, ktime_get_ns() - other->opened_ns) ||
		      nla_put_u32(skb, NPU_PMU_A_NR_EVENTS, other->watch.nr_events) ||
		      nla_put_u32(skb, NPU_PMU_A_RING_SIZE, other->watch.ring_size) ||
		      nla_put_u32(skb, NPU_PMU_A_FLAGS, other->watch.flags);

	return npu_end_message(skb, header, failed);
}

static int fill_watchers(struct sk_buff *skb, struct npu_dump *dump)
{
	struct npu_viewer *other;
	int err = 0;

	mutex_lock(&npu_policy_mutex);
	list_for_each_entry(other, &npu_viewers, node) {
		if (other->serial <= dump->place || !other->watch.kind ||
		    !npu_access(&dump->viewer, NULL, &other->self))
			continue;
		err = put_watcher(skb, dump, other);
		if (err)
			break;
		dump->place = other->serial;
	}
	mutex_unlock(&npu_policy_mutex);
	return err;
}

int npu_dump_watchers(struct sk_buff *skb, struct netlink_callback *cb)
{
	return npu_dump_once(skb, cb, fill_watchers);
}

/* Returns an enum npu_pmu_refusal, or -ESRCH. The viewer is the current task. */
static int judge_process(const struct npu_viewer *viewer, const char *device, u32 pid)
{
	struct npu_owner owner = {};
	struct task_struct *task;
	int result = -ESRCH;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task) {
		task_lock(task);
		npu_owner_of(task, &owner);
		task_unlock(task);
	}
	if (owner.tgid)
		result = npu_why_not(viewer, device, &owner);
	rcu_read_unlock();
	return result;
}

static int put_limit(struct sk_buff *skb, const struct npu_viewer *viewer, enum npu_pmu_limit limit)
{
	struct nlattr *nest = nla_nest_start(skb, NPU_PMU_A_LIMIT);
	bool failed = !nest || nla_put_u32(skb, NPU_PMU_A_KIND, limit) ||
		      npu_put_u64(skb, NPU_PMU_A_VALUE, npu_quota_used(viewer, limit)) ||
		      (!viewer->privileged &&
		       npu_put_u64(skb, NPU_PMU_A_MAXIMUM, npu_quota_maximum(limit)));

	return npu_end_nest(skb, nest, failed);
}

static size_t tenant_size(const struct npu_viewer *viewer, const char *tenant)
{
	return npu_path_into_view(tenant, npu_own_root(viewer), NULL, 0) + 1;
}

/* Under npu_policy_mutex. @refusal is negative if no process was asked about. */
static int put_rights(struct sk_buff *skb, const struct npu_viewer *viewer, const char *device,
		      int refusal)
{
	u32 flags = (viewer->privileged ? NPU_PMU_VIEWER_PRIVILEGED : 0) |
		    (viewer->admin ? NPU_PMU_VIEWER_ADMIN : 0);
	unsigned int limit, place = 0;
	struct nlattr *attr;
	const char *tenant;

	if (nla_put_u32(skb, NPU_PMU_A_RIGHTS, npu_rights(viewer, device)) ||
	    nla_put_u32(skb, NPU_PMU_A_FLAGS, flags))
		return -EMSGSIZE;
	if (refusal >= 0 && (nla_put_u32(skb, NPU_PMU_A_REFUSAL, refusal) ||
			     nla_put_string(skb, NPU_PMU_A_DESCRIPTION, refusal_texts[refusal])))
		return -EMSGSIZE;

	for (limit = 0; limit < NPU_NR_LIMITS; limit++)
		if (put_limit(skb, viewer, limit))
			return -EMSGSIZE;

	while ((tenant = npu_next_tenant(viewer, device, &place))) {
		if (tenant_size(viewer, tenant) > NPU_PMU_PATH_SIZE)
			continue;
		attr = nla_reserve(skb, NPU_PMU_A_TENANT, tenant_size(viewer, tenant));
		if (!attr)
			return -EMSGSIZE;
		/* A rename may have shortened it since. */
		memset(nla_data(attr), 0, nla_len(attr));
		npu_path_into_view(tenant, npu_own_root(viewer), nla_data(attr), nla_len(attr));
	}
	return 0;
}

static int reply_rights(const struct npu_viewer *viewer, const char *device, int refusal,
			struct genl_info *info)
{
	size_t size = NLMSG_DEFAULT_SIZE;
	unsigned int place = 0;
	struct sk_buff *skb;
	const char *tenant;
	int err = -ENOMEM;
	void *header;

	mutex_lock(&npu_policy_mutex);
	while ((tenant = npu_next_tenant(viewer, device, &place)))
		size += nla_total_size(min_t(size_t, tenant_size(viewer, tenant),
					     NPU_PMU_PATH_SIZE));

	skb = genlmsg_new(size, GFP_KERNEL | __GFP_NOWARN);
	if (skb) {
		header = genlmsg_put_reply(skb, info, &npu_family, 0, NPU_PMU_CMD_RIGHTS_GET);
		err = npu_end_message(skb, header,
				      !header || put_rights(skb, viewer, device, refusal));
	}
	mutex_unlock(&npu_policy_mutex);

	if (!err)
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return err;
}

int npu_get_rights(const struct npu_viewer *viewer, struct genl_info *info)
{
	struct nlattr *number = info->attrs[NPU_PMU_A_DEVICE], *pid = info->attrs[NPU_PMU_A_PID];
	struct npu_device *dev = number ? npu_device_get(nla_get_u32(number)) : NULL;
	const char *device = dev ? dev->name : NULL;
	int refusal, err = -ESRCH;

	if (number && !dev) {
		NL_SET_ERR_MSG_ATTR(info->extack, number, "no device has that number");
		return -ENODEV;
	}

	refusal = pid ? judge_process(viewer, device, nla_get_u32(pid)) : -ESRCH;
	if (pid && refusal < 0)
		NL_SET_ERR_MSG_ATTR(info->extack, pid, "no such process");
	else
		err = reply_rights(viewer, device, refusal, info);

	if (dev)
		npu_device_put(dev);
	return err;
}
