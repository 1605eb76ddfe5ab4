#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# probe.sh PROBES.c CC FLAGS...
# Prints a header that defines HAVE_X for each PROBE_X section of PROBES.c that compiles.
# Fails, with the name, if a NEED_X section does not.
set -eu

probes=$1
shift
set -- "$@" -DKBUILD_MODNAME='"probe"' -DKBUILD_BASENAME='"probe"' -fsyntax-only -Wno-error \
	-Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
	-Werror=int-conversion "$probes"

# If even the common part fails, every answer would be a false "no".
"$@"

sed -n 's/^#ifdef NEED_//p' "$probes" | while read -r name; do
	if ! "$@" "-DNEED_$name" 2>/dev/null; then
		echo "npu-pmu needs a kernel that has $name: see $probes" >&2
		exit 1
	fi
done

echo "/* Generated from $(basename "$probes"). */"
sed -n 's/^#ifdef PROBE_//p' "$probes" | while read -r name; do
	if "$@" "-DPROBE_$name" 2>/dev/null; then
		echo "#define HAVE_$name 1"
	fi
done
