#include "input/history/manifest_patches.h"

#include "input/objects/patch.h"

struct patched_object {
    sorted_writes patches;       /* without those of a change */
    const struct write *current; /* NULL while the object does not exist */
    int32_t replicas;            /* the count to which it was scaled after `current`, or -1 */
    bool is_found, lacks_patches;
};

struct patcher {
    struct reader *reader;
    struct trace *trace;
    VEC(struct patched_object) objects;
    struct map index_of; /* by write_identity */
    sorted_writes result;
};

static bool is_manifest_patch(const struct write *write)
{
    return write->source == SOURCE_MANIFEST && write->patch && !(write->flags & WRITE_WHOLE);
}

static struct patched_object *object_of(struct patcher *patcher, const struct write *write)
{
    uint32_t index = map_index(&patcher->index_of, write_identity(write));
    return index == NONE ? NULL : vec_address(patcher->objects, index);
}

static void gather(struct patcher *patcher, const struct write *patch)
{
    if (!object_of(patcher, patch)) {
        map_set_index(&patcher->index_of, write_identity(patch), patcher->objects.len);
        vec_push(patcher->objects, (struct patched_object){ .replicas = -1 });
    }
    struct patched_object *object = object_of(patcher, patch);
    if (!write_is_applied(patch))
        vec_push(object->patches, patch);
}

static void note_missing_object(struct patcher *patcher, const struct write *patch)
{
    history_note(patcher->trace, NOTE_INCOMPLETE_INPUT, patch,
                 "patches are left out, because the input lacks their object; add it to the input");
}

static struct write *with_patches(struct patcher *patcher, const struct patched_object *object,
                                  const sorted_writes *patches)
{
    struct write *patched = write_copy(patcher->trace, object->current);
    EACH (patch, *patches)
        if (!patch_apply(patcher->reader, patched, *patch, patch == patches->at ? object->replicas : -1))
            history_note(patcher->trace, NOTE_INCOMPLETE_INPUT, *patch,
                         "patches are left out, because they would make their object invalid; correct them");
    return patched;
}

/* Add the whole manifest that changes the object as the patches do. */
static void add_manifest(struct patcher *patcher, struct patched_object *object, const sorted_writes *patches,
                         usec time)
{
    const struct write *patched = with_patches(patcher, object, patches);
    struct write *manifest = write_copy(patcher->trace, vec_last(*patches));
    manifest->time = manifest->received = time;
    manifest->flags = WRITE_WHOLE;
    manifest->patch = 0;
    manifest->owner_kind = patched->owner_kind;
    manifest->owner_name = patched->owner_name;
    manifest->labels = patched->labels;
    manifest->annotations = patched->annotations;
    manifest->body = patched->body;
    manifest->pod_labels = patched->pod_labels;
    manifest->pod_annotations = patched->pod_annotations;
    manifest->pod_spec = patched->pod_spec;
    manifest->node = patched->node;
    manifest->revision = patched->revision;
    manifest->duration = patched->duration;
    vec_push(patcher->result, manifest);
    object->current = manifest;
    object->replicas = -1;
}

static void patch_live_objects(struct patcher *patcher, usec time)
{
    EACH (object, patcher->objects)
        if (object->current && object->lacks_patches && object->patches.len)
            add_manifest(patcher, object, &object->patches, time);
}

/* A manifest that has no position in the input was added by a question, on top of the patches. */
static void take_version(struct patcher *patcher, struct patched_object *object, const struct write *version)
{
    bool is_manifest = version->source == SOURCE_MANIFEST;
    bool is_later = is_manifest && (write_is_applied(version) || !version->id);
    object->current = version;
    object->replicas = -1;
    object->is_found = true;
    object->lacks_patches =
        !is_manifest && (patcher->trace->starts_at_snapshot || kind_is_workload(version->kind));
    if (!object->lacks_patches && !is_later)
        object->current = with_patches(patcher, object, &object->patches);
    vec_push(patcher->result, object->current);
}

static void take(struct patcher *patcher, const struct write *write)
{
    struct patched_object *object = object_of(patcher, write);
    if (!object) {
        vec_push(patcher->result, write);
    } else if (is_manifest_patch(write)) {
        if (write_is_applied(write) && object->current)
            add_manifest(patcher, object, &(sorted_writes){ .at = &write, .len = 1 }, write->time);
        else if (write_is_applied(write))
            note_missing_object(patcher, write);
    } else if ((write->flags & WRITE_WHOLE) && !(write->flags & WRITE_GONE)) {
        take_version(patcher, object, write);
    } else {
        vec_push(patcher->result, write);
        object->replicas = write->verb == VERB_SCALE ? write->replicas : object->replicas;
        object->current = write->verb == VERB_DELETE || (write->flags & WRITE_GONE) ? NULL : object->current;
    }
}

void history_apply_manifest_patches(struct reader *reader, sorted_writes *sorted)
{
    struct trace *trace = reader->trace;
    struct patcher patcher = { .reader = reader, .trace = trace };
    EACH (entry, *sorted)
        if (is_manifest_patch(*entry))
            gather(&patcher, *entry);
    if (patcher.objects.len == 0)
        return;

    usec recording_ends = trace->log_events ? trace->log_to - trace->log_from : trace->snapshot;
    size_t next = 0;
    for (; next < sorted->len; next++) {
        const struct write *write = sorted->at[next];
        if (write->source == SOURCE_MANIFEST && write->time + write_is_applied(write) > recording_ends)
            break;
        take(&patcher, write);
    }
    patch_live_objects(&patcher, recording_ends);
    for (; next < sorted->len; next++)
        take(&patcher, sorted->at[next]);
    vec_release(*sorted);
    *sorted = patcher.result;

    EACH (object, patcher.objects) {
        if (!object->is_found && object->patches.len)
            note_missing_object(&patcher, object->patches.at[0]);
        vec_release(object->patches);
    }
    vec_release(patcher.objects);
    map_release(&patcher.index_of);
}
