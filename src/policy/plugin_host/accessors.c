/* accessors.c - the functions through which a loaded plugin reads pods and nodes
 *
 * Each function checks that the plugin's depends_on covers what is read, because a false declaration would
 * silently leave wrong results in a cache.  When a check fails, the function returns a harmless value. */
#include "model/gpus.h"
#include "policy/plugin_host/instance.h"

static_assert(PODSIM_CPU == (int)RESOURCE_CPU && PODSIM_MEMORY == (int)RESOURCE_MEMORY,
              "resources keep their ids");
static_assert(sizeof(podsim_pod) == sizeof(uint32_t) && sizeof(podsim_node) == sizeof(uint32_t),
              "lists of ids serve as lists of handles");

static inline bool may_read(podsim_call *call, enum reads reads, const char *function)
{
    if (call->reads & reads)
        return true;
    podsim_fail(
        call,
        "it called %s, which reads more than its depends_on declares; remove depends_on from PODSIM_PLUGIN",
        function);
    return false;
}

/* For a pod that no longer exists, return the shape that it was created with. */
static inline const struct shape *shape_of(podsim_call *call, podsim_pod pod, enum reads reads,
                                           const char *function)
{
    if (!may_read(call, reads, function))
        return NULL;
    if (pod.id < call->cluster->pods.len)
        return cluster_pod(call->cluster, pod.id)->shape ? cluster_pod(call->cluster, pod.id)->shape
                                                         : call->run->pods.at[pod.id].shape;
    podsim_fail(call, "it called %s with an unknown pod; pass only pods that podsim provided", function);
    return NULL;
}

/* NULL if the node no longer exists. */
static inline const struct object *object_of(podsim_call *call, podsim_node node, const char *function)
{
    if (node.id < call->cluster->node_slots)
        return call->cluster->nodes[node.id];
    podsim_fail(call, "it called %s with an unknown node; pass only nodes that podsim provided", function);
    return NULL;
}

static const char *text_of(const podsim_call *call, sym symbol)
{
    return symbol == NONE ? NULL : catalog_text(call->cluster->catalog, symbol);
}

static const char *label_in(const podsim_call *call, const struct labels *labels, const char *key)
{
    return text_of(call, labels_get(labels, symbols_find(&call->cluster->catalog->symbols, key)));
}

static inline bool is_resource(const podsim_call *call, int resource)
{
    return (size_t)resource < call->cluster->catalog->resources.len;
}

int podsim_resource(podsim_call *call, const char *name)
{
    for (int resource = 0; is_resource(call, resource); resource++)
        if (same(catalog_resource_name(call->cluster->catalog, (uint32_t)resource), name))
            return resource;
    return -1;
}

/* A name with a serial number is built on demand.  It is then interned, so that a plugin can hold several
 * names at once. */
static const char *name_of(podsim_call *call, uint32_t pod)
{
    const struct run_pod *row = &call->run->pods.at[pod];
    struct full_name room;
    if (!row->serial)
        return text_of(call, row->name);
    return symbols_text(&call->names, symbols_intern(&call->names, run_pod_name(call->run, row, &room)));
}

struct full_name instance_pod_name(podsim_call *call, uint32_t pod)
{
    struct full_name name;
    snprintf(name.text, sizeof name.text, "%.63s/%.253s", text_of(call, call->run->pods.at[pod].namespace),
             name_of(call, pod));
    return name;
}

const char *podsim_pod_name(podsim_call *call, podsim_pod pod)
{
    return shape_of(call, pod, READS_THE_REST, __func__) ? name_of(call, pod.id) : "";
}

const char *podsim_pod_namespace(podsim_call *call, podsim_pod pod)
{
    const struct shape *shape = shape_of(call, pod, READS_THE_REST, __func__);
    return shape ? text_of(call, shape->namespace) : "";
}

const char *podsim_pod_label(podsim_call *call, podsim_pod pod, const char *key)
{
    const struct shape *shape = shape_of(call, pod, READS_THE_REST, __func__);
    return shape ? label_in(call, shape->labels, key) : NULL;
}

int32_t podsim_pod_priority(podsim_call *call, podsim_pod pod)
{
    const struct shape *shape = shape_of(call, pod, READS_THE_REST, __func__);
    return shape ? shape->priority : 0;
}

double podsim_pod_created(podsim_call *call, podsim_pod pod)
{
    return shape_of(call, pod, READS_THE_REST, __func__) ? seconds(call->run->pods.at[pod.id].created) : 0;
}

int64_t podsim_pod_request(podsim_call *call, podsim_pod pod, int resource)
{
    const struct shape *shape = shape_of(call, pod, READS_USAGE, __func__);
    return shape ? amount_of(shape->spec->requests->needs, (uint32_t)resource) : 0;
}

const char *podsim_pod_spec(podsim_call *call, podsim_pod pod)
{
    const struct shape *shape = shape_of(call, pod, READS_THE_REST, __func__);
    return shape && shape->spec->text ? text_of(call, shape->spec->text) : "{}";
}

bool podsim_pod_may_use(podsim_call *call, podsim_pod pod, podsim_node node)
{
    const struct shape *shape = shape_of(call, pod, READS_NODE_RULES, __func__);
    const struct object *object = object_of(call, node, __func__);
    return shape && object && node_rules_select(shape->spec->node_rules, object) &&
           node_rules_tolerate_node(shape->spec->node_rules, object);
}

const char *podsim_node_name(podsim_call *call, podsim_node node)
{
    const struct object *object = object_of(call, node, __func__);
    return object ? text_of(call, object->name) : "";
}

const char *podsim_node_label(podsim_call *call, podsim_node node, const char *key)
{
    const struct object *object = object_of(call, node, __func__);
    return object ? label_in(call, object->labels, key) : NULL;
}

const char *podsim_node_taint(podsim_call *call, podsim_node node, const char *key)
{
    const struct object *object = object_of(call, node, __func__);
    for (size_t i = 0; object && i < object->node->taints.len; i++)
        if (same(text_of(call, object->node->taints.at[i].key), key))
            return text_of(call, object->node->taints.at[i].value);
    return NULL;
}

const char *podsim_node_json(podsim_call *call, podsim_node node)
{
    const struct object *object = object_of(call, node, __func__);
    return object && object->body ? text_of(call, object->body) : "{}";
}

int64_t podsim_node_allocatable(podsim_call *call, podsim_node node, int resource)
{
    return object_of(call, node, __func__) && is_resource(call, resource)
               ? call->cluster->allocatable[resource][node.id]
               : 0;
}

int64_t podsim_node_requested(podsim_call *call, podsim_node node, int resource)
{
    return may_read(call, READS_USAGE, __func__) && object_of(call, node, __func__) &&
                   is_resource(call, resource)
               ? call->cluster->used[resource][node.id]
               : 0;
}

size_t podsim_nodes(podsim_call *call, const podsim_node **nodes)
{
    call->nodes.len = 0;
    if (may_read(call, READS_THE_REST, __func__))
        EACH (node, call->cluster->nodes_by_rank)
            if (call->cluster->nodes[*node])
                vec_push(call->nodes, *node);
    *nodes = (const podsim_node *)call->nodes.at;
    return call->nodes.len;
}

/* The pods are sorted, oldest first.  Trials reorder the cluster's own list, and --reference makes more
 * trials, so that list's order would differ between the two paths. */
size_t podsim_node_pods(podsim_call *call, podsim_node node, const podsim_pod **pods)
{
    call->pods.len = 0;
    if (may_read(call, READS_THE_REST, __func__) && object_of(call, node, __func__))
        EACH (pod, call->cluster->pods_on_node[node.id])
            vec_push(call->pods, *pod);
    index_vec_sort(&call->pods);
    *pods = (const podsim_pod *)call->pods.at;
    return call->pods.len;
}

size_t podsim_node_gpus(podsim_call *call, podsim_node node, const int32_t **room)
{
    enum { MOST_IDLE = 1024 };
    struct gpu_room gpus = { 0 };
    if (may_read(call, READS_USAGE, __func__) && object_of(call, node, __func__))
        gpu_room_of(call->cluster, node.id, &gpus);
    call->gpu_room.len = call->gpu_numbers.len = 0;
    for (uint8_t gpu = 1; gpu <= gpus.last; gpu++) {
        if (gpus.taken[gpu]) {
            vec_push(call->gpu_room, gpu_free(&gpus, gpu));
            vec_push(call->gpu_numbers, gpu);
        }
    }
    uint8_t idle = gpu_tightest(&gpus, WHOLE_GPU);
    for (int64_t i = 0; i < MIN(gpus.idle, MOST_IDLE); i++) {
        vec_push(call->gpu_room, WHOLE_GPU);
        vec_push(call->gpu_numbers, idle);
    }
    *room = call->gpu_room.at;
    return call->gpu_room.len;
}
