# SPDX-License-Identifier: MIT
# npustat and its library under ASan and UBSan, from the objects that tests/top compiles so.
SANITIZERS := -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all
SANITIZED_LIB := $(call objects,tests/top/npustat,$(LIB_SOURCES))

$(call program,tests/sanitized/npustat,tests/sanitized/options.c,$(SANITIZERS) -pthread, \
	$(NPUSTAT_LIBS) $(MNL_LIBS))
$(BUILD)/tests/sanitized/npustat: $(SANITIZED_LIB) \
	$(call objects,tests/top/npustat,$(NPUSTAT_SOURCES))

# As program, with the sanitizers and that library.
sanitized-client = $(call program,$1,$2,-Ilib $3 $(SANITIZERS),$4 $(MNL_LIBS)) \
	$(eval $(BUILD)/$(strip $1): $(SANITIZED_LIB))
