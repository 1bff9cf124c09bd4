/* disruption_metrics.c - metrics on evictions: their causes, their effects, and those that were refused */
#include "results/metrics/disruption.h"

static void add_chains(struct metrics *metrics, const struct run *run, const struct disruption *disruption)
{
    named_counts causes = { 0 };
    struct map loops = { 0 };
    struct map autoscaler_loops = { 0 };
    struct map broken_gangs = { 0 };
    int64_t chains = 0;
    uint32_t longest = 0;
    EACH (eviction, disruption->evictions) {
        const struct run_pod *pod = &run->pods.at[eviction->pod];
        if (pod->extras->eviction_cause)
            named_counts_add(&causes, pod->extras->eviction_cause);
        map_add(&loops, eviction->chain, eviction->loops);
        map_add(&autoscaler_loops, eviction->chain, eviction->loops && eviction->by_autoscaler);
        map_add(&broken_gangs, pod->member.gang, eviction->breaks_gang);
        chains += eviction->step == 1;
        longest = MAX(longest, eviction->step);
    }
    metrics_add_named(metrics, "evictions", &causes);
    metrics_add(metrics, (double)chains, "disruption.chains");
    metrics_add(metrics, longest, "disruption.longest_chain");
    metrics_add(metrics, (double)loops.count, "disruption.loops");
    metrics_add(metrics, (double)broken_gangs.count, "disruption.broken_gangs");
    if (run->node_removals.len)
        metrics_add(metrics, (double)autoscaler_loops.count, "disruption.autoscaler_loops");
    map_release(&loops);
    map_release(&autoscaler_loops);
    map_release(&broken_gangs);
}

static void add_returns(struct metrics *metrics, const struct run *run, const struct disruption *disruption)
{
    samples recoveries = { 0 };
    double placed = 0;
    double pooled = 0;
    double same_node = 0;
    double same_pool = 0;
    double unrecovered = 0;
    EACH (eviction, disruption->evictions) {
        uint32_t from = run->pods.at[eviction->pod].node;
        uint32_t to = eviction->next == NONE ? NONE : run->pods.at[eviction->next].node;
        unrecovered += !eviction->recovered && run->pods.at[eviction->pod].extras->only_node == NONE;
        if (eviction->next != NONE)
            vec_push(recoveries, eviction->recovery);
        if (from == NONE || to == NONE)
            continue;
        placed++;
        pooled += disruption->pools[from] != 0;
        same_node += from == to;
        same_pool += disruption->pools[from] && disruption->pools[from] == disruption->pools[to];
    }
    metrics_add(metrics, unrecovered, "disruption.unrecovered");
    if (placed > 0)
        metrics_add(metrics, 100 * same_node / placed, "disruption.same_node");
    if (pooled > 0)
        metrics_add(metrics, 100 * same_pool / pooled, "disruption.same_pool");
    metrics_add_spread(metrics, "recovery", &recoveries);
    vec_release(recoveries);
}

static void add_cordons(struct metrics *metrics, const struct disruption *disruption)
{
    double cordoned = 0;
    double occupied = 0;
    EACH (cordon, disruption->cordons) {
        cordoned += cordon->lifted == NEVER;
        occupied += cordon->pods_left > 0;
    }
    metrics_add(metrics, cordoned, "disruption.cordoned");
    metrics_add(metrics, occupied, "disruption.cordoned_not_empty");
}

static void measure(struct metrics *metrics, const struct run *run)
{
    struct disruption disruption = disruption_of(run);
    named_counts counts = { 0 };
    add_chains(metrics, run, &disruption);
    add_returns(metrics, run, &disruption);
    add_cordons(metrics, &disruption);
    disruption_release(&disruption);

    metrics_add(metrics, (double)run->refusals.len, "refusals");
    EACH (refusal, run->refusals)
        named_counts_add(&counts, refusal->reason);
    metrics_add_named(metrics, "refusals", &counts);
}

static const struct metric_info infos[] = {
    { "disruption.chains", "pods evicted at least once", "", .direction = LESS_IS_BETTER },
    { "disruption.longest_chain", "most evictions of one pod and its replacements", "",
      .direction = LESS_IS_BETTER },
    { "disruption.loops", "eviction loops", "", .direction = LESS_IS_BETTER },
    { "disruption.autoscaler_loops", "eviction loops in which an autoscaler takes part", "",
      .direction = LESS_IS_BETTER },
    { "disruption.broken_gangs", "gangs broken by evictions", "", .direction = LESS_IS_BETTER },
    { "disruption.unrecovered", "evicted pods that never ran again", "", .direction = LESS_IS_BETTER },
    { "disruption.same_node", "replacements on the same node", "%", .direction = LESS_IS_BETTER },
    { "disruption.same_pool", "replacements in the same pool", "%", .direction = LESS_IS_BETTER },
    { "disruption.cordoned", "nodes cordoned at the end", "", .direction = NEITHER_IS_BETTER },
    { "disruption.cordoned_not_empty", "cordoned nodes that still have pods", "",
      .direction = LESS_IS_BETTER },
    { "recovery.", "time from eviction to restart", "s", .direction = LESS_IS_BETTER },
    { "refusals", "evictions refused", "", .direction = LESS_IS_BETTER },
    { "refusals.", "evictions refused for this reason", "", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set disruption_metrics = { infos, measure };
