/* capacity.c - each queue states its deserved share
 *
 * A queue may borrow up to its limit, and may reclaim from other queues up to its deserved share.  With
 * enableHierarchy, the queues form a tree whose root has the whole cluster. */
#include "policy/volcano/plugins/quota.h"

/* Volcano stops all scheduling while a child of the root has a capability larger than the cluster, or while
 * the children's deserved shares add up to more than the cluster. podsim warns once and continues. */
static void check_against_cluster(const struct volcano_call *call, const struct volcano_queue *root)
{
    const struct session *session = call->session;
    struct queue_quota *root_quota = quota_of(call, root);
    EACH_RESOURCE (resource, session) {
        double total = session->view->capacity[resource];
        double deserved = 0;
        bool too_large = false;
        EACH_QUEUE (queue, session) {
            double capability = queue_capability(queue->spec, resource);
            too_large |= queue->parent == root && isfinite(capability) && capability > total;
            deserved += queue->parent == root ? quota_of(call, queue)->deserved[resource] : 0;
        }
        if ((!too_large && deserved <= total) || root_quota->settled || session->view->node_count == 0)
            continue;
        root_quota->settled = true;
        notes_add(&session->run->notes, NOTE_WARNING, 1,
                  catalog_resource_name(session->view->catalog, resource),
                  "queue trees have a capability, or deserved shares, beyond the whole cluster; Volcano "
                  "would stop scheduling, but podsim continues; lower them to fit the cluster");
    }
}

static void open_session(const struct volcano_call *call)
{
    const struct session *session = call->session;
    quota_open(call);
    EACH_QUEUE (queue, session) {
        struct queue_quota *quota = quota_of(call, queue);
        EACH_RESOURCE (resource, session) {
            double stated = (double)amount_of(queue->spec->deserved, resource);
            double most = MIN(quota->limit[resource], queue->requested[resource]);
            quota->deserved[resource] = MAX(quota->guarantee[resource], MIN(stated, most));
        }
    }
    if (call->hierarchical)
        check_against_cluster(call, &session->queues[session->volcano->tree.root]);
    quota_publish(call);
}

static size_t depth_of(const struct volcano_queue *queue)
{
    size_t depth = 0;
    for (; queue->parent; queue = queue->parent)
        depth++;
    return depth;
}

/* Replace two leaf queues by their ancestors that have the same parent. */
static void climb_to_siblings(const struct volcano_queue **a, const struct volcano_queue **b)
{
    while ((*a)->parent != (*b)->parent) {
        const struct volcano_queue **deeper = depth_of(*a) > depth_of(*b) ? a : b;
        *deeper = (*deeper)->parent;
    }
}

/* As in Volcano, only a leaf queue's share is updated during a session.  A parent keeps the share that it had
 * when the session opened. */
static double share_of_branch(const struct volcano_call *call, const struct volcano_queue *queue)
{
    return queue->spec->is_leaf || !queue->parent ? quota_share(call, queue) : quota_of(call, queue)->share;
}

static int queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                       const struct volcano_queue *b)
{
    if (a->spec->priority != b->spec->priority)
        return quota_queue_order(call, a, b);
    climb_to_siblings(&a, &b);
    double left = share_of_branch(call, a);
    double right = share_of_branch(call, b);
    return COMPARE(left, right);
}

static size_t common_depth(const struct volcano_queue *a, const struct volcano_queue *b)
{
    climb_to_siblings(&a, &b);
    return depth_of(a);
}

static int victim_queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                              const struct volcano_queue *b, const struct volcano_queue *reclaimer)
{
    (void)call;
    return COMPARE(common_depth(b, reclaimer), common_depth(a, reclaimer));
}

static bool allocatable(const struct volcano_call *call, uint32_t task, struct overrun *overrun)
{
    for (const struct volcano_queue *queue = job_of(call->session, task)->queue; queue; queue = queue->parent)
        if (!quota_has_room(call->session, queue, quota_of(call, queue)->limit, task, overrun))
            return false;
    return true;
}

static bool preemptive(const struct volcano_call *call, uint32_t task)
{
    const struct volcano_queue *queue = job_of(call->session, task)->queue;
    return quota_has_room(call->session, queue, quota_of(call, queue)->deserved, task, NULL);
}

/* A queue may lose the candidate if it is above its deserved share and would keep its guarantee.  Apart from
 * CPU and memory, a resource of which the queue deserves none never puts it above its share. */
static bool has_surplus(const struct volcano_call *call, const struct queue_quota *quota, const double *held,
                        uint32_t candidate)
{
    bool over = false;
    EACH_RESOURCE (resource, call->session) {
        double left = held[resource] - (double)amount_of(task_needs(call->session, candidate), resource);
        if (is_above(resource, quota->guarantee[resource], left))
            return false;
        over |= (is_cpu_or_memory(resource) || quota->deserved[resource] > 0) &&
                is_above(resource, held[resource], quota->deserved[resource]);
    }
    return over;
}

static void reclaimable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    quota_reclaim(call, has_surplus, task, candidates, victims);
}

const struct volcano_plugin volcano_capacity = {
    .name = "capacity",
    .start = quota_start,
    .open = open_session,
    .queue_order = queue_order,
    .victim_queue_order = victim_queue_order,
    .enqueueable = quota_enqueueable,
    .allocatable = allocatable,
    .preemptive = preemptive,
    .reclaimable = reclaimable,
};
