# SPDX-License-Identifier: MIT
# The built-in formulas, as C initialisers for load.c.
METRIC_FAMILIES := $(sort $(wildcard tools/npustat/metrics/families/*.metrics))

$(BUILD)/generated/families.inc: $(METRIC_FAMILIES) tools/npustat/metrics/families
	@mkdir -p $(@D)
	for file in $(METRIC_FAMILIES); do echo "{ \"$${file##*/}\"," && \
		sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $$file && echo '},' || exit; done >$@

compile-flags: $(BUILD)/generated/families.inc

# $(call embed-metrics,OUTPUT), for each program that has load.c among its sources.
embed-metrics = \
	$(eval $(call objects,$1,tools/npustat/metrics/load.c): $(BUILD)/generated/families.inc)
