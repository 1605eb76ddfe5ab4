// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events of each Ethos-U, under Arm's names in lower case. The descriptions are read
 * from those names, not from the manuals. Some numbers mean other things on the U85.
 */
#include <linux/bitfield.h>

#include "hw/ethosu/ethosu.h"

#define MAX_EVENTS 224

#define CYCLES "cycles"
#define EVENTS "events"
#define BEATS  "beats"

#define READ_BEATS    0x2
#define WRITE_BEATS   0x7
#define FIRST_LATENCY 0x0a0

#define CHANNEL_INPUT	    1
#define CHANNEL_WEIGHTS	    2
#define FIRST_WRITE_CHANNEL 8

struct row {
	u16 code;
	const char *name;
	const char *unit;
	const char *description;
};

/* clang-format off */
static const struct npu_pmu_event clock_events[] = {
	{ "cycles", CYCLES, "Clock cycles spent on jobs, from the 48-bit cycle counter",
	  ETHOSU_EVENT_ACTIVE, 1, NPU_PMU_EVENT_ON_CYCLE_COUNTER },
	{ "cycle", CYCLES, "Every clock cycle, active or idle",
	  0x011, 1, NPU_PMU_EVENT_WHILE_IDLE },
	{ "npu_idle", CYCLES, "Clocked, with no job running",
	  ETHOSU_EVENT_IDLE, 1, NPU_PMU_EVENT_WHILE_IDLE },
	{ "npu_active", CYCLES, "A job is running; takes a counter, unlike cycles",
	  ETHOSU_EVENT_ACTIVE },
};

static const struct row common_events[] = {
	{ 0x021, "cc_stalled_on_blockdep", CYCLES, "The controller needs a block's result" },
	{ 0x030, "mac_active", CYCLES, "The MAC array is at work on a block" },
	{ 0x033, "mac_dpu_active", CYCLES, "The dot-product units are at work" },
	{ 0x036, "mac_stalled_by_acc", CYCLES, "The MAC array has no free accumulator" },
	{ 0x037, "mac_stalled_by_ib", CYCLES, "The MAC array has no input in its buffer" },
	{ 0x040, "ao_active", CYCLES, "The output unit is at work" },
	{ 0x045, "ao_stalled_by_ob", CYCLES, "The output unit has no room in its buffer" },
	{ 0x050, "wd_active", CYCLES, "The weight decoder is at work" },
	{ 0x051, "wd_stalled", CYCLES, "The weight decoder is held up, for any reason" },
	{ 0x053, "wd_stalled_by_wd_buf", CYCLES, "The weight decoder has no room in its buffer" },
	{ 0x0b0, "ecc_dma", EVENTS, "ECC errors in the DMA's RAM" },
	{},
};

static const struct row u65_events[] = {
	{ 0x022, "cc_stalled_on_shram_reconfig", CYCLES, "Shared RAM is being divided anew" },
	{ 0x031, "mac_active_8bit", CYCLES, "The MAC array is at work on 8-bit input" },
	{ 0x032, "mac_active_16bit", CYCLES, "The MAC array is at work on 16-bit input" },
	{ 0x034, "mac_stalled_by_wd_acc", CYCLES, "The MAC array lacks weights or accumulators" },
	{ 0x035, "mac_stalled_by_wd", CYCLES, "The MAC array lacks weights" },
	{ 0x038, "mac_active_32bit", CYCLES, "The MAC array is at work in 32-bit mode" },
	{ 0x039, "mac_stalled_by_int_w", CYCLES, "Weights stall the MAC array from within" },
	{ 0x03a, "mac_stalled_by_int_acc", CYCLES, "Accumulators stall the MAC array from within" },
	{ 0x041, "ao_active_8bit", CYCLES, "The output unit is at work on 8-bit data" },
	{ 0x042, "ao_active_16bit", CYCLES, "The output unit is at work on 16-bit data" },
	{ 0x043, "ao_stalled_by_ofmp_ob", CYCLES, "The output unit lacks parameters or room" },
	{ 0x044, "ao_stalled_by_ofmp", CYCLES, "The output unit lacks scale and bias" },
	{ 0x046, "ao_stalled_by_acc_ib", CYCLES, "The output unit lacks accumulators or input" },
	{ 0x047, "ao_stalled_by_acc", CYCLES, "The output unit lacks accumulators" },
	{ 0x048, "ao_stalled_by_ib", CYCLES, "The output unit lacks input" },
	{ 0x052, "wd_stalled_by_ws", CYCLES, "The weight decoder's stream has run dry" },
	{ 0x054, "wd_parse_active", CYCLES, "The weight parser is at work" },
	{ 0x055, "wd_parse_stalled", CYCLES, "The weight parser is held up, for any reason" },
	{ 0x056, "wd_parse_stalled_in", CYCLES, "The weight parser lacks input" },
	{ 0x057, "wd_parse_stalled_out", CYCLES, "The weight parser cannot pass its output on" },
	{ 0x058, "wd_trans_ws", EVENTS, "Transfers from the weight stream" },
	{ 0x059, "wd_trans_wb", EVENTS, "Transfers through the weight buffer" },
	{ 0x05a, "wd_trans_dw0", EVENTS, "Transfers of decoded weights on path 0" },
	{ 0x05b, "wd_trans_dw1", EVENTS, "Transfers of decoded weights on path 1" },
	{ 0x0b1, "ecc_sb0", EVENTS, "ECC errors in shared buffer 0" },
	{ 0x1b1, "ecc_sb1", EVENTS, "ECC errors in shared buffer 1" },
	{},
};

static const struct row u85_events[] = {
	{ 0x034, "mac_stalled_by_w_or_acc", CYCLES, "The MAC array lacks weights or accumulators" },
	{ 0x035, "mac_stalled_by_w", CYCLES, "The MAC array lacks weights" },
	{ 0x043, "ao_stalled_by_bs_or_ob", CYCLES, "The output unit lacks parameters or room" },
	{ 0x044, "ao_stalled_by_bs", CYCLES, "The output unit lacks scale and bias" },
	{ 0x046, "ao_stalled_by_ab_or_cb", CYCLES, "The output unit lacks either kind of input" },
	{ 0x047, "ao_stalled_by_ab", CYCLES, "The output unit lacks accumulators" },
	{ 0x048, "ao_stalled_by_cb", CYCLES, "The output unit lacks chained input" },
	{ 0x054, "wd_stalled_by_ws_fc", CYCLES, "The fast decoder's stream has run dry" },
	{ 0x055, "wd_stalled_by_ws_tc", CYCLES, "The tensor input's stream has run dry" },
	{ 0x059, "wd_trans_wblk", EVENTS, "Blocks of weights passed on" },
	{ 0x05a, "wd_trans_ws_fc", EVENTS, "Transfers from the fast decoder's stream" },
	{ 0x05b, "wd_trans_ws_tc", EVENTS, "Transfers from the tensor input's stream" },
	{ 0x0b1, "ecc_mac_ib", EVENTS, "ECC errors in the MAC array's input buffer" },
	{ 0x0b2, "ecc_mac_ab", EVENTS, "ECC errors in the accumulator buffer" },
	{ 0x0b3, "ecc_ao_cb", EVENTS, "ECC errors in the output unit's chaining buffer" },
	{ 0x0b4, "ecc_ao_ob", EVENTS, "ECC errors in the output buffer" },
	{ 0x0b5, "ecc_ao_lut", EVENTS, "ECC errors in the output unit's lookup table" },
	{},
};

/* The U85 has these for each of four weight decoders, whose number is added to the code. */
static const struct row decoder_events[] = {
	{ 0x060, "wd_stalled_by_ws_sc", CYCLES, "its stream has run dry" },
	{ 0x064, "wd_parse_active_sc", CYCLES, "its parser is at work" },
	{ 0x068, "wd_parse_stall_sc", CYCLES, "its parser is held up, for any reason" },
	{ 0x06c, "wd_parse_stall_in_sc", CYCLES, "its parser lacks input" },
	{ 0x070, "wd_parse_stall_out_sc", CYCLES, "its parser cannot pass its output on" },
	{ 0x074, "wd_trans_ws_sc", EVENTS, "transfers from its stream" },
	{ 0x078, "wd_trans_wb", EVENTS, "transfers through its buffer" },
	{},
};

/* Added to a port's first code. */
static const struct row bus_events[] = {
	{ 0x0, "rd_trans_accepted", EVENTS, "reads that the bus took on" },
	{ 0x1, "rd_trans_completed", EVENTS, "reads that finished" },
	{ READ_BEATS, "rd_data_beat_received", BEATS, "beats of data read" },
	{ 0x3, "rd_tran_req_stalled", CYCLES, "the bus keeps a read request waiting" },
	{ 0x4, "wr_trans_accepted", EVENTS, "writes that the bus took on" },
	{ 0x5, "wr_trans_completed_m", EVENTS, "writes that the NPU finished sending" },
	{ 0x6, "wr_trans_completed_s", EVENTS, "writes that memory confirmed" },
	{ WRITE_BEATS, "wr_data_beat_written", BEATS, "beats of data written" },
	{ 0x8, "wr_tran_req_stalled", CYCLES, "the bus keeps a write request waiting" },
	{ 0x9, "wr_data_beat_stalled", CYCLES, "the bus keeps write data waiting" },
	{ 0xc, "enabled_cycles", CYCLES, "its clock is on" },
	{ 0xe, "rd_stall_limit", CYCLES, "too many reads are outstanding for another" },
	{ 0xf, "wr_stall_limit", CYCLES, "too many writes are outstanding for another" },
	{},
};

/* The first two of each list have all the traffic between them: on-chip, and external. */
static const struct port {
	u16 code;
	const char *name;
	const char *title;
	u8 width;
} u65_ports[] = {
	{ 0x080, "axi0", "AXI port 0", 1 },
	{ 0x180, "axi1", "AXI port 1", 1 },
	{},
}, u85_ports[] = {
	{ 0x080, "sram", "All SRAM ports", 4 },
	{ 0x180, "ext", "All external ports", 2 },
	{ 0x200, "sram0", "SRAM port 0", 1 },
	{ 0x210, "sram1", "SRAM port 1", 1 },
	{ 0x220, "sram2", "SRAM port 2", 1 },
	{ 0x230, "sram3", "SRAM port 3", 1 },
	{ 0x280, "ext0", "External port 0", 1 },
	{ 0x290, "ext1", "External port 1", 1 },
	{},
};

static const struct channel {
	u8 number;
	const char *name;
	const char *description;
	bool u85_only;
} channels[] = {
	{ 0, "command", "of commands read" },
	{ CHANNEL_INPUT, "ifm", "of input feature maps read" },
	{ CHANNEL_WEIGHTS, "weight", "of weights read" },
	{ 3, "scale_bias", "of scales and biases read" },
	{ 4, "mem2mem_read", "read for memory-to-memory copies" },
	{ 5, "ifm_stream", "of the input stream read", true },
	{ 6, "mem2mem_index", "of indices read for memory-to-memory copies", true },
	{ FIRST_WRITE_CHANNEL, "ofm", "of output feature maps written" },
	{ 9, "mem2mem_write", "written for memory-to-memory copies" },
	{},
};

/* clang-format on */

struct table {
	struct device *dev;
	const struct ethosu_part *part;
	bool may_filter;
	struct npu_pmu_event *events;
	unsigned int count;
	bool failed;
};

#define text(table, ...) devm_kasprintf((table)->dev, GFP_KERNEL, __VA_ARGS__)

static void add(struct table *table, const struct npu_pmu_event *event)
{
	if (!event->name || !event->description || WARN_ON(table->count == MAX_EVENTS))
		table->failed = true;
	else if (table->may_filter || !event->setting)
		table->events[table->count++] = *event;
}

static struct npu_pmu_event from_row(const struct row *row)
{
	return (struct npu_pmu_event){ row->name, row->unit, row->description, row->code };
}

static void add_rows(struct table *table, const struct row *row)
{
	for (; row->name; row++) {
		struct npu_pmu_event event = from_row(row);

		add(table, &event);
	}
}

static void add_decoder(struct table *table, unsigned int decoder)
{
	const struct row *row;

	for (row = decoder_events; row->name; row++) {
		struct npu_pmu_event event = from_row(row);

		event.name = text(table, "%s%u", row->name, decoder);
		event.description = text(table, "Weight decoder %u: %s", decoder, row->description);
		event.code += decoder;
		add(table, &event);
	}
}

/* An event of all channels cannot be counted while the filter picks out one. */
static struct npu_pmu_event port_event(struct table *table, const struct port *port,
				       const struct row *row)
{
	return (struct npu_pmu_event){
		.name = text(table, "%s_%s", port->name, row->name),
		.unit = row->unit,
		.description = text(table, "%s: %s", port->title, row->description),
		.code = port->code + row->code,
		.max_per_cycle = port->width,
		.setting_mask = ETHOSU_CHAN_FILTER,
	};
}

static void add_port(struct table *table, const struct port *port)
{
	static const struct row byte_events[] = {
		{ READ_BEATS, "read_bytes", "bytes", "bytes read" },
		{ WRITE_BEATS, "write_bytes", "bytes", "bytes written" },
		{},
	};
	struct npu_pmu_event event;
	const struct row *row;

	for (row = bus_events; row->name; row++) {
		event = port_event(table, port, row);
		add(table, &event);
	}
	for (row = byte_events; row->name; row++) {
		event = port_event(table, port, row);
		event.scale = table->part->beat_bytes;
		add(table, &event);
	}
}

static void add_channel(struct table *table, const struct port *port, const struct channel *channel)
{
	bool writes = channel->number >= FIRST_WRITE_CHANNEL;
	const struct npu_pmu_event event = {
		.name = text(table, "%s_%s_bytes", port->name, channel->name),
		.unit = "bytes",
		.description = text(table, "%s: bytes %s; needs the channel filter to itself",
				    port->title, channel->description),
		.code = port->code + (writes ? WRITE_BEATS : READ_BEATS),
		.max_per_cycle = port->width,
		.scale = table->part->beat_bytes,
		.setting_mask = ETHOSU_CHAN_FILTER | ETHOSU_CHAN_CHANNEL,
		.setting = ETHOSU_CHAN_FILTER | channel->number,
	};

	add(table, &event);
}

/* One channel of one port is timed. Ours is the port to which Linux sends DRAM traffic. */
static void add_latencies(struct table *table, const char *prefix, unsigned int channel,
			  const char *what)
{
	unsigned int step, port = table->part->product == ETHOSU_U85 ? 1 : 2;
	struct npu_pmu_event event = {
		.name = text(table, "%s_latency_any", prefix),
		.unit = EVENTS,
		.description = text(table, "External reads of %s that were timed", what),
		.code = FIRST_LATENCY,
		.max_per_cycle = 2,
		.setting_mask = ETHOSU_CHAN_LATENCY_PORT | ETHOSU_CHAN_CHANNEL,
		.setting = FIELD_PREP(ETHOSU_CHAN_LATENCY_PORT, port) | channel,
	};

	add(table, &event);
	for (step = 32; step <= 1024; step *= 2) {
		event.name = text(table, "%s_latency_%u", prefix, step);
		event.description = text(table, "External reads of %s that took %u cycles or more",
					 what, step);
		event.code++;
		add(table, &event);
	}
}

/* They last as long as @dev is bound. Returns NULL if memory is short. */
struct npu_pmu_event *ethosu_make_events(struct device *dev, const struct ethosu_part *part,
					 bool may_filter, unsigned int *nr_events)
{
	bool u85 = part->product == ETHOSU_U85;
	const struct port *port, *ports = u85 ? u85_ports : u65_ports;
	struct table table = { .dev = dev, .part = part, .may_filter = may_filter };
	const struct channel *channel;
	unsigned int i;

	table.events = devm_kcalloc(dev, MAX_EVENTS, sizeof(*table.events), GFP_KERNEL);
	if (!table.events)
		return NULL;

	for (i = 0; i < ARRAY_SIZE(clock_events); i++)
		add(&table, &clock_events[i]);
	add_rows(&table, common_events);
	add_rows(&table, u85 ? u85_events : u65_events);
	for (i = 0; u85 && i < 4; i++)
		add_decoder(&table, i);
	for (port = ports; port->name; port++)
		add_port(&table, port);
	for (port = ports; port < ports + 2; port++)
		for (channel = channels; channel->name; channel++)
			if (u85 || !channel->u85_only)
				add_channel(&table, port, channel);
	add_latencies(&table, "axi", CHANNEL_INPUT, "input feature maps");
	add_latencies(&table, "weight", CHANNEL_WEIGHTS, "weights");

	*nr_events = table.count;
	return table.failed ? NULL : table.events;
}
