/* sieve.c - the fast scan: plugins' answers cached by class of pod, a block of 64 nodes at a time
 *
 * What depends on the node object is cached for each set of node rules, and what depends on usage for each
 * set of requests.  A block is computed only when a scan reaches it, and again only where its nodes have
 * changed: singly if few have, else whole, with vectors. */
#include "base/hash.h"
#include "policy/kube/framework/decider_internal.h"

enum {
    RULES_BUDGET = 64 << 20,     /* dear to compute */
    REQUESTS_BUDGET = 256 << 10, /* cheap to compute, and soon stale: better kept in the processor's cache */
    FEW_CHANGES = 4,
};

/* The cycle's plugins of one dependence. */
struct crew {
    struct plugin_order filters, scorers;
};

static void init(struct sieves *sieves, size_t budget, size_t bytes)
{
    slots_init(&sieves->slots, budget, bytes);
    sieves->at = NEW(struct sieve, sieves->slots.count);
}

void sieves_init(struct decider *decider)
{
    init(&decider->by_rules, RULES_BUDGET, 2 * decider->lineup.capacity * sizeof(int32_t));
    init(&decider->by_requests, REQUESTS_BUDGET, decider->lineup.capacity * sizeof(int32_t));
}

static void drop_raw_scores(struct sieve *sieve)
{
    for (size_t plugin = 0; plugin < MOST_PLUGINS; plugin++) {
        free(sieve->raw[plugin]);
        sieve->raw[plugin] = NULL;
    }
}

static void release(struct sieves *sieves)
{
    for (struct sieve *sieve = sieves->at; sieve < sieves->at + sieves->slots.count; sieve++) {
        drop_raw_scores(sieve);
        free(sieve->seen);
        free(sieve->passes);
        free(sieve->sums);
        free(sieve->highest);
    }
    free(sieves->at);
    slots_release(&sieves->slots);
}

void sieves_release(struct decider *decider)
{
    release(&decider->by_rules);
    release(&decider->by_requests);
    vec_release(decider->finds);
}

static struct sieve *sieve_for(struct decider *decider, struct sieves *sieves, uint32_t class)
{
    uint64_t key = key_pair(decider->profile_index, class);
    uint32_t slot = slots_find(&sieves->slots, key);
    if (slot != NONE)
        return &sieves->at[slot];
    struct sieve *sieve = &sieves->at[slots_claim(&sieves->slots, key)];
    size_t blocks = decider->lineup.capacity / BLOCK;
    if (!sieve->seen) {
        sieve->seen = NEW(uint64_t, blocks);
        sieve->passes = NEW(uint64_t, blocks);
        sieve->highest = NEW(int32_t, blocks);
        sieve->sums = sieves == &decider->by_requests ? NEW(int32_t, decider->lineup.capacity) : NULL;
    }
    memset(sieve->seen, 0, blocks * sizeof *sieve->seen);
    drop_raw_scores(sieve);
    return sieve;
}

static void muster(const struct decider *decider, struct crew crews[3])
{
    for (size_t i = 0; i < 3; i++)
        crews[i].filters.len = crews[i].scorers.len = 0;
    EACH (index, decider->filters) {
        struct plugin_order *filters = &crews[decider->call[*index].plugin->dependence].filters;
        filters->at[filters->len++] = *index;
    }
    EACH (index, decider->profile->order[AT_SCORE]) {
        const struct call *call = &decider->call[*index];
        struct plugin_order *scorers = &crews[call->plugin->dependence].scorers;
        if (call->plugin->dependence != DEPENDS_ON_ANYTHING && call->plugin->score &&
            (!call->plugin->pre_score || call->plugin->pre_score(call, NULL, 0) == STAGE_RUN))
            scorers->at[scorers->len++] = *index;
    }
}

static bool passes(const struct decider *decider, const struct crew *crew, uint32_t node)
{
    EACH (index, crew->filters)
        if (decider->call[*index].plugin->filter(&decider->call[*index], node))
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

static void compute_singly(struct decider *decider, struct sieve *sieve, const struct crew *crew,
                           size_t block, uint64_t changed)
{
    EACH_BIT (bit, changed & bits_below(decider->lineup.order.len - block * BLOCK)) {
        size_t position = block * BLOCK + bit;
        uint32_t node = decider->lineup.order.at[position];
        int32_t sum = 0;
        sieve->passes[block] &= ~BIT(bit);
        if (!passes(decider, crew, node)) /* a node that comes to pass has changed, and is scored then */
            continue;
        sieve->passes[block] |= BIT(bit);
        EACH (index, crew->scorers) {
            int32_t score = (int32_t)decider->call[*index].plugin->score(&decider->call[*index], node);
            if (sieve->sums)
                sum += score * decider->profile->plugins[*index].weight;
            else if (score && !sieve->raw[*index])
                sieve->raw[*index] = NEW(int32_t, decider->lineup.capacity);
            if (sieve->raw[*index])
                sieve->raw[*index][position] = score;
        }
        if (sieve->sums)
            sieve->sums[position] = sum;
    }
}

/* Of the nodes in `mask`, those that pass. */
static uint64_t filter_block(const struct call *call, const struct lineup *lineup, size_t first,
                             uint64_t mask)
{
    if (call->plugin->filter_block)
        return mask & call->plugin->filter_block(call, lineup, first);
    EACH_BIT (bit, mask)
        if (call->plugin->filter(call, lineup->order.at[first + bit]))
            mask &= ~BIT(bit);
    return mask;
}

VECTORISED static void compute_whole(struct decider *decider, struct sieve *sieve, const struct crew *crew,
                                     size_t block)
{
    const struct lineup *lineup = &decider->lineup;
    size_t first = block * BLOCK;
    int32_t *sums = memset(sieve->sums + first, 0, BLOCK * sizeof *sums);
    sieve->passes[block] = bits_below(lineup->order.len - first);
    EACH (index, crew->filters)
        sieve->passes[block] = filter_block(&decider->call[*index], lineup, first, sieve->passes[block]);
    if (!sieve->passes[block])
        return;
    EACH (index, crew->scorers) {
        const struct call *call = &decider->call[*index];
        int32_t weight = decider->profile->plugins[*index].weight;
        if (call->plugin->score_block) {
            int32_t scores[BLOCK];
            call->plugin->score_block(call, lineup, first, scores);
            for (size_t i = 0; i < BLOCK; i++)
                sums[i] += scores[i] * weight;
        } else {
            EACH_BIT (bit, sieve->passes[block])
                sums[bit] += (int32_t)call->plugin->score(call, lineup->order.at[first + bit]) * weight;
        }
    }
}

VECTORISED static void refresh(struct decider *decider, struct sieve *sieve, const struct crew *crew,
                               const struct stamps *stamps, size_t block)
{
    uint64_t changed = sieve->seen[block]
                           ? changed_since(stamps->of_position + block * BLOCK, sieve->seen[block])
                           : UINT64_MAX;
    if (sieve->sums && bits_count(changed) > FEW_CHANGES)
        compute_whole(decider, sieve, crew, block);
    else
        compute_singly(decider, sieve, crew, block, changed);
    if (sieve->sums)
        sieve->highest[block] = block_highest(sieve->sums + block * BLOCK, sieve->passes[block]);
    sieve->seen[block] = stamps->of_block[block];
}

static inline uint64_t passing(struct decider *decider, struct sieve *sieve, const struct crew *crew,
                               const struct stamps *stamps, size_t block)
{
    if (sieve->seen[block] != stamps->of_block[block])
        refresh(decider, sieve, crew, stamps, block);
    return sieve->passes[block];
}

/* What no cache can answer: filters that look at other pods, and nodes that have nominees. */
static inline uint64_t apply_live(struct decider *decider, const struct crew *live, size_t block,
                                  uint64_t mask)
{
    uint64_t nominated = decider->lineup.nominated[block];
    EACH_BIT (bit, live->filters.len ? mask : mask & nominated) {
        uint32_t node = decider->lineup.order.at[block * BLOCK + bit];
        if (nominated & BIT(bit) ? cycle_filter(decider, node) != 0 : !passes(decider, live, node))
            mask &= ~BIT(bit);
    }
    return mask;
}

/* The best two nodes are in blocks that reach the second highest of the blocks' scores. */
static int32_t rank_finds(struct decider *decider, const struct sieve *requests)
{
    int32_t first = -1;
    int32_t second = -1;
    EACH (find, decider->finds) {
        find->highest = find->mask == requests->passes[find->block]
                            ? requests->highest[find->block]
                            : block_highest(requests->sums + find->block * BLOCK, find->mask);
        second = MAX(second, MIN(first, find->highest));
        first = MAX(first, find->highest);
    }
    return second;
}

VECTORISED static void gather(struct decider *decider, const struct sieve *requests, bool only_best)
{
    int32_t least = only_best && cycle_ranks_by_usage_alone(decider) ? rank_finds(decider, requests) : 0;
    decider->has_only_best = least > 0;
    EACH (find, decider->finds) {
        size_t found = decider->feasible.len;
        size_t first = find->block * BLOCK;
        if (find->highest < least)
            continue;
        block_select(decider->feasible.at + found, decider->lineup.order.at + first, find->mask);
        block_select((uint32_t *)decider->totals.at + found, (const uint32_t *)requests->sums + first,
                     find->mask);
        decider->feasible.len += bits_count(find->mask);
    }
}

/* Return the number of nodes examined. */
VECTORISED static size_t list_finds(struct decider *decider, struct sieve *requests, size_t start,
                                    size_t wanted)
{
    const struct lineup *lineup = &decider->lineup;
    struct crew crews[3];
    size_t count = lineup->order.len;
    muster(decider, crews);
    decider->finds.len = 0;
    for (size_t examined = 0, position = start; examined < count;) {
        size_t block = position / BLOCK;
        size_t offset = position % BLOCK;
        size_t span = MIN(MIN(BLOCK - offset, count - position), count - examined);
        uint64_t mask =
            bits_below(span) << offset &
            passing(decider, decider->rules_sieve, &crews[DEPENDS_ON_NODE], &lineup->objects, block);
        mask &= mask ? passing(decider, requests, &crews[DEPENDS_ON_USAGE], &lineup->usage, block) : 0;
        mask = apply_live(decider, &crews[DEPENDS_ON_ANYTHING], block, mask);
        uint64_t surplus = bits_count(mask) > wanted ? mask : 0;
        for (size_t kept = 0; surplus && kept < wanted; kept++)
            surplus &= surplus - 1;
        if (mask & ~surplus)
            vec_push(decider->finds, (struct find){ mask & ~surplus, (uint32_t)block, 0 });
        if (surplus)
            return examined + bits_lowest(surplus) - offset;
        wanted -= bits_count(mask);
        examined += span;
        position = position + span == count ? 0 : position + span;
    }
    return count;
}

size_t sieve_scan(struct decider *decider, size_t start, size_t wanted, bool only_best)
{
    const struct pod_spec *spec = decider->cycle.shape->spec;
    struct sieve *requests = sieve_for(decider, &decider->by_requests, spec->requests->id);
    decider->rules_sieve = sieve_for(decider, &decider->by_rules, spec->node_rules->id);
    size_t examined = list_finds(decider, requests, start, wanted);
    gather(decider, requests, only_best);
    return examined;
}
