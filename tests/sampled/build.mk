# SPDX-License-Identifier: MIT
PROBE_SOURCES := tests/sampled/probe.c tests/sampled/module.c $(wildcard lib/sampled/*.c) \
	$(addprefix lib/,devices.c events.c handle.c list.c snapshot.c source.c) \
	$(addprefix lib/kernel/,attrs.c cdev.c netlink.c)

$(call program,tests/sampled/probe,$(PROBE_SOURCES), \
	-Ilib -O0 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all $(MNL_CFLAGS), \
	$(MNL_LIBS))
$(call program,tests/sampled/libnvidia-ml.so.1,tests/sampled/nvml.c,-Ilib -fPIC,-shared)
