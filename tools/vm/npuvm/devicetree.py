# SPDX-License-Identifier: MIT
"""Builds the arm64 guest's devicetree: QEMU's own, and the project's nodes."""

import sys
from pathlib import Path

from . import arm64, board
from .host import REPO, BenchError, capture, run
from .kernels import Kernel

# QEMU's tree has no labels.
SOURCE = """#include "qemu.dts"
gic: &{/intc@8000000} { };
#include "%s"
"""
# These take the phandles in a decompiled tree for mistakes, or find the mistakes that we meant.
UNCHECKED = ("clocks_property", "gpios_property", "msi_parent_property", "interrupts_property",
             "unique_unit_address", "avoid_unnecessary_addr_size")


def build(kernel: Kernel, machine: list[str]) -> Path:
    """Return the tree for the machine that this command line of QEMU's describes."""
    folder = arm64.programs(kernel.name) / "dts"
    folder.mkdir(parents=True, exist_ok=True)
    run(*machine, "-display", "none", "-machine", "dumpdtb=qemu.dtb", cwd=folder)
    run("dtc", "-o", "qemu.dts", "qemu.dtb", cwd=folder)
    nodes = "vm-board" if kernel.name == board.KERNEL else "qemu-virt"
    (folder / "guest.dts.in").write_text(SOURCE % (REPO / f"dts/{nodes}.dtsi"))
    [bindings] = kernel.root.glob("usr/src/*/include/dt-bindings")
    run("cpp", "-nostdinc", "-undef", "-D__DTS__", "-x", "assembler-with-cpp",
        "-I", bindings.parent, "-o", "guest.dts", "guest.dts.in", cwd=folder)
    done = capture("dtc", *(f"-Wno-{check}" for check in UNCHECKED), "-o", "guest.dtb",
                   "guest.dts", cwd=folder)
    if done.returncode:
        raise BenchError(f"the devicetree does not build:\n{done.stderr}".rstrip())
    sys.stderr.write(done.stderr)
    return folder / "guest.dtb"
