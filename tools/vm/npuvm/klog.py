# SPDX-License-Identifier: MIT
"""Recognises a kernel's reports of its own bugs. Used on the host and in the guest."""

import re
from collections.abc import Iterable

_STAMP = r"(\[[^]]*\] ?)*"
_REPORT = re.compile("|".join([
    # Not anywhere in a line: notices about CPU flaws have "WARNING:" in the middle.
    rf"^{_STAMP}(WARNING:|Oops|UBSAN:|ODEBUG:|Kernel panic|unreferenced object)",
    rf"^{_STAMP}(Unable to handle kernel|Internal error:)",
    r"\bBUG(:| at )",
    r"-\[ cut here \]-",
    r"general protection fault",
    r"Call [Tt]race:",
    r"INFO: task .* blocked",
    r"detected (expedited )?stalls?",
    r"kmemleak: .*(new suspected memory leak|disabled)",
]))


def first_report(lines: Iterable[str]) -> int | None:
    """The index of the first line that belongs to a bug, a warning or a checker's report."""
    return next((i for i, line in enumerate(lines) if _REPORT.search(line)), None)
