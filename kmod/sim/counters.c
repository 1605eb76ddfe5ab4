// SPDX-License-Identifier: GPL-2.0-only
/* The driver's side of the counters: its events, and the banks that it offers npu-pmu. */
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "sim/sim.h"

#define ETHOSU_RUNNING 0x1

/* clang-format off */
const struct npusim_part npusim_parts[NPUSIM_NR_PARTS] = {
	{ "coresight",	&npusim_coresight },
	{ "ethos-u55",	&npusim_ethosu,	55, 4, 32, 48 },
	{ "ethos-u65",	&npusim_ethosu,	65, 4, 32, 48 },
	{ "ethos-u85",	&npusim_ethosu,	85, 8, 32, 48 },
	{ "v3d-42",	&npusim_v3d,	42, 32, 32 },
	{ "v3d-71",	&npusim_v3d,	71, 32, 32 },
};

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
	pmu->part = npusim_part(&sim->config);
	pmu->quirks = sim->config.quirks;
	pmu->stock = npusim_is_stock(&sim->config);
	pmu->nr_counters = pmu->part->nr_counters ?: sim->config.counters;
	pmu->width = pmu->part->width ?: sim->config.width;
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
		.map = devm_npusim_pmu_regmap(pmu, false),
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

/* As in the patched driver: the one interrupt is both an overflow and a job's end. */
static irqreturn_t ethosu_irq(int irq, void *data)
{
	struct npusim *sim = data;
	u32 status;

	if (!sim->api.ethosu_irq(sim->ethosu, &status))
		return IRQ_NONE;
	if (!(status & ETHOSU_RUNNING))
		npusim_engine_complete(sim->engines);
	return IRQ_HANDLED;
}

static int add_ethosu(struct npusim *sim)
{
	struct npusim_pmu *pmu = npusim_add_model(sim, BIT(0));
	struct regmap *map = devm_npusim_pmu_regmap(pmu, false);

	sim->ethosu = sim->api.ethosu_add(sim->dev, sim->npu, map, sim->config.clock_hz);
	if (IS_ERR(sim->ethosu))
		return PTR_ERR(sim->ethosu);
	return add_irq(pmu) ?:
		       devm_request_irq(sim->dev, pmu->irq, ethosu_irq, 0, dev_name(sim->dev), sim);
}

/* As a stock driver does at each dispatch: a perfmon runs on until the next one. */
void npusim_switch_perfmon(struct npusim_engine *engine)
{
	struct npusim *sim = engine->sim;
	bool wanted = atomic_xchg(&sim->perfmon_next, 0);

	if (wanted && sim->ethosu)
		sim->api.ethosu_lend(sim->ethosu, true);
	if (wanted || engine->has_perfmon)
		npusim_pmu_act(engine->pmu, wanted ? NPUSIM_PERFMON_STARTS : NPUSIM_PERFMON_STOPS);
	if (!wanted && engine->has_perfmon && sim->ethosu)
		sim->api.ethosu_lend(sim->ethosu, false);
	engine->has_perfmon = wanted;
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

	if (npusim_part(&sim->config)->layout == &npusim_ethosu)
		return add_ethosu(sim);
	if (sim->config.firmware)
		return PTR_ERR_OR_ZERO(sim->api.bank_add(sim->npu, &firmware));
	if (sim->config.shared_bank)
		return add_register_bank(sim, all);

	npusim_for_each_engine(engine, sim)
		err = err ?: add_register_bank(sim, BIT_ULL(engine->index));
	return err;
}
