# SPDX-License-Identifier: MIT
SITES_SOURCES := tests/profile/sites.c tools/npuload/sim.c
SITES_DRM_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags libdrm))

$(call program,tests/profile/sites,$(SITES_SOURCES), \
	-Itools/npuload $(SITES_DRM_CFLAGS) -fomit-frame-pointer,-ldrm)
$(call program,tests/profile/sites_fp,$(SITES_SOURCES), \
	-Itools/npuload -DFRAME_POINTERS -fno-omit-frame-pointer)
$(call program,tests/profile/sites_fp32,$(SITES_SOURCES), \
	-Itools/npuload -DFRAME_POINTERS -fno-omit-frame-pointer -m32 -D_FILE_OFFSET_BITS=64)

# The only test programs that are built for another architecture.
.PHONY: cross-test-programs
cross-test-programs: $(BUILD)/tests/profile/sites $(BUILD)/tests/profile/sites_fp
