/* notes.h - counted remarks: what was not modelled, what was guessed and what was passed over
 *
 * Notes with equal text are one note.  They stay sorted, and keep the first example in alphabetical order,
 * so that they do not depend on the order of the input.  A zeroed list is empty and ready. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/error.h"
#include "base/vec.h"

/* Most notes need only one of the first three.  A note that code must recognise later has an identifier of
 * its own, so that its text can be reworded freely.  Append only: trace files store these numbers. */
enum note_id {
    NOTE_WARNING,
    NOTE_GUESS,
    NOTE_SKIPPED,
    NOTE_UNKNOWN_FIELD,        /* a warning that quotes a field's name from the input */
    NOTE_UNKNOWN_KIND,         /* a warning that quotes a kind's name from the input */
    NOTE_UNNEEDED_KIND,        /* skipped objects; it quotes their kind's name from the input */
    NOTE_FAILED_POD_CREATIONS, /* skipped events, which a metric counts */
    NOTE_MISSING_OBJECT,       /* a warning that something refers to an object that the input lacks */
    NOTE_GUESSED_VOLUME,       /* a guess at where a claim's volume can be attached */
    NOTE_IDS
};

#define NOTE_KINDS (NOTE_SKIPPED + 1)

struct note {
    enum note_id kind; /* NOTE_WARNING, NOTE_GUESS or NOTE_SKIPPED: how it is shown */
    char *text;        /* reads well after a count: "pods use device claims, which are not modelled" */
    char *example;     /* one of the things counted, or empty */
    int64_t count;
    enum note_id id; /* as it was counted */
};

struct notes {
    struct note *at;
    size_t len, cap;
};

void notes_add(struct notes *notes, enum note_id id, int64_t count, const char *example, const char *text);

/* Count one more, with formatted text. */
PRINTF_LIKE(4)
void notes_count(struct notes *notes, enum note_id id, const char *example, const char *format, ...);

void notes_copy(struct notes *into, const struct note *note);
void notes_merge(struct notes *into, const struct notes *from);
void notes_release(struct notes *notes);

/* "warning", "guess" or "skipped". */
const char *note_kind_name(enum note_id kind);

#endif
