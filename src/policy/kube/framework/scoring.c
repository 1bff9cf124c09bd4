/* scoring.c - the feasible nodes' totals, and the choice among the best */
#include "base/hash.h"
#include "policy/kube/framework/decider_internal.h"

/* Put a plugin's raw scores in `raw`, and return how many: 0 if it gives none, 1 if it gives all nodes the
 * same. */
static size_t raw_scores(struct decider *decider, size_t index)
{
    const struct call *call = &decider->call[index];
    const struct kube_plugin *plugin = call->plugin;
    const index_vec *nodes = &decider->feasible;
    bool cached = decider->rules_sieve && plugin->dependence != DEPENDS_ON_ANYTHING;
    if (cached && plugin->check_scores)
        plugin->check_scores(call, nodes->at, nodes->len);
    if (!plugin->score || (cached && plugin->dependence == DEPENDS_ON_USAGE))
        return 0;
    enum stage stage = plugin->pre_score ? plugin->pre_score(call, nodes->at, nodes->len) : STAGE_RUN;
    if (stage == STAGE_SKIP)
        return 0;
    const int32_t *kept = cached ? decider->rules_sieve->raw[index] : NULL;
    if (stage == STAGE_ZERO || (cached && !kept)) {
        decider->raw.at[0] = 0;
        return 1;
    }
    for (size_t i = 0; i < nodes->len; i++)
        decider->raw.at[i] =
            kept ? kept[decider->lineup.position[nodes->at[i]]] : plugin->score(call, nodes->at[i]);
    return nodes->len;
}

bool cycle_ranks_by_usage_alone(const struct decider *decider)
{
    EACH (index, decider->profile->order[AT_SCORE]) {
        const struct call *call = &decider->call[*index];
        const struct kube_plugin *plugin = call->plugin;
        if ((plugin->check_scores && plugin->check_scores(call, NULL, 0)) ||
            decider->rules_sieve->raw[*index])
            return false;
        if (plugin->score && plugin->dependence == DEPENDS_ON_ANYTHING &&
            (!plugin->skips_by_pod || plugin->pre_score(call, NULL, 0) == STAGE_RUN))
            return false;
    }
    return decider->profile->sifters.len == 0;
}

VECTORISED static void add_to_all(int32_t *totals, size_t count, int32_t points)
{
    for (size_t i = 0; i < count; i++)
        totals[i] += points;
}

void cycle_score(struct decider *decider, struct decision *decision)
{
    size_t count = decider->feasible.len;
    int32_t *totals = decider->totals.at;
    int32_t common = 0;
    decision->totals = totals;
    if (decider->has_only_best)
        return;
    if (!decider->rules_sieve)
        memset(totals, 0, count * sizeof *totals);
    EACH (index, decider->profile->order[AT_SCORE]) {
        const struct call *call = &decider->call[*index];
        int32_t weight = decider->profile->plugins[*index].weight;
        size_t given = raw_scores(decider, *index);
        if (given && call->plugin->normalize)
            call->plugin->normalize(call, decider->feasible.at, decider->raw.at, given);
        common += given == 1 ? (int32_t)decider->raw.at[0] * weight : 0;
        for (size_t i = 0; given > 1 && i < count; i++)
            totals[i] += (int32_t)decider->raw.at[i] * weight;
        if (given && decider->mode == DECIDE_IN_DETAIL) {
            decider->detail[*index].len = 0;
            for (size_t i = 0; i < count; i++)
                vec_push(decider->detail[*index], (int32_t)decider->raw.at[given > 1 ? i : 0] * weight);
            decision->scores[*index] = decider->detail[*index].at;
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

/* The totals' array goes on to the end of the last block. */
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

/* Which of the ties is first in the seed's order of the nodes. */
static uint64_t earliest_tie(struct decider *decider, uint64_t seed, const struct decision *decision,
                             int32_t best)
{
    const struct cluster *cluster = decider->cluster;
    for (uint32_t node = (uint32_t)decider->name_hashes.len; node < cluster->node_slots; node++)
        vec_push(decider->name_hashes, hash_text(catalog_node_name(cluster->catalog, node)));
    uint64_t order = draw(seed, DRAW_NODE_ORDER, 0, 0);
    uint64_t lowest = UINT64_MAX;
    uint64_t earliest = 0;
    for (size_t i = 0, tie = 0; i < decision->feasible_count; i++) {
        if (decision->totals[i] != best)
            continue;
        uint64_t rank = hash_mix(order, *vec_address(decider->name_hashes, decision->feasible[i]));
        earliest = rank < lowest ? tie : earliest;
        lowest = MIN(lowest, rank);
        tie++;
    }
    return earliest;
}

uint8_t cycle_choose_gpu(const struct decider *decider, uint32_t node)
{
    EACH (index, decider->profile->order[AT_SCORE])
        if (decider->call[*index].plugin->choose_gpu)
            return decider->call[*index].plugin->choose_gpu(&decider->call[*index], node);
    return 0;
}

VECTORISED void cycle_choose(struct decider *decider, const struct question *question,
                             struct decision *decision)
{
    size_t count = decision->feasible_count;
    int32_t best = highest_below(decision->totals, count, INT32_MAX);
    uint32_t ties = 0;
    for (size_t first = 0; first < count; first += BLOCK)
        ties += bits_count(equal_from(decision, first, best));
    assert(ties > 0);
    uint64_t drawn =
        decider->profile->packs_gpus
            ? earliest_tie(decider, question->seed, decision, best)
            : draw(question->seed, DRAW_NODE_TIE, decider->cycle.pod->identity, question->attempt) % ties;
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
