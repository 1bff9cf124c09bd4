#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"

/* Levenshtein's distance, ignoring letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t size = strlen(b);
    size_t *row = NEW(size_t, size + 1);
    for (size_t j = 0; j <= size; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, 1 + MIN(row[j], row[j - 1]));
        }
    }
    size_t distance = row[size];
    free(row);
    return distance;
}

void suggestion_consider(struct suggestion *best, const char *typed, const char *known)
{
    const char *dot = strrchr(known, '.');
    size_t distance = edit_distance(typed, known);
    if (dot && edit_distance(typed, dot + 1) == 0)
        distance = MIN(distance, 2); /* "qps" for "scheduler.qps" */
    if (distance <= MIN(3, 1 + strlen(known) / 4) && (!best->word || distance < best->distance))
        *best = (struct suggestion){ known, distance };
}

struct suggestion_text suggestion_text(const struct suggestion *best)
{
    struct suggestion_text out = { "" };
    if (best->word)
        snprintf(out.text, sizeof out.text, "did you mean %s? ", best->word);
    return out;
}
