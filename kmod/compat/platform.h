/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_PLATFORM_H
#define _NPU_COMPAT_PLATFORM_H

#include <linux/platform_device.h>

#include "npu_features.h"

/* What platform_driver.remove returns, and how it says that it worked. */
#ifdef HAVE_PLATFORM_REMOVE_INT
#define COMPAT_REMOVE_RESULT int
#else
#define COMPAT_REMOVE_RESULT void
#endif
#define COMPAT_REMOVED ((COMPAT_REMOVE_RESULT)0)

#endif /* _NPU_COMPAT_PLATFORM_H */
