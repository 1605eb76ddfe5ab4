// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family: its commands, who sent a request, and the course of a dump. */
#include <linux/module.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "compat/netlink.h"
#include "netlink/family.h"

/* Bounds on a message: what does not grow with the device, and what does. */
#define BASE_MESSAGE_SIZE (2 * NPU_PMU_PATH_SIZE + 512)
#define BYTES_PER_EVENT	  64
#define BYTES_PER_ENGINE  96

#define NOT_THE_OPENER "a request without an address must come from the socket's opener"

/*
 * The answer goes to whoever holds the socket. So a privileged program that was
 * handed one as its standard output must not be made to ask by a plain write().
 */
static bool sent_knowingly(struct sk_buff *skb)
{
	const struct cred *sender = current_cred(), *opener;
	struct file *file;

	if (NETLINK_CB(skb).flags & NETLINK_SKB_DST)
		return true;

	file = NETLINK_CB(skb).sk->sk_socket->file;
	if (!file)
		return false;
	opener = file->f_cred;
	return uid_eq(sender->euid, opener->euid) && gid_eq(sender->egid, opener->egid) &&
	       sender->user_ns == opener->user_ns && sender->group_info == opener->group_info &&
	       cap_issubset(sender->cap_permitted, opener->cap_permitted);
}

static int do_request(struct sk_buff *skb, struct genl_info *info)
{
	struct npu_viewer *viewer;
	int err;

	if (!sent_knowingly(skb)) {
		GENL_SET_ERR_MSG(info, NOT_THE_OPENER);
		return -EPERM;
	}
	viewer = kmalloc(sizeof(*viewer), GFP_KERNEL);
	if (!viewer)
		return -ENOMEM;

	npu_viewer_init(viewer);
	if (info->genlhdr->cmd == NPU_PMU_CMD_RIGHTS_GET)
		err = npu_get_rights(viewer, info);
	else
		err = npu_change_policy(viewer, info);
	npu_viewer_destroy(viewer);
	kfree(viewer);
	return err;
}

static struct npu_dump *dump_of(struct netlink_callback *cb)
{
	return (struct npu_dump *)cb->args[0];
}

static u8 command_of(struct netlink_callback *cb)
{
	return ((struct genlmsghdr *)nlmsg_data(cb->nlh))->cmd;
}

static int end_dump(struct netlink_callback *cb)
{
	struct npu_dump *dump = dump_of(cb);

	npu_snapshot_free(dump->snapshot);
	if (dump->dev)
		npu_device_put(dump->dev);
	npu_viewer_destroy(&dump->viewer);
	kfree(dump);
	return 0;
}

static unsigned int largest_message(void)
{
	struct npu_device *dev;
	unsigned int size = 0;

	rcu_read_lock();
	npu_for_each_device(dev)
		size = max(size, READ_ONCE(dev->nr_events) * BYTES_PER_EVENT +
					 READ_ONCE(dev->nr_engines) * BYTES_PER_ENGINE);
	rcu_read_unlock();
	return BASE_MESSAGE_SIZE + size;
}

static int start_dump(struct netlink_callback *cb)
{
	const struct nlattr *only = nlmsg_find_attr(cb->nlh, GENL_HDRLEN, NPU_PMU_A_DEVICE);
	const char *no_privilege = "reading the policy takes CAP_PERFMON";
	struct npu_dump *dump;

	if (!sent_knowingly(cb->skb))
		return compat_refuse_dump(cb, -EPERM, NOT_THE_OPENER);

	dump = kzalloc(sizeof(*dump), GFP_KERNEL_ACCOUNT);
	if (!dump)
		return -ENOMEM;
	npu_viewer_init(&dump->viewer);
	dump->cb = cb;
	cb->args[0] = (long)dump;
	cb->min_dump_alloc = largest_message();

	if (command_of(cb) == NPU_PMU_CMD_POLICY_GET && !dump->viewer.privileged) {
		npu_viewer_log_refusal(&dump->viewer, no_privilege);
		end_dump(cb);
		return compat_refuse_dump(cb, -EPERM, no_privilege);
	}
	if (only) {
		dump->only = nla_get_u32(only);
		dump->dev = npu_device_get(dump->only);
		if (!dump->dev) {
			end_dump(cb);
			return compat_refuse_dump(cb, -ENODEV, "no device has that number");
		}
	}
	return 0;
}

/* netlink calls a dump again for as long as it returns a length. */
static int dump_result(struct sk_buff *skb, int err)
{
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

int npu_dump_once(struct sk_buff *skb, struct netlink_callback *cb, npu_dump_fn fill)
{
	return dump_result(skb, fill(skb, dump_of(cb)));
}

int npu_dump_each_device(struct sk_buff *skb, struct netlink_callback *cb, npu_dump_fn fill)
{
	struct npu_dump *dump = dump_of(cb);
	int err;

	for (;;) {
		if (!dump->dev && !dump->only)
			dump->dev = npu_device_get_after(dump->last_number);
		if (!dump->dev)
			return 0;

		err = fill(skb, dump);
		if (err)
			return dump_result(skb, err);

		npu_snapshot_free(dump->snapshot);
		dump->snapshot = NULL;
		dump->place = 0;
		dump->last_number = dump->dev->number;
		npu_device_put(dump->dev);
		dump->dev = NULL;
	}
}

void *npu_dump_begin_message(struct sk_buff *skb, struct npu_dump *dump)
{
	struct netlink_callback *cb = dump->cb;

	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &npu_family,
			   NLM_F_MULTI, command_of(cb));
}

/* Ends the message, or takes it back if it has no @header or its attributes @failed to fit. */
int npu_end_message(struct sk_buff *skb, void *header, bool failed)
{
	if (!header || failed) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* Without a @comm, the owner stands for many processes and has no PID. */
int npu_put_owner(struct sk_buff *skb, struct npu_dump *dump, const struct npu_owner *owner,
		  const char *comm)
{
	const struct npu_viewer *viewer = &dump->viewer;
	u32 pid = comm ? npu_viewer_pid(viewer, owner->tgid) : 0;
	u32 uid = npu_viewer_uid(viewer, owner->uid);
	bool has_path = npu_cgroup_path(owner->cgroup, npu_viewer_root(viewer, owner->cgroup),
					dump->path, sizeof(dump->path)) < sizeof(dump->path);

	return (pid && nla_put_u32(skb, NPU_PMU_A_PID, pid)) ||
	       (uid != (u32)-1 && nla_put_u32(skb, NPU_PMU_A_UID, uid)) ||
	       (comm && nla_put_string(skb, NPU_PMU_A_COMMAND, comm)) ||
	       npu_put_u64(skb, NPU_PMU_A_CGROUP_ID, cgroup_id(owner->cgroup)) ||
	       (has_path && nla_put_string(skb, NPU_PMU_A_CGROUP_PATH, dump->path));
}

static const struct nla_policy device_policy[] = {
	[NPU_PMU_A_DEVICE] = { .type = NLA_U32 },
};

static const struct nla_policy rights_policy[] = {
	[NPU_PMU_A_DEVICE] = { .type = NLA_U32 },
	[NPU_PMU_A_PID] = { .type = NLA_U32 },
};

static const struct nla_policy change_policy[] = {
	[NPU_PMU_A_RULE] = NLA_POLICY_NESTED(npu_rule_policy),
};

static const struct nla_policy empty_policy[NPU_PMU_A_PAD + 1];

/* clang-format off */
#define DUMP(command, function, attrs) {					\
	.cmd = command, .start = start_dump, .dumpit = function, .done = end_dump,	\
	.policy = attrs, .maxattr = ARRAY_SIZE(attrs) - 1 }
#define DO(command, attrs) {							\
	.cmd = command, .doit = do_request, .policy = attrs, .maxattr = ARRAY_SIZE(attrs) - 1 }
/* clang-format on */

static const struct genl_ops ops[] = {
	DUMP(NPU_PMU_CMD_DEVICE_GET, npu_dump_devices, device_policy),
	DUMP(NPU_PMU_CMD_EVENT_GET, npu_dump_events, device_policy),
	DUMP(NPU_PMU_CMD_CONTEXT_GET, npu_dump_accounts, device_policy),
	DUMP(NPU_PMU_CMD_JOB_GET, npu_dump_jobs, device_policy),
	DUMP(NPU_PMU_CMD_WATCHER_GET, npu_dump_watchers, empty_policy),
	DO(NPU_PMU_CMD_RIGHTS_GET, rights_policy),
	DUMP(NPU_PMU_CMD_POLICY_GET, npu_dump_policy, empty_policy),
	DO(NPU_PMU_CMD_POLICY_SET, change_policy),
	DO(NPU_PMU_CMD_POLICY_GRANT, change_policy),
	DO(NPU_PMU_CMD_POLICY_REVOKE, change_policy),
};

static const struct genl_multicast_group groups[] = {
	{ .name = NPU_PMU_GENL_HOTPLUG_GROUP },
};

struct genl_family npu_family = {
	.name = NPU_PMU_GENL_NAME,
	.version = NPU_PMU_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

static struct notifier_block device_notifier = {
	.notifier_call = npu_notify_device,
	/* After the PMUs', so that whoever hears of a device can use all of it. */
	.priority = -1,
};

int npu_netlink_init(void)
{
	int err = genl_register_family(&npu_family);

	if (!err)
		blocking_notifier_chain_register(&npu_device_notifier, &device_notifier);
	return err;
}

void npu_netlink_exit(void)
{
	blocking_notifier_chain_unregister(&npu_device_notifier, &device_notifier);
	genl_unregister_family(&npu_family);
}
