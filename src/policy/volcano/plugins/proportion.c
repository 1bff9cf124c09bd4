/* proportion.c - divide the cluster among the queues by their weights, separately for each resource
 *
 * With 90 CPUs and weights of 1 and 2, two queues deserve 30 and 60 CPUs.  If the second queue requests only
 * 20, further rounds give the other 40 to the first queue.  No queue may allocate more than it deserves. */
#include "policy/volcano/plugins/quota.h"

/* Add the fraction `part` of `remaining` to the queue's deserved share, as far as the queue can use it.  Add
 * the increase to `taken`. */
static void grant_share(const struct volcano_call *call, const struct volcano_queue *queue, double part,
                        const double *remaining, double *taken)
{
    struct queue_quota *quota = quota_of(call, queue);
    bool satisfied = true;
    bool moved = false;
    EACH_RESOURCE (resource, call->session) {
        double before = quota->deserved[resource];
        double most = MIN(quota->limit[resource], queue->requested[resource]);
        double deserved = MAX(quota->guarantee[resource], MIN(before + remaining[resource] * part, most));
        quota->deserved[resource] = deserved;
        taken[resource] += deserved - before;
        satisfied &= !is_above(resource, queue->requested[resource], deserved);
        moved |= deserved != before;
    }
    quota->settled = satisfied || !moved;
}

/* Returns false if no further round is needed. */
static bool run_round(const struct volcano_call *call, double *remaining, double *taken)
{
    const struct session *session = call->session;
    double weights = 0;
    bool any_left = false;
    bool moved = false;
    memset(taken, 0, session->resources * sizeof *taken);
    EACH_QUEUE (queue, session)
        weights += quota_of(call, queue)->settled ? 0 : queue->spec->weight;
    EACH_QUEUE (queue, session)
        if (!quota_of(call, queue)->settled)
            grant_share(call, queue, queue->spec->weight / weights, remaining, taken);
    EACH_RESOURCE (resource, session) {
        double left = MAX(0, remaining[resource] - taken[resource]);
        moved |= left != remaining[resource];
        any_left |= resource != RESOURCE_PODS && is_above(resource, left, 0);
        remaining[resource] = left;
    }
    return any_left && moved;
}

static void open_session(const struct volcano_call *call)
{
    const struct session *session = call->session;
    const struct queue_quota *scratch = (struct queue_quota *)call->state + session->queue_count;
    quota_open(call);
    EACH_QUEUE (queue, session) {
        memset(quota_of(call, queue)->deserved, 0, session->resources * sizeof(double));
        quota_of(call, queue)->settled = queue->jobs == 0;
    }
    memcpy(scratch->limit, session->view->capacity, session->resources * sizeof(double));
    while (run_round(call, scratch->limit, scratch->committed))
        continue;
    quota_publish(call);
}

static bool allocatable(const struct volcano_call *call, uint32_t task, struct overrun *overrun)
{
    const struct volcano_queue *queue = job_of(call->session, task)->queue;
    return quota_is_open(queue, overrun) &&
           quota_has_room(call->session, queue, quota_of(call, queue)->deserved, task, overrun);
}

static bool preemptive(const struct volcano_call *call, const struct volcano_queue *queue,
                       const double *wanted)
{
    return !queue->closed &&
           quota_has_room_for(call->session, queue, quota_of(call, queue)->deserved, wanted);
}

static bool overused(const struct volcano_call *call, const struct volcano_queue *queue)
{
    EACH_RESOURCE (resource, call->session)
        if (is_above(resource, quota_of(call, queue)->deserved[resource], queue->allocated[resource]))
            return false;
    return true;
}

static bool has_surplus(const struct volcano_call *call, uint32_t task, uint32_t candidate)
{
    (void)task;
    const struct queue_quota *quota = quota_of(call, job_of(call->session, candidate)->queue);
    EACH_RESOURCE (resource, call->session)
        if (is_above(resource, quota->held[resource], quota->deserved[resource]))
            return true;
    return false;
}

static void reclaimable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    quota_reclaim(call, has_surplus, task, candidates, victims);
}

const struct volcano_plugin volcano_proportion = {
    .name = "proportion",
    .start = quota_start,
    .open = open_session,
    .queue_order = quota_queue_order,
    .enqueueable = quota_enqueueable,
    .allocatable = allocatable,
    .preemptive = preemptive,
    .overused = overused,
    .reclaimable = reclaimable,
};
