# SPDX-License-Identifier: MIT
"""The driver API, called wrongly or at odd times by tools/vm/module/npuvm_driver.c."""

import errno
import json
import os
import subprocess

from steered import COUNTS_PER_JOB, PARAMETERS, step, steps
from support import Case, kernel_log, npu, observed_number, run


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
        self.assertCounts(steps("end_unsubmitted_job", "job", "end_job"), 1)

    def raw_count(self, script):
        """Of a shell script in which "step NAME..." takes steps."""
        define = f"step() {{ for name; do echo $name > {PARAMETERS}/step; done; }}"
        return self.stat(npu("macs", dev=number()), ["sh", "-ec", f"{define}; {script}"],
                         "--no-scale")[0]

    def test_a_lent_bank_is_left_alone_and_covers_nothing(self):
        step("register")
        step("add_bank")
        for script, covered in (("step lend start_job count end_job take_back job", 1),
                                ("step start_job count lend count take_back count end_job", 2)):
            row = self.raw_count(script)
            self.assertEqual(row.value, covered * COUNTS_PER_JOB)
            self.assertLess(row.percent, 100)
        self.assertCounts(steps("job"), 1)

    def test_a_back_end_that_refuses_is_asked_again(self):
        step("register")
        step("add_bank")
        row = self.raw_count("step refuse start_job count; sleep 0.2; step allow; sleep 0.2; "
                             "step count end_job")
        self.assertEqual(row.value, COUNTS_PER_JOB)
        self.assertLess(row.percent, 90)
        self.assertCounts(steps("job"), 1)

    def test_events_that_disagree_on_a_setting_take_turns(self):
        for key, value in ("rivals", 1), ("nr_events", 2), ("nr_counters", 2):
            (PARAMETERS / key).write_text(str(value))
        step("register")
        step("add_bank")
        events = npu("macs", "ops", dev=number())
        # There are counters for both, yet each job is seen by just one.
        rows = self.stat(events, steps(*["job"] * 10), "--no-scale")
        self.assertEqual(sum(row.value for row in rows), 10 * COUNTS_PER_JOB)
        self.assertTrue(all(row.value for row in rows), rows)
        done = run(f"perf stat -e {{{events}}} true", check=False)
        self.assertRegex(done.stderr, "not supported|Invalid argument")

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
