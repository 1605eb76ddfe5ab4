# SPDX-License-Identifier: MIT
$(call client,a,tests/bench/cost,tests/bench/cost.c tools/npuload/sim.c,-Itools/npuload)

.PHONY: bench
bench:
	@tools/deps bench
	@tests/bench/run $(PARTS)
