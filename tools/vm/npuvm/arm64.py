# SPDX-License-Identifier: MIT
"""What an arm64 guest cannot borrow from the host: a compiler and a user space.

Both are unpacked in the kernel's cache entry. The user space is also the compiler's sysroot.
"""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from . import apt
from .host import BUILD, JOBS, REPO, locked, run

TRIPLET = "aarch64-linux-gnu"
TOOL_PREFIX = f"cross/usr/bin/{TRIPLET}-"
# The guest sees this folder as build/.
PROGRAMS = BUILD / "arm64"

COMPILER = (f"gcc-12-{TRIPLET}:amd64", f"cpp-12-{TRIPLET}:amd64", "libgcc-12-dev-arm64-cross",
            "libgcc-s1-arm64-cross")
BINUTILS = "ar as ld nm objcopy objdump readelf strip".split()
USER_SPACE = """
    bash busybox-static coreutils dash findutils grep kmod libc-bin linux-perf mawk mount procps
    python3 sed util-linux libc6-dev libdrm-dev libjson-c-dev libmnl-dev libncurses-dev
    libdw-dev libmicrohttpd-dev libprotobuf-c-dev libzstd-dev
""".split()
# Part of the cache entry's name, so that a change to the lists takes effect.
DIGEST = hashlib.sha256(repr((COMPILER, BINUTILS, USER_SPACE)).encode()).hexdigest()[:12]


def user_space(entry: Path) -> Path:
    return entry / "guest"


def build_programs(entry: Path) -> None:
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    with locked(PROGRAMS / ".lock", "another build for arm64"):
        run("make", "-s", JOBS, "-C", REPO, f"BUILD={PROGRAMS.relative_to(REPO)}",
            f"CROSS_COMPILE={entry}/{TOOL_PREFIX}", f"SYSROOT={user_space(entry)}", "programs",
            "cross-test-programs")


def unpack(archive: apt.Archive, entry: Path) -> None:
    """Complete an entry that has the kernel's headers."""
    _unpack_compiler(archive, entry / "cross")
    # Debian's headers insist on a compiler from PATH, whatever make is told.
    [variables] = entry.glob("usr/src/*/.kernelvariables")
    with variables.open("a") as file:
        file.write("override CROSS_COMPILE := "
                   f"$(realpath $(dir $(lastword $(MAKEFILE_LIST)))../../..)/{TOOL_PREFIX}\n")
    _unpack_user_space(archive, user_space(entry))


def _unpack_compiler(archive: apt.Archive, root: Path) -> None:
    archive.unpack(root, *COMPILER)
    (root / f"usr/bin/{TRIPLET}-gcc").symlink_to(f"{TRIPLET}-gcc-12")
    # make looks for the host's cross binutils in the first place, and gcc in the second.
    (root / f"usr/{TRIPLET}/bin").mkdir()
    for tool in BINUTILS:
        for link in f"usr/bin/{TRIPLET}-{tool}", f"usr/{TRIPLET}/bin/{tool}":
            (root / link).symlink_to(f"/usr/bin/{TRIPLET}-{tool}")


def _unpack_user_space(archive: apt.Archive, root: Path) -> None:
    archive.unpack_closure(root, *USER_SPACE)
    for folder in "bin", "lib", "sbin":
        run("cp", "-al", "--remove-destination", root / folder, root / "usr")
        shutil.rmtree(root / folder)
        (root / folder).symlink_to(f"usr/{folder}")
    # The linker would follow these out of the sysroot.
    for link in root.glob(f"usr/lib/{TRIPLET}/*.so"):
        if link.is_symlink() and link.readlink().is_absolute():
            target = (root / link.readlink().relative_to("/")).resolve()
            link.unlink()
            link.symlink_to(os.path.relpath(target, link.parent))

    # What the packages' scripts would have done. Without bytecode, Python is slow to start.
    (root / "usr/bin/awk").symlink_to("mawk")
    (root / "usr/lib/modules").mkdir()
    [library] = root.glob("usr/lib/python3.*")
    run(sys.executable, "-m", "compileall", "-q", "-j0", "-s", root, "-p", "/", "-x",
        "/(test|lib2to3|distutils|pydoc_data)/", library)
