/* node_usage.c - sweeps over a finished run, and sums the usage of the pods on each node
 *
 * Like the metrics API, it takes a reading at the end of each 15 s.  The instant in which a service's first
 * ready pod has all of its load is therefore no peak.  A pod whose usage is unknown counts at its requests.
 */
#include "policy/node_usage/node_usage.h"

#include <math.h>

#include "policy/component/component.h"
#include "run/metric_set.h"
#include "run/node_history.h"

#define RESOLUTION (15 * SECOND)

static const struct setting_type hot_setting = {
    "nodes.hotPercent",
    SETTING_NUMBER,
    80,
    0,
    1000,
    "the usage of a node's CPU or memory, in percent of allocatable, above which it counts as hot"
};

struct resource_usage {
    double used, allocatable;
    double percent_seconds, peak;
    usec peak_time, hot_time;
};

struct node_usage {
    struct resource_usage resources[USAGE_RESOURCES];
    bool is_present, is_changed;
    usec since;              /* the time up to which the totals count */
    usec lifetime, hot_time; /* `hot_time` is for any resource */
};

typedef VEC(struct node_usage) node_usages; /* by node */

enum event_type { POD_STARTS, POD_STOPS, POD_TURNS_READY, POD_TURNS_UNREADY, LOAD_CHANGES };

struct event {
    usec time;
    enum event_type type;
    uint32_t subject; /* a pod or a workload */
    uint32_t order;
};

struct pod_usage {
    double used[USAGE_RESOURCES];
    bool runs, is_ready;
};

struct workload_usage {
    const struct usage_series *series; /* or NULL */
    index_vec pods;                    /* those that run, and some that have stopped */
    bool is_changed;
};

struct sweep {
    const struct run *run;
    double hot_percent;
    usec now; /* the start of the current 15 s */
    node_usages *nodes;
    struct pod_usage *pods;
    struct workload_usage *workloads;
    index_vec changed_workloads, changed_nodes;
    VEC(struct event) events;
};

static double percent_of(const struct resource_usage *usage)
{
    return usage->allocatable > 0 ? 100 * usage->used / usage->allocatable : 0;
}

static void add_time(const struct sweep *sweep, struct node_usage *node, usec until)
{
    usec duration = node->is_present ? until - node->since : 0;
    bool is_hot = false;
    for (size_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        struct resource_usage *usage = &node->resources[resource];
        bool is_over = sweep->run->trace->usage.has[resource] && percent_of(usage) > sweep->hot_percent;
        usage->percent_seconds += percent_of(usage) * seconds(duration);
        usage->hot_time += is_over ? duration : 0;
        is_hot |= is_over;
    }
    node->hot_time += is_hot ? duration : 0;
    node->lifetime += duration;
    node->since = until;
}

static struct node_usage *change_node_usage(struct sweep *sweep, uint32_t id)
{
    struct node_usage *node = vec_address(*sweep->nodes, id);
    if (!node->is_changed) {
        add_time(sweep, node, sweep->now);
        vec_push(sweep->changed_nodes, id);
    }
    node->is_changed = true;
    return node;
}

/* `ready` is the number of pods that share the sample. */
static void update_pod(struct sweep *sweep, uint32_t id, const struct usage_sample *sample, size_t ready)
{
    const struct run_pod *pod = &sweep->run->pods.at[id];
    struct pod_usage *state = &sweep->pods[id];
    struct node_usage *node = change_node_usage(sweep, pod->node);
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        int64_t used = 0;
        if (state->runs && sample->amounts[resource] == USAGE_UNKNOWN)
            used = amount_of(pod->shape->spec->requests->needs, resource);
        else if (state->runs && state->is_ready)
            used = usage_of_pod(pod->shape, resource, sample->amounts[resource], ready);
        node->resources[resource].used += (double)used - state->used[resource];
        state->used[resource] = (double)used;
    }
}

static void update_workload(struct sweep *sweep, struct workload_usage *workload)
{
    struct usage_sample sample =
        usage_at(workload->series, MIN(sweep->now + RESOLUTION - 1, sweep->run->end));
    size_t ready = 0;
    size_t kept = 0;
    EACH (pod, workload->pods)
        ready += sweep->pods[*pod].runs && sweep->pods[*pod].is_ready;
    EACH (pod, workload->pods) {
        update_pod(sweep, *pod, &sample, ready);
        if (sweep->pods[*pod].runs)
            workload->pods.at[kept++] = *pod;
    }
    workload->pods.len = kept;
    workload->is_changed = false;
}

static void apply_event(struct sweep *sweep, const struct event *event)
{
    uint32_t id = event->type == LOAD_CHANGES ? event->subject : sweep->run->pods.at[event->subject].workload;
    if (event->type == POD_STARTS || event->type == POD_STOPS)
        sweep->pods[event->subject].runs = event->type == POD_STARTS;
    else if (event->type != LOAD_CHANGES)
        sweep->pods[event->subject].is_ready = event->type == POD_TURNS_READY;
    if (id == NONE || !sweep->workloads[id].series) {
        struct usage_sample unknown = usage_at(NULL, 0);
        update_pod(sweep, event->subject, &unknown, 0);
        return;
    }
    struct workload_usage *workload = &sweep->workloads[id];
    if (event->type == POD_STARTS)
        vec_push(workload->pods, event->subject);
    if (!workload->is_changed)
        vec_push(sweep->changed_workloads, id);
    workload->is_changed = true;
}

static void take_reading(struct sweep *sweep)
{
    EACH (id, sweep->changed_workloads)
        update_workload(sweep, &sweep->workloads[*id]);
    EACH (id, sweep->changed_nodes) {
        struct node_usage *node = vec_address(*sweep->nodes, *id);
        node->is_changed = false;
        for (size_t resource = 0; node->is_present && resource < USAGE_RESOURCES; resource++) {
            struct resource_usage *usage = &node->resources[resource];
            usage->peak_time = percent_of(usage) > usage->peak ? sweep->now : usage->peak_time;
            usage->peak = fmax(usage->peak, percent_of(usage));
        }
    }
    sweep->changed_workloads.len = sweep->changed_nodes.len = 0;
}

static void add_event(struct sweep *sweep, usec time, enum event_type type, uint32_t subject)
{
    if (time <= sweep->run->end)
        vec_push(sweep->events, (struct event){ MAX(0, time), type, subject, (uint32_t)sweep->events.len });
}

static bool has_run(const struct run_pod *pod)
{
    return pod->shape && pod->node != NONE && pod->started < MIN(pod->stopping, pod->ended);
}

static int in_order(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static void list_events(struct sweep *sweep)
{
    const struct run *run = sweep->run;
    for (uint32_t id = 0; id < run->trace->demand.workloads.len; id++) {
        const struct usage_series *series =
            usage_series_of(&run->trace->usage, &run->trace->demand.workloads.at[id]);
        sweep->workloads[id].series = series;
        for (size_t i = 0; series && i < series->samples.len; i++)
            add_event(sweep, series->samples.at[i].time, LOAD_CHANGES, id);
    }
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        if (!has_run(pod))
            continue;
        add_event(sweep, pod->started, POD_STARTS, id);
        add_event(sweep, pod->ready, POD_TURNS_READY, id);
        add_event(sweep, MIN(pod->stopping, pod->ended), POD_STOPS, id);
    }
    EACH (change, run->readiness_changes)
        if (has_run(&run->pods.at[change->pod]))
            add_event(sweep, change->time, change->ready ? POD_TURNS_READY : POD_TURNS_UNREADY, change->pod);
    vec_sort(sweep->events, in_order);
}

static void apply_node(struct sweep *sweep, const struct node_history *at)
{
    struct node_usage *node = change_node_usage(sweep, at->node->id);
    node->is_present = at->present;
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
        node->resources[resource].allocatable = (double)amount_of(at->node->node->allocatable, resource);
}

static void sweep_run(struct sweep *sweep)
{
    const struct run *run = sweep->run;
    struct node_history nodes = { .run = run };
    bool has_node = node_history_next(&nodes, run->end);
    for (size_t next = 0; has_node || next < sweep->events.len;) {
        usec first = MIN(has_node ? nodes.time : NEVER,
                         next < sweep->events.len ? sweep->events.at[next].time : NEVER);
        sweep->now = round_down(MAX(0, first), RESOLUTION);
        for (; has_node && nodes.time < sweep->now + RESOLUTION;
             has_node = node_history_next(&nodes, run->end))
            apply_node(sweep, &nodes);
        while (next < sweep->events.len && sweep->events.at[next].time < sweep->now + RESOLUTION)
            apply_event(sweep, &sweep->events.at[next++]);
        take_reading(sweep);
    }
    EACH (node, *sweep->nodes)
        add_time(sweep, node, run->end);
}

static void write_nodes(struct table_writer *writer, const struct run *run, const void *state)
{
    const node_usages *nodes = state;
    EACH (node, *nodes) {
        for (uint32_t resource = 0; node->lifetime && resource < USAGE_RESOURCES; resource++) {
            const struct resource_usage *usage = &node->resources[resource];
            if (run->trace->usage.has[resource])
                table_add_row(writer, node_cell(run->catalog, (uint32_t)(node - nodes->at)),
                              text_cell(catalog_resource_name(run->catalog, resource)),
                              real_cell(usage->percent_seconds / seconds(node->lifetime)),
                              real_cell(usage->peak), time_cell(usage->peak_time),
                              time_cell(usage->hot_time));
        }
    }
}

static const struct declaration declaration;

static void measure(struct metrics *metrics, const struct run *run)
{
    const node_usages *nodes = run_find_state(run, &declaration);
    double peaks[USAGE_RESOURCES] = { 0 };
    double hot_seconds = 0;
    double hot_nodes = 0;
    EACH (node, *nodes) {
        hot_seconds += seconds(node->hot_time);
        hot_nodes += node->hot_time > 0;
        for (size_t resource = 0; resource < USAGE_RESOURCES; resource++)
            peaks[resource] = fmax(peaks[resource], node->resources[resource].peak);
    }
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
        if (run->trace->usage.has[resource])
            metrics_add(metrics, peaks[resource], "usage_peak.%s",
                        catalog_resource_name(run->catalog, resource));
    metrics_add(metrics, hot_nodes, "hot.nodes");
    metrics_add(metrics, hot_seconds, "hot.node_seconds");
    metrics_add(metrics, own_value(&run->settings, &hot_setting), "hot.percent");
}

static const struct metric_info infos[] = {
    { "usage_peak.", "use on hottest node", "%", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK, "Risk",
      284 },
    { "hot.nodes", "nodes that ran hot", "", .direction = LESS_IS_BETTER },
    { "hot.node_seconds", "time that nodes ran hot", "s", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK,
      "Risk", 286 },
    { "hot.percent", "usage above which a node is hot", "%", .direction = NEITHER_IS_BETTER },
    { 0 },
};

static void release(void *state)
{
    vec_release(*(node_usages *)state);
}

static const struct declaration declaration = {
    .settings = (const struct setting_type *const[]){ &hot_setting, NULL },
    .run_state_size = sizeof(node_usages),
    .release_run_state = release,
    .tables =
        (const struct table_type[]){ { "node_usage",
                                       "node TEXT, resource TEXT, mean_percent REAL, peak_percent REAL, "
                                       "peak_s REAL, hot_s REAL",
                                       write_nodes },
                                     { 0 } },
    .metrics = &(const struct metric_set){ infos, measure },
};

static void note_unknown_usage(struct run *run, const struct workload_usage *workloads)
{
    EACH (pod, run->pods) {
        struct full_name room;
        if (has_run(pod) && (pod->workload == NONE || !workloads[pod->workload].series))
            notes_add(
                &run->notes, NOTE_GUESS, 1, run_pod_name(run, pod, &room),
                "pods are not in the table of usage, so podsim assumes that they use what they request");
    }
}

void node_usage_measure(struct run *run)
{
    size_t workloads = run->trace->demand.workloads.len;
    if (run->trace->usage.series.len == 0 || catalog_count(run->catalog, KIND_NODE) == 0)
        return;
    struct sweep sweep = { .run = run,
                           .hot_percent = own_value(&run->settings, &hot_setting),
                           .nodes = run_state(run, &declaration),
                           .pods = NEW(struct pod_usage, run->pods.len),
                           .workloads = NEW(struct workload_usage, workloads) };
    vec_extend(*sweep.nodes, catalog_count(run->catalog, KIND_NODE));
    list_events(&sweep);
    sweep_run(&sweep);
    note_unknown_usage(run, sweep.workloads);
    for (size_t id = 0; id < workloads; id++)
        vec_release(sweep.workloads[id].pods);
    vec_release(sweep.events);
    vec_release(sweep.changed_workloads);
    vec_release(sweep.changed_nodes);
    free(sweep.workloads);
    free(sweep.pods);
}

/* It adds no controller, and is a component only to declare its setting, table and metrics. */
const struct component_type node_usage_component = { .name = "node-usage",
                                                     .is_built_in = true,
                                                     .declaration = &declaration };
