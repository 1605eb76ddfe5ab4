// SPDX-License-Identifier: MIT
/* The files that npustat doctor reads, which --root lets anyone supply. */
#include <stdarg.h>

#include "fuzz.h"
#include "wraps.h"

/* Doctor reads no more of a file than this. */
#define READ_SIZE 127

static struct {
	unsigned int count;
	/* Of the first. */
	enum finding_level level;
} findings;

void __wrap_doctor_report(struct doctor *doctor, enum finding_level level, const char *check,
			  const char *fix, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	assert(*check && *text && !strchr(text, '\n'));
	assert((level == FINDING_OK) == !fix);
	/* A module that is loaded shows that nothing here bars it. */
	assert(level != FINDING_FAIL || !doctor->loaded);
	if (!findings.count++)
		findings.level = level;
}

/* Runs a check, and returns a file that it has read, which lasts until the next call. */
static const char *examine(struct doctor *doctor, void (*check)(struct doctor *), const char *name)
{
	static char contents[READ_SIZE + 1];
	const char *text = strstr(fuzz_files, name);

	findings.count = 0;
	check(doctor);
	text = text ? text + strlen(name) : "";
	snprintf(contents, sizeof(contents), "%.*s", (int)strcspn(text, "@"), text);
	return contents;
}

static void check_kernel(struct doctor *doctor)
{
	static struct pattern release = { .text = "^([1-9][0-9]?)\\.(0|[1-9][0-9]{0,2})[-.\n]" };
	const char *text = examine(doctor, doctor_check_kernel, "@osrelease\n");
	char line[16], *end;
	long version;

	doctor_read_line(doctor, "/osrelease", line, sizeof(line));
	assert(!strncmp(line, text, strlen(line)) && !strchr(line, '\n'));
	assert(strlen(line) == sizeof(line) - 1 || strlen(line) == strcspn(text, "\n"));

	assert(!findings.count == !*text);
	if (doctor->loaded || !matches(&release, text))
		return;
	version = 1000 * strtol(text, &end, 10);
	version += strtol(end + 1, NULL, 10);
	assert((findings.level == FINDING_OK) == (version >= 6001));
}

static void check_signing(struct doctor *doctor)
{
	const char *text = examine(doctor, doctor_check_signing, "@lockdown\n");

	assert(findings.count == 1);
	if (!strcmp(text, "none [integrity] confidentiality\n"))
		assert(doctor->loaded || findings.level == FINDING_FAIL);
	if (strstr(text, "[none]") && !strstr(fuzz_files, "@sig_enforce\nY"))
		assert(findings.level == FINDING_OK);
}

static void check_paranoid(struct doctor *doctor)
{
	static struct pattern allowing = { .text = "^(-[0-9]+|[012])\n" },
			      barring = { .text = "^([3-9]|[1-9][0-9]+)\n" };
	const char *text = examine(doctor, doctor_check_paranoid, "@perf_event_paranoid\n");

	assert(findings.count == 1);
	if (matches(&allowing, text))
		assert(findings.level == FINDING_OK);
	if (matches(&barring, text) || !strpbrk(text, "0123456789"))
		assert(findings.level == FINDING_NOTE);
}

void fuzz_doctor(const uint8_t *data, size_t size)
{
	int loaded;

	fuzz_files = fuzz_text(data, size);
	for (loaded = 0; loaded < 2; loaded++) {
		struct doctor doctor = { .root = FUZZ_ROOT, .loaded = loaded };

		check_kernel(&doctor);
		check_signing(&doctor);
		check_paranoid(&doctor);
	}
	free(fuzz_files);
}
