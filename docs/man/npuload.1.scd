npuload(1) "npu-pmu"

; SPDX-License-Identifier: MIT

# NAME

npuload - put a known amount of work on a simulated NPU

# SYNOPSIS

*npuload* *gemm* _M_ _N_ _K_ | *spin* _CYCLES_ | *copy* _BYTES_ | *model* [_OPTION_...]

# DESCRIPTION

Submits jobs whose counts are known beforehand to a device of the *npusim*
module, so that a tool's figures can be checked. It cannot load a real device.

A *gemm* job has exactly _M_ times _N_ times _K_ macs, a *spin* job that many
cycles, and a *copy* job reads and writes that many bytes. *model* is a small
image classifier of six named layers, one job each.

*npuload --help* lists the options.

# EXAMPLE

	perf stat -e npu/macs/ -- npuload gemm 256 256 256 --jobs 10

# SEE ALSO

*npustat*(1), *npustat-stat*(1)
