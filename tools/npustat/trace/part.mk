# SPDX-License-Identifier: MIT
PROTOC_C ?= protoc-c

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: tools/npustat/trace/%.proto
	@mkdir -p $(@D)
	$(PROTOC_C) -I$(<D) --c_out=$(@D) $<

NPUSTAT_SOURCES += $(BUILD)/generated/perfetto.pb-c.c
NPUSTAT_GENERATED += $(BUILD)/generated/perfetto.pb-c.h
