# SPDX-License-Identifier: MIT
"""The virtual machine's hardware and its kernel's command line."""

import os
import re
from pathlib import Path

from .kernels import Kernel

# With a thread per CPU, QEMU can run a stale translation of code that the kernel is patching, and
# the guest dies on an int3. Toggling a static key is enough.
EMULATION = "tcg,thread=single"
# The guest's own, in the network that QEMU makes up by default.
ADDRESS = "10.0.2.15"


def _has_kvm() -> bool:
    # /dev/kvm can exist, and fail, in a virtual machine that has no nested virtualisation.
    flags = re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    return bool(flags) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def machine(kernel: Kernel, count_instructions: bool) -> list[str]:
    """QEMU with the board, its CPUs and its memory."""
    if kernel.cross:
        program, board, cpu = "qemu-system-aarch64", "virt,gic-version=3", "cortex-a76"
    else:
        # The default machine routes interrupts with an ACPI loop that takes a minute under KASAN.
        program, board, cpu = "qemu-system-x86_64", "q35,sata=off,smbus=off", "Nehalem"
    if count_instructions:
        cpus = f"-accel tcg -cpu {cpu} -smp 1 -icount shift=0,sleep=off"
    elif not kernel.cross and _has_kvm():
        cpus = "-accel kvm -cpu host -smp 2"
    else:
        cpus = f"-accel {EMULATION} -cpu {cpu} -smp 2"
    return [program, "-nodefaults", "-no-user-config", "-no-reboot", "-machine", board,
            "-nic", "none", "-m", "2G", *cpus.split()]


def command(kernel: Kernel, initramfs: Path, channels: dict[str, int],
            count_instructions: bool, gpu: bool, forward: tuple[int, int] | None) -> list[str]:
    """channels maps "console", "monitor", "tty" and the names of virtio ports to sockets.

    forward is a port of the host's loopback and the guest's port that it leads to.
    """
    cmdline = [
        "loglevel=5", "printk.devkmsg=on", "log_buf_len=4M", "oops=panic", "panic=-1",
        "mitigations=off", "nokaslr", "cryptomgr.notests", "vt.global_cursor_default=0",
    ]
    if kernel.cross:
        cmdline += ["console=ttyAMA0", "sysrq_always_enabled"]
        # Lets tests use /dev/mem on registers that a driver holds.
        cmdline += ["iomem=relaxed"]
    else:
        cmdline += ["console=ttyS0", "unknown_nmi_panic"]
        # A busy host stalls the guest at will, which these checks would take for broken timers.
        cmdline += ["no_timer_check", "tsc=reliable"]
    if count_instructions:
        # The clock jumps over idle time, so any wait for the host can seem endless.
        cmdline += ["sysctl.kernel.hung_task_timeout_secs=0", "nowatchdog"]
    else:
        cmdline += ["sysctl.kernel.hung_task_panic=1"]

    argv = [
        *machine(kernel, count_instructions),
        "-kernel", str(kernel.image), "-initrd", str(initramfs), "-append", " ".join(cmdline),
        "-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap",
        "-device", "virtio-serial-pci,max_ports=8",
    ]
    if gpu:
        # virgl needs a display with OpenGL, and QEMU's headless one needs a render node.
        argv += ["-device", "virtio-gpu-gl-pci,xres=320,yres=240", "-display", "sdl,gl=on"]
    else:
        argv += ["-display", "none"]
    if forward:
        # With restrict, the guest can reach nothing: it only answers on this port.
        rule = f"tcp:127.0.0.1:{forward[0]}-{ADDRESS}:{forward[1]}"
        argv += ["-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd={rule}",
                 "-device", "virtio-net-pci,netdev=net,romfile="]
    for name, fd in channels.items():
        argv += ["-chardev", f"socket,id={name},fd={fd}"]
        if name == "console":
            argv += ["-serial", "chardev:console"]
        elif name == "monitor":
            argv += ["-mon", "monitor"]
        elif name == "tty":
            argv += ["-device", "virtconsole,chardev=tty"]
        else:
            argv += ["-device", f"virtserialport,chardev={name},name={name}"]
    return argv
