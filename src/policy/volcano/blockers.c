#include "policy/volcano/blockers.h"

#include "run/gated_fields.h"

static void measure_node(struct session *session, const struct object *node)
{
    EACH (amount, node->node->allocatable)
        session->largest_node[amount->resource] =
            MAX(session->largest_node[amount->resource], (double)amount->value);
}

struct amount oversized_need(struct session *session, amounts needs)
{
    const struct cluster *view = session->view;
    if (session->sized_at != view->nodes_revision + 1) {
        session->sized_at = view->nodes_revision + 1;
        memset(session->largest_node, 0, session->resources * sizeof(double));
        for (uint32_t node = 0; node < view->node_slots; node++)
            if (view->nodes[node])
                measure_node(session, view->nodes[node]);
        EACH (model, session->run->addable_nodes)
            measure_node(session, *model);
    }
    EACH (need, needs)
        if ((double)need->value > session->largest_node[need->resource] && need->resource != RESOURCE_PODS &&
            (view->node_count || session->run->addable_nodes.len))
            return *need;
    return (struct amount){ 0 };
}

struct amount oversized_member(struct session *session, struct job_info *job)
{
    if (job->sized_at == session->view->nodes_revision + 1)
        return job->oversized;
    job->sized_at = session->view->nodes_revision + 1;
    job->oversized = (struct amount){ 0 };
    EACH (part, job->gang->parts)
        if (part->shape && !job->oversized.value && job->gang->size - part->count < job->minimum)
            job->oversized = oversized_need(
                session, shape_in_release(&session->run->settings, part->shape)->spec->requests->needs);
    return job->oversized;
}

/* The job has been tried, and is not about to start. */
static bool is_stalled(const struct job_info *job)
{
    enum cause cause = job->reported.cause;
    return job->phase == GROUP_INQUEUE && cause != CAUSES && cause != CAUSE_SESSION && cause != CAUSE_VICTIMS;
}

static void add_stalled(const struct session *session, struct stalled_amount *sums,
                        const struct job_info *job)
{
    EACH_RESOURCE (resource, session) {
        const struct job_info *largest = sums[resource].largest;
        sums[resource].amount += job->inqueue[resource];
        if (!largest || job->inqueue[resource] > largest->inqueue[resource] ||
            (job->inqueue[resource] == largest->inqueue[resource] && job->id < largest->id))
            sums[resource].largest = job;
    }
}

static void sum_stalled(struct session *session)
{
    session->stalled_in = session->number;
    memset(session->stalled, 0, session->resources * sizeof *session->stalled);
    EACH_QUEUE (queue, session)
        memset(queue->stalled, 0, session->resources * sizeof *queue->stalled);
    EACH_QUEUE (queue, session) {
        EACH (id, queue->awaiting_nodes) {
            if (!is_stalled(session->jobs[*id]))
                continue;
            add_stalled(session, session->stalled, session->jobs[*id]);
            for (struct volcano_queue *above = queue; above; above = above->parent)
                add_stalled(session, above->stalled, session->jobs[*id]);
        }
    }
    EACH_RESOURCE (resource, session) {
        double spare = session->view->capacity[resource] - session->view->usage[resource];
        EACH_QUEUE (queue, session)
            spare -= queue->parent ? 0 : queue->inqueue[resource];
        session->unclaimed[resource] = spare + session->stalled[resource].amount;
    }
}

static bool would_find_room(const struct session *session, const struct job_info *job)
{
    EACH_RESOURCE (resource, session) {
        double needed = job->min_resources[resource];
        if (needed > 0 &&
            (needed > session->unclaimed[resource] ||
             needed + job->queue->allocated[resource] > queue_capability(job->queue->spec, resource)))
            return false;
    }
    return true;
}

const struct job_info *stalled_blocker(struct session *session, const struct job_info *job,
                                       const struct overrun *overrun)
{
    if (session->stalled_in != session->number)
        sum_stalled(session);
    const struct stalled_amount *stalled =
        &(overrun->queue ? overrun->queue->stalled : session->stalled)[overrun->resource];
    double needed = job->min_resources[overrun->resource];
    if (needed > session->unclaimed[overrun->resource] ||
        overrun->taken - stalled->amount + needed > overrun->limit || !would_find_room(session, job))
        return NULL;
    EACH_RESOURCE (resource, session) {
        session->unclaimed[resource] -= job->min_resources[resource];
        session->stalled[resource].amount -= job->min_resources[resource];
        for (struct volcano_queue *above = job->queue; above; above = above->parent)
            above->stalled[resource].amount -= job->min_resources[resource];
    }
    return stalled->largest;
}
