#include "model/storage/binder.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/storage/records_internal.h"
#include "model/storage/static_volumes.h"

/* While a pod's claims are matched, this holds the volumes that its earlier claims have chosen. */
#define CHOSEN UINT64_MAX

static bool can_provision(const struct claim *claim, const struct object *node)
{
    return claim->class ? claim->class->provisions &&
                              node_selector_matches(&claim->class->allowed_topologies, node)
                        : claim->has_guessed_class;
}

/* A provisioner forgets a selected node that is gone. */
static const struct object *selected_node(const struct cluster *cluster, const struct pvc_spec *spec)
{
    return spec->selected_node
               ? cluster_object(cluster, KIND_NODE,
                                catalog_find(cluster->catalog, KIND_NODE, 0, spec->selected_node))
               : NULL;
}

/* List the claims that await a node, the smallest first, so that each gets the smallest volume. */
static void list_choices(const struct cluster *cluster, const struct shape *shape)
{
    struct cluster_storage *storage = cluster->storage;
    storage->choices.len = 0;
    for (uint32_t index = 0; index < shape_claim_count(shape); index++) {
        struct claim claim = shape_claim(cluster, shape, index);
        bool is_new = claim_awaits_node(&claim);
        size_t place = 0;
        EACH (other, storage->choices) {
            is_new = is_new && (claim.id == NONE || claim.id != other->claim);
            place += other->spec->size <= claim.spec->size;
        }
        if (is_new)
            vec_insert(storage->choices, place,
                       (struct volume_choice){ claim.spec, index, claim.id, claim.class_id, NONE });
    }
}

static bool choose_volume(const struct cluster *cluster, const struct shape *shape, const struct object *node,
                          struct volume_choice *choice, bool takes_any)
{
    struct claim claim = shape_claim(cluster, shape, choice->index);
    const struct object *selected = selected_node(cluster, claim.spec);
    if (claim.phase != CLAIM_DELAYED)
        return true;
    if (selected)
        return selected->id == node->id && can_provision(&claim, node);
    choice->volume =
        static_volumes_find(cluster, &(struct volume_search){ claim.spec, claim.class_id, node, takes_any });
    if (choice->volume != NONE)
        volume_state(cluster, choice->volume)->holder = CHOSEN;
    return choice->volume != NONE || can_provision(&claim, node);
}

/* Leave only the claims that can get a volume in `choices`, and return whether all can. */
static bool choose(const struct cluster *cluster, const struct shape *shape, const struct object *node,
                   bool only_asks)
{
    struct cluster_storage *storage = cluster->storage;
    list_choices(cluster, shape);
    size_t wanted = storage->choices.len;
    size_t kept = 0;
    EACH (choice, storage->choices)
        if (choose_volume(cluster, shape, node, choice, only_asks && choice == &vec_last(storage->choices)))
            storage->choices.at[kept++] = *choice;
    storage->choices.len = kept;
    EACH (choice, storage->choices)
        if (choice->volume != NONE)
            volume_state(cluster, choice->volume)->holder = 0;
    return kept == wanted;
}

void binder_choose(const struct cluster *cluster, const struct shape *shape, const struct object *node)
{
    choose(cluster, shape, node, false);
}

bool binder_provisions_anywhere(const struct claim *claim)
{
    return claim->phase == CLAIM_DELAYED && !claim->spec->selected_node &&
           (claim->class ? claim->class->provisions && !claim->class->allowed_topologies.present
                         : claim->has_guessed_class);
}

bool binder_can_bind(const struct cluster *cluster, const struct shape *shape, const struct object *node)
{
    return choose(cluster, shape, node, true);
}

bool binder_allows(const struct cluster *cluster, const struct shape *shape, const struct object *node)
{
    for (size_t index = 0; index < shape_claim_count(shape); index++) {
        struct claim claim = shape_claim(cluster, shape, index);
        if (claim.phase == CLAIM_MISSING || claim.phase == CLAIM_UNBOUND || claim.spec->is_lost ||
            claim.spec->is_deleted || !reach_includes(cluster->catalog, &claim.reach, node))
            return false;
    }
    return binder_can_bind(cluster, shape, node);
}

static struct change binding_of(uint32_t claim, uint32_t volume, uint32_t node)
{
    return (struct change){
        .type = CHANGE_PVC_BOUND, .id = claim, .node = volume == NONE ? node : NONE, .value = volume
    };
}

bool binder_next_for_pod(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                         struct change *binding)
{
    if (!shape->pvcs.len || !cluster->nodes[node])
        return false;
    binder_choose(cluster, shape, cluster->nodes[node]);
    EACH (choice, cluster->storage->choices) {
        if (choice->claim != NONE && !claim_state(cluster, choice->claim)->is_final) {
            *binding = binding_of(choice->claim, choice->volume, node);
            return true;
        }
    }
    return false;
}

/* A CSI provisioner spreads a StatefulSet's volumes over the topologies in turn.  It starts at one that a
 * 32-bit FNV-1 hash of the last word of the set's name gives. */
static uint32_t turn_of(const char *claim)
{
    const char *start = claim;
    const char *end = strrchr(claim, '-');
    int64_t ordinal = 0;
    if (end && parse_integer(end + 1, &ordinal) && ordinal <= UINT32_MAX) {
        const char *dash = memrchr(claim, '-', (size_t)(end - claim));
        start = dash ? dash + 1 : claim;
    } else {
        end = claim + strlen(claim);
        ordinal = 0;
    }
    uint32_t hash = 2166136261;
    for (; start < end; start++)
        hash = (hash * 16777619) ^ (unsigned char)*start;
    return hash + (uint32_t)ordinal;
}

struct topology_order {
    const struct cluster *cluster;
    topology_keys keys;
};

static int by_topology(const void *left, const void *right, void *context)
{
    const struct topology_order *order = context;
    const struct catalog *catalog = order->cluster->catalog;
    EACH (key, order->keys) {
        sym a = labels_get(order->cluster->nodes[*(const uint32_t *)left]->labels, *key);
        sym b = labels_get(order->cluster->nodes[*(const uint32_t *)right]->labels, *key);
        if (a != b)
            return strcmp(a == NONE ? "" : catalog_text(catalog, a),
                          b == NONE ? "" : catalog_text(catalog, b));
    }
    return 0;
}

static bool has_labels(const struct object *node, topology_keys keys)
{
    EACH (key, keys)
        if (labels_get(node->labels, *key) == NONE)
            return false;
    return true;
}

/* List one node for each topology in which the claim's class can provision, in the provisioner's order.  If
 * no node has the topology's labels, any node will do. */
static void list_topologies(const struct cluster *cluster, const struct claim *claim, topology_keys keys,
                            index_vec *nodes)
{
    struct map seen = { 0 };
    uint32_t any = NONE;
    nodes->len = 0;
    for (uint32_t id = 0; id < cluster->node_slots; id++) {
        struct volume_reach reach = { .origin = cluster->nodes[id], .keys = keys };
        if (!reach.origin || !can_provision(claim, reach.origin))
            continue;
        any = MIN(any, id);
        if (has_labels(reach.origin, keys) && map_add(&seen, reach_digest(cluster->catalog, &reach), 1) == 1)
            vec_push(*nodes, id);
    }
    vec_sort_with(*nodes, by_topology, &(struct topology_order){ cluster, keys });
    if (nodes->len == 0 && any != NONE)
        vec_push(*nodes, any);
    map_release(&seen);
}

/* A node in the topology that the provisioner chooses when there is no pod to go by; or NONE. */
static uint32_t provisioning_node(const struct cluster *cluster, const struct claim *claim)
{
    struct cluster_storage *storage = cluster->storage;
    const char *name = catalog_text(cluster->catalog, cluster->catalog->names[KIND_PVC].at[claim->id].name);
    topology_keys keys;
    claim_topology_keys(cluster, claim, NULL, &keys);
    uint64_t stamp = hash_mix(hash_mix((uintptr_t)claim->class, (uintptr_t)keys.at), cluster->nodes_revision);
    if (storage->topologies_stamp != stamp)
        list_topologies(cluster, claim, keys, &storage->topologies);
    storage->topologies_stamp = stamp;
    return storage->topologies.len ? storage->topologies.at[turn_of(name) % storage->topologies.len] : NONE;
}

/* A claim without a class, in an input that does not show the default class, takes a volume without a class
 * if one suits it. */
static bool binds_at_once(const struct claim *claim)
{
    bool may_lack_class = claim->phase == CLAIM_DELAYED && claim->class_id == NONE;
    return (claim->phase == CLAIM_UNBOUND || may_lack_class) && claim->spec->volume == NONE &&
           !claim->spec->is_ephemeral && !claim->spec->has_recorded_volume;
}

bool binder_next_immediate(const struct cluster *cluster, struct change *binding)
{
    struct cluster_storage *storage = cluster->storage;
    while (storage->examined < storage->unexamined.len) {
        struct claim claim = cluster_claim(cluster, storage->unexamined.at[storage->examined++]);
        struct claim_state *state = claim_state(cluster, claim.id);
        state->is_queued = false;
        if (!binds_at_once(&claim) || state->is_final || !cluster_object(cluster, KIND_PVC, claim.id))
            continue;
        uint32_t volume = static_volumes_find(
            cluster, &(struct volume_search){ .claim = claim.spec, .class = claim.class_id });
        bool provisions = volume == NONE && claim.class && !state->shown.unbound;
        *binding = binding_of(claim.id, volume, provisions ? provisioning_node(cluster, &claim) : NONE);
        if (volume != NONE || binding->node != NONE)
            return true;
        state->is_queued = claim.phase == CLAIM_UNBOUND;
        if (state->is_queued)
            vec_push(storage->stalled, claim.id);
    }
    storage->examined = storage->unexamined.len = 0;
    return false;
}
