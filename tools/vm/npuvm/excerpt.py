# SPDX-License-Identifier: MIT
"""The parts of kernel 7's source that the Ethos-U patch and the binding are tested on."""

import gzip
import hashlib
import shutil
from pathlib import Path

from . import apt, kernels
from .host import BenchError, cached, run, say

KERNEL = "7"
SUITES = ("trixie", "trixie-backports")
PARTS = (
    "drivers/accel/ethosu",
    "include/dt-bindings",
    "scripts/checkpatch.pl",
    "scripts/const_structs.checkpatch",
    "scripts/spelling.txt",
)


def tree() -> Path:
    """PARTS, in the very version of the bench's kernel: stable updates move headers about."""
    kernel = kernels.get(KERNEL)
    changelog = kernel.root / "usr/share/doc" / kernel.headers.name / "changelog.Debian.gz"
    with gzip.open(changelog, "rt") as file:
        version = file.readline().split()[1].strip("()")
    digest = hashlib.sha256("\n".join((version, *PARTS)).encode()).hexdigest()[:12]
    package = "linux-source-" + ".".join(kernel.release.split(".")[:2])
    return cached(f"{package}-{digest}", lambda entry: _fetch(entry, package, version))


def _fetch(entry: Path, package: str, version: str) -> None:
    say(f"fetching parts of {package}")
    deb = entry / "deb"
    with apt.archive(entry, *SUITES) as archive:
        try:
            archive.unpack(deb, f"{package}={version}")
        except BenchError as error:
            raise BenchError(f"{error}\nIf Debian has dropped {version}, delete "
                             f"{kernels.get(KERNEL).root} to get a newer kernel.") from None
    run("tar", "-xf", deb / f"usr/src/{package}.tar.xz", "-C", entry, "--strip-components=1",
        "--no-same-owner", "--use-compress-program=xz -T0", "--wildcards",
        *(f"{package}/{part}" for part in PARTS))
    shutil.rmtree(deb)
