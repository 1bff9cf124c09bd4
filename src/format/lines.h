/* lines.h - helpers that the JSON and YAML readers share: line numbers, and the kinds of Lists */
#ifndef FORMAT_LINES_H
#define FORMAT_LINES_H

#include "base/mem.h"

enum { LONGEST_KIND = 64 };

/* The starts of the lines that `kubectl cluster-info dump` prints around each container's log, and at its
 * end. */
#define CONTAINER_LOG_START "==== START logs for"
#define CONTAINER_LOG_END "==== END logs for"
#define END_OF_DUMP "Cluster info dumped to"

size_t count_lines(const char *from, const char *to);

/* Count the newlines before the first occurrence of `word` as a whole word.  Return 0 if `word` is empty or
 * does not occur. */
size_t lines_before_word(const char *text, size_t size, const char *word);

/* Return whether `kind` is a List, such as NodeList.  If so, set `item_kind` to the kind of its items, which
 * is empty for a plain List. */
bool list_item_kind(const char *kind, char item_kind[LONGEST_KIND]);

#endif
