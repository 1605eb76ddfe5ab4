# SPDX-License-Identifier: MIT
"""Work with the bench's kernels without booting one. Each is fetched or built on first use."""

import argparse
import sys

from . import arm64, excerpt, kernels, modules, source


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/vm/kernel", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("list", help="print the kernels' names")
    actions.add_parser("source", help=f"print the directory of {source.PACKAGE}")
    actions.add_parser("excerpt", help=f"the same for parts of kernel {excerpt.KERNEL}'s source")
    for action, text in {
        "fetch": "only fill the cache",
        "path": "print the directory to build modules against",
        "build-modules": "build the modules in build/kmod/KERNEL",
        "build": "the same, and the programs for another architecture",
        "compile-flags": "print each source of another architecture's programs, with its flags",
        "check-modules": "run sparse and W=1 on the modules, and fail on any warning",
    }.items():
        actions.add_parser(action, help=text).add_argument(
            "kernels", nargs="*", metavar="KERNEL", default=[kernels.DEFAULT],
            help=f"{', '.join(kernels.KERNELS)} or all (default: {kernels.DEFAULT})")
    args = parser.parse_args()
    if "kernels" in args:
        if args.kernels == ["all"]:
            args.kernels = list(kernels.KERNELS)
        for name in args.kernels:
            if name not in kernels.KERNELS:
                parser.error(f"no such kernel: {name}")
    return args


def main() -> int:
    args = _parse()
    if args.action == "list":
        print(*kernels.KERNELS, sep="\n")
        return 0
    if args.action == "source":
        print(source.tree())
        return 0
    if args.action == "excerpt":
        print(excerpt.tree())
        return 0
    status = 0
    for kernel in map(kernels.get, args.kernels):
        if args.action == "path":
            print(kernel.headers)
        elif args.action in ("build", "build-modules"):
            modules.build(kernel)
            if args.action == "build" and kernel.cross:
                arm64.build_programs(kernel.name, kernel.root)
        elif args.action == "compile-flags":
            target = f"--target={arm64.TRIPLET} --sysroot={arm64.user_space(kernel.root)}"
            for line in arm64.make(kernel.name, kernel.root, "compile-flags").splitlines():
                print(line, target)
        elif args.action == "check-modules":
            _, warnings = modules.make(kernel, f"{kernel.name}-check", "C=2", "W=1",
                                       "KCFLAGS=-Werror")
            sys.stderr.write(warnings)
            status |= bool(warnings)
    return status
