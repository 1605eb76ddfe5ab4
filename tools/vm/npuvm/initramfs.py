# SPDX-License-Identifier: MIT
"""Packs the guest's first file system: busybox, the boot drivers, its scripts and the job."""

import lzma
import shlex
import stat
from pathlib import Path

from . import arm64
from .host import VM_DIR, run
from .kernels import Kernel

BUSYBOX = "bin/busybox"
BOOT_DRIVERS = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay", "configfs")


def _drivers(kernel: Kernel, index: Path) -> dict[str, bytes]:
    """The modules that guest/init needs, named so that they sort in loading order."""
    listing = run("modprobe", "-C", "/dev/null", "-d", index, "-S", kernel.release,
                  "--show-depends", "-a", *BOOT_DRIVERS)
    paths = dict.fromkeys(Path(line.removeprefix("insmod ").strip())
                          for line in listing.splitlines() if line.startswith("insmod "))
    return {f"{i:02}-{path.name.removesuffix('.xz')}":
            lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
            for i, path in enumerate(paths)}


def _entry(name: str, mode: int, data: bytes = b"") -> bytes:
    """One member of a cpio archive in the "newc" format."""
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
    header = ("070701" + "".join(f"{field:08x}" for field in fields) + name + "\0").encode()
    return b"".join(part + bytes(-len(part) % 4) for part in (header, data))


def pack(kernel: Kernel, index: Path, settings: dict[str, str], command: list[str]) -> bytes:
    """settings become the shell variables, and command the arguments, of the guest's scripts."""
    job = "".join(f"{key}={shlex.quote(value)}\n" for key, value in settings.items())
    job += f"set -- {shlex.join(command)}\n"
    root = arm64.user_space(kernel.root) if kernel.cross else Path("/")
    files = {
        "busybox": (root / BUSYBOX).read_bytes(),
        "job": job.encode(errors="surrogateescape"),
        **{script.name: script.read_bytes() for script in (VM_DIR / "guest").iterdir()},
        **_drivers(kernel, index),
    }
    members = [_entry(name, stat.S_IFREG | 0o755, data) for name, data in files.items()]
    return b"".join(members) + _entry("TRAILER!!!", 0)
