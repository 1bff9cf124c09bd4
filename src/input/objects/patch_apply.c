/* patch_apply.c - rebuilds an object's JSON from its write, patches the JSON, and captures it again */
#include "base/hash.h"
#include "input/objects/huge_numbers.h"
#include "input/objects/patch_internal.h"
#include "model/clients.h"

#define REMOVAL_TAINTS "ToBeDeletedByClusterAutoscaler karpenter.sh/disrupted karpenter.sh/disruption"

static json_t *load(const struct catalog *catalog, sym text)
{
    json_t *tree = json_loads(catalog_text(catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

static json_t *metadata_of(struct catalog *catalog, sym labels, sym annotations)
{
    json_t *pairs = json_object();
    const struct labels *set = catalog_labels(catalog, labels);
    EACH (label, *set)
        json_object_set_new(pairs, catalog_text(catalog, label->key),
                            json_string(catalog_text(catalog, label->value)));
    return json_pack("{soso}", "labels", pairs, "annotations", load(catalog, annotations));
}

static json_t *assemble_pod(struct catalog *catalog, const struct write *write)
{
    return json_pack("{soso}", "metadata", metadata_of(catalog, write->pod_labels, write->pod_annotations),
                     "spec", load(catalog, write->pod_spec));
}

static json_t *assemble(struct catalog *catalog, const struct write *write)
{
    json_t *pod = assemble_pod(catalog, write);
    if (write->kind == KIND_POD)
        return pod;
    json_t *object = load(catalog, write->body);
    json_object_set_new(object, "metadata", metadata_of(catalog, write->labels, write->annotations));
    if (kind_is_workload(write->kind))
        json_object_set(member_or_create(object, "spec", json_object), "template", pod);
    json_decref(pod);
    return object;
}

/* Capture `tree` into the write, and release `tree`.  If `tree` is not a valid object, return false and leave
 * the write unchanged. */
static bool recapture(struct reader *reader, struct write *write, json_t *tree, struct notes *notes)
{
    struct parser *parser = parser_create();
    char *text = canonical_json(tree);
    struct write fresh = write_blank(write->source);
    struct value object;
    bool failed_before = reader->decoder.failed;
    fresh.kind = write->kind;
    fresh.namespace = write->namespace;
    fresh.name = write->name;
    bool valid = !failed_before && !parser_parse(parser, text, &object) &&
                 capture_logged_object(reader, &fresh, object, notes) == 0;
    reader->decoder.failed = failed_before;
    parser_destroy(parser);
    free(text);
    if (!valid)
        return false;
    write->labels = fresh.labels;
    write->annotations = fresh.annotations;
    write->body = fresh.body;
    write->pod_labels = fresh.pod_labels;
    write->pod_annotations = fresh.pod_annotations;
    write->pod_spec = fresh.pod_spec;
    return true;
}

static json_t *assemble_scaled(struct catalog *catalog, const struct write *object, int32_t replicas)
{
    json_t *tree = assemble(catalog, object);
    if (replicas >= 0)
        json_object_set_new(member_or_create(tree, "spec", json_object), "replicas", json_integer(replicas));
    return tree;
}

static enum patch_type type_of(const json_t *patch)
{
    int type = word_index(PATCH_TYPE_NAMES, text_of(json_object_get(patch, PATCH_FORM), "type"));
    return (enum patch_type)MAX(0, type);
}

static void record_owners(struct managed_fields *managed, json_t *tree, json_t *patch)
{
    if (type_of(patch) == PATCH_APPLY)
        managers_record_apply(managed, tree, patch);
    else
        managers_record_update(managed, tree);
}

void patch_history_add(struct patch_history *history, struct catalog *catalog, const struct write *write,
                       const struct write *object, int32_t replicas)
{
    if (write->verb == VERB_CREATE)
        patch_history_release(history);
    if (!write->patch && history->managed.appliers.len == 0)
        return;
    json_t *tree = assemble_scaled(catalog, object, replicas);
    json_t *patch = load(catalog, write->patch);
    if (write->verb == VERB_SCALE)
        managers_record_scaling(&history->managed, tree);
    else
        record_owners(&history->managed, tree, patch);
    json_decref(patch);
    json_decref(tree);
}

void patch_history_release(struct patch_history *history)
{
    managers_release(&history->managed);
    map_release(&history->revisions);
    *history = (struct patch_history){ 0 };
}

/* A digest of all that is known of a workload's template. */
static uint64_t template_state(struct catalog *catalog, const struct patch_history *history,
                               const struct write *workload)
{
    json_t *template = assemble_pod(catalog, workload);
    uint64_t state = hash_mix(stored_digest("", "template", template), history->dropped);
    json_decref(template);
    EACH (manager, history->managed.appliers)
        state += manager->dropped;
    return state;
}

/* One patch on its way into an object. */
struct patching {
    struct catalog *catalog;
    struct patch_history *history;
    const struct write *patch;
    json_t *changes;
    const json_t *form;
    json_t *tree; /* the object */
};

/* Whether the patch applies exactly the template that the workload has. */
static bool repeats_template(const struct patching *patching, const struct write *workload)
{
    return workload->revision && (workload->revision == digest_in(patching->form, "template") ||
                                  workload->revision == digest_in(patching->form, "defaulted"));
}

static void record_patch(const struct patching *patching)
{
    struct patch_history *history = patching->history;
    uint64_t dropped = type_of(patching->changes) == PATCH_APPLY ? 0 : patching->patch->revision;
    record_owners(&history->managed, patching->tree, patching->changes);
    if (dropped && (dropped != history->last_dropped || json_is_array(patching->changes))) {
        /* A merge that is repeated changes nothing, but the operations of a JSON Patch may add up. */
        history->dropped = hash_mix(history->dropped, dropped);
        history->last_dropped = dropped;
    }
}

/* The revision of the template that a JSON Patch puts in place as a whole, as `kubectl rollout undo` does,
 * or 0. */
static uint64_t restored_revision(const json_t *operations)
{
    uint64_t revision = 0;
    for (size_t i = 0; i < json_array_size(operations); i++) {
        const json_t *operation = json_array_get(operations, i);
        const char *field = json_string_value(json_array_get(json_object_get(operation, "path"), 1));
        revision = field && same(field, "template") ? digest_in(operation, "template") : revision;
    }
    return revision;
}

/* Any change to a workload's template starts a rollout, even in a field that podsim drops. */
static void revise(const struct patching *patching, const struct write *before, struct write *after)
{
    struct patch_history *history = patching->history;
    if (history->revision != before->revision) { /* something other than a patch has set the template */
        history->dropped = before->revision;
        history->last_dropped = 0;
    }
    map_set(&history->revisions, template_state(patching->catalog, history, before),
            (int64_t)before->revision);
    record_patch(patching);
    uint64_t state = template_state(patching->catalog, history, after);
    uint64_t known =
        repeats_template(patching, before) ? before->revision : restored_revision(patching->changes);
    known = known ? known : (uint64_t)map_get(&history->revisions, state);
    after->revision = known ? known : state;
    history->revision = restored_revision(patching->changes) ? 0 : after->revision;
}

static bool change_tree(const struct patching *patching)
{
    if (json_is_array(patching->changes))
        return apply_operations(patching->tree, patching->changes);
    merge_patch(patching->tree, patching->changes, type_of(patching->changes));
    if (type_of(patching->changes) == PATCH_APPLY)
        managers_prune(&patching->history->managed, patching->tree, patching->changes);
    return true;
}

static bool is_from_unknown_manager(const struct patching *patching)
{
    return type_of(patching->changes) == PATCH_APPLY &&
           !managers_find(&patching->history->managed, digest_in(patching->form, "manager"));
}

/* `notes` gets the guesses. */
static bool apply(struct reader *reader, struct patch_history *history, struct write *object,
                  const struct write *patch, int32_t replicas, struct notes *notes)
{
    struct catalog *catalog = &reader->trace->catalog;
    struct patching patching = { catalog, history, patch, .changes = load(catalog, patch->patch),
                                 .tree = assemble_scaled(catalog, object, replicas) };
    patching.form = json_object_get(patching.changes, PATCH_FORM);
    struct write before = *object;
    bool fits = change_tree(&patching) && recapture(reader, object, json_incref(patching.tree), notes);
    if (fits && is_from_unknown_manager(&patching) && !repeats_template(&patching, &before))
        notes_add(
            notes, NOTE_GUESS, 1, catalog_full_name(catalog, object->namespace, object->name).text,
            "server-side applies are their field manager's first in the log, so podsim assumes that they "
            "remove no field; log them at level RequestResponse");
    if (fits && kind_is_workload(object->kind))
        revise(&patching, &before, object);
    else if (fits)
        record_patch(&patching);
    json_decref(patching.tree);
    json_decref(patching.changes);
    return fits;
}

bool patch_apply_next(struct reader *reader, struct patch_history *history, struct write *object,
                      const struct write *patch, int32_t replicas)
{
    return apply(reader, history, object, patch, replicas, &reader->trace->history_notes);
}

bool patch_apply(struct reader *reader, struct write *object, const struct write *patch, int32_t replicas)
{
    struct patch_history history = { 0 };
    struct notes uncounted = { 0 };
    bool fits = apply(reader, &history, object, patch, replicas, &uncounted);
    patch_history_release(&history);
    notes_release(&uncounted);
    return fits;
}

/* A patch does not record the values that it replaced, but three changes can still be undone.
 * spec.unschedulable has only two states.  kubectl sends only the labels that it changes.  The taints that
 * controllers set are temporary. */
void patch_undo(struct reader *reader, struct write *node, const struct write *change)
{
    struct catalog *catalog = &reader->trace->catalog;
    json_t *tree = assemble(catalog, node);
    json_t *patch = load(catalog, change->patch);
    /* An applied configuration repeats the fields that it leaves as they are, so it shows no change. */
    if (type_of(patch) == PATCH_APPLY)
        json_object_clear(patch);
    json_t *cordon = json_object_get(json_object_get(patch, "spec"), "unschedulable");
    bool changes_taints = json_object_get(json_object_get(patch, "spec"), "taints");
    json_t *taints = json_object_get(json_object_get(tree, "spec"), "taints");
    if (cordon)
        json_object_set_new(member_or_create(tree, "spec", json_object), "unschedulable",
                            json_is_true(cordon) ? json_null() : json_true());
    for (size_t i = json_array_size(taints); i-- > 0;) {
        const char *key = text_of(json_array_get(taints, i), "key");
        if (is_one_of(key, REMOVAL_TAINTS) || (changes_taints && starts_with(key, "node.kubernetes.io/")) ||
            (json_is_true(cordon) && same(key, "node.kubernetes.io/unschedulable")))
            json_array_remove(taints, i);
    }
    const char *label;
    json_t *value;
    if (client_role(catalog_text(catalog, change->client)) == CLIENT_KUBECTL)
        json_object_foreach(json_object_get(json_object_get(patch, "metadata"), "labels"), label, value)
            json_object_del(json_object_get(json_object_get(tree, "metadata"), "labels"), label);
    json_decref(patch);
    recapture(reader, node, tree, &reader->trace->history_notes);
}
