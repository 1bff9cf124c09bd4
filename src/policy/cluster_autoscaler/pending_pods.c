/* pending_pods.c - which Pending pods need a new node */
#include "base/hash.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"

/* As upstream, a scale-up waits until the oldest of its pods has this age, because more pods may follow. */
#define WAIT_FOR_MORE_PODS (2 * SECOND)
#define WAIT_FOR_MORE_GPU_PODS (30 * SECOND)

bool place_on_from(struct cluster_snapshot *snapshot, struct map *places, uint32_t pod,
                   const index_vec *nodes)
{
    uint32_t shape = cluster_pod(snapshot->cluster, pod)->shape->id;
    uint32_t position = cluster_snapshot_place(snapshot, pod, nodes, (size_t)map_get(places, shape));
    map_set(places, shape, position == NONE ? (int64_t)nodes->len : position);
    return position != NONE;
}

/* The pods whose preemption victims are still terminating.  They need no new node, because room is being made
 * for them. */
static struct map preemptors(struct autoscaler *autoscaler)
{
    struct map pods = { 0 };
    size_t kept = 0;
    EACH (victim, autoscaler->victims) {
        const struct run_pod *row = &autoscaler->run->pods.at[*victim];
        if (row->ended != NEVER)
            continue;
        map_set(&pods, row->extras->evictor, 1);
        autoscaler->victims.at[kept++] = *victim;
    }
    autoscaler->victims.len = kept;
    return pods;
}

static bool is_pending(const struct cluster *cluster, uint32_t pod)
{
    return cluster_pod(cluster, pod)->shape && cluster_pod(cluster, pod)->node == NONE;
}

static bool wants_node(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct shape *shape = cluster_pod(autoscaler->snapshot.cluster, pod)->shape;
    return !shape->spec->gated && !is_expendable(autoscaler, shape) &&
           engine_schedules(autoscaler->engine, shape);
}

static index_vec nodes_that_stay(const struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    index_vec nodes = { 0 };
    EACH (node, cluster->nodes_by_rank)
        if (cluster->nodes[*node] && autoscaler->managed_nodes.at[*node].phase != NODE_LEAVING)
            vec_push(nodes, *node);
    return nodes;
}

bool new_pod_is_unschedulable(struct autoscaler *autoscaler)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    struct map tried = { 0 }; /* by shape */
    index_vec nodes = { 0 };
    bool found = false;
    EACH (pod, autoscaler->new_pods) {
        if (found || !is_pending(snapshot->cluster, *pod) || !wants_node(autoscaler, *pod) ||
            map_add(&tried, cluster_pod(snapshot->cluster, *pod)->shape->id, 1) > 1)
            continue;
        if (tried.count == 1)
            nodes = nodes_that_stay(autoscaler);
        found = nodes.len == 0 || framework_first_fit(snapshot->framework, *pod, 0, &nodes, 0) == NONE;
    }
    autoscaler->new_pods.len = 0;
    map_release(&tried);
    vec_release(nodes);
    return found;
}

/* A pod that existed before the trace began is older than its row says. */
usec stated_creation(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct run_pod *row = &autoscaler->run->pods.at[pod];
    const struct task *task = engine_pod_task(autoscaler->engine, pod);
    usec origin = autoscaler->run->trace->origin;
    usec created =
        task && row->extras->replaces == NONE && row->created == 0 ? MIN(0, task->created) : row->created;
    return round_down(origin + created, SECOND) - origin;
}

static bool asks_for_gpus(const struct catalog *catalog, const struct shape *shape)
{
    EACH (need, shape->spec->requests->needs)
        if (need->resource >= FIRST_SCALAR &&
            same(catalog_resource_name(catalog, need->resource), "nvidia.com/gpu"))
            return true;
    return false;
}

bool pods_are_too_new(struct autoscaler *autoscaler, const index_vec *pods)
{
    usec oldest = NEVER;
    usec oldest_with_gpus = NEVER;
    EACH (pod, *pods) {
        usec created = stated_creation(autoscaler, *pod);
        oldest = MIN(oldest, created);
        if (created < oldest_with_gpus &&
            asks_for_gpus(autoscaler->run->catalog, cluster_pod(autoscaler->snapshot.cluster, *pod)->shape))
            oldest_with_gpus = created;
    }
    if (oldest == NEVER)
        return false;
    usec due =
        oldest_with_gpus == NEVER ? oldest + WAIT_FOR_MORE_PODS : oldest_with_gpus + WAIT_FOR_MORE_GPU_PODS;
    if (due <= engine_now(autoscaler->engine))
        return false;
    autoscaler_set_timer(autoscaler, due, true);
    return true;
}

static void unbind(struct cluster_snapshot *snapshot, uint32_t pod)
{
    cluster_snapshot_place(snapshot, pod, &(index_vec){ 0 }, 0);
}

static void leave_out_expendable_pods(struct autoscaler *autoscaler)
{
    size_t kept = 0;
    EACH (pod, autoscaler->expendable) {
        if (!cluster_pod(autoscaler->snapshot.cluster, *pod)->shape)
            continue;
        unbind(&autoscaler->snapshot, *pod);
        autoscaler->expendable.at[kept++] = *pod;
    }
    autoscaler->expendable.len = kept;
}

static index_vec pods_on(const struct cluster *cluster, uint32_t node)
{
    index_vec pods = { 0 };
    EACH (pod, cluster->pods_on_node[node])
        vec_push(pods, *pod);
    index_vec_sort(&pods);
    return pods;
}

/* A node that has joined may have only some of its DaemonSet pods yet, so it is replaced by its template. */
static void add_coming_node(struct autoscaler *autoscaler, uint32_t node)
{
    const struct managed_node managed = autoscaler->managed_nodes.at[node];
    if (managed.phase == NODE_STARTING) {
        index_vec pods = pods_on(autoscaler->snapshot.cluster, node);
        EACH (pod, pods)
            if (engine_stays_on_node(autoscaler->engine, *pod))
                unbind(&autoscaler->snapshot, *pod);
        vec_release(pods);
    }
    add_with_daemons(autoscaler, managed.node_template, managed.slot);
}

static void move_pods_of_leaving_nodes(struct autoscaler *autoscaler, const index_vec *nodes)
{
    EACH (node, autoscaler->leaving) {
        index_vec pods = pods_on(autoscaler->snapshot.cluster, *node);
        EACH (pod, pods)
            if (pod_must_move(autoscaler, *pod))
                cluster_snapshot_place(&autoscaler->snapshot, *pod, nodes, 0);
        vec_release(pods);
    }
}

struct ranked_pod {
    int32_t priority;
    uint32_t pod;
    uint64_t lot;
};

static int by_priority(const void *left, const void *right)
{
    const struct ranked_pod *a = left;
    const struct ranked_pod *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return a->lot != b->lot ? COMPARE(a->lot, b->lot) : COMPARE(a->pod, b->pod);
}

/* The highest priority first.  Upstream's cache gives the pods in hash order, so it is not the oldest that
 * count as having room on the nodes that are coming.  Without such nodes, the order is seldom worth a sort.
 */
static index_vec pods_that_want_nodes(struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    struct map preempting = preemptors(autoscaler);
    VEC(struct ranked_pod) ranked = { 0 };
    index_vec pods = { 0 };
    bool is_sorted = true;
    size_t kept = 0;
    EACH (pod, autoscaler->waiting) {
        if (!is_pending(cluster, *pod))
            continue;
        autoscaler->waiting.at[kept++] = *pod;
        if (!wants_node(autoscaler, *pod) || map_get(&preempting, *pod))
            continue;
        const struct pod *state = cluster_pod(cluster, *pod);
        struct ranked_pod entry = { state->shape->priority, *pod,
                                    autoscaler->booting.len
                                        ? draw(autoscaler->seed, DRAW_POD_UID, state->identity, 0)
                                        : 0 };
        is_sorted = is_sorted && (ranked.len == 0 || by_priority(&vec_last(ranked), &entry) < 0);
        vec_push(ranked, entry);
    }
    autoscaler->waiting.len = kept;
    if (!is_sorted)
        vec_sort(ranked, by_priority);
    EACH (entry, ranked)
        vec_push(pods, entry->pod);
    vec_release(ranked);
    map_release(&preempting);
    return pods;
}

index_vec place_waiting_pods(struct autoscaler *autoscaler)
{
    usec delay = own_duration(&autoscaler->run->settings, &new_pod_delay_setting);
    index_vec pods = pods_that_want_nodes(autoscaler);
    struct map places = { 0 };
    size_t unplaced = 0;
    leave_out_expendable_pods(autoscaler);
    EACH (node, autoscaler->booting)
        add_coming_node(autoscaler, *node);
    index_vec nodes = pods.len || autoscaler->leaving.len ? nodes_that_stay(autoscaler) : (index_vec){ 0 };
    move_pods_of_leaving_nodes(autoscaler, &nodes);
    EACH (pod, pods) {
        if (place_on_from(&autoscaler->snapshot, &places, *pod, &nodes))
            continue;
        if (delay && stated_creation(autoscaler, *pod) + delay > engine_now(autoscaler->engine))
            autoscaler_set_timer(autoscaler, stated_creation(autoscaler, *pod) + delay, true);
        else
            pods.at[unplaced++] = *pod;
    }
    pods.len = unplaced;
    map_release(&places);
    vec_release(nodes);
    return pods;
}
