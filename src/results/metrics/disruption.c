#include "results/metrics/disruption.h"

#include "base/hash.h"
#include "run/node_costs.h"
#include "run/node_history.h"

/* Members of a gang that are evicted within this time count as evicted together, as by a gang-aware
 * scheduler. */
#define SAME_EVICTION_WINDOW SECOND

/* If there is only one pool, report none: every replacement would count as returning to the same pool. */
static void infer_pools(struct disruption *disruption, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        if (at.present && !node_is_control_plane(catalog, node))
            disruption->pools[node->id] =
                symbols_intern(&disruption->pool_names, inferred_pool(catalog, node).text);
    }
    if (disruption->pool_names.texts.len < 2)
        memset(disruption->pools, 0, catalog_count(catalog, KIND_NODE) * sizeof(sym));
}

static void find_pools(struct disruption *disruption, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    disruption->pools = NEW(sym, catalog_count(catalog, KIND_NODE));
    if (run->node_groups.len == 0 && disruption->evictions.len)
        infer_pools(disruption, run);
    for (size_t node = 0; node < run->node_groups.len; node++)
        if (run->node_groups.at[node])
            disruption->pools[node] =
                symbols_intern(&disruption->pool_names, catalog_text(catalog, run->node_groups.at[node]));
}

static bool same_node_or_tier(const struct run *run, uint32_t a, uint32_t b)
{
    return a == b || (run->node_groups.len && run->node_groups.at[a] &&
                      run->node_groups.at[a] == run->node_groups.at[b]);
}

/* PodLifeTime is meant to evict each replacement in turn, so its evictions are not loops. */
static bool may_loop(const struct run_pod *pod)
{
    return pod->removal == REMOVAL_EVICTION && pod->node != NONE &&
           !same(run_eviction_cause(pod), "PodLifeTime");
}

/* An autoscaler moves a pod as often as the load falls, which is no loop.  It is one if the autoscaler drains
 * the very node that a descheduler moved the pod to, or that had to be launched for the pod after its last
 * eviction. */
static bool undoes_last_move(const struct run *run, const struct run_pod *pod)
{
    if (pod->removal != REMOVAL_DRAIN || pod->extras->replaces == NONE || pod->node == NONE)
        return false;
    const struct node_lifetime *node = node_lifetime_at(run, pod->node, pod->stopping);
    const struct run_pod *earlier = &run->pods.at[pod->extras->replaces];
    if (!node || !node->removed_for || !same(node->removed_for, "Underutilized"))
        return false;
    return may_loop(earlier) ||
           (earlier->removal == REMOVAL_DRAIN && node->launch && node->launch->time >= earlier->stopping);
}

static bool closes_loop(const struct disruption *disruption, const struct run *run,
                        const struct evicted_pod *last)
{
    const struct run_pod *pod = &run->pods.at[last->pod];
    int earlier = 0;
    for (uint32_t index = last->before; (may_loop(pod) || last->by_autoscaler) && index != NONE;
         index = disruption->evictions.at[index].before) {
        const struct run_pod *ancestor = &run->pods.at[disruption->evictions.at[index].pod];
        earlier += may_loop(ancestor) || disruption->evictions.at[index].by_autoscaler;
        if (earlier == 2 ||
            (may_loop(pod) && may_loop(ancestor) && same_node_or_tier(run, ancestor->node, pod->node)))
            return true;
    }
    return false;
}

static void follow_chains(struct disruption *disruption, const struct run *run)
{
    struct map positions = { 0 };
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        uint32_t before = pod->extras->replaces == NONE ? NONE : map_index(&positions, pod->extras->replaces);
        struct evicted_pod eviction = { .pod = id, .chain = id, .step = 1, .next = NONE, .before = before };
        if (before != NONE) {
            struct evicted_pod *previous = vec_address(disruption->evictions, before);
            previous->next = id;
            eviction.chain = previous->chain;
            eviction.step = previous->step + 1;
        }
        if (!removal_is_eviction(pod->removal))
            continue;
        eviction.by_autoscaler = undoes_last_move(run, pod);
        eviction.loops = closes_loop(disruption, run, &eviction);
        map_set_index(&positions, id, disruption->evictions.len);
        vec_push(disruption->evictions, eviction);
    }
    for (size_t index = disruption->evictions.len; index-- > 0;) {
        struct evicted_pod *eviction = &disruption->evictions.at[index];
        const struct run_pod *next = eviction->next == NONE ? NULL : &run->pods.at[eviction->next];
        uint32_t later = map_index(&positions, eviction->next);
        usec stopping = run->pods.at[eviction->pod].stopping;
        eviction->recovered = next && next->started != NEVER;
        if (eviction->recovered) {
            eviction->recovery = MAX(0, next->started - stopping);
        } else if (next && later != NONE) {
            eviction->recovered = disruption->evictions.at[later].recovered;
            eviction->recovery = next->stopping - stopping + disruption->evictions.at[later].recovery;
        } else {
            eviction->recovery = MAX(0, MIN(next ? next->ended : NEVER, run->end) - stopping);
        }
    }
    map_release(&positions);
}

static bool breaks_gang(const struct run *run, const index_vec *members, uint32_t victim)
{
    const struct run_pod *evicted = &run->pods.at[victim];
    usec time = evicted->stopping;
    int32_t started = 0;
    bool outlived = false;
    EACH (id, *members) {
        const struct run_pod *pod = &run->pods.at[*id];
        usec leaves = MIN(pod->stopping, pod->ended);
        bool remains = leaves > time || (leaves == time && *id >= victim);
        started += pod->started <= time && (remains || pod->outcome == OUTCOME_SUCCEEDED);
        outlived |= pod->started <= time && leaves > time + SAME_EVICTION_WINDOW;
    }
    return evicted->started <= time && outlived && started == run->gangs[evicted->member.gang].minimum;
}

static void find_broken_gangs(struct disruption *disruption, const struct run *run)
{
    size_t count = disruption->evictions.len ? run->trace->demand.gangs.len : 0;
    index_vec *members = NEW(index_vec, count);
    for (uint32_t id = 0; count && id < run->pods.len; id++) {
        uint32_t gang = run->pods.at[id].member.gang;
        if (gang != NONE && run->gangs[gang].minimum > 1)
            vec_push(members[gang], id);
    }
    EACH (eviction, disruption->evictions) {
        uint32_t gang = run->pods.at[eviction->pod].member.gang;
        eviction->breaks_gang = gang != NONE && breaks_gang(run, &members[gang], eviction->pod);
    }
    for (size_t gang = 0; gang < count; gang++)
        vec_release(members[gang]);
    free(members);
}

static void count_pods_left(struct disruption *disruption, const struct run *run,
                            const struct map *open_cordons)
{
    struct map static_pods = { 0 };
    EACH (task, run->trace->demand.tasks)
        if (task->is_static)
            map_set(&static_pods, key_pair(task->shape->namespace, task->name), 1);
    EACH (pod, run->pods) {
        uint32_t index = map_index(open_cordons, pod->node);
        if (index != NONE && pod->ended == NEVER && pod->extras->only_node == NONE &&
            !map_get(&static_pods, key_pair(pod->namespace, pod->name)))
            vec_address(disruption->cordons, index)->pods_left++;
    }
    map_release(&static_pods);
}

static void find_cordons(struct disruption *disruption, const struct run *run)
{
    struct map open_cordons = { 0 }; /* by node: the index of its current cordon */
    struct map causes = { 0 };
    EACH (cordon, run->cordons)
        map_set_pointer(&causes, hash_mix(cordon->node, (uint64_t)cordon->time), cordon->cause);
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        bool cordoned = at.present && node->node->unschedulable;
        uint32_t index = map_index(&open_cordons, node->id);
        if (cordoned && index == NONE) {
            const char *cause = map_pointer(&causes, hash_mix(node->id, (uint64_t)at.time));
            map_set_index(&open_cordons, node->id, disruption->cordons.len);
            vec_push(disruption->cordons, (struct cordon){ at.time, NEVER, node->id, cause, 0 });
        } else if (!cordoned && index != NONE) {
            vec_address(disruption->cordons, index)->lifted = at.time;
            map_set(&open_cordons, node->id, 0);
        }
    }
    if (open_cordons.count)
        count_pods_left(disruption, run, &open_cordons);
    map_release(&open_cordons);
    map_release(&causes);
}

struct disruption disruption_of(const struct run *run)
{
    struct disruption disruption = { 0 };
    follow_chains(&disruption, run);
    find_pools(&disruption, run);
    find_broken_gangs(&disruption, run);
    find_cordons(&disruption, run);
    return disruption;
}

void disruption_release(struct disruption *disruption)
{
    vec_release(disruption->evictions);
    vec_release(disruption->cordons);
    symbols_release(&disruption->pool_names);
    free(disruption->pools);
}
