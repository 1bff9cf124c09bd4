/* suggest.h - find the known word that is closest to a mistyped word */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <stddef.h>

/* Start with a zeroed struct, then call suggestion_consider for each known word.  The known words must
 * outlive the struct. */
struct suggestion {
    const char *word; /* NULL until a word is close enough */
    size_t distance;
};

void suggestion_consider(struct suggestion *best, const char *typed, const char *known);

/* "did you mean WORD?  ", or an empty string if no word is close enough. */
struct suggestion_text {
    char text[160];
};
struct suggestion_text suggestion_text(const struct suggestion *best);

#endif
