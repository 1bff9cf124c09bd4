/* scale_down.c - finding unneeded nodes, and removing them
 *
 * A node is unneeded while it is underutilized and all of its pods fit elsewhere.  The pods of an unneeded
 * node stay moved in the snapshot while the next node is checked.  So two nodes never rely on the same free
 * resources, or on each other. */
#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"
#include "policy/cluster_autoscaler/declaration.h"

/* Upstream's defaults. */
#define RECHECK_DELAY (5 * MINUTE)
#define DELAY_AFTER_FAILURE (3 * MINUTE)
#define LONGEST_EVICTING (2 * MINUTE)
#define LONGEST_STOPPING (10 * MINUTE)
enum { MOST_UNNEEDED_WITH_PODS = 30 };

struct candidate {
    uint32_t node;
    bool has_pods; /* it has pods that must move */
    usec since;
    uint64_t rank;
};

typedef VEC(struct candidate) candidates;

double node_utilization(const struct cluster *cluster, uint32_t node, const double *requested)
{
    double shares[2] = { 0, -1 };
    EACH (amount, cluster->nodes[node]->node->allocatable) {
        bool is_gpu = amount->resource >= FIRST_SCALAR &&
                      strstr(catalog_resource_name(cluster->catalog, amount->resource), "/gpu");
        double used = requested ? requested[amount->resource] : (double)cluster->used[amount->resource][node];
        if (amount->value > 0 &&
            (is_gpu || amount->resource == RESOURCE_CPU || amount->resource == RESOURCE_MEMORY))
            shares[is_gpu] = MAX(shares[is_gpu], used / (double)amount->value);
    }
    return shares[shares[1] >= 0];
}

static bool must_move(const struct autoscaler *autoscaler, uint32_t pod)
{
    const struct pod *state = &autoscaler->snapshot.cluster->pods.at[pod];
    return !state->terminating && !is_expendable(state->shape) &&
           !engine_stays_on_node(autoscaler->engine, pod);
}

static index_vec pods_to_move(const struct autoscaler *autoscaler, uint32_t node)
{
    index_vec pods = { 0 };
    EACH (pod, autoscaler->snapshot.cluster->pods_on_node[node])
        if (must_move(autoscaler, *pod))
            vec_push(pods, *pod);
    index_vec_sort(&pods);
    return pods;
}

static bool has_pods_to_move(const struct autoscaler *autoscaler, uint32_t node)
{
    EACH (pod, autoscaler->snapshot.cluster->pods_on_node[node])
        if (must_move(autoscaler, *pod))
            return true;
    return false;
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

static candidates underused_nodes(struct autoscaler *autoscaler)
{
    const struct node_pools *pools = autoscaler->pools;
    candidates list = { 0 };
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++) {
        struct managed_node *managed = &autoscaler->managed_nodes.at[node];
        if (managed->phase != NODE_SERVING)
            continue;
        if (!(node < pools->pool_of.len && pools->protected_nodes[node]) &&
            node_utilization(autoscaler->snapshot.cluster, node, NULL) <
                own_value(&autoscaler->run->settings, &utilization_threshold_setting)) {
            vec_push(list,
                     (struct candidate){ node, has_pods_to_move(autoscaler, node), managed->unneeded_since,
                                         catalog_node_rank(autoscaler->run->catalog, node) });
        } else {
            set_unneeded(autoscaler, node, false);
            managed->blocking_reason = NULL;
        }
    }
    vec_sort(list, by_removal_order);
    return list;
}

/* Return why the node cannot be removed.  If it can, return NULL, and leave the snapshot with the node
 * removed and its pods moved. */
static const char *try_removing(struct autoscaler *autoscaler, uint32_t node, index_vec *targets)
{
    struct cluster_snapshot *snapshot = &autoscaler->snapshot;
    size_t mark = snapshot->undo.len;
    index_vec pods = pods_to_move(autoscaler, node);
    const char *blocking_reason = NULL;
    uint32_t *checked = &autoscaler->managed_nodes.at[node].blocking_pod;
    for (size_t i = 0; i < pods.len && !blocking_reason; i++) {
        *checked = pods.at[i];
        blocking_reason = pod_blocks_scale_down(autoscaler, *checked);
    }
    if (!blocking_reason)
        cluster_snapshot_remove_node(snapshot, node);
    for (size_t i = 0; i < pods.len && !blocking_reason; i++) {
        *checked = pods.at[i];
        if (cluster_snapshot_place(snapshot, *checked, targets, 0) == NONE)
            blocking_reason = "fits on no other node";
    }
    if (blocking_reason)
        cluster_snapshot_undo_to(snapshot, mark);
    vec_release(pods);
    return blocking_reason;
}

static bool is_removable(struct autoscaler *autoscaler, uint32_t node, index_vec *targets)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    usec now = engine_now(autoscaler->engine);
    if (managed->recheck_at <= now) {
        managed->blocking_reason = try_removing(autoscaler, node, targets);
        managed->checked_epoch = autoscaler->epoch;
        managed->recheck_at = managed->blocking_reason ? now + RECHECK_DELAY : 0;
    }
    if (managed->recheck_at)
        autoscaler_set_timer(autoscaler, managed->recheck_at, managed->checked_epoch != autoscaler->epoch);
    return !managed->recheck_at;
}

void find_unneeded(struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    candidates list = underused_nodes(autoscaler);
    int32_t *going = NEW(int32_t, autoscaler->pools->plans.len);
    index_vec targets = { 0 };
    int with_pods = 0;
    if (list.len)
        EACH (node, cluster->nodes_by_rank)
            if (cluster->nodes[*node] && autoscaler->managed_nodes.at[*node].phase != NODE_BOOTING)
                vec_push(targets, *node);
    EACH (candidate, list) {
        uint32_t pool = autoscaler_pool(autoscaler, candidate->node);
        bool spare = autoscaler->sizes[pool] - going[pool] > autoscaler->pools->plans.at[pool].min;
        bool unneeded = spare && (!candidate->has_pods || with_pods < MOST_UNNEEDED_WITH_PODS) &&
                        is_removable(autoscaler, candidate->node, &targets);
        if (!spare)
            autoscaler->managed_nodes.at[candidate->node].blocking_reason = NULL;
        set_unneeded(autoscaler, candidate->node, unneeded);
        going[pool] += unneeded;
        with_pods += unneeded && candidate->has_pods;
    }
    free(going);
    vec_release(list);
    vec_release(targets);
}

static void count_pods_to_drain(const struct autoscaler *autoscaler, uint32_t node, int *active,
                                int *stopping)
{
    const struct cluster *cluster = autoscaler->snapshot.cluster;
    *active = *stopping = 0;
    EACH (pod, cluster->pods_on_node[node])
        if (!engine_stays_on_node(autoscaler->engine, *pod))
            ++*(cluster->pods.at[*pod].terminating ? stopping : active);
}

static void follow_drain(struct autoscaler *autoscaler, uint32_t node)
{
    struct managed_node *managed = &autoscaler->managed_nodes.at[node];
    usec now = engine_now(autoscaler->engine);
    int active = 0;
    int stopping = 0;
    count_pods_to_drain(autoscaler, node, &active, &stopping);
    usec deadline = managed->due + (active ? LONGEST_EVICTING : LONGEST_STOPPING);
    if (active + stopping > 0 && now < deadline) {
        autoscaler_set_timer(autoscaler, deadline, true);
    } else if (active == 0) {
        engine_drop_object(autoscaler->engine, KIND_NODE, node);
        managed->overruled = true;
        autoscaler->counts->removed++;
        autoscaler->shrank = true;
    } else {
        bool was_cordoned = managed->was_cordoned;
        *managed = (struct managed_node){ .phase = NODE_SERVING,
                                          .unneeded_since = NEVER,
                                          .recheck_at = now + RECHECK_DELAY };
        index_vec_remove(&autoscaler->leaving, node);
        autoscaler->sizes[autoscaler_pool(autoscaler, node)]++;
        autoscaler->no_scale_down_until = MAX(autoscaler->no_scale_down_until, now + DELAY_AFTER_FAILURE);
        autoscaler_count_reversal(autoscaler);
        engine_cordon(autoscaler->engine, node, was_cordoned, "autoscaler");
    }
}

void follow_drains(struct autoscaler *autoscaler)
{
    for (size_t i = autoscaler->leaving.len; i-- > 0;)
        follow_drain(autoscaler, autoscaler->leaving.at[i]);
}

static void start_removal(struct autoscaler *autoscaler, uint32_t node)
{
    int active = 0;
    int stopping = 0;
    count_pods_to_drain(autoscaler, node, &active, &stopping);
    autoscaler->managed_nodes.at[node] =
        (struct managed_node){ .phase = NODE_LEAVING,
                               .due = engine_now(autoscaler->engine),
                               .was_cordoned = autoscaler->snapshot.cluster->nodes[node]->node->unschedulable,
                               .unneeded_since = NEVER };
    autoscaler->sizes[autoscaler_pool(autoscaler, node)]--;
    vec_push(autoscaler->leaving, node);
    if (active + stopping)
        engine_drain(autoscaler->engine, node, NULL);
    follow_drain(autoscaler, node);
}

/* Empty nodes are removed in bulk.  Other nodes are removed one at a time, and only when no empty node is
 * due. */
void remove_unneeded(struct autoscaler *autoscaler)
{
    usec wait = own_duration(&autoscaler->run->settings, &unneeded_time_setting);
    candidates due_nodes = { 0 };
    for (uint32_t node = 0; node < autoscaler->pool_of.len; node++) {
        const struct managed_node *managed = &autoscaler->managed_nodes.at[node];
        if (managed->phase != NODE_SERVING || managed->unneeded_since == NEVER)
            continue;
        usec due = MAX(managed->unneeded_since + wait, autoscaler->no_scale_down_until);
        autoscaler_set_timer(autoscaler, due, true);
        if (due <= engine_now(autoscaler->engine))
            vec_push(due_nodes,
                     (struct candidate){ node, has_pods_to_move(autoscaler, node), managed->unneeded_since,
                                         catalog_node_rank(autoscaler->run->catalog, node) });
    }
    vec_sort(due_nodes, by_removal_order);
    for (size_t i = 0; i < due_nodes.len &&
                       (double)i < own_value(&autoscaler->run->settings, &max_empty_bulk_delete_setting);
         i++)
        if (!due_nodes.at[i].has_pods || (i == 0 && autoscaler->leaving.len == 0))
            start_removal(autoscaler, due_nodes.at[i].node);
    vec_release(due_nodes);
}
