# SPDX-License-Identifier: MIT
RECORDING_TEST_CFLAGS := -Itools/npustat -Ilib

$(call program,tests/recording/make,tests/recording/make.c $(RECORDING_SOURCES), \
	$(RECORDING_TEST_CFLAGS),-lzstd)
$(call program,tests/recording/dump,tests/recording/dump.c $(RECORDING_SOURCES), \
	$(RECORDING_TEST_CFLAGS),-lzstd)
$(call program,tests/recording/sites32,$(SITES_SOURCES) tests/recording/drm32.c, \
	-m32 -Itools/npuload $(SITES_DRM_CFLAGS) -fomit-frame-pointer)

cross-test-programs: $(BUILD)/tests/recording/dump

$(call program,tests/unit/recording, \
	tests/unit/recording.c tools/npustat/record/ranges.c $(RECORDING_SOURCES), \
	$(RECORDING_TEST_CFLAGS) -O1 $(addprefix -fsanitize=,address undefined) \
	-fno-sanitize-recover=all,-lzstd -lcmocka)
