# SPDX-License-Identifier: MIT
"""The back ends give way to their parts' own drivers. A wrong access is a kernel warning."""

import time

from parts import ETHOS_QUIRKS, PartCase
from support import PMUS, kernel_log, npu, observed_number, run, wait_until

CYCLES = 20_000_000
SPIN = f"npuload spin {CYCLES}"
SET_UPS = [
    ("ethos-u65", "ring", ETHOS_QUIRKS, "npu_active"),
    ("ethos-u65", "api", ETHOS_QUIRKS, "npu_active"),
    ("v3d-42", "ring", "saturates", "compute_active_cycles"),
]
OTHER_SET_UPS = [
    ("ethos-u55", "ring", " ", "cycles"),
    ("ethos-u55", "api", " ", "cycles"),
    ("ethos-u85", "ring", " ", "cycles"),
    ("ethos-u85", "api", " ", "npu_active"),
    ("v3d-71", "ring", " ", "cycles"),
]


class Faults(PartCase):
    kernels = ("6.12",)
    set_ups = SET_UPS

    def each(self):
        for part, mode, quirks, event in self.set_ups:
            device = self.wearing(part, mode=mode, quirks=quirks, clock_hz=100_000_000)
            yield self.subTest(f"{part} {mode}"), device, event
            device.remove()

    def through(self, fault, device, event):
        """One job's raw count, with the fault in its third quarter."""
        output = self.scratch() / "stat"
        device.inject("hang")
        load = self.spawn(f"perf stat -x; --no-scale -o {output} -e {npu(event)} -- "
                          f"{SPIN} --device {device.number}")
        device.inject(fault)
        self.assertEqual(load.wait(), 0)
        return self.rows(output)[0]

    def check_outage(self, fault):
        for case, device, event in self.each():
            with case:
                row = self.through(fault, device, event)
                # More than half, so it went on afterwards.
                self.assertTrue(CYCLES // 2 < row.value <= CYCLES * 3 // 4, row)
                self.assertLess(row.percent, 99)

    def test_reset_in_a_job(self):
        self.check_outage("wipe")

    def test_forced_suspend_in_a_job(self):
        self.check_outage("timeout")

    def test_second_user_zeroes_or_disables_the_counters(self):
        for case, device, event in self.each():
            with case:
                for fault in "zero", "disable":
                    row = self.through(fault, device, event)
                    self.assertTrue(CYCLES // 2 < row.value <= CYCLES, (fault, row))
                    self.assertTrue(row.value == CYCLES or row.percent < 100, (fault, row))

    def test_perfmon_has_the_counters_for_its_job(self):
        for case, device, event in self.each():
            with case:
                device.inject("perfmon")
                row, = self.count(device, [event], f"{SPIN} --jobs 2", "--no-scale")
                self.assertTrue(CYCLES // 2 < row.value <= CYCLES, row)
                self.assertLess(row.percent, 90)
                self.assertExact(self.count(device, [event], "npuload spin 12345"), 12345)


class FaultsOnOtherParts(Faults):
    set_ups = OTHER_SET_UPS


class Manners(PartCase):
    kernels = ("6.12",)

    def test_watching_never_keeps_the_device_awake(self):
        for part, mode, quirks, event in SET_UPS:
            device = self.wearing(part, mode=mode, quirks=quirks, clock_hz=100_000_000)
            finish = self.watch(f"npu_dev_{device.number}/{event}/")
            run(f"npuload spin 54321 --device {device.number}")
            wait_until(device.suspended)
            awake_ms = (device.sysfs / "power/runtime_active_time").read_text()
            time.sleep(0.1)
            self.assertExact(finish(), 54321)
            self.assertEqual((device.sysfs / "power/runtime_active_time").read_text(), awake_ms)

    def test_another_part_is_never_written_to(self):
        for part in "ethos-u55", "ethos-u65", "v3d-71":
            logged = self.enterContext(kernel_log())
            device = self.wearing(part, mode="ring", quirks="wrong_id")
            row, = self.count(device, ["cycles"], SPIN)
            self.assertEqual((row.value or 0, row.percent), (0, 0))
            self.assertIn("is not the part that it is described as", logged())

    def test_patched_driver_is_not_observed_as_well(self):
        device = self.wearing("ethos-u65", mode="patched")
        for _ in "loaded before", "loaded after":
            paths = [file.read_text() for file in PMUS.glob("npu_dev_*/device_path")]
            self.assertEqual(sum(device.sysfs.name in path for path in paths), 1)
            rows = self.stat(npu("jobs", "cycles"), f"npuload spin 99 --device {device.number}")
            self.assertExact(rows, 1, 99)
            run("rmmod npu_pmu_observe")
            run("modprobe npu_pmu_observe")

    def test_back_ends_are_not_loaded_unasked(self):
        for module in "coresight", "ethosu", "v3d":
            self.assertEqual(run(f"modinfo -F alias npu_pmu_{module}").stdout, "")


class Joining(PartCase):
    def test_bank_joins_in_any_order_of_loading(self):
        device = self.device(mode="ring", registers="ethos-u65")
        for order in ["observe", "ethosu"], ["ethosu", "observe"]:
            for module in order:
                run(f"modprobe npu_pmu_{module}")
            device.number = observed_number(device.sysfs)
            self.assertExact(self.count(device, ["cycles"], "npuload spin 777"), 777)

            # With a watched job on the engine.
            finish = self.watch(npu("cycles", dev=device.number), "-a --no-scale")
            load = self.stuck(device, SPIN)
            for module in order:
                run(f"rmmod npu_pmu_{module}")
            self.assertLessEqual(finish()[0].value or 0, CYCLES // 2)
            device.inject("reset")
            load.wait()
