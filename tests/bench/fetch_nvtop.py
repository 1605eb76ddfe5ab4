#!/usr/bin/python3 -B
# SPDX-License-Identifier: MIT
"""Unpack nvtop, which Debian 12 lacks, with Debian 13's libraries. Prints where."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/vm"))
from npuvm import apt, host  # noqa: E402


def fetch(root):
    with apt.archive(root, "trixie") as archive:
        archive.unpack_closure(root, "nvtop")


def main():
    print(host.cached("nvtop", fetch))
    return 0


if __name__ == "__main__":
    host.main(main)
