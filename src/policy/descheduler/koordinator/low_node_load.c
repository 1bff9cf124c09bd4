/* low_node_load.c - Koordinator's LowNodeLoad: evict pods from nodes whose real usage is high, while other
 * nodes are idle
 *
 * The plugin does not control where the replacements go.  A pod whose usage is unknown counts at its
 * requests. */
#include <math.h>

#include "base/hash.h"
#include "policy/descheduler/koordinator/load_args.h"
#include "policy/descheduler/koordinator/pod_order.h"
#include "policy/descheduler/pass.h"

struct load {
    double of[LOADS];
};

struct node_load {
    uint32_t node;
    struct load used, allocatable, low, high;
    double score;
};

typedef VEC(struct node_load *) node_list;

/* Counts the passes in a row in which a node was over its thresholds, or was relieved. */
struct detector {
    bool is_anomalous;
    int64_t abnormalities, normalities;
    usec anomaly_ends, forgotten;
};

/* The state of one pass. */
struct balance {
    struct pass *pass;
    const struct load_args *args;
    const struct load_pool *pool;
    struct map ready_pods; /* cache, by workload: the number plus 1 */
    struct map relieved;   /* the nodes that an earlier pool has dealt with */
    node_list idle, hot;
    struct load room; /* on the idle nodes, below their high thresholds */
    pod_info_list pods;
};

static size_t count_ready(struct balance *balance, uint32_t workload)
{
    if (!map_get(&balance->ready_pods, workload)) {
        int64_t ready = 0;
        EACH (info, balance->pass->pod_index.groups[BY_WORKLOAD][workload].members)
            ready += (*info)->ready && !(*info)->leaving;
        map_set(&balance->ready_pods, workload, ready + 1);
    }
    return (size_t)map_get(&balance->ready_pods, workload) - 1;
}

static struct load load_of_pod(struct balance *balance, const struct pod_info *info)
{
    struct pass *pass = balance->pass;
    const struct trace *trace = pass->run->trace;
    const struct usage_series *series =
        info->workload == NONE ? NULL
                               : usage_series_of(&trace->usage, &trace->demand.workloads.at[info->workload]);
    struct usage_sample sample = usage_at(series, pass->now);
    struct load load = { .of[LOAD_PODS] = 1 };
    pass_recheck_at(pass, usage_next_change(series, pass->now));
    for (uint32_t resource = 0; resource < USAGE_RESOURCES && info->running && !info->leaving; resource++) {
        if (sample.amounts[resource] == USAGE_UNKNOWN)
            load.of[resource] = (double)amount_of(info->shape->spec->requests->needs, resource);
        else if (info->ready)
            load.of[resource] = (double)usage_of_pod(info->shape, resource, sample.amounts[resource],
                                                     count_ready(balance, info->workload));
    }
    return load;
}

static void add_load(struct load *sum, const struct load *load, double sign)
{
    for (size_t i = 0; i < LOADS; i++)
        sum->of[i] += sign * load->of[i];
}

static bool exceeds(const struct load_pool *pool, const struct load *used, const struct load *limit)
{
    for (size_t i = 0; i < LOADS; i++)
        if (pool->tracks[i] && used->of[i] > limit->of[i])
            return true;
    return false;
}

static struct node_load measure_node(struct balance *balance, uint32_t node)
{
    int64_t *const *allocatable = balance->pass->cluster->allocatable;
    struct node_load load = { .node = node,
                              .allocatable = { { (double)allocatable[RESOURCE_CPU][node],
                                                 (double)allocatable[RESOURCE_MEMORY][node],
                                                 (double)allocatable[RESOURCE_PODS][node] } } };
    pod_index_on_node(&balance->pass->pod_index, node, &balance->pods);
    EACH (info, balance->pods) {
        struct load pod = load_of_pod(balance, *info);
        add_load(&load.used, &pod, 1);
    }
    return load;
}

static double share_used(const struct node_load *node, size_t load)
{
    return node->allocatable.of[load] > 0 ? node->used.of[load] / node->allocatable.of[load] : 0;
}

static void set_thresholds(const struct load_pool *pool, struct node_load *nodes, size_t count, size_t load)
{
    double low = pool->low[load];
    double high = pool->high[load];
    if (pool->deviations) {
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += 100 * share_used(&nodes[i], load) / (double)count;
        high = low == 0 ? 100 : fmin(100, mean + high);
        low = low == 0 ? 100 : fmin(100, fmax(0, mean - low));
    }
    for (size_t i = 0; i < count; i++) {
        nodes[i].low.of[load] = floor(low * 0.01 * nodes[i].allocatable.of[load]);
        nodes[i].high.of[load] = floor(high * 0.01 * nodes[i].allocatable.of[load]);
        nodes[i].score += pool->tracks[load] ? pool->weights[load] * fmin(1, share_used(&nodes[i], load)) : 0;
    }
}

static void end_anomaly(struct detector *detector)
{
    if (detector->is_anomalous)
        *detector = (struct detector){ .forgotten = detector->forgotten };
}

static struct detector *detector_of(const struct balance *balance, uint32_t node)
{
    struct pass *pass = balance->pass;
    uint64_t key = hash_mix((uintptr_t)balance->args, node);
    struct detector *detector = map_pointer(&pass->node_states, key);
    if (!detector) {
        detector = ARENA_NEW(&pass->pod_index.arena, struct detector, 1);
        map_set_pointer(&pass->node_states, key, detector);
    }
    if (detector->forgotten < pass->now)
        *detector = (struct detector){ 0 };
    if (detector->anomaly_ends < pass->now)
        end_anomaly(detector);
    return detector;
}

/* Count a pass in which the node is over its thresholds, and return whether pods may be evicted from it. */
static bool mark_abnormal(const struct balance *balance, uint32_t node)
{
    const struct anomaly_condition *condition = &balance->pool->anomaly;
    if (condition->abnormalities == 1)
        return true;
    struct detector *detector = detector_of(balance, node);
    detector->forgotten = balance->pass->now + balance->args->detector_lifetime;
    detector->normalities = 0;
    if (!detector->is_anomalous && ++detector->abnormalities > condition->abnormalities) {
        detector->is_anomalous = true;
        detector->anomaly_ends = balance->pass->now + condition->timeout;
    }
    pass_recheck_at(balance->pass, balance->pass->now + 1);
    return detector->is_anomalous;
}

static void mark_normal(const struct balance *balance, uint32_t node)
{
    struct detector *detector = detector_of(balance, node);
    detector->abnormalities = 0;
    if (++detector->normalities > balance->pool->anomaly.normalities)
        end_anomaly(detector);
}

static enum skip_reason skip_reason_of(const struct balance *balance, const struct pod_info *info)
{
    bool selected = balance->args->pods.len == 0;
    EACH (selector, balance->args->pods)
        selected |= selector_matches(selector, info->shape->labels);
    selected = selected && choice_lists_allow(&balance->args->namespaces, info->shape->namespace);
    return selected ? pass_filter(balance->pass, info) : NOT_A_CANDIDATE;
}

/* The first idle node that fits the pod is charged with its usage, whether or not the pod is then evicted. */
static bool fits_idle_node(const struct balance *balance, const struct pod_info *info, struct load load)
{
    load.of[LOAD_PODS] = 0;
    EACH (target, balance->idle) {
        struct load after = (*target)->used;
        add_load(&after, &load, 1);
        if (!exceeds(balance->pool, &after, &(*target)->high) &&
            node_fits(balance->pass->cluster, info, (*target)->node, FIT_KOORDINATOR)) {
            (*target)->used = after;
            return true;
        }
    }
    return false;
}

struct candidate {
    struct pod_info *info;
    struct load load;
    int64_t ranks[IMPORTANCE_RANKS];
    double score;
};

/* The best pod is the smallest that removes the node's excess by itself, or else the largest. */
static double relief_score(const struct load_pool *pool, const struct node_load *node,
                           const struct load *load)
{
    double score = 0;
    for (size_t i = 0; i < USAGE_RESOURCES; i++) {
        double excess = node->used.of[i] - node->high.of[i];
        if (pool->tracks[i] && excess > 0)
            score +=
                pool->weights[i] * (load->of[i] >= excess ? 1 + excess / load->of[i] : load->of[i] / excess);
    }
    return score;
}

static int in_eviction_order(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    for (size_t i = 0; i < IMPORTANCE_RANKS; i++)
        if (a->ranks[i] != b->ranks[i])
            return COMPARE(a->ranks[i], b->ranks[i]);
    int order = COMPARE(b->score, a->score);
    order = order ? order : COMPARE(b->info->created, a->info->created);
    return order ? order : pods_by_draw(&a->info, &b->info);
}

typedef VEC(struct candidate) candidate_list;

static candidate_list list_candidates(struct balance *balance, const struct node_load *node)
{
    struct pass *pass = balance->pass;
    candidate_list candidates = { 0 };
    pod_index_on_node(&pass->pod_index, node->node, &balance->pods);
    vec_sort(balance->pods, pods_by_draw);
    EACH (info, balance->pods) {
        struct candidate candidate = { .info = *info, .load = load_of_pod(balance, *info) };
        enum skip_reason skip_reason = skip_reason_of(balance, *info);
        if (!skip_reason && balance->args->node_fit &&
            !((*info)->running && fits_idle_node(balance, *info, candidate.load)))
            skip_reason = FITS_NOWHERE;
        if (!pass_allows(pass, *info, skip_reason))
            continue;
        rank_by_importance(pass->cluster->catalog, *info, candidate.ranks);
        candidate.score = relief_score(balance->pool, node, &candidate.load);
        vec_push(candidates, candidate);
    }
    vec_sort(candidates, in_eviction_order);
    return candidates;
}

static bool has_room(const struct balance *balance)
{
    for (size_t i = 0; i < LOADS; i++)
        if (balance->pool->tracks[i] && balance->room.of[i] <= 0)
            return false;
    return true;
}

static void relieve(struct balance *balance, struct node_load *node)
{
    struct pass *pass = balance->pass;
    candidate_list candidates = list_candidates(balance, node);
    EACH (candidate, candidates) {
        bool is_hot = exceeds(balance->pool, &node->used, &node->high);
        if (!is_hot)
            end_anomaly(detector_of(balance, node->node));
        if (!is_hot || !has_room(balance))
            break;
        if (!pass_allows(pass, candidate->info, skip_reason_of(balance, candidate->info)))
            continue;
        if (balance->args->dry_run)
            pass_allows(pass, candidate->info, DRY_RUN);
        else if (pass_evict(pass, candidate->info) != EVICTED)
            continue;
        add_load(&node->used, &candidate->load, -1);
        add_load(&balance->room, &candidate->load, -1);
    }
    vec_release(candidates);
}

static int hottest_first(const void *left, const void *right)
{
    const struct node_load *a = *(struct node_load *const *)left;
    const struct node_load *b = *(struct node_load *const *)right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a, b);
}

static void relieve_hot_nodes(struct balance *balance)
{
    node_list anomalous = { 0 };
    EACH (node, balance->hot)
        if (mark_abnormal(balance, (*node)->node))
            vec_push(anomalous, *node);
    if (anomalous.len == 0) {
        pass_explain(balance->pass,
                     "no node has been over `highThresholds` for as many passes as `anomalyCondition` asks");
        return;
    }
    pass_explain(balance->pass, "no pod on a node over `highThresholds` may move to an idle node");
    vec_sort(anomalous, hottest_first);
    EACH (node, anomalous)
        relieve(balance, *node);
    EACH (node, balance->hot) {
        mark_normal(balance, (*node)->node);
        map_set(&balance->relieved, (*node)->node, 1);
    }
    vec_release(anomalous);
}

static void classify(struct balance *balance, struct node_load *node)
{
    if (!balance->pass->cluster->nodes[node->node]->node->unschedulable &&
        !exceeds(balance->pool, &node->used, &node->low)) {
        vec_push(balance->idle, node);
        add_load(&balance->room, &node->high, 1);
        add_load(&balance->room, &node->used, -1);
        end_anomaly(detector_of(balance, node->node));
    } else if (exceeds(balance->pool, &node->used, &node->high)) {
        vec_push(balance->hot, node);
    }
}

static void balance_pool(struct balance *balance)
{
    struct pass *pass = balance->pass;
    VEC(struct node_load) nodes = { 0 };
    EACH (node, pass->nodes)
        if (selector_matches(&balance->pool->nodes, pass->cluster->nodes[*node]->labels) &&
            !map_get(&balance->relieved, *node))
            vec_push(nodes, measure_node(balance, *node));
    for (size_t load = 0; load < LOADS; load++)
        set_thresholds(balance->pool, nodes.at, nodes.len, load);
    balance->idle.len = balance->hot.len = 0;
    balance->room = (struct load){ 0 };
    EACH (node, nodes)
        classify(balance, node);
    if (balance->hot.len && balance->idle.len <= (size_t)balance->args->fewest_nodes)
        pass_explain(pass, "too few nodes are under `lowThresholds`");
    else if (balance->hot.len)
        relieve_hot_nodes(balance);
    vec_release(nodes);
}

static void run_pass(struct pass *pass, const void *given)
{
    struct balance balance = { .pass = pass, .args = given };
    if (balance.args->paused || pass->run->trace->usage.series.len == 0) {
        pass_explain(pass, balance.args->paused ? "it is paused" : "the input has no table of usage");
        return;
    }
    EACH (pool, balance.args->pools) {
        balance.pool = pool;
        balance_pool(&balance);
    }
    map_release(&balance.ready_pods);
    map_release(&balance.relieved);
    vec_release(balance.idle);
    vec_release(balance.hot);
    vec_release(balance.pods);
}

static void finish(struct pass *pass, const void *given)
{
    const struct load_args *args = given;
    const struct trace_usage *usage = &pass->run->trace->usage;
    if (args->paused)
        return;
    if (usage->series.len == 0)
        notes_add(&pass->run->notes, NOTE_UNMODELLED_PLUGIN, 1, "LowNodeLoad",
                  "profiles enable LowNodeLoad, which evicts nothing without real usage; add a table of "
                  "usage to the input");
    else if (!usage->has[RESOURCE_CPU] || !usage->has[RESOURCE_MEMORY])
        notes_count(&pass->run->notes, NOTE_GUESS, "LowNodeLoad",
                    "profiles take the pods' requests for their use of %s, which the table of usage lacks",
                    usage->has[RESOURCE_CPU] ? "memory" : "CPU");
}

const struct deschedule_plugin low_node_load_plugin = {
    .name = "LowNodeLoad",
    .point = POINT_BALANCE,
    .fields = load_fields,
    .configure = load_args_read,
    .run = run_pass,
    .nothing_to_do = "no node's usage is over `highThresholds`",
    .finish = finish,
};
