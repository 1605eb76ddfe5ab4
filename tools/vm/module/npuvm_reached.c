// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notes which blocks of our modules have run, over all the times that they are loaded. The
 * kernels of the bench have neither gcov nor KCOV, so this takes the compiler's calls instead.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>

#define MAX_MODULES   5
#define MAX_TEXT_SIZE SZ_256K

struct subject {
	char name[MODULE_NAME_LEN];
	/* 0 while it is not loaded. */
	unsigned long text;
	unsigned long size;
	/* By the offset in its text that a call returns to. */
	bool reached[MAX_TEXT_SIZE];
};

static struct subject subjects[MAX_MODULES];
static DEFINE_MUTEX(subjects_mutex);

#define for_each_subject(subject) \
	for ((subject) = subjects; (subject) < subjects + MAX_MODULES; (subject)++)

/* The compiler declares it. */
void notrace __sanitizer_cov_trace_pc(void)
{
	struct subject *subject;
	unsigned long offset;

	for_each_subject(subject) {
		offset = _RET_IP_ - READ_ONCE(subject->text);
		if (offset < READ_ONCE(subject->size)) {
			WRITE_ONCE(subject->reached[offset], true);
			return;
		}
	}
}
EXPORT_SYMBOL_GPL(__sanitizer_cov_trace_pc);

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	const struct module_memory *text = &module->mem[MOD_TEXT];
	struct subject *subject;

	if (state == MODULE_STATE_LIVE || !strstarts(module->name, "npu_pmu"))
		return NOTIFY_DONE;

	guard(mutex)(&subjects_mutex);
	for_each_subject(subject) {
		if (subject->name[0] && strcmp(subject->name, module->name))
			continue;
		if (text->size > MAX_TEXT_SIZE)
			break;
		strscpy(subject->name, module->name);
		WRITE_ONCE(subject->size, text->size);
		WRITE_ONCE(subject->text,
			   state == MODULE_STATE_COMING ? (unsigned long)text->base : 0);
		return NOTIFY_OK;
	}
	return notifier_from_errno(-ENOSPC);
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static int reached_show(struct seq_file *file, void *unused)
{
	struct subject *subject;
	unsigned long offset;

	guard(mutex)(&subjects_mutex);
	for_each_subject(subject)
		for (offset = 0; offset < subject->size; offset++)
			if (READ_ONCE(subject->reached[offset]))
				seq_printf(file, "reached %s %lu\n", subject->name, offset);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(reached);

static int __init reached_init(void)
{
	int err = register_module_notifier(&module_notifier);

	if (err)
		return err;
	debugfs_create_file(KBUILD_MODNAME, 0400, NULL, NULL, &reached_fops);
	/* Or modprobe -r would try to remove it with its last user. */
	__module_get(THIS_MODULE);
	return 0;
}
module_init(reached_init);

MODULE_DESCRIPTION("Notes which code of npu-pmu the tests reach");
MODULE_LICENSE("GPL");
