// SPDX-License-Identifier: GPL-2.0-only
/* A BPF program on a sampling event decides which samples are written. */
#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <sched.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <kselftest_harness.h>

#include "common.h"

struct sample {
	struct perf_event_header header;
	uint64_t period;
};

/* It passes samples whose period is at least @least. */
static int load_filter(int least)
{
	const struct bpf_insn code[] = {
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_1,
		  offsetof(struct bpf_perf_event_data, sample_period), 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_JMP | BPF_JGE | BPF_K, BPF_REG_2, 0, 1, least },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = sizeof(code) / sizeof(code[0]);
	attr.license = (uintptr_t) "GPL";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

TEST(only_samples_that_pass_are_written)
{
	struct perf_event_attr attr = event_attr("npu", "jobs");
	const size_t page = getpagesize();
	struct perf_event_mmap_page *ring;
	const struct sample *first;
	struct npusim_info info;
	int sim = sim_open(0, &info), fd, i;
	cpu_set_t cpus = {};
	uint64_t period = 3;

	CPU_SET(0, &cpus);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(cpus), &cpus));
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_PERIOD;
	fd = event_open(&attr, 0, 0, -1);
	ASSERT_GE(fd, 0);
	ring = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, ring);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_SET_BPF, load_filter(period)));

	for (i = 0; i < 10; i++)
		ASSERT_EQ(0, run_macs(sim, 1));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_PERIOD, &period));
	while (!__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
		ASSERT_EQ(0, run_macs(sim, 1));
	first = (void *)ring + page;
	EXPECT_EQ(PERF_RECORD_SAMPLE, first->header.type);
	EXPECT_EQ(period, first->period);
}

TEST_HARNESS_MAIN
