/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COMPAT_TIMER_H
#define _NPU_COMPAT_TIMER_H

#include <linux/hrtimer.h>

#include "npu_features.h"

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif /* _NPU_COMPAT_TIMER_H */
