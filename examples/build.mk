# SPDX-License-Identifier: MIT
$(call client,so,examples/accounts,examples/accounts.c)
$(call client,so,examples/autotune,examples/autotune.c tools/npuload/sim.c,-Itools/npuload)
$(call client,so,examples/follow,examples/follow.c)
$(call client,so,examples/frames,examples/frames.c tools/npuload/sim.c,-Itools/npuload)
$(call client,so,examples/measure,examples/measure.c tools/npuload/sim.c,-Itools/npuload)

$(BUILD)/examples/%: private LDFLAGS += -Wl,-rpath,'$$ORIGIN/../lib'
