/* scoring.c - total the scores of the feasible nodes, and choose among the best */
#include "base/hash.h"
#include "policy/kube/framework/framework_internal.h"

/* Put a plugin's raw scores in `raw`, and return how many there are.  0 means that the plugin adds no score
 * here, and 1 means that every node gets the same score. */
static size_t raw_scores(struct framework *framework, size_t index)
{
    const struct call *call = &framework->call[index];
    const struct kube_plugin *plugin = call->plugin;
    const index_vec *nodes = &framework->feasible;
    bool cached = framework->rules_cache && plugin->dependence != DEPENDS_ON_ANYTHING;
    if (cached && plugin->check_scores)
        plugin->check_scores(call, nodes->at, nodes->len);
    if (!plugin->score || (cached && plugin->dependence == DEPENDS_ON_USAGE))
        return 0;
    enum stage stage = plugin->pre_score ? plugin->pre_score(call, nodes->at, nodes->len) : STAGE_RUN;
    if (stage == STAGE_SKIP)
        return 0;
    const int32_t *cached_scores = cached ? framework->rules_cache->raw[index] : NULL;
    if (stage == STAGE_ZERO || (cached && !cached_scores)) {
        framework->raw.at[0] = 0;
        return 1;
    }
    if (plugin->score_nodes && !cached && framework->mode != DECIDE_REFERENCE) {
        plugin->score_nodes(call, nodes->at, framework->raw.at, nodes->len);
        return nodes->len;
    }
    for (size_t i = 0; i < nodes->len; i++)
        framework->raw.at[i] = cached_scores ? cached_scores[framework->node_snapshot.position[nodes->at[i]]]
                                             : plugin->score(call, nodes->at[i]);
    return nodes->len;
}

bool cycle_ranks_by_usage_alone(const struct framework *framework)
{
    EACH (index, framework->profile->order[AT_SCORE]) {
        const struct call *call = &framework->call[*index];
        const struct kube_plugin *plugin = call->plugin;
        if ((plugin->check_scores && plugin->check_scores(call, NULL, 0)) ||
            framework->rules_cache->raw[*index])
            return false;
        if (plugin->score && plugin->dependence == DEPENDS_ON_ANYTHING &&
            (!plugin->skips_by_pod || plugin->pre_score(call, NULL, 0) == STAGE_RUN))
            return false;
    }
    return framework->profile->filter_extenders.len == 0;
}

VECTORISED static void add_to_all(int32_t *totals, size_t count, int32_t points)
{
    for (size_t i = 0; i < count; i++)
        totals[i] += points;
}

VECTORISED static void add_weighted(int32_t *restrict totals, const int64_t *restrict scores, size_t count,
                                    int32_t weight)
{
    for (size_t i = 0; i < count; i++)
        totals[i] += (int32_t)scores[i] * weight;
}

void cycle_score(struct framework *framework, struct decision *decision)
{
    size_t count = framework->feasible.len;
    int32_t *totals = framework->totals.at;
    int32_t common = 0;
    decision->totals = totals;
    if (framework->has_only_best)
        return;
    if (!framework->rules_cache)
        memset(totals, 0, count * sizeof *totals);
    EACH (index, framework->profile->order[AT_SCORE]) {
        const struct call *call = &framework->call[*index];
        int32_t weight = framework->profile->plugins[*index].weight;
        size_t given = raw_scores(framework, *index);
        if (given && call->plugin->normalize)
            call->plugin->normalize(call, framework->feasible.at, framework->raw.at, given);
        common += given == 1 ? (int32_t)framework->raw.at[0] * weight : 0;
        if (given > 1)
            add_weighted(totals, framework->raw.at, count, weight);
        if (given && framework->mode == DECIDE_IN_DETAIL) {
            framework->detail[*index].len = 0;
            for (size_t i = 0; i < count; i++)
                vec_push(framework->detail[*index], (int32_t)framework->raw.at[given > 1 ? i : 0] * weight);
            decision->scores[*index] = framework->detail[*index].at;
        }
    }
    add_to_all(totals, count, common);
}

VECTORISED static int32_t highest_below(const int32_t *totals, size_t count, int32_t limit)
{
    int32_t highest = -1;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, totals[i] < limit ? totals[i] : -1);
    return highest;
}

/* Reading a whole block is safe, because `totals` extends to the end of the last block. */
static uint64_t equal_from(const struct decision *decision, size_t first, int32_t total)
{
    return block_equal(decision->totals + first, total) & bits_below(decision->feasible_count - first);
}

static inline uint32_t nth_with_total(const struct decision *decision, int32_t total, uint64_t nth)
{
    for (size_t first = 0;; first += BLOCK) {
        uint64_t equal = equal_from(decision, first, total);
        if (bits_count(equal) > nth) {
            for (; nth > 0; nth--)
                equal &= equal - 1;
            return decision->feasible[first + bits_lowest(equal)];
        }
        nth -= bits_count(equal);
    }
}

/* Among the nodes tied at `best`, the index of the node that comes first in the seed's order of nodes. */
static uint64_t earliest_tie(struct framework *framework, uint64_t seed, const struct decision *decision,
                             int32_t best)
{
    const struct cluster *cluster = framework->cluster;
    for (uint32_t node = (uint32_t)framework->name_hashes.len; node < cluster->node_slots; node++)
        vec_push(framework->name_hashes, hash_text(catalog_node_name(cluster->catalog, node)));
    uint64_t order = draw(seed, DRAW_NODE_ORDER, 0, 0);
    uint64_t lowest = UINT64_MAX;
    uint64_t earliest = 0;
    for (size_t i = 0, tie = 0; i < decision->feasible_count; i++) {
        if (decision->totals[i] != best)
            continue;
        uint64_t rank = hash_mix(order, *vec_address(framework->name_hashes, decision->feasible[i]));
        earliest = rank < lowest ? tie : earliest;
        lowest = MIN(lowest, rank);
        tie++;
    }
    return earliest;
}

/* Upstream makes a heap of the feasible nodes and takes its root.  That is the first of the best nodes in a
 * depth-first walk of the heap's tree.  Return its position, or NONE if the subtree at `root` has none. */
static uint32_t heap_root(const struct decision *decision, int32_t best, size_t root)
{
    if (root >= decision->feasible_count)
        return NONE;
    if (decision->totals[root] == best)
        return (uint32_t)root;
    uint32_t left = heap_root(decision, best, 2 * root + 1);
    return left != NONE ? left : heap_root(decision, best, 2 * root + 2);
}

/* The index of the winner among the `ties` nodes that total `best`. */
static uint64_t break_tie(struct framework *framework, const struct question *question,
                          const struct decision *decision, int32_t best, uint32_t ties)
{
    if (framework->profile->packs_gpus)
        return earliest_tie(framework, question->seed, decision, best);
    /* Nodes that an extender has scored get a random tie-breaker. */
    if (!cycle_breaks_ties_by_position(framework) || framework->cycle.score_time)
        return draw(question->seed, DRAW_NODE_TIE, framework->cycle.pod->identity, question->attempt) % ties;
    uint64_t earlier = 0;
    for (uint32_t position = heap_root(decision, best, 0); position-- > 0;)
        earlier += decision->totals[position] == best;
    return earlier;
}

uint8_t cycle_choose_gpu(const struct framework *framework, uint32_t node)
{
    EACH (index, framework->profile->order[AT_SCORE])
        if (framework->call[*index].plugin->choose_gpu)
            return framework->call[*index].plugin->choose_gpu(&framework->call[*index], node);
    return 0;
}

VECTORISED void cycle_choose(struct framework *framework, const struct question *question,
                             struct decision *decision)
{
    size_t count = decision->feasible_count;
    int32_t best = highest_below(decision->totals, count, INT32_MAX);
    uint32_t ties = 0;
    for (size_t first = 0; first < count; first += BLOCK)
        ties += bits_count(equal_from(decision, first, best));
    assert(ties > 0);
    uint64_t drawn = break_tie(framework, question, decision, best, ties);
    decision->node = nth_with_total(decision, best, drawn);
    if (ties > 1)
        decision->runner_up = nth_with_total(decision, best, drawn == 0);
    else if (count > 1)
        decision->runner_up = nth_with_total(decision, highest_below(decision->totals, count, best), 0);
}

uint32_t decision_position(const struct decision *decision, uint32_t node)
{
    for (uint32_t position = 0; position < decision->feasible_count; position++)
        if (decision->feasible[position] == node)
            return position;
    return NONE;
}

uint32_t decision_margin(const struct decision *decision, size_t winner, size_t loser, int32_t *margin)
{
    uint32_t decisive = NONE;
    *margin = 0;
    for (uint32_t plugin = 0; plugin < MOST_PLUGINS; plugin++) {
        const int32_t *scores = decision->scores[plugin];
        if (scores && scores[winner] - scores[loser] > *margin) {
            *margin = scores[winner] - scores[loser];
            decisive = plugin;
        }
    }
    return decisive;
}
