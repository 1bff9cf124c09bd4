/* replicas.c - the table of each service's desired and ready pods, and the metrics on readiness */
#include "results/metrics/replicas.h"

#include "results/db/rows.h"
#include "run/metric_set.h"
#include "run/replica_changes.h"

struct replica_counts {
    int32_t desired, ready;
};

static void add_row(struct rows *rows, const struct run *run, usec time, uint32_t index,
                    struct replica_counts counts)
{
    const struct workload *workload = &run->trace->demand.workloads.at[index];
    rows_add(rows, time_cell(time), text_cell(catalog_text(run->catalog, workload->namespace)),
             text_cell(catalog_text(run->catalog, workload->name)), integer_cell(counts.desired),
             integer_cell(counts.ready), text_cell(catalog_text(run->catalog, workload->kind_name)));
}

void store_replicas(struct database *database, int64_t run_id, const struct run *run)
{
    replica_changes changes = replica_changes_of(run, NULL);
    struct replica_counts *counts = NEW(struct replica_counts, run->trace->demand.workloads.len);
    struct rows rows = rows_open(database, "replicas", run_id);
    vec_sort(changes, replica_changes_in_order);
    for (size_t first = 0, end = 0; first < changes.len; first = end) {
        struct replica_counts *now = &counts[changes.at[first].workload];
        struct replica_counts before = *now;
        for (; end < changes.len && replica_changes_in_order(&changes.at[first], &changes.at[end]) == 0;
             end++)
            *now = (struct replica_counts){ now->desired + changes.at[end].desired,
                                            now->ready + changes.at[end].ready };
        if (now->desired != before.desired || now->ready != before.ready)
            add_row(&rows, run, changes.at[first].time, changes.at[first].workload, *now);
    }
    rows_close(&rows);
    free(counts);
    vec_release(changes);
}

/* By workload.  The caller frees the result. */
static struct replica_counts *counts_at_end(const struct run *run)
{
    replica_changes changes = replica_changes_of(run, NULL);
    struct replica_counts *counts = NEW(struct replica_counts, run->trace->demand.workloads.len);
    EACH (change, changes) {
        counts[change->workload].desired += change->desired;
        counts[change->workload].ready += change->ready;
    }
    vec_release(changes);
    return counts;
}

void store_short_services(struct database *database, int64_t run_id, const struct run *run)
{
    struct replica_counts *counts = counts_at_end(run);
    struct rows rows = rows_open(database, "replicas", run_id);
    for (uint32_t workload = 0; workload < run->trace->demand.workloads.len; workload++)
        if (counts[workload].ready < counts[workload].desired)
            add_row(&rows, run, run->end, workload, counts[workload]);
    rows_close(&rows);
    free(counts);
}

static void count_short_services(struct metrics *metrics, const struct run *run)
{
    struct replica_counts *counts = counts_at_end(run);
    int64_t services = 0;
    int64_t pods = 0;
    for (size_t index = 0; index < run->trace->demand.workloads.len; index++) {
        int32_t lacking = counts[index].desired - counts[index].ready;
        bool is_short = lacking > 0 && run->trace->demand.workloads.at[index].kind != KIND_DAEMON_SET;
        services += is_short;
        pods += is_short ? lacking : 0;
    }
    metrics_add(metrics, (double)services, "services.short");
    metrics_add(metrics, (double)pods, "replicas.unready");
    free(counts);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    samples delays = { 0 };
    EACH (pod, run->pods)
        if (pod->ready != NEVER && !pod->already_on_node)
            vec_push(delays, pod->ready - pod->scheduled);
    metrics_add_spread(metrics, "time_to_ready", &delays);
    vec_release(delays);
    count_short_services(metrics, run);
}

static const struct metric_info infos[] = {
    { "time_to_ready.", "time from binding to ready", "s", .direction = LESS_IS_BETTER },
    { "services.short", "services short of ready pods at the end", "", .direction = LESS_IS_BETTER },
    { "replicas.unready", "replicas not ready at the end", "", .direction = LESS_IS_BETTER },
    { 0 },
};

const struct metric_set readiness_metrics = { infos, measure };
