// SPDX-License-Identifier: GPL-2.0-only
/* The driver's side of the counters: its events, and the banks that it offers npu-pmu. */
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "sim/sim.h"

/* clang-format off */
static const struct npu_pmu_event events[] = {
	{ "cycles", "cycles", "Clock cycles spent on jobs",
	  NPUSIM_CYCLES, 1, NPU_PMU_EVENT_ON_CYCLE_COUNTER },
	{ "macs", "macs", "Multiply-accumulate operations",
	  NPUSIM_MACS, NPUSIM_MACS_PER_CYCLE },
	{ "read_bytes", "bytes", "Bytes read from memory",
	  NPUSIM_READ_BYTES, NPUSIM_BUS_BYTES },
	{ "write_bytes", "bytes", "Bytes written to memory",
	  NPUSIM_WRITE_BYTES, NPUSIM_BUS_BYTES },
	{ "weight_bytes", "bytes", "Bytes of weights among those read",
	  NPUSIM_WEIGHT_BYTES, NPUSIM_BUS_BYTES },
	{ "mac_active_cycles", "cycles", "Cycles in which the MAC array worked",
	  NPUSIM_MAC_ACTIVE_CYCLES },
	{ "vector_active_cycles", "cycles", "Cycles in which the vector unit worked",
	  NPUSIM_VECTOR_ACTIVE_CYCLES },
	{ "bus_active_cycles", "cycles", "Cycles in which the memory bus moved data",
	  NPUSIM_BUS_ACTIVE_CYCLES },
	{ "mem_stall_cycles", "cycles", "Cycles in which computing waited for memory",
	  NPUSIM_MEM_STALL_CYCLES },
	{ "setup_cycles", "cycles", "Cycles spent setting operations up",
	  NPUSIM_SETUP_CYCLES },
	{ "bus_bursts", "bursts", "Memory bursts of up to 64 bytes",
	  NPUSIM_BUS_BURSTS },
	{ "output_elements", "elements", "Elements computed",
	  NPUSIM_OUTPUT_ELEMENTS, NPUSIM_BUS_BYTES },
	{ "tiles", "tiles", "Output tiles of matrix multiplications",
	  NPUSIM_TILES },
	{ "ops", "ops", "Operations started",
	  NPUSIM_OPS },
	/* Last, since firmware counts only jobs. */
	{ "idle_cycles", "cycles", "Clock cycles awake with no job",
	  NPUSIM_IDLE_CYCLES, 1, NPU_PMU_EVENT_WHILE_IDLE },
};

/* clang-format on */

#define NR_FIRMWARE_EVENTS (ARRAY_SIZE(events) - 1)

/* Tells npu-pmu that a job which was on its engine has ended. */
void npusim_job_report(struct npusim_job *job, u64 now)
{
	struct npusim *sim = job->engine->sim;
	u64 counts[NR_FIRMWARE_EVENTS];
	struct npu_pmu_report report = { .start_ns = now - job->busy_ns, .end_ns = now };
	unsigned int i;

	if (!sim->npu)
		return;
	if (job->engine->pmu) {
		sim->api.job_done(&job->pmu, job->status);
		return;
	}

	for (i = 0; i < NR_FIRMWARE_EVENTS; i++)
		counts[i] = job->played.of[events[i].code];
	/* Firmware that has been reset has no counts to give. */
	if (!job->status)
		report.counts = counts;
	sim->api.job_report(&job->pmu, job->status, &report);
}

/* For a job that never got to its engine. */
void npusim_job_fail(struct npusim_job *job, int status)
{
	struct npusim *sim = job->engine->sim;

	job->status = status;
	if (sim->npu)
		sim->api.job_done(&job->pmu, status);
}

/* The IRQ core calls this as soon as a handler is installed, before request_irq() returns. */
static void raise_early(struct irq_data *data)
{
	struct npusim_pmu *pmu = irq_data_get_irq_chip_data(data);

	if (irq_has_action(data->irq) && test_and_clear_bit(NPUSIM_EARLY_IRQ, &pmu->quirks))
		generic_handle_irq_safe(data->irq);
}

static void ignore_masking(struct irq_data *data)
{
}

static const struct irq_chip early_irq_chip = {
	.name = "early",
	.irq_mask = ignore_masking,
	.irq_unmask = ignore_masking,
	.irq_bus_sync_unlock = raise_early,
};

static int add_irq(struct npusim_pmu *pmu)
{
	bool early = npusim_has(pmu, NPUSIM_EARLY_IRQ);
	int irq = devm_irq_alloc_desc_from(pmu->dev, 1, NUMA_NO_NODE);

	if (irq < 0)
		return irq;
	irq_set_chip_data(irq, pmu);
	irq_set_chip_and_handler(irq, early ? &early_irq_chip : &dummy_irq_chip, handle_simple_irq);
	irq_modify_status(irq, IRQ_NOREQUEST, IRQ_NOPROBE);
	pmu->irq = irq;
	return 0;
}

/* Builds the hardware's side of a bank. */
struct npusim_pmu *npusim_add_model(struct npusim *sim, u64 engines)
{
	struct npusim_pmu *pmu = &sim->pmus[sim->nr_pmus++];
	struct npusim_engine *engine;

	pmu->dev = sim->dev;
	pmu->quirks = sim->config.quirks;
	pmu->stock = npusim_is_stock(&sim->config);
	pmu->nr_counters = sim->config.counters;
	pmu->width = sim->config.width;
	pmu->clock_hz = sim->config.clock_hz;
	npusim_pmu_init(pmu);
	npusim_for_each_engine(engine, sim)
		if (engines & BIT_ULL(engine->index))
			engine->pmu = pmu;
	return pmu;
}

static u64 position(void *pmu, unsigned int engine)
{
	return READ_ONCE(((struct npusim_pmu *)pmu)->op);
}

static int add_register_bank(struct npusim *sim, u64 engines)
{
	struct npusim_pmu *pmu = npusim_add_model(sim, engines);
	struct npu_pmu_coresight_desc desc = {
		.map = devm_npusim_pmu_regmap(pmu),
		.events = events,
		.nr_events = ARRAY_SIZE(events),
		.engines = engines,
		.max_clock_hz = sim->config.clock_hz,
		.position = position,
		.data = pmu,
	};
	int err = PTR_ERR_OR_ZERO(desc.map);

	if (!err && sim->config.irq)
		err = add_irq(pmu);
	desc.irq = pmu->irq;
	return err ?: sim->api.coresight_add(sim->dev, sim->npu, &desc);
}

/* The banks go when the driver is unbound. */
int npusim_counters_add(struct npusim *sim)
{
	u64 all = npusim_all_engines(sim);
	const struct npu_pmu_bank_desc firmware = {
		.events = events,
		.nr_events = NR_FIRMWARE_EVENTS,
		.engines = all,
	};
	struct npusim_engine *engine;
	int err = 0;

	if (sim->config.firmware)
		return PTR_ERR_OR_ZERO(sim->api.bank_add(sim->npu, &firmware));
	if (sim->config.shared_bank)
		return add_register_bank(sim, all);

	npusim_for_each_engine(engine, sim)
		err = err ?: add_register_bank(sim, BIT_ULL(engine->index));
	return err;
}
