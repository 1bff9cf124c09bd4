/* history_selector_deletions.c - expands a deletion by selector into a deletion of each matching object
 *
 * This is needed when a deletecollection request was logged without the list of deleted objects. */
#include "base/hash.h"
#include "decode/selector_text.h"
#include "input/history/history_builder.h"

struct candidate {
    const struct write *shown; /* its last whole write */
    sym node;
    uint8_t phase;
    bool listed, deleted;
};

struct expansion {
    struct reader *reader;
    VEC(struct candidate) candidates;
    /* Indices of candidates: one list for each kind and namespace that has a deletion by selector. */
    VEC(index_vec) collections;
    struct map candidate_of, collection_of;
    sorted_writes result;
};

static uint64_t collection_key(const struct write *write)
{
    return key_pair(write->kind, write->namespace);
}

static void follow(struct expansion *expansion, index_vec *collection, const struct write *write)
{
    uint32_t index = map_index(&expansion->candidate_of, write_identity(write));
    if (index == NONE) {
        index = (uint32_t)expansion->candidates.len;
        map_set_index(&expansion->candidate_of, write_identity(write), index);
        vec_push(expansion->candidates, (struct candidate){ .shown = write });
    }
    struct candidate *candidate = vec_address(expansion->candidates, index);
    if (write->verb == VERB_CREATE)
        *candidate =
            (struct candidate){ .shown = write, .phase = PHASE_PENDING, .listed = candidate->listed };
    if (write->flags & WRITE_WHOLE)
        candidate->shown = write;
    candidate->node = write->node ? write->node : candidate->node;
    candidate->phase = write->phase ? write->phase : candidate->phase;
    candidate->deleted |= write->verb == VERB_DELETE;
    if (!candidate->listed && !candidate->deleted)
        vec_push(*collection, index);
    candidate->listed |= !candidate->deleted;
}

static bool has_fields(struct catalog *catalog, const struct candidate *candidate,
                       const struct selector *fields)
{
    static const char *const phases[PHASES] = { "Unknown", "Pending", "Running", "Succeeded", "Failed" };
    struct label values[] = {
        { catalog_intern(catalog, "metadata.name"), candidate->shown->name, false, 0 },
        { catalog_intern(catalog, "metadata.namespace"), candidate->shown->namespace, false, 0 },
        { catalog_intern(catalog, "spec.nodeName"), candidate->node, false, 0 },
        { catalog_intern(catalog, "status.phase"), catalog_intern(catalog, phases[candidate->phase]), false,
          0 },
    };
    struct labels known = { 0, values, ARRAY_LEN(values) };
    EACH (requirement, *fields)
        if (labels_get(&known, requirement->key) == NONE)
            return false;
    return selector_matches(fields, &known);
}

static void expand(struct expansion *expansion, index_vec *collection, const struct write *deletion)
{
    struct trace *trace = expansion->reader->trace;
    struct decoder *decoder = &expansion->reader->decoder;
    struct catalog *catalog = &trace->catalog;
    struct selector labels =
        decode_selector_text(decoder, "labelSelector", catalog_text(catalog, deletion->labels));
    struct selector fields =
        decode_selector_text(decoder, "fieldSelector", catalog_text(catalog, deletion->body));
    size_t kept = 0;
    EACH (index, *collection) {
        struct candidate *candidate = vec_address(expansion->candidates, *index);
        const struct write *shown = candidate->shown;
        if (!candidate->deleted && has_fields(catalog, candidate, &fields) &&
            selector_matches(&labels, catalog_labels(catalog, shown->kind == KIND_POD ? shown->pod_labels
                                                                                      : shown->labels))) {
            struct write *one = write_copy(trace, deletion);
            one->verb = VERB_DELETE;
            one->name = shown->name;
            one->labels = one->body = 0;
            vec_push(expansion->result, one);
            history_note(trace, NOTE_GUESS, one,
                         "objects are assumed to be deleted, because they match the selector of a "
                         "deletecollection request; log such requests at level RequestResponse");
            candidate->deleted = true;
        }
        candidate->listed = !candidate->deleted;
        if (candidate->listed)
            collection->at[kept++] = *index;
    }
    collection->len = kept;
}

void history_expand_selector_deletions(struct reader *reader, sorted_writes *sorted)
{
    struct expansion expansion = { .reader = reader };
    EACH (entry, *sorted) {
        if ((*entry)->verb == VERB_DELETE_MATCHING &&
            map_index(&expansion.collection_of, collection_key(*entry)) == NONE) {
            map_set_index(&expansion.collection_of, collection_key(*entry), expansion.collections.len);
            vec_push(expansion.collections, (index_vec){ 0 });
        }
    }
    if (expansion.collections.len == 0)
        return;
    EACH (entry, *sorted) {
        uint32_t index = map_index(&expansion.collection_of, collection_key(*entry));
        if ((*entry)->verb == VERB_DELETE_MATCHING) {
            expand(&expansion, vec_address(expansion.collections, index), *entry);
            continue;
        }
        if (index != NONE && (*entry)->source != SOURCE_MANIFEST)
            follow(&expansion, vec_address(expansion.collections, index), *entry);
        vec_push(expansion.result, *entry);
    }
    vec_release(*sorted);
    *sorted = expansion.result;
    EACH (collection, expansion.collections)
        vec_release(*collection);
    vec_release(expansion.collections);
    vec_release(expansion.candidates);
    map_release(&expansion.candidate_of);
    map_release(&expansion.collection_of);
}
