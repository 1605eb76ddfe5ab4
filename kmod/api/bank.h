/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_API_BANK_H
#define _NPU_API_BANK_H

#include "model/bank.h"

/* Under npu_devices_mutex. */
void npu_banks_join(struct npu_device *dev);
void npu_banks_leave(struct npu_device *dev);

#endif /* _NPU_API_BANK_H */
