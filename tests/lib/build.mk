# SPDX-License-Identifier: MIT
LIB_CLIENT := tests/lib/client.c tools/npuload/sim.c

$(call client,so,tests/lib/tuner,tests/lib/tuner.c $(LIB_CLIENT),-Itools/npuload -pthread)
$(call client,a,tests/lib/viewer,tests/lib/viewer.c $(LIB_CLIENT),-Itools/npuload)
$(call client,so,tests/lib/ranges,tests/lib/ranges.c tests/lib/nvtx_client.c tools/npuload/sim.c, \
	-Itools/npuload -pthread,-ldl)
$(BUILD)/tests/lib/ranges: | $(BUILD)/lib/libnpupmu-nvtx.so
$(call client,a,tests/lib/named,tests/lib/named.c tools/npuload/sim.c,-Itools/npuload)
$(call client,a,tests/lib/profiler,tests/lib/profiler.c tests/lib/client.c)

FAKE_NODE := tests/lib/fake_node.c lib/ranges.c lib/range_stack.c lib/kernel/announce.c
FAKE_NODE_CFLAGS := -Ilib -Itests/lib -pthread -fsanitize=address,undefined -fno-sanitize-recover=all
FAKE_NODE_LIBS := -Wl,--wrap=open,--wrap=fstat,--wrap=ioctl,--wrap=clock_gettime -lcmocka -ldl

$(call program,tests/unit/ranges,tests/unit/ranges.c $(FAKE_NODE),$(FAKE_NODE_CFLAGS),$(FAKE_NODE_LIBS))
$(call program,tests/unit/nvtx,tests/unit/nvtx.c tests/lib/nvtx_client.c $(wildcard lib/nvtx/*.c) \
	$(FAKE_NODE),$(FAKE_NODE_CFLAGS),$(FAKE_NODE_LIBS))

$(call client,so,tests/bench/range_cost,tests/bench/range_cost.c)
$(BUILD)/tests/bench/range_cost: private LDFLAGS += -Wl,-rpath,'$$ORIGIN/../../lib'
