/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COUNTING_SAMPLING_H
#define _NPU_COUNTING_SAMPLING_H

#include "model/bank.h"

/* The first under RCU, and the rest under the domain's lock. */
bool npu_bank_can_sample(const struct npu_bank *bank, unsigned int id);
const struct npu_pmu_event *npu_sampling_choose(struct npu_bank *bank);
void npu_sampling_start(struct npu_bank *bank, unsigned int slot);
void npu_sampling_read(struct npu_bank *bank);
void npu_sampling_advance(struct npu_bank *bank);

#endif /* _NPU_COUNTING_SAMPLING_H */
