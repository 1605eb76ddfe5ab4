/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NPU_COUNTING_MUX_H
#define _NPU_COUNTING_MUX_H

#include "model/bank.h"

/* Under the domain's lock. */
void npu_mux_clear_claims(struct npu_bank *bank);
void npu_mux_claim_event(struct npu_bank *bank, struct npu_bank_event *event, u64 party,
			 enum npu_rank rank);
void npu_mux_claim_group(struct npu_bank *bank, const struct npu_group *group, u64 party,
			 enum npu_rank rank);
const struct npu_pmu_event *npu_mux_leave_room(struct npu_bank *bank,
					       const struct npu_pmu_event *sampled);
bool npu_mux_share(struct npu_bank *bank, const struct npu_pmu_event *sampled);

#endif /* _NPU_COUNTING_MUX_H */
