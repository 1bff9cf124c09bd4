/* store_disruption.c - the tables of replacements, refused evictions and cordons */
#include "results/db/rows.h"
#include "results/metrics/disruption.h"

static struct cell pool_cell(const struct disruption *disruption, uint32_t node)
{
    sym pool = node == NONE ? 0 : disruption->pools[node];
    return text_cell(pool ? symbols_text(&disruption->pool_names, pool) : NULL);
}

static struct cell namespace_cell(const struct run *run, const struct run_pod *pod)
{
    return text_cell(catalog_text(run->catalog, pod->namespace));
}

static void store_replacements(struct rows rows, const struct run *run, const struct disruption *disruption)
{
    EACH (eviction, disruption->evictions) {
        const struct run_pod *pod = &run->pods.at[eviction->pod];
        uint32_t next_node = eviction->next == NONE ? NONE : run->pods.at[eviction->next].node;
        rows_add(
            &rows, integer_cell(eviction->pod), integer_cell(eviction->chain), integer_cell(eviction->step),
            time_cell(pod->stopping), text_cell(run_eviction_cause(pod)), node_cell(run->catalog, pod->node),
            pool_cell(disruption, pod->node), index_cell(eviction->next), node_cell(run->catalog, next_node),
            pool_cell(disruption, next_node), time_cell(eviction->recovered ? eviction->recovery : NEVER),
            time_cell(pod->extras->lost), integer_cell(eviction->loops), integer_cell(eviction->breaks_gang));
    }
    rows_close(&rows);
}

static void store_cordons(struct rows rows, const struct run *run, const struct disruption *disruption)
{
    EACH (cordon, disruption->cordons)
        rows_add(&rows, time_cell(cordon->time), node_cell(run->catalog, cordon->node),
                 text_cell(cordon->cause), time_cell(cordon->lifted),
                 cordon->lifted == NEVER ? integer_cell(cordon->pods_left) : text_cell(NULL));
    rows_close(&rows);
}

static int in_order_of_time(const void *left, const void *right)
{
    const struct run_refusal *a = *(const struct run_refusal *const *)left;
    const struct run_refusal *b = *(const struct run_refusal *const *)right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    return a->pod != b->pod ? COMPARE(a->pod, b->pod) : COMPARE(a, b);
}

static void store_refusals(struct rows rows, const struct run *run)
{
    struct full_name names[ROWS_IN_BATCH];
    VEC(const struct run_refusal *) sorted = { 0 };
    EACH (refusal, run->refusals)
        vec_push(sorted, refusal);
    vec_sort(sorted, in_order_of_time);
    for (size_t i = 0; i < sorted.len; i++) {
        const struct run_refusal *refusal = sorted.at[i];
        const struct run_pod *pod = &run->pods.at[refusal->pod];
        const char *name = run_pod_name(run, pod, &names[i % ROWS_IN_BATCH]);
        rows_add(&rows, time_cell(refusal->time), namespace_cell(run, pod), text_cell(name),
                 node_cell(run->catalog, pod->node), text_cell(refusal->cause), text_cell(refusal->reason),
                 integer_cell(refusal->pod));
    }
    rows_close(&rows);
    vec_release(sorted);
}

void store_disruption(struct database *database, int64_t run_id, const struct run *run)
{
    struct disruption disruption = disruption_of(run);
    store_replacements(rows_open(database, "replacements", run_id), run, &disruption);
    store_cordons(rows_open(database, "cordons", run_id), run, &disruption);
    store_refusals(rows_open(database, "eviction_refusals", run_id), run);

    disruption_release(&disruption);
}
