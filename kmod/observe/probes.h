/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_OBSERVE_PROBES_H
#define _NPU_OBSERVE_PROBES_H

#include <linux/kprobes.h>
#include <linux/module.h>

/* Runs at the entry or the return of a function. The arguments can be read only at the entry. */
typedef int observe_call_handler(struct kretprobe_instance *instance, struct pt_regs *regs);

struct observe_probe {
	/* The names that its tracepoint has had, or the name of its function. */
	const char *names[2];
	/* For a tracepoint. */
	void *function;
	/* For a function. If @enter returns 0, @leave follows, with the same bytes of data. */
	observe_call_handler *enter, *leave;
	size_t data_size;

	/* Private to probes.c. A list's first probe counts its users. */
	unsigned int users;
	struct module *module;
	struct tracepoint *tracepoint;
	struct kretprobe *kretprobe;
};

#if defined(CONFIG_KRETPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define OBSERVE_HAS_KPROBES	      1
#define observe_argument(regs, index) regs_get_kernel_argument(regs, index)
#else
#define observe_argument(regs, index) ((void)(regs), (void)(index), 0UL)
#endif

/* All may sleep. A NULL @module is the kernel itself. The caller keeps any other loaded. */
int observe_probes_get(struct observe_probe *probes, struct module *module);
void observe_probes_put(struct observe_probe *probes);

/* These follow the kernel's own scheduler, whether it is built in or comes and goes. */
int observe_scheduler_follow(struct observe_probe *probes);
void observe_scheduler_unfollow(void);
bool observe_uses_scheduler(struct module *driver, bool if_unknown);

#endif /* _NPU_OBSERVE_PROBES_H */
