# SPDX-License-Identifier: MIT
# Clients of Mesa, for the guest that has its drivers.
ifeq ($(GUEST),board)
$(call program,tests/board/draw,tests/board/draw.c,,-lEGL -lGLESv2)
$(call program,tests/board/infer,tests/board/infer.c,-Wno-unused-parameter \
	-Wno-missing-field-initializers,)
cross-test-programs: $(BUILD)/tests/board/draw $(BUILD)/tests/board/infer
endif
