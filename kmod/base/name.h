/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_BASE_NAME_H
#define _NPU_BASE_NAME_H

#include <linux/string.h>

#include <npu_pmu_driver.h>
#include <npu_pmu_reader.h>

/* A long name as readers get it: @length bytes of @text, and then @mark, which may be empty. */
struct npu_name {
	const char *text;
	size_t length;
	const char *mark;
	/* Stands for the name and its context together. */
	u64 key;
};

bool npu_name_is_plain(const char *name, size_t size);
void npu_name_shorten(char to[NPU_PMU_JOB_NAME_SIZE], const char *name);
struct npu_name npu_name_whole(const char *name, const char *shortened, u64 context);

/* Fills all of @to. Returns true if @name, which may be NULL, had to be shortened. */
static __always_inline bool npu_name_copy(char to[NPU_PMU_JOB_NAME_SIZE], const char *name)
{
	memset(to, 0, NPU_PMU_JOB_NAME_SIZE);
	if (!name || likely(strscpy(to, name, NPU_PMU_JOB_NAME_SIZE) >= 0))
		return false;
	npu_name_shorten(to, name);
	return true;
}

#endif /* _NPU_BASE_NAME_H */
