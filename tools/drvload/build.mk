# SPDX-License-Identifier: MIT
# Only for the guest whose drivers it speaks to: it needs that kernel's headers.
ifeq ($(GUEST),board)
$(call program,bin/drvload,$(wildcard tools/drvload/*.c) tools/npuload/number.c, \
	-Itools/npuload -Itools/vm/module/board,)
endif
