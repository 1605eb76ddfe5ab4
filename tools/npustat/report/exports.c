// SPDX-License-Identifier: MIT
/* Opens the files for other viewers, and has their writers fill them. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "commands.h"
#include "escape.h"
#include "report.h"
#include "trace/outputs.h"

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int export(const struct report *report, enum export kind, const char *path)
{
	FILE *out = strcmp(path, "-") ? fopen(path, "we") : stdout;
	bool failed;

	if (!out)
		return complain(EXIT_FAILURE, "cannot open %s: %m", path);
	if (kind == EXPORT_PERFETTO)
		perfetto_write(report->recording, out);
	else if (kind == EXPORT_CHROME)
		chrome_write(report->recording, out);
	else if (kind == EXPORT_HTML)
		html_write(report->recording, report->summary, report->metrics, out);
	else
		folded_write(report->recording, report->options->folded_weight, out);

	/* main() checks standard output. */
	if (out == stdout)
		return 0;
	failed = ferror(out);
	if (fclose(out) || failed)
		return complain(EXIT_FAILURE, "cannot write %s: %m", path);
	return 0;
}

int exports_write(const struct report *report)
{
	const char *const *paths = report->options->exports;
	enum export kind;
	int status = 0;

	if (paths[EXPORT_FOLDED] &&
	    !folded_can_weigh(report->recording, report->options->folded_weight))
		return EXIT_USAGE;
	for (kind = 0; kind < NR_EXPORTS; kind++)
		if (paths[kind] && is_same_file(paths[kind], report->path))
			return complain(EXIT_USAGE, "%s is the recording, and would be overwritten",
					paths[kind]);

	about_print_warnings(stderr, report);
	for (kind = 0; !status && kind < NR_EXPORTS; kind++)
		if (paths[kind])
			status = export(report, kind, paths[kind]);
	return status;
}
