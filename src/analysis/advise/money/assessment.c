#include "analysis/advise/money/assessment.h"

#include <math.h>

#include "analysis/advise/cluster_facts.h"
#include "results/metrics/metrics.h"
#include "whatif/node_room.h"

uint64_t workload_key_of(const struct run *run, const struct run_pod *pod)
{
    return key_pair(pod->namespace, pod_owner_name(run, pod));
}

bool is_placed_work(const struct run *run, const struct run_pod *pod)
{
    return pod->shape && pod->node != NONE && pod->only_node == NONE &&
           !is_daemon_set(&run->trace->demand, pod->workload);
}

void bill_add_node(struct bill *bill, const struct catalog *catalog, const struct object *node,
                   double per_hour)
{
    bill->nodes++;
    bill->unpriced += isnan(per_hour) ? 1 : 0;
    bill->per_month += isnan(per_hour) ? 0 : per_hour * HOURS_IN_MONTH;
    bill->cores += (double)amount_of(node->node->allocatable, RESOURCE_CPU) / 1000;
    bill->gpus +=
        (double)(amount_of(node->node->allocatable, catalog->gpus.resource) * catalog->gpus.unit) / WHOLE_GPU;
}

void bill_add(struct bill *bill, const struct bill *other, double sign)
{
    bill->per_month += sign * other->per_month;
    bill->nodes += sign * other->nodes;
    bill->unpriced += sign * other->unpriced;
    bill->cores += sign * other->cores;
    bill->gpus += sign * other->gpus;
}

/* Pods that a change moves all arrive at one instant, as they would in no real cluster.  So the time in the
 * queue behind other pods does not count. */
static usec wait_for_room(const struct run *run, const struct run_pod *pod)
{
    usec waited = pod->held;
    for (uint32_t wait = pod->first_wait; wait != NONE; wait = run->waits.at[wait].next) {
        enum cause cause = run->waits.at[wait].reason.cause;
        waited += cause == CAUSE_SESSION || cause == CAUSE_UNOBSERVED ? 0 : run->waits.at[wait].duration;
    }
    return waited;
}

bool found_no_room(const struct run_pod *pod)
{
    return pod->scheduled == NEVER && !pod->already_on_node &&
           (pod->outcome == OUTCOME_PENDING || pod->first_wait != NONE);
}

static void measure_pods(struct assessment *assessment, const struct run *run)
{
    EACH (pod, run->pods) {
        if (is_placed_work(run, pod))
            map_set(&assessment->used_nodes, pod->node, 1);
        assessment->evictions += removal_is_eviction(pod->removal);
        if (found_no_room(pod)) {
            map_add(&assessment->unplaced, workload_key_of(run, pod), 1);
            continue;
        }
        assessment->waited += wait_for_room(run, pod);
        assessment->longest_wait = MAX(assessment->longest_wait, wait_for_room(run, pod));
    }
    assessment->held = run->pods_held_at_end;
    EACH (scaling, run->scalings) {
        const struct workload *workload = &run->trace->demand.workloads.at[scaling->workload];
        uint64_t key = key_pair(workload->namespace, workload->name);
        if (workload->kind != KIND_DAEMON_SET)
            map_set(&assessment->replicas, key, MAX(map_get(&assessment->replicas, key), scaling->replicas));
    }
}

static void measure_sharing(struct assessment *assessment, const struct run *run, const struct object **nodes)
{
    struct spread {
        const struct run_pod *first;
        bool has_several, spans_nodes, spans_zones;
    } *spreads = NEW(struct spread, run->trace->demand.workloads.len);
    sym zone = run->catalog->zone_key;
    EACH (pod, run->pods) {
        if (!is_placed_work(run, pod) || MIN(pod->stopping, pod->ended) != NEVER || pod->workload == NONE ||
            run->trace->demand.workloads.at[pod->workload].batch || !nodes[pod->node])
            continue;
        struct spread *spread = &spreads[pod->workload];
        spread->has_several = spread->first;
        spread->first = spread->first ? spread->first : pod;
        spread->spans_nodes |= pod->node != spread->first->node;
        spread->spans_zones |= labels_get(nodes[pod->node]->labels, zone) !=
                               labels_get(nodes[spread->first->node]->labels, zone);
    }
    for (size_t i = 0; i < run->trace->demand.workloads.len; i++)
        if (spreads[i].has_several)
            map_set(&assessment->sharing, workload_key_of(run, spreads[i].first),
                    !spreads[i].spans_nodes + !spreads[i].spans_zones);
    free(spreads);
}

struct pool_load {
    uint64_t key;
    double requested[USAGE_RESOURCES], allocatable[USAGE_RESOURCES], peak;
};

struct load_change {
    usec time;
    int sign;
    const struct run_pod *pod;
};

static int ends_first(const void *left, const void *right)
{
    const struct load_change *a = left;
    const struct load_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->sign, b->sign);
}

static void follow_loads(const struct run *run, struct pool_load *loads, const struct map *load_of_node)
{
    VEC(struct load_change) changes = { 0 };
    EACH (pod, run->pods) {
        if (!pod->shape || map_index(load_of_node, pod->node) == NONE)
            continue;
        vec_push(changes,
                 (struct load_change){ pod->scheduled == NEVER ? 0 : MAX(0, pod->scheduled), 1, pod });
        if (MIN(pod->stopping, pod->ended) != NEVER)
            vec_push(changes, (struct load_change){ MAX(0, MIN(pod->stopping, pod->ended)), -1, pod });
    }
    vec_sort(changes, ends_first);
    EACH (change, changes) {
        struct pool_load *load = &loads[map_index(load_of_node, change->pod->node)];
        for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
            load->requested[resource] +=
                change->sign * (double)amount_of(change->pod->shape->spec->requests->needs, resource);
            load->peak = fmax(load->peak, load->requested[resource] / fmax(1, load->allocatable[resource]));
        }
    }
    vec_release(changes);
}

static void measure_fullness(struct assessment *assessment, const struct run *run)
{
    struct pool_load *loads = NEW(struct pool_load, run->node_costs.lifetimes.len);
    struct map load_of_pool = { 0 };
    struct map load_of_node = { 0 };
    EACH (lifetime, run->node_costs.lifetimes) {
        if (lifetime->to != NEVER)
            continue;
        uint64_t key = hash_text(inferred_pool(run->catalog, lifetime->node).text);
        if (map_index(&load_of_pool, key) == NONE)
            map_set_index(&load_of_pool, key, load_of_pool.count);
        struct pool_load *load = &loads[map_index(&load_of_pool, key)];
        load->key = key;
        for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
            load->allocatable[resource] += (double)amount_of(lifetime->node->node->allocatable, resource);
        map_set_index(&load_of_node, lifetime->node->id, map_index(&load_of_pool, key));
    }
    follow_loads(run, loads, &load_of_node);
    for (size_t i = 0; i < load_of_pool.count; i++)
        map_set(&assessment->fullness, loads[i].key, llround(fmin(loads[i].peak, 1e6) * 1e6));
    free(loads);
    map_release(&load_of_pool);
    map_release(&load_of_node);
}

static void measure_usage(struct assessment *assessment, const struct run *run)
{
    static const char *const names[USAGE_RESOURCES] = { "usage_peak.cpu", "usage_peak.memory" };
    struct metrics metrics = metrics_of(run);
    for (size_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        const struct metric *peak = metrics_find(&metrics, names[resource]);
        assessment->peak_usage[resource] = peak ? peak->value : 0;
    }
    metrics_release(&metrics);
}

struct assessment assessment_of(const struct run *run)
{
    struct assessment assessment = { 0 };
    const struct object **nodes = NEW(const struct object *, catalog_count(run->catalog, KIND_NODE));
    EACH (lifetime, run->node_costs.lifetimes) {
        nodes[lifetime->node->id] = lifetime->node;
        if (lifetime->to == NEVER)
            bill_add_node(&assessment.bill, run->catalog, lifetime->node, lifetime->per_hour);
    }
    measure_pods(&assessment, run);
    measure_sharing(&assessment, run, nodes);
    measure_fullness(&assessment, run);
    if (run->trace->usage.series.len)
        measure_usage(&assessment, run);
    free(nodes);
    return assessment;
}

void assessment_release(struct assessment *assessment)
{
    map_release(&assessment->used_nodes);
    map_release(&assessment->fullness);
    map_release(&assessment->unplaced);
    map_release(&assessment->replicas);
    map_release(&assessment->sharing);
    *assessment = (struct assessment){ 0 };
}

bool any_count_grows(const struct map *before, const struct map *after)
{
    EACH (slot, *after)
        if (slot->value && slot->value > map_get(before, slot->key))
            return true;
    return false;
}

/* Any change shifts the instants at which pods are tried again. */
static bool is_longer(usec before, usec after)
{
    return after > before + before / 100 + SECOND;
}

enum harm assessment_harm(const struct assessment *before, const struct assessment *after,
                          bool minds_fullness)
{
    if (any_count_grows(&before->unplaced, &after->unplaced) || after->held > before->held)
        return HARM_UNPLACED;
    if (is_longer(before->waited, after->waited) || is_longer(before->longest_wait, after->longest_wait))
        return HARM_WAITS;
    if (after->evictions > before->evictions)
        return HARM_EVICTIONS;
    if (any_count_grows(&before->replicas, &after->replicas))
        return HARM_REPLICAS;
    EACH (pool, after->fullness)
        if (minds_fullness && (double)pool->value > FULLEST_POOL * 1e6 &&
            pool->value > map_get(&before->fullness, pool->key))
            return HARM_FULL_POOL;
    for (size_t resource = 0; resource < USAGE_RESOURCES; resource++)
        if (after->peak_usage[resource] > fmax(100, before->peak_usage[resource]))
            return HARM_OVERLOAD;
    return any_count_grows(&before->sharing, &after->sharing) ? HARM_SHARED_DOMAIN : HARM_NONE;
}

const char *harm_text(enum harm harm)
{
    static const char *const texts[HARMS] = {
        [HARM_NONE] = "do no harm",
        [HARM_NO_REPLAY] = "leave nothing that podsim can replay",
        [HARM_UNPLACED] = "leave a pod without a node",
        [HARM_WAITS] = "make pods wait longer",
        [HARM_EVICTIONS] = "cause evictions",
        [HARM_REPLICAS] = "make a pod autoscaler add replicas",
        [HARM_SHARED_DOMAIN] = "put all of a workload's replicas in one zone or on one node",
        [HARM_FULL_POOL] = "fill over 80% of a pool",
        [HARM_OVERLOAD] = "load a node with more than it has",
        [HARM_ZONE_LOSS] = "leave too little room for the loss of a zone",
        [HARM_NODE_LOSS] = "leave too little room for the loss of a node",
        [HARM_ROLLOUT] = "leave too little room for a rollout",
        [HARM_MAXIMA] = "leave too little room for a pod autoscaler's maxReplicas",
    };
    return texts[harm];
}
