/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * /dev/npu_pmu: the data path. Each open file is a reader, with its own events,
 * filter, totals and ring. It sees what its opener may see, under the policy of
 * the moment, and gets ids in its opener's namespaces, whoever uses it later.
 *
 * All structures have the same layout for 32-bit and 64-bit programs, and all
 * times are nanoseconds of CLOCK_MONOTONIC in the initial time namespace.
 *
 * An ioctl's structure starts with its size. Fields are only ever added at the
 * end, and zero keeps the old behaviour. Every ioctl can fail with:
 *
 *   EFAULT  a bad pointer
 *   EINVAL  a size below that of the structure's first version, an unknown flag
 *           or value, or padding that is not zero
 *   E2BIG   a size above 4096, or non-zero bytes past the fields this kernel knows
 *   ENXIO   the reader has not been set up (all but NPU_PMU_IOCTL_SETUP)
 *   ENOTTY  an unknown ioctl
 *
 * open() fails with EDQUOT when the user has too many readers. A file that is opened
 * with O_WRONLY is no reader and has no limit: it takes only NPU_PMU_IOCTL_RANGES.
 */
#ifndef _UAPI_NPU_PMU_READER_H
#define _UAPI_NPU_PMU_READER_H

#include <linux/ioctl.h>

#include "npu_pmu.h"

#define NPU_PMU_READER_PATH "/dev/npu_pmu"

#define NPU_PMU_READER_MAX_EVENTS     48
#define NPU_PMU_READER_MAX_DEVICES    255
#define NPU_PMU_MAX_RING_SIZE	      (64U << 20)
#define NPU_PMU_MAX_STACK_SIZE	      65536
#define NPU_PMU_MAX_RANGES_SIZE	      1024
#define NPU_PMU_MAX_WHOLE_RANGES_SIZE 65536
#define NPU_PMU_RECENT_NAMES	      256
#define NPU_PMU_MIN_PERIOD_NS	      10000000ULL
#define NPU_PMU_MIN_LATENCY_NS	      100000ULL
/* The most for period_ns and latency_ns: an hour. */
#define NPU_PMU_MAX_INTERVAL_NS 3600000000000ULL

/* A filter only narrows what the reader may see. */
enum npu_pmu_filter {
	NPU_PMU_FILTER_ALL = 0,
	/*
	 * The target is a PID: that process, and those that have it among their
	 * nearest 31 ancestors when their context begins. An orphan has lost its
	 * ancestors, unless one of them is a subreaper (PR_SET_CHILD_SUBREAPER).
	 */
	NPU_PMU_FILTER_PROCESS_TREE = 1,
	/* The target is a PID: that process alone, with all its threads. */
	NPU_PMU_FILTER_PROCESS = 2,
	/* The target is a thread id. Context records are those of its process. */
	NPU_PMU_FILTER_THREAD = 3,
	/* The target is a descriptor of a cgroup's directory: that subtree. */
	NPU_PMU_FILTER_CGROUP = 4,
};

enum npu_pmu_reader_flags {
	/*
	 * Take only the counters that other watchers leave spare. On a device with
	 * NPU_PMU_DEVICE_COUNTS_ON_REQUEST, get only what another watcher has counted.
	 */
	NPU_PMU_READER_BACKGROUND = 1 << 0,
	/* Take no job until NPU_PMU_IOCTL_START. */
	NPU_PMU_READER_STOPPED = 1 << 1,
	/*
	 * Have the events counted for all of a device's work, whatever the filter,
	 * for the sake of the device's totals. Needs the device right.
	 */
	NPU_PMU_READER_WHOLE_DEVICE = 1 << 2,
	/* Have such a device count even for a background reader. */
	NPU_PMU_READER_REQUEST_COUNTS = 1 << 3,
	/*
	 * Get NAME records if JOB records are wanted, and the whole names in RANGES records.
	 * Names that would take more than a quarter of the ring stay shortened.
	 */
	NPU_PMU_READER_WHOLE_NAMES = 1 << 4,
	/*
	 * Where a context's own jobs overlap on a shared bank, give each an equal part of the
	 * counts, and NPU_PMU_JOB_DIVIDED_COUNTS. Only their sum is then exact.
	 */
	NPU_PMU_READER_DIVIDE_COUNTS = 1 << 5,
};

/*
 * Sets a reader up, once; to change anything, open another. After a failure it
 * may be tried again, and ->message says what was wrong. Further errors:
 *
 *   EBUSY       it is set up already
 *   ENODEV      a device number is not in use
 *   EINVAL      an event id does not exist or is given twice, or a number is out of range
 *   EOPNOTSUPP  no chosen device offers an event, or can sample it; or this
 *               architecture's stacks cannot be copied
 *   ESRCH       the filter's process or thread does not exist
 *   EBADF       the filter's descriptor is not a cgroup's directory
 *   EACCES      whole-device counting was asked for without the device right
 *   EDQUOT      the user's limit on ring memory or on sampling rate
 *
 * Other rights are not needed here, since they may be granted later. What the
 * viewer may not see is left out, or marked NPU_PMU_COUNT_DENIED.
 */
struct npu_pmu_setup {
	__u32 size;
	/* enum npu_pmu_reader_flags */
	__u32 flags;

	/* Pointer to __u32 device numbers. With none, all devices, later ones too. */
	__u64 devices;
	__u32 nr_devices;
	/* enum npu_pmu_class to narrow the devices further, or 0. */
	__u32 device_class;

	/* Pointer to __u32 event ids. Records and totals give the counts in this order. */
	__u64 events;
	__u32 nr_events;
	/* The records wanted: NPU_PMU_RECORD_MASK() of any type but PAD, LOST and NAME. */
	__u32 records;

	/* enum npu_pmu_filter. A PID or thread id is in the opener's namespace; 0 is the caller. */
	__u32 filter;
	__s32 filter_target;

	/* Bytes of records: a power of two from one page up. 0 for totals alone. */
	__u32 ring_size;
	/* poll() reports the ring readable once this many bytes wait; at most half the ring. */
	__u32 watermark;
	/* It also does when a record has waited for this long. 0: no limit. */
	__u64 latency_ns;
	/* The time between DEVICE records; set just if they are wanted. Implies WHOLE_DEVICE. */
	__u64 period_ns;

	/* Pointer to a buffer for the reason for a failure, as text with a NUL; or both 0. */
	__u64 message;
	__u32 message_size;
	__u32 pad;

	/* Bytes of stack in each SUBMIT record: a multiple of 8, up to a quarter of the ring. */
	__u32 stack_size;
	/* A SAMPLE record every so many of a hardware event; set just if those are wanted. */
	__u32 sample_event;
	__u64 sample_period;
};

#define NPU_PMU_SETUP_SIZE_V1 88

enum npu_pmu_count_flags {
	/* Nothing here counts this event: the engine or the device does not offer it. */
	NPU_PMU_COUNT_ABSENT = 1 << 0,
	/* The viewer lacks the counters right. */
	NPU_PMU_COUNT_DENIED = 1 << 1,
};

/*
 * A raw count. It is exact if no flag is set and counted_ns equals wanted_ns, also
 * if both are 0. Otherwise value * wanted_ns / counted_ns is an estimate, and with
 * counted_ns 0 the count is unknown. The two times are by the device's own clock,
 * where it has one, and so may differ from busy time.
 */
struct npu_pmu_count {
	__u32 event;
	/* enum npu_pmu_count_flags */
	__u32 flags;
	__u64 value;
	__u64 wanted_ns;
	__u64 counted_ns;
};

enum npu_pmu_totals_flags {
	/* A job that the reader will take has not finished yet. */
	NPU_PMU_TOTALS_PENDING = 1 << 0,
	/* A job was on a device that has no queue times, so queue_ns is unknown. */
	NPU_PMU_TOTALS_NO_QUEUE_TIME = 1 << 1,
};

/*
 * The sums of the finished jobs that the reader has taken, whether or not their
 * records fitted in the ring. All from ->flags on is output.
 */
struct npu_pmu_totals {
	__u32 size;
	/*
	 * In: room at ->counts, which is 0 or at least the number of events (else
	 * ENOSPC). Out: the number of events.
	 */
	__u32 nr_counts;
	/*
	 * Pointer to struct npu_pmu_count[]. One is ABSENT if there were jobs and it
	 * was absent from all, and DENIED if it was denied for any.
	 */
	__u64 counts;

	/* enum npu_pmu_totals_flags */
	__u32 flags;
	__u32 pad;
	__u64 jobs;
	__u64 busy_ns;
	__u64 queue_ns;
	/* Records that did not fit in the ring since set-up: of jobs, and of all other types. */
	__u64 lost_jobs;
	__u64 lost_others;
	/* Jobs that are in none of these figures, since the kernel had no context for them. */
	__u64 unaccounted_jobs;
};

#define NPU_PMU_TOTALS_SIZE_V1 72

/* The numbers hold no size, so that the structures can grow. */
#define NPU_PMU_IOCTL_SETUP  _IO('N', 0xa0) /* struct npu_pmu_setup * */
#define NPU_PMU_IOCTL_TOTALS _IO('N', 0xa1) /* struct npu_pmu_totals * */
/*
 * A reader takes the jobs that finish after its set-up. START zeroes its totals,
 * apart from the losses, and from then on it takes only jobs submitted after
 * that. STOP ends the window: it still takes the jobs that were submitted inside
 * it, as they finish. The argument must be 0.
 */
#define NPU_PMU_IOCTL_START _IO('N', 0xa2)
#define NPU_PMU_IOCTL_STOP  _IO('N', 0xa3)

/* Whose jobs some ranges name. */
enum npu_pmu_range_scope {
	/* The calling thread's. */
	NPU_PMU_RANGE_THREAD = 0,
	/* Those of all threads of its process. */
	NPU_PMU_RANGE_PROCESS = 1,
	/* The calling thread's, and those of the process's threads that are in no range. */
	NPU_PMU_RANGE_THREAD_AND_WORKERS = 2,
};

/*
 * Says which ranges the calling thread or its process is in from now on. The kernel keeps
 * nothing: it writes a RANGES record for each reader that wants them and may see the
 * caller's jobs on a device that it follows, and returns 1 if there was one, or else 0.
 */
struct npu_pmu_ranges {
	__u32 size;
	/* enum npu_pmu_range_scope */
	__u32 scope;
	/* Pointer to the names, outermost first, each ending in a NUL. */
	__u64 names;
	/* Up to NPU_PMU_MAX_RANGES_SIZE; 0 for no range. */
	__u32 names_size;
	__u32 pad;

	/*
	 * If those had to be shortened, the list that readers with NPU_PMU_READER_WHOLE_NAMES
	 * get in their place. Its size is up to NPU_PMU_MAX_WHOLE_RANGES_SIZE, or 0 for none.
	 */
	__u64 whole_names;
	__u32 whole_names_size;
	__u32 pad2;
};

#define NPU_PMU_RANGES_SIZE_V1 24
#define NPU_PMU_IOCTL_RANGES   _IO('N', 0xa4) /* struct npu_pmu_ranges * */

/*
 * The ring is mapped with MAP_SHARED in two parts:
 *
 *   offset 0, one page                      struct npu_pmu_ring_consumer; writable
 *   offset one page, one page + ring_size   struct npu_pmu_ring_producer, then the records
 *
 * A writable mapping of the second part fails with EPERM, and mprotect() with
 * EACCES. Any other offset or length is EINVAL; a reader with no ring, ENXIO.
 *
 * Positions count bytes, start at 0 and wrap at 2^32. The record at position P
 * starts at byte P & (ring_size - 1), and is never split at the ring's end.
 *
 * Memory ordering. The kernel writes a record and then stores the producer's
 * position with release semantics. It loads the consumer's position with acquire
 * semantics before it reuses any space. So one consumer at a time must:
 *
 *   1. load the producer's position with acquire semantics;
 *   2. read the records from its own position up to that one;
 *   3. store its own position with release semantics, after its last use of them.
 *
 * The kernel never waits for the consumer. A record that does not fit is dropped
 * and counted, and a LOST record is written when there is room again: before the
 * next record, or at the next poll(). While the consumer's position is not within
 * ring_size behind the producer's, all records are dropped and poll() gives POLLERR.
 */
struct npu_pmu_ring_consumer {
	__u32 position;
};

struct npu_pmu_ring_producer {
	__u32 position;
	__u32 ring_size;
};

enum npu_pmu_record_type {
	/* Fills the ring up to its end. */
	NPU_PMU_RECORD_PAD = 0,
	NPU_PMU_RECORD_LOST = 1,
	NPU_PMU_RECORD_JOB = 2,
	NPU_PMU_RECORD_CONTEXT_BEGIN = 3,
	NPU_PMU_RECORD_CONTEXT_END = 4,
	NPU_PMU_RECORD_DEVICE = 5,
	NPU_PMU_RECORD_RANGES = 6,
	NPU_PMU_RECORD_SUBMIT = 7,
	NPU_PMU_RECORD_MAPPING = 8,
	NPU_PMU_RECORD_SAMPLE = 9,
	NPU_PMU_RECORD_NAME = 10,
};

#define NPU_PMU_RECORD_MASK(type) (1U << (type))

/*
 * Skip a record of an unknown type. A known one may have grown: new fields come
 * after the old, and the variable part starts wherever ->tail says.
 */
struct npu_pmu_record {
	__u16 type;
	/* Bytes from the record's start to its variable part. */
	__u16 tail;
	/* Bytes in all; a multiple of 8. */
	__u32 size;
};

/* Records dropped since the last such record. They are only ones that the reader would have got. */
struct npu_pmu_record_lost {
	struct npu_pmu_record header;
	__u64 jobs;
	__u64 others;
};

#define NPU_PMU_COMMAND_SIZE 16

/*
 * Whose a context is. A PID that has no number in the viewer's namespace is 0,
 * and such a uid is (__u32)-1. The command is the submitter's text: any bytes
 * but NUL, then NULs.
 */
struct npu_pmu_owner {
	/* Opaque, never 0, and below 2^53. */
	__u64 context;
	/* The inode number of the cgroup's directory. */
	__u64 cgroup_id;
	__u32 device;
	__u32 pid;
	__u32 uid;
	__u32 pad;
	char command[NPU_PMU_COMMAND_SIZE];
};

enum npu_pmu_job_flags {
	/* The device has no queue times, so queue_ns is unknown. */
	NPU_PMU_JOB_NO_QUEUE_TIME = 1 << 0,
	/* It shared counters with its context's other jobs, and has an equal part of them. */
	NPU_PMU_JOB_DIVIDED_COUNTS = 1 << 1,
};

/* A finished job. The variable part is struct npu_pmu_count[nr_counts]. */
struct npu_pmu_record_job {
	struct npu_pmu_record header;
	struct npu_pmu_owner owner;
	/* Counts from 1 within the context. */
	__u64 id;
	__u64 submit_ns;
	/* 0 if it never started. */
	__u64 start_ns;
	__u64 end_ns;
	/* Time on the engine, and time waiting for it, preemptions included. */
	__u64 busy_ns;
	__u64 queue_ns;
	/* The submitting thread, or 0 as for the PID. */
	__u32 tid;
	__u32 engine;
	/* 0, or a negative errno. */
	__s32 status;
	/* enum npu_pmu_job_flags */
	__u16 flags;
	__u16 nr_counts;
	/* Text like the command; may be empty, or shortened. */
	char name[NPU_PMU_JOB_NAME_SIZE];
};

/*
 * What a shortened name stands for in one context's JOB records. It is written when such a job is
 * submitted, unless the reader's last NPU_PMU_RECENT_NAMES records of this type have said it.
 * These are dropped once the ring is half full, and then tried again with the next such job.
 * The variable part is the name, in up to NPU_PMU_WHOLE_NAME_SIZE bytes with its NUL.
 */
struct npu_pmu_record_name {
	struct npu_pmu_record header;
	__u64 context;
	char shortened[NPU_PMU_JOB_NAME_SIZE];
};

/*
 * A context's first job was submitted, or it has ended and its last job finished.
 * For CONTEXT_BEGIN the totals are 0, and the variable part is the cgroup's path
 * in the viewer's namespace, with a NUL; it is empty if longer than NPU_PMU_PATH_SIZE.
 */
struct npu_pmu_record_context {
	struct npu_pmu_record header;
	struct npu_pmu_owner owner;
	__u64 time_ns;
	__u64 jobs;
	__u64 busy_ns;
	__u64 queue_ns;
	/* enum npu_pmu_job_flags */
	__u32 flags;
	__u32 pad;
};

enum npu_pmu_device_record_flags {
	NPU_PMU_DEVICE_RECORD_SUSPENDED = 1 << 0,
	NPU_PMU_DEVICE_RECORD_NO_QUEUE_TIME = 1 << 1,
};

/*
 * A device's totals since it arrived, running jobs included. A counter's total
 * covers the time in which any watcher wanted it. The variable part is
 * struct npu_pmu_count[nr_counts], then each engine's busy time as __u64[nr_engines].
 */
struct npu_pmu_record_device {
	struct npu_pmu_record header;
	__u64 time_ns;
	__u64 jobs;
	__u64 busy_ns;
	__u64 queue_ns;
	__u32 device;
	/* enum npu_pmu_device_record_flags */
	__u32 flags;
	__u32 nr_counts;
	__u32 nr_engines;
};

/*
 * A call of NPU_PMU_IOCTL_RANGES; the variable part is its names. The owner has no context
 * or device. These are dropped once the ring is half full, so that they cannot displace jobs.
 */
struct npu_pmu_record_ranges {
	struct npu_pmu_record header;
	struct npu_pmu_owner owner;
	__u64 time_ns;
	__u32 tid;
	/* enum npu_pmu_range_scope */
	__u32 scope;
	__u32 names_size;
	__u32 pad;
};

/* What a copy of the user's registers holds: each as __u64, numbered as in <asm/perf_regs.h>. */
enum npu_pmu_regs_abi {
	NPU_PMU_REGS_NONE = 0,
	NPU_PMU_REGS_X86_32 = 1,
	NPU_PMU_REGS_X86_64 = 2,
	NPU_PMU_REGS_ARM64 = 3,
};

enum npu_pmu_submit_flags {
	/*
	 * A stack takes CAP_PERFMON, or the own right over a submitter that is the process that
	 * opened the reader, or its descendant. No rule grants it.
	 */
	NPU_PMU_SUBMIT_STACK_DENIED = 1 << 0,
};

/*
 * A job was submitted. It is written then, and so is in order with its thread's RANGES records.
 * No JOB record follows if the submission fails. The variable part is __u64[nr_regs], then
 * stack_size bytes from the stack pointer up. Of readers without CAP_PERFMON, the oldest
 * eight get a job's stack.
 */
struct npu_pmu_record_submit {
	struct npu_pmu_record header;
	struct npu_pmu_owner owner;
	__u64 id;
	__u64 submit_ns;
	__u32 tid;
	/* enum npu_pmu_submit_flags */
	__u32 flags;
	/* enum npu_pmu_regs_abi */
	__u16 abi;
	__u16 nr_regs;
	__u32 stack_size;
	/* The thread's name; text like the command. */
	char thread[NPU_PMU_COMMAND_SIZE];
};

enum npu_pmu_mapping_flags {
	/* It starts a new list, which replaces the context's last. */
	NPU_PMU_MAPPING_FIRST = 1 << 0,
};

/*
 * An executable mapping of a file, for unwinding after the process has gone. A context's list
 * comes before a SUBMIT record with a stack, if it may have changed. It cannot be made on
 * PREEMPT_RT, nor where a driver submits with interrupts off, and ends after 512 or when the
 * ring is half full: use /proc/PID/maps for the rest.
 * The variable part is the path as the process sees it, with a NUL.
 */
struct npu_pmu_record_mapping {
	struct npu_pmu_record header;
	__u64 context;
	__u64 start;
	__u64 end;
	__u64 offset;
	__u64 inode;
	/* enum npu_pmu_mapping_flags */
	__u32 flags;
	__u32 pad;
};

/*
 * Where a job had got to when the sampled event's counter overflowed. It takes the counters
 * right. A job has one sampling counter: readers of the same event share it at the shortest of
 * their periods, different events take turns, and the period grows to keep the interrupts under
 * 10,000 a second. So weigh each sample by ->weight.
 */
struct npu_pmu_record_sample {
	struct npu_pmu_record header;
	__u64 context;
	__u64 job;
	__u64 time_ns;
	/* The device's own: an operation's index, or a byte in the command stream. */
	__u64 position;
	/* The events since the context's last sample. */
	__u64 weight;
	__u32 device;
	__u32 engine;
};

#endif /* _UAPI_NPU_PMU_READER_H */
