/* replicas.c - each service's desired and ready pods over time, and the metrics on readiness
 *
 * A DaemonSet, or an owner without a modelled controller, states no number of replicas.  It is taken to want
 * its active pods, and a replacement for each evicted pod. */
#include "results/metrics/replicas.h"

#include "results/db/rows.h"
#include "run/metric_set.h"

struct count_change {
    usec time;
    uint32_t workload;
    int32_t desired, ready; /* differences */
};

typedef VEC(struct count_change) count_changes;

struct replica_counts {
    int32_t desired, ready;
};

static bool is_service(const struct run *run, uint32_t workload)
{
    return workload != NONE && !run->trace->demand.workloads.at[workload].batch;
}

static bool states_replicas(const struct run *run, uint32_t index)
{
    const struct workload *workload = &run->trace->demand.workloads.at[index];
    return workload->modelled && workload->kind != KIND_DAEMON_SET;
}

static void add_scalings(const struct run *run, count_changes *changes)
{
    struct map desired = { 0 };
    EACH (scaling, run->scalings) {
        if (!states_replicas(run, scaling->workload))
            continue;
        vec_push(*changes, (struct count_change){
                               scaling->time, scaling->workload,
                               scaling->replicas - (int32_t)map_get(&desired, scaling->workload), 0 });
        map_set(&desired, scaling->workload, scaling->replicas);
    }
    map_release(&desired);
}

/* `is_unready` says whether a pod that had been ready no longer was when it stopped. */
static void add_pod(const struct run *run, const struct run_pod *pod, bool is_unready, count_changes *changes)
{
    usec stopped = MIN(pod->stopping, pod->ended);
    bool is_daemon = run->trace->demand.workloads.at[pod->workload].kind == KIND_DAEMON_SET;
    bool is_counted = !states_replicas(run, pod->workload);
    if (is_counted && (is_daemon || pod->replaces == NONE))
        vec_push(*changes, (struct count_change){ MAX(0, pod->created), pod->workload, 1, 0 });
    if (is_counted && stopped != NEVER && (is_daemon || !removal_is_eviction(pod->removal)))
        vec_push(*changes, (struct count_change){ stopped, pod->workload, -1, 0 });
    if (pod->ready == NEVER || pod->ready > stopped)
        return;
    vec_push(*changes, (struct count_change){ pod->ready, pod->workload, 0, 1 });
    if (stopped != NEVER && !is_unready)
        vec_push(*changes, (struct count_change){ stopped, pod->workload, 0, -1 });
}

static int in_order(const void *left, const void *right)
{
    const struct count_change *a = left;
    const struct count_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->workload, b->workload);
}

/* In no order. */
static count_changes changes_of(const struct run *run)
{
    count_changes changes = { 0 };
    struct map unready = { 0 };
    add_scalings(run, &changes);
    EACH (change, run->readiness_changes) {
        map_set(&unready, change->pod, !change->ready);
        if (is_service(run, run->pods.at[change->pod].workload))
            vec_push(changes, (struct count_change){ change->time, run->pods.at[change->pod].workload, 0,
                                                     change->ready ? 1 : -1 });
    }
    EACH (pod, run->pods)
        if (is_service(run, pod->workload))
            add_pod(run, pod, map_get(&unready, (uint64_t)(pod - run->pods.at)), &changes);
    map_release(&unready);
    return changes;
}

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
    count_changes changes = changes_of(run);
    struct replica_counts *counts = NEW(struct replica_counts, run->trace->demand.workloads.len);
    struct rows rows = rows_open(database, "replicas", run_id);
    vec_sort(changes, in_order);
    for (size_t first = 0, end = 0; first < changes.len; first = end) {
        struct replica_counts *now = &counts[changes.at[first].workload];
        struct replica_counts before = *now;
        for (; end < changes.len && in_order(&changes.at[first], &changes.at[end]) == 0; end++)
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
    count_changes changes = changes_of(run);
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
