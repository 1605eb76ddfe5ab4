/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_API_CONTEXT_H
#define _NPU_API_CONTEXT_H

#include "counting/watch.h"

/* Called in a process's last thread, as it exits. */
extern struct atomic_notifier_head npu_process_exit_notifier;

/* With interrupts off. */
struct npu_context *npu_context_open(struct npu_device *dev, struct task_struct *task, u64 client);
void npu_context_end(struct npu_context *ctx);

static __always_inline u64 npu_context_key(const struct pid *tgid, u64 client)
{
	return (unsigned long)tgid + client;
}

/* Locks and returns the task's open context for @client, if it is still true to the task. */
static __always_inline struct npu_context *npu_context_find(struct npu_device *dev,
							    struct task_struct *task, u64 client)
{
	const struct cred *cred = __task_cred(task);
	struct pid *tgid = task_tgid(task);
	struct npu_context *ctx;

	hash_for_each_possible_rcu(dev->contexts.by_both, ctx, by_both,
				   npu_context_key(tgid, client)) {
		if (unlikely(READ_ONCE(ctx->owner.tgid) != tgid || ctx->client != client))
			continue;
		raw_spin_lock(&ctx->lock);
		if (likely(!ctx->closed && npu_owner_stays(&ctx->owner, task) &&
			   (ctx->cred == cred || npu_owner_has_credentials(&ctx->owner, cred)))) {
			__release(context);
			return ctx;
		}
		raw_spin_unlock(&ctx->lock);
	}
	return NULL;
}

/* These may sleep. */
void npu_contexts_close_all(struct npu_device *dev);
int npu_process_hooks_init(void);
void npu_process_hooks_exit(void);

#endif /* _NPU_API_CONTEXT_H */
