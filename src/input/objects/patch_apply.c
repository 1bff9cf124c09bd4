/* patch_apply.c - rebuilds an object's JSON from its write, patches the JSON, and captures it again */
#include "base/hash.h"
#include "input/objects/patch.h"

#define MERGED_BY_NAME "containers initContainers volumes schedulingGates"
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

static json_t *assemble(struct catalog *catalog, const struct write *write)
{
    json_t *pod =
        json_pack("{soso}", "metadata", metadata_of(catalog, write->pod_labels, write->pod_annotations),
                  "spec", load(catalog, write->pod_spec));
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
static bool recapture(struct reader *reader, struct write *write, json_t *tree)
{
    struct parser *parser = parser_create();
    char *text = canonical_json(tree);
    struct write fresh = write_blank(write->source);
    struct value object;
    bool failed_before = reader->decoder.failed;
    fresh.kind = write->kind;
    bool valid =
        !failed_before && !parser_parse(parser, text, &object) && capture_object(reader, &fresh, object) == 0;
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

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void merge(json_t *target, json_t *patch);

static void merge_by_name(json_t *list, const json_t *changes)
{
    for (size_t i = 0; i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        size_t index = 0;
        while (index < json_array_size(list) &&
               !same(text_of(json_array_get(list, index), "name"), text_of(change, "name")))
            index++;
        if (index == json_array_size(list))
            json_array_append_new(list, json_object());
        if (same(text_of(change, "$patch"), "delete"))
            json_array_remove(list, index);
        else
            merge(json_array_get(list, index), change);
    }
}

static void merge(json_t *target, json_t *patch)
{
    const char *key;
    json_t *change;
    if (same(text_of(patch, "$patch"), "replace"))
        json_object_clear(target);
    json_object_foreach(patch, key, change)
    {
        json_t *present = json_object_get(target, key);
        if (json_is_null(change) || same(key, "$patch") || same(text_of(change, "$patch"), "delete"))
            json_object_del(target, key);
        else if (json_is_object(change) && (!present || json_is_object(present)))
            merge(member_or_create(target, key, json_object), change);
        else if (json_is_array(present) && json_array_size(change) && is_one_of(key, MERGED_BY_NAME))
            merge_by_name(present, change);
        else
            json_object_set(target, key, change);
    }
}

static size_t index_in(const json_t *list, const char *step)
{
    int64_t index;
    if (same(step, "-"))
        return json_array_size(list);
    return parse_integer(step, &index) && index >= 0 ? (size_t)index : SIZE_MAX;
}

static const char *step_at(const json_t *path, size_t position)
{
    const char *step = json_string_value(json_array_get(path, position));
    return step ? step : "";
}

/* Return the value that the first `steps` keys of `path` lead to.  Missing objects and lists on the way are
 * created, because podsim may have dropped them for being empty. */
static json_t *walk(json_t *tree, const json_t *path, size_t steps)
{
    for (size_t i = 0; i < steps && tree; i++) {
        if (json_is_array(tree)) {
            tree = json_array_get(tree, index_in(tree, step_at(path, i)));
            continue;
        }
        bool before_index = same(step_at(path, i + 1), "-") || same(step_at(path, i + 1), "0");
        if (before_index && !json_object_get(tree, step_at(path, i)))
            json_object_set_new(tree, step_at(path, i), json_array());
        tree = member_or_create(tree, step_at(path, i), json_object);
    }
    return tree;
}

/* Set the value at `path`.  If `value` is NULL, remove the value that is there. */
static bool edit(json_t *tree, const json_t *path, json_t *value, bool inserts)
{
    size_t last = json_array_size(path) - 1;
    json_t *parent = json_array_size(path) ? walk(tree, path, last) : NULL;
    const char *step = step_at(path, last);
    if (json_is_object(parent))
        return value ? json_object_set(parent, step, value) == 0 : (json_object_del(parent, step), true);
    if (!value)
        return json_array_remove(parent, index_in(parent, step)) == 0;
    return (inserts ? json_array_insert(parent, index_in(parent, step), value)
                    : json_array_set(parent, index_in(parent, step), value)) == 0;
}

static bool apply_operation(json_t *tree, const json_t *operation)
{
    const char *name = text_of(operation, "op");
    const json_t *from = json_object_get(operation, "from");
    bool moves = same(name, "move");
    json_t *value = json_deep_copy(moves || same(name, "copy") ? walk(tree, from, json_array_size(from))
                                                               : json_object_get(operation, "value"));
    bool done = value && (!moves || edit(tree, from, NULL, false)) &&
                edit(tree, json_object_get(operation, "path"), same(name, "remove") ? NULL : value,
                     !same(name, "replace"));
    json_decref(value);
    return done;
}

bool patch_apply(struct reader *reader, struct write *object, const struct write *patch, int32_t replicas)
{
    enum { MOST_COPIES_IN_PATCH = 8 }; /* each copy operation can double the object's size */
    struct catalog *catalog = &reader->trace->catalog;
    json_t *tree = assemble(catalog, object);
    json_t *changes = load(catalog, patch->patch);
    bool fits = true;
    if (replicas >= 0)
        json_object_set_new(member_or_create(tree, "spec", json_object), "replicas", json_integer(replicas));
    merge(tree, changes);
    for (size_t i = 0, copies = 0; fits && i < json_array_size(changes); i++) {
        copies += same(text_of(json_array_get(changes, i), "op"), "copy");
        fits = copies <= MOST_COPIES_IN_PATCH && apply_operation(tree, json_array_get(changes, i));
    }
    json_decref(changes);
    struct write before = *object;
    if (!fits)
        json_decref(tree);
    if (!fits || !recapture(reader, object, tree))
        return false;
    if (patch->revision || before.pod_spec != object->pod_spec || before.pod_labels != object->pod_labels)
        object->revision =
            hash_mix(before.revision, patch->revision + hash_text(catalog_text(catalog, patch->patch)));
    return true;
}

/* A patch does not record the values that it replaced, but three changes can still be undone.
 * spec.unschedulable has only two states.  kubectl sends only the labels that it changes.  The taints that
 * controllers set are temporary. */
void patch_undo(struct reader *reader, struct write *node, const struct write *change)
{
    struct catalog *catalog = &reader->trace->catalog;
    json_t *tree = assemble(catalog, node);
    json_t *patch = load(catalog, change->patch);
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
    if (strstr(catalog_text(catalog, change->client), " kubectl"))
        json_object_foreach(json_object_get(json_object_get(patch, "metadata"), "labels"), label, value)
            json_object_del(json_object_get(json_object_get(tree, "metadata"), "labels"), label);
    json_decref(patch);
    recapture(reader, node, tree);
}
