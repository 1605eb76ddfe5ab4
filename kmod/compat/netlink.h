/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_NETLINK_H
#define _NPU_COMPAT_NETLINK_H

#include <net/genetlink.h>

#include "npu_features.h"

static inline void compat_genl_multicast_allns(const struct genl_family *family,
					       struct sk_buff *skb, unsigned int group)
{
#ifdef HAVE_GENL_ALLNS_GFP
	rcu_read_lock();
	genlmsg_multicast_allns(family, skb, 0, group, GFP_ATOMIC);
	rcu_read_unlock();
#else
	genlmsg_multicast_allns(family, skb, 0, group);
#endif
}

/*
 * Fails a dump from its start(), with text. Older kernels give start() no extended
 * ack, so there we send the ack ourselves; -EINTR tells netlink not to send another.
 */
static inline int compat_refuse_dump(struct netlink_callback *cb, int err, const char *text)
{
	struct netlink_ext_ack extack = { ._msg = text };

	if (cb->extack) {
		cb->extack->_msg = text;
		return err;
	}
	netlink_ack(cb->skb, (struct nlmsghdr *)cb->nlh, err, &extack);
	return -EINTR;
}

#endif /* _NPU_COMPAT_NETLINK_H */
