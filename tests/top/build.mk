# SPDX-License-Identifier: MIT
# npustat with sanitizers, on a library whose source and readers are a stand-in.
STANDIN_WRAPS := module_source npupmu_probe setmntent \
	$(addprefix npupmu_reader_,open close fd read start stop totals job_name)
STANDIN_SOURCES := tests/top/standin.c tests/sanitized/options.c $(NPUSTAT_SOURCES) $(LIB_SOURCES)

$(call program,tests/top/npustat,$(STANDIN_SOURCES), \
	-O1 -Ilib $(NPUSTAT_CFLAGS) $(MNL_CFLAGS) -fsanitize=address -fsanitize=undefined \
	-fno-sanitize-recover=all,$(STANDIN_WRAPS:%=-Xlinker --wrap=%) $(NPUSTAT_LIBS) $(MNL_LIBS))
$(call npustat-parts,tests/top/npustat)
