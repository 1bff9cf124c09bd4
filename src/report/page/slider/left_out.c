/* left_out.c - for the time slider: the pods that have no row, as totals at evenly spaced instants
 *
 * With these, a node is as full on the page as it was in the run, whichever pods have rows. */
#include <math.h>

#include "report/page/slider/slider_internal.h"

enum { MOST_INSTANTS = 201 };

/* Each number is first a change since the instant before, and becomes a level when it is written. */
struct totals {
    struct slider_run *run;
    size_t count;
    usec instants[MOST_INSTANTS];
    int64_t queue[MOST_INSTANTS + 1];
    VEC(double *) nodes; /* by node: NULL, or by instant and then by resource */
};

/* The first instant at or after the time; `count` if there is none. */
static size_t instant_from(const struct totals *totals, usec time)
{
    size_t low = 0;
    for (size_t high = totals->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (totals->instants[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_stay(struct totals *totals, uint32_t node, amounts requests, usec from, usec to)
{
    const index_vec *resources = &totals->run->resources;
    size_t first = instant_from(totals, from);
    size_t last = instant_from(totals, to);
    if (first >= last)
        return;
    vec_extend(totals->nodes, (size_t)node + 1);
    if (!totals->nodes.at[node])
        totals->nodes.at[node] = NEW(double, (totals->count + 1) * resources->len);
    for (size_t i = 0; i < resources->len; i++) {
        double amount = (double)amount_of(requests, resources->at[i]);
        totals->nodes.at[node][first * resources->len + i] += amount;
        totals->nodes.at[node][last * resources->len + i] -= amount;
    }
}

enum { POD_ID, CREATED, SCHEDULED, ENDED, NODE, SHAPE };

static void add_pod(struct totals *totals, sqlite3_stmt *pod)
{
    usec from = column_time(pod, SCHEDULED);
    usec ended = column_time(pod, ENDED);
    usec created = column_time(pod, CREATED);
    totals->queue[instant_from(totals, created)]++;
    totals->queue[instant_from(totals, MAX(created, MIN(from, ended)))]--;
    if (from == NEVER)
        return;
    uint32_t node = slider_node(totals->run, column_text(pod, NODE));
    amounts requests = slider_requests(totals->run, column_index(pod, SHAPE));
    const pod_resizes *resizes = slider_resizes(totals->run, column_index(pod, POD_ID));
    for (size_t i = 0; resizes && i < resizes->len; i++) {
        add_stay(totals, node, requests, from, MIN(ended, resizes->at[i].time));
        from = MAX(from, resizes->at[i].time);
        requests = resizes->at[i].shape->spec->requests->needs;
    }
    add_stay(totals, node, requests, from, ended);
}

/* For each instant, a number for each resource: the percentage of the node that is requested, and last the
 * number of pods.  A request above 0 is at least 1%. */
static json_t *node_json(const struct totals *totals, uint32_t node)
{
    const index_vec *resources = &totals->run->resources;
    const node_versions *versions = &totals->run->nodes.at[node];
    double *levels = totals->nodes.at[node];
    json_t *numbers = json_array();
    amounts allocatable = { 0 };
    for (size_t instant = 0, version = 0; levels && instant < totals->count; instant++) {
        for (; version < versions->len && versions->at[version].time <= totals->instants[instant]; version++)
            if (versions->at[version].spec)
                allocatable = versions->at[version].spec->allocatable;
        for (size_t i = 0; i < resources->len; i++, levels++) {
            double offered = (double)amount_of(allocatable, resources->at[i]);
            double percent = offered > 0 && *levels > 0 ? fmax(1, fmin(999, 100 * *levels / offered)) : 0;
            json_array_append_new(numbers,
                                  json_integer(llround(i + 1 == resources->len ? *levels : percent)));
            levels[resources->len] += *levels;
        }
    }
    return numbers;
}

void add_left_out(struct slider_writer *writer)
{
    struct slider_run *run = writer->run;
    if (run->pods <= writer->limits.pods)
        return;
    size_t affordable = writer->limits.totals / MAX(1, run->nodes.len * run->resources.len);
    struct totals totals = { .run = run, .count = MAX(2, MIN(MOST_INSTANTS, affordable)) };
    for (size_t i = 0; i < totals.count; i++)
        totals.instants[i] = llround((double)run->end * (double)i / (double)(totals.count - 1));
    sqlite3_stmt *query = slider_query(
        run, "SELECT pod_id, created_s, scheduled_s, ended_s, node, shape_id FROM pods WHERE run_id = ?1");
    while (database_step(run->database, query))
        if (map_index(&writer->shown, column_index(query, POD_ID)) == NONE)
            add_pod(&totals, query);
    json_t *instants = slider_list(writer, "instants");
    json_t *queue = slider_list(writer, "leftOutOfQueue");
    json_t *nodes = slider_list(writer, "leftOutOfNodes");
    for (size_t i = 0; i < totals.count; i++) {
        json_array_append_new(instants, slider_time(totals.instants[i]));
        json_array_append_new(queue, json_integer(totals.queue[i]));
        totals.queue[i + 1] += totals.queue[i];
    }
    for (uint32_t node = 0; node < totals.nodes.len; node++) {
        json_array_append_new(nodes, node_json(&totals, node));
        free(totals.nodes.at[node]);
    }
    vec_release(totals.nodes);
}
