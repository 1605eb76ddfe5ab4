// SPDX-License-Identifier: GPL-2.0-only
/* The submitter's registers, stack and code. perf exports none of its own ways to get them. */
#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "compat/mm.h"
#include "base/stack.h"

/* They bound the time that a hook takes, and its use of the kernel's stack. */
#define MAX_VMAS      8192
#define MAX_MAPPINGS  512
#define MAX_PATH_SIZE 512

#if defined(CONFIG_X86_64)

#include <asm/perf_regs.h>

static void read_regs(struct npu_user_regs *to, struct pt_regs *from)
{
	const u64 values[] = {
		from->ax,
		from->bx,
		from->cx,
		from->dx,
		from->si,
		from->di,
		from->bp,
		from->sp,
		from->ip,
		from->flags,
		from->cs,
		from->ss,
		[PERF_REG_X86_R8] = from->r8,
		from->r9,
		from->r10,
		from->r11,
		from->r12,
		from->r13,
		from->r14,
		from->r15,
	};
	bool wide = user_64bit_mode(from);

	to->abi = wide ? NPU_PMU_REGS_X86_64 : NPU_PMU_REGS_X86_32;
	to->count = wide ? PERF_REG_X86_64_MAX : PERF_REG_X86_32_MAX;
	to->fp = from->bp;
	memcpy(to->values, values, sizeof(values));
}

static void set_user_mode(struct pt_regs *regs)
{
	regs->cs = __USER_CS;
}

static unsigned long code_address(unsigned long saved)
{
	return saved;
}

#elif defined(CONFIG_ARM64)

static void read_regs(struct npu_user_regs *to, struct pt_regs *from)
{
	if (compat_user_mode(from))
		return;
	to->abi = NPU_PMU_REGS_ARM64;
	to->count = NPU_MAX_REGS;
	to->fp = from->regs[29];
	memcpy(to->values, &from->user_regs, NPU_MAX_REGS * sizeof(u64));
}

static void set_user_mode(struct pt_regs *regs)
{
	regs->pstate = PSR_MODE_EL0t;
}

/* A return address may be signed in its upper bits. */
static unsigned long code_address(unsigned long saved)
{
	return saved & (TASK_SIZE_64 - 1);
}

#else

static void read_regs(struct npu_user_regs *to, struct pt_regs *from)
{
}

static void set_user_mode(struct pt_regs *regs)
{
}

static unsigned long code_address(unsigned long saved)
{
	return saved;
}

#endif

/* For a user task, in a system call. */
void npu_stack_regs(struct npu_user_regs *regs)
{
	struct pt_regs *saved = task_pt_regs(current);

	memset(regs, 0, sizeof(*regs));
	regs->ip = instruction_pointer(saved);
	regs->sp = user_stack_pointer(saved);
	read_regs(regs, saved);
}

/* Registers that say no more than that user code was at @ip. */
void npu_stack_fake_regs(struct pt_regs *regs, unsigned long ip)
{
	memset(regs, 0, sizeof(*regs));
	set_user_mode(regs);
	instruction_pointer_set(regs, ip);
}

/*
 * copy_from_user_nofault(), but for its check of the destination. Until Linux 6.5, that takes
 * vmap_area_lock for a ring, and a job's interrupt can come while another CPU holds it.
 */
static bool copy_unchecked(void *to, const void __user *from, size_t size)
{
	unsigned long left;

	if (!access_ok(from, size))
		return false;
	pagefault_disable();
	left = raw_copy_from_user(to, from, size);
	pagefault_enable();
	return !left;
}

/* Copies up to the first page that is not there. Returns the size, a multiple of 8. */
size_t npu_stack_copy(const struct npu_user_regs *regs, void *to, size_t size)
{
	size_t done, step;

	for (done = 0; regs->abi && done < size; done += step) {
		step = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(regs->sp + done));
		if (!copy_unchecked(to + done, (void __user *)(regs->sp + done), step))
			break;
	}
	return round_down(done, 8);
}

/* A frame is the caller's frame pointer, and then the return address. */
static bool read_frame(const struct npu_user_regs *regs, unsigned long at, u64 frame[2])
{
	u32 narrow[2];

	if (regs->abi != NPU_PMU_REGS_X86_32)
		return !copy_from_user_nofault(frame, (void __user *)at, 2 * sizeof(u64));
	if (copy_from_user_nofault(narrow, (void __user *)at, sizeof(narrow)))
		return false;
	frame[0] = narrow[0];
	frame[1] = narrow[1];
	return true;
}

/* Follows the frame pointers, innermost first. Returns the number of addresses. */
unsigned int npu_stack_walk(const struct npu_user_regs *regs, u64 *ips, unsigned int max)
{
	unsigned long at = regs->fp, floor = regs->sp;
	unsigned int count = 0;
	u64 frame[2];

	if (max)
		ips[count++] = regs->ip;
	while (regs->abi && count < max && at >= floor && read_frame(regs, at, frame) && frame[1]) {
		ips[count++] = code_address(frame[1]);
		floor = at + 1;
		at = frame[0];
	}
	return count;
}

static void visit_mappings(bool (*visit)(void *data, struct vm_area_struct *vma, const char *path),
			   void *data)
{
	VMA_ITERATOR(iterator, current->mm, 0);
	unsigned int left = MAX_MAPPINGS, vmas_left = MAX_VMAS;
	char buffer[MAX_PATH_SIZE];
	struct vm_area_struct *vma;
	const char *path;

	for_each_vma(iterator, vma) {
		if (!vmas_left--)
			break;
		if (!vma->vm_file || !(vma->vm_flags & VM_EXEC))
			continue;
		path = d_path(file_user_path(vma->vm_file), buffer, sizeof(buffer));
		if ((!IS_ERR(path) && !visit(data, vma, path)) || !--left)
			break;
	}
}

/* Visits the files that code runs from, while @visit returns true. False if it cannot now. */
bool npu_stack_mappings(bool (*visit)(void *data, struct vm_area_struct *vma, const char *path),
			void *data)
{
	/* d_path() may take locks that sleep on PREEMPT_RT, and that interrupts do not expect. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || irqs_disabled() || softirq_count() ||
	    !mmap_read_trylock(current->mm))
		return false;
	visit_mappings(visit, data);
	mmap_read_unlock(current->mm);
	return true;
}
