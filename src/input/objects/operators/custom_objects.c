#include "input/objects/operators/custom_objects.h"

#include "base/hash.h"
#include "format/bounds.h"

bool group_is_custom(const char *group)
{
    static const char built_in[] =
        "coordination.k8s.io events.k8s.io discovery.k8s.io authorization.k8s.io authentication.k8s.io "
        "admissionregistration.k8s.io apiextensions.k8s.io apiregistration.k8s.io certificates.k8s.io "
        "flowcontrol.apiserver.k8s.io metrics.k8s.io networking.k8s.io node.k8s.io rbac.authorization.k8s.io "
        "resource.k8s.io scheduling.k8s.io storage.k8s.io";
    return strchr(group, '.') && !is_one_of(group, built_in);
}

uint64_t custom_object_key(const char *kind, const char *namespace, const char *name)
{
    return hash_mix(hash_mix(hash_text(kind), hash_text(*namespace ? namespace : "default")),
                    hash_text(name));
}

static const char *keep_text(struct custom_objects *objects, const char *text, size_t size)
{
    uint64_t key = hash_bytes(text, size);
    if (!map_get(&objects->texts, key))
        map_set_pointer(&objects->texts, key, memcpy(arena_alloc(&objects->arena, size + 1), text, size));
    return map_pointer(&objects->texts, key);
}

/* A log repeats an object with every change of its status, so equal objects are written out only once. */
static const char *text_of(struct custom_objects *objects, struct value object, const char *kind)
{
    static const char *const keys[] = { "name",   "generateName", "namespace",         "uid",
                                        "labels", "annotations",  "creationTimestamp", "ownerReferences" };
    struct value metadata = value_at(object, "metadata");
    uint64_t key = hash_mix(hash_text(kind), value_fingerprint(value_at(object, "spec")));
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        key = hash_mix(key, value_fingerprint(value_get(metadata, keys[i])));
    if (map_get(&objects->texts, key))
        return map_pointer(&objects->texts, key);
    json_t *kept = json_object();
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (value_exists(value_get(metadata, keys[i])))
            json_object_set_new(kept, keys[i], field_filter_copy_whole(value_get(metadata, keys[i])));
    json_t *tree =
        json_pack("{ssssso}", "kind", kind, "apiVersion", text_at(object, "apiVersion"), "metadata", kept);
    if (value_exists(value_at(object, "spec")))
        json_object_set_new(tree, "spec", field_filter_copy_whole(value_at(object, "spec")));
    char *text = canonical_json(tree);
    map_set_pointer(&objects->texts, key, keep_text(objects, text, strlen(text)));
    free(text);
    return map_pointer(&objects->texts, key);
}

static void index_by_name(struct custom_objects *objects, struct value object, const char *kind)
{
    uint64_t key =
        custom_object_key(kind, text_at(object, "metadata.namespace"), text_at(object, "metadata.name"));
    int64_t spec = (int64_t)(value_digest(value_at(object, "spec"), NULL) | 1);
    if (map_index(&objects->by_name, key) == NONE) {
        map_set_index(&objects->by_name, key, objects->list.len - 1);
        map_set(&objects->texts, key, spec);
    }
    map_add(&objects->changed, key, map_get(&objects->texts, key) != spec);
}

static void add(struct custom_objects *objects, struct custom_object added, struct value object,
                const char *kind)
{
    if (value_exists(object)) {
        added.text = text_of(objects, object, kind);
        added.phase = object_has_finished(object) ? PHASE_SUCCEEDED : PHASE_UNKNOWN;
        added.latest = latest_condition(object, 0);
    }
    vec_push(objects->list, added);
    if (added.text)
        index_by_name(objects, object, kind);
}

/* Each copy of a manifest has at most two writes: its creation and its deletion. */
static uint64_t most_writes(struct value object)
{
    struct brief room;
    int64_t copies;
    struct value count = value_get(value_at(object, "metadata.annotations"), "podsim/count");
    return 2 * (uint64_t)(parse_integer(value_scalar(count, &room), &copies)
                              ? MAX(1, MIN(copies, MOST_COPIES))
                              : 1);
}

bool custom_objects_add(struct reader *reader, struct value object, const char *kind)
{
    struct custom_objects *objects = &reader->custom;
    const char *version = text_at(object, "apiVersion");
    const char *group = keep_text(objects, version, strchr(version, '/') ? strcspn(version, "/") : 0);
    bool is_described = !strchr(group, '.') && description_of_kind(&objects->descriptions, kind, "");
    if (!group_is_custom(group) && !is_described)
        return false;
    struct custom_object added = { .kind = keep_text(objects, kind, strlen(kind)),
                                   .group = is_described ? "" : group,
                                   .position = reader->position + 1,
                                   .is_in_bundle = reader->bundle_depth > 0 };
    reader->position += most_writes(object);
    if (!description_of_kind(&objects->descriptions, kind, added.group))
        added.may_make_pods = unknown_objects_add(&reader->unknown, object, kind);
    if (added.may_make_pods)
        vec_last(reader->unknown).position = added.position;
    add(objects, added, object, kind);
    return true;
}

/* Until it is converted, the write has KIND_OTHER, and `revision` is the index of its object. */
void custom_objects_add_event(struct reader *reader, struct write write, const char *resource,
                              const char *group, struct value object)
{
    struct custom_objects *objects = &reader->custom;
    struct custom_object added = { .kind = keep_text(objects, resource, strlen(resource)),
                                   .group = keep_text(objects, group, strlen(group)) };
    write.kind = KIND_OTHER;
    write.revision = objects->list.len;
    vec_push(reader->trace->writes, write);
    add(objects, added, object, text_at(object, "kind"));
}

void custom_objects_release(struct custom_objects *objects)
{
    descriptions_release(&objects->descriptions);
    vec_release(objects->list);
    arena_release(&objects->arena);
    map_release(&objects->texts);
    map_release(&objects->by_name);
    map_release(&objects->changed);
    map_release(&objects->deployments);
    map_release(&objects->changed_deployments);
}
