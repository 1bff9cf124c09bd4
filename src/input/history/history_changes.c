/* history_changes.c - every change as a whole object, and every object as it stood when the log began
 *
 * A log starts in mid-life, and an inventory may be taken before it, during it or after it.  Resource
 * versions tell which.  One from before is the object's first version.  One from after is used only where the
 * log never shows the object whole, and is rolled back through the log's patches. */
#include "input/history/history_builder.h"
#include "input/objects/patch.h"

/* What the input holds of one object. */
struct story {
    const struct write *oldest, *newest;            /* in inventories */
    const struct write *first, *first_whole, *last; /* in the log */
    sorted_writes early_patches;                    /* before it is first shown whole */
    bool deleted_early;

    const struct write *opening; /* to be put before the rest, or NULL */
    const struct write *current;
    int32_t replicas; /* since it was last scaled, or -1 */
};

struct changing {
    struct reader *reader;
    struct trace *trace;
    VEC(struct story) stories;
    struct map story_of;
    bool with_pods;
    sorted_writes result;
};

static bool is_bare_patch(const struct write *write)
{
    return write->patch && write->verb == VERB_UPDATE && !(write->flags & WRITE_WHOLE);
}

/* NULL for a write that passes through as it is. */
static struct story *story_of(struct changing *changing, const struct write *write)
{
    if (write->source == SOURCE_MANIFEST || !write->name || (write->kind == KIND_POD && !changing->with_pods))
        return NULL;
    uint64_t identity = write_identity(write);
    if (map_index(&changing->story_of, identity) == NONE) {
        map_set_index(&changing->story_of, identity, changing->stories.len);
        vec_push(changing->stories, (struct story){ .replicas = -1 });
    }
    return vec_address(changing->stories, map_index(&changing->story_of, identity));
}

static void gather(struct story *story, const struct write *write)
{
    if (write->source == SOURCE_SNAPSHOT) {
        story->oldest = story->oldest ? story->oldest : write;
        story->newest = write;
        return;
    }
    story->first = story->first ? story->first : write;
    story->last = write;
    if (story->first_whole)
        return;
    if (write->flags & WRITE_WHOLE)
        story->first_whole = write;
    else if (is_bare_patch(write))
        vec_push(story->early_patches, write);
    else
        story->deleted_early |= write->verb == VERB_DELETE;
}

static bool are_alike(const struct write *a, const struct write *b)
{
    return a->labels == b->labels && a->body == b->body && a->pod_labels == b->pod_labels &&
           a->pod_spec == b->pod_spec;
}

static bool inventory_comes_first(const struct story *story)
{
    const struct write *found = story->oldest;
    const struct write *logged = story->first_whole;
    if (!found || !logged)
        return found;
    if (logged->verb == VERB_CREATE)
        return story->deleted_early && found->created + SECOND <= logged->received;
    return !logged->version || found->id < logged->version ||
           (found->id == logged->version && !are_alike(found, logged));
}

static bool has_early_patches_in_it(struct changing *changing, const struct story *story)
{
    struct write patched = *story->oldest;
    EACH (patch, story->early_patches)
        patch_apply(changing->reader, &patched, *patch, -1);
    return story->early_patches.len && are_alike(&patched, story->oldest);
}

static struct write *rolled_back(struct changing *changing, const struct story *story,
                                 const struct write *later)
{
    struct write *earlier = write_copy(changing->trace, later);
    if (later->kind != KIND_NODE)
        return earlier;
    if (later->source == SOURCE_LOG)
        patch_undo(changing->reader, earlier, later);
    for (size_t i = story->early_patches.len; i-- > 0;)
        patch_undo(changing->reader, earlier, story->early_patches.at[i]);
    return earlier;
}

static void open_story(struct changing *changing, struct story *story)
{
    const struct write *logged = story->first_whole;
    if (inventory_comes_first(story)) {
        story->opening = story->oldest;
        if (story->oldest->kind != KIND_POD && has_early_patches_in_it(changing, story)) {
            story->opening = rolled_back(changing, story, story->oldest);
            history_note(changing->trace, NOTE_GUESS, story->oldest,
                         "objects in an inventory already have the log's patches, and only cordons, passing "
                         "taints and "
                         "kubectl's labels are undone; take the inventory before the log");
        }
    } else if (logged && logged->verb != VERB_CREATE && logged->kind == KIND_NODE) {
        struct write *opening = rolled_back(changing, story, logged);
        opening->time = opening->received = story->first->received - 1;
        opening->id = ~logged->id;
        opening->verb = VERB_UPDATE;
        opening->flags = WRITE_WHOLE;
        opening->client = opening->patch = 0;
        story->opening = opening;
    }
    story->current = story->opening;
}

/* The change with the whole object that it leaves. */
static struct write *made_whole(struct changing *changing, const struct write *change,
                                const struct write *object)
{
    struct write *whole = write_copy(changing->trace, object);
    whole->time = change->time;
    whole->received = change->received;
    whole->id = change->id;
    whole->source = SOURCE_LOG;
    whole->verb = VERB_UPDATE;
    whole->flags = WRITE_WHOLE;
    whole->client = change->client;
    whole->patch = 0;
    if (whole->kind == KIND_POD) { /* its status is as old as the object that was patched */
        whole->phase = PHASE_UNKNOWN;
        whole->node = whole->nominated = whole->message = whole->reason = 0;
        whole->scheduled = whole->started = whole->finished = whole->deleted = NEVER;
    }
    return whole;
}

static void warn(struct changing *changing, const struct write *write, const char *what, const char *cure)
{
    struct catalog *catalog = &changing->trace->catalog;
    notes_count(&changing->trace->history_notes, NOTE_WARNING,
                catalog_full_name(catalog, write->namespace, write->name).text,
                "%s of objects of kind %s are left out, as %s", what, kind_qualified(write->kind).text, cure);
}

/* NULL if nothing can be made of it. */
static const struct write *completed(struct changing *changing, const struct story *story,
                                     const struct write *write)
{
    static const char no_body[] = "they were logged without the object; log them at level RequestResponse";
    if (is_bare_patch(write)) {
        struct write *whole = story->current ? made_whole(changing, write, story->current) : NULL;
        if (whole && patch_apply(changing->reader, whole, write, story->replicas))
            return whole;
        warn(changing, write, "patches",
             whole ? "they do not fit the object; log them at level RequestResponse"
                   : "the input does not show the object before them; give an inventory beside the log");
        return NULL;
    }
    if ((write->flags & WRITE_WHOLE) || write->kind == KIND_POD ||
        (write->verb != VERB_CREATE && write->verb != VERB_UPDATE))
        return write;
    if (write->verb == VERB_CREATE) {
        if (!story->oldest && !story->first_whole)
            warn(changing, write, "creations", no_body);
        return NULL;
    }
    const struct write *current = story->current;
    if (write != story->last || !current || !story->newest || story->newest->id <= current->version) {
        warn(changing, write, "changes", no_body);
        return NULL;
    }
    history_note(changing->trace, NOTE_GUESS, write,
                 "changes were logged without the object, and are read from a later inventory");
    return made_whole(changing, write, story->newest);
}

static void add_found(struct changing *changing, const struct story *story, const struct write *write)
{
    if (write == story->oldest && story->opening && story->opening->source == SOURCE_SNAPSHOT)
        vec_push(changing->result, story->opening);
    else if (!story->first && !are_alike(write, story->oldest))
        history_note(changing->trace, NOTE_GUESS, write,
                     "objects differ between inventories, and the oldest counts");
    else
        history_note(changing->trace, NOTE_SKIPPED, write,
                     "objects in an inventory that the other input already shows");
}

static void add_logged(struct changing *changing, struct story *story, const struct write *write)
{
    if (write == story->first && story->opening && story->opening->source == SOURCE_LOG)
        vec_push(changing->result, story->opening);
    write = completed(changing, story, write);
    if (!write)
        return;
    vec_push(changing->result, write);
    if (write->verb == VERB_SCALE && kind_is_workload(write->kind))
        story->replicas = write->replicas;
    if (write->flags & WRITE_WHOLE) {
        story->current = write;
        story->replicas = -1;
    }
}

void history_apply_changes(struct reader *reader, sorted_writes *lines)
{
    struct changing changing = { .reader = reader, .trace = reader->trace };
    EACH (line, *lines)
        changing.with_pods |= (*line)->kind == KIND_POD && is_bare_patch(*line);
    EACH (line, *lines) {
        struct story *story = story_of(&changing, *line);
        if (story)
            gather(story, *line);
    }
    EACH (story, changing.stories) {
        open_story(&changing, story);
        vec_release(story->early_patches);
    }
    vec_reserve(changing.result, lines->len);
    EACH (line, *lines) {
        struct story *story = story_of(&changing, *line);
        if (story && (*line)->source == SOURCE_LOG)
            add_logged(&changing, story, *line);
        else if (story && (*line)->kind != KIND_POD)
            add_found(&changing, story, *line);
        else
            vec_push(changing.result, *line);
    }
    vec_release(*lines);
    *lines = changing.result;
    vec_release(changing.stories);
    map_release(&changing.story_of);
}
