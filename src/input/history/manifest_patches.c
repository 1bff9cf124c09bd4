#include "input/history/manifest_patches.h"

#include "base/hash.h"
#include "input/objects/patch.h"

/* The patches of one object. */
struct patched_object {
    sorted_writes patches;
    const struct write *snapshot; /* the object as a snapshot shows it, while no manifest has replaced it */
    bool is_found;
};

struct patcher {
    struct reader *reader;
    VEC(struct patched_object) objects;
    struct map index_of; /* by write_identity */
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
        vec_push(patcher->objects, (struct patched_object){ 0 });
    }
    struct patched_object *object = object_of(patcher, patch);
    vec_push(object->patches, patch);
}

static struct write *with_patches(struct patcher *patcher, const struct patched_object *object,
                                  const struct write *version)
{
    struct trace *trace = patcher->reader->trace;
    struct write *patched = write_copy(trace, version);
    EACH (patch, object->patches)
        if (!patch_apply(patcher->reader, patched, *patch, -1))
            history_note(trace, NOTE_INCOMPLETE_INPUT, *patch,
                         "patches are left out, because they would make their object invalid; correct them");
    return patched;
}

/* The manifest that changes a snapshot's object as the patches do. */
static const struct write *as_manifest(struct patcher *patcher, const struct patched_object *object)
{
    const struct write *patched = with_patches(patcher, object, object->snapshot);
    struct write *manifest = write_copy(patcher->reader->trace, vec_last(object->patches));
    manifest->flags = WRITE_WHOLE;
    manifest->verb = VERB_CREATE;
    manifest->patch = 0;
    manifest->owner_kind = patched->owner_kind;
    manifest->owner_name = patched->owner_name;
    manifest->labels = patched->labels;
    manifest->annotations = patched->annotations;
    manifest->body = patched->body;
    manifest->pod_labels = patched->pod_labels;
    manifest->pod_annotations = patched->pod_annotations;
    manifest->pod_spec = patched->pod_spec;
    manifest->revision = patched->revision;
    manifest->duration = patched->duration;
    return manifest;
}

static const struct write *take_version(struct patcher *patcher, struct patched_object *object,
                                        const struct write *version)
{
    bool is_live = version->source == SOURCE_SNAPSHOT && patcher->reader->trace->starts_at_snapshot;
    object->is_found = true;
    object->snapshot = is_live ? version : NULL;
    return is_live ? version : with_patches(patcher, object, version);
}

void history_apply_manifest_patches(struct reader *reader, sorted_writes *sorted)
{
    struct patcher patcher = { .reader = reader };
    EACH (entry, *sorted)
        if (is_manifest_patch(*entry))
            gather(&patcher, *entry);
    if (patcher.objects.len == 0)
        return;

    size_t kept = 0;
    EACH (entry, *sorted) {
        const struct write *write = *entry;
        struct patched_object *object = object_of(&patcher, write);
        if (object && is_manifest_patch(write))
            write =
                object->snapshot && write == vec_last(object->patches) ? as_manifest(&patcher, object) : NULL;
        else if (object && (write->flags & WRITE_WHOLE))
            write = take_version(&patcher, object, write);
        if (write)
            sorted->at[kept++] = write;
    }
    sorted->len = kept;

    EACH (object, patcher.objects) {
        if (!object->is_found)
            history_note(reader->trace, NOTE_INCOMPLETE_INPUT, object->patches.at[0],
                         "patches are left out, because the input lacks their object; add it to the input");
        vec_release(object->patches);
    }
    vec_release(patcher.objects);
    map_release(&patcher.index_of);
}
