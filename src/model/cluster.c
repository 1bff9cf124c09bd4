#include "model/cluster.h"

#include "model/devices/state.h"
#include "model/gpus.h"
#include "model/selection/selecting_objects.h"
#include "model/storage/state.h"
#include "model/topology_counts.h"

/* Copy an array into the arena, with room for `count` items.  `items` may be NULL if `old_count` is 0. */
static void *grown_copy(struct cluster *cluster, const void *items, size_t old_count, size_t count,
                        size_t size)
{
    void *copy = arena_alloc(&cluster->arena, count * size);
    return items ? memcpy(copy, items, old_count * size) : copy;
}

#define GROW(cluster, array, old_count, count)                                                               \
    ((array) = grown_copy(cluster, array, old_count, count, sizeof(__typeof__(*(array)))))

static void grow_touch_ring(struct cluster *cluster)
{
    cluster->ring_size = 16;
    while (cluster->ring_size < cluster->object_slots[KIND_NODE])
        cluster->ring_size *= 2;
    cluster->touch_ring = ARENA_NEW(&cluster->arena, uint32_t, cluster->ring_size);
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (cluster->last_touch[node] && cluster->touches - cluster->last_touch[node] < cluster->ring_size)
            cluster->touch_ring[cluster->last_touch[node] & (cluster->ring_size - 1)] = node;
}

static void insert_by_rank(struct cluster *cluster, uint32_t node)
{
    uint64_t rank = catalog_node_rank(cluster->catalog, node);
    size_t place = cluster->nodes_by_rank.len;
    while (place && catalog_node_rank(cluster->catalog, cluster->nodes_by_rank.at[place - 1]) > rank)
        place--;
    vec_insert(cluster->nodes_by_rank, place, node);
}

static void grow_node_arrays(struct cluster *cluster, size_t room)
{
    size_t old = cluster->node_slots;
    GROW(cluster, cluster->pods_on_node, old, room);
    GROW(cluster, cluster->nominated_pods, old, room);
    GROW(cluster, cluster->last_touch, old, room);
    for (size_t resource = 0; resource < cluster->catalog->resources.len; resource++) {
        GROW(cluster, cluster->allocatable[resource], old, room);
        GROW(cluster, cluster->used[resource], old, room);
    }
    GROW(cluster, cluster->scored[RESOURCE_CPU], old, room);
    GROW(cluster, cluster->scored[RESOURCE_MEMORY], old, room);
    GROW(cluster, cluster->scored_sidecars[RESOURCE_CPU], old, room);
    GROW(cluster, cluster->scored_sidecars[RESOURCE_MEMORY], old, room);
    cluster->nodes = cluster->objects[KIND_NODE];

    grow_touch_ring(cluster);
}

/* Make room for every object of this kind in the catalog.  The arrays at least double each time, which keeps
 * the total cost of growing low. */
static void grow_to_catalog(struct cluster *cluster, enum kind kind)
{
    size_t count = catalog_count(cluster->catalog, kind);
    size_t old = cluster->object_slots[kind];
    if (count > old || !cluster->objects[kind]) {
        size_t room = cluster->object_slots[kind] = MAX(count, 2 * old);
        GROW(cluster, cluster->objects[kind], old, room);
        if (kind == KIND_NODE)
            grow_node_arrays(cluster, room);
        else if (kind == KIND_PDB)
            GROW(cluster, cluster->allowance, old, room);
    }
    if (kind == KIND_NODE)
        while (cluster->node_slots < count)
            insert_by_rank(cluster, (uint32_t)cluster->node_slots++);
}

struct cluster *cluster_create(const struct catalog *catalog, const struct pvc_topology *pvcs,
                               enum topology_counts_mode mode)
{
    struct cluster *cluster = NEW(struct cluster, 1);
    struct arena *arena = &cluster->arena;
    size_t resources = catalog->resources.len;
    cluster->catalog = catalog;
    cluster->allocatable = ARENA_NEW(arena, int64_t *, resources);
    cluster->used = ARENA_NEW(arena, int64_t *, resources);
    cluster->capacity = ARENA_NEW(arena, double, resources);
    cluster->usage = ARENA_NEW(arena, double, resources);
    vec_extend(cluster->group_usage, resources);
    for (enum kind kind = 0; kind < KINDS; kind++)
        if (kind_has(kind, KIND_IN_VIEW))
            grow_to_catalog(cluster, kind);
    cluster->pdbs = selecting_objects_create(cluster, KIND_PDB, mode == TOPOLOGY_COUNTS_RECOUNTED);
    cluster->services = selecting_objects_create(cluster, KIND_SERVICE, mode == TOPOLOGY_COUNTS_RECOUNTED);
    cluster->storage = storage_create(catalog, pvcs);
    cluster->devices = devices_create(catalog);
    if (mode != TOPOLOGY_COUNTS_NONE)
        cluster->topology_counts = topology_counts_create(cluster, mode == TOPOLOGY_COUNTS_RECOUNTED);
    return cluster;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    topology_counts_destroy(cluster->topology_counts);
    selecting_objects_destroy(cluster->pdbs);
    selecting_objects_destroy(cluster->services);
    storage_destroy(cluster->storage);
    if (cluster->devices)
        devices_destroy(cluster->devices);
    for (size_t node = 0; node < cluster->node_slots; node++) {
        vec_release(cluster->pods_on_node[node]);
        vec_release(cluster->nominated_pods[node]);
    }
    map_release(&cluster->namespace_labels);
    vec_release(cluster->nodes_by_rank);
    vec_release(cluster->pods);
    vec_release(cluster->levels);
    vec_release(cluster->group_usage);
    vec_release(cluster->trial);
    arena_release(&cluster->arena);
    free(cluster);
}

static void touch(struct cluster *cluster, uint32_t node)
{
    cluster->last_touch[node] = ++cluster->touches;
    cluster->touch_ring[cluster->touches & (cluster->ring_size - 1)] = node;
    cluster->revision++;
}

void cluster_touched_since(const struct cluster *cluster, uint64_t *cursor, index_vec *nodes)
{
    nodes->len = 0;
    if (cluster->touches - *cursor > cluster->ring_size) {
        for (uint32_t node = 0; node < cluster->node_slots; node++)
            if (cluster->last_touch[node] > *cursor)
                vec_push(*nodes, node);
    } else {
        for (uint64_t touch = *cursor + 1; touch <= cluster->touches; touch++) {
            uint32_t node = cluster->touch_ring[touch & (cluster->ring_size - 1)];
            if (cluster->last_touch[node] == touch)
                vec_push(*nodes, node);
        }
    }
    *cursor = cluster->touches;
}

static void count_level(struct cluster *cluster, int32_t priority, int delta)
{
    size_t place = 0;
    while (place < cluster->levels.len && cluster->levels.at[place].priority < priority)
        place++;
    vec_reserve(cluster->levels, cluster->levels.len + 1);
    struct priority_level *level = cluster->levels.at + place;
    size_t later = cluster->levels.len - place;
    if (later == 0 || level->priority != priority) {
        memmove(level + 1, level, later * sizeof *level);
        *level = (struct priority_level){ priority, 1 };
        cluster->levels.len++;
    } else if (delta > 0) {
        level->pods++;
    } else if (--level->pods == 0) {
        memmove(level, level + 1, (later - 1) * sizeof *level);
        cluster->levels.len--;
    }
}

static inline void shift_scored(struct cluster *cluster, uint32_t node, const struct requests *requests,
                                int64_t delta)
{
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
        cluster->scored[resource][node] += delta * requests->scored_resident[resource];
        if (requests->scored_sidecars[resource])
            cluster->scored_sidecars[resource][node] += delta * requests->scored_sidecars[resource];
    }
}

/* Add a pod to every sum (delta 1), or subtract it (delta -1).  Subtract a pod before changing its fields,
 * and add it again afterwards. */
static void count(struct cluster *cluster, uint32_t id, int delta, bool in_trial)
{
    const struct pod *pod = &cluster->pods.at[id];
    if (pod->node == NONE || !cluster->nodes[pod->node])
        return;
    const struct requests *requests = pod->shape->spec->requests;
    double *group_usage = cluster->group_usage.at + pod->group * cluster->catalog->resources.len;
    EACH (need, requests->needs) {
        cluster->used[need->resource][pod->node] += delta * need->value;
        cluster->usage[need->resource] += (double)(delta * need->value);
        group_usage[need->resource] += (double)(delta * need->value);
    }
    shift_scored(cluster, pod->node, requests, delta);
    if (pod->shape->spec->volumes)
        storage_count_pod(cluster, pod, delta);
    if (cluster->topology_counts)
        topology_counts_count(cluster->topology_counts, id, delta, in_trial);
    if (!in_trial) {
        count_level(cluster, pod->priority, delta);
        if (delta > 0)
            touch(cluster, pod->node);
    }
}

/* A pod that shares a GPU must be assigned to one whenever it is on a node.  Call this while the pod is not
 * counted in the sums. */
static void assign_gpu(struct cluster *cluster, struct pod *pod, uint32_t node)
{
    const struct requests *requests = pod->shape->spec->requests;
    if (!requests_share_gpu(requests))
        pod->gpu = 0;
    else if (!pod->gpu)
        pod->gpu = gpu_by_default(cluster, node, requests->gpu_milli);
}

static void attach(struct cluster *cluster, uint32_t id, uint32_t node, bool in_trial)
{
    struct pod *pod = &cluster->pods.at[id];
    assign_gpu(cluster, pod, node);
    pod->node = node;
    vec_push(cluster->pods_on_node[node], id);
    count(cluster, id, 1, in_trial);
    if (pod->shape->spec->volumes && !in_trial)
        storage_assume_volumes(cluster, id);
    if (cluster->devices && !in_trial)
        devices_allocate(cluster, id);
}

static void detach(struct cluster *cluster, uint32_t id, bool in_trial)
{
    struct pod *pod = &cluster->pods.at[id];
    if (pod->node == NONE)
        return;
    count(cluster, id, -1, in_trial);
    index_vec *residents = &cluster->pods_on_node[pod->node];
    size_t slot = residents->len - 1;
    /* The list is short, so searching it is cheaper than storing each pod's position. */
    while (residents->at[slot] != id)
        slot--;
    vec_swap_out(*residents, slot);
    if (!in_trial) {
        touch(cluster, pod->node);
        pod->gpu = 0;
        if (pod->shape->spec->volumes)
            storage_forget_volumes(cluster, id);
        if (cluster->devices)
            devices_deallocate(cluster, id);
    }
    pod->node = NONE;
}

static void nominate(struct cluster *cluster, uint32_t id, uint32_t node)
{
    struct pod *pod = &cluster->pods.at[id];
    if (pod->nominated == node)
        return;
    if (pod->nominated != NONE) {
        index_vec_remove(&cluster->nominated_pods[pod->nominated], id);
        cluster->nominee_count--;
        touch(cluster, pod->nominated);
    }
    pod->nominated = node;
    if (node != NONE) {
        vec_push(cluster->nominated_pods[node], id);
        cluster->nominee_count++;
        touch(cluster, node);
    }
}

static void count_node(struct cluster *cluster, uint32_t node, int delta)
{
    if (!cluster->nodes[node])
        return;
    cluster->node_count += (size_t)delta;
    EACH (amount, cluster->nodes[node]->node->allocatable) {
        cluster->allocatable[amount->resource][node] += delta * amount->value;
        cluster->capacity[amount->resource] += (double)(delta * amount->value);
    }
    EACH (pod, cluster->pods_on_node[node])
        count(cluster, *pod, delta, false);
}

static void touch_every_node(struct cluster *cluster)
{
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        touch(cluster, node);
    cluster->nodes_revision++;
}

static void set_object(struct cluster *cluster, const struct change *change)
{
    const struct object *object = change->object;
    bool present = change->type == CHANGE_PUT;
    grow_to_catalog(cluster, object->kind);
    const struct object *before = cluster->objects[object->kind][object->id];
    if (object->kind == KIND_NODE)
        count_node(cluster, object->id, -1);
    cluster->objects[object->kind][object->id] = present ? object : NULL;
    cluster->revision++;
    storage_follow_object(cluster, change, before);
    uint32_t with_other_devices = cluster->devices ? devices_follow_object(cluster, change, before) : NONE;
    if (with_other_devices == EVERY_NODE)
        touch_every_node(cluster);
    else if (with_other_devices != NONE)
        touch(cluster, with_other_devices);
    if (object->kind == KIND_NODE) {
        count_node(cluster, object->id, 1);
        touch(cluster, object->id);
        cluster->nodes_revision++;
    } else if (object->kind == KIND_PDB) {
        selecting_objects_follow(cluster->pdbs, before, present ? object : NULL);
    } else if (object->kind == KIND_SERVICE) {
        selecting_objects_follow(cluster->services, before, present ? object : NULL);
        cluster->services_revision++;
    } else if (object->kind == KIND_NAMESPACE) {
        map_set_pointer(&cluster->namespace_labels, object->name, present ? object->labels : NULL);
        if (cluster->topology_counts)
            topology_counts_follow_namespaces(cluster->topology_counts);
    }
}

static void reserve(struct cluster *cluster, uint32_t node, const struct requests *requests, int64_t delta)
{
    cluster_shift_used(cluster, node, requests, delta);
    shift_scored(cluster, node, requests, delta);
    touch(cluster, node);
}

static void create_pod(struct cluster *cluster, const struct change *change)
{
    bool found = change->type == CHANGE_POD_FOUND;
    if (change->shape->spec->volumes)
        storage_add_pod(cluster, change->shape);
    vec_extend(cluster->pods, (size_t)change->id + 1);
    cluster->pods.at[change->id] = (struct pod){
        .shape = change->shape,
        .identity = change->identity,
        .started = NEVER,
        .node = NONE,
        .nominated = NONE,
        .only_node = found ? NONE : change->node,
        .priority = change->shape->priority,
        .gpu = change->gpu,
    };
    if (found)
        attach(cluster, change->id, change->node, false);
}

static void change_pod(struct cluster *cluster, const struct change *change)
{
    uint32_t id = change->id;
    struct pod *pod = &cluster->pods.at[id];
    switch (change->type) {
    case CHANGE_POD_UPDATED:
        count(cluster, id, -1, false);
        pod->shape = change->shape;
        if (pod->node != NONE)
            assign_gpu(cluster, pod, pod->node);
        cluster->revision++;
        count(cluster, id, 1, false);
        if (pod->nominated != NONE)
            touch(cluster, pod->nominated);
        break;
    case CHANGE_POD_NOMINATED:
        nominate(cluster, id, pod->node == NONE ? change->node : NONE);
        break;
    case CHANGE_POD_BOUND:
        nominate(cluster, id, NONE);
        if (pod->node != change->node || (change->gpu && change->gpu != pod->gpu)) {
            detach(cluster, id, false);
            pod->gpu = change->gpu ? change->gpu : pod->gpu;
            attach(cluster, id, change->node, false);
        }
        break;
    case CHANGE_POD_STARTED:
        pod->started = change->value;
        /* kube-scheduler's cache also marks the node as changed, and updates its snapshot. */
        if (pod->node != NONE)
            touch(cluster, pod->node);
        break;
    case CHANGE_POD_STOPPING:
        count(cluster, id, -1, false);
        pod->terminating = true;
        pod->preempted |= change->value != 0;
        count(cluster, id, 1, false);
        break;
    default:
        nominate(cluster, id, NONE);
        detach(cluster, id, false);
        if (change->type == CHANGE_POD_GONE)
            pod->shape = NULL;
    }
}

void cluster_apply(struct cluster *cluster, const struct change *change)
{
    switch (change->type) {
    case CHANGE_PUT:
    case CHANGE_DROP:
        set_object(cluster, change);
        break;
    case CHANGE_ALLOWANCE:
        cluster->allowance[change->id] = (int32_t)change->value;
        break;
    case CHANGE_PVC_BOUND:
        storage_bind_claim(cluster, change);
        cluster->revision++;
        break;
    case CHANGE_DEVICES:
        if (cluster->devices && devices_plan(cluster, change))
            touch(cluster, cluster->pods.at[change->id].node);
        break;
    case CHANGE_RESERVED:
        reserve(cluster, change->node, change->shape->spec->requests, change->value);
        break;
    case CHANGE_POD_CREATED:
    case CHANGE_POD_FOUND:
        create_pod(cluster, change);
        break;
    default:
        if (change->id < cluster->pods.len && cluster->pods.at[change->id].shape)
            change_pod(cluster, change);
    }
}

void cluster_rank(struct cluster *cluster, uint32_t pod, int32_t priority, uint16_t group)
{
    vec_extend(cluster->group_usage, (group + (size_t)1) * cluster->catalog->resources.len);
    count(cluster, pod, -1, false);
    cluster->pods.at[pod].priority = priority;
    cluster->pods.at[pod].group = group;
    count(cluster, pod, 1, false);
}

void cluster_try_adding(struct cluster *cluster, uint32_t pod, uint32_t node)
{
    vec_push(cluster->trial, (struct trial_step){ pod, node, 1, cluster->pods.at[pod].gpu });
    attach(cluster, pod, node, true);
}

void cluster_try_removing(struct cluster *cluster, uint32_t pod)
{
    vec_push(cluster->trial,
             (struct trial_step){ pod, cluster->pods.at[pod].node, -1, cluster->pods.at[pod].gpu });
    detach(cluster, pod, true);
}

void cluster_undo_to(struct cluster *cluster, size_t trial_length)
{
    while (cluster->trial.len > trial_length) {
        struct trial_step step = cluster->trial.at[--cluster->trial.len];
        if (step.delta > 0)
            detach(cluster, step.pod, true);
        else
            attach(cluster, step.pod, step.node, true);
        cluster->pods.at[step.pod].gpu = step.gpu;
    }
}
