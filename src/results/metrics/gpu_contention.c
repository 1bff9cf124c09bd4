/* gpu_contention.c - what became of a cluster's GPUs while work waited for them
 *
 * Take 8 GPUs, of which a running job has 3.  A gang of three pods with 2 GPUs each has two pods on nodes.
 * Their 4 GPUs are idle, because the gang cannot work.  The last GPU is idle too, because the third pod
 * waits. */
#include "base/hash.h"
#include "model/gpus.h"
#include "run/claimed_gpus.h"
#include "run/metric_set.h"
#include "run/node_history.h"

enum gpu_step_type { NODE_OFFERS, POD_WAITS, POD_HOLDS, POD_FINISHED };

/* GPUs are counted in thousandths throughout. */
struct gpu_step {
    usec time;
    int64_t gpus; /* added to the total that `type` names */
    uint32_t gang;
    int8_t pods;
    uint8_t type;
};

struct gang_use {
    int32_t waiting_pods, counted_pods; /* the second counts towards the minimum */
    int64_t held, stalled;              /* `stalled` is `held` while the gang cannot work, and otherwise 0 */
    usec waited, changed_at;
    double contended,
        contended_at_change; /* GPU-seconds held while work waited; the sweep's clock for that */
    bool wants_gpus, is_new, was_preempted;
};

struct sweep {
    const struct run *run;
    struct claimed_gpus *claimed;
    VEC(struct gpu_step) steps;
    struct gang_use *gangs;
    usec now;
    int64_t offered, waiting, held, stalled;
    double contended_seconds;       /* for how long a pod has waited for GPUs */
    double idle, contended_offered; /* GPU-seconds */
};

static int64_t need_of(const struct sweep *sweep, const struct shape *shape)
{
    return shape ? gpu_need(sweep->run->catalog, shape->spec->requests) +
                       claimed_gpus_of_pod(sweep->claimed, shape)
                 : 0;
}

static void add_span(struct sweep *sweep, enum gpu_step_type type, uint32_t gang, int64_t gpus, usec from,
                     usec to)
{
    if (MAX(0, from) >= MIN(to, sweep->run->end))
        return;
    vec_push(sweep->steps, (struct gpu_step){ MAX(0, from), gpus, gang, 1, type });
    vec_push(sweep->steps, (struct gpu_step){ MIN(to, sweep->run->end), -gpus, gang, -1, type });
}

static void add_nodes(struct sweep *sweep)
{
    const struct catalog *catalog = sweep->run->catalog;
    int64_t *sizes = NEW(int64_t, catalog_count(catalog, KIND_NODE));
    for (struct node_history at = { .run = sweep->run }; node_history_next(&at, sweep->run->end);) {
        int64_t size =
            at.present ? amount_of(at.node->node->allocatable, catalog->gpus.resource) * catalog->gpus.unit +
                             claimed_gpus_on_node(sweep->claimed, at.node->id)
                       : 0;
        if (size != sizes[at.node->id])
            vec_push(sweep->steps,
                     (struct gpu_step){ MAX(0, at.time), size - sizes[at.node->id], NONE, 0, NODE_OFFERS });
        sizes[at.node->id] = size;
    }
    free(sizes);
}

/* A gang that was never admitted waited without having any pods. */
static void add_gang(struct sweep *sweep, uint32_t id)
{
    const struct run *run = sweep->run;
    const struct run_gang *gang = &run->gangs[id];
    int64_t gpus = 0;
    EACH (part, run->trace->demand.gangs.at[id].parts) {
        sweep->gangs[id].wants_gpus |= need_of(sweep, part->shape) > 0;
        gpus += part->count * need_of(sweep, part->shape);
    }
    if (!gpus || !gang->unserved)
        return;
    usec end = gang->last_wait == NONE ? run->end : MIN(run->end, run->gang_waits.at[gang->last_wait].ended);
    add_span(sweep, POD_WAITS, id, gpus, end - MIN(end, gang->unserved), end);
    sweep->gangs[id].is_new = true;
}

static bool was_preempted(const struct run_pod *pod)
{
    return pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM;
}

/* A member without GPUs, such as a launcher, matters because the others cannot work without it. */
static void add_pod(struct sweep *sweep, const struct run_pod *pod)
{
    uint32_t gang = pod->member.gang;
    if (gang == NONE || !sweep->gangs[gang].wants_gpus)
        return;
    int64_t gpus = need_of(sweep, pod->shape);
    add_span(sweep, POD_WAITS, gang, gpus, pod->created - pod->extras->held, run_wait_end(sweep->run, pod));
    add_span(sweep, POD_HOLDS, gang, gpus, pod->scheduled, pod->ended);
    if (pod->started != NEVER && pod->ended < sweep->run->end && sweep->run->gangs[gang].minimum > 1 &&
        (pod->removal == REMOVAL_NONE || pod->removal == REMOVAL_USER))
        vec_push(sweep->steps, (struct gpu_step){ MAX(0, pod->ended), 0, gang, 1, POD_FINISHED });
    sweep->gangs[gang].is_new |= !pod->already_on_node;
    sweep->gangs[gang].was_preempted |= was_preempted(pod);
}

static int by_time(const void *left, const void *right)
{
    return COMPARE(((const struct gpu_step *)left)->time, ((const struct gpu_step *)right)->time);
}

/* Free GPUs count only up to what the waiting pods request. */
static void advance(struct sweep *sweep, usec time)
{
    double length = seconds(time - sweep->now);
    int64_t free_and_wanted = MIN(MAX(0, sweep->offered - sweep->held), sweep->waiting);
    sweep->idle += length * (double)(sweep->stalled + free_and_wanted);
    if (sweep->waiting > 0) {
        sweep->contended_seconds += length;
        sweep->contended_offered += length * (double)sweep->offered;
    }
    sweep->now = time;
}

static void take_step(struct sweep *sweep, const struct gpu_step *step)
{
    advance(sweep, step->time);
    if (step->type == NODE_OFFERS) {
        sweep->offered += step->gpus;
        return;
    }
    struct gang_use *gang = &sweep->gangs[step->gang];
    gang->waited += gang->waiting_pods > 0 ? step->time - gang->changed_at : 0;
    gang->contended += (double)gang->held * (sweep->contended_seconds - gang->contended_at_change);
    gang->changed_at = step->time;
    gang->contended_at_change = sweep->contended_seconds;
    if (step->type == POD_WAITS) {
        gang->waiting_pods += step->pods;
        sweep->waiting += step->gpus;
    } else {
        gang->counted_pods += step->pods;
        gang->held += step->gpus;
        sweep->held += step->gpus;
    }
    bool is_stalled = gang->waiting_pods > 0 && gang->counted_pods < sweep->run->gangs[step->gang].minimum &&
                      !sweep->run->trace->demand.gangs.at[step->gang].independent;
    sweep->stalled -= gang->stalled;
    gang->stalled = is_stalled ? gang->held : 0;
    sweep->stalled += gang->stalled;
}

static double gpu_hours(double thousandth_seconds)
{
    return thousandth_seconds / WHOLE_GPU / seconds(HOUR);
}

/* The members that stay when a gang is broken lose their work too. */
static double lost_to_preemption(const struct sweep *sweep)
{
    double lost = 0;
    EACH (pod, sweep->run->pods)
        if (pod->extras->lost &&
            (removal_is_eviction(pod->removal) ? was_preempted(pod)
                                               : sweep->gangs[pod->member.gang].was_preempted))
            lost += (double)need_of(sweep, pod->shape) * seconds(pod->extras->lost);
    return gpu_hours(lost);
}

struct queue_use {
    sym namespace, name; /* the namespace is empty unless the queue is a LocalQueue */
    int64_t new_gangs;
    double waited, contended;
};

/* Queues are those that the jobs name, which are the same under every policy.  A LocalQueue's name gets its
 * namespace if another queue has the same name. */
static void add_queues(struct metrics *metrics, const struct sweep *sweep)
{
    const struct catalog *catalog = sweep->run->catalog;
    const struct demand *demand = &sweep->run->trace->demand;
    sym unnamed = symbols_find(&catalog->symbols, "default");
    VEC(struct queue_use) queues = { 0 };
    struct map indices = { 0 };
    struct map namesakes = { 0 };
    EACH (gang, demand->gangs) {
        const struct gang_use *use = &sweep->gangs[gang - demand->gangs.at];
        struct queue_use named = { .namespace = gang->local_queue ? gang->namespace : 0,
                                   .name = gang->queue ? gang->queue : unnamed };
        uint64_t key = key_pair(named.namespace, named.name);
        if (!use->wants_gpus)
            continue;
        if (map_index(&indices, key) == NONE) {
            map_set_index(&indices, key, queues.len);
            map_add(&namesakes, named.name, 1);
            vec_push(queues, named);
        }
        struct queue_use *queue = vec_address(queues, map_index(&indices, key));
        queue->new_gangs += use->is_new;
        queue->waited += seconds(use->waited);
        queue->contended += use->contended;
    }
    size_t first = metrics->summary.len;
    EACH (queue, queues) {
        bool is_qualified = queue->namespace && map_get(&namesakes, queue->name) > 1;
        struct full_name full = catalog_full_name(catalog, queue->namespace, queue->name);
        const char *name = is_qualified ? full.text : catalog_text(catalog, queue->name);
        if (queue->new_gangs)
            metrics_add(metrics, queue->waited / (double)queue->new_gangs, "gpu_queue_wait.%s", name);
        if (sweep->contended_offered > 0)
            metrics_add(metrics, 100 * queue->contended / sweep->contended_offered, "gpu_queue_share.%s",
                        name);
    }
    metrics_sort_from(metrics, first);
    vec_release(queues);
    map_release(&indices);
    map_release(&namesakes);
}

/* Under --inflate time means nothing.  A recording does not show what work was lost. */
static void measure(struct metrics *metrics, const struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    if ((run->catalog->gpus.resource == NONE && !catalog_count(run->catalog, KIND_RESOURCE_SLICE)) ||
        demand->inflation > 0)
        return;
    struct sweep sweep = { .run = run,
                           .claimed = claimed_gpus_create(run),
                           .gangs = NEW(struct gang_use, demand->gangs.len) };
    bool is_wanted = false;
    for (uint32_t gang = 0; gang < demand->gangs.len; gang++) {
        add_gang(&sweep, gang);
        is_wanted |= sweep.gangs[gang].wants_gpus;
    }
    if (is_wanted) {
        add_nodes(&sweep);
        EACH (pod, run->pods)
            add_pod(&sweep, pod);
        vec_sort(sweep.steps, by_time);
        EACH (step, sweep.steps)
            take_step(&sweep, step);
        metrics_add(metrics, gpu_hours(sweep.idle), "gpu_hours.idle");
        if (!run->recorded)
            metrics_add(metrics, lost_to_preemption(&sweep), "gpu_hours.preempted");
        add_queues(metrics, &sweep);
    }
    vec_release(sweep.steps);
    free(sweep.gangs);
    claimed_gpus_destroy(sweep.claimed);
}

static const struct metric_info infos[] = {
    { "gpu_hours.idle", "idle GPU-hours", "", LESS_IS_BETTER, METRIC_HEADLINE, "GPUs", 84 },
    { "gpu_hours.preempted", "preempted GPU-hours", "", LESS_IS_BETTER, METRIC_HEADLINE, "GPUs", 86 },
    { "gpu_queue_wait.", "mean wait of a queue's GPU jobs", "s", .direction = LESS_IS_BETTER },
    { "gpu_queue_share.", "a queue's share of the GPUs", "%", .direction = NEITHER_IS_BETTER },
    { 0 },
};

const struct metric_set gpu_contention_metrics = { infos, measure };
