/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_NETLINK_FAMILY_H
#define _NPU_NETLINK_FAMILY_H

#include <net/genetlink.h>

#include "api/snapshot.h"

/* A dump in progress. */
struct npu_dump {
	struct npu_viewer viewer;
	struct netlink_callback *cb;
	/* The number of the one device that was asked for, or 0. */
	unsigned int only;

	/* The device that it has got to, with a reference, and the place within that. */
	struct npu_device *dev;
	unsigned int last_number;
	struct npu_snapshot *snapshot;
	u64 place;

	char path[NPU_PMU_PATH_SIZE];
};

/* Adds the messages from dump->place on. Returns 0 at their end, and -EMSGSIZE to go on later. */
typedef int (*npu_dump_fn)(struct sk_buff *skb, struct npu_dump *dump);

/* family.c */
extern struct genl_family npu_family;

int npu_dump_once(struct sk_buff *skb, struct netlink_callback *cb, npu_dump_fn fill);
int npu_dump_each_device(struct sk_buff *skb, struct netlink_callback *cb, npu_dump_fn fill);
void *npu_dump_begin_message(struct sk_buff *skb, struct npu_dump *dump);
int npu_end_message(struct sk_buff *skb, void *header, bool failed);
int npu_put_owner(struct sk_buff *skb, struct npu_dump *dump, const struct npu_owner *owner,
		  const char *comm);

static inline int npu_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, NPU_PMU_A_PAD);
}

/* Ends a nest whose attributes were put unless @failed. Returns non-zero if either did not fit. */
static inline int npu_end_nest(struct sk_buff *skb, struct nlattr *nest, bool failed)
{
	if (failed)
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int npu_netlink_init(void);
void npu_netlink_exit(void);

/* devices.c */
int npu_dump_devices(struct sk_buff *skb, struct netlink_callback *cb);
int npu_dump_events(struct sk_buff *skb, struct netlink_callback *cb);
int npu_notify_device(struct notifier_block *block, unsigned long change, void *dev);

/* accounts.c */
int npu_dump_accounts(struct sk_buff *skb, struct netlink_callback *cb);
int npu_dump_jobs(struct sk_buff *skb, struct netlink_callback *cb);

/* viewers.c */
int npu_dump_watchers(struct sk_buff *skb, struct netlink_callback *cb);
int npu_get_rights(const struct npu_viewer *viewer, struct genl_info *info);

/* policy.c */
extern const struct nla_policy npu_rule_policy[NPU_PMU_A_TENANT + 1];
int npu_dump_policy(struct sk_buff *skb, struct netlink_callback *cb);
int npu_change_policy(const struct npu_viewer *viewer, struct genl_info *info);

#endif /* _NPU_NETLINK_FAMILY_H */
