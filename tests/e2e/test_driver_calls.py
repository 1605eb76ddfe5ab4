# SPDX-License-Identifier: MIT
"""The driver API, called wrongly or at odd times by tools/vm/module/npuvm_driver.c."""

import errno
import json
import os
import subprocess
from pathlib import Path

from support import Case, kernel_log, npu, observed_number, run

PARAMETERS = Path("/sys/module/npuvm_driver/parameters")
COUNTS_PER_JOB = 1000


def step(name):
    (PARAMETERS / "step").write_text(name)


def steps(*names):
    """A command that takes them in a process of its own."""
    return ["sh", "-ec", "; ".join(f"echo {name} > {PARAMETERS}/step" for name in names)]


def number():
    return observed_number("/sys/devices/npuvm_driver")


class Steered(Case):
    kernels = "6.12", "debug"

    def setUp(self):
        run("modprobe npuvm_driver")
        self.addCleanup(run, "rmmod npuvm_driver")

    def assertRefused(self, call, code, cause, **parameters):
        with self.subTest(**parameters), kernel_log() as logged:
            before = {key: (PARAMETERS / key).read_text().strip() for key in parameters}
            for key, value in parameters.items():
                (PARAMETERS / key).write_text(str(value))
            try:
                with self.assertRaises(OSError) as raised:
                    step(call)
            finally:
                for key, value in before.items():
                    (PARAMETERS / key).write_text(value)
            self.assertEqual(raised.exception.errno, code)
            self.assertIn(cause, logged())

    def assertCounts(self, command, jobs):
        self.assertExact(self.stat(npu("jobs", "macs", dev=number()), command),
                         jobs, jobs * COUNTS_PER_JOB)

    def test_bad_devices_are_refused(self):
        for code, cause, parameters in (
            (errno.EINVAL, "bad device name", {"name": "a/b"}),
            (errno.EINVAL, "bad device name", {"name": "n" * 64}),
            (errno.EINVAL, "or class", {"class": 3}),
            (errno.EINVAL, "engine 0: bad name", {"engine": "a b"}),
            (errno.EEXIST, "the name sim0 is taken", {"name": "sim0"}),
        ):
            self.assertRefused("register", code, cause, **parameters)
            self.assertEqual(number(), 0)

    def test_a_driver_need_not_check_its_registration(self):
        self.assertRefused("register", errno.EINVAL, "bad device name", name="a/b")
        self.assertRefused("add_bank", errno.ENODEV, "")
        command = steps("job", "captured_job", "end_unsubmitted_job")
        self.assertExact(self.stat(npu("jobs"), command), 0)

    def test_bad_banks_are_refused_and_leave_room_for_a_good_one(self):
        step("register")
        for code, cause, parameters in (
            (errno.EINVAL, "no engines", {"engines": 0}),
            (errno.EINVAL, "no such engine", {"engines": 2}),
            (errno.EINVAL, "no events", {"nr_events": 0}),
            (errno.EINVAL, "an operation is missing", {"can_read": 0}),
            (errno.EINVAL, "no counters", {"nr_counters": 0}),
            (errno.EINVAL, "or too many", {"nr_counters": 33}),
            (errno.EINVAL, "8 to 64 bits", {"width": 7}),
            (errno.EINVAL, "8 to 64 bits", {"width": 65}),
            (errno.EINVAL, "no clock rate", {"max_clock_hz": 0}),
            (errno.EINVAL, "cycle counter", {"event_flags": 1}),
            (errno.EINVAL, "has a bad name", {"event": "Macs"}),
            (errno.EINVAL, "has a bad name", {"event": "jobs"}),
            (errno.EEXIST, "another unit", {"unit": "bytes"}),
            (errno.EEXIST, "listed twice", {"nr_events": 2}),
        ):
            self.assertRefused("add_bank", code, cause, **parameters)
        step("add_bank")
        self.assertRefused("add_bank", errno.EINVAL, "has a bank already")
        self.assertCounts(steps("job", "captured_job"), 2)

    def test_only_a_submitted_job_counts_and_only_once(self):
        step("register")
        step("add_bank")
        self.assertCounts(steps("end_unsubmitted_job", "job", "end_job_again"), 1)

    def test_a_late_bank_counts_for_contexts_that_are_older(self):
        step("register")
        step("job")
        run(steps("job"))
        step("add_bank")

        monitor = self.spawn("npustat --json -d 0.2 -e macs", stdout=subprocess.PIPE)
        monitor.stdout.readline()
        step("job")
        for frame in map(json.loads, monitor.stdout):
            for context in frame["contexts"]:
                if context["pid"] == os.getpid() and context["jobs"]:
                    self.assertEqual((context["jobs"], context["events"]["macs"]["value"]),
                                     (1, COUNTS_PER_JOB))
                    return
        self.fail("npustat ended")
