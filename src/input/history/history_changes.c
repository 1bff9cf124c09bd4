/* history_changes.c - turns patches into whole objects, and finds each object's state at the log's start
 *
 * A log usually starts on a running cluster.  A snapshot may be taken before, during or after the log, and
 * resource versions tell which.  An object from an earlier snapshot is that object's first version.  An
 * object from a later snapshot is used only if the log never shows the whole object.  It is then rolled back
 * by undoing the log's patches. */
#include "input/history/history_builder.h"
#include "input/objects/patch.h"
#include "model/clients.h"

/* The writes about one object. */
struct object_writes {
    const struct write *oldest, *newest;            /* in snapshots */
    const struct write *first, *first_whole, *last; /* in the log */
    sorted_writes early_patches;                    /* the patches before `first_whole` */
    bool deleted_early, has_bare_patch;

    const struct write *initial; /* its state at the start of the log, or NULL */
    const struct write *current;
    int32_t replicas; /* the count to which it was scaled after `current`, or -1 */
    struct patch_history patches;
    /* A workload's latest versions, whose template is known only from requests: see confirm_template. */
    VEC(struct write *) unconfirmed;
};

struct changes_builder {
    struct reader *reader;
    struct trace *trace;
    VEC(struct object_writes) objects;
    struct map index_of;
    bool with_pods;
    sorted_writes result;
};

static bool is_bare_patch(const struct write *write)
{
    return write->patch && write->verb == VERB_UPDATE && !(write->flags & WRITE_WHOLE);
}

/* Return the entry for the write's object, or NULL if this step leaves the write unchanged. */
static struct object_writes *writes_of(struct changes_builder *builder, const struct write *write)
{
    if (write->source == SOURCE_MANIFEST || !write->name || (write->kind == KIND_POD && !builder->with_pods))
        return NULL;
    uint64_t identity = write_identity(write);
    if (map_index(&builder->index_of, identity) == NONE) {
        map_set_index(&builder->index_of, identity, builder->objects.len);
        vec_push(builder->objects, (struct object_writes){ .replicas = -1 });
    }
    return vec_address(builder->objects, map_index(&builder->index_of, identity));
}

static void gather(struct object_writes *object_writes, const struct write *write)
{
    if (write->source == SOURCE_SNAPSHOT) {
        object_writes->oldest = object_writes->oldest ? object_writes->oldest : write;
        object_writes->newest = write;
        return;
    }
    object_writes->first = object_writes->first ? object_writes->first : write;
    object_writes->last = write;
    object_writes->has_bare_patch |= is_bare_patch(write);
    if (object_writes->first_whole)
        return;
    if (write->flags & WRITE_WHOLE)
        object_writes->first_whole = write;
    else if (is_bare_patch(write))
        vec_push(object_writes->early_patches, write);
    else
        object_writes->deleted_early |= write->verb == VERB_DELETE;
}

static bool are_alike(const struct write *a, const struct write *b)
{
    return a->labels == b->labels && a->body == b->body && a->pod_labels == b->pod_labels &&
           a->pod_spec == b->pod_spec;
}

static bool snapshot_comes_first(const struct object_writes *object_writes)
{
    const struct write *snapshot = object_writes->oldest;
    const struct write *logged = object_writes->first_whole;
    if (!snapshot || !logged)
        return snapshot;
    if (logged->verb == VERB_CREATE)
        return object_writes->deleted_early && snapshot->created + SECOND <= logged->received;
    return !logged->version || snapshot->id < logged->version ||
           (snapshot->id == logged->version && !are_alike(snapshot, logged));
}

static bool snapshot_has_early_patches(struct changes_builder *builder,
                                       const struct object_writes *object_writes)
{
    struct write patched = *object_writes->oldest;
    EACH (patch, object_writes->early_patches)
        patch_apply(builder->reader, &patched, *patch, -1);
    return object_writes->early_patches.len && are_alike(&patched, object_writes->oldest);
}

static struct write *rolled_back(struct changes_builder *builder, const struct object_writes *object_writes,
                                 const struct write *later)
{
    struct write *earlier = write_copy(builder->trace, later);
    if (later->kind != KIND_NODE)
        return earlier;
    if (later->source == SOURCE_LOG)
        patch_undo(builder->reader, earlier, later);
    for (size_t i = object_writes->early_patches.len; i-- > 0;)
        patch_undo(builder->reader, earlier, object_writes->early_patches.at[i]);
    return earlier;
}

static void choose_initial_version(struct changes_builder *builder, struct object_writes *object_writes)
{
    const struct write *logged = object_writes->first_whole;
    if (snapshot_comes_first(object_writes)) {
        object_writes->initial = object_writes->oldest;
        if (object_writes->oldest->kind != KIND_POD && snapshot_has_early_patches(builder, object_writes)) {
            object_writes->initial = rolled_back(builder, object_writes, object_writes->oldest);
            history_note(
                builder->trace, NOTE_GUESS, object_writes->oldest,
                "objects in a snapshot already include the log's patches; podsim can undo only cordons, "
                "temporary taints and labels set by kubectl, so take the snapshot before the log starts");
        }
    } else if (logged && logged->verb != VERB_CREATE && logged->kind == KIND_NODE) {
        struct write *initial = rolled_back(builder, object_writes, logged);
        initial->time = initial->received = object_writes->first->received - 1;
        initial->id = ~logged->id;
        initial->verb = VERB_UPDATE;
        initial->flags = WRITE_WHOLE;
        initial->client = initial->patch = 0;
        object_writes->initial = initial;
    }
    object_writes->current = object_writes->initial;
}

/* Return a copy of `object`, a whole write, with the time and the client of `change`. */
static struct write *made_whole(struct changes_builder *builder, const struct write *change,
                                const struct write *object)
{
    struct write *whole = write_copy(builder->trace, object);
    whole->time = change->time;
    whole->received = change->received;
    whole->id = change->id;
    whole->source = SOURCE_LOG;
    whole->verb = VERB_UPDATE;
    whole->flags = WRITE_WHOLE;
    whole->client = change->client;
    whole->patch = 0;
    if (whole->kind == KIND_POD) { /* the copied status is out of date, so clear it */
        whole->phase = PHASE_UNKNOWN;
        whole->node = whole->nominated = whole->message = whole->reason = 0;
        whole->scheduled = whole->started = whole->finished = whole->deleted = NEVER;
    }
    return whole;
}

static void warn(struct changes_builder *builder, const struct write *write, const char *what,
                 const char *cause_and_fix)
{
    struct catalog *catalog = &builder->trace->catalog;
    bool changes_load = write->kind == KIND_NODE || kind_makes_pods(write->kind);
    notes_count(&builder->trace->history_notes, changes_load ? NOTE_INCOMPLETE_INPUT : NOTE_WARNING,
                catalog_full_name(catalog, write->namespace, write->name).text,
                "%s of objects of kind %s are left out, as %s", what, kind_qualified(write->kind).text,
                cause_and_fix);
}

/* Return the write, completed to a whole object if it needs that.  Return NULL if the write cannot be
 * used. */
static const struct write *completed(struct changes_builder *builder, struct object_writes *object_writes,
                                     const struct write *write)
{
    static const char no_body[] = "they were logged without the object; log them at level RequestResponse";
    if (is_bare_patch(write)) {
        struct write *whole =
            object_writes->current ? made_whole(builder, write, object_writes->current) : NULL;
        if (whole &&
            patch_apply_next(builder->reader, &object_writes->patches, whole, write, object_writes->replicas))
            return whole;
        warn(builder, write, "patches",
             whole ? "they cannot be applied to the object; log them at level RequestResponse"
                   : "the input does not show the object that they patch; add a snapshot to the input");
        return NULL;
    }
    if ((write->flags & WRITE_WHOLE) || write->kind == KIND_POD ||
        (write->verb != VERB_CREATE && write->verb != VERB_UPDATE))
        return write;
    if (write->verb == VERB_CREATE) {
        if (!object_writes->oldest && !object_writes->first_whole)
            warn(builder, write, "creations", no_body);
        return NULL;
    }
    const struct write *current = object_writes->current;
    if (write != object_writes->last || !current || !object_writes->newest ||
        object_writes->newest->id <= current->version) {
        warn(builder, write, "changes", no_body);
        return NULL;
    }
    history_note(builder->trace, NOTE_GUESS, write,
                 "changes were logged without the object, so podsim takes the result from a later snapshot; "
                 "log them at level RequestResponse");
    return made_whole(builder, write, object_writes->newest);
}

static void add_from_snapshot(struct changes_builder *builder, const struct object_writes *object_writes,
                              const struct write *write)
{
    if (write == object_writes->oldest && object_writes->initial &&
        object_writes->initial->source == SOURCE_SNAPSHOT)
        vec_push(builder->result, object_writes->initial);
    else if (!object_writes->first && !are_alike(write, object_writes->oldest))
        history_note(builder->trace, NOTE_GUESS, write,
                     "objects differ between snapshots, and podsim uses the oldest version; give only one "
                     "snapshot, or add the audit log");
    else
        history_note(builder->trace, NOTE_SKIPPED, write,
                     "objects in a snapshot that the rest of the input already shows");
}

/* A request shows a template without the API server's defaults and admission's changes, and a patch shows
 * only part of it.  The workload's own controller then writes the whole object, as it reports its status.
 * That controller never changes the template, so its write is the truth about the versions before it, and not
 * a second rollout. */
static void confirm_template(struct object_writes *object_writes, const struct write *by_controller)
{
    EACH (each, object_writes->unconfirmed) {
        struct write *version = *each;
        version->pod_labels = by_controller->pod_labels;
        version->pod_annotations = by_controller->pod_annotations;
        version->pod_spec = by_controller->pod_spec;
        version->revision = by_controller->revision;
    }
}

/* Return `whole`, a workload's next version, or a copy of it that confirm_template may correct. */
static const struct write *follow_template(struct changes_builder *builder,
                                           struct object_writes *object_writes, const struct write *whole,
                                           bool is_from_request)
{
    bool is_same_workload = whole->verb != VERB_CREATE && object_writes->unconfirmed.len;
    if (is_same_workload && !is_from_request &&
        client_is_controller(catalog_text(&builder->trace->catalog, whole->client)))
        confirm_template(object_writes, whole);
    if (!is_same_workload || !is_from_request || whole->revision != object_writes->current->revision)
        object_writes->unconfirmed.len = 0;
    if (!is_from_request)
        return whole;
    vec_push(object_writes->unconfirmed, write_copy(builder->trace, whole));
    return vec_last(object_writes->unconfirmed);
}

static void add_logged(struct changes_builder *builder, struct object_writes *object_writes,
                       const struct write *write)
{
    if (write == object_writes->first && object_writes->initial &&
        object_writes->initial->source == SOURCE_LOG)
        vec_push(builder->result, object_writes->initial);
    bool is_patch = is_bare_patch(write);
    write = completed(builder, object_writes, write);
    if (!write)
        return;
    /* Only an object that the API server has stored has a creationTimestamp. */
    if (kind_is_workload(write->kind) && (write->flags & WRITE_WHOLE))
        write = follow_template(builder, object_writes, write, is_patch || write->created == NEVER);
    vec_push(builder->result, write);
    if (write->verb == VERB_SCALE && kind_is_workload(write->kind))
        object_writes->replicas = write->replicas;
    if (write->flags & WRITE_WHOLE) {
        object_writes->current = write;
        object_writes->replicas = -1;
    }
    if (object_writes->has_bare_patch && !is_patch && object_writes->current)
        patch_history_add(&object_writes->patches, &builder->trace->catalog, write, object_writes->current,
                          object_writes->replicas);
}

void history_apply_changes(struct reader *reader, sorted_writes *sorted)
{
    struct changes_builder builder = { .reader = reader, .trace = reader->trace };
    EACH (entry, *sorted)
        builder.with_pods |= (*entry)->kind == KIND_POD && is_bare_patch(*entry);
    EACH (entry, *sorted) {
        struct object_writes *object_writes = writes_of(&builder, *entry);
        if (object_writes)
            gather(object_writes, *entry);
    }
    EACH (object_writes, builder.objects) {
        choose_initial_version(&builder, object_writes);
        vec_release(object_writes->early_patches);
    }
    vec_reserve(builder.result, sorted->len);
    EACH (entry, *sorted) {
        struct object_writes *object_writes = writes_of(&builder, *entry);
        if (object_writes && (*entry)->source == SOURCE_LOG)
            add_logged(&builder, object_writes, *entry);
        else if (object_writes && (*entry)->kind != KIND_POD)
            add_from_snapshot(&builder, object_writes, *entry);
        else
            vec_push(builder.result, *entry);
    }
    vec_release(*sorted);
    *sorted = builder.result;
    EACH (object_writes, builder.objects) {
        patch_history_release(&object_writes->patches);
        vec_release(object_writes->unconfirmed);
    }
    vec_release(builder.objects);
    map_release(&builder.index_of);
}
