// SPDX-License-Identifier: GPL-2.0-only
#include "core/handle.h"

DEFINE_XARRAY_ALLOC1(npu_handles);

/* May sleep. Returns the handle, or an error pointer. */
void *npu_handle_add(void *object)
{
	static u32 next;
	u32 id;
	int err;

	err = xa_alloc_cyclic(&npu_handles, &id, object, xa_limit_31b, &next, GFP_KERNEL);
	return err < 0 ? ERR_PTR(err) : (void *)(unsigned long)id;
}
