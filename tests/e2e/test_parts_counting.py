# SPDX-License-Identifier: MIT
"""The Ethos-U and V3D back ends count exactly, whichever way their parts turn out to behave."""

import ctypes
import os
import struct
from pathlib import Path

from parts import COST, ETHOS_QUIRKS, GEMM, V3D_COUNTS, PartCase, ethos_counts
from support import PMUS, npu, run

ETHOS = {"ethos-u55": (4, ethos_counts(beat=8)), "ethos-u65": (4, ethos_counts()),
         "ethos-u85": (8, ethos_counts(near="sram", far="ext"))}
# At this rate a guest may stall for a second before a wrap could have been missed.
V3D = {"mode": "ring", "clock_hz": 100_000_000}
PAST_32_BITS = 2**32 + 1


def numbered_events(part):
    lines = (Path(__file__).parent / f"events/{part}.txt").read_text().splitlines()
    pairs = (line.split() for line in lines if not line.startswith("#"))
    return {name.lower().replace("-", "_"): int(number, 0) for number, name in pairs}


class Ethos(PartCase):
    kernels = ("6.12",)

    def each(self, parts=tuple(ETHOS), **settings):
        for part in parts:
            for mode in "api", "ring":
                for quirks in " ", ETHOS_QUIRKS:
                    device = self.wearing(part, mode=mode, quirks=quirks, **settings)
                    yield self.subTest(f"{part} {mode} {quirks}"), device, *ETHOS[part]
                    device.remove()

    def test_exact_counts(self):
        for case, device, counters, counts in self.each():
            with case:
                fitting = dict(list(counts.items())[:counters])
                self.assertCounts(device, {"cycles": COST["cycles"], **fitting})

    def test_multiplexing(self):
        for case, device, counters, counts in self.each():
            with case:
                self.assertMultiplexes(device, counts, counters, jobs=5)

    def test_channel_filter_is_a_constraint(self):
        counts = ethos_counts()
        weights, inputs = counts["axi1_read_bytes"], counts["axi0_read_bytes"]
        device = self.wearing("ethos-u65")
        self.assertCounts(device, {"axi1_weight_bytes": weights, "axi0_weight_bytes": 0,
                                   "weight_latency_any": weights // 64,
                                   "mac_active": counts["mac_active"]})
        # There are counters for all three, but each needs the filter another way.
        self.assertMultiplexes(device, {"axi1_weight_bytes": weights, "axi0_ifm_bytes": inputs,
                                        "axi0_write_bytes": COST["write_bytes"]}, 1, jobs=5)
        done = run(f"perf stat -e {{{npu('axi1_weight_bytes', 'axi0_ifm_bytes')}}} true",
                   check=False)
        self.assertRegex(done.stderr, "not supported|Invalid argument")

    def test_filter_is_left_alone_beside_the_stock_driver(self):
        events = PMUS / f"npu_dev_{self.wearing('ethos-u65', mode='ring').number}/events"
        self.assertTrue((events / "axi1_read_bytes").exists())
        self.assertFalse((events / "axi1_weight_bytes").exists())

    def test_idle_and_active_make_up_the_clock(self):
        device = self.wearing("ethos-u65", autosuspend_ms=100000, clock_hz=100_000_000)
        events = ",".join(f"npu_dev_{device.number}/{name}/"
                          for name in ("npu_idle", "npu_active", "cycle", "active_cycles"))
        idle, active, clock, cycles = self.stat(
            f"{{{events}}}", f"sh -c 'npuload spin 9000000 --device {device.number}; sleep 0.2'",
            "-a")
        self.assertExact([active, cycles], 9000000, 9000000)
        self.assertGreater(idle.value, 20_000_000)
        # The three are started one after another, with the clock running.
        self.assertAlmostEqual((idle.value + active.value) / clock.value, 1, delta=0.1)


class EthosWraps(PartCase):
    kernels = ("6.12",)

    def check(self, part, **settings):
        # The job's last step has both the overflow and its end.
        device = self.wearing(part, **settings)
        rows = self.count(device, ["cycles", "npu_active"], f"npuload spin {PAST_32_BITS}")
        device.remove()
        return rows

    def test_by_interrupt(self):
        for part, quirks in [("ethos-u55", " "), ("ethos-u55", ETHOS_QUIRKS),
                             ("ethos-u65", "overflow_sets_irq"),
                             ("ethos-u65", "overflow_irq_returns"),
                             ("ethos-u65", "ends_during_ack"),
                             ("ethos-u85", " "), ("ethos-u85", ETHOS_QUIRKS)]:
            with self.subTest(f"{part} {quirks}"):
                self.assertExact(self.check(part, quirks=quirks, clock_hz=10**10),
                                 PAST_32_BITS, PAST_32_BITS)

    def test_overflow_does_not_end_a_job(self):
        device = self.wearing("ethos-u65", quirks=ETHOS_QUIRKS, clock_hz=10**10)
        cycles = 2 * 2**32 + 10**9
        self.assertExact(self.count(device, ["npu_active"], f"npuload spin {cycles}"), cycles)

    def test_by_timer(self):
        for part, quirks in (("ethos-u55", ETHOS_QUIRKS), ("ethos-u65", " "),
                             ("ethos-u85", ETHOS_QUIRKS)):
            with self.subTest(f"{part} {quirks}"):
                self.assertExact(self.check(part, mode="ring", quirks=quirks, clock_hz=5 * 10**9),
                                 PAST_32_BITS, PAST_32_BITS)

    def test_counter_that_stops_at_a_wrap_loses_coverage_and_goes_on(self):
        cycles = 2**32 + 10**9
        for mode in "api", "ring":
            device = self.wearing("ethos-u65", mode=mode, quirks="stops_at_wrap",
                                  clock_hz=5 * 10**9)
            row, = self.count(device, ["npu_active"], f"npuload spin {cycles}", "--no-scale")
            self.assertLess(row.percent, 100)
            self.assertTrue(2**32 < row.value < cycles, row)


class V3d(PartCase):
    kernels = ("6.12",)

    def each(self, **settings):
        for part in "v3d-42", "v3d-71":
            for quirks in " ", "saturates idle_clock_stops":
                device = self.wearing(part, quirks=quirks, **{**V3D, **settings})
                yield self.subTest(f"{part} {quirks}"), device, part
                device.remove()

    def test_exact_counts(self):
        for case, device, _ in self.each():
            with case:
                self.assertCounts(device, V3D_COUNTS, jobs=1)

    def test_multiplexing(self):
        for case, device, part in self.each():
            with case:
                others = [name for name in numbered_events(part) if name not in V3D_COUNTS]
                names = [*V3D_COUNTS, *others[:46]]
                rows = self.count(device, names, GEMM, "--no-scale")
                # perf rounds each share down to a whole per cent.
                self.assertIn(sum(row.percent for row in rows), range(2700 - len(rows), 2701))
                for row, whole in zip(rows, V3D_COUNTS.values()):
                    self.assertTrue(0 < row.value < whole, row)

    def test_counts_go_to_a_context_only_while_it_is_alone(self):
        device = self.wearing("v3d-71", engines=2, **V3D)
        load = f"npuload spin 3000000 --device {device.number}"
        both = self.stat(npu("cycles"), f"sh -c '{load} --engine 1 & {load}; wait'")
        self.assertExact(both, 6000000)

        finish = self.watch(f"npu_dev_{device.number}/active_cycles/")
        neighbour = self.stuck(device, "npuload spin 3000000 --engine 1")
        ours, = self.stat(npu("cycles"), load)
        self.assertEqual((ours.value or 0, ours.percent), (0, 0))
        self.assertExact(finish(), 1500000 + 3000000)
        device.inject("reset")
        neighbour.wait()


class V3dWraps(PartCase):
    kernels = ("6.12",)

    def test_whether_a_counter_wraps_or_saturates(self):
        cycles = 2**32 + 10**8
        for part, quirks in ("v3d-42", " "), ("v3d-42", "saturates"), ("v3d-71", "saturates"):
            with self.subTest(f"{part} {quirks}"):
                device = self.wearing(part, mode="ring", quirks=quirks, clock_hz=3 * 10**9)
                rows = self.count(device, ["compute_active_cycles"], f"npuload spin {cycles}")
                self.assertExact(rows, cycles)


class BesideStockEthos(PartCase):
    kernels = "6.1", "6.12", "7"

    def test_two_processes_get_their_own_cycles(self):
        device = self.wearing("ethos-u65", mode="ring")
        folder = self.scratch()
        loads = {1000003: 60, 3000017: 30}
        runs = [self.spawn(f"perf stat -x; -o {folder}/{cycles} -e npu/cycles/ -- npuload spin "
                           f"{cycles} --jobs {jobs} --depth 3 --device {device.number}")
                for cycles, jobs in loads.items()]
        for process, (cycles, jobs) in zip(runs, loads.items()):
            process.wait()
            self.assertExact(self.rows(folder / str(cycles)), cycles * jobs)

    def test_twelve_events_on_four_counters(self):
        self.assertMultiplexes(self.wearing("ethos-u65", mode="ring"), ethos_counts(), 4, jobs=10)


class EveryEvent(PartCase):
    """Each event selects the number that its part's maker gives it."""

    kernels = ("6.12",)

    def open(self, name, device):
        """perf itself would take too long to start so many times."""
        pmu = int((PMUS / "npu/type").read_text())
        event = int((PMUS / "npu/events" / name).read_text().removeprefix("event="), 0)
        inherit = 1 << 1
        attr = struct.pack("IIQ24xQ16x", pmu, 64, event | device.number << 16, inherit)
        perf_event_open = 298
        fd = ctypes.CDLL(None).syscall(perf_event_open, attr, 0, -1, -1, ctypes.c_ulong(0))
        return os.fdopen(fd, "rb", buffering=0)

    def check(self, part, table, size, counters):
        device = self.wearing(part, mode="ring" if "v3d" in part else "api", quirks="signatures",
                              clock_hz=100_000_000)
        expected = numbered_events(table)
        self.assertEqual(len(expected), size)
        names, found = list(expected), {}
        for first in range(0, len(names), counters):
            files = {name: self.open(name, device) for name in names[first:first + counters]}
            run(f"npuload spin 1000 --device {device.number}")
            for name, file in files.items():
                with file:
                    found[name] = struct.unpack("Q", file.read(8))[0] - 1
        self.assertEqual(found, expected)

    def test_ethos_u65(self):
        self.check("ethos-u65", "ethos-u65", 73, 4)

    def test_ethos_u55(self):
        self.check("ethos-u55", "ethos-u65", 73, 4)

    def test_ethos_u85(self):
        self.check("ethos-u85", "ethos-u85", 170, 8)

    def test_v3d(self):
        self.check("v3d-42", "v3d-42", 87, 27)
        self.check("v3d-71", "v3d-71", 93, 27)
