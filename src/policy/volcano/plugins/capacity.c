/* capacity.c - each queue states its deserved share
 *
 * A queue may borrow up to its limit, and may reclaim from other queues up to its deserved share.  With
 * enableHierarchy, the queues form a tree. */
#include "policy/volcano/plugins/quota.h"

/* Returns ancestorReclaimLevel: how many of a queue's ancestors have a say in reclaiming. */
static const void *configure(struct arguments *arguments)
{
    int32_t levels = argument_integer(arguments, "ancestorReclaimLevel", 0);
    return arena_copy(&arguments->decoder->catalog->arena, &levels, sizeof levels);
}

/* The queue's ancestor at that level, where 1 is its parent; NULL if it is the root or has no say. */
static const struct volcano_queue *ancestor(const struct volcano_call *call,
                                            const struct volcano_queue *queue, int32_t level)
{
    if (level > *(const int32_t *)call->args)
        return NULL;
    for (; queue && level > 0; level--)
        queue = queue->parent;
    return queue && queue->parent ? queue : NULL;
}

static void open_session(const struct volcano_call *call)
{
    const struct session *session = call->session;
    quota_open(call);
    EACH_QUEUE (queue, session) {
        struct queue_quota *quota = quota_of(call, queue);
        EACH_RESOURCE (resource, session) {
            double stated = (double)amount_of(queue->spec->deserved, resource);
            quota->deserved[resource] =
                MAX(quota->guarantee[resource],
                    call->hierarchical ? stated : MIN(stated, quota->limit[resource]));
        }
    }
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

static bool deserves_nothing(const struct volcano_call *call, const struct volcano_queue *queue)
{
    EACH_RESOURCE (resource, call->session)
        if (resource != RESOURCE_PODS && quota_of(call, queue)->deserved[resource] > 0)
            return false;
    return true;
}

/* As in Volcano, only a leaf queue's share is updated during a session.  A parent keeps the share that it had
 * when the session opened. */
static double share_of_branch(const struct volcano_call *call, const struct volcano_queue *queue)
{
    if (deserves_nothing(call, queue))
        return 1;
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
    return left != right ? COMPARE(left, right)
                         : COMPARE(deserves_nothing(call, a), deserves_nothing(call, b));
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
    if (!quota_is_open(job_of(call->session, task)->queue, overrun))
        return false;
    for (const struct volcano_queue *queue = job_of(call->session, task)->queue; queue; queue = queue->parent)
        if (!quota_has_room(call->session, queue, quota_of(call, queue)->limit, task, overrun))
            return false;
    return true;
}

static bool deserves_some_of(const struct volcano_call *call, const struct volcano_queue *queue,
                             const double *wanted)
{
    EACH_RESOURCE (resource, call->session)
        if (resource != RESOURCE_PODS && wanted[resource] > 0 &&
            !is_above(resource, queue->allocated[resource] + wanted[resource],
                      quota_of(call, queue)->deserved[resource]))
            return true;
    return false;
}

/* It is enough that the queue stays within its deserved share in one of the resources wanted. */
static bool preemptive(const struct volcano_call *call, const struct volcano_queue *queue,
                       const double *wanted)
{
    if (queue->closed || !quota_has_room_for(call->session, queue, quota_of(call, queue)->limit, wanted))
        return false;
    const struct volcano_queue *above = queue;
    for (int32_t level = 1; above; above = ancestor(call, queue, level++))
        if (deserves_some_of(call, above, wanted))
            return true;
    return false;
}

static bool deserves_any(const struct volcano_call *call, const struct volcano_queue *queue, uint32_t task)
{
    EACH (need, task_needs(call->session, task))
        if (need->value > 0 && quota_of(call, queue)->deserved[need->resource] > 0)
            return true;
    return false;
}

/* A share of 0 counts as stated, except in CPU and memory. */
static bool states_share(const struct volcano_call *call, const struct volcano_queue *queue,
                         uint32_t resource)
{
    EACH (amount, queue->spec->deserved)
        if (amount->resource == resource && !is_cpu_or_memory(resource))
            return true;
    return quota_of(call, queue)->deserved[resource] > 0;
}

/* Whether the queue deserves nothing that the candidate uses, or has more than its share of such a resource.
 */
static bool has_borrowed(const struct volcano_call *call, const struct volcano_queue *queue,
                         uint32_t candidate)
{
    const struct queue_quota *quota = quota_of(call, queue);
    EACH (need, task_needs(call->session, candidate))
        if (need->value > 0 && need->resource != RESOURCE_PODS && states_share(call, queue, need->resource) &&
            quota->held[need->resource] > quota->deserved[need->resource])
            return true;
    return !deserves_any(call, queue, candidate);
}

static bool can_spare(const struct volcano_call *call, uint32_t task, uint32_t candidate)
{
    (void)task;
    const struct volcano_queue *queue = job_of(call->session, candidate)->queue;
    const struct queue_quota *quota = quota_of(call, queue);
    EACH_RESOURCE (resource, call->session) {
        double freed = (double)amount_of(task_needs(call->session, candidate), resource);
        if (is_above(resource, quota->guarantee[resource], quota->held[resource] - freed))
            return false;
    }
    return has_borrowed(call, queue, candidate);
}

static bool share_a_resource(const struct session *session, uint32_t a, uint32_t b)
{
    EACH (need, task_needs(session, a))
        if (need->resource != RESOURCE_PODS && need->value > 0 &&
            amount_of(task_needs(session, b), need->resource))
            return true;
    return false;
}

static bool share_an_ancestor(const struct volcano_call *call, const struct volcano_queue *a,
                              const struct volcano_queue *b)
{
    for (int32_t left = 1; ancestor(call, a, left); left++)
        for (int32_t right = 1; ancestor(call, b, right); right++)
            if (ancestor(call, a, left) == ancestor(call, b, right))
                return true;
    return false;
}

static bool has_surplus(const struct volcano_call *call, uint32_t task, uint32_t candidate)
{
    const struct volcano_queue *own = job_of(call->session, task)->queue;
    const struct volcano_queue *other = job_of(call->session, candidate)->queue;
    if (!share_a_resource(call->session, task, candidate) || !can_spare(call, task, candidate))
        return false;
    if (share_an_ancestor(call, own, other) && !deserves_any(call, other, candidate) &&
        !deserves_any(call, own, task))
        return false;
    for (int32_t level = 1; ancestor(call, other, level); level++)
        if (ancestor(call, other, level) != ancestor(call, own, level) &&
            !has_borrowed(call, ancestor(call, other, level), candidate))
            return false;
    return true;
}

static void reclaimable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    quota_reclaim(call, has_surplus, task, candidates, victims);
}

static void gang_reclaimable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                             index_vec *victims)
{
    quota_reclaim(call, can_spare, task, candidates, victims);
}

const struct volcano_plugin volcano_capacity = {
    .name = "capacity",
    .configure = configure,
    .start = quota_start,
    .open = open_session,
    .queue_order = queue_order,
    .victim_queue_order = victim_queue_order,
    .enqueueable = quota_enqueueable,
    .allocatable = allocatable,
    .preemptive = preemptive,
    .reclaimable = reclaimable,
    .gang_preemptable = every_candidate,
    .gang_reclaimable = gang_reclaimable,
};
