# SPDX-License-Identifier: MIT
$(call program,bin/npuload,$(wildcard tools/npuload/*.c),-pthread,)
