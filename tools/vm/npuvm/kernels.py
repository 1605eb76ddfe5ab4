# SPDX-License-Identifier: MIT
"""The kernels that the bench can boot. To add one, add a line to KERNELS."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import apt, arm64, board, source
from .host import cached, say


@dataclass(frozen=True)
class Kernel:
    """A kernel, its modules and its headers, under root as Debian's packages lay them out."""

    name: str
    root: Path
    # Whether root also holds the compiler to use, the host's being too old. On x86, perf too.
    own_tools: bool
    # Whether it is for arm64. Then root also holds a cross compiler and a user space.
    cross: bool

    @property
    def modules(self) -> Path:
        return next(self.root.glob("lib/modules/*"))

    @property
    def release(self) -> str:
        return self.modules.name

    @property
    def image(self) -> Path:
        in_boot = self.root / f"boot/vmlinuz-{self.release}"
        return in_boot if in_boot.exists() else self.modules / "vmlinuz"

    @property
    def headers(self) -> Path:
        return self.root / f"usr/src/linux-headers-{self.release}"


@dataclass(frozen=True)
class Recipe:
    prepare: Callable[[], Path]
    own_tools: bool = False
    cross: bool = False
    # Whether only the tests that name this kernel run on it.
    opt_in: bool = False


def _unpack_kernel(archive: apt.Archive, root: Path, flavour: str) -> None:
    [image] = archive.depends(f"linux-image-{flavour}", "linux-image-")
    [headers] = archive.depends(f"linux-headers-{flavour}", "linux-headers-")
    [kbuild] = archive.depends(headers, "linux-kbuild-")
    archive.unpack(root, image, headers, *archive.depends(headers, "linux-headers-"),
                   f"{kbuild}:amd64")
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    _relocate_headers(root)


def _bookworm(name: str, flavour: str) -> Path:
    def fetch(root: Path) -> None:
        say(f"fetching kernel {name}")
        with apt.archive(root, *apt.BOOKWORM) as archive:
            _unpack_kernel(archive, root, flavour)

    return cached(f"linux-{name}", fetch)


def _bookworm_arm64(name: str, flavour: str) -> Path:
    def fetch(root: Path) -> None:
        say(f"fetching kernel {name}, with a cross compiler and a user space")
        with apt.archive(root, *apt.BOOKWORM, architecture="arm64") as archive:
            _unpack_kernel(archive, root, flavour)
            arm64.unpack(archive, root)

    return cached(f"linux-{name}-{arm64.DIGEST}", fetch)


def _relocate_headers(root: Path) -> None:
    """Make unpacked headers work from wherever they are, not only from /usr/src."""
    for path in root.glob("usr/src/*/*"):
        if path.is_symlink() and path.readlink().is_absolute():
            target = root / path.readlink().relative_to("/")
            path.unlink()
            path.symlink_to(os.path.relpath(target, path.parent))
    for config in root.glob("usr/src/*/.config"):
        makefile = config.with_name("Makefile")
        makefile.write_text("usr-src := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)\n"
                            + makefile.read_text().replace("/usr/src/", "$(usr-src)/"))


def _backport(name: str, release: str) -> Path:
    backports = f"{release}-backports"

    def fetch(root: Path) -> None:
        say(f"fetching kernel {name}, with its compiler and its perf")
        apt.make_root(root)
        with apt.archive(root, release, backports) as archive:
            [image] = archive.depends(f"linux-image-amd64/{backports}", "linux-image-")
            archive.unpack(root, *archive.depends(image, "linux-binary-"),
                           *archive.depends(image, "linux-modules-"))
            archive.unpack_closure(root, f"--target-release={backports}", "linux-headers-amd64",
                                   "linux-perf", "binutils", "gcc", *apt.KBUILD_TOOLS)

    return cached(f"linux-{name}", fetch)


KERNELS = {
    "6.1": Recipe(lambda: _bookworm("6.1", "amd64")),
    "6.12": Recipe(lambda: _bookworm("6.12", "6.12-amd64")),
    "7": Recipe(lambda: _backport("7", "trixie"), own_tools=True),
    "rt": Recipe(lambda: _bookworm("rt", "6.12-rt-amd64"), opt_in=True),
    "arm64": Recipe(lambda: _bookworm_arm64("arm64", "6.12-arm64"), cross=True, opt_in=True),
    board.KERNEL: Recipe(lambda: cached(f"linux-{board.KERNEL}-{board.DIGEST}", board.fetch),
                         own_tools=True, cross=True, opt_in=True),
    "debug": Recipe(source.debug_kernel),
}
DEFAULT = "6.12"


def get(name: str) -> Kernel:
    """The named kernel, fetched or built first if the cache lacks it."""
    recipe = KERNELS[name]
    return Kernel(name, recipe.prepare(), recipe.own_tools, recipe.cross)
