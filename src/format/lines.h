/* lines.h - what the readers of JSON and of YAML share: finding a place in a text, and the kinds of Lists */
#ifndef FORMAT_LINES_H
#define FORMAT_LINES_H

#include "base/mem.h"

enum { LONGEST_KIND = 64 };

size_t count_lines(const char *from, const char *to);

/* The newlines before the first place that has `word` as a whole word; 0 if it is empty or not there. */
size_t lines_before_word(const char *text, size_t size, const char *word);

/* Whether a kind is that of a List; if so, give its items' kind, which is empty for a plain List. */
bool list_item_kind(const char *kind, char item_kind[LONGEST_KIND]);

#endif
