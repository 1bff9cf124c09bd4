#include "policy/kube/framework/lineup.h"

#include "base/bits.h"
#include "base/hash.h"

/* Below this, 100 times an amount is a whole double, and a quotient cannot round up to a whole number. */
#define LARGEST_EXACT ((int64_t)1 << 46)

static struct stamps make_stamps(struct lineup *lineup)
{
    return (struct stamps){ ARENA_NEW(&lineup->arena, uint64_t, lineup->capacity),
                            ARENA_NEW(&lineup->arena, uint64_t, lineup->capacity / BLOCK) };
}

void lineup_init(struct lineup *lineup, const struct cluster *cluster)
{
    size_t resources = cluster->catalog->resources.len;
    size_t capacity = (cluster->node_slots / BLOCK + 1) * BLOCK;
    struct arena *arena = &lineup->arena;
    *lineup = (struct lineup){ .cluster = cluster, .capacity = capacity, .exact = true };
    vec_extend(lineup->order, capacity); /* scans read whole blocks */
    lineup->order.len = 0;
    lineup->position = ARENA_NEW(arena, uint32_t, capacity);
    lineup->known = ARENA_NEW(arena, const struct object *, capacity);
    lineup->allocatable = ARENA_NEW(arena, double *, resources);
    lineup->used = ARENA_NEW(arena, double *, resources);
    for (size_t resource = 0; resource < resources; resource++) {
        lineup->allocatable[resource] = ARENA_NEW(arena, double, capacity);
        lineup->used[resource] = ARENA_NEW(arena, double, capacity);
    }
    lineup->scored[RESOURCE_CPU] = ARENA_NEW(arena, double, capacity);
    lineup->scored[RESOURCE_MEMORY] = ARENA_NEW(arena, double, capacity);
    lineup->nominated = ARENA_NEW(arena, uint64_t, capacity / BLOCK);
    lineup->usage = make_stamps(lineup);
    lineup->objects = make_stamps(lineup);
}

void lineup_release(struct lineup *lineup)
{
    EACH (zone, lineup->zones)
        vec_release(zone->nodes);
    vec_release(lineup->zones);
    vec_release(lineup->order);
    vec_release(lineup->touched);
    arena_release(&lineup->arena);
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

static struct zone *zone_of(struct lineup *lineup, const struct object *node)
{
    uint64_t key = zone_key(lineup->cluster->catalog, node);
    EACH (zone, lineup->zones)
        if (zone->key == key)
            return zone;
    vec_push(lineup->zones, (struct zone){ .key = key });
    return &vec_last(lineup->zones);
}

static void leave_zone(struct lineup *lineup, const struct object *node)
{
    struct zone *zone = zone_of(lineup, node);
    index_vec_remove(&zone->nodes, node->id);
    if (zone->nodes.len == 0) {
        vec_release(zone->nodes);
        memmove(zone, zone + 1, (size_t)(lineup->zones.at + --lineup->zones.len - zone) * sizeof *zone);
    }
}

static void join_zone(struct lineup *lineup, const struct object *node)
{
    struct zone *zone = zone_of(lineup, node);
    vec_push(zone->nodes, node->id);
}

static void mark(struct stamps *stamps, size_t position, uint64_t stamp)
{
    stamps->of_position[position] = stamps->of_block[position / BLOCK] = stamp;
}

static void copy_node(struct lineup *lineup, uint32_t node, bool moved)
{
    const struct cluster *cluster = lineup->cluster;
    size_t position = lineup->position[node];
    size_t resources = cluster->catalog->resources.len;
    if (moved || lineup->known[node] != cluster->nodes[node]) {
        for (size_t resource = 0; resource < resources; resource++) {
            lineup->allocatable[resource][position] = (double)cluster->allocatable[resource][node];
            lineup->exact &= cluster->allocatable[resource][node] < LARGEST_EXACT;
        }
        lineup->known[node] = cluster->nodes[node];
        mark(&lineup->objects, position, lineup->stamp);
    }
    for (size_t resource = 0; resource < resources; resource++)
        lineup->used[resource][position] = (double)cluster->used[resource][node];
    lineup->scored[RESOURCE_CPU][position] = (double)cluster->scored[RESOURCE_CPU][node];
    lineup->scored[RESOURCE_MEMORY][position] = (double)cluster->scored[RESOURCE_MEMORY][node];
    lineup->nominated[position / BLOCK] &= ~BIT(position % BLOCK);
    lineup->nominated[position / BLOCK] |= cluster->nominees[node].len ? BIT(position % BLOCK) : 0;
    mark(&lineup->usage, position, lineup->stamp);
}

static void rebuild(struct lineup *lineup)
{
    lineup->order.len = 0;
    for (size_t turn = 0; lineup->order.len < lineup->cluster->node_count; turn++)
        EACH (zone, lineup->zones)
            if (turn < zone->nodes.len)
                vec_push(lineup->order, zone->nodes.at[turn]);
    for (uint32_t position = 0; position < lineup->order.len; position++) {
        lineup->position[lineup->order.at[position]] = position;
        copy_node(lineup, lineup->order.at[position], true);
    }
}

static int by_arrival(const void *left, const void *right, void *context)
{
    const struct lineup *lineup = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (lineup->started)
        return COMPARE(a, b);
    return strcmp(catalog_node_name(lineup->cluster->catalog, a),
                  catalog_node_name(lineup->cluster->catalog, b));
}

/* True if a node came or went.  As upstream, one that only changes zone keeps its place until then. */
static bool follow_zones(struct lineup *lineup)
{
    const struct cluster *cluster = lineup->cluster;
    bool reordered = false;
    vec_sort_with(lineup->touched, by_arrival, lineup);
    EACH (node, lineup->touched) {
        const struct object *before = lineup->known[*node];
        const struct object *now = cluster->nodes[*node];
        if (before == now ||
            (before && now && zone_key(cluster->catalog, before) == zone_key(cluster->catalog, now)))
            continue;
        if (before)
            leave_zone(lineup, before);
        if (now)
            join_zone(lineup, now);
        else
            lineup->known[*node] = NULL;
        reordered |= !before || !now;
    }
    return reordered;
}

void lineup_follow(struct lineup *lineup)
{
    const struct cluster *cluster = lineup->cluster;
    bool objects_changed = false;
    if (lineup->cursor == cluster->touches)
        return;
    cluster_touched_since(cluster, &lineup->cursor, &lineup->touched);
    lineup->stamp++;
    EACH (node, lineup->touched)
        objects_changed |= lineup->known[*node] != cluster->nodes[*node];
    if (objects_changed && follow_zones(lineup))
        rebuild(lineup);
    else
        EACH (node, lineup->touched)
            if (cluster->nodes[*node])
                copy_node(lineup, *node, false);
    lineup->started = true;
}
