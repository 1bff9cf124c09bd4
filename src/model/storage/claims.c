#include "model/storage/claims.h"

#include "model/storage/records_internal.h"

static void find_class(const struct cluster *cluster, struct claim *claim)
{
    const struct cluster_storage *storage = cluster->storage;
    claim->class_id = claim->spec->class;
    if (claim->spec->has_default_class && storage->default_classes.len)
        claim->class_id = vec_last(storage->default_classes);
    const struct object *class = cluster_object(cluster, KIND_STORAGE_CLASS, claim->class_id);
    claim->class = class ? class->storage_class : NULL;
    claim->has_guessed_class =
        !class && !storage->has_every_class &&
        (claim->class_id == NONE ? claim->spec->has_default_class
                                 : !class_state(cluster, claim->class_id)->is_mentioned);
}

/* Another claim's volume of the same class, which shows what the class makes; or NULL. */
static const struct object *example_volume(const struct cluster *cluster, const struct claim *claim)
{
    object_ref example = claim->class_id == NONE ? 0 : class_state(cluster, claim->class_id)->example;
    return example ? cluster_object(cluster, KIND_VOLUME, example - 1) : NULL;
}

static sym driver_of(const struct cluster *cluster, const struct claim *claim)
{
    if (claim->reach.volume)
        return claim->reach.volume->volume->driver;
    if (claim->spec->has_recorded_volume)
        return claim->spec->recorded_driver;
    if (claim->class && claim->class->driver != UNKNOWN_DRIVER)
        return claim->class->driver;
    const struct object *example = example_volume(cluster, claim);
    if (example)
        return example->volume->driver;
    return claim->phase == CLAIM_MISSING || claim_is_shareable(claim) ? 0 : UNKNOWN_DRIVER;
}

static void bind_to_guessed_volume(const struct claim_state *state, struct claim *claim)
{
    claim->phase = CLAIM_BOUND;
    claim->has_guessed_volume = true;
    claim->reach =
        (struct volume_reach){ NULL, state->shown.nodes, state->shown.zone, state->origin, state->keys };
}

static void bind_to_volume(const struct cluster *cluster, const struct claim_state *state, uint32_t id,
                           struct claim *claim)
{
    const struct object *volume = cluster_object(cluster, KIND_VOLUME, id);
    const struct volume_state *held = volume_state(cluster, id);
    if (!volume && !held->is_mentioned) {
        bind_to_guessed_volume(state, claim);
        return;
    }
    bool is_own = volume && (volume->volume->claim == claim->id || held->holder == claim_holder(claim->id));
    if (is_own && claim->spec->volume == id)
        is_own = volume->volume->claim == claim->id || volume->volume->claim == NONE;
    claim->phase = is_own ? CLAIM_BOUND : CLAIM_UNBOUND;
    claim->reach.volume = is_own ? volume : NULL;
}

static void find_phase(const struct cluster *cluster, const struct claim_state *state, bool has_object,
                       struct claim *claim)
{
    object_ref volume = state->volume ? state->volume : state->reserved;
    if (!has_object && state->is_mentioned) {
        claim->phase = CLAIM_MISSING;
    } else if (volume) {
        bind_to_volume(cluster, state, volume - 1, claim);
    } else if (!has_object && !state->shown.unbound) {
        bind_to_guessed_volume(state, claim);
    } else if (state->origin) {
        claim->phase = CLAIM_BOUND;
        claim->reach = (struct volume_reach){ .origin = state->origin, .keys = state->keys };
    } else {
        bool waits = claim->class ? claim->class->waits_for_pod : claim->has_guessed_class;
        bool is_known = claim->class && !claim->class->is_guessed;
        claim->phase = waits && (is_known || !state->shown.unbound) ? CLAIM_DELAYED : CLAIM_UNBOUND;
    }
}

struct claim cluster_claim(const struct cluster *cluster, uint32_t id)
{
    static const struct pvc_spec unknown = { .volume = NONE, .class = NONE };
    const struct object *object = cluster_object(cluster, KIND_PVC, id);
    struct claim claim = { .id = id, .spec = object ? object->pvc : &unknown };
    find_class(cluster, &claim);
    find_phase(cluster, claim_state(cluster, id), object != NULL, &claim);
    claim.driver = driver_of(cluster, &claim);
    return claim;
}

/* An ephemeral claim follows its pod even if its class binds at once. */
struct claim shape_claim(const struct cluster *cluster, const struct shape *shape, size_t index)
{
    if (index < shape->pvcs.len)
        return cluster_claim(cluster, shape->pvcs.at[index]);
    struct claim claim = { .id = NONE, .spec = shape->spec->volumes->ephemeral.at[index - shape->pvcs.len] };
    find_class(cluster, &claim);
    claim.phase =
        claim.class || claim.has_guessed_class || claim.class_id == NONE ? CLAIM_DELAYED : CLAIM_UNBOUND;
    claim.driver = driver_of(cluster, &claim);
    return claim;
}

uint32_t claim_users(const struct cluster *cluster, uint32_t id)
{
    return claim_state(cluster, id)->users;
}

const struct csi_node_spec *node_csi_drivers(const struct cluster *cluster, const struct object *node)
{
    return map_pointer(&cluster->storage->csi_nodes,
                       node->node->csi_node ? node->node->csi_node : node->name);
}

static const struct csi_driver *driver_on(const struct cluster *cluster, sym name, const struct object *node)
{
    const struct csi_node_spec *own = node ? node_csi_drivers(cluster, node) : NULL;
    for (size_t i = 0; own && i < own->drivers.len; i++)
        if (own->drivers.at[i].name == name)
            return &own->drivers.at[i];
    return map_pointer(&cluster->storage->drivers, name);
}

/* A real volume is better evidence than the driver's keys, because some drivers report a key for each node
 * and still make volumes that every node can reach. */
bool claim_topology_keys(const struct cluster *cluster, const struct claim *claim, const struct object *node,
                         topology_keys *keys)
{
    const struct cluster_storage *storage = cluster->storage;
    const struct object *example = example_volume(cluster, claim);
    const struct csi_driver *driver = driver_on(cluster, claim->driver, node);
    const topology_keys zone = { &storage->zone_key, 1 };
    if (claim->spec->has_recorded_volume) {
        *keys = claim->spec->recorded_keys;
    } else if (example && example->volume->driver == claim->driver) {
        bool by_label = !example->volume->keys.len && volume_zone_label(cluster->catalog, example);
        *keys = by_label ? zone : example->volume->keys;
    } else if (driver) {
        *keys = driver->keys;
    } else if (claim->class && claim->class->keys.len) {
        *keys = claim->class->keys;
    } else if (claim->class && !claim->class->provisions) {
        *keys = (topology_keys){ &storage->hostname_key, 1 };
        return false;
    } else {
        *keys = claim_is_shareable(claim) ? (topology_keys){ 0 } : zone;
        return false;
    }
    return true;
}

static const char *guess_at_reach(const struct cluster *cluster, const struct claim *claim)
{
    topology_keys keys;
    if (claim->has_guessed_volume && claim->reach.zone)
        return "PersistentVolumeClaims have no PersistentVolume in the input, so their pods are kept in "
               "their "
               "recorded zone; add `kubectl get pv,pvc -A -o yaml` to the input";
    bool is_static = claim->phase != CLAIM_BOUND && claim->class && !claim->class->provisions;
    if (!claim_awaits_node(claim) || is_static || claim_topology_keys(cluster, claim, NULL, &keys))
        return NULL;
    if (claim->class && !claim->class->provisions)
        return "PersistentVolumeClaims have no PersistentVolume in the input, and their StorageClass has no "
               "provisioner, so each stays on the node of its first pod; add `kubectl get pv -o yaml` to the "
               "input";
    return keys.len ? "PersistentVolumeClaims have no PersistentVolume in the input and no recorded zone, so "
                      "each takes the zone in which its first pod is placed"
                    : "PersistentVolumeClaims that many nodes may share have no PersistentVolume in the "
                      "input, so podsim assumes that every node can reach them";
}

static const char *guess_at_binding(const struct claim *claim)
{
    if (claim->phase == CLAIM_UNBOUND && claim->spec->volume == NONE && claim->class &&
        claim->class->provisions)
        return "PersistentVolumeClaims bind before their pods are placed (volumeBindingMode: Immediate), so "
               "podsim chooses each one's zone from its name, as a CSI provisioner does";
    if (claim->phase != CLAIM_DELAYED || claim->spec->has_recorded_volume)
        return NULL;
    if (claim->has_guessed_class || (claim->class && claim->class->is_guessed))
        return "PersistentVolumeClaims have no StorageClass in the input, so podsim assumes that each waits "
               "for its first pod; add `kubectl get storageclasses -o yaml` to the input";
    return claim->class && !claim->class->waits_for_pod
               ? "ephemeral volumes have a StorageClass that binds at once, but podsim lets them follow "
                 "their pods"
               : NULL;
}

static const char *guess_at_limit(const struct cluster *cluster, const struct claim *claim)
{
    if (!claim->driver || claim_is_shareable(claim))
        return NULL;
    if (!cluster->storage->csi_nodes.count)
        return "PersistentVolumeClaims are in use, and the input has no CSINodes, so podsim assumes that a "
               "node can attach any number; add `kubectl get csinodes -o yaml` to the input";
    return claim->driver == UNKNOWN_DRIVER
               ? "PersistentVolumeClaims have an unknown driver, so each counts against its node's lowest "
                 "attach limit; add `kubectl get storageclasses,pv -o yaml` to the input"
               : NULL;
}

bool claim_note_guesses(const struct cluster *cluster, const struct claim *claim, const char *name,
                        struct notes *notes)
{
    bool is_stuck =
        claim->phase == CLAIM_UNBOUND && claim->id != NONE && claim_state(cluster, claim->id)->shown.unbound;
    const char *const guesses[] = { guess_at_reach(cluster, claim), guess_at_binding(claim),
                                    guess_at_limit(cluster, claim) };
    for (size_t i = 0; i < ARRAY_LEN(guesses) && !is_stuck; i++)
        if (guesses[i])
            notes_add(notes, NOTE_GUESSED_VOLUME, 1, name, guesses[i]);
    return guesses[0];
}
