// SPDX-License-Identifier: GPL-2.0-only
/* The registers of an Arm Ethos-U55, U65 or U85. Weights come by port 1, and the rest by port 0. */
#include "sim/model/model.h"

enum {
	REG_ID = 0x000,
	REG_STATUS = 0x004,
	REG_COMMAND = 0x008,
	REG_POSITION = 0x018,
	REG_CONFIG = 0x028,
	/* From here on, 0x1000 higher on the U85. */
	REG_CONTROL = 0x180,
	REG_ENABLE_SET = 0x184,
	REG_ENABLE_CLEAR = 0x188,
	REG_OVERFLOW_SET = 0x18c,
	REG_OVERFLOW_CLEAR = 0x190,
	REG_IRQ_SET = 0x194,
	REG_IRQ_CLEAR = 0x198,
	REG_CYCLES_LOW = 0x1a0,
	REG_CYCLES_HIGH = 0x1a4,
	REG_CYCLES_CONFIG = 0x1a8,
	REG_CHANNEL = 0x1ac,
	REG_COUNTERS = 0x300,
	REG_TYPES = 0x380,
};

#define STATUS_RUNNING	 0x01
#define STATUS_IRQ	 0x02
#define STATUS_RESETTING 0x08
#define STATUS_ENDED	 0x20
#define STATUS_PMU_IRQ	 0x40

#define COMMAND_START	    0x1
#define COMMAND_ACKNOWLEDGE 0x2
#define COMMAND_GATING	    0xc

#define CONTROL_RUN	    0x1
#define CONTROL_ZERO_EVENTS 0x2
#define CONTROL_ZERO_CYCLES 0x4

#define CYCLES_FREE_RUNNING 0x00000011
#define CYCLES_ACTIVE_ONLY  0x00200023
#define CHANNEL_FILTERS	    0x400

/* In the command stream. */
#define BYTES_PER_OP 64

#define NO_SUCH_REGISTER "there is no such register"

static u32 implemented(const struct npusim_pmu *pmu)
{
	return GENMASK(pmu->nr_counters - 1, 0) | BIT(NPUSIM_CYCLE_COUNTER);
}

/* Returns 0, which is no PMU register, for an offset below the PMU. */
static unsigned int pmu_offset(const struct npusim_pmu *pmu, unsigned int reg)
{
	unsigned int base = pmu->part->version == 85 ? 0x1000 : 0;

	return reg >= base + REG_CONTROL ? reg - base : 0;
}

static int index_in(const struct npusim_pmu *pmu, unsigned int reg, unsigned int first)
{
	return reg >= first && reg < first + 4 * pmu->nr_counters ? (reg - first) / 4 : -1;
}

/* The registers that are just a word; set and clear addresses share one. */
static u32 *word_at(struct npusim_pmu *pmu, unsigned int reg)
{
	int n = index_in(pmu, reg, REG_TYPES);

	switch (reg) {
	case REG_ENABLE_SET:
	case REG_ENABLE_CLEAR:
		return &pmu->enabled;
	case REG_OVERFLOW_SET:
	case REG_OVERFLOW_CLEAR:
		return &pmu->overflowed;
	case REG_IRQ_SET:
	case REG_IRQ_CLEAR:
		return &pmu->irq_enabled;
	case REG_CYCLES_CONFIG:
		return &pmu->cycle_config;
	case REG_CHANNEL:
		return &pmu->channel;
	default:
		return n < 0 ? NULL : &pmu->types[n];
	}
}

static bool clears(unsigned int reg)
{
	return reg == REG_ENABLE_CLEAR || reg == REG_OVERFLOW_CLEAR || reg == REG_IRQ_CLEAR;
}

static bool sets(unsigned int reg)
{
	return reg == REG_ENABLE_SET || reg == REG_OVERFLOW_SET || reg == REG_IRQ_SET;
}

static const char *load_pmu(struct npusim_pmu *pmu, unsigned int reg, u32 *value)
{
	u64 *cycles = &pmu->values[NPUSIM_CYCLE_COUNTER];
	int n = index_in(pmu, reg, REG_COUNTERS);
	u32 *word = word_at(pmu, reg);

	if (word) {
		*value = clears(reg) && npusim_has(pmu, NPUSIM_CLEAR_READS_ZERO) ? 0 : *word;
	} else if (n >= 0) {
		*value = pmu->values[n];
		pmu->unread[n] = 0;
	} else if (reg == REG_CYCLES_LOW) {
		*value = *cycles;
		*cycles += pmu->held_cycles;
		pmu->held_cycles = 0;
		pmu->unread[NPUSIM_CYCLE_COUNTER] = 0;
	} else if (reg == REG_CYCLES_HIGH) {
		*value = *cycles >> 32;
	} else if (reg == REG_CONTROL) {
		*value = pmu->nr_counters << 11 | pmu->running;
	} else {
		return NO_SUCH_REGISTER;
	}
	return NULL;
}

static const char *ethosu_load(struct npusim_pmu *pmu, unsigned int reg, u32 *value)
{
	static const u32 ids[] = { 0x10104201, 0x10066001, 0x20007001 };
	unsigned int product = pmu->part->version == 55 ? 0 : pmu->part->version == 65 ? 1 : 2;

	if (npusim_has(pmu, NPUSIM_WRONG_ID))
		product = (product + 1) % ARRAY_SIZE(ids);

	if (pmu->status & STATUS_RESETTING) {
		*value = reg == REG_STATUS ? STATUS_RESETTING : 0;
		return NULL;
	}

	switch (reg) {
	case REG_ID:
		/* With a revision that is not the header's. */
		*value = ids[product] ^ 0x110;
		return NULL;
	case REG_CONFIG:
		*value = product << 28 | 8;
		pmu->identified = true;
		return NULL;
	case REG_POSITION:
		*value = pmu->op * BYTES_PER_OP;
		return NULL;
	case REG_STATUS:
		*value = pmu->status;
		return NULL;
	case REG_COMMAND:
		*value = pmu->command;
		return NULL;
	default:
		return load_pmu(pmu, pmu_offset(pmu, reg), value);
	}
}

static void set_control(struct npusim_pmu *pmu, u32 value)
{
	pmu->running = value & CONTROL_RUN;
	if (value & CONTROL_ZERO_EVENTS)
		memset(pmu->values, 0, pmu->nr_counters * sizeof(pmu->values[0]));
	if (value & CONTROL_ZERO_CYCLES) {
		pmu->values[NPUSIM_CYCLE_COUNTER] = 0;
		pmu->held_cycles = 0;
	}
}

static const char *store_pmu(struct npusim_pmu *pmu, unsigned int reg, u32 value)
{
	u64 *cycles = &pmu->values[NPUSIM_CYCLE_COUNTER];
	int n = index_in(pmu, reg, REG_COUNTERS);
	u32 *word = word_at(pmu, reg);

	if (pmu->stock && reg == REG_IRQ_SET)
		return "the stock driver would take the interrupt for a job's end";
	/* It uses neither the flags nor the filter. */
	if (pmu->perfmon && reg != REG_OVERFLOW_CLEAR && (reg != REG_CHANNEL || value))
		return "the driver's perfmon has the counters";
	if (reg == REG_CONTROL) {
		set_control(pmu, value);
		return NULL;
	}
	if (!pmu->running && npusim_has(pmu, NPUSIM_WRITES_NEED_ENABLE))
		return NULL;

	if (sets(reg)) {
		*word |= value & implemented(pmu);
	} else if (clears(reg)) {
		*word &= ~value;
	} else if (word) {
		*word = value;
	} else if (n >= 0) {
		npusim_pmu_set_value(pmu, n, value);
	} else if (reg != REG_CYCLES_LOW && reg != REG_CYCLES_HIGH) {
		return NO_SUCH_REGISTER;
	} else if (pmu->enabled & BIT(NPUSIM_CYCLE_COUNTER)) {
		return "the cycle counter is running";
	} else if (reg == REG_CYCLES_LOW) {
		*cycles = (*cycles >> 32) << 32 | value;
		pmu->held_cycles = 0;
	} else {
		*cycles = (u64)(value & 0xffff) << 32 | (u32)*cycles;
	}
	return NULL;
}

static void stop_job(struct npusim_pmu *pmu)
{
	pmu->status = (pmu->status & ~STATUS_RUNNING) | STATUS_ENDED | STATUS_IRQ;
	pmu->end_is_held = false;
}

static const char *ethosu_store(struct npusim_pmu *pmu, unsigned int reg, u32 value)
{
	bool is_command = reg == REG_COMMAND && !pmu->stock;

	if (!is_command && !pmu_offset(pmu, reg))
		return "it is the driver's";
	if (pmu->status & STATUS_RESETTING)
		return NULL;
	if (!is_command)
		return store_pmu(pmu, pmu_offset(pmu, reg), value);

	if (value != ((pmu->command & COMMAND_GATING) | COMMAND_ACKNOWLEDGE))
		return "it would start the NPU again, or change its gating";
	if (pmu->end_is_held)
		stop_job(pmu);
	pmu->command = value;
	pmu->line_masked = false;
	pmu->status &= ~(STATUS_IRQ | STATUS_PMU_IRQ);
	return NULL;
}

static void ethosu_wipe(struct npusim_pmu *pmu)
{
	pmu->command = COMMAND_GATING;
	/* Jobs play on through the simulator's faults. */
	pmu->status = pmu->busy_engines ? STATUS_RUNNING : 0;
}

static bool ethosu_line(struct npusim_pmu *pmu, u32 new_overflows)
{
	u32 causes = npusim_has(pmu, NPUSIM_OVERFLOW_IRQ_RETURNS) ? pmu->overflowed : new_overflows;

	if (causes & pmu->irq_enabled)
		pmu->status |= STATUS_PMU_IRQ |
			       (npusim_has(pmu, NPUSIM_OVERFLOW_SETS_IRQ) ? STATUS_IRQ : 0);
	if (pmu->line_masked)
		return false;
	pmu->line_masked = pmu->status & (STATUS_IRQ | STATUS_PMU_IRQ);
	return pmu->line_masked;
}

/* As the mainline driver does it, with one event. */
static void start_perfmon(struct npusim_pmu *pmu)
{
	pmu->cycle_config = CYCLES_FREE_RUNNING;
	pmu->types[0] = 0x030;
	pmu->enabled |= BIT(0) | BIT(NPUSIM_CYCLE_COUNTER);
	set_control(pmu, 7);
	pmu->perfmon = true;
}

static void ethosu_act(struct npusim_pmu *pmu, enum npusim_action action)
{
	switch (action) {
	case NPUSIM_RESET_BEGINS:
		pmu->status |= STATUS_RESETTING;
		break;
	case NPUSIM_RESET_ENDS:
		pmu->status &= ~STATUS_RESETTING;
		pmu->line_masked = false;
		break;
	case NPUSIM_PERFMON_STARTS:
		start_perfmon(pmu);
		break;
	case NPUSIM_PERFMON_STOPS:
		if (!pmu->perfmon)
			break;
		pmu->enabled &= ~(BIT(0) | BIT(NPUSIM_CYCLE_COUNTER));
		pmu->perfmon = false;
		fallthrough;
	case NPUSIM_STRANGER_DISABLES:
		set_control(pmu, 0);
		break;
	case NPUSIM_STRANGER_ZEROES:
		set_control(pmu, 7);
		break;
	case NPUSIM_JOB_STARTS:
		pmu->command = (pmu->command & COMMAND_GATING) | COMMAND_START;
		pmu->status = (pmu->status & ~STATUS_ENDED) | STATUS_RUNNING;
		pmu->line_masked = false;
		break;
	case NPUSIM_JOB_ENDS:
		if (npusim_has(pmu, NPUSIM_ENDS_DURING_ACK) &&
		    (pmu->new_overflows & pmu->irq_enabled))
			pmu->end_is_held = true;
		else
			stop_job(pmu);
		break;
	case NPUSIM_JOB_LEAVES:
		pmu->status &= ~STATUS_RUNNING;
		pmu->end_is_held = false;
		break;
	}
}

static struct npusim_source bus_source(const struct npusim_pmu *pmu, unsigned int event)
{
	static const struct npusim_source nothing, writes = { NPUSIM_WRITE_BYTES };
	static const struct npusim_source weights = { NPUSIM_WEIGHT_BYTES };
	static const struct npusim_source inputs = { NPUSIM_READ_BYTES,
						     .minus = NPUSIM_WEIGHT_BYTES };
	bool external = event & 0x100, writing = event & 0x4;
	unsigned int channel = writing ? 8 : external ? 2 : 1;
	struct npusim_source source = !writing ? (external ? weights : inputs) :
						 (external ? nothing : writes);

	if ((pmu->channel & CHANNEL_FILTERS) && (pmu->channel & 0xf) != channel)
		return nothing;
	/* Data beats, or else transactions. */
	source.per = (event & 0xf) == 2 || (event & 0xf) == 7 ?
			     (pmu->part->version == 55 ? 8 : 16) :
			     64;
	return source;
}

static struct npusim_source ethosu_source(const struct npusim_pmu *pmu, unsigned int n)
{
	static const struct npusim_source clock = { NPUSIM_CYCLES, NPUSIM_IDLE_CYCLES };
	unsigned int event = pmu->types[n];
	unsigned int timed_port = pmu->part->version == 85 ? 0x100 : 0x200;

	if (n == NPUSIM_CYCLE_COUNTER)
		event = pmu->cycle_config == CYCLES_ACTIVE_ONLY ? 0x023 : 0x011;
	else if (npusim_has(pmu, NPUSIM_SIGNATURES))
		return npusim_signature(event);

	switch (event) {
	case 0x011:
		return clock;
	case 0x020:
		return (struct npusim_source){ NPUSIM_IDLE_CYCLES };
	case 0x021:
		return (struct npusim_source){ NPUSIM_SETUP_CYCLES };
	case 0x023:
		return (struct npusim_source){ NPUSIM_CYCLES };
	case 0x030:
	case 0x033:
		return (struct npusim_source){ NPUSIM_MAC_ACTIVE_CYCLES };
	case 0x037:
	case 0x083:
		return (struct npusim_source){ NPUSIM_MEM_STALL_CYCLES };
	case 0x040:
		return (struct npusim_source){ NPUSIM_VECTOR_ACTIVE_CYCLES };
	case 0x059:
		return (struct npusim_source){ NPUSIM_TILES };
	case 0x08c:
	case 0x18c:
		return (struct npusim_source){
			NPUSIM_CYCLES,
			npusim_has(pmu, NPUSIM_PORTS_CLOCKED_IDLE) ? NPUSIM_IDLE_CYCLES : 0,
		};
	case 0x080 ... 0x082:
	case 0x084 ... 0x087:
	case 0x180 ... 0x182:
	case 0x184 ... 0x187:
		return bus_source(pmu, event);
	case 0x0a0:
		if ((pmu->channel & 0x30f) == (timed_port | 2))
			return (struct npusim_source){ NPUSIM_WEIGHT_BYTES, .per = 64 };
		fallthrough;
	default:
		return (struct npusim_source){};
	}
}

const struct npusim_layout npusim_ethosu = {
	.load = ethosu_load,
	.store = ethosu_store,
	.wipe = ethosu_wipe,
	.act = ethosu_act,
	.source = ethosu_source,
	.line = ethosu_line,
};
