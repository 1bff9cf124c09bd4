#include "policy/extender/wire.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/field_filter.h"

static const char *const container_lists[] = { "containers", "initContainers" };

static void release_trees(struct map *trees)
{
    EACH (slot, *trees)
        if (slot->value)
            json_decref(map_pointer(trees, slot->key));
    map_release(trees);
}

void wire_release(struct wire *wire)
{
    release_trees(&wire->specs);
    release_trees(&wire->nodes);
}

static json_t *parse(const struct catalog *catalog, sym text)
{
    json_t *tree = json_loads(catalog_text(catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

static json_t *metadata(const struct catalog *catalog, const char *name, const struct labels *labels)
{
    json_t *object = json_pack("{so}", "name", json_string_nocheck(name));
    EACH (label, *labels)
        json_object_set_new_nocheck(member_or_create(object, "labels", json_object),
                                    catalog_text(catalog, label->key),
                                    json_string_nocheck(catalog_text(catalog, label->value)));
    return object;
}

static void default_requests(json_t *container)
{
    json_t *resources = member_or_create(container, "resources", json_object);
    json_t *limits = json_object_get(resources, "limits");
    if (json_object_size(limits))
        json_object_update_missing(member_or_create(resources, "requests", json_object), limits);
}

/* Returns a borrowed reference. */
static json_t *spec_of(struct wire *wire, uint32_t pod)
{
    sym text = cluster_pod(wire->cluster, pod)->shape->spec->text;
    json_t *spec = map_pointer(&wire->specs, text);
    if (spec)
        return spec;
    spec = parse(wire->cluster->catalog, text);
    for (size_t list = 0; list < ARRAY_LEN(container_lists); list++) {
        json_t *containers = json_object_get(spec, container_lists[list]);
        for (size_t i = 0; i < json_array_size(containers); i++)
            default_requests(json_array_get(containers, i));
    }
    map_set_pointer(&wire->specs, text, spec);
    return spec;
}

bool wire_pod_requests(struct wire *wire, uint32_t pod, const char *resource)
{
    for (size_t list = 0; list < ARRAY_LEN(container_lists); list++) {
        json_t *containers = json_object_get(spec_of(wire, pod), container_lists[list]);
        for (size_t i = 0; i < json_array_size(containers); i++) {
            json_t *resources = json_object_get(json_array_get(containers, i), "resources");
            if (json_object_get(json_object_get(resources, "requests"), resource))
                return true;
        }
    }
    return false;
}

static struct brief uid_from(uint64_t identity, uint32_t id)
{
    struct brief uid;
    snprintf(uid.text, sizeof uid.text, "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-8000-%012" PRIx32,
             identity >> 32, identity >> 16 & 0xffff, identity & 0xfff, id);
    return uid;
}

struct brief wire_uid(const struct wire *wire, uint32_t pod)
{
    return uid_from(run_pod_identity(wire->run, &wire->run->pods.at[pod]), pod);
}

static json_t *node_name(const struct wire *wire, uint32_t node)
{
    return json_string_nocheck(catalog_node_name(wire->cluster->catalog, node));
}

json_t *wire_pod(struct wire *wire, uint32_t pod)
{
    const struct catalog *catalog = wire->cluster->catalog;
    const struct pod *state = cluster_pod(wire->cluster, pod);
    const struct run_pod *row = &wire->run->pods.at[pod];
    struct full_name room;
    json_t *meta = metadata(catalog, run_pod_name(wire->run, row, &room), state->shape->labels);
    json_object_update_new(meta, json_pack("{ssssss}", "namespace", catalog_text(catalog, row->namespace),
                                           "uid", wire_uid(wire, pod).text, "creationTimestamp",
                                           timestamp_text(wire->run->trace->origin + row->created).text));
    json_t *spec = json_copy(spec_of(wire, pod));
    json_object_update_new(spec, json_pack("{sssi}", "schedulerName",
                                           catalog_text(catalog, state->shape->spec->scheduler), "priority",
                                           state->shape->priority));
    json_t *status = json_pack("{ss}", "phase", state->started == NEVER ? "Pending" : "Running");
    if (state->started != NEVER)
        json_object_set_new(status, "startTime", json_string(timestamp_text(state->started).text));
    if (state->node != NONE)
        json_object_set_new(spec, "nodeName", node_name(wire, state->node));
    else if (state->nominated != NONE)
        json_object_set_new(status, "nominatedNodeName", node_name(wire, state->nominated));
    return json_pack("{sososo}", "metadata", meta, "spec", spec, "status", status);
}

/* A trace does not keep node conditions, so Ready is derived from the node's taints. */
static json_t *readiness(const struct catalog *catalog, const struct object *node)
{
    const char *status = "True";
    EACH (taint, node->node->taints) {
        if (same(catalog_text(catalog, taint->key), "node.kubernetes.io/not-ready"))
            status = "False";
        else if (same(catalog_text(catalog, taint->key), "node.kubernetes.io/unreachable"))
            status = "Unknown";
    }
    return json_pack("[{ssss}]", "type", "Ready", "status", status);
}

json_t *wire_node(struct wire *wire, uint32_t node)
{
    const struct catalog *catalog = wire->cluster->catalog;
    const struct object *object = wire->cluster->nodes[node];
    json_t *tree = map_pointer(&wire->nodes, (uintptr_t)object);
    if (tree)
        return json_incref(tree);
    const char *name = catalog_node_name(catalog, node);
    tree = parse(catalog, object->body);
    json_object_set_new(tree, "metadata", metadata(catalog, name, object->labels));
    json_object_set_new(member_or_create(tree, "metadata", json_object), "uid",
                        json_string(uid_from(hash_text(name), 0).text));
    member_or_create(tree, "spec", json_object);
    json_t *status = member_or_create(tree, "status", json_object);
    if (!json_object_get(status, "allocatable"))
        json_object_set(status, "allocatable", member_or_create(status, "capacity", json_object));
    if (!json_object_get(status, "capacity"))
        json_object_set(status, "capacity", member_or_create(status, "allocatable", json_object));
    json_object_set_new(status, "conditions", readiness(catalog, object));
    map_set_pointer(&wire->nodes, (uintptr_t)object, tree);
    return json_incref(tree);
}
