/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_WORKQUEUE_H
#define _NPU_COMPAT_WORKQUEUE_H

#include <linux/workqueue.h>

#include "npu_features.h"

#ifdef HAVE_PERCPU_WQ
#define compat_percpu_wq() system_percpu_wq
#else
#define compat_percpu_wq() system_wq
#endif

#endif /* _NPU_COMPAT_WORKQUEUE_H */
