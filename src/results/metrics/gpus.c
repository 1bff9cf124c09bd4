#include "results/metrics/gpus.h"

#include <math.h>

#include "engine/inflate_arrivals.h"
#include "model/typical_pods.h"
#include "results/db/rows.h"
#include "run/device_table.h"
#include "run/node_history.h"

enum { TIMED_SAMPLES = 100 };

/* Rebuilds the cluster as it was at each point of the curve in turn. */
struct gpu_sampler {
    const struct run *run;
    struct cluster *cluster;
    struct node_history nodes;
    double *fragments; /* by node */
    uint64_t cursor;
    index_vec touched;
};

static int64_t need_of(const struct run *run, const struct run_pod *pod)
{
    return pod->shape ? gpu_need(run->catalog, pod->shape->spec->requests) : 0;
}

/* Both totals are in thousandths of a GPU. */
static void totals_at_end(const struct run *run, double *offered, double *allocated)
{
    const struct catalog *catalog = run->catalog;
    int64_t *sizes = NEW(int64_t, catalog_count(catalog, KIND_NODE));
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;

        sizes[node->id] =
            at.present ? amount_of(node->node->allocatable, catalog->gpus.resource) * catalog->gpus.unit : 0;
    }
    for (size_t node = 0; node < catalog_count(catalog, KIND_NODE); node++)
        *offered += (double)sizes[node];
    EACH (pod, run->pods)
        if (pod->node != NONE && pod->ended == NEVER && sizes[pod->node])
            *allocated += (double)need_of(run, pod);
    free(sizes);
}

/* Plan a point for each percent of the cluster's GPUs that the arrived pods request.  A point is sampled just
 * before the next pod arrives.  Return the percentage that all the pods request. */
static double plan_by_arrivals(struct metrics *metrics, const struct run *run, double offered)
{
    double asked = 0;
    vec_push(metrics->gpu_curve, (struct gpu_point){ 0 });
    EACH (pod, run->pods) {
        asked += (double)need_of(run, pod);
        while ((double)metrics->gpu_curve.len <= 100 * asked / offered)
            vec_push(metrics->gpu_curve,
                     (struct gpu_point){ .time = MIN(pod->created + INFLATE_INTERVAL - 1, run->end),
                                         .arrived = (uint32_t)metrics->gpu_curve.len });
    }
    double percent = 100 * asked / offered;
    if (round(percent) > vec_last(metrics->gpu_curve).arrived)
        vec_push(metrics->gpu_curve, (struct gpu_point){ .arrived = (uint32_t)metrics->gpu_curve.len });
    vec_last(metrics->gpu_curve).time = run->end;
    return percent;
}

static void plan_by_time(struct metrics *metrics, const struct run *run)
{
    for (int sample = 0; sample <= TIMED_SAMPLES; sample++)
        vec_push(
            metrics->gpu_curve,
            (struct gpu_point){ .time = sample < TIMED_SAMPLES ? run->end / TIMED_SAMPLES * sample : run->end,
                                .arrived = NONE });
}

/* The index of the first point at or after `time`, or the number of points if there is none. */
static size_t point_from(const struct metrics *metrics, usec time)
{
    size_t low = 0;
    for (size_t high = metrics->gpu_curve.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (metrics->gpu_curve.at[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void advance(struct gpu_sampler *sampler, usec time, const index_vec *leaving,
                    const index_vec *arriving)
{
    const struct run *run = sampler->run;
    while (node_history_next(&sampler->nodes, time))
        cluster_apply(sampler->cluster,
                      &(struct change){ .type = sampler->nodes.present ? CHANGE_PUT : CHANGE_DROP,
                                        .object = sampler->nodes.node });
    EACH (id, *leaving)
        cluster_apply(sampler->cluster, &(struct change){ .type = CHANGE_POD_GONE, .id = *id });
    EACH (id, *arriving) {
        const struct run_pod *pod = &run->pods.at[*id];
        cluster_apply(sampler->cluster, &(struct change){ .type = CHANGE_POD_FOUND,
                                                          .id = *id,
                                                          .node = pod->node,
                                                          .gpu = pod->gpu,
                                                          .shape = pod->shape });
    }
}

static double fragments_on(const struct cluster *cluster, uint32_t node)
{
    struct typical_gpu_pods takers;
    struct gpu_room room;
    if (!cluster->nodes[node])
        return 0;
    typical_gpu_pods_for(cluster->catalog, cluster->nodes[node], &takers);
    gpu_room_of(cluster, node, &room);
    return (double)gpu_fragments(&takers, &room, cluster_spare(cluster, RESOURCE_CPU, node)) /
           (double)MAX(1, takers.all_pods);
}

static void measure_point(struct gpu_sampler *sampler, struct gpu_point *point)
{
    const struct cluster *cluster = sampler->cluster;
    const struct gpu_kind *gpus = &cluster->catalog->gpus;
    double offered = fmax(1, cluster->capacity[gpus->resource]);
    cluster_touched_since(cluster, &sampler->cursor, &sampler->touched);
    EACH (node, sampler->touched)
        sampler->fragments[*node] = fragments_on(cluster, *node);
    for (size_t node = 0; node < cluster->node_slots; node++)
        point->fragmented += sampler->fragments[node];
    point->fragmented *= 100 / (offered * (double)gpus->unit);
    point->allocated = 100 * cluster->usage[gpus->resource] / offered;
}

static void follow_curve(struct metrics *metrics, const struct run *run)
{
    const struct trace *trace = run->trace;
    size_t points = metrics->gpu_curve.len;
    struct gpu_sampler sampler = { .run = run,
                                   .nodes.run = run,
                                   .cluster = cluster_create(run->catalog, trace->demand.pvcs.at,
                                                             TOPOLOGY_COUNTS_NONE),
                                   .fragments = NEW(double, catalog_count(run->catalog, KIND_NODE)) };
    index_vec *arriving = NEW(index_vec, points + 1);
    index_vec *leaving = NEW(index_vec, points + 1);
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        size_t from = point_from(metrics, pod->scheduled);
        size_t to = point_from(metrics, pod->ended);
        if (pod->shape && pod->node != NONE && from < to) {
            vec_push(arriving[from], id);
            vec_push(leaving[to], id);
        }
    }
    for (size_t i = 0; i < points; i++) {
        advance(&sampler, metrics->gpu_curve.at[i].time, &leaving[i], &arriving[i]);
        measure_point(&sampler, &metrics->gpu_curve.at[i]);
    }
    for (size_t i = 0; i <= points; i++) {
        vec_release(arriving[i]);
        vec_release(leaving[i]);
    }
    free(arriving);
    free(leaving);
    free(sampler.fragments);
    vec_release(sampler.touched);
    cluster_destroy(sampler.cluster);
}

/* A cluster that ends without GPUs gets no GPU metrics.  Fragmentation and the curve are measured only for a
 * run that shares GPUs or uses --inflate. */
static void measure(struct metrics *metrics, const struct run *run)
{
    const struct trace *trace = run->trace;
    double offered = 0;
    double allocated = 0;
    int64_t devices = 0;
    int64_t allocated_devices = 0;
    if (trace->catalog.gpus.resource != NONE)
        totals_at_end(run, &offered, &allocated);
    run_count_gpu_devices(run, &devices, &allocated_devices);
    if (offered > 0 || devices)
        metrics_add(metrics,
                    100 * (allocated + (double)(allocated_devices * WHOLE_GPU)) /
                        (offered + (double)(devices * WHOLE_GPU)),
                    "gpu_allocation_percent");
    if (offered == 0)
        return;
    if (trace->demand.inflation > 0)
        metrics_add(metrics, plan_by_arrivals(metrics, run, offered), "gpu_arrived_percent");
    else if (catalog_shares_gpus(&trace->catalog))
        plan_by_time(metrics, run);
    else
        return;
    follow_curve(metrics, run);
    metrics_add(metrics, vec_last(metrics->gpu_curve).fragmented, "gpu_fragmentation_percent");
}

void store_gpus(struct database *database, int64_t run_id, const struct run *run,
                const struct metrics *metrics)
{
    struct rows rows = rows_open(database, "gpu_curve", run_id);
    EACH (point, metrics->gpu_curve)
        rows_add(&rows, time_cell(point->time), index_cell(point->arrived), real_cell(point->allocated),
                 real_cell(point->fragmented));
    rows_close(&rows);
    rows = rows_open(database, "typical_pods", run_id);
    EACH (typical, run->catalog->typical_pods)
        rows_add(&rows, integer_cell(typical->shape->id), integer_cell(typical->cpu),
                 integer_cell(typical->gpu), integer_cell(typical->pods));
    rows_close(&rows);
}

static const struct metric_info infos[] = {
    { "gpu_allocation_percent", "GPUs allocated at the end", "%", MORE_IS_BETTER, METRIC_NOT_JUDGED, "Work",
      190 },
    { "gpu_fragmentation_percent", "GPUs fragmented at the end", "%", LESS_IS_BETTER, METRIC_NOT_JUDGED,
      "Use", 200 },
    { "gpu_arrived_percent", "GPUs asked for", "%", .direction = NEITHER_IS_BETTER },
    { 0 },
};

const struct metric_set gpu_metrics = { infos, measure };
