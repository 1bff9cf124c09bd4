/* scale_down.c - the order in which a workload deletes the pods that it no longer wants
 *
 * Upstream deletes first the pods that are at the earliest stage.  A ReplicaSet then goes by the deletion
 * cost, by how many of its pods share a node, and by how long each pod has been ready.  It compares those
 * ages only to the nearest power of two, and lets the pods' UIDs decide the rest.  A Job goes by the exact
 * age. */
#include "base/bits.h"
#include "base/hash.h"
#include "engine/actions.h"
#include "engine/workloads/workload_state.h"

/* The members are compared in this order, and the lowest goes first. */
struct candidate {
    int stage; /* 0 unscheduled, 1 bound, 2 started, 3 ready */
    int32_t cost;
    int64_t fewer_siblings;
    int64_t age;
    uint64_t uid;
    uint32_t pod; /* here the highest goes first */
};

static int by_deletion_order(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = COMPARE(a->stage, b->stage);
    order = order ? order : COMPARE(a->cost, b->cost);
    order = order ? order : COMPARE(a->fewer_siblings, b->fewer_siblings);
    order = order ? order : COMPARE(a->age, b->age);
    order = order ? order : COMPARE(a->uid, b->uid);
    return order ? order : COMPARE(b->pod, a->pod);
}

/* A cost that was put on a recorded pod does not pass to that pod's replacement. */
static int32_t deletion_cost_of(const struct workload_state *owner, uint32_t pod)
{
    const struct engine *engine = owner->engine;
    const struct task *task =
        pod_row(engine, pod)->extras->replaces == NONE ? engine_pod_task(engine, pod) : NULL;
    if (!task)
        return deletion_cost_in(
            catalog_text(engine->run->catalog,
                         owner->workload->revisions.at[pod_origin(engine, pod)->revision].annotations));
    const struct deletion_cost *cost = task->deletion_cost;
    while (cost && cost->time > engine->now)
        cost = cost->earlier;
    return cost ? cost->cost : 0;
}

/* The time since the pod became ready, or else since its creation. */
static usec age_of(const struct engine *engine, uint32_t pod)
{
    const struct run_pod *row = pod_row(engine, pod);
    const struct task *task = row->already_on_node ? engine_pod_task(engine, pod) : NULL;
    if (!pod_state(engine, pod)->ready)
        return engine->now - (task ? task->created : row->created);
    return engine->now - (task ? MIN(task->ready, row->ready) : row->ready);
}

static struct candidate candidate_of(const struct workload_state *owner, uint32_t pod,
                                     const struct map *pods_by_node)
{
    const struct engine *engine = owner->engine;
    const struct run_pod *row = pod_row(engine, pod);
    struct candidate candidate = { .stage = (row->scheduled != NEVER) + (row->started != NEVER) +
                                            pod_state(engine, pod)->ready,
                                   .age = age_of(engine, pod),
                                   .pod = pod };
    if (owner->workload->batch)
        return candidate;
    candidate.cost = deletion_cost_of(owner, pod);
    candidate.fewer_siblings = -map_get(pods_by_node, row->node);
    candidate.age = (int64_t)bits_highest((uint64_t)MAX(candidate.age, SECOND) * 1000); /* in nanoseconds */
    candidate.uid = draw(engine->run->seed, DRAW_POD_UID, run_pod_identity(engine->run, row), 0);
    return candidate;
}

void workload_order_scale_down(struct workload_state *owner, uint32_t revision, int32_t count)
{
    if (count <= 0)
        return;
    struct engine *engine = owner->engine;
    VEC(struct candidate) candidates = { 0 };
    struct map pods_by_node = { 0 };
    EACH (pod, owner->pods)
        if (pod_is_active(engine, *pod))
            map_add(&pods_by_node, pod_row(engine, *pod)->node, 1);
    EACH (pod, owner->pods)
        if (pod_is_active(engine, *pod) &&
            (revision == NONE || pod_origin(engine, *pod)->revision == revision))
            vec_push(candidates, candidate_of(owner, *pod, &pods_by_node));
    vec_sort(candidates, by_deletion_order);
    for (size_t i = 0; i < MIN((size_t)count, candidates.len); i++)
        vec_push(owner->deletions, candidates.at[i].pod);
    vec_release(candidates);
    map_release(&pods_by_node);
}
