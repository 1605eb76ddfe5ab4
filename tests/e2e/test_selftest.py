# SPDX-License-Identifier: MIT
"""npustat doctor --selftest, and npustat's other commands on the registers of real parts."""

import json
import os

from support import Case, run, words

LOAD = "npuload gemm 256 256 4096 --jobs 2"
CHECKS = "coverage", "movement", "sum", "gating", "clock"
PASSED = dict.fromkeys(CHECKS, "ok")
PASSED_WHAT_APPLIES = {**PASSED, "sum": "not_applicable", "gating": "not_applicable"}


class SelftestCase(Case):
    kernels = ("6.12",)

    def selftest(self, device, load=LOAD, status=0):
        done = run(f"npustat doctor --selftest --json --device {device.number} -- "
                   f"{load} --device {device.number}", check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        report = json.loads(done.stdout)
        report["levels"] = {item["check"]: item["level"] for item in report["findings"]}
        return report

    def load_modules(self, *names):
        for name in names:
            run(f"modprobe {name}")
            self.addCleanup(run, f"rmmod {name}")


class AnyDevice(SelftestCase):
    def test_the_report_is_fit_to_send(self):
        root = self.scratch()
        for name, text in [("sys/firmware/devicetree/base/model", "Acme Board\x1b 2\0"),
                           ("proc/sys/kernel/osrelease", "6.12.99-acme\n")]:
            (root / name).parent.mkdir(parents=True)
            (root / name).write_text(text)
        (root / "dev").symlink_to("/dev")
        self.sysctl("kernel.hostname", "secret-host")

        done = run(f"npustat doctor --root {root} --selftest -- sh -c 'echo secret; {LOAD}'",
                   uid=1000)
        self.assertEqual(done.stderr, "secret\n")
        self.assertNotRegex(done.stdout, "secret|npuload")
        for line in [r"kernel +6\.12\.99-acme", r"board +Acme Board\\x1b 2", "device +sim0",
                     "driver +npusim", "source +driver", "counters +4 programmable",
                     "note +sim0: simulated.*", "n/a +sum +not applicable: .*", "ok +clock .*MHz.*",
                     rf" +1 +{2 * 256 * 256 * 4096} +(\d+) +\1  macs", "Result: passed"]:
            self.assertRegex(done.stdout, f"(?m)^{line}$")

    def test_what_cannot_be_tested_is_an_error(self):
        for arguments, message in [("-- true", "true submitted no job"),
                                   (f"-- sh -c '{LOAD}; exit 7'", "sh ended with status 7"),
                                   ("-- /nonexistent", "cannot run /nonexistent"),
                                   ("--device nope -- true", "there is no device 'nope'")]:
            done = run(f"npustat doctor --selftest {arguments}", check=False)
            self.assertEqual((done.returncode, done.stdout), (125, ""))
            self.assertIn(message, done.stderr)

    def test_a_device_without_counters_does_not_pass(self):
        self.load_modules("npu_pmu_observe")
        report = self.selftest(self.device(mode="queues"), status=3)
        self.assertEqual(report["levels"], dict.fromkeys(CHECKS, "not_applicable"))
        self.assertEqual((report["result"], report["counts"]), ("not_applicable", {}))

    def test_an_impossible_clock_fails(self):
        report = self.selftest(self.device(clock_hz=10**10), "npuload spin 2000000000", status=1)
        self.assertEqual((report["result"], report["levels"]["clock"]), ("fail", "fail"))


class RealParts(SelftestCase):
    def setUp(self):
        self.load_modules("npu_pmu_ethosu")

    def stat_of(self, device, options=""):
        return json.loads(run(f"npustat stat --json --device {device.number} {options} -- "
                              f"{LOAD} --device {device.number}").stdout)

    def test_ethos_u_through_the_driver_api(self):
        for part, counters, runs in ("ethos-u65", 4, 3), ("ethos-u85", 8, 2):
            # Or a stalled guest would add idle cycles between the reads of two counters.
            report = self.selftest(self.device(registers=part, quirks="idle_clock_stops"))
            self.assertEqual(report["levels"], PASSED)
            self.assertEqual((report["device"]["counters"], report["runs"], report["jobs"]),
                             (counters, runs, 2 * runs))
            self.assertEqual(report["kernel"], os.uname().release)

    def test_beside_a_stock_driver(self):
        self.load_modules("npu_pmu_observe", "npu_pmu_v3d")
        for part, levels in [("ethos-u65", PASSED), ("v3d-42", PASSED_WHAT_APPLIES),
                             ("v3d-71", PASSED_WHAT_APPLIES)]:
            device = self.device(mode="ring", registers=part, quirks="idle_clock_stops",
                                 clock_hz=100_000_000)
            self.assertEqual(self.selftest(device)["levels"], levels)
            if part.startswith("v3d"):
                metrics = self.stat_of(device)["devices"][0]["metrics"]
                self.assertLessEqual({"l2t_hit_rate", "stall_share"}, set(metrics))
                self.assertNotIn("macs_per_cycle", metrics)

    def test_stat_takes_the_family_from_the_events(self):
        report = self.stat_of(self.device(registers="ethos-u65"), "--passes")
        metrics = report["devices"][0]["metrics"]
        self.assertEqual(report["passes"], 2)
        self.assertEqual(set(metrics), set(words(
            "utilisation mac_utilisation bytes_read bytes_written bandwidth stall_share")))
        # The simulator writes M * N bytes for each gemm.
        self.assertEqual(metrics["bytes_written"]["value"], 2 * 256 * 256)

    def test_many_events_with_long_names_keep_their_columns(self):
        device = self.device(registers="ethos-u85")
        only = f"--device {device.number}"
        names = run(f"npustat events --names {only}").stdout.split()
        self.assertGreater(len(set(names)), 171)
        heading, *rows = [line for line in run(f"npustat events {only}").stdout.splitlines()
                          if not line.startswith("#")]
        unit = heading.index("UNIT")
        self.assertEqual([row[:unit].strip() for row in rows], names)
        self.assertRegex(run("npustat list").stdout, rf"{device.name} .* 8\b")

        text = run(f"npustat stat {only} -e cycles,ext_rd_data_beat_received,sram_read_bytes,"
                   f"ext_read_bytes -- {LOAD} {only}").stderr
        lines = [line for line in text.split("\nOn ")[0].splitlines() if len(line.split()) == 3]
        self.assertEqual({line.rindex(" ") for line in lines},
                         {20 + len("ext_rd_data_beat_received ")})
