#include "base/ignored.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/text.h"

static bool lies_in(const char *entry, const char *path)
{
    char *outer = realpath(entry, NULL);
    char *inner = realpath(path, NULL);
    bool found = outer && inner && starts_with(inner, outer) && strchr("/", inner[strlen(outer)]);
    free(outer);
    free(inner);
    return found;
}

bool path_is_ignored(word_list ignored, const char *path)
{
    const char *slash = strrchr(path, '/');
    EACH (entry, ignored)
        if (fnmatch(*entry, path, 0) == 0 || (slash && fnmatch(*entry, slash + 1, 0) == 0) ||
            lies_in(*entry, path))
            return true;
    return false;
}

/* `example` starts with the kind, or is a plugin's name.  As with kubectl, an entry may be in any case, in
 * the plural, and followed by the API group.  It may also list several kinds, with commas. */
static bool kind_is_ignored(word_list ignored, const char *example)
{
    size_t size = strcspn(example, " ");
    EACH (entry, ignored) {
        for (const char *kind = *entry; *kind; kind += strcspn(kind, ","), kind += strspn(kind, ", ")) {
            size_t typed = strcspn(kind, ".,");
            if (size && typed >= size && strncasecmp(kind, example, size) == 0 &&
                (typed == size || (typed == size + 1 && kind[size] == 's') ||
                 (typed == size + 2 && starts_with(kind + size, "es"))))
                return true;
        }
    }
    return false;
}

static bool is_vouched_for(const struct note *note, word_list ignored, word_list inputs)
{
    if (note->id == NOTE_UNMODELLED_PLUGIN || note->id == NOTE_UNMODELLED_FIELD ||
        (note->id == NOTE_UNKNOWN_WORKLOAD && *note->example))
        return kind_is_ignored(ignored, note->example);
    const char *quoted =
        note->id == NOTE_UNKNOWN_KIND ? strstr(note->text, "kind ") : NULL; /* its only record of the kind */
    if (quoted && kind_is_ignored(ignored, quoted + strlen("kind ")))
        return true;
    bool all_inputs = inputs.len > 0;
    EACH (input, inputs)
        all_inputs &= path_is_ignored(ignored, *input);
    return all_inputs ||
           (note->id == NOTE_UNREAD_FILE && note->count == 1 && path_is_ignored(ignored, note->example));
}

void ignore_omissions(struct notes *notes, word_list ignored, word_list inputs)
{
    struct notes kept = { 0 };
    EACH (note, *notes) {
        if (ignored.len && note_is_omission(note->id) && is_vouched_for(note, ignored, inputs))
            notes_add(&kept, NOTE_SKIPPED, note->count, note->example, IGNORED_NOTE);
        else
            notes_copy(&kept, note);
    }
    notes_release(notes);
    *notes = kept;
}
