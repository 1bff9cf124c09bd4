/* notes.h - counted remarks: what was not modelled, what was guessed and what was passed over
 *
 * Notes with equal text are one note.  They stay sorted, and keep the first example in alphabetical order,
 * so that they do not depend on the order of the input.  A zeroed list is empty and ready. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/error.h"
#include "base/vec.h"

/* Append only: trace files store these numbers. */
enum note_kind { NOTE_WARNING, NOTE_GUESS, NOTE_SKIPPED, NOTE_KINDS };

struct note {
    enum note_kind kind;
    char *text;    /* reads well after a count: "pods use device claims, which are not modelled" */
    char *example; /* one of the things counted, or empty */
    int64_t count;
};

struct notes {
    struct note *at;
    size_t len, cap;
};

void notes_add(struct notes *notes, enum note_kind kind, int64_t count, const char *example,
               const char *text);

/* Count one more, with formatted text. */
PRINTF_LIKE(4)
void notes_count(struct notes *notes, enum note_kind kind, const char *example, const char *format, ...);

void notes_merge(struct notes *into, const struct notes *from);
void notes_release(struct notes *notes);

/* "warning", "guess" or "skipped". */
const char *note_kind_name(enum note_kind kind);

#endif
