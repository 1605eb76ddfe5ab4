/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counters of an Arm Ethos-U55, U65 or U85, for the driver that owns the NPU.
 * Every function ignores a handle that is NULL or an error pointer.
 */
#ifndef _NPU_PMU_ETHOSU_H
#define _NPU_PMU_ETHOSU_H

#include <npu_pmu_driver.h>

struct npu_pmu_ethosu;
struct regmap;

#if IS_ENABLED(CONFIG_NPU_PMU)

struct npu_pmu_ethosu *devm_npu_pmu_ethosu_add(struct device *dev, struct npu_pmu_device *npu,
					       struct regmap *map, u64 max_clock_hz);
bool npu_pmu_ethosu_irq(struct npu_pmu_ethosu *pmu, u32 *status);
void npu_pmu_ethosu_suspend(struct npu_pmu_ethosu *pmu);
void npu_pmu_ethosu_resume(struct npu_pmu_ethosu *pmu);
void npu_pmu_ethosu_lend(struct npu_pmu_ethosu *pmu, bool lent);

#else

/* clang-format off */
static inline struct npu_pmu_ethosu *
devm_npu_pmu_ethosu_add(struct device *dev, struct npu_pmu_device *npu, struct regmap *map,
			u64 max_clock_hz) { return NULL; }
static inline bool npu_pmu_ethosu_irq(struct npu_pmu_ethosu *pmu, u32 *status) { return false; }
static inline void npu_pmu_ethosu_suspend(struct npu_pmu_ethosu *pmu) {}
static inline void npu_pmu_ethosu_resume(struct npu_pmu_ethosu *pmu) {}
static inline void npu_pmu_ethosu_lend(struct npu_pmu_ethosu *pmu, bool lent) {}
/* clang-format on */

#endif

#endif /* _NPU_PMU_ETHOSU_H */
