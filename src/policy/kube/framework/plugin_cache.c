/* plugin_cache.c - the fast scan, which caches plugins' results by class of pod, in blocks of 64 nodes
 *
 * DEPENDS_ON_NODE results are cached for each set of node rules, and DEPENDS_ON_USAGE results for each set of
 * requests.  A block is computed when a scan first reaches it, and again only after its nodes change.  If few
 * nodes changed, they are computed one by one.  Otherwise the whole block is computed with vectors. */
#include "policy/kube/framework/framework_internal.h"

enum {
    RULES_BUDGET = 64 << 20, /* bytes; these results are expensive to compute */
    /* Bytes.  These results are cheap and soon stale, so it is better that they fit the processor's cache. */
    REQUESTS_BUDGET = 256 << 10,
    FEW_CHANGES = 4,
};

/* The current cycle's plugins that share one dependence. */
struct plugin_group {
    struct plugin_order filters, scorers;
    struct plugin_order mask_filters; /* those with filter_among, which are not in `filters` */
};

static void init(struct plugin_caches *plugin_caches, size_t budget, size_t bytes)
{
    slots_init(&plugin_caches->slots, budget, bytes);
    plugin_caches->at = NEW(struct plugin_cache, plugin_caches->slots.count);
}

void plugin_caches_init(struct framework *framework)
{
    init(&framework->by_rules, RULES_BUDGET, 2 * framework->node_snapshot.capacity * sizeof(int32_t));
    init(&framework->by_requests, REQUESTS_BUDGET, framework->node_snapshot.capacity * sizeof(int32_t));
}

static void drop_raw_scores(struct plugin_cache *plugin_cache)
{
    for (size_t plugin = 0; plugin < MOST_PLUGINS; plugin++) {
        free(plugin_cache->raw[plugin]);
        plugin_cache->raw[plugin] = NULL;
    }
}

static void release(struct plugin_caches *plugin_caches)
{
    for (struct plugin_cache *plugin_cache = plugin_caches->at;
         plugin_cache < plugin_caches->at + plugin_caches->slots.count; plugin_cache++) {
        drop_raw_scores(plugin_cache);
        free(plugin_cache->seen);
        free(plugin_cache->passes);
        free(plugin_cache->sums);
        free(plugin_cache->highest);
    }
    free(plugin_caches->at);
    slots_release(&plugin_caches->slots);
}

void plugin_caches_release(struct framework *framework)
{
    release(&framework->by_rules);
    release(&framework->by_requests);
    vec_release(framework->feasible_blocks);
}

static struct plugin_cache *plugin_cache_for(struct framework *framework, struct plugin_caches *plugin_caches,
                                             uint32_t class)
{
    uint64_t key = cache_key(framework, class);
    uint32_t slot = slots_find(&plugin_caches->slots, key);
    if (slot != NONE)
        return &plugin_caches->at[slot];
    struct plugin_cache *plugin_cache = &plugin_caches->at[slots_claim(&plugin_caches->slots, key)];
    size_t blocks = framework->node_snapshot.capacity / BLOCK;
    if (!plugin_cache->seen) {
        plugin_cache->seen = NEW(uint64_t, blocks);
        plugin_cache->passes = NEW(uint64_t, blocks);
        plugin_cache->highest = NEW(int32_t, blocks);
        plugin_cache->sums =
            plugin_caches == &framework->by_requests ? NEW(int32_t, framework->node_snapshot.capacity) : NULL;
    }
    memset(plugin_cache->seen, 0, blocks * sizeof *plugin_cache->seen);
    drop_raw_scores(plugin_cache);
    return plugin_cache;
}

static void group_plugins(const struct framework *framework, struct plugin_group groups[3])
{
    for (size_t i = 0; i < 3; i++)
        groups[i].filters.len = groups[i].mask_filters.len = groups[i].scorers.len = 0;
    EACH (index, framework->filters) {
        const struct kube_plugin *plugin = framework->call[*index].plugin;
        struct plugin_group *group = &groups[plugin->dependence];
        struct plugin_order *filters = plugin->filter_among ? &group->mask_filters : &group->filters;
        filters->at[filters->len++] = *index;
    }
    EACH (index, framework->profile->order[AT_SCORE]) {
        const struct call *call = &framework->call[*index];
        struct plugin_order *scorers = &groups[call->plugin->dependence].scorers;
        if (call->plugin->dependence != DEPENDS_ON_ANYTHING && call->plugin->score &&
            (!call->plugin->pre_score || call->plugin->pre_score(call, NULL, 0) == STAGE_RUN))
            scorers->at[scorers->len++] = *index;
    }
}

static bool passes(const struct framework *framework, const struct plugin_group *group, uint32_t node)
{
    EACH (index, group->filters)
        if (framework->call[*index].plugin->filter(&framework->call[*index], node))
            return false;
    return true;
}

static inline uint64_t changed_since(const uint64_t *stamps, uint64_t seen)
{
    uint64_t changed = 0;
    for (uint64_t i = 0; i < BLOCK; i++)
        changed |= (uint64_t)((int64_t)stamps[i] > (int64_t)seen) << i;
    return changed;
}

static void compute_singly(struct framework *framework, struct plugin_cache *plugin_cache,
                           const struct plugin_group *group, size_t block, uint64_t changed)
{
    EACH_BIT (bit, changed & bits_below(framework->node_snapshot.order.len - block * BLOCK)) {
        size_t position = block * BLOCK + bit;
        uint32_t node = framework->node_snapshot.order.at[position];
        int32_t sum = 0;
        plugin_cache->passes[block] &= ~BIT(bit);
        /* A node that fails is not scored.  It can pass later only by changing, and is scored then. */
        if (!passes(framework, group, node))
            continue;
        plugin_cache->passes[block] |= BIT(bit);
        EACH (index, group->scorers) {
            int32_t score = (int32_t)framework->call[*index].plugin->score(&framework->call[*index], node);
            if (plugin_cache->sums)
                sum += score * framework->profile->plugins[*index].weight;
            else if (score && !plugin_cache->raw[*index])
                plugin_cache->raw[*index] = NEW(int32_t, framework->node_snapshot.capacity);
            if (plugin_cache->raw[*index])
                plugin_cache->raw[*index][position] = score;
        }
        if (plugin_cache->sums)
            plugin_cache->sums[position] = sum;
    }
}

/* The nodes in `mask` that pass the filter. */
static uint64_t filter_block(const struct call *call, const struct node_snapshot *node_snapshot, size_t first,
                             uint64_t mask)
{
    if (call->plugin->filter_block)
        return mask & call->plugin->filter_block(call, node_snapshot, first);
    EACH_BIT (bit, mask)
        if (call->plugin->filter(call, node_snapshot->order.at[first + bit]))
            mask &= ~BIT(bit);
    return mask;
}

VECTORISED static void compute_whole(struct framework *framework, struct plugin_cache *plugin_cache,
                                     const struct plugin_group *group, size_t block)
{
    const struct node_snapshot *node_snapshot = &framework->node_snapshot;
    size_t first = block * BLOCK;
    int32_t *sums = memset(plugin_cache->sums + first, 0, BLOCK * sizeof *sums);
    plugin_cache->passes[block] = bits_below(node_snapshot->order.len - first);
    EACH (index, group->filters)
        plugin_cache->passes[block] =
            filter_block(&framework->call[*index], node_snapshot, first, plugin_cache->passes[block]);
    if (!plugin_cache->passes[block])
        return;
    EACH (index, group->scorers) {
        const struct call *call = &framework->call[*index];
        int32_t weight = framework->profile->plugins[*index].weight;
        if (call->plugin->score_block) {
            int32_t scores[BLOCK];
            call->plugin->score_block(call, node_snapshot, first, scores);
            for (size_t i = 0; i < BLOCK; i++)
                sums[i] += scores[i] * weight;
        } else {
            EACH_BIT (bit, plugin_cache->passes[block])
                sums[bit] +=
                    (int32_t)call->plugin->score(call, node_snapshot->order.at[first + bit]) * weight;
        }
    }
}

VECTORISED static void refresh(struct framework *framework, struct plugin_cache *plugin_cache,
                               const struct plugin_group *group, const struct stamps *stamps, size_t block)
{
    uint64_t changed = plugin_cache->seen[block]
                           ? changed_since(stamps->of_position + block * BLOCK, plugin_cache->seen[block])
                           : UINT64_MAX;
    if (plugin_cache->sums && bits_count(changed) > FEW_CHANGES)
        compute_whole(framework, plugin_cache, group, block);
    else
        compute_singly(framework, plugin_cache, group, block, changed);
    if (plugin_cache->sums)
        plugin_cache->highest[block] =
            block_highest(plugin_cache->sums + block * BLOCK, plugin_cache->passes[block]);
    plugin_cache->seen[block] = stamps->of_block[block];
}

static inline uint64_t passing(struct framework *framework, struct plugin_cache *plugin_cache,
                               const struct plugin_group *group, const struct stamps *stamps, size_t block)
{
    if (plugin_cache->seen[block] != stamps->of_block[block])
        refresh(framework, plugin_cache, group, stamps, block);
    return plugin_cache->passes[block];
}

/* Handle what cannot be cached: filters that look at other pods, and nodes that have nominated pods. */
static inline uint64_t apply_uncached_filters(struct framework *framework,
                                              const struct plugin_group *uncached, size_t block,
                                              uint64_t mask)
{
    uint64_t nominated = framework->node_snapshot.nominated[block];
    EACH_BIT (bit, uncached->filters.len ? mask : mask & nominated) {
        uint32_t node = framework->node_snapshot.order.at[block * BLOCK + bit];
        if (nominated & BIT(bit) ? cycle_filter(framework, node) != 0 : !passes(framework, uncached, node))
            mask &= ~BIT(bit);
    }
    const uint32_t *nodes = framework->node_snapshot.order.at + block * BLOCK;
    EACH (index, uncached->mask_filters) {
        const struct call *call = &framework->call[*index];
        mask = (mask & nominated) | call->plugin->filter_among(call, nodes, mask & ~nominated);
    }
    return mask;
}

/* Set each block's highest score, and return the second highest of those.  A block that scores lower cannot
 * hold either of the two best nodes. */
static int32_t second_highest_block_score(struct framework *framework, const struct plugin_cache *requests)
{
    int32_t first = -1;
    int32_t second = -1;
    EACH (entry, framework->feasible_blocks) {
        entry->highest = entry->mask == requests->passes[entry->block]
                             ? requests->highest[entry->block]
                             : block_highest(requests->sums + entry->block * BLOCK, entry->mask);
        second = MAX(second, MIN(first, entry->highest));
        first = MAX(first, entry->highest);
    }
    return second;
}

VECTORISED static void collect_feasible(struct framework *framework, const struct plugin_cache *requests,
                                        bool only_best)
{
    int32_t least = only_best && cycle_ranks_by_usage_alone(framework)
                        ? second_highest_block_score(framework, requests)
                        : 0;
    framework->has_only_best = least > 0;
    EACH (entry, framework->feasible_blocks) {
        size_t found = framework->feasible.len;
        size_t first = entry->block * BLOCK;
        if (entry->highest < least)
            continue;
        block_select(framework->feasible.at + found, framework->node_snapshot.order.at + first, entry->mask);
        block_select((uint32_t *)framework->totals.at + found, (const uint32_t *)requests->sums + first,
                     entry->mask);
        framework->feasible.len += bits_count(entry->mask);
    }
}

/* Return the number of nodes examined. */
VECTORISED static size_t find_feasible_blocks(struct framework *framework, struct plugin_cache *requests,
                                              size_t start, size_t wanted)
{
    const struct node_snapshot *node_snapshot = &framework->node_snapshot;
    struct plugin_group groups[3];
    size_t count = node_snapshot->order.len;
    group_plugins(framework, groups);
    framework->feasible_blocks.len = 0;
    for (size_t examined = 0, position = start; examined < count;) {
        size_t block = position / BLOCK;
        size_t offset = position % BLOCK;
        size_t span = MIN(MIN(BLOCK - offset, count - position), count - examined);
        uint64_t mask =
            bits_below(span) << offset & passing(framework, framework->rules_cache, &groups[DEPENDS_ON_NODE],
                                                 &node_snapshot->objects, block);
        mask &=
            mask ? passing(framework, requests, &groups[DEPENDS_ON_USAGE], &node_snapshot->usage, block) : 0;
        mask = apply_uncached_filters(framework, &groups[DEPENDS_ON_ANYTHING], block, mask);
        uint64_t surplus = bits_count(mask) > wanted ? mask : 0;
        for (size_t kept = 0; surplus && kept < wanted; kept++)
            surplus &= surplus - 1;
        if (mask & ~surplus)
            vec_push(framework->feasible_blocks,
                     (struct feasible_block){ mask & ~surplus, (uint32_t)block, 0 });
        if (surplus)
            return examined + bits_lowest(surplus) - offset;
        wanted -= bits_count(mask);
        examined += span;
        position = position + span == count ? 0 : position + span;
    }
    return count;
}

size_t plugin_cache_scan(struct framework *framework, size_t start, size_t wanted, bool only_best)
{
    const struct pod_spec *spec = framework->cycle.shape->spec;
    struct plugin_cache *requests = plugin_cache_for(framework, &framework->by_requests, spec->requests->id);
    framework->rules_cache = plugin_cache_for(framework, &framework->by_rules, spec->node_rules->id);
    size_t examined = find_feasible_blocks(framework, requests, start, wanted);
    collect_feasible(framework, requests, only_best);
    return examined;
}
