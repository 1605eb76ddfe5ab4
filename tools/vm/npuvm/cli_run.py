# SPDX-License-Identifier: MIT
"""Build what is stale, boot a guest and run a command in it, as root, in the current directory.

Exits with the command's status, or with 125 if the guest could not be started, crashed, hung,
or logged a kernel bug or warning.
"""

import argparse
import contextlib
import fcntl
import os
import re
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import arm64, board, devicetree, display, initramfs, kernels, klog, modules, qemu, terminal
from .host import BENCH_FAILED, BUILD, JOBS, REPO, VM_DIR, BenchError, capture, locked, run, say
from .session import Outcome, Session

GUEST_LOCK = Path("/tmp/npu-pmu-guest.lock")
DEFAULT_TIMEOUT_S = 1800
LOG_LINES = 400


def _seconds(text: str) -> float:
    if not float(text) >= 0:
        raise argparse.ArgumentTypeError("must be 0 or more")
    return float(text)


def _ports(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,5}):([0-9]{1,5})", text)
    if not found or not all(0 < int(port) < 65536 for port in found.groups()):
        raise argparse.ArgumentTypeError("must be two ports from 1 to 65535, as in 8000:80")
    return int(found[1]), int(found[2])


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/vm/run", description=__doc__, allow_abbrev=False)
    parser.add_argument("--kernel", choices=kernels.KERNELS, help=f"default: {kernels.DEFAULT}")
    parser.add_argument("--driver", choices=board.DRIVERS,
                        help="bind that unmodified driver to an emulated device, with no simulator")
    parser.add_argument("--bare", action="store_true",
                        help="load no modules and make no simulated device")
    parser.add_argument("--gpu", action="store_true",
                        help="add virtio-gpu with virgl, and load its driver and the observer")
    parser.add_argument("--count-instructions", action="store_true",
                        help="one CPU, on which a nanosecond is one instruction")
    parser.add_argument("--coverage", action="store_true",
                        help="use modules that note which of their code runs, for tests/coverage")
    parser.add_argument("--timeout", type=_seconds, metavar="S",
                        help="give up on the command after S seconds; 0 is never "
                        f"(default: {DEFAULT_TIMEOUT_S}, or never on a terminal)")
    parser.add_argument("--forward", type=_ports, metavar="HOST:GUEST",
                        help="lead that port of 127.0.0.1 to that port of the guest")
    parser.add_argument("--lock-fd", type=int, metavar="FD",
                        help=f"share the lock on {GUEST_LOCK} that the caller holds on FD, "
                        "to run beside the caller's other guests")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND...",
                        help="default: a shell")
    args = parser.parse_args()
    if args.command[:1] == ["--"]:
        del args.command[0]
    if args.driver and args.kernel not in (None, board.KERNEL):
        parser.error(f"--driver works only with --kernel {board.KERNEL}")
    args.kernel = args.kernel or (board.KERNEL if args.driver else kernels.DEFAULT)
    if args.gpu and kernels.KERNELS[args.kernel].cross:
        parser.error(f"--gpu does not work with --kernel {args.kernel}")
    if args.coverage and args.kernel != kernels.DEFAULT:
        parser.error(f"--coverage works only with --kernel {kernels.DEFAULT}")
    return args


@contextlib.contextmanager
def _turn(lock_fd: int | None) -> Iterator[None]:
    if lock_fd is None:
        with locked(GUEST_LOCK, "another guest to finish"):
            yield
        return
    try:
        if not os.path.samestat(os.fstat(lock_fd), GUEST_LOCK.stat()):
            raise BenchError(f"--lock-fd {lock_fd} is not {GUEST_LOCK}")
        # Succeeds at once on the descriptor that holds the lock, and waits on any other.
        fcntl.flock(lock_fd, fcntl.LOCK_EX)
    except OSError as error:
        raise BenchError(f"--lock-fd {lock_fd}: {error.strerror}") from None
    yield


def _build_programs(kernel: kernels.Kernel, command: list[str]) -> None:
    if kernel.cross:
        arm64.build_programs(kernel.name, kernel.root)
        return
    # The tests need the kernel's source and a 32-bit libc, which nobody else should wait for.
    testing = any("tests/" in word for word in [f"{Path.cwd().name}/", *command])
    run("make", "-s", JOBS, "-C", REPO, "programs", *(["test-programs"] if testing else []))


def _report(outcome: Outcome) -> int:
    first = klog.first_report(outcome.console)
    if outcome.status is not None and first is None:
        return outcome.status
    start = max(0, len(outcome.console) - LOG_LINES if first is None else first - 20)
    log = BUILD / "console.log"
    log.write_text("".join(f"{line}\n" for line in outcome.console))
    print(*outcome.console[start:start + LOG_LINES], sep="\n", file=sys.stderr)
    say(f"{outcome.failure or 'the kernel logged a bug or a warning'} (console log: {log})")
    return BENCH_FAILED


def main() -> int:
    args = _parse()
    group = "arm64" if kernels.KERNELS[args.kernel].cross else "gpu" if args.gpu else "vm"
    missing = capture(VM_DIR.parent / "deps", "--check", group)
    if missing.returncode:
        raise BenchError(missing.stderr.strip())
    kernel = kernels.get(args.kernel)
    # Building is under the lock too, as a running guest reads the files that it would replace.
    with _turn(args.lock_fd), tempfile.NamedTemporaryFile() as image:
        with locked(BUILD / ".guest.lock", "the build for another guest"):
            _build_programs(kernel, args.command)
            index = modules.index(kernel, modules.build(kernel, args.coverage), args.coverage)

        session = Session(has_nmi=not kernel.cross)
        settings = {
            "token": session.token,
            "kernel": kernel.name,
            "modules": str(index / "lib/modules" / kernel.release),
            "tools_root": str(kernel.root) if kernel.own_tools and not kernel.cross else "",
            "user_space": str(arm64.user_space(kernel.root)) if kernel.cross else "",
            "programs": str(arm64.programs(kernel.name)) if kernel.cross else "",
            "repo": str(REPO),
            "cwd": str(Path.cwd()),
            "bare": "yes" if args.bare else "",
            "board": "yes" if kernel.name == board.KERNEL else "",
            "driver": board.DRIVERS[args.driver].module if args.driver else "",
            "parts": " ".join(board.DRIVERS[args.driver].parts) if args.driver else "",
            "gpu": "yes" if args.gpu else "",
            "address": qemu.ADDRESS if args.forward else "",
            "tty_size": terminal.size() if session.interactive else "",
            "term": os.environ.get("TERM", "dumb") if session.interactive else "dumb",
        }
        image.write(initramfs.pack(kernel, index, settings, args.command or ["bash"]))
        image.flush()
        if args.timeout is None:
            args.timeout = 0 if session.interactive else DEFAULT_TIMEOUT_S
        argv = qemu.command(kernel, Path(image.name), session.channels(), args.count_instructions,
                            args.gpu, args.forward)
        if kernel.cross:
            machine = qemu.machine(kernel, args.count_instructions)
            argv += ["-dtb", str(devicetree.build(kernel, machine))]
        try:
            with contextlib.ExitStack() as stack:
                if args.gpu:
                    argv = stack.enter_context(display.hidden()) + argv
                outcome = session.run(argv, args.timeout)
            return _report(outcome)
        except BrokenPipeError:
            return 128 + signal.SIGPIPE
