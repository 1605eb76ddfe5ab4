# SPDX-License-Identifier: MIT
NPUSTAT_SOURCES := $(wildcard tools/npustat/*.c tools/npustat/*/*.c tools/npustat/top/*/*.c)
RECORDING_SOURCES := $(wildcard tools/npustat/recording/*.c) tools/npustat/top/data/memory.c \
	tools/npustat/escape.c
include tools/npustat/metrics/families.mk

NPUSTAT_CFLAGS := -Itools/npustat -I$(BUILD)/generated -pthread
NPUSTAT_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs json-c ncursesw libzstd libdw \
	libprotobuf-c || echo -ljson-c -lncursesw -lzstd -ldw -lelf -lprotobuf-c) -lm

# A folder's part.mk can add to the variables above, and name in NPUSTAT_GENERATED the files
# that must be made before any of npustat's sources is compiled.
include $(wildcard tools/npustat/*/part.mk)
compile-flags: $(NPUSTAT_GENERATED)

# $(call npustat-parts,OUTPUT), for each program that is made of NPUSTAT_SOURCES.
npustat-parts = $(call embed-metrics,$1) \
	$(eval $(call objects,$1,$(NPUSTAT_SOURCES)): | $(NPUSTAT_GENERATED))

$(call client,a,bin/npustat,$(NPUSTAT_SOURCES),$(NPUSTAT_CFLAGS),$(NPUSTAT_LIBS))
$(call npustat-parts,bin/npustat)
