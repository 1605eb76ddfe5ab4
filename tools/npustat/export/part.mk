# SPDX-License-Identifier: MIT
NPUSTAT_LIBS += $(shell $(PKG_CONFIG) --silence-errors --libs libmicrohttpd || echo -lmicrohttpd)
