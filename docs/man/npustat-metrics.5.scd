npustat-metrics(5) "npu-pmu"

; SPDX-License-Identifier: MIT

# NAME

npustat-metrics - formulas for npustat's derived metrics

# SYNOPSIS

${XDG_CONFIG_HOME:-~/.config}/npustat/metrics/\*.metrics

# DESCRIPTION

These files are read after the built-in formulas, in the order of their names, and
before those given with *--metrics*. They are UTF-8, and *#* starts a comment.
Outside comments, a control character other than a tab is an error.

*[*_pattern_...*]*
	What follows is for devices whose driver or name matches one of the shell
	patterns. At the start of a file it is for all.

*[*_pattern_... *+*_event_...*]*
	Only for those that also offer every _event_. With no pattern, the events alone
	decide.

_name_ [*(*_unit_*)*] *=* _formula_ [*"*_description_*"*]
	A metric, which replaces an earlier one of that name. It is not shown if its
	name starts with an underscore.

A formula has numbers, the operators + - \* /, brackets, *min*(a, b, ...),
*max*(a, b, ...) and names. A name is an earlier metric; else *jobs*, *busy_ns*,
*queue_ns*, *wall_ns* or *engines*; else an event. The result is an estimate if any
part is, and unknown if any part is or after a division by 0.

Work that is mostly on the device is memory-bound if *stall_share* is at least
*\_stall_limit*, which starts as 30, and otherwise compute-bound.

*\_peak_macs_per_cycle* and *\_peak_bytes_per_cycle* are the device's peaks, from
which *npustat-report*(1) draws the roofline in its page.

# LIMITS

256 formulas in all, nested 32 deep, in lines of 1,023 bytes and files of 1 MiB.

# EXAMPLE

```
[npusim +macs]
_bytes = read_bytes + write_bytes
weight_share (%) = 100 * weight_bytes / _bytes "Traffic that is weights"
```

# SEE ALSO

*npustat-metrics*(1), *npustat-stat*(1), *npustat-events*(1)
