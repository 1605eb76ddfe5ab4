/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_ACCESS_ORIGIN_H
#define _NPU_ACCESS_ORIGIN_H

#include "access/owner.h"

/* A process that was in a namespace, or in one below it. All 0 if there was none. */
struct npu_witness {
	u64 key;
	pid_t pid;
	/* The level of the innermost user namespace that held both it and the owner. */
	int user_level;
};

/* The namespaces that an owner was in, and those above them, without references on any. */
struct npu_origin {
	u64 party;
	unsigned int nr_user_levels;
	/* 0 for the kernel's own work, which has no PID. */
	unsigned int nr_pid_levels;
	/* The initial namespaces come first, and need no witness. */
	struct {
		struct npu_witness user_ns;
		struct npu_witness pid_ns;
		kuid_t maker;
	} levels[];
};

/* May sleep. Returns NULL if memory is short. Free it with kfree(). */
struct npu_origin *npu_origin_of(const struct npu_owner *owner);
bool npu_owner_alike(const struct npu_owner *a, const struct npu_owner *b);

/* Whether the owner was in @ns or below it. Under RCU. */
bool npu_origin_in_user_ns(const struct npu_origin *origin, const struct user_namespace *ns);
bool npu_origin_in_pid_ns(const struct npu_origin *origin, struct pid_namespace *ns);

#endif /* _NPU_ACCESS_ORIGIN_H */
