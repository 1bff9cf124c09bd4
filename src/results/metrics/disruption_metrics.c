/* disruption_metrics.c - evictions by their named causes, and what they disturbed, in numbers */
#include "results/metrics/disruption.h"

/* Counts under names that only the run knows. */
struct named_count {
    const char *name;
    int64_t count;
};
typedef VEC(struct named_count) named_counts;

static void count_name(named_counts *counts, const char *name)
{
    EACH (known, *counts) {
        if (same(known->name, name)) {
            known->count++;
            return;
        }
    }
    vec_push(*counts, (struct named_count){ name, 1 });
}

/* Releases the counts. */
static void add_named(struct metrics *metrics, const char *prefix, named_counts *counts)
{
    size_t first = metrics->summary.len;
    EACH (known, *counts)
        metrics_add(metrics, (double)known->count, "%s.%s", prefix, known->name);
    metrics_sort_from(metrics, first);
    vec_release(*counts);
}

static void add_chains(struct metrics *metrics, const struct run *run, const struct disruption *disruption)
{
    named_counts causes = { 0 };
    struct map loops = { 0 };
    struct map broken_gangs = { 0 };
    int64_t chains = 0;
    uint32_t longest = 0;
    EACH (own, disruption->displacements) {
        const struct run_pod *pod = &run->pods.at[own->pod];
        if (pod->eviction_cause)
            count_name(&causes, pod->eviction_cause);
        map_add(&loops, own->chain, own->loops);
        map_add(&broken_gangs, pod->member.gang, own->breaks_gang);
        chains += own->step == 1;
        longest = MAX(longest, own->step);
    }
    add_named(metrics, "evictions", &causes);
    metrics_add(metrics, (double)chains, "disruption.chains");
    metrics_add(metrics, longest, "disruption.longest_chain");
    metrics_add(metrics, (double)loops.count, "disruption.loops");
    metrics_add(metrics, (double)broken_gangs.count, "disruption.broken_gangs");
    map_release(&loops);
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
    EACH (own, disruption->displacements) {
        uint32_t from = run->pods.at[own->pod].node;
        uint32_t to = own->next == NONE ? NONE : run->pods.at[own->next].node;
        unrecovered += !own->recovered;
        if (own->next != NONE)
            vec_push(recoveries, own->recovery);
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
    double standing = 0;
    double occupied = 0;
    EACH (cordon, disruption->cordons) {
        standing += cordon->lifted == NEVER;
        occupied += cordon->pods_left > 0;
    }
    metrics_add(metrics, standing, "disruption.cordoned");
    metrics_add(metrics, occupied, "disruption.cordoned_not_empty");
}

void metrics_add_disruption(struct metrics *metrics, const struct run *run)
{
    struct disruption disruption = disruption_of(run);
    named_counts counts = { 0 };
    add_chains(metrics, run, &disruption);
    add_returns(metrics, run, &disruption);
    add_cordons(metrics, &disruption);
    disruption_release(&disruption);

    metrics_add(metrics, (double)run->refusals.len, "refusals");
    EACH (refusal, run->refusals)
        count_name(&counts, refusal->reason);
    add_named(metrics, "refusals", &counts);

    if (run->migrations.len)
        metrics_add(metrics, (double)run->migrations.len, "migrations");
    EACH (job, run->migrations)
        count_name(&counts, job->failure ? job->failure : run_migration_phase(job));
    add_named(metrics, "migrations", &counts);
}
