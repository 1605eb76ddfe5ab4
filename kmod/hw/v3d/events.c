// SPDX-License-Identifier: GPL-2.0-only
/*
 * V3D's events, under the stock driver's names in lower case. The descriptions and units
 * are read from those names. "Summed" is over all shader processors.
 */
#include "hw/v3d/v3d.h"

#define NONE   U8_MAX
#define CYCLES "cycles"
#define EVENTS "events"

/* The shader processors of a 7.1, or the bytes in a beat, are no more than this. */
#define MAX_PER_CYCLE 16

/* clang-format off */
static const struct row {
	u8 code_42;
	u8 code_71;
	const char *name;
	const char *unit;
	const char *description;
} rows[] = {
	{ 32, NONE, "cycles", CYCLES, "Clock cycles from a job's start to its interrupt" },
	{ NONE, 1, "cycles", CYCLES, "Clock cycles in which the core had work" },
	{ 32, 0, "cycle_count", CYCLES, "Every clock cycle" },
	{ NONE, 1, "core_active", CYCLES, "The core has work" },
	{ 28, 2, "cle_bin_thread_active_cycles", CYCLES, "A binning control list is being run" },
	{ 29, 3, "cle_render_thread_active_cycles", CYCLES,
	  "A rendering control list is being run" },
	{ 55, NONE, "cle_thread_active_cycles", CYCLES, "Either control list is being run" },
	{ 86, 4, "compute_active_cycles", CYCLES, "A compute dispatch is being run" },
	{ 0, 5, "fep_valid_primitives_no_rendered_pixels", EVENTS,
	  "Primitives that drew nothing, tile by tile" },
	{ 1, 6, "fep_valid_primitives_rendered_pixels", EVENTS,
	  "Primitives that drew something, tile by tile" },
	{ 2, 7, "fep_clipped_quads", EVENTS, "Quads dropped before shading" },
	{ 3, 8, "fep_valid_quads", EVENTS, "Quads passed on for shading" },
	{ 4, 9, "tlb_quads_not_passing_stencil_test", EVENTS,
	  "Quads that the stencil test rejects whole" },
	{ 5, 10, "tlb_quads_not_passing_z_and_stencil_test", EVENTS,
	  "Quads that depth or stencil reject whole" },
	{ 6, 11, "tlb_quads_passing_z_and_stencil_test", EVENTS,
	  "Quads that survive depth and stencil" },
	{ 7, NONE, "tlb_quads_with_zero_coverage", EVENTS, "Quads that cover no sample" },
	{ 8, NONE, "tlb_quads_with_non_zero_coverage", EVENTS, "Quads that cover some sample" },
	{ 9, 12, "tlb_quads_written_to_color_buffer", EVENTS,
	  "Quads that reach the colour buffer" },
	{ 48, 13, "tlb_partial_quads_written_to_color_buffer", EVENTS,
	  "Quads that reach the colour buffer in part" },
	{ 10, 15, "ptb_primitives_discarded_outside_viewport", EVENTS,
	  "Primitives dropped as out of view" },
	{ 11, 14, "ptb_primitives_need_clipping", EVENTS, "Primitives that had to be clipped" },
	{ 12, 17, "ptb_primitives_discarded_reversed", EVENTS,
	  "Primitives dropped as facing away" },
	{ 35, 16, "ptb_primitives_binned", EVENTS, "Primitives sorted into tiles" },
	{ 13, NONE, "qpu_total_idle_clk_cycles", CYCLES, "Shader processors idle, summed" },
	{ 14, NONE, "qpu_total_active_clk_cycles_vertex_coord_shading", CYCLES,
	  "Shading vertices, summed" },
	{ 15, 84, "qpu_total_active_clk_cycles_fragment_shading", CYCLES,
	  "Shading fragments, summed" },
	{ 16, NONE, "qpu_total_clk_cycles_executing_valid_instr", CYCLES,
	  "Executing an instruction, summed" },
	{ 17, NONE, "qpu_total_clk_cycles_waiting_tmu", CYCLES,
	  "Shaders wait for the texture unit, summed" },
	{ 18, NONE, "qpu_total_clk_cycles_waiting_scoreboard", CYCLES,
	  "Shaders wait for the scoreboard, summed" },
	{ 19, NONE, "qpu_total_clk_cycles_waiting_varyings", CYCLES,
	  "Shaders wait for varyings, summed" },
	{ 33, NONE, "qpu_total_clk_cycles_waiting_vertex_coord_shading", CYCLES,
	  "Vertex shaders wait, summed" },
	{ 34, 86, "qpu_total_clk_cycles_waiting_fragment_shading", CYCLES,
	  "Fragment shaders wait, summed" },
	{ 20, 18, "qpu_total_instr_cache_hit", EVENTS, "Hits in the instruction caches" },
	{ 21, 19, "qpu_total_instr_cache_miss", EVENTS, "Misses in the instruction caches" },
	{ 22, 20, "qpu_total_uniform_cache_hit", EVENTS, "Hits in the uniform caches" },
	{ 23, 21, "qpu_total_uniform_cache_miss", EVENTS, "Misses in the uniform caches" },
	{ NONE, 81, "qpu_wait_bubble", CYCLES, "Empty shader slots, from waiting" },
	{ NONE, 82, "qpu_ic_miss_bubble", CYCLES,
	  "Empty shader slots, from instruction cache misses" },
	{ NONE, 83, "qpu_active", CYCLES, "Shader processors at work, summed" },
	{ NONE, 85, "qpu_stalls", CYCLES, "Shaders stalled, for any reason" },
	{ NONE, 87, "qpu_stalls_tmu", CYCLES, "Shaders stalled by the texture unit" },
	{ NONE, 88, "qpu_stalls_tlb", CYCLES, "Shaders stalled by the tile buffer" },
	{ NONE, 89, "qpu_stalls_vpm", CYCLES, "Shaders stalled by the vertex memory" },
	{ NONE, 90, "qpu_stalls_uniforms", CYCLES, "Shaders stalled by uniforms" },
	{ NONE, 91, "qpu_stalls_sfu", CYCLES, "Shaders stalled by the special function unit" },
	{ NONE, 92, "qpu_stalls_other", CYCLES, "Shaders stalled by anything else" },
	{ 24, 24, "tmu_total_text_quads_access", EVENTS, "Quads that the texture unit looked up" },
	{ NONE, 27, "tmu_total_text_quads_x4_access", EVENTS, "Quads looked up four at a time" },
	{ 25, NONE, "tmu_total_text_cache_miss", EVENTS, "Misses in the texture cache" },
	{ 49, NONE, "tmu_total_config_access", EVENTS, "Texture configurations fetched" },
	{ 53, 22, "tmu_active_cycles", CYCLES, "The texture unit is at work" },
	{ 54, 23, "tmu_stalled_cycles", CYCLES, "The texture unit is held up" },
	{ NONE, 25, "tmu_cache_x4_active_cycles", CYCLES,
	  "The four-wide texture cache is at work" },
	{ NONE, 26, "tmu_cache_x4_stalled_cycles", CYCLES,
	  "The four-wide texture cache is held up" },
	{ 85, NONE, "tmu_mru_hits", EVENTS, "Texture look-ups that repeat a recent one" },
	{ 26, NONE, "vpm_total_clk_cycles_vdw_stalled", CYCLES,
	  "The vertex writer waits for vertex memory" },
	{ 27, NONE, "vpm_total_clk_cycles_vcd_stalled", CYCLES,
	  "The vertex fetcher waits for vertex memory" },
	{ 30, 28, "l2t_total_cache_hit", EVENTS, "Hits in the level 2 cache" },
	{ 31, 29, "l2t_total_cache_miss", EVENTS, "Misses in the level 2 cache" },
	{ 50, NONE, "l2t_no_id_stalled", CYCLES, "Level 2 has run out of transaction ids" },
	{ 51, NONE, "l2t_command_queue_stalled", CYCLES, "Level 2 has a full command queue" },
	{ 52, NONE, "l2t_tmu_writes", EVENTS, "Level 2 writes by the texture unit" },
	{ 56, NONE, "l2t_tmu_reads", EVENTS, "Level 2 reads by the texture unit" },
	{ 57, NONE, "l2t_cle_reads", EVENTS, "Level 2 reads of control lists" },
	{ 58, NONE, "l2t_vcd_reads", EVENTS, "Level 2 reads of vertices" },
	{ 59, NONE, "l2t_tmu_config_reads", EVENTS, "Level 2 reads of texture configurations" },
	{ 60, NONE, "l2t_slc0_reads", EVENTS, "Level 2 reads by slice 0" },
	{ 61, NONE, "l2t_slc1_reads", EVENTS, "Level 2 reads by slice 1" },
	{ 62, NONE, "l2t_slc2_reads", EVENTS, "Level 2 reads by slice 2" },
	{ 63, NONE, "l2t_tmu_write_miss", EVENTS, "Level 2 write misses by the texture unit" },
	{ 64, 45, "l2t_tmu_read_miss", EVENTS, "Level 2 read misses by the texture unit" },
	{ NONE, 44, "l2t_tmu_read_hits", EVENTS, "Level 2 read hits by the texture unit" },
	{ 65, NONE, "l2t_cle_read_miss", EVENTS, "Level 2 misses on control lists" },
	{ 66, 47, "l2t_vcd_read_miss", EVENTS, "Level 2 misses on vertices" },
	{ NONE, 46, "l2t_vcd_read_hits", EVENTS, "Level 2 hits on vertices" },
	{ 67, NONE, "l2t_tmu_config_read_miss", EVENTS,
	  "Level 2 misses on texture configurations" },
	{ 68, NONE, "l2t_slc0_read_miss", EVENTS, "Level 2 misses by slice 0" },
	{ 69, NONE, "l2t_slc1_read_miss", EVENTS, "Level 2 misses by slice 1" },
	{ 70, NONE, "l2t_slc2_read_miss", EVENTS, "Level 2 misses by slice 2" },
	{ NONE, 48, "l2t_slc_read_hits", EVENTS, "Level 2 hits by the slices" },
	{ NONE, 49, "l2t_slc_read_miss", EVENTS, "Level 2 misses by the slices" },
	{ NONE, 30, "l2t_local", EVENTS, "Level 2 accesses in local mode" },
	{ NONE, 31, "l2t_writeback", EVENTS, "Level 2 lines written back" },
	{ NONE, 32, "l2t_zero", EVENTS, "Level 2 lines zeroed" },
	{ NONE, 33, "l2t_merge", EVENTS, "Level 2 lines merged" },
	{ NONE, 34, "l2t_fill", EVENTS, "Level 2 lines filled" },
	{ NONE, 35, "l2t_stalls_no_wid", CYCLES, "Level 2 has run out of write ids" },
	{ NONE, 36, "l2t_stalls_no_rid", CYCLES, "Level 2 has run out of read ids" },
	{ NONE, 37, "l2t_stalls_queue_full", CYCLES, "Level 2 has a full queue" },
	{ NONE, 38, "l2t_stalls_wrightback", CYCLES, "Level 2 waits for a write-back" },
	{ NONE, 39, "l2t_stalls_mem", CYCLES, "Level 2 waits for memory" },
	{ NONE, 40, "l2t_stalls_fill", CYCLES, "Level 2 waits for a fill" },
	{ NONE, 41, "l2t_hitq", EVENTS, "Level 2 requests put in the hit queue" },
	{ NONE, 42, "l2t_hitq_full", CYCLES, "Level 2 has a full hit queue" },
	{ NONE, 43, "l2t_stalls_read_data", CYCLES, "Level 2 waits for data to be read" },
	{ 71, 62, "core_memory_writes", EVENTS, "Memory writes by the whole core" },
	{ 72, 63, "l2t_memory_writes", EVENTS, "Memory writes by the level 2 cache" },
	{ 73, 64, "ptb_memory_writes", EVENTS, "Memory writes by the binner" },
	{ 74, 65, "tlb_memory_writes", EVENTS, "Memory writes by the tile buffer" },
	{ 75, 66, "core_memory_reads", EVENTS, "Memory reads by the whole core" },
	{ 76, 67, "l2t_memory_reads", EVENTS, "Memory reads by the level 2 cache" },
	{ 77, 68, "ptb_memory_reads", EVENTS, "Memory reads by the binner" },
	{ 78, 69, "pse_memory_reads", EVENTS, "Memory reads by primitive set-up" },
	{ 79, 70, "tlb_memory_reads", EVENTS, "Memory reads by the tile buffer" },
	{ 80, NONE, "gmp_memory_reads", EVENTS, "Memory reads by memory protection" },
	{ 81, 71, "ptb_memory_words_writes", "words", "Words that the binner wrote" },
	{ 82, 72, "tlb_memory_words_writes", "words", "Words that the tile buffer wrote" },
	{ 83, 73, "pse_memory_words_reads", "words", "Words that primitive set-up read" },
	{ 84, 74, "tlb_memory_words_reads", "words", "Words that the tile buffer read" },
	{ NONE, 75, "axi_read_trans", EVENTS, "Reads on the bus" },
	{ NONE, 76, "axi_write_trans", EVENTS, "Writes on the bus" },
	{ NONE, 77, "axi_read_wait_cycles", CYCLES, "Time that reads spent on the bus, summed" },
	{ NONE, 78, "axi_write_wait_cycles", CYCLES, "Time that writes spent on the bus, summed" },
	{ NONE, 79, "axi_max_outstanding_reads", EVENTS,
	  "Most reads in flight; a peak, so it does not add up" },
	{ NONE, 80, "axi_max_outstanding_writes", EVENTS,
	  "Most writes in flight; a peak, so it does not add up" },
	{ 36, 50, "axi_writes_seen_watch_0", EVENTS, "Writes that bus watch 0 saw" },
	{ 37, 51, "axi_reads_seen_watch_0", EVENTS, "Reads that bus watch 0 saw" },
	{ 38, 52, "axi_writes_stalled_seen_watch_0", EVENTS,
	  "Held-up writes that bus watch 0 saw" },
	{ 39, 53, "axi_reads_stalled_seen_watch_0", EVENTS, "Held-up reads that bus watch 0 saw" },
	{ 40, 54, "axi_write_bytes_seen_watch_0", "bytes", "Bytes written that bus watch 0 saw" },
	{ 41, 55, "axi_read_bytes_seen_watch_0", "bytes", "Bytes read that bus watch 0 saw" },
	{ 42, 56, "axi_writes_seen_watch_1", EVENTS, "Writes that bus watch 1 saw" },
	{ 43, 57, "axi_reads_seen_watch_1", EVENTS, "Reads that bus watch 1 saw" },
	{ 44, 58, "axi_writes_stalled_seen_watch_1", EVENTS,
	  "Held-up writes that bus watch 1 saw" },
	{ 45, 59, "axi_reads_stalled_seen_watch_1", EVENTS, "Held-up reads that bus watch 1 saw" },
	{ 46, 60, "axi_write_bytes_seen_watch_1", "bytes", "Bytes written that bus watch 1 saw" },
	{ 47, 61, "axi_read_bytes_seen_watch_1", "bytes", "Bytes read that bus watch 1 saw" },
};

/* clang-format on */

/* The first rows count the one clock. */
#define NR_CLOCK_ROWS 8

/* They last as long as @dev is bound. Returns NULL if memory is short. */
struct npu_pmu_event *v3d_make_events(struct device *dev, unsigned int version,
				      unsigned int *nr_events)
{
	u8 every_cycle = version == 42 ? 32 : 0;
	struct npu_pmu_event *events;
	unsigned int i, count = 0;

	events = devm_kcalloc(dev, ARRAY_SIZE(rows), sizeof(*events), GFP_KERNEL);
	if (!events)
		return NULL;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		u8 code = version == 42 ? rows[i].code_42 : rows[i].code_71;

		if (code == NONE)
			continue;
		events[count++] = (struct npu_pmu_event){
			.name = rows[i].name,
			.unit = rows[i].unit,
			.description = rows[i].description,
			.code = code,
			.max_per_cycle = i < NR_CLOCK_ROWS ? 1 : MAX_PER_CYCLE,
			.flags = code == every_cycle ? NPU_PMU_EVENT_FREE_RUNNING : 0,
		};
	}
	*nr_events = count;
	return events;
}
