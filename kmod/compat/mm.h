/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_MM_H
#define _NPU_COMPAT_MM_H

#include <linux/mm.h>

#include "npu_features.h"

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, unsigned long set, unsigned long clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

/* Of a mapped file. On overlayfs, newer kernels' own path is that in the layer. */
#ifndef HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

#endif /* _NPU_COMPAT_MM_H */
