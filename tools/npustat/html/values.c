// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "data.h"
#include "trace/quote.h"

void page_text(FILE *out, const char *text)
{
	char cut[PAGE_MAX_TEXT + sizeof("...")];
	int length = strnlen(text, PAGE_MAX_TEXT);

	/* Not within a character. */
	while (length > PAGE_MAX_TEXT - 3 && (text[length] & 0xc0) == 0x80)
		length--;
	snprintf(cut, sizeof(cut), "%.*s%s", length, text, text[length] ? "..." : "");
	quote_json(out, cut);
}

void page_real(FILE *out, double value)
{
	if (isfinite(value))
		fprintf(out, "%.6g", value);
	else
		fputs("null", out);
}
