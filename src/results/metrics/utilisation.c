/* utilisation.c - requests over allocatable resources, averaged over the run */
#include "run/metric_set.h"
#include "run/node_history.h"
#include "run/resizes.h"

/* For each resource in `list`, add its amount multiplied by the time from `from` to the end of the run. */
static void integrate(double *sums, amounts list, usec from, const struct run *run, double sign)
{
    EACH (amount, list)
        sums[amount->resource] += sign * (double)amount->value * seconds(run->end - MIN(from, run->end));
}

static void measure(struct metrics *metrics, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    double *offered = NEW(double, catalog->resources.len);
    double *requested = NEW(double, catalog->resources.len);
    amounts *nodes = NEW(amounts, catalog_count(catalog, KIND_NODE));
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        integrate(offered, nodes[node->id], at.time, run, -1);
        nodes[node->id] = at.present ? node->node->allocatable : (amounts){ 0 };
        integrate(offered, nodes[node->id], at.time, run, 1);
    }
    EACH (pod, run->pods) {
        if (pod->shape && pod->scheduled != NEVER) {
            integrate(requested, pod->shape->spec->requests->needs, pod->scheduled, run, 1);
            integrate(requested, pod->shape->spec->requests->needs, pod->ended, run, -1);
        }
    }
    resize_list resizes = run_resizes(run);
    EACH (resize, resizes) {
        integrate(requested, resize->before, resize->time, run, -1);
        integrate(requested, resize->after, resize->time, run, 1);
        integrate(requested, resize->before, resize->pod->ended, run, 1);
        integrate(requested, resize->after, resize->pod->ended, run, -1);
    }
    vec_release(resizes);
    size_t first = metrics->summary.len;
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++)
        if (offered[resource] > 0 &&
            (requested[resource] > 0 || resource == RESOURCE_CPU || resource == RESOURCE_MEMORY))
            metrics_add(metrics, 100 * requested[resource] / offered[resource], "utilisation.%s",
                        catalog_resource_name(catalog, resource));
    metrics_sort_from(metrics, first);
    free(offered);
    free(requested);
    free(nodes);
}

static const struct metric_info infos[] = {
    { "utilisation.", "utilisation", "%", MORE_IS_BETTER, METRIC_NOT_JUDGED | METRIC_OVER_TIME, "Use", 210 },
    { "utilisation.pods", "pod slots in use", "%", .direction = MORE_IS_BETTER },
    { 0 },
};

const struct metric_set utilisation_metrics = { infos, measure };
