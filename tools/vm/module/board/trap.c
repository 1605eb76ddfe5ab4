// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts' registers are at addresses where QEMU has nothing, so each access is an external
 * abort. This takes the kernel's handler over, and has the part's model answer.
 */
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#include "board.h"

static u64 offset_of(unsigned long address)
{
	u64 par;

	guard(irqsave)();
	asm volatile("at s1e1r, %0; isb" : : "r"(address));
	par = read_sysreg_par();
	return par & 1 ? NEVER : ((par & GENMASK(47, 12)) | (address & 0xfff)) - FIRST_PART;
}

static bool is_foreign(const struct part *part, u32 reg, unsigned long pc)
{
	const struct device_driver *driver = part->device ? part->device->dev.driver : NULL;

	if (part->ops->end && reg >= part->ops->end)
		return false;
	return !driver || !within_module(pc, driver->owner);
}

/* Notes an access, and returns what is wrong with it, or NULL. */
static const char *check(struct part *part, u32 reg, bool writing, u32 value)
{
	struct part_record *record = &part->record;

	record->foreign_reads += part->foreign && !writing;
	record->foreign_writes += part->foreign && writing;
	if (!part->clocked || !part->powered) {
		record->dead_accesses++;
		return "it has no clock or power";
	}
	if (!part->foreign)
		return NULL;
	if (!writing) {
		part->identified |= reg == part->ops->id_register && !part_has(part, WRONG_ID);
		return NULL;
	}
	if (!part->identified)
		return "it has not been identified";
	if (!part->ops->is_shared || !part->ops->is_shared(part, reg, value))
		return "that is for its driver alone";
	return NULL;
}

/* Runs in the place of the kernel's do_sea(). */
static int emulate(unsigned long address, unsigned long esr, struct pt_regs *regs)
{
	u64 offset = offset_of(address);
	struct part *part = &parts[offset / PART_BYTES];
	u32 reg = offset % PART_BYTES, operand = *(u32 *)regs->pc & 31;
	u32 value = pt_regs_read_reg(regs, operand);
	bool writing = esr & ESR_ELx_WNR, foreign;
	const char *fault;

	scoped_guard(raw_spinlock_irqsave, &board_lock) {
		part_catch_up(part);
		foreign = is_foreign(part, reg, regs->pc);
		part->foreign = foreign;
		fault = check(part, reg, writing, value);
		if (writing)
			part->ops->store(part, reg, value);
		else if (part->ops->load)
			pt_regs_write_reg(regs, operand, part->ops->load(part, reg));
		else
			pt_regs_write_reg(regs, operand, REG(part, reg));
		part_drive_outputs(part);
	}

	/* On silicon it can hang the bus. A driver's own is logged, and anyone else's is a bug. */
	if (fault)
		pr_err_ratelimited("%s: %s of %#x by %pS: %s\n", part->name,
				   writing ? "write" : "read", reg, (void *)regs->pc, fault);
	WARN_ON_ONCE(fault && foreign);
	regs->pc += 4;
	return 0;
}

/* A 32-bit LDR or STR with an immediate or a register offset, and no write-back. */
static bool is_plain_access(u32 instruction)
{
	return (instruction & 0xff800000) == 0xb9000000 ||
	       (instruction & 0xffa00c00) == 0xb8000000 || (instruction & 0xffa00c00) == 0xb8200800;
}

static void notrace divert(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
			   struct ftrace_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)ftrace_regs_get_argument(call, 2);

	if (!user_mode(regs) && is_plain_access(*(u32 *)regs->pc) &&
	    offset_of(ftrace_regs_get_argument(call, 0)) < NR_PARTS * PART_BYTES)
		ftrace_regs_set_instruction_pointer(call, (unsigned long)emulate);
}

int trap_accesses(void)
{
	static struct ftrace_ops trap = { .func = divert, .flags = FTRACE_OPS_FL_PERMANENT };
	char handler[] = "do_sea";

	return ftrace_set_filter(&trap, handler, strlen(handler), 1) ?:
		       register_ftrace_function(&trap);
}
