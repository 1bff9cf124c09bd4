/* wording.h - counts, lists and names in the sentences and commands of advice */
#ifndef ANALYSIS_ADVISE_WORDING_H
#define ANALYSIS_ADVISE_WORDING_H

#include "base/text.h"

struct counted_noun {
    char text[64];
};

/* "1 node" or "1,200 nodes". */
struct counted_noun counted(double count, const char *noun);

/* Append the name at `index` of a list of `count`, as in "a, b and c" or "a, b, c and 2 more". */
void append_listed(struct text *text, const char *name, size_t index, size_t count, size_t most);

/* Whether a shell, and the value of a what-if, take the name as it is. */
bool is_plain_name(const char *name);

#endif
