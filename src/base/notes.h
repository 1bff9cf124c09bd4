/* notes.h - counted notes for the user: what podsim did not model, what it guessed and what it skipped
 *
 * Notes with the same text are merged into one.  The list stays sorted, and each note keeps the example that
 * comes first alphabetically, so the list does not depend on the order of the input.  A zeroed list is empty
 * and ready. */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/error.h"
#include "base/vec.h"

/* Most notes use NOTE_WARNING, NOTE_GUESS or NOTE_SKIPPED.  A note that code must recognise later has an
 * identifier of its own, so that its text can be reworded freely.  Append only: trace files store these
 * numbers. */
enum note_id {
    NOTE_WARNING,
    NOTE_GUESS,
    NOTE_SKIPPED,
    NOTE_UNKNOWN_FIELD,        /* a warning that quotes a field's name from the input */
    NOTE_UNKNOWN_KIND,         /* in stored traces: NOTE_UNKNOWN_WORKLOAD without the kind in its example */
    NOTE_UNNEEDED_KIND,        /* skipped objects; the note quotes their kind's name from the input */
    NOTE_FAILED_POD_CREATIONS, /* skipped events, which a metric counts */
    NOTE_MISSING_OBJECT,       /* a warning that something refers to an object that the input lacks */
    NOTE_GUESSED_VOLUME,       /* a guess at where a PVC's volume can be attached */
    /* The warnings below are omissions: see note_is_omission. */
    NOTE_INCOMPLETE_INPUT,  /* part of a log or a table is missing, or was left out */
    NOTE_UNREAD_FILE,       /* a file in a folder could not be read; the example is its path */
    NOTE_UNKNOWN_WORKLOAD,  /* an object of an unknown kind may make pods; the example is "KIND NAME" */
    NOTE_WHAT_IF_MISSED,    /* a what-if or a drain had not been carried out when the run ended */
    NOTE_UNMODELLED_PLUGIN, /* a policy enables a plugin that podsim lacks; the example is its name */
    NOTE_UNMODELLED_FIELD,  /* the answer depends on something that podsim lacks; the example is "WORD NAME",
                               for --ignore WORD */
    NOTE_DESCRIBED_PODS,    /* a guess, not an omission: pods are known only from `kubectl describe nodes` */
    NOTE_UNLISTED_BUDGETS,  /* a guess, not an omission: the input is of a form that lists no budgets */
    NOTE_IDS
};

#define NOTE_KINDS (NOTE_SKIPPED + 1)

struct note {
    enum note_id kind; /* the heading to show it under: NOTE_WARNING, NOTE_GUESS or NOTE_SKIPPED */
    char *text;        /* printed as "3 × TEXT (such as EXAMPLE)" */
    char *example;     /* one of the things counted, or empty */
    int64_t count;
    enum note_id id; /* the identifier that the note was added with */
};

struct notes {
    struct note *at;
    size_t len, cap;
};

void notes_add(struct notes *notes, enum note_id id, int64_t count, const char *example, const char *text);

/* Add 1 to the count of a note whose text is given by a format. */
PRINTF_LIKE(4)
void notes_count(struct notes *notes, enum note_id id, const char *example, const char *format, ...);

/* Count a NOTE_UNMODELLED_FIELD for the object `name`, which --ignore `word` vouches for.  `text` is a
 * plural, a semicolon and the cure. */
void notes_count_unmodelled(struct notes *notes, const char *word, const char *name, const char *text);

void notes_copy(struct notes *into, const struct note *note);
void notes_merge(struct notes *into, const struct notes *from);
void notes_release(struct notes *notes);

/* Whether the note says that part of the question was left out.  A no may then stand, but a yes becomes
 * "cannot tell". */
bool note_is_omission(enum note_id id);

/* Copy the omissions alone. */
void notes_merge_omissions(struct notes *into, const struct notes *from);
bool notes_have_omission(const struct notes *notes);

/* "warning", "guess" or "skipped". */
const char *note_kind_name(enum note_id kind);

#endif
