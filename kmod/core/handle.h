/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a driver holds for a device or a bank is a number, not an address. A file can outlive its
 * driver's binding, and an interrupt handler a bank, so a handle may be used after its removal.
 * An object is freed only a grace period after that.
 */
#ifndef _NPU_CORE_HANDLE_H
#define _NPU_CORE_HANDLE_H

#include <linux/xarray.h>

extern struct xarray npu_handles;

void *npu_handle_add(void *object);

/* Returns NULL for a handle that is NULL, an error pointer or removed. */
static inline void *npu_handle_find(const void *handle)
{
	return xa_load(&npu_handles, (unsigned long)handle);
}

/* Likewise. Of two callers, one gets the object. */
static inline void *npu_handle_remove(const void *handle)
{
	return xa_erase(&npu_handles, (unsigned long)handle);
}

#endif /* _NPU_CORE_HANDLE_H */
