#include "model/storage/state.h"

#include "base/hash.h"
#include "model/storage/binder.h"
#include "model/storage/records_internal.h"
#include "model/storage/static_volumes.h"

struct cluster_storage *storage_create(const struct catalog *catalog, const struct pvc_topology *pvcs)
{
    struct cluster_storage *storage = NEW(struct cluster_storage, 1);
    storage->zone_key = catalog->zone_key;
    storage->hostname_key = catalog->hostname_key;
    for (size_t id = 0; id < catalog_count(catalog->base ? catalog->base : catalog, KIND_PVC); id++)
        vec_push(storage->claims, (struct claim_state){ .shown = pvcs[id] });
    return storage;
}

void storage_destroy(struct cluster_storage *storage)
{
    EACH (list, storage->lists)
        vec_release(*list);
    EACH (node, storage->nodes) {
        map_release(&node->attached);
        vec_release(node->counts);
    }
    vec_release(storage->lists);
    vec_release(storage->claims);
    vec_release(storage->volumes);
    vec_release(storage->classes);
    vec_release(storage->default_classes);
    vec_release(storage->nodes);
    vec_release(storage->listed_keys);
    vec_release(storage->unexamined);
    vec_release(storage->stalled);
    vec_release(storage->topologies);
    vec_release(storage->choices);
    map_release(&storage->csi_nodes);
    map_release(&storage->drivers);
    map_release(&storage->traits);
    map_release(&storage->writers);
    map_release(&storage->ephemeral);
    map_release(&storage->list_by_key);
    map_release(&storage->counted);
    free(storage);
}

static void queue_claim(struct cluster *cluster, uint32_t id)
{
    if (!claim_state(cluster, id)->is_queued)
        vec_push(cluster->storage->unexamined, id);
    claim_state(cluster, id)->is_queued = true;
}

static void retry_stalled(struct cluster_storage *storage)
{
    EACH (id, storage->stalled)
        vec_push(storage->unexamined, *id);
    storage->stalled.len = 0;
}

static void free_volume(struct cluster *cluster, uint32_t volume, uint64_t holder)
{
    if (volume != NONE && volume_state(cluster, volume)->holder == holder)
        volume_state(cluster, volume)->holder = 0;
}

static void unbind(struct cluster *cluster, uint32_t id)
{
    struct claim_state *state = claim_state(cluster, id);
    free_volume(cluster, state->volume - 1, claim_holder(id));
    cluster->storage->volumes_revision += state->volume && state->users;
    state->volume = 0;
    state->origin = NULL;
    state->keys = (topology_keys){ 0 };
}

static void give_volume(struct cluster *cluster, uint32_t id, uint32_t volume)
{
    cluster->storage->volumes_revision += claim_state(cluster, id)->users > 0;
    claim_state(cluster, id)->volume = volume + 1;
    if (!volume_state(cluster, volume)->holder)
        volume_state(cluster, volume)->holder = claim_holder(id);
}

static void provision(struct cluster *cluster, uint32_t id, const struct object *node)
{
    struct claim claim = cluster_claim(cluster, id);
    struct claim_state *state = claim_state(cluster, id);
    claim_topology_keys(cluster, &claim, node, &state->keys);
    state->origin = node;
}

static void drop_claim(struct cluster *cluster, uint32_t id)
{
    struct claim_state *state = claim_state(cluster, id);
    const struct object *volume =
        cluster_object(cluster, KIND_VOLUME, (state->volume ? state->volume : state->reserved) - 1);
    if (volume && !volume->volume->is_reclaimed)
        volume_state(cluster, volume->id)->is_released = true;
    unbind(cluster, id);
    state->reserved = 0;
    state->is_final = false;
    retry_stalled(cluster->storage);
}

static void put_claim(struct cluster *cluster, const struct object *claim, const struct object *before)
{
    const struct pvc_spec *spec = claim->pvc;
    struct claim_state *state = claim_state(cluster, claim->id);
    if (spec->volume != (before ? before->pvc->volume : NONE)) {
        unbind(cluster, claim->id);
        state->is_final = false;
        if (spec->volume != NONE && !spec->is_ephemeral)
            give_volume(cluster, claim->id, spec->volume);
    }
    if (spec->class != NONE && cluster_object(cluster, KIND_VOLUME, spec->volume)) {
        class_state(cluster, spec->class)->example = spec->volume + 1;
        cluster->storage->volumes_revision++;
    }
    if (!state->shown.from_template || state->is_used)
        queue_claim(cluster, claim->id);
}

static void follow_volume(struct cluster *cluster, const struct object *volume, const struct object *before)
{
    if (before && before->volume->claim != NONE &&
        claim_state(cluster, before->volume->claim)->reserved == before->id + 1)
        claim_state(cluster, before->volume->claim)->reserved = 0;
    if (!volume)
        return;
    const struct volume_spec *spec = volume->volume;
    struct volume_state *state = volume_state(cluster, volume->id);
    state->is_released = state->is_released && before && before->volume->claim == spec->claim;
    static_volumes_add(cluster, volume, before);
    retry_stalled(cluster->storage);
    if (spec->claim == NONE || spec->is_unavailable || state->is_released)
        return;
    claim_state(cluster, spec->claim)->reserved = volume->id + 1;
    const struct object *claim = cluster_object(cluster, KIND_PVC, spec->claim);
    uint32_t class = spec->class == NONE && claim ? claim->pvc->class : spec->class;
    if (class != NONE)
        class_state(cluster, class)->example = volume->id + 1;
}

static void follow_class(struct cluster *cluster, const struct object *class, bool present)
{
    struct cluster_storage *storage = cluster->storage;
    class_state(cluster, class->id)->is_mentioned = true;
    storage->has_every_class |= !class->name;
    if (!present || !class->storage_class->is_default)
        index_vec_remove(&storage->default_classes, class->id);
    else if (!index_vec_has(&storage->default_classes, class->id))
        vec_push(storage->default_classes, class->id);
    retry_stalled(storage);
}

static void put_csi_node(struct cluster_storage *storage, const struct object *object)
{
    map_set_pointer(&storage->csi_nodes, object->name, object->csi_node);
    EACH (driver, object->csi_node->drivers)
        map_set_pointer(&storage->drivers, driver->name, driver);
}

static void follow_capacity(struct cluster *cluster, const struct storage_capacity_spec *capacity)
{
    if (capacity->class != NONE)
        class_state(cluster, capacity->class)->has_capacities = true;
}

void storage_follow_object(struct cluster *cluster, const struct change *change, const struct object *before)
{
    const struct object *object = change->object;
    bool present = change->type == CHANGE_PUT;
    cluster->storage->volumes_revision += object->kind == KIND_PVC
                                              ? claim_state(cluster, object->id)->users > 0
                                              : kind_is_storage(object->kind);
    if (object->kind == KIND_PVC) {
        claim_state(cluster, object->id)->is_mentioned = true;
        if (present)
            put_claim(cluster, object, before);
        else if (before)
            drop_claim(cluster, object->id);
    } else if (object->kind == KIND_VOLUME) {
        volume_state(cluster, object->id)->is_mentioned = true;
        follow_volume(cluster, present ? object : NULL, before);
    } else if (object->kind == KIND_STORAGE_CLASS) {
        follow_class(cluster, object, present);
    } else if (object->kind == KIND_CSI_NODE && present) {
        put_csi_node(cluster->storage, object);
    } else if (object->kind == KIND_CSI_DRIVER) {
        map_set_pointer(&cluster->storage->traits, object->name, present ? object->decoded : NULL);
    } else if (object->kind == KIND_STORAGE_CAPACITY) {
        follow_capacity(cluster, object->decoded);
    } else if (object->kind == KIND_NODE && !before) {
        retry_stalled(cluster->storage);
    }
}

/* The binding overrules what this cluster had assumed, even for another claim. */
static void take_volume(struct cluster *cluster, uint32_t id, uint32_t volume)
{
    uint64_t holder = volume_state(cluster, volume)->holder;
    if (holder && holder < pod_holder(0) && !claim_state(cluster, (uint32_t)holder - 1)->is_final)
        unbind(cluster, (uint32_t)holder - 1);
    unbind(cluster, id);
    volume_state(cluster, volume)->holder = 0;
    give_volume(cluster, id, volume);
}

void storage_bind_claim(struct cluster *cluster, const struct change *change)
{
    const struct object *node = cluster_object(cluster, KIND_NODE, change->node);
    if (change->value != NONE) {
        take_volume(cluster, change->id, (uint32_t)change->value);
    } else if (node) {
        if (cluster_claim(cluster, change->id).spec->volume == NONE)
            unbind(cluster, change->id);
        provision(cluster, change->id, node);
    }
    claim_state(cluster, change->id)->is_final = true;
}

void storage_add_pod(struct cluster *cluster, const struct shape *shape)
{
    EACH (id, shape->pvcs) {
        claim_state(cluster, *id)->is_used = true;
        queue_claim(cluster, *id);
    }
}

void storage_count_pod(struct cluster *cluster, const struct pod *pod, int delta)
{
    size_t volumes = shape_claim_count(pod->shape) + pod->shape->spec->volumes->disks.len;
    struct node_volumes *node = node_volumes(cluster, pod->node);
    node->uses += (uint32_t)delta * (uint32_t)volumes;
    node->drivers = NULL;
    EACH (id, pod->shape->pvcs) {
        claim_state(cluster, *id)->users += (uint32_t)delta;
        if (!pod->terminating) {
            claim_state(cluster, *id)->writers += (uint32_t)delta;
            map_add(&cluster->storage->writers, key_pair(*id, pod->node), delta);
        }
    }
}

void storage_assume_volumes(struct cluster *cluster, uint32_t pod)
{
    const struct object *node = cluster->nodes[cluster_pod(cluster, pod)->node];
    if (!node)
        return;
    binder_choose(cluster, cluster_pod(cluster, pod)->shape, node);
    EACH (choice, cluster->storage->choices) {
        if (choice->claim != NONE && choice->volume != NONE) {
            give_volume(cluster, choice->claim, choice->volume);
        } else if (choice->claim != NONE) {
            provision(cluster, choice->claim, node);
        } else if (choice->volume != NONE) {
            volume_state(cluster, choice->volume)->holder = pod_holder(pod);
            map_set_index(&cluster->storage->ephemeral, key_pair(pod, choice->index), choice->volume);
        }
    }
}

void storage_forget_volumes(struct cluster *cluster, uint32_t pod)
{
    const struct shape *shape = cluster_pod(cluster, pod)->shape;
    EACH (id, shape->pvcs) {
        struct claim_state *state = claim_state(cluster, *id);
        if (state->users || state->is_final)
            continue;
        if (cluster_claim(cluster, *id).spec->volume == NONE)
            unbind(cluster, *id);
        state->origin = NULL;
        state->keys = (topology_keys){ 0 };
    }
    for (uint32_t index = (uint32_t)shape->pvcs.len; index < shape_claim_count(shape); index++) {
        free_volume(cluster, map_index(&cluster->storage->ephemeral, key_pair(pod, index)), pod_holder(pod));
        map_set(&cluster->storage->ephemeral, key_pair(pod, index), 0);
    }
}
