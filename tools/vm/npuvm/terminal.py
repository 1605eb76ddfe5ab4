# SPDX-License-Identifier: MIT
"""The user's terminal, while the guest borrows it."""

import contextlib
import os
import termios
import tty
from collections.abc import Iterator


def in_foreground() -> bool:
    """Whether standard input is a terminal that we can read without being stopped."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def interactive() -> bool:
    return in_foreground() and os.isatty(1)


def size() -> str:
    """The size as arguments of stty."""
    columns, rows = os.get_terminal_size(1)
    return f"rows {rows or 24} cols {columns or 80}"


@contextlib.contextmanager
def raw() -> Iterator[None]:
    saved = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSADRAIN)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, saved)
