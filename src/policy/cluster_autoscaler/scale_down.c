/* scale_down.c - finding unneeded nodes, and removing them
 *
 * A node is unneeded while it is underutilized and all of its pods fit elsewhere.  The pods of an unneeded
 * node stay moved in the snapshot while the next node is checked.  So two nodes never rely on the same free
 * resources, or on each other. */
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"

#define CANDIDATE_TAINT "DeletionCandidateOfClusterAutoscaler"

/* For each drain that may run at once.  Upstream tries more nodes, but this many already keep it draining. */
enum { MOST_UNNEEDED_WITH_PODS = 30 };

struct candidate {
    uint32_t node;
    bool has_pods; /* it has pods that must move */
    usec since;
    uint64_t rank;
};

typedef VEC(struct candidate) candidates;

bool pod_must_move(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct pod *state = &autoscaler->snapshot.cluster->pods.at[pod];
    return !state->terminating && !is_expendable(autoscaler, state->shape) &&
           !engine_stays_on_node(autoscaler->engine, pod);
}

static index_vec pods_to_move(const struct autoscaler *autoscaler, uint32_t node)
{
    index_vec pods = { 0 };
    EACH (pod, autoscaler->snapshot.cluster->pods_on_node[node])
        if (pod_must_move(autoscaler, *pod))
            vec_push(pods, *pod);
    index_vec_sort(&pods);
    return pods;
}

static bool has_pods_to_move(struct autoscaler *autoscaler, uint32_t node)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    if (managed->pods_touch != cluster->last_touch[node] || autoscaler->reference) {
        managed->pods_touch = cluster->last_touch[node];
        managed->has_pods = false;
        EACH (pod, cluster->pods_on_node[node])
            managed->has_pods = managed->has_pods || pod_must_move(autoscaler, *pod);
    }
    return managed->has_pods;
}

static void set_unneeded(struct autoscaler *autoscaler, uint32_t node, bool unneeded)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    if (unneeded == (managed->unneeded_since != NEVER))
        return;
    managed->unneeded_since = unneeded ? engine_now(autoscaler->engine) : NEVER;
    /* Do not skip the next scan, which will check the nodes in a different order. */
    autoscaler->scanned_epoch = 0;
}

/* Empty nodes first, and then those that have been unneeded longest. */
static int by_removal_order(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->has_pods != b->has_pods)
        return COMPARE(a->has_pods, b->has_pods);
    return a->since != b->since ? COMPARE(a->since, b->since) : COMPARE(a->rank, b->rank);
}

static struct candidate candidate_of(struct autoscaler *autoscaler, uint32_t node)
{
    return (struct candidate){ node, has_pods_to_move(autoscaler, node),
                               autoscaler->managed_nodes.at[node].unneeded_since,
                               catalog_node_rank(autoscaler->run->catalog, node) };
}

static bool is_above_minimum(const struct autoscaler *autoscaler, uint32_t node)
{
    uint32_t pool = autoscaler_pool(autoscaler, node);
    return autoscaler->sizes[pool] > autoscaler->pools->plans.at[pool].min;
}

static candidates underused_nodes(struct autoscaler *autoscaler)
{
    const struct node_pools *pools = autoscaler->pools;
    bool removes_unready = own_flag(&autoscaler->run->settings, &unready_enabled_setting);
    struct thresholds thresholds = scale_down_thresholds(autoscaler);
    candidates list = { 0 };
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++) {
        struct managed_node *managed = &autoscaler->managed_nodes.at[node];
        if (managed->phase != NODE_SERVING)
            continue;
        if (is_above_minimum(autoscaler, node) &&
            !(node < pools->pool_of.len && pools->protected_nodes[node]) &&
            (removes_unready || !is_unready(autoscaler, node)) &&
            is_underutilized(&thresholds, node_utilization(autoscaler, node, false))) {
            vec_push(list, candidate_of(autoscaler, node));
        } else {
            set_unneeded(autoscaler, node, false);
            managed->blocking_reason = NULL;
        }
    }
    vec_sort(list, by_removal_order);
    return list;
}

/* What the nodes that one scan finds unneeded have to share. */
struct shared_room {
    index_vec targets;      /* the nodes that pods may move to */
    struct map disruptions; /* see pod_blocks_scale_down */
};

/* Return why the node cannot be removed.  If it can, return NULL, and leave the snapshot with the node
 * removed and its pods moved. */
static const char *try_removing(struct autoscaler *autoscaler, uint32_t node, struct shared_room *room)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    size_t mark = snapshot->undo.len;
    index_vec pods = pods_to_move(autoscaler, node);
    const char *blocking_reason = NULL;
    managed->block_expires = false;
    for (size_t i = 0; i < pods.len && !blocking_reason; i++) {
        managed->blocking_pod = pods.at[i];
        blocking_reason =
            pod_blocks_scale_down(autoscaler, pods.at[i], &room->disruptions, &managed->block_expires);
    }
    if (!blocking_reason)
        cluster_snapshot_remove_node(snapshot, node);
    for (size_t i = 0; i < pods.len && !blocking_reason; i++) {
        managed->blocking_pod = pods.at[i];
        if (cluster_snapshot_place(snapshot, pods.at[i], &room->targets, 0) == NONE)
            blocking_reason = "fits on no other node";
    }
    if (blocking_reason)
        cluster_snapshot_undo_to(snapshot, mark);
    for (size_t i = 0; i < pods.len && !blocking_reason; i++)
        count_disruption(autoscaler, pods.at[i], &room->disruptions);
    vec_release(pods);
    return blocking_reason;
}

static bool is_removable(struct autoscaler *autoscaler, uint32_t node, struct shared_room *room)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    usec now = engine_now(autoscaler->engine);
    if (managed->recheck_at <= now) {
        managed->blocking_reason = try_removing(autoscaler, node, room);
        managed->checked_epoch = autoscaler->epoch;
        managed->recheck_at =
            managed->blocking_reason
                ? now + MAX(1, own_duration(&autoscaler->run->settings, &recheck_timeout_setting))
                : 0;
    }
    if (managed->recheck_at)
        autoscaler_set_timer(autoscaler, managed->recheck_at,
                             managed->block_expires || managed->checked_epoch != autoscaler->epoch);
    return !managed->recheck_at;
}

void find_unneeded(struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    candidates list = underused_nodes(autoscaler);
    double most_with_pods =
        MOST_UNNEEDED_WITH_PODS * own_value(&autoscaler->run->settings, &max_drains_setting);
    struct shared_room room = { 0 };
    int with_pods = 0;
    if (list.len)
        EACH (node, cluster->nodes_by_rank)
            if (cluster->nodes[*node] && !is_coming(&autoscaler->managed_nodes.at[*node]) &&
                autoscaler->managed_nodes.at[*node].phase != NODE_LEAVING)
                vec_push(room.targets, *node);
    EACH (candidate, list) {
        bool unneeded = (!candidate->has_pods || with_pods < most_with_pods) &&
                        is_removable(autoscaler, candidate->node, &room);
        set_unneeded(autoscaler, candidate->node, unneeded);
        with_pods += unneeded && candidate->has_pods;
    }
    vec_release(list);
    vec_release(room.targets);
    map_release(&room.disruptions);
}

void forget_unneeded(struct autoscaler *autoscaler)
{
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++)
        if (autoscaler->managed_nodes.at[node].phase == NODE_SERVING)
            set_unneeded(autoscaler, node, false);
}

static candidates nodes_due_for_removal(struct autoscaler *autoscaler)
{
    const struct settings *settings = &autoscaler->run->settings;
    candidates due_nodes = { 0 };
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++) {
        const struct managed_node *managed = &autoscaler->managed_nodes.at[node];
        if (managed->phase != NODE_SERVING || managed->unneeded_since == NEVER)
            continue;
        usec wait = own_duration(settings, is_unready(autoscaler, node) ? &unready_time_setting
                                                                        : &unneeded_time_setting);
        usec due = MAX(managed->unneeded_since + wait,
                       autoscaler->no_scale_down_until[autoscaler_pool(autoscaler, node)]);
        autoscaler_set_timer(autoscaler, due, true);
        if (due <= engine_now(autoscaler->engine))
            vec_push(due_nodes, candidate_of(autoscaler, node));
    }
    vec_sort(due_nodes, by_removal_order);
    return due_nodes;
}

bool remove_unneeded(struct autoscaler *autoscaler)
{
    const struct settings *settings = &autoscaler->run->settings;
    candidates due_nodes = nodes_due_for_removal(autoscaler);
    double drains_left = own_value(settings, &max_drains_setting);
    size_t most_leaving = (size_t)own_value(settings, &max_empty_bulk_delete_setting);
    bool began = false;
    EACH (node, autoscaler->leaving)
        drains_left -= autoscaler->managed_nodes.at[*node].needs_drain;
    EACH (due, due_nodes) {
        if (autoscaler->leaving.len >= most_leaving || (due->has_pods && drains_left < 1) ||
            !is_above_minimum(autoscaler, due->node))
            continue;
        start_removal(autoscaler, due->node, due->has_pods);
        drains_left -= due->has_pods;
        began = true;
    }
    vec_release(due_nodes);
    return began;
}

/* The taint makes the scheduler avoid an unneeded node.  Upstream takes taints off before it adds any. */
void taint_unneeded(struct autoscaler *autoscaler)
{
    int64_t left = (int64_t)own_value(&autoscaler->run->settings, &max_soft_taints_setting);
    for (int adds = 0; adds < 2; adds++) {
        for (uint32_t node = 0; node < autoscaler->pool_of.len && left > 0; node++) {
            const struct managed_node *managed = &autoscaler->managed_nodes.at[node];
            const struct object *current =
                managed->phase == NODE_SERVING ? autoscaler->snapshot.cluster->nodes[node] : NULL;
            if (!current || (managed->unneeded_since != NEVER) != adds ||
                (!adds && current->node->taints.len == 0))
                continue;
            const struct object *next = new_nodes_with_taint(&autoscaler->new_nodes, current, CANDIDATE_TAINT,
                                                             adds ? "PreferNoSchedule" : NULL);
            if (next != current) {
                engine_put_object(autoscaler->engine, next);
                left--;
            }
        }
    }
}
