#include "policy/kube/framework/node_snapshot.h"

#include "base/bits.h"
#include "base/hash.h"

/* Below this, 100 times an amount is a whole double, and a quotient cannot round up to a whole number. */
#define LARGEST_EXACT ((int64_t)1 << 46)

static struct stamps make_stamps(struct node_snapshot *node_snapshot)
{
    return (struct stamps){ ARENA_NEW(&node_snapshot->arena, uint64_t, node_snapshot->capacity),
                            ARENA_NEW(&node_snapshot->arena, uint64_t, node_snapshot->capacity / BLOCK) };
}

void node_snapshot_init(struct node_snapshot *node_snapshot, const struct cluster *cluster)
{
    size_t resources = cluster->catalog->resources.len;
    size_t capacity = (cluster->node_slots / BLOCK + 1) * BLOCK;
    struct arena *arena = &node_snapshot->arena;
    *node_snapshot = (struct node_snapshot){ .cluster = cluster, .capacity = capacity, .exact = true };
    vec_extend(node_snapshot->order, capacity); /* scans read whole blocks */
    node_snapshot->order.len = 0;
    node_snapshot->position = ARENA_NEW(arena, uint32_t, capacity);
    node_snapshot->known = ARENA_NEW(arena, const struct object *, capacity);
    node_snapshot->allocatable = ARENA_NEW(arena, double *, resources);
    node_snapshot->used = ARENA_NEW(arena, double *, resources);
    for (size_t resource = 0; resource < resources; resource++) {
        node_snapshot->allocatable[resource] = ARENA_NEW(arena, double, capacity);
        node_snapshot->used[resource] = ARENA_NEW(arena, double, capacity);
    }
    node_snapshot->scored[RESOURCE_CPU] = ARENA_NEW(arena, double, capacity);
    node_snapshot->scored[RESOURCE_MEMORY] = ARENA_NEW(arena, double, capacity);
    node_snapshot->nominated = ARENA_NEW(arena, uint64_t, capacity / BLOCK);
    node_snapshot->usage = make_stamps(node_snapshot);
    node_snapshot->objects = make_stamps(node_snapshot);
}

void node_snapshot_release(struct node_snapshot *node_snapshot)
{
    EACH (zone, node_snapshot->zones)
        vec_release(zone->nodes);
    vec_release(node_snapshot->zones);
    vec_release(node_snapshot->order);
    vec_release(node_snapshot->touched);
    arena_release(&node_snapshot->arena);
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

static struct zone *zone_of(struct node_snapshot *node_snapshot, const struct object *node)
{
    uint64_t key = zone_key(node_snapshot->cluster->catalog, node);
    EACH (zone, node_snapshot->zones)
        if (zone->key == key)
            return zone;
    vec_push(node_snapshot->zones, (struct zone){ .key = key });
    return &vec_last(node_snapshot->zones);
}

static void leave_zone(struct node_snapshot *node_snapshot, const struct object *node)
{
    struct zone *zone = zone_of(node_snapshot, node);
    index_vec_remove(&zone->nodes, node->id);
    if (zone->nodes.len == 0) {
        vec_release(zone->nodes);
        memmove(zone, zone + 1,
                (size_t)(node_snapshot->zones.at + --node_snapshot->zones.len - zone) * sizeof *zone);
    }
}

static void join_zone(struct node_snapshot *node_snapshot, const struct object *node)
{
    struct zone *zone = zone_of(node_snapshot, node);
    vec_push(zone->nodes, node->id);
}

static void mark(struct stamps *stamps, size_t position, uint64_t stamp)
{
    stamps->of_position[position] = stamps->of_block[position / BLOCK] = stamp;
}

static void copy_node(struct node_snapshot *node_snapshot, uint32_t node, bool moved)
{
    const struct cluster *cluster = node_snapshot->cluster;
    size_t position = node_snapshot->position[node];
    size_t resources = cluster->catalog->resources.len;
    if (moved || node_snapshot->known[node] != cluster->nodes[node]) {
        for (size_t resource = 0; resource < resources; resource++) {
            node_snapshot->allocatable[resource][position] = (double)cluster->allocatable[resource][node];
            node_snapshot->exact &= cluster->allocatable[resource][node] < LARGEST_EXACT;
        }
        node_snapshot->known[node] = cluster->nodes[node];
        mark(&node_snapshot->objects, position, node_snapshot->stamp);
    }
    for (size_t resource = 0; resource < resources; resource++)
        node_snapshot->used[resource][position] = (double)cluster->used[resource][node];
    node_snapshot->scored[RESOURCE_CPU][position] = (double)cluster->scored[RESOURCE_CPU][node];
    node_snapshot->scored[RESOURCE_MEMORY][position] = (double)cluster->scored[RESOURCE_MEMORY][node];
    node_snapshot->nominated[position / BLOCK] &= ~BIT(position % BLOCK);
    node_snapshot->nominated[position / BLOCK] |= cluster->nominees[node].len ? BIT(position % BLOCK) : 0;
    mark(&node_snapshot->usage, position, node_snapshot->stamp);
}

static void rebuild(struct node_snapshot *node_snapshot)
{
    node_snapshot->order.len = 0;
    for (size_t turn = 0; node_snapshot->order.len < node_snapshot->cluster->node_count; turn++)
        EACH (zone, node_snapshot->zones)
            if (turn < zone->nodes.len)
                vec_push(node_snapshot->order, zone->nodes.at[turn]);
    for (uint32_t position = 0; position < node_snapshot->order.len; position++) {
        node_snapshot->position[node_snapshot->order.at[position]] = position;
        copy_node(node_snapshot, node_snapshot->order.at[position], true);
    }
}

static int by_arrival(const void *left, const void *right, void *context)
{
    const struct node_snapshot *node_snapshot = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (node_snapshot->started)
        return COMPARE(a, b);
    return strcmp(catalog_node_name(node_snapshot->cluster->catalog, a),
                  catalog_node_name(node_snapshot->cluster->catalog, b));
}

/* True if a node came or went.  As upstream, one that only changes zone keeps its place until then. */
static bool follow_zones(struct node_snapshot *node_snapshot)
{
    const struct cluster *cluster = node_snapshot->cluster;
    bool reordered = false;
    vec_sort_with(node_snapshot->touched, by_arrival, node_snapshot);
    EACH (node, node_snapshot->touched) {
        const struct object *before = node_snapshot->known[*node];
        const struct object *now = cluster->nodes[*node];
        if (before == now ||
            (before && now && zone_key(cluster->catalog, before) == zone_key(cluster->catalog, now)))
            continue;
        if (before)
            leave_zone(node_snapshot, before);
        if (now)
            join_zone(node_snapshot, now);
        else
            node_snapshot->known[*node] = NULL;
        reordered |= !before || !now;
    }
    return reordered;
}

void node_snapshot_follow(struct node_snapshot *node_snapshot)
{
    const struct cluster *cluster = node_snapshot->cluster;
    bool objects_changed = false;
    if (node_snapshot->cursor == cluster->touches)
        return;
    cluster_touched_since(cluster, &node_snapshot->cursor, &node_snapshot->touched);
    node_snapshot->stamp++;
    EACH (node, node_snapshot->touched)
        objects_changed |= node_snapshot->known[*node] != cluster->nodes[*node];
    if (objects_changed && follow_zones(node_snapshot))
        rebuild(node_snapshot);
    else
        EACH (node, node_snapshot->touched)
            if (cluster->nodes[*node])
                copy_node(node_snapshot, *node, false);
    node_snapshot->started = true;
}
