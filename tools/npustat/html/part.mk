# SPDX-License-Identifier: MIT
# The page's fixed parts, as C strings for page.c. Each script may use those before it.
PAGE := tools/npustat/html/page
PAGE_SCRIPTS := $(patsubst %,$(PAGE)/%.js,common tracks timeline summary flame roofline)

$(BUILD)/generated/page.inc: tools/npustat/html/embed $(PAGE)/body.html $(PAGE)/page.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	{ $< page_body $(PAGE)/body.html && $< page_style $(PAGE)/page.css && \
		$< page_script $(PAGE_SCRIPTS); } >$@

NPUSTAT_GENERATED += $(BUILD)/generated/page.inc
