/* SPDX-License-Identifier: GPL-2.0-only */
/* What outputs may ask about devices, their events, and a viewer's rights over them. */
#ifndef _NPU_API_QUERY_H
#define _NPU_API_QUERY_H

#include "access/quota.h"
#include "model/bank.h"

/* Under RCU or npu_devices_mutex. */
bool npu_device_offers(struct npu_device *dev, unsigned int id);

bool npu_event_is_offered(const struct npu_selector *selector, unsigned int id);
bool npu_event_can_be_sampled(const struct npu_selector *selector, unsigned int id);
bool npu_has_rights_somewhere(const struct npu_viewer *viewer, const struct npu_selector *selector,
			      u32 one_of, u32 all_of);

/* These may sleep. */
int npu_select_number(struct npu_selector *selector, unsigned int number);
unsigned int npu_engines_shown(struct npu_device *dev, const struct npu_viewer *viewer);

#endif /* _NPU_API_QUERY_H */
