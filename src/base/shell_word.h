/* shell_word.h - users' text in a command that is printed to be run */
#ifndef BASE_SHELL_WORD_H
#define BASE_SHELL_WORD_H

#include "base/text.h"

/* Append a space and one word of a shell's command, quoted if need be, and otherwise byte for byte. */
void add_shell_word(struct text *line, const char *word);

#endif
