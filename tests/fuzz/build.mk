# SPDX-License-Identifier: MIT
# The parsers are instrumented. The rest is linked as it is, to save compiling it.
FUZZ_LIB := $(addprefix lib/,hotplug.c list.c policy.c range_stack.c rights.c rule.c nvtx/text.c) \
	$(patsubst %,lib/kernel/%.c,attrs names netlink ring source) \
	$(patsubst %,lib/sampled/%.c,fdinfo files kfd load power process sensors)
FUZZ_NPUSTAT := $(RECORDING_SOURCES) $(patsubst %,tools/npustat/%.c,policy_file policy_rule words \
	metrics/evaluate metrics/file metrics/formula metrics/verdict metrics/waits output/csv \
	output/json output/utf8 record/objects record/space trace/quote cli/args cli/roots \
	doctor_system suggest export/address export/token export/workload \
	$(addsuffix /options,export record report stat top))
FUZZ_WRAPS := doctor_report fopen getgrnam getpwnam mnl_socket_sendto mnl_socket_setsockopt \
	netlink_ask netlink_open npupmu_devices_list npupmu_events_list open scandir
FUZZ_CFLAGS := -O0 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(call program,tests/fuzz/fuzz,$(wildcard tests/fuzz/*.c) $(FUZZ_LIB) $(FUZZ_NPUSTAT), \
	-Itools/npustat -Ilib $(MNL_CFLAGS) $(FUZZ_CFLAGS), \
	$(FUZZ_WRAPS:%=-Xlinker --wrap=%) $(NPUSTAT_LIBS) $(MNL_LIBS))
$(BUILD)/tests/fuzz/fuzz: $(call objects,lib/$(LIB_SONAME),$(filter-out $(FUZZ_LIB),$(LIB_SOURCES))) \
	$(call objects,bin/npustat,$(filter-out $(FUZZ_NPUSTAT) tools/npustat/main.c,$(NPUSTAT_SOURCES)))

# libFuzzer comes with clang. The other objects keep their compiler.
$(BUILD)/tests/fuzz/fuzz: private override CC := clang-14
$(BUILD)/obj/tests/fuzz/%.o: override CC := clang-14
