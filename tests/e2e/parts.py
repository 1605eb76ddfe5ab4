# SPDX-License-Identifier: MIT
"""The register sets that the simulator wears, and what docs/simulator.md says they count."""

import subprocess

import costs
from support import Case, npu, run

# Behaviours that no source settles, but for those that change what can be counted at all.
ETHOS_QUIRKS = ("clear_reads_zero writes_need_enable overflow_sets_irq overflow_irq_returns "
                "idle_clock_stops ports_clocked_idle carry_between_reads ends_during_ack")

# Bound by memory, and with every count a whole number of 64-byte bursts.
SHAPE = 1024, 1024, 1024
COST = costs.gemm(*SHAPE, tile=16)
GEMM = "npuload gemm 1024 1024 1024 --tile 16"


def ethos_counts(beat=16, near="axi0", far="axi1"):
    """Twelve events that each need a counter. Weights come by the far port."""
    weights, written = COST["weight_bytes"], COST["write_bytes"]
    inputs = COST["read_bytes"] - weights
    return {
        "mac_active": COST["mac_active_cycles"],
        f"{near}_read_bytes": inputs,
        f"{far}_read_bytes": weights,
        f"{near}_write_bytes": written,
        f"{near}_rd_data_beat_received": inputs // beat,
        f"{far}_rd_data_beat_received": weights // beat,
        f"{near}_wr_data_beat_written": written // beat,
        f"{near}_rd_trans_accepted": inputs // 64,
        "npu_active": COST["cycles"],
        "mac_dpu_active": COST["mac_active_cycles"],
        "mac_stalled_by_ib": COST["mem_stall_cycles"],
        f"{near}_rd_tran_req_stalled": COST["mem_stall_cycles"],
    }


V3D_COUNTS = {
    "compute_active_cycles": COST["cycles"],
    "tmu_active_cycles": COST["bus_active_cycles"],
    "tmu_stalled_cycles": COST["mem_stall_cycles"],
    "l2t_total_cache_hit": COST["mac_active_cycles"],
    "l2t_total_cache_miss": COST["bus_bursts"],
    "ptb_primitives_binned": COST["tiles"],
    "axi_write_bytes_seen_watch_0": COST["write_bytes"],
    "axi_read_bytes_seen_watch_0": COST["read_bytes"],
}


class PartCase(Case):
    def load(self, module):
        run(f"modprobe {module}")
        self.addCleanup(run, f"rmmod {module}")

    def wearing(self, registers, **settings):
        """A device with that register set. Its back end stays loaded until the test ends."""
        if not hasattr(self, "loaded"):
            self.loaded = True
            for module in "npu_pmu_observe", "npu_pmu_ethosu", "npu_pmu_v3d":
                self.load(module)
        return self.device(registers=registers, **settings)

    def count(self, device, names, load, options=""):
        return self.stat(npu(*names, dev=device.number), f"{load} --device {device.number}",
                         options)

    def assertCounts(self, device, counts, jobs=3):
        rows = self.count(device, counts, f"{GEMM} --jobs {jobs} --depth 2")
        self.assertExact(rows, *(jobs * value for value in counts.values()))

    def assertMultiplexes(self, device, counts, counters, jobs):
        """Every cycle is seen by just as many events as there are counters."""
        rows = self.count(device, counts, f"{GEMM} --jobs {jobs} --depth 2", "--no-scale")
        shares = [row.value / (jobs * value) for row, value in zip(rows, counts.values())]
        # The device runs on while a counter changes events, and a guest can stall just then.
        self.assertAlmostEqual(sum(shares), counters, delta=0.03 * counters)
        self.assertAlmostEqual(sum(row.percent for row in rows), 100 * counters, delta=len(rows))
        self.assertTrue(all(0 < share < 1 for share in shares), shares)

    def stuck(self, device, load):
        """Starts a load whose job is on the engine, and hangs half-way, when this returns."""
        device.inject("hang")
        process = self.spawn(f"{load} --device {device.number}", stderr=subprocess.DEVNULL)
        self.wait_until_stuck(device)
        return process
