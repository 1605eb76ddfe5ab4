/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking into the current task's user space, from a hook. None of it sleeps or faults pages in. */
#ifndef _NPU_BASE_STACK_H
#define _NPU_BASE_STACK_H

#include <linux/ptrace.h>

#include <npu_pmu_reader.h>

#define NPU_HAS_STACKS (IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64))
#define NPU_MAX_REGS   33

struct npu_user_regs {
	enum npu_pmu_regs_abi abi;
	unsigned long ip, sp, fp;
	unsigned int count;
	/* As <asm/perf_regs.h> numbers them. */
	u64 values[NPU_MAX_REGS];
};

void npu_stack_regs(struct npu_user_regs *regs);
void npu_stack_fake_regs(struct pt_regs *regs, unsigned long ip);
size_t npu_stack_copy(const struct npu_user_regs *regs, void *to, size_t size);
unsigned int npu_stack_walk(const struct npu_user_regs *regs, u64 *ips, unsigned int max);
bool npu_stack_mappings(bool (*visit)(void *data, struct vm_area_struct *vma, const char *path),
			void *data);

#endif /* _NPU_BASE_STACK_H */
