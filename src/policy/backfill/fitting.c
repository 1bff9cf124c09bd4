/* fitting.c - whether a gang would fit, either now or after some running pods have ended */
#include "policy/backfill/job_queue.h"
#include "policy/common/gang_fit_error.h"

static void put(struct job_queue *queue, uint32_t pod, uint32_t node)
{
    cluster_apply(queue->view, &(struct change){ .type = node == NONE ? CHANGE_POD_UNBOUND : CHANGE_POD_BOUND,
                                                 .id = pod,
                                                 .node = node,
                                                 .gpu = queue->run->pods.at[pod].gpu });
}

bool batch_is_within(const struct job_queue *queue, uint32_t gang, const double *spare)
{
    const struct cluster *view = queue->view;
    const uint32_t *pods = queue->queued_gangs[gang].pods.at;
    amounts common = queue->queued_gangs[gang].needs;
    amounts first = common.len ? common : view->pods.at[pods[0]].shape->spec->requests->needs;
    size_t count = job_queue_batch(queue, gang);
    bool alike = common.len || queue->run->trace->demand.gangs.at[gang].parts.len == 1;
    EACH (need, first) {
        double wanted = (double)need->value * (alike ? (double)count : 1);
        for (size_t i = 1; i < count && !alike; i++)
            wanted += (double)amount_of(view->pods.at[pods[i]].shape->spec->requests->needs, need->resource);
        if (wanted >
            (spare ? spare[need->resource] : view->capacity[need->resource] - view->usage[need->resource]))
            return false;
    }
    return true;
}

static uint32_t best_outside(const struct decision *decision, const bool *avoided)
{
    size_t best = decision->feasible_count;
    if (!avoided || !avoided[decision->node] || !decision->totals)
        return decision->node;
    for (size_t i = 0; i < decision->feasible_count; i++)
        if (!avoided[decision->feasible[i]] &&
            (best == decision->feasible_count || decision->totals[i] > decision->totals[best]))
            best = i;
    return best < decision->feasible_count ? decision->feasible[best] : decision->node;
}

void batch_withdraw(struct job_queue *queue, placements *chosen)
{
    for (; chosen->len; chosen->len--)
        put(queue, vec_last(*chosen).pod, NONE);
}

bool batch_place(struct job_queue *queue, uint32_t gang, const bool *avoided, placements *chosen,
                 struct reason *why, struct text *message)
{
    const struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    chosen->len = 0;
    for (size_t count = job_queue_batch(queue, gang); chosen->len < count;) {
        uint32_t pod = queued_gang->pods.at[chosen->len];
        const struct shape *shape = queue->view->pods.at[pod].shape;
        struct decision decision;
        decide(queue->framework,
               &(struct question){ .pod = pod,
                                   .profile = job_queue_profile(queue, shape),
                                   .sample_percent = 100,
                                   .seed = queue->run->seed },
               false, &decision);
        if (decision.node == NONE) {
            if (why)
                *why = gang_fit_error_reason(
                    queue->view,
                    &(struct gang_fit_error){ shape, framework_cause(queue->framework, decision.refusal),
                                              queued_gang->placed + (int32_t)chosen->len,
                                              queued_gang->placed + (int32_t)count },
                    message);
            batch_withdraw(queue, chosen);
            return false;
        }
        vec_push(*chosen, (struct placement){ pod, best_outside(&decision, avoided), decision.runner_up });
        cluster_assign_gpu(queue->view, pod, vec_last(*chosen).node == decision.node ? decision.gpu : 0);
        put(queue, pod, vec_last(*chosen).node);
    }
    return true;
}

static void keep_reservation(struct job_queue *queue, uint32_t head, usec shadow, const placements *chosen)
{
    const struct cluster *view = queue->view;
    queue->reservation.shadow = shadow;
    reservation_count_room(queue, head);
    queue->reservation.wanted.len = 0;
    vec_extend(queue->reservation.wanted, view->node_slots);
    EACH (each, *chosen)
        queue->reservation.wanted.at[each->node] = true;
    for (size_t resource = 0; resource < view->catalog->resources.len; resource++)
        queue->reservation.extra[resource] = view->capacity[resource] - view->usage[resource];
}

bool batch_reserve(struct job_queue *queue, uint32_t gang, usec earliest, usec latest)
{
    const struct expected_end *expected_ends = queue->expected_ends.at;
    placements chosen = { 0 };
    size_t ended = 0;
    bool fits = false;
    while (!fits && ended < queue->expected_ends.len && expected_ends[ended].ends <= latest) {
        usec shadow = MAX(earliest, expected_ends[ended].ends);
        for (; ended < queue->expected_ends.len && expected_ends[ended].ends <= shadow; ended++)
            put(queue, expected_ends[ended].pod, NONE);
        fits = batch_is_within(queue, gang, NULL) && !batch_exceeds_room(queue, gang, NULL) &&
               batch_place(queue, gang, NULL, &chosen, NULL, NULL);
        if (fits)
            keep_reservation(queue, gang, shadow, &chosen);
    }
    batch_withdraw(queue, &chosen);
    while (ended-- > 0)
        put(queue, expected_ends[ended].pod, expected_ends[ended].node);
    vec_release(chosen);
    return fits;
}
