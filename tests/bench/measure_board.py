#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""The part of make bench that needs an unmodified driver. docs/performance.md has the method."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder)
                for folder in ("tests/e2e", "tools/vm")]
from board import Accelerator  # noqa: E402
from support import run  # noqa: E402

ROUNDS = 3
FEW, MANY = 100, 600


def per_job(device, measure, under=""):
    """The difference between a long run and a short one, which leaves out the start-up."""
    def least(jobs):
        def once():
            before = measure()
            run(f"{under} {device.load} --jobs {jobs} --cycles 1")
            return measure() - before
        return min(once() for _ in range(ROUNDS))
    return (least(MANY) - least(FEW)) / (MANY - FEW)


@contextlib.contextmanager
def stopped_reader():
    """Its ring fills, and it costs nothing itself."""
    with subprocess.Popen(["npustat", "jobs"], stdout=subprocess.DEVNULL) as reader:
        while "npu_pmu" not in Path(f"/proc/{reader.pid}/maps").read_text():
            time.sleep(0.1)
        os.kill(reader.pid, signal.SIGSTOP)
        yield
        reader.kill()


def main():
    device = Accelerator("ethosu")
    (device.sysfs / "power/control").write_text("on")

    def accesses():
        record = device.record()
        return record["foreign_reads"] + record["foreign_writes"]

    def show(label, value):
        print(f"{label:58} {value:12,.1f}", flush=True)

    show("Register accesses for cycles on the Ethos-U",
         per_job(device, accesses, "perf stat -e npu/cycles/ --"))
    unwatched = per_job(device, time.monotonic_ns)
    with stopped_reader():
        read = per_job(device, time.monotonic_ns)
    run("rmmod npu_pmu_observe")
    plain = per_job(device, time.monotonic_ns)
    show("A job of ethosu on its emulated device, in arm64's", plain)
    show("  the observer, nobody watching", unwatched - plain)
    show("  the observer, with a reader", read - plain)


if __name__ == "__main__":
    main()
