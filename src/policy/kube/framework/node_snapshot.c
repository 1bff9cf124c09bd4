#include "policy/kube/framework/node_snapshot.h"

#include "base/bits.h"
#include "base/hash.h"

/* Below this limit, a double holds 100 times an amount exactly, and a quotient cannot round up to a whole
 * number. */
#define LARGEST_EXACT ((int64_t)1 << 46)

/* Copy an array into the arena, sized for the snapshot's new capacity.  One item covers `per` positions. */
static void *resized(struct node_snapshot *snapshot, const void *items, size_t old_capacity, size_t per,
                     size_t size)
{
    void *copy = arena_alloc(&snapshot->arena, snapshot->capacity / per * size);
    return old_capacity ? memcpy(copy, items, old_capacity / per * size) : copy;
}

#define RESIZE(array, per)                                                                                   \
    ((array) = resized(snapshot, array, old_capacity, per, sizeof(__typeof__(*(array)))))

void node_snapshot_grow(struct node_snapshot *snapshot)
{
    size_t old_capacity = snapshot->capacity;

    snapshot->capacity = (snapshot->cluster->object_slots[KIND_NODE] / BLOCK + 1) * BLOCK;
    size_t nodes = snapshot->order.len;
    vec_extend(snapshot->order, snapshot->capacity); /* scans read whole blocks */
    snapshot->order.len = nodes;
    RESIZE(snapshot->position, 1);
    RESIZE(snapshot->known, 1);
    for (size_t resource = 0; resource < snapshot->cluster->catalog->resources.len; resource++) {
        RESIZE(snapshot->allocatable[resource], 1);
        RESIZE(snapshot->used[resource], 1);
    }
    RESIZE(snapshot->scored[RESOURCE_CPU], 1);
    RESIZE(snapshot->scored[RESOURCE_MEMORY], 1);
    RESIZE(snapshot->nominated, BLOCK);
    RESIZE(snapshot->usage.of_position, 1);
    RESIZE(snapshot->usage.of_block, BLOCK);
    RESIZE(snapshot->objects.of_position, 1);
    RESIZE(snapshot->objects.of_block, BLOCK);
}

void node_snapshot_init(struct node_snapshot *snapshot, const struct cluster *cluster)
{
    *snapshot = (struct node_snapshot){ .cluster = cluster, .exact = true };
    snapshot->allocatable = ARENA_NEW(&snapshot->arena, double *, cluster->catalog->resources.len);
    snapshot->used = ARENA_NEW(&snapshot->arena, double *, cluster->catalog->resources.len);
    node_snapshot_grow(snapshot);
}

void node_snapshot_release(struct node_snapshot *snapshot)
{
    EACH (zone, snapshot->zones)
        vec_release(zone->nodes);
    vec_release(snapshot->zones);
    vec_release(snapshot->order);
    vec_release(snapshot->touched);
    arena_release(&snapshot->arena);
}

static sym either_label(const struct catalog *catalog, const struct object *node, const char *old_key,
                        const char *key)
{
    sym value = labels_get(node->labels, symbols_find(&catalog->symbols, old_key));
    value = value != NONE ? value : labels_get(node->labels, symbols_find(&catalog->symbols, key));
    return value != NONE ? value : 0;
}

static uint64_t zone_key(const struct catalog *catalog, const struct object *node)
{
    return key_pair(either_label(catalog, node, "failure-domain.beta.kubernetes.io/region",
                                 "topology.kubernetes.io/region"),
                    either_label(catalog, node, "failure-domain.beta.kubernetes.io/zone", ZONE_LABEL));
}

static struct zone *zone_of(struct node_snapshot *snapshot, const struct object *node)
{
    uint64_t key = zone_key(snapshot->cluster->catalog, node);
    EACH (zone, snapshot->zones)
        if (zone->key == key)
            return zone;
    vec_push(snapshot->zones, (struct zone){ .key = key });
    return &vec_last(snapshot->zones);
}

static void leave_zone(struct node_snapshot *snapshot, const struct object *node)
{
    struct zone *zone = zone_of(snapshot, node);
    index_vec_remove(&zone->nodes, node->id);
    if (zone->nodes.len == 0) {
        vec_release(zone->nodes);
        memmove(zone, zone + 1, (size_t)(snapshot->zones.at + --snapshot->zones.len - zone) * sizeof *zone);
    }
}

static void join_zone(struct node_snapshot *snapshot, const struct object *node)
{
    struct zone *zone = zone_of(snapshot, node);
    vec_push(zone->nodes, node->id);
}

static void mark(struct stamps *stamps, size_t position, uint64_t stamp)
{
    stamps->of_position[position] = stamps->of_block[position / BLOCK] = stamp;
}

static inline void copy_scored(struct node_snapshot *snapshot, size_t position, uint32_t node)
{
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++)
        snapshot->scored[resource][position] =
            (double)scored_on_node(snapshot->cluster, resource, node, snapshot->scores_sidecars);
}

void node_snapshot_score_sidecars(struct node_snapshot *snapshot, bool scores_sidecars)
{
    if (snapshot->scores_sidecars == scores_sidecars)
        return;
    snapshot->scores_sidecars = scores_sidecars;
    for (size_t position = 0; position < snapshot->order.len; position++)
        copy_scored(snapshot, position, snapshot->order.at[position]);
}

static void copy_node(struct node_snapshot *snapshot, uint32_t node, bool moved)
{
    const struct cluster *cluster = snapshot->cluster;
    size_t position = snapshot->position[node];
    size_t resources = cluster->catalog->resources.len;
    if (moved || snapshot->known[node] != cluster->nodes[node]) {
        for (size_t resource = 0; resource < resources; resource++) {
            snapshot->allocatable[resource][position] = (double)cluster->allocatable[resource][node];
            snapshot->exact &= cluster->allocatable[resource][node] < LARGEST_EXACT;
        }
        snapshot->known[node] = cluster->nodes[node];
        mark(&snapshot->objects, position, snapshot->stamp);
    }
    for (size_t resource = 0; resource < resources; resource++)
        snapshot->used[resource][position] = (double)cluster->used[resource][node];
    copy_scored(snapshot, position, node);
    snapshot->nominated[position / BLOCK] &= ~BIT(position % BLOCK);
    snapshot->nominated[position / BLOCK] |= cluster->nominated_pods[node].len ? BIT(position % BLOCK) : 0;
    mark(&snapshot->usage, position, snapshot->stamp);
}

static void rebuild(struct node_snapshot *snapshot)
{
    snapshot->order.len = 0;
    for (size_t turn = 0; snapshot->order.len < snapshot->cluster->node_count; turn++)
        EACH (zone, snapshot->zones)
            if (turn < zone->nodes.len)
                vec_push(snapshot->order, zone->nodes.at[turn]);
    for (uint32_t position = 0; position < snapshot->order.len; position++) {
        snapshot->position[snapshot->order.at[position]] = position;
        copy_node(snapshot, snapshot->order.at[position], true);
    }
}

static int by_arrival(const void *left, const void *right, void *context)
{
    const struct node_snapshot *snapshot = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (snapshot->started)
        return COMPARE(catalog_node_rank(snapshot->cluster->catalog, a),
                       catalog_node_rank(snapshot->cluster->catalog, b));
    return strcmp(catalog_node_name(snapshot->cluster->catalog, a),
                  catalog_node_name(snapshot->cluster->catalog, b));
}

/* Return true if a node was added or removed.  As upstream, a node that only changes zone keeps its position
 * until some node is added or removed. */
static bool follow_zones(struct node_snapshot *snapshot)
{
    const struct cluster *cluster = snapshot->cluster;
    bool reordered = false;
    vec_sort_with(snapshot->touched, by_arrival, snapshot);
    EACH (node, snapshot->touched) {
        const struct object *before = snapshot->known[*node];
        const struct object *now = cluster->nodes[*node];
        if (before == now ||
            (before && now && zone_key(cluster->catalog, before) == zone_key(cluster->catalog, now)))
            continue;
        if (before)
            leave_zone(snapshot, before);
        if (now)
            join_zone(snapshot, now);
        else
            snapshot->known[*node] = NULL;
        reordered |= !before || !now;
    }
    return reordered;
}

void node_snapshot_follow(struct node_snapshot *snapshot)
{
    const struct cluster *cluster = snapshot->cluster;
    bool objects_changed = false;
    if (snapshot->cursor == cluster->touches)
        return;
    cluster_touched_since(cluster, &snapshot->cursor, &snapshot->touched);
    snapshot->stamp++;
    EACH (node, snapshot->touched)
        objects_changed |= snapshot->known[*node] != cluster->nodes[*node];
    if (objects_changed && follow_zones(snapshot))
        rebuild(snapshot);
    else
        EACH (node, snapshot->touched)
            if (cluster->nodes[*node])
                copy_node(snapshot, *node, false);
    snapshot->started = true;
}
