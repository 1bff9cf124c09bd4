/* counts.c - how many pods were placed, how they ended, and when */
#include "run/metric_set.h"

static void measure(struct metrics *metrics, const struct run *run)
{
    int64_t outcomes[OUTCOMES] = { 0 };
    int64_t removals[REMOVALS] = { 0 };
    int64_t placed = 0;
    int64_t already_on_node = 0;
    int64_t evictions = 0;
    usec first_creation = NEVER;
    usec last_binding = 0;
    usec last_success = 0;
    EACH (pod, run->pods) {
        outcomes[pod->outcome]++;
        removals[pod->removal] += !pod->extras->eviction_cause;
        evictions += removal_is_eviction(pod->removal);
        placed += pod->scheduled != NEVER;
        already_on_node += pod->already_on_node;
        first_creation = MIN(first_creation, MAX(0, pod->created));
        last_binding = pod->scheduled == NEVER ? last_binding : MAX(last_binding, pod->scheduled);
        last_success = pod->outcome == OUTCOME_SUCCEEDED ? MAX(last_success, pod->ended) : last_success;
    }
    metrics_add(metrics, (double)MAX(trace_node_count(run->trace), run->node_costs.nodes), "nodes");
    metrics_add(metrics, (double)run->pods.len, "pods");
    metrics_add(metrics, (double)placed, "pods.placed");
    metrics_add(metrics, (double)already_on_node, "pods.found_in_place");
    metrics_add(metrics, (double)run->pods.len - (double)placed, "pods.never_placed");
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        metrics_add(metrics, (double)outcomes[outcome], "outcome.%s", outcome_name(outcome));
    metrics_add(metrics, (double)evictions, "evictions");
    for (unsigned removal = 0; removal < REMOVALS; removal++)
        if (removal_is_eviction(removal))
            metrics_add(metrics, (double)removals[removal], "evictions.%s", removal_name(removal));
    metrics_add(metrics, seconds(run->end), "time.end");
    if (run->pods.len)
        metrics_add(metrics, seconds(first_creation), "time.first_creation");
    if (placed)
        metrics_add(metrics, seconds(last_binding), "time.last_binding");
    if (placed)
        metrics_add(metrics, seconds(MAX(last_success, last_binding) - first_creation), "makespan");
    metrics_add(metrics, (double)run->zero_score_cycles, "scheduler.zero_score_cycles");
    metrics_add(metrics, (double)run->conflicts, "scheduler.conflicts");
}

static const struct metric_info infos[] = {
    { "nodes", "nodes", "", .direction = LESS_IS_BETTER },
    { "pods", "pods", "", .direction = NEITHER_IS_BETTER },
    { "pods.placed", "pods placed", "", .direction = MORE_IS_BETTER },
    { "pods.found_in_place", "pods already on a node", "", .direction = NEITHER_IS_BETTER },
    { "pods.never_placed", "pods never placed", "", LESS_IS_BETTER, 0, "Work", 30 },
    { "outcome.", "pods with this outcome", "", .direction = LESS_IS_BETTER },
    { "outcome.succeeded", "pods succeeded", "", MORE_IS_BETTER, METRIC_OF_WORK_DONE, "Work", 20 },
    { "outcome.running", "pods running at the end", "", .direction = NEITHER_IS_BETTER },
    { "outcome.deleted", "pods deleted", "", .direction = NEITHER_IS_BETTER },
    { "evictions", "evictions", "", LESS_IS_BETTER, METRIC_HEADLINE | METRIC_OF_SCALING, "Disruption", 240 },
    { "evictions.", "evictions with this cause", "", .direction = LESS_IS_BETTER },
    { "time.", "time", "s", .direction = LESS_IS_BETTER },
    { "time.first_creation", "time of the first pod's creation", "s", .direction = NEITHER_IS_BETTER },
    { "makespan", "time to finish", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Work", 80 },
    { "scheduler.zero_score_cycles", "cycles in which every score was 0", "", .direction = LESS_IS_BETTER },
    { "scheduler.conflicts", "pods rejected by the kubelet", "", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set count_metrics = { infos, measure };
