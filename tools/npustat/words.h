/* SPDX-License-Identifier: MIT */
/*
 * Words in a line of a file. Blanks part them, and a # in place of one starts a comment.
 * '...', "..." and $'...' quote as in bash, with no expansions. A backslash outside quotes
 * is itself, since systemd puts such as \x2d in the names of cgroups.
 */
#ifndef NPUSTAT_WORDS_H
#define NPUSTAT_WORDS_H

#include <stdio.h>

/*
 * Splits @line in place. @words needs room for one for every two bytes, the NUL
 * included. Returns their number, or -1 with the cause in @why.
 */
int words_split(char *line, char **words, const char **why);

/* Prints @word, quoted if need be, so that it reads back the same here and in bash. */
void word_print(FILE *out, const char *word);

#endif /* NPUSTAT_WORDS_H */
