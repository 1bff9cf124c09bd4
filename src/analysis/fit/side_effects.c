#include "analysis/fit/side_effects.h"

#include <math.h>

static bool is_preempted(const struct run_pod *pod)
{
    return pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM;
}

/* The instant from which each of the change's nodes has its manifest, plus 1, by the node's id. */
static struct map changed_nodes(const struct change_replay *replay)
{
    struct map nodes = { 0 };
    EACH (applied, replay->applied)
        if (applied->write->kind == KIND_NODE)
            map_set(&nodes, catalog_find(&replay->trace->catalog, KIND_NODE, 0, applied->write->name),
                    applied->write->time + 1);
    return nodes;
}

static struct victim describe_victim(const struct run *run, const struct run_pod *pod,
                                     const struct map *replacements)
{
    struct full_name room;
    struct victim victim = { .node = pod->node == NONE ? "" : catalog_node_name(run->catalog, pod->node),
                             .cause = run_eviction_cause(pod),
                             .is_preempted = is_preempted(pod) };
    snprintf(victim.name.text, sizeof victim.name.text, "%.63s/%.253s",
             catalog_text(run->catalog, pod->namespace), run_pod_name(run, pod, &room));
    victim.owner = pod->workload == NONE
                       ? victim.name
                       : catalog_full_name(run->catalog, pod->namespace,
                                           run->trace->demand.workloads.at[pod->workload].name);
    const struct run_pod *last = pod;
    while (map_index(replacements, (uint64_t)(last - run->pods.at)) != NONE)
        last = &run->pods.at[map_index(replacements, (uint64_t)(last - run->pods.at))];
    usec back = last->ready != NEVER ? last->ready : last->started;
    victim.away =
        last == pod || back == NEVER || removal_is_eviction(last->removal) ? NEVER : back - pod->stopping;
    return victim;
}

static int by_owner(const void *left, const void *right)
{
    const struct victim *a = left;
    const struct victim *b = right;
    int order = strcmp(a->owner.text, b->owner.text);
    return order ? order : strcmp(a->name.text, b->name.text);
}

/* Whether the pod is new and the change's own, or replaces one of the change's victims. */
static bool comes_of_change(const struct run *run, const struct map *own, uint32_t id)
{
    for (int depth = 0; id != NONE && !map_get(own, id) && depth < 100; depth++) {
        uint32_t victim = run->pods.at[id].extras->replaces;
        id = victim == NONE ? NONE : run->pods.at[victim].extras->evictor;
    }
    return id != NONE && map_get(own, id);
}

victim_list victims_of_change(const struct change_replay *replay, const fit_items *items)
{
    const struct run *run = replay->run;
    struct map own = { 0 };
    struct map replacements = { 0 };
    struct map nodes = changed_nodes(replay);
    victim_list victims = { 0 };
    usec from = replay->applied.len ? replay->applied.at[0].write->time : NEVER;
    EACH (item, *items)
        EACH (id, item->run_pods)
            map_set(&own, *id, run->pods.at[*id].created >= item->from);
    EACH (pod, run->pods)
        if (pod->extras->replaces != NONE)
            map_set_index(&replacements, pod->extras->replaces, (size_t)(pod - run->pods.at));
    EACH (pod, run->pods) {
        int64_t changed = map_get(&nodes, pod->node);
        /* Kueue evicts whole jobs, and names no pod as their evictor. */
        bool is_ours = pod->extras->evictor == NONE ? own.count && pod->stopping >= from - 1
                                                    : comes_of_change(run, &own, pod->extras->evictor);
        if (is_preempted(pod) ? is_ours
                              : changed && removal_is_eviction(pod->removal) && pod->stopping >= changed - 1)
            vec_push(victims, describe_victim(run, pod, &replacements));
    }
    vec_sort(victims, by_owner);
    map_release(&own);
    map_release(&replacements);
    map_release(&nodes);
    return victims;
}

static struct added_nodes *entry_for(added_nodes_list *list, const struct run *run,
                                     const struct node_lifetime *lifetime)
{
    struct added_nodes wanted = { .type = node_type(run->catalog, lifetime->node),
                                  .is_spot = node_is_spot(run->catalog, lifetime->node),
                                  .per_hour = lifetime->per_hour };
    snprintf(wanted.pool.text, sizeof wanted.pool.text, "%s",
             symbols_text(&run->node_costs.names, lifetime->pool));
    EACH (entry, *list)
        if (same(entry->pool.text, wanted.pool.text) && same(entry->type.text, wanted.type.text) &&
            entry->is_spot == wanted.is_spot && !islessgreater(entry->per_hour, wanted.per_hour))
            return entry;
    vec_push(*list, wanted);
    return &vec_last(*list);
}

static index_vec pods_that_waited(const struct run *run, const fit_items *items, usec from)
{
    index_vec pods = { 0 };
    EACH (item, *items)
        EACH (id, item->run_pods)
            if (run->pods.at[*id].extras->replaces == NONE && !run->pods.at[*id].already_on_node)
                vec_push(pods, *id);
    EACH (pod, run->pods) {
        bool was_pending = pod->created <= from && !pod->already_on_node && pod->scheduled > from;
        if (was_pending ||
            (pod->extras->replaces != NONE && is_preempted(&run->pods.at[pod->extras->replaces])))
            vec_push(pods, (uint32_t)(pod - run->pods.at));
    }
    return pods;
}

static bool any_waits_at(const struct run *run, const index_vec *pods, usec time)
{
    EACH (id, *pods)
        if (run->pods.at[*id].created < time && run_wait_end(run, &run->pods.at[*id]) > time)
            return true;
    return false;
}

void count_added_nodes(added_nodes_list *list, const struct run *run, const fit_items *items, usec from,
                       int sign)
{
    index_vec pods = run->launches.len ? pods_that_waited(run, items, from) : (index_vec){ 0 };
    EACH (lifetime, run->node_costs.lifetimes) {
        if (!lifetime->launch || lifetime->launch->time < from ||
            !any_waits_at(run, &pods, lifetime->launch->time))
            continue;
        struct added_nodes *entry = entry_for(list, run, lifetime);
        entry->count += sign;
        entry->removed = MAX(0, MIN(entry->count, entry->removed + (lifetime->to != NEVER ? sign : 0)));
        if (entry->count <= 0)
            vec_remove(*list, (size_t)(entry - list->at));
    }
    vec_release(pods);
}
