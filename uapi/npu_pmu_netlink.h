/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The generic netlink family: the control path. It answers in every network
 * namespace. A request's viewer is its sender, as of the moment it is sent; ids
 * and paths are in that viewer's namespaces, and one that has no value there is
 * left out. A request sent without an address, as by write(), fails with EPERM
 * unless its sender has the credentials of the socket's opener.
 *
 * Errors carry extended-ack text. Replies have the request's command. Skip
 * attributes that you do not know. 64-bit values may be only 4-byte aligned.
 */
#ifndef _UAPI_NPU_PMU_NETLINK_H
#define _UAPI_NPU_PMU_NETLINK_H

#include "npu_pmu.h"

#define NPU_PMU_GENL_NAME    "npu_pmu"
#define NPU_PMU_GENL_VERSION 1
/* Carries NPU_PMU_CMD_DEVICE_NEW and _DEL, to anyone. */
#define NPU_PMU_GENL_HOTPLUG_GROUP "hotplug"

#define NPU_PMU_MAX_RULES 1024

/* Where a dump takes [DEVICE], that narrows it to one device, or fails with ENODEV. */
enum npu_pmu_cmd {
	NPU_PMU_CMD_UNSPEC,

	/*
	 * Dump [DEVICE]; anyone. DEVICE, SERIAL, NAME, CLASS, TIMING, FLAGS (enum
	 * npu_pmu_device_flags), SOURCE, DRIVER, SYSFS_PATH, SUSPENDED, RIGHTS (the
	 * viewer's on this device), an ENGINE_INFO for each engine, a BANK for each bank.
	 */
	NPU_PMU_CMD_DEVICE_GET,
	/* Notices, with DEVICE, SERIAL and NAME. NEW comes again when its banks change. */
	NPU_PMU_CMD_DEVICE_NEW,
	NPU_PMU_CMD_DEVICE_DEL,

	/*
	 * Dump [DEVICE]; anyone. For each event of each device: DEVICE, EVENT, NAME,
	 * UNIT, DESCRIPTION, FLAGS (enum npu_pmu_event_flags), ENGINES.
	 */
	NPU_PMU_CMD_EVENT_GET,

	/*
	 * Dump [DEVICE]: the accounts that the viewer may see. A device's are all of
	 * one instant, so that with the all right the others add up to the one of
	 * kind DEVICE; all but WANTED_NS, which an overlap on a shared bank adds both to
	 * the contexts and to UNATTRIBUTED. Running jobs count as far as they have got.
	 *
	 * Each has DEVICE, SERIAL, KIND (enum npu_pmu_account_kind), TIME_NS, JOBS,
	 * BUSY_NS, QUEUE_NS if the device has it, and a COUNT for each counter event
	 * that any watcher has wanted for it; or COUNTS_DENIED. The kinds add more.
	 */
	NPU_PMU_CMD_CONTEXT_GET,

	/*
	 * Dump [DEVICE]: the visible jobs that are running, and each context's 16
	 * oldest that wait. DEVICE, CONTEXT, the owner (PID, UID, COMMAND, CGROUP_ID,
	 * CGROUP_PATH), TID, JOB, NAME, ENGINE, AGE_NS since it was submitted, BUSY_NS
	 * so far, and RUNNING. Where firmware reports only at the end, none is RUNNING.
	 */
	NPU_PMU_CMD_JOB_GET,

	/*
	 * Dump: the open watchers whose opener the viewer may see on all devices. KIND
	 * (enum npu_pmu_watcher_kind), the owner, AGE_NS, NR_EVENTS, RING_SIZE, and
	 * FLAGS (enum npu_pmu_reader_flags).
	 */
	NPU_PMU_CMD_WATCHER_GET,

	/*
	 * Do [DEVICE] [PID]; anyone. What the viewer may do on that device, or on all:
	 * RIGHTS, a TENANT for each subtree, FLAGS (enum npu_pmu_viewer_flags), and a
	 * LIMIT for each limit. With PID (else ESRCH), also whether it could see that
	 * process's jobs: REFUSAL (enum npu_pmu_refusal), and that in words as DESCRIPTION.
	 */
	NPU_PMU_CMD_RIGHTS_GET,

	/*
	 * Dump; takes CAP_PERFMON or CAP_SYS_ADMIN (else EPERM). One RULE a message. A
	 * change part-way sets NLM_F_DUMP_INTR.
	 */
	NPU_PMU_CMD_POLICY_GET,
	/*
	 * Do, with any number of RULEs; takes CAP_SYS_ADMIN in the initial user namespace
	 * (else EPERM). All of a request takes effect, at once, or none of it; the
	 * extended ack points at the rule at fault. SET replaces the whole policy, the
	 * default included. GRANT adds the rules that are not there yet. REVOKE removes
	 * rules, and fails with ENOENT if one is not there. EINVAL is a malformed
	 * rule; ENOSPC, more than NPU_PMU_MAX_RULES.
	 */
	NPU_PMU_CMD_POLICY_SET,
	NPU_PMU_CMD_POLICY_GRANT,
	NPU_PMU_CMD_POLICY_REVOKE,

	__NPU_PMU_CMD_MAX,
};

/* One set of numbers serves messages and nests alike. Strings end in a NUL. */
enum npu_pmu_attr {
	NPU_PMU_A_UNSPEC,
	NPU_PMU_A_PAD,

	NPU_PMU_A_DEVICE, /* u32: its number, which a later device may get */
	NPU_PMU_A_PID,	  /* u32 */
	NPU_PMU_A_RULE,	  /* nest: SUBJECT, [UID|GID|CGROUP_PATH], [NAME], RIGHTS, [TENANT] */

	NPU_PMU_A_SUBJECT,     /* u32: enum npu_pmu_subject */
	NPU_PMU_A_UID,	       /* u32 */
	NPU_PMU_A_GID,	       /* u32 */
	NPU_PMU_A_CGROUP_PATH, /* string: absolute; starts "/.." outside the namespace */
	NPU_PMU_A_NAME,	       /* string; in a rule, the one device that it is for */
	NPU_PMU_A_RIGHTS,      /* u32: enum npu_pmu_right; in a rule, exactly one */
	NPU_PMU_A_TENANT,      /* string: like CGROUP_PATH; goes with NPU_PMU_RIGHT_TENANT */

	NPU_PMU_A_SERIAL,      /* u64: tells a device from others that had its number */
	NPU_PMU_A_CLASS,       /* u32: enum npu_pmu_class */
	NPU_PMU_A_TIMING,      /* u32: enum npu_pmu_timing */
	NPU_PMU_A_FLAGS,       /* u32 */
	NPU_PMU_A_SOURCE,      /* string: "driver", or the observer that reports its jobs */
	NPU_PMU_A_DRIVER,      /* string */
	NPU_PMU_A_SYSFS_PATH,  /* string: the hardware's device, below /sys */
	NPU_PMU_A_SUSPENDED,   /* flag */
	NPU_PMU_A_ENGINE_INFO, /* nest: ENGINE, NAME; in an account, ENGINE, BUSY_NS */
	NPU_PMU_A_ENGINE,      /* u32: its index */
	NPU_PMU_A_BANK,	       /* nest: ENGINES, and COUNTERS unless firmware counts all at once */
	NPU_PMU_A_ENGINES,     /* u64: a mask */
	NPU_PMU_A_COUNTERS,    /* u32: programmable counters */

	NPU_PMU_A_EVENT,       /* u32: its id */
	NPU_PMU_A_UNIT,	       /* string */
	NPU_PMU_A_DESCRIPTION, /* string */

	NPU_PMU_A_KIND,	     /* u32 */
	NPU_PMU_A_CONTEXT,   /* u64: opaque, below 2^53 */
	NPU_PMU_A_TID,	     /* u32 */
	NPU_PMU_A_COMMAND,   /* string: the submitter's text, as is a job's NAME */
	NPU_PMU_A_CGROUP_ID, /* u64 */
	NPU_PMU_A_TIME_NS,   /* u64: CLOCK_MONOTONIC */
	NPU_PMU_A_AGE_NS,    /* u64 */
	NPU_PMU_A_JOBS,	     /* u64: finished */
	NPU_PMU_A_BUSY_NS,   /* u64 */
	NPU_PMU_A_QUEUE_NS,  /* u64 */
	NPU_PMU_A_COUNT, /* nest: EVENT, VALUE, WANTED_NS, COUNTED_NS, as struct npu_pmu_count */
	NPU_PMU_A_VALUE, /* u64 */
	NPU_PMU_A_WANTED_NS,	 /* u64 */
	NPU_PMU_A_COUNTED_NS,	 /* u64 */
	NPU_PMU_A_COUNTS_DENIED, /* flag: the viewer lacks the counters right */
	NPU_PMU_A_IN_FLIGHT,	 /* u32: jobs submitted and not finished */

	NPU_PMU_A_JOB,	   /* u64: its id within the context */
	NPU_PMU_A_RUNNING, /* flag */

	NPU_PMU_A_NR_EVENTS, /* u32 */
	NPU_PMU_A_RING_SIZE, /* u32 */

	NPU_PMU_A_REFUSAL, /* u32 */
	NPU_PMU_A_LIMIT, /* nest: KIND (enum npu_pmu_limit), VALUE in use, MAXIMUM unless exempt */
	NPU_PMU_A_MAXIMUM, /* u64 */

	__NPU_PMU_A_MAX,
};

#define NPU_PMU_A_MAX (__NPU_PMU_A_MAX - 1)

enum npu_pmu_event_flags {
	/* It is a hardware count, which takes the counters right. */
	NPU_PMU_EVENT_F_HARDWARE = 1 << 0,
	/* It takes one of a bank's programmable counters, and so may be multiplexed. */
	NPU_PMU_EVENT_F_NEEDS_COUNTER = 1 << 1,
	/* It also occurs while the device is awake with no job. */
	NPU_PMU_EVENT_F_WHILE_IDLE = 1 << 2,
};

enum npu_pmu_account_kind {
	/* Adds CONTEXT, PID, UID, COMMAND, CGROUP_ID, CGROUP_PATH, AGE_NS and IN_FLIGHT. */
	NPU_PMU_ACCOUNT_CONTEXT = 1,
	/*
	 * The contexts of one owner and cgroup that have ended. Adds UID, CGROUP_ID,
	 * CGROUP_PATH, and a CONTEXT that tells it from the others of this kind.
	 */
	NPU_PMU_ACCOUNT_EXITED = 2,
	/* The rest need the device right. Exited contexts whose owners were dropped for room. */
	NPU_PMU_ACCOUNT_FORGOTTEN = 3,
	/* What belongs to no one context. */
	NPU_PMU_ACCOUNT_UNATTRIBUTED = 4,
	/* All that the device did. Adds an ENGINE_INFO for each engine. */
	NPU_PMU_ACCOUNT_DEVICE = 5,
};

enum npu_pmu_watcher_kind {
	NPU_PMU_WATCHER_READER = 1,
	NPU_PMU_WATCHER_PERF = 2,
};

/* In a reply, ALL comes with OWN, COUNTERS and DEVICE set. */
enum npu_pmu_right {
	NPU_PMU_RIGHT_OWN = 1 << 0,
	NPU_PMU_RIGHT_TENANT = 1 << 1,
	NPU_PMU_RIGHT_COUNTERS = 1 << 2,
	NPU_PMU_RIGHT_DEVICE = 1 << 3,
	NPU_PMU_RIGHT_ALL = 1 << 4,
};

/* Whom a rule is for. A path in a rule has no empty, "." or ".." part, and no "/" at its end. */
enum npu_pmu_subject {
	NPU_PMU_SUBJECT_DEFAULT = 0,
	/* A viewer with this effective uid. */
	NPU_PMU_SUBJECT_UID = 1,
	/* A viewer with this effective or supplementary gid. */
	NPU_PMU_SUBJECT_GID = 2,
	/* A viewer in this cgroup or below it. */
	NPU_PMU_SUBJECT_CGROUP = 3,
};

enum npu_pmu_viewer_flags {
	/* It has the all right by CAP_PERFMON or CAP_SYS_ADMIN, and no limit applies to it. */
	NPU_PMU_VIEWER_PRIVILEGED = 1 << 0,
	/* It may change the policy. */
	NPU_PMU_VIEWER_ADMIN = 1 << 1,
};

/* The first reason why the own right does not cover a process, when no other right does. */
enum npu_pmu_refusal {
	NPU_PMU_REFUSAL_NONE = 0,
	NPU_PMU_REFUSAL_NO_RIGHT = 1,
	NPU_PMU_REFUSAL_OTHER_USER = 2,
	NPU_PMU_REFUSAL_OTHER_USER_NAMESPACE = 3,
	NPU_PMU_REFUSAL_OTHER_PID_NAMESPACE = 4,
	NPU_PMU_REFUSAL_NOT_DUMPABLE = 5,
	NPU_PMU_REFUSAL_MORE_CAPABLE = 6,
};

/* Per user. Each is a parameter of the module, and going past it is EDQUOT. */
enum npu_pmu_limit {
	NPU_PMU_LIMIT_READERS = 0,     /* max_readers */
	NPU_PMU_LIMIT_PERF_EVENTS = 1, /* max_perf_events */
	NPU_PMU_LIMIT_RING_BYTES = 2,  /* max_ring_bytes */
	NPU_PMU_LIMIT_SAMPLE_RATE = 3, /* max_sample_rate: periods a second, rounded up */
};

#endif /* _UAPI_NPU_PMU_NETLINK_H */
