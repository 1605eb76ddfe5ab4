/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef NPUBENCH_H
#define NPUBENCH_H

#include <linux/types.h>

/* The argument of any ioctl on /dev/npubench. The last two are output. */
struct npubench_run {
	__u64 client;
	__u64 jobs;
	__u64 floors;
	__u64 ns;
	__u64 job_size;
};

#endif /* NPUBENCH_H */
