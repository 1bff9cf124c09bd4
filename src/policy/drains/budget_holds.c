#include "policy/drains/budget_holds.h"

#include "base/hash.h"
#include "base/text.h"
#include "engine/actions.h"

struct tally {
    struct engine *engine;
    struct run *run;
    budget_holds *budgets;
    struct map indices;    /* by the hash of a budget's name */
    struct map held_until; /* by a budget's index: the end of the refusals that its duration covers */
};

static struct budget_hold *hold_of(struct tally *tally, const char *name)
{
    if (map_index(&tally->indices, hash_text(name)) == NONE) {
        map_set_index(&tally->indices, hash_text(name), tally->budgets->len);
        vec_push(*tally->budgets, (struct budget_hold){ .name = name });
    }
    return vec_address(*tally->budgets, map_index(&tally->indices, hash_text(name)));
}

/* Refusals come in order of time, so those that overlap are counted once. */
static void add_refusal(struct tally *tally, const char *budget, usec from, usec to)
{
    struct budget_hold *hold = hold_of(tally, budget);
    uint64_t index = (uint64_t)(hold - tally->budgets->at);
    usec counted = map_get(&tally->held_until, index);
    hold->duration += MAX(0, to - MAX(from, counted));
    hold->pods++;
    map_set(&tally->held_until, index, MAX(counted, to));
}

static void add_delays(struct tally *tally, const struct drain_figures *figures)
{
    const struct run *run = tally->run;
    struct map began = { 0 };   /* by node: the time, plus 1 */
    struct map budgets = { 0 }; /* by pod */
    EACH (drain, figures->nodes)
        map_set(&began, drain->plan->node, drain->began == NEVER ? 0 : drain->began + 1);
    EACH (obstacle, run->obstacles)
        if (obstacle->goal == GOAL_EVICT && obstacle->budget && map_get(&began, obstacle->node))
            map_set_pointer(&budgets, obstacle->pod, obstacle->budget);
    EACH (refusal, run->refusals) {
        const struct run_pod *pod = &run->pods.at[refusal->pod];
        const char *budget = map_pointer(&budgets, refusal->pod);
        if (!budget || !same(refusal->cause, removal_name(REMOVAL_DRAIN)))
            continue;
        usec from = MAX(refusal->time, map_get(&began, pod->node) - 1);
        usec to = MIN(MIN(pod->stopping, pod->ended), run->end);
        if (to >= from)
            add_refusal(tally, budget, from, to);
        map_set(&budgets, refusal->pod, 0);
    }
    map_release(&began);
    map_release(&budgets);
}

/* A budget that can never allow an eviction is worth naming even before its node's turn has come. */
static void add_blocks(struct tally *tally, struct node_drain *drain)
{
    const struct cluster *cluster = engine_truth(tally->engine);
    bool has_begun = drain->began != NEVER;
    index_vec pods = { 0 };
    EACH (pod, cluster->pods_on_node[drain->plan->node])
        vec_push(pods, *pod);
    index_vec_sort(&pods);
    EACH (pod, pods) {
        bool for_good = false;
        const char *reason =
            engine_stays_on_node(tally->engine, *pod) || cluster_pod(cluster, *pod)->terminating
                ? NULL
                : engine_pdb_refusal(tally->engine, *pod, &for_good);
        if (!reason || (!has_begun && !for_good))
            continue;
        struct budget_hold *hold = hold_of(tally, engine_pdb_names(tally->engine, *pod));
        if (for_good || tally->run->settled) {
            hold->effect = MAX(hold->effect, has_begun ? BUDGET_BLOCKS : BUDGET_WOULD_BLOCK);
            hold->reason = for_good ? reason : hold->reason;
        }
        hold->pods += !has_begun;
        if (has_begun && (for_good || !drain->obstacle))
            drain->obstacle = run_format(tally->run, "the budget %s refuses an eviction", hold->name);
    }
    vec_release(pods);
}

static int most_harmful_first(const void *left, const void *right)
{
    const struct budget_hold *a = left;
    const struct budget_hold *b = right;
    int order = COMPARE(b->effect, a->effect);
    order = order ? order : COMPARE(!a->reason, !b->reason);
    order = order ? order : COMPARE(b->duration, a->duration);
    return order ? order : strcmp(a->name, b->name);
}

void find_budget_holds(struct engine *engine, struct drain_figures *figures)
{
    struct tally tally = { .engine = engine, .run = engine_run(engine), .budgets = &figures->budgets };
    add_delays(&tally, figures);
    EACH (drain, figures->nodes)
        if (drain->done == NEVER && drain->emptied == NEVER)
            add_blocks(&tally, drain);
    vec_sort(figures->budgets, most_harmful_first);
    map_release(&tally.indices);
    map_release(&tally.held_until);
}
