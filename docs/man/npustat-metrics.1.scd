npustat-metrics(1) "npu-pmu"

; SPDX-License-Identifier: MIT

# NAME

npustat-metrics - check and print the formulas of derived metrics

# SYNOPSIS

*npustat metrics* [_file_...]

# DESCRIPTION

Prints the built-in formulas, the user's, and those in each _file_, in the order in
which they are worked out. At a mistake it names the file, the line and the cause,
and exits with 1. It needs neither a device nor the module.

# SEE ALSO

*npustat*(1), *npustat-metrics*(5), *npustat-stat*(1)
