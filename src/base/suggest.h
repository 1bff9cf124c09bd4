/* suggest.h - the known word that a mistyped one was probably meant to be */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <stddef.h>

/* Zero it, then consider each known word, which must outlive it. */
struct suggestion {
    const char *word; /* NULL while none is near enough */
    size_t distance;
};

void suggestion_consider(struct suggestion *best, const char *typed, const char *known);

/* "did you mean WORD? ", or nothing. */
struct suggestion_text {
    char text[160];
};
struct suggestion_text suggestion_text(const struct suggestion *best);

#endif
