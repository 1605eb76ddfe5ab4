# SPDX-License-Identifier: MIT
$(call program,tests/export/churn,tests/export/churn.c tools/npuload/sim.c,-Itools/npuload,)
