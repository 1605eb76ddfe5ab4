/* SPDX-License-Identifier: GPL-2.0-only */
/* The simulator announces a reset as the v3d driver does. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM npusim

#if !defined(_NPUSIM_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _NPUSIM_TRACE_H

#include <linux/tracepoint.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>

/* clang-format off */

DECLARE_EVENT_CLASS(npusim_reset,
	TP_PROTO(struct drm_device *drm),
	TP_ARGS(drm),
	TP_STRUCT__entry(__field(int, minor)),
	TP_fast_assign(__entry->minor = drm->render->index;),
	TP_printk("minor=%d", __entry->minor)
);

DEFINE_EVENT(npusim_reset, npusim_reset_begin,
	TP_PROTO(struct drm_device *drm),
	TP_ARGS(drm)
);

DEFINE_EVENT(npusim_reset, npusim_reset_end,
	TP_PROTO(struct drm_device *drm),
	TP_ARGS(drm)
);

/* clang-format on */

#endif /* _NPUSIM_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH sim
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
