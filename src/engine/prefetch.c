/* prefetch.c - prefetch the memory that upcoming events will need; none of this changes a result
 *
 * A pod finishes long after its records were last used.  In a large run, each of the dozen records that its
 * end changes is then a miss in every CPU cache.  This file fetches them for several pods at once, one level
 * of pointers at a time, so that the misses overlap. */
#include "engine/gang_lifecycle.h"
#include "engine/workloads/workload_state.h"

enum depth { DEPTH_POD, DEPTH_REFERENCED, DEPTH_LISTS, DEPTHS };

/* Bounds the memory reserved, because a manifest can ask for any number of pods that are never created. */
enum { MOST_EXPECTED = 1 << 24 };

static void fetch_sums(const struct cluster *cluster, uint32_t node)
{
    for (uint32_t resource = 0; resource < FIRST_SCALAR; resource++)
        PREFETCH(&cluster->used[resource][node]);
    PREFETCH(&cluster->scored[RESOURCE_CPU][node]);
    PREFETCH(&cluster->scored[RESOURCE_MEMORY][node]);
    PREFETCH(&cluster->last_touch[node]);
    PREFETCH(&cluster->pods_on_node[node]);
}

static void fetch_in_cluster(const struct cluster *cluster, uint32_t pod, uint32_t node, enum depth depth)
{
    if (!cluster)
        return;
    if (depth == DEPTH_POD)
        PREFETCH(cluster_pod(cluster, pod));
    else if (depth == DEPTH_REFERENCED)
        fetch_sums(cluster, node);
    else
        mem_prefetch(cluster->pods_on_node[node].at, 1);
}

static void fetch_for_pod(const struct engine *engine, uint32_t pod, enum depth depth)
{
    const struct run_pod *row = pod_row(engine, pod);
    uint32_t node = depth == DEPTH_POD ? 0 : row->node;
    if (node == NONE)
        return;
    const struct workload_state *owner =
        depth == DEPTH_POD || row->workload == NONE ? NULL : controllers_workload(engine, row->workload);
    fetch_in_cluster(engine->cluster, pod, node, depth);
    EACH (informer, engine->informers)
        if (informer->scheduler)
            fetch_in_cluster(informer->scheduler->watched_view, pod, node, depth);
    if (depth == DEPTH_POD) {
        PREFETCH(row);
        PREFETCH(pod_state(engine, pod));
    } else if (depth == DEPTH_REFERENCED) {
        PREFETCH(row->shape);
        if (pod_origin(engine, pod)->task != NONE)
            PREFETCH(&engine->trace->demand.tasks.at[pod_origin(engine, pod)->task]);
        PREFETCH(gang_of_pod(engine, pod));
        if (owner)
            PREFETCH(owner);
    } else {
        PREFETCH(row->shape->spec->requests);
        mem_prefetch(gang_of_pod(engine, pod)->state.pods.at, 1);
        if (owner) {
            PREFETCH(owner->workload);
            mem_prefetch(owner->spec, 1);
            mem_prefetch(owner->own_state, 1);
            mem_prefetch(owner->revisions, 1);
            mem_prefetch(owner->pods.at, 1);
        }
    }
}

static void fetch_for_event(const struct engine *engine, struct event event, enum depth depth)
{
    if (event.type == EVENT_FINISH || event.type == EVENT_START)
        fetch_for_pod(engine, event.subject, depth);
    else if (event.type == EVENT_SYNC && depth == DEPTH_POD)
        PREFETCH(controllers_workload(engine, event.subject));
}

void prefetch_for_nearing_events(struct engine *engine)
{
    for (enum depth depth = 0; depth < DEPTHS; depth++)
        EACH (entry, engine->event_queue.soon)
            fetch_for_event(engine, event_queue_event(entry), depth);
    engine->event_queue.is_new = false;
}

void prefetch_for_binding(const struct engine *engine, uint32_t node)
{
    if (node == NONE)
        return;
    fetch_sums(engine->cluster, node);
    mem_prefetch(engine->cluster->nodes[node], 1);
}

/* Counting tasks alone would miss the pods that Jobs create from their templates. */
static size_t pods_to_expect(const struct demand *demand)
{
    size_t members = 0;
    EACH (gang, demand->gangs)
        members += (size_t)gang->size;
    return MAX(demand->tasks.len, MIN(members, MOST_EXPECTED));
}

struct prefault *prefault_pod_rows(struct engine *engine)
{
    if (!engine->options.has_spare_processor || engine->options.until != NEVER)
        return NULL;
    vec_reserve(engine->run->pods, pods_to_expect(&engine->trace->demand));
    return prefault_start(engine->run->pods.at, engine->run->pods.cap * sizeof(struct run_pod));
}
