# SPDX-License-Identifier: MIT
UNIT_CFLAGS := $(SANITIZERS)
UNIT_POLICY := $(addprefix tools/npustat/,cgroups.c escape.c words.c policy_rule.c policy_file.c)

$(call program,tests/unit/ring,tests/unit/ring.c lib/kernel/ring.c lib/kernel/names.c, \
	-Ilib $(UNIT_CFLAGS),-lcmocka)
$(call sanitized-client,tests/unit/library,tests/unit/library.c,,-lcmocka)
$(call sanitized-client,tests/unit/policy_file,tests/unit/policy_file.c $(UNIT_POLICY), \
	-Itools/npustat,-lcmocka)

UNIT_METRICS := $(patsubst %,tools/npustat/metrics/%.c,evaluate file formula verdict waits)
UNIT_STAT := $(patsubst %,tools/npustat/%.c,cgroups escape suggest words metrics/load cli/args \
	cli/catalog cli/caveats output/csv output/json output/units output/utf8 stat/conclude stat/data \
	output/file top/data/memory metrics/json stat/plan stat/series stat/tally stat/text stat/watch_report)
UNIT_STAT_LIBS := -Wl,--wrap=npupmu_devices_get,--wrap=npupmu_events_find $(NPUSTAT_LIBS) -lcmocka

$(call program,tests/unit/metrics,tests/unit/metrics.c lib/count.c $(UNIT_METRICS), \
	-Ilib -Itools/npustat $(UNIT_CFLAGS),-Xlinker --wrap=npupmu_events_find -lcmocka -lm)
$(call program,tests/unit/waits,tests/unit/waits.c tools/npustat/metrics/waits.c, \
	-Ilib -Itools/npustat $(UNIT_CFLAGS),-lcmocka)
$(call sanitized-client,tests/unit/stat_report, \
	tests/unit/stat_report.c $(UNIT_METRICS) $(UNIT_STAT),$(NPUSTAT_CFLAGS),$(UNIT_STAT_LIBS))
$(call embed-metrics,tests/unit/stat_report)
$(call program,tests/unit/rest,tests/unit/rest.c,-Ilib $(UNIT_CFLAGS),-lcmocka)
$(call program,tests/unit/families,tests/unit/families.c lib/count.c $(UNIT_METRICS) \
	$(patsubst %,tools/npustat/%.c,metrics/load escape output/file top/data/memory), \
	-Ilib $(NPUSTAT_CFLAGS) $(UNIT_CFLAGS),-Xlinker --wrap=npupmu_events_find -lcmocka -lm)
$(call embed-metrics,tests/unit/families)
$(call program,tests/unit/selftest,tests/unit/selftest.c lib/count.c \
	tools/npustat/selftest/checks.c,-Ilib -Itools/npustat $(UNIT_CFLAGS),-lcmocka -lm)
