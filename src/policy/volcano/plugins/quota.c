#include "policy/volcano/plugins/quota.h"

#include <math.h>

/* The array has one extra element after the queues' own, which is scratch space. */
void *quota_start(const struct volcano_call *call)
{
    struct session *session = call->session;
    struct queue_quota *quotas = ARENA_NEW(&session->arena, struct queue_quota, session->queue_count + 1);
    for (struct queue_quota *quota = quotas; quota <= quotas + session->queue_count; quota++) {
        quota->limit = session_amounts(session);
        quota->deserved = session_amounts(session);
        quota->guarantee = session_amounts(session);
        quota->held = session_amounts(session);
        quota->committed = session_amounts(session);
    }
    EACH_QUEUE (queue, session)
        EACH (amount, queue->spec->guarantee)
            quotas[queue->id].guarantee[amount->resource] = (double)amount->value;
    return quotas;
}

static void limit_children(const struct volcano_call *call, const struct volcano_queue *parent,
                           const double *whole)
{
    const struct session *session = call->session;
    EACH_RESOURCE (resource, session) {
        double shared = whole[resource];
        EACH_QUEUE (queue, session)
            shared -= queue->parent == parent ? quota_of(call, queue)->guarantee[resource] : 0;
        EACH_QUEUE (queue, session) {
            struct queue_quota *quota = quota_of(call, queue);
            double capability = queue_capability(queue->spec, resource);
            if (queue->parent == parent)
                quota->limit[resource] = MIN(capability, MAX(shared, 0) + quota->guarantee[resource]);
        }
    }
}

/* The cluster's size does not limit the root.  But a root that states any capability may have nothing of the
 * resources that it leaves out. */
static void limit_root(const struct volcano_call *call, const struct volcano_queue *root)
{
    bool is_limited = false;
    EACH (amount, root->spec->capability)
        is_limited |= amount->value > 0 && amount->resource != RESOURCE_PODS;
    EACH_RESOURCE (resource, call->session)
        quota_of(call, root)->limit[resource] =
            is_limited ? (double)amount_of(root->spec->capability, resource) : INFINITY;
}

void quota_open(const struct volcano_call *call)
{
    const struct session *session = call->session;
    const struct queue_tree *tree = &session->volcano->tree;
    if (session->volcano->conf.nests_queues) {
        limit_root(call, &session->queues[tree->root]);
        EACH (id, tree->downwards)
            if (!tree->queues.at[*id].is_leaf)
                limit_children(call, &session->queues[*id], quota_of(call, &session->queues[*id])->limit);
    } else {
        limit_children(call, NULL, session->view->capacity);
    }
    EACH_QUEUE (queue, session)
        EACH_RESOURCE (resource, session)
            quota_of(call, queue)->committed[resource] = queue->inqueue[resource] - queue->elastic[resource];
}

double quota_share(const struct volcano_call *call, const struct volcano_queue *queue)
{
    const double *deserved = quota_of(call, queue)->deserved;
    double share = 0;
    EACH_RESOURCE (resource, call->session)
        if (is_above(resource, deserved[resource], 0))
            share = MAX(share, queue->allocated[resource] / deserved[resource]);
    return share;
}

void quota_publish(const struct volcano_call *call)
{
    const struct session *session = call->session;
    EACH_QUEUE (queue, session) {
        struct queue_quota *quota = quota_of(call, queue);
        quota->share = quota_share(call, queue);
        EACH_RESOURCE (resource, session)
            if (resource != RESOURCE_PODS && (queue->spec->is_leaf || queue->jobs))
                engine_entitle(session->engine, queue->spec->name, resource, quota->deserved[resource]);
    }
}

int quota_queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                      const struct volcano_queue *b)
{
    if (a->spec->priority != b->spec->priority)
        return COMPARE(b->spec->priority, a->spec->priority);
    double left = quota_share(call, a);
    double right = quota_share(call, b);
    return COMPARE(left, right);
}

bool quota_is_open(const struct volcano_queue *queue, struct overrun *overrun)
{
    if (queue->closed)
        *overrun = (struct overrun){ .queue = queue->closed, .resource = NONE };
    return !queue->closed;
}

/* As in Volcano, a permitted job counts against its queue even if a later plugin rejects the job. */
enum vote quota_enqueueable(const struct volcano_call *call, const struct job_info *job,
                            struct overrun *overrun)
{
    if (!quota_is_open(job->queue, overrun))
        return VOTE_REJECT;
    for (const struct volcano_queue *queue = job->queue; queue; queue = queue->parent) {
        const struct queue_quota *quota = quota_of(call, queue);
        EACH_RESOURCE (resource, call->session) {
            double taken = queue->allocated[resource] + quota->committed[resource];
            if (exceeds(resource, taken, job->min_resources[resource], quota->limit[resource])) {
                *overrun = (struct overrun){ queue, resource, quota->limit[resource], taken };
                return VOTE_REJECT;
            }
        }
    }
    for (const struct volcano_queue *queue = job->queue; queue; queue = queue->parent)
        EACH_RESOURCE (resource, call->session)
            quota_of(call, queue)->committed[resource] += job->ungated_min_resources[resource];
    return VOTE_PERMIT;
}

bool quota_has_room(const struct session *session, const struct volcano_queue *queue, const double *bound,
                    uint32_t task, struct overrun *overrun)
{
    EACH (need, task_needs(session, task)) {
        uint32_t resource = need->resource;
        if (!exceeds(resource, queue->allocated[resource], (double)need->value, bound[resource]))
            continue;
        *overrun = (struct overrun){ queue, resource, bound[resource], queue->allocated[resource] };
        return false;
    }
    return true;
}

bool quota_has_room_for(const struct session *session, const struct volcano_queue *queue, const double *bound,
                        const double *wanted)
{
    EACH_RESOURCE (resource, session)
        if (exceeds(resource, queue->allocated[resource], wanted[resource], bound[resource]))
            return false;
    return true;
}

void quota_reclaim(const struct volcano_call *call, quota_surplus *surplus, uint32_t task,
                   const index_vec *candidates, index_vec *victims)
{
    const struct session *session = call->session;
    EACH (candidate, *candidates)
        for (const struct volcano_queue *queue = job_of(session, *candidate)->queue; queue;
             queue = queue->parent)
            memcpy(quota_of(call, queue)->held, queue->allocated, session->resources * sizeof(double));
    EACH (candidate, *candidates) {
        if (!surplus(call, task, *candidate))
            continue;
        vec_push(*victims, *candidate);
        for (const struct volcano_queue *queue = job_of(session, *candidate)->queue; queue;
             queue = queue->parent)
            add_needs(quota_of(call, queue)->held, task_needs(session, *candidate), -1);
    }
}
