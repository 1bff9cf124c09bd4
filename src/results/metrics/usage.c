#include "results/metrics/usage.h"

#include <math.h>

#include "results/db/rows.h"
#include "results/metrics/level.h"
#include "run/node_history.h"
#include "run/resizes.h"

struct resource_levels {
    struct level requested, allocatable;
};

struct ranked_node {
    const char *name; /* NULL if the node was never in the run */
    amounts allocatable;
    uint32_t id;
    /* The sum of its pods' time on the node, each weighted by the pod's dominant share of the node. */
    double work;
};

struct usage {
    const struct run *run;
    size_t resources, bands;
    VEC(struct ranked_node) nodes;       /* in the order of the bands */
    uint32_t *band_of;                   /* by node id; NONE for a node that was never in the run */
    struct resource_levels *band_levels; /* by band, then by resource */
};

static bool took_room(const struct run_pod *pod)
{
    return pod->shape && pod->scheduled != NEVER && pod->node != NONE;
}

static int busiest_first(const void *left, const void *right)
{
    const struct ranked_node *a = left;
    const struct ranked_node *b = right;
    return a->work != b->work ? COMPARE(b->work, a->work) : strverscmp(a->name, b->name);
}

static void weigh_nodes(const struct run *run, struct ranked_node *nodes)
{
    EACH (pod, run->pods) {
        if (!took_room(pod))
            continue;
        double share = 0;
        EACH (need, pod->shape->spec->requests->needs) {
            int64_t offered = amount_of(nodes[pod->node].allocatable, need->resource);
            share = offered ? MAX(share, (double)need->value / (double)offered) : share;
        }
        nodes[pod->node].work += share * seconds(MIN(pod->ended, run->end) - MAX(0, pod->scheduled));
    }
}

/* Group the nodes into at most USAGE_BANDS bands of similar load.  Averaging nodes with adjacent names
 * instead would make packing look like spreading. */
static void make_bands(struct usage *usage)
{
    const struct catalog *catalog = usage->run->catalog;
    size_t count = catalog_count(catalog, KIND_NODE);
    struct ranked_node *by_id = NEW(struct ranked_node, count);
    size_t present = 0;
    for (struct node_history at = { .run = usage->run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        if (at.present) {
            present += !by_id[node->id].name;
            by_id[node->id] = (struct ranked_node){ catalog_node_name(catalog, node->id),
                                                    node->node->allocatable, node->id, 0 };
        }
    }
    if (present > USAGE_BANDS)
        weigh_nodes(usage->run, by_id);
    usage->band_of = NEW(uint32_t, count);
    for (size_t id = 0; id < count; id++) {
        usage->band_of[id] = NONE;
        if (by_id[id].name)
            vec_push(usage->nodes, by_id[id]);
    }
    vec_sort(usage->nodes, busiest_first);
    usage->bands = MIN(usage->nodes.len, USAGE_BANDS);
    for (size_t rank = 0; rank < usage->nodes.len; rank++)
        usage->band_of[usage->nodes.at[rank].id] = (uint32_t)(rank * usage->bands / usage->nodes.len);
    free(by_id);
}

enum side { REQUESTED, ALLOCATABLE };

static void add_change(struct usage *usage, uint32_t node, enum side side, amounts list, usec time,
                       double sign)
{
    if (usage->band_of[node] == NONE)
        return;
    EACH (amount, list) {
        struct resource_levels *levels =
            &usage->band_levels[usage->band_of[node] * usage->resources + amount->resource];
        level_change(side == REQUESTED ? &levels->requested : &levels->allocatable, time, usage->run->end,
                     sign * (double)amount->value);
    }
}

static void fill_levels(struct usage *usage)
{
    amounts *offered = NEW(amounts, catalog_count(usage->run->catalog, KIND_NODE));
    usage->band_levels = NEW(struct resource_levels, usage->bands * usage->resources);
    for (struct node_history at = { .run = usage->run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        add_change(usage, node->id, ALLOCATABLE, offered[node->id], at.time, -1);
        offered[node->id] = at.present ? node->node->allocatable : (amounts){ 0 };
        add_change(usage, node->id, ALLOCATABLE, offered[node->id], at.time, 1);
    }
    EACH (pod, usage->run->pods) {
        if (took_room(pod)) {
            add_change(usage, pod->node, REQUESTED, pod->shape->spec->requests->needs, pod->scheduled, 1);
            add_change(usage, pod->node, REQUESTED, pod->shape->spec->requests->needs, pod->ended, -1);
        }
    }
    resize_list resizes = run_resizes(usage->run);
    EACH (resize, resizes) {
        add_change(usage, resize->pod->node, REQUESTED, resize->before, resize->time, -1);
        add_change(usage, resize->pod->node, REQUESTED, resize->after, resize->time, 1);
        add_change(usage, resize->pod->node, REQUESTED, resize->before, resize->pod->ended, 1);
        add_change(usage, resize->pod->node, REQUESTED, resize->after, resize->pod->ended, -1);
    }
    vec_release(resizes);
    for (size_t i = 0; i < usage->bands * usage->resources; i++) {
        level_finish(&usage->band_levels[i].requested);
        level_finish(&usage->band_levels[i].allocatable);
    }
    free(offered);
}

static struct cell edge_cell(const struct usage *usage, size_t interval)
{
    return real_cell(seconds(usage->run->end) * (double)interval / LEVEL_INTERVALS);
}

static void add_resource_rows(const struct usage *usage, struct rows *rows, uint32_t resource)
{
    double requested[LEVEL_INTERVALS] = { 0 };
    double allocatable[LEVEL_INTERVALS] = { 0 };
    bool wanted = false;
    for (size_t band = 0; band < usage->bands; band++) {
        const struct resource_levels *levels = &usage->band_levels[band * usage->resources + resource];
        for (size_t i = 0; i < LEVEL_INTERVALS; i++) {
            requested[i] += levels->requested.mean[i];
            allocatable[i] += levels->allocatable.mean[i];
            wanted |= requested[i] > 0;
        }
    }
    double unit = resource == RESOURCE_CPU ? 1000 : 1;
    for (size_t i = 0; wanted && i < LEVEL_INTERVALS; i++)
        rows_add(rows, edge_cell(usage, i), edge_cell(usage, i + 1),
                 text_cell(catalog_resource_name(usage->run->catalog, resource)),
                 real_cell(requested[i] / unit), real_cell(allocatable[i] / unit));
}

/* An interval in which the band had no node has no row. */
static void add_band_rows(const struct usage *usage, struct rows *rows, size_t band)
{
    size_t first = (band * usage->nodes.len + usage->bands - 1) / usage->bands;
    size_t next = ((band + 1) * usage->nodes.len + usage->bands - 1) / usage->bands;
    const struct resource_levels *band_levels = &usage->band_levels[band * usage->resources];
    for (size_t i = 0; i < LEVEL_INTERVALS; i++) {
        double fullest = -1;
        for (const struct resource_levels *levels = band_levels; levels < band_levels + usage->resources;
             levels++)
            if (levels->allocatable.mean[i] > 0)
                fullest = fmax(fullest, levels->requested.mean[i] / levels->allocatable.mean[i]);
        if (fullest >= 0)
            rows_add(rows, integer_cell((int64_t)band), text_cell(vec_address(usage->nodes, first)->name),
                     integer_cell((int64_t)(next - first)), edge_cell(usage, i), edge_cell(usage, i + 1),
                     real_cell(round(1e4 * fullest) / 100));
    }
}

void store_usage(struct database *database, int64_t run_id, const struct run *run)
{
    if (run->end <= 0)
        return;
    struct usage usage = { .run = run, .resources = run->catalog->resources.len };
    make_bands(&usage);
    fill_levels(&usage);
    struct rows rows = rows_open(database, "utilisation", run_id);
    for (uint32_t resource = 0; resource < usage.resources; resource++)
        add_resource_rows(&usage, &rows, resource);
    rows_close(&rows);
    rows = rows_open(database, "node_load", run_id);
    for (size_t band = 0; band < usage.bands; band++)
        add_band_rows(&usage, &rows, band);
    rows_close(&rows);
    vec_release(usage.nodes);
    free(usage.band_of);
    free(usage.band_levels);
}
