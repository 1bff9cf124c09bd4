#include "base/notes.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

/* A note can quote the input, so the number of different notes needs a limit.  Notes beyond the limit are
 * counted together under OTHER_NOTES. */
enum { MOST_NOTES = 500 };
#define OTHER_NOTES "other notes are left out, because there are too many different ones to list"
#define OTHER_OMISSIONS "other parts of the input are left out, and are too many to list"

bool note_is_omission(enum note_id id)
{
    return id == NOTE_INCOMPLETE_INPUT || id == NOTE_UNREAD_FILE || id == NOTE_UNKNOWN_WORKLOAD ||
           id == NOTE_UNKNOWN_KIND || id == NOTE_WHAT_IF_MISSED || id == NOTE_UNMODELLED_PLUGIN ||
           id == NOTE_UNMODELLED_FIELD;
}

static enum note_id kind_of(enum note_id id)
{
    switch (id) {
    case NOTE_GUESS:
    case NOTE_GUESSED_VOLUME:
    case NOTE_DESCRIBED_PODS:
    case NOTE_UNLISTED_BUDGETS:
        return NOTE_GUESS;
    case NOTE_SKIPPED:
    case NOTE_UNNEEDED_KIND:
    case NOTE_FAILED_POD_CREATIONS:
        return NOTE_SKIPPED;
    default:
        return NOTE_WARNING;
    }
}

static struct note *find_or_insert(struct notes *notes, enum note_id id, const char *text, bool limited)
{
    enum note_id kind = kind_of(id);
    size_t low = 0;
    for (size_t high = notes->len; low < high;) {
        size_t middle = (low + high) / 2;
        struct note *note = &notes->at[middle];
        int order = kind != note->kind ? COMPARE(kind, note->kind) : strcmp(text, note->text);
        if (order == 0)
            return note;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    if (limited && notes->len >= MOST_NOTES)
        return note_is_omission(id) ? find_or_insert(notes, NOTE_INCOMPLETE_INPUT, OTHER_OMISSIONS, false)
                                    : find_or_insert(notes, kind, OTHER_NOTES, false);
    vec_reserve(*notes, notes->len + 1);
    memmove(notes->at + low + 1, notes->at + low, (notes->len++ - low) * sizeof *notes->at);
    notes->at[low] = (struct note){ kind, mem_string(text), mem_string(""), 0, id };
    return &notes->at[low];
}

void notes_add(struct notes *notes, enum note_id id, int64_t count, const char *example, const char *text)
{
    if (count == 0)
        return;
    struct note *note = find_or_insert(notes, id, text, true);
    note->count += count;
    if (*example && (!*note->example || strcmp(example, note->example) < 0)) {
        free(note->example);
        note->example = mem_string(example);
    }
}

void notes_count(struct notes *notes, enum note_id id, const char *example, const char *format, ...)
{
    char text[512];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    notes_add(notes, id, 1, example, text);
}

void notes_count_unmodelled(struct notes *notes, const char *word, const char *name, const char *text)
{
    struct text example = { 0 };
    text_format(&example, "%s %s", word, name);
    notes_count(notes, NOTE_UNMODELLED_FIELD, text_string(&example), "%s, or give --ignore %s", text, word);
    text_release(&example);
}

void notes_copy(struct notes *into, const struct note *note)
{
    notes_add(into, note->id, note->count, note->example, note->text);
}

void notes_merge(struct notes *into, const struct notes *from)
{
    EACH (note, *from)
        notes_copy(into, note);
}

void notes_merge_omissions(struct notes *into, const struct notes *from)
{
    EACH (note, *from)
        if (note_is_omission(note->id))
            notes_copy(into, note);
}

bool notes_have_omission(const struct notes *notes)
{
    EACH (note, *notes)
        if (note_is_omission(note->id))
            return true;
    return false;
}

void notes_release(struct notes *notes)
{
    EACH (note, *notes) {
        free(note->text);
        free(note->example);
    }
    vec_release(*notes);
}

const char *note_kind_name(enum note_id kind)
{
    static const char *const names[NOTE_KINDS] = { "warning", "guess", "skipped" };
    return names[kind];
}
