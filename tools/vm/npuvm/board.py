# SPDX-License-Identifier: MIT
"""The kernel whose unmodified drivers get emulated devices: Linux 7 for arm64, with Mesa.

Its cache entry is a root with the tools that build its modules. The guest's user space comes from
the same suites, since Debian 12's Mesa is too old for these devices.
"""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import apt, arm64
from .host import run, say

KERNEL = "board"
SUITES = ("trixie", "trixie-backports")
NEWEST = f"--target-release={SUITES[1]}"
HOST_TOOLS = (*apt.KBUILD_TOOLS, f"gcc-14-{arm64.TRIPLET}", "python3")
MESA = """
    mesa-teflon-delegate libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 libgles-dev libegl-dev
""".split()
# Debian does not build the first. The second is for the patch.
BUILT_DRIVERS = ("drivers/accel/rocket", "drivers/accel/ethosu")
DIGEST = hashlib.sha256(repr((arm64.DIGEST, HOST_TOOLS, MESA)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Driver:
    """A module, and the parts of tools/vm/module/board that it binds to."""

    module: str
    parts: tuple[str, ...]


DRIVERS = {
    "ethosu": Driver("ethosu", ("ethos-u65",)),
    "ethosu-u85": Driver("ethosu", ("ethos-u85",)),
    "ethosu-patched": Driver("ethosu_patched", ("ethos-u65",)),
    "ethosu-patched-u85": Driver("ethosu_patched", ("ethos-u85",)),
    "v3d": Driver("v3d", ("v3d-42",)),
    "v3d-7.1": Driver("v3d", ("v3d-71",)),
    "rocket": Driver("rocket", ("rocket0", "rocket1", "rocket2")),
    "panfrost": Driver("panfrost", ("mali",)),
    "etnaviv": Driver("etnaviv", ("vivante",)),
    "lima": Driver("lima", ("utgard",)),
}


def driver_sources(entry: Path) -> Path:
    return entry / "source"


def _unpack_drivers(archive: apt.Archive, entry: Path, package: str) -> None:
    archive.unpack(entry / "deb", package)
    driver_sources(entry).mkdir()
    run("tar", "-xf", entry / f"deb/usr/src/{package}.tar.xz", "-C", driver_sources(entry),
        "--strip-components=3", "--no-same-owner", "--use-compress-program=xz -T0",
        *(f"{package}/{folder}" for folder in BUILT_DRIVERS))
    shutil.rmtree(entry / "deb")


def _unpack_tflite_headers(archive: apt.Archive, include: Path) -> None:
    """Debian has no TensorFlow Lite, but Mesa's source has the headers of its C interface."""
    run("tar", "-xf", archive.upstream_source("mesa", NEWEST), "-C", include,
        "--strip-components=2", "--no-same-owner", "--wildcards", "*/include/tensorflow")


def fetch(entry: Path) -> None:
    say(f"fetching kernel {KERNEL}, with a cross compiler, Mesa and a user space")
    guest = arm64.user_space(entry)
    with apt.archive(entry, *SUITES, architecture="arm64", sources=True) as archive:
        apt.make_root(entry)
        apt.make_root(guest)
        [image] = archive.depends(f"linux-image-arm64/{SUITES[1]}", "linux-image-")
        headers = image.replace("-image-", "-headers-")
        [kbuild] = archive.depends(headers, "linux-kbuild-")
        archive.unpack(entry, headers, *archive.depends(headers, "linux-headers-"),
                       *(archive.depends(image, f"linux-{part}-")[0]
                         for part in ("base", "binary", "modules")))
        series = ".".join(image.removeprefix("linux-image-").split(".")[:2])
        _unpack_drivers(archive, entry, f"linux-source-{series}")
        archive.unpack_closure(guest, NEWEST, *arm64.USER_SPACE, *MESA)
        _unpack_tflite_headers(archive, guest / "usr/include")
    with apt.archive(entry, *SUITES) as archive:
        archive.unpack_closure(entry, NEWEST, kbuild, *HOST_TOOLS)
    arm64.finish_user_space(guest, ("unshare", "-r", "chroot", entry, "python3"), Path("/guest"))

    # The modules are built in that root, but the programs outside it, by Debian 12's compiler.
    with apt.archive(entry, *apt.BOOKWORM, architecture="arm64") as archive:
        arm64.unpack_compiler(archive, entry)
