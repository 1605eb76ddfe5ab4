// SPDX-License-Identifier: GPL-2.0-only
/* Ethos-U counters for a driver that calls us, which makes the overflow interrupt safe. */
#include <linux/export.h>

#include <npu_pmu_ethosu.h>

#include "hw/ethosu/ethosu.h"

#define CMD	      0x008
#define CMD_CLEAR_IRQ BIT(1)
#define CMD_GATING    GENMASK(3, 2)

/* A counter takes seconds to wrap again, so more rounds would mean a flag that is stuck. */
#define MAX_ROUNDS 16

/**
 * devm_npu_pmu_ethosu_add() - give a device the counters of its Ethos-U
 * @dev: the device whose driver binding they last for
 * @npu: the accelerator, which must outlast them: use devm_npu_pmu_device_register()
 * @map: all of the NPU's registers, with no cache and no lock that can sleep
 * @max_clock_hz: the highest rate of the NPU's clock
 *
 * The NPU must be powered, and counts as resumed. From here on the driver's interrupt
 * handler must call npu_pmu_ethosu_irq(), until the interrupt is freed, before unbinding.
 *
 * Return: a handle, or an error pointer.
 */
struct npu_pmu_ethosu *devm_npu_pmu_ethosu_add(struct device *dev, struct npu_pmu_device *npu,
					       struct regmap *map, u64 max_clock_hz)
{
	struct npu_pmu_bank_desc desc = { .max_clock_hz = max_clock_hz };
	struct npu_pmu_ethosu *pmu;
	u32 identity;
	int err;

	if (IS_ERR_OR_NULL(npu) || IS_ERR_OR_NULL(map))
		return ERR_PTR(-ENODEV);
	pmu = devm_kzalloc(dev, sizeof(*pmu), GFP_KERNEL);
	if (!pmu)
		return ERR_PTR(-ENOMEM);
	pmu->map = map;
	pmu->npu = npu;
	raw_spin_lock_init(&pmu->irq_lock);

	pmu->part = ethosu_identify(map, &identity);
	if (!pmu->part)
		return ERR_PTR(dev_err_probe(dev, -ENXIO, "unknown Ethos-U: id %#x\n", identity));
	err = ethosu_describe(dev, pmu, &desc);
	if (err)
		return ERR_PTR(err);
	pmu->bank = devm_npu_hw_keep(dev, npu_pmu_bank_add(npu, &desc));
	if (IS_ERR(pmu->bank))
		return ERR_CAST(pmu->bank);

	npu_pmu_device_resume(npu);
	return pmu;
}
EXPORT_SYMBOL_GPL(devm_npu_pmu_ethosu_add);

/* CMD reads back as last written, and its other bits would start the NPU again. */
static void acknowledge(struct npu_pmu_ethosu *pmu)
{
	regmap_write(pmu->map, CMD, (npu_hw_read(pmu->map, CMD) & CMD_GATING) | CMD_CLEAR_IRQ);
}

/**
 * npu_pmu_ethosu_irq() - handle and acknowledge the NPU's one interrupt
 * @pmu: the handle
 * @status: set to STATUS as it was after the acknowledgment
 *
 * One write acknowledges both an overflow and a job's end, so nothing else may make it.
 * An overflow can look like a job's end, too. A job has ended only if one was started
 * and @status shows that the NPU has stopped, or a fault.
 *
 * Return: whether the interrupt was the NPU's.
 */
bool npu_pmu_ethosu_irq(struct npu_pmu_ethosu *pmu, u32 *status)
{
	unsigned int rounds = MAX_ROUNDS;
	unsigned long flags;
	bool raised;

	if (IS_ERR_OR_NULL(pmu))
		return false;

	raw_spin_lock_irqsave(&pmu->irq_lock, flags);
	raised = !pmu->suspended && (npu_hw_read(pmu->map, ETHOSU_STATUS) &
				     (ETHOSU_STATUS_IRQ | ETHOSU_STATUS_PMU_IRQ));
	if (raised) {
		bool pending = ethosu_overflow_pending(pmu);

		/* The acknowledgment also swallows an overflow that came just before it. */
		do {
			if (pending)
				npu_pmu_bank_overflow(pmu->bank);
			acknowledge(pmu);
			pending = ethosu_overflow_pending(pmu);
		} while (pending && --rounds);
		*status = npu_hw_read(pmu->map, ETHOSU_STATUS);
	}
	raw_spin_unlock_irqrestore(&pmu->irq_lock, flags);
	return raised;
}
EXPORT_SYMBOL_GPL(npu_pmu_ethosu_irq);

/**
 * npu_pmu_ethosu_suspend() - report that the NPU is about to lose its clocks
 * @pmu: the handle
 *
 * An interrupt that is still on its way is ignored until npu_pmu_ethosu_resume().
 */
void npu_pmu_ethosu_suspend(struct npu_pmu_ethosu *pmu)
{
	unsigned long flags;

	if (IS_ERR_OR_NULL(pmu))
		return;

	raw_spin_lock_irqsave(&pmu->irq_lock, flags);
	npu_pmu_device_suspend(pmu->npu);
	acknowledge(pmu);
	pmu->suspended = true;
	raw_spin_unlock_irqrestore(&pmu->irq_lock, flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_ethosu_suspend);

/**
 * npu_pmu_ethosu_resume() - report that the NPU has its clocks, and is out of reset
 * @pmu: the handle
 */
void npu_pmu_ethosu_resume(struct npu_pmu_ethosu *pmu)
{
	unsigned long flags;

	if (IS_ERR_OR_NULL(pmu))
		return;

	raw_spin_lock_irqsave(&pmu->irq_lock, flags);
	pmu->suspended = false;
	npu_pmu_device_resume(pmu->npu);
	raw_spin_unlock_irqrestore(&pmu->irq_lock, flags);
}
EXPORT_SYMBOL_GPL(npu_pmu_ethosu_resume);

/**
 * npu_pmu_ethosu_lend() - let the driver use the counters itself, or take them back
 * @pmu: the handle
 * @lent: true before the driver's first write to the PMU, and false after its last
 */
void npu_pmu_ethosu_lend(struct npu_pmu_ethosu *pmu, bool lent)
{
	if (!IS_ERR_OR_NULL(pmu))
		npu_pmu_bank_set_state(pmu->bank, lent ? NPU_PMU_BANK_LENT : NPU_PMU_BANK_READY);
}
EXPORT_SYMBOL_GPL(npu_pmu_ethosu_lend);
