/* drf.c - dominant resource fairness
 *
 * The job with the smallest dominant share goes first, and may preempt jobs with larger shares. */
#include "policy/volcano/plugins/drf.h"

static const double share_tolerance = 1e-6;

struct state {
    double *held;          /* scratch */
    struct drf_tree *tree; /* NULL without enableHierarchy */
};

double dominant_share(const struct session *session, const double *held)
{
    double share = 0;
    EACH_RESOURCE (resource, session)
        if (held[resource] > 0 && session->view->capacity[resource] > 0)
            share = MAX(share, held[resource] / session->view->capacity[resource]);
    return share;
}

static void *start(const struct volcano_call *call)
{
    struct state *state = ARENA_NEW(&call->session->arena, struct state, 1);
    state->held = session_amounts(call->session);
    state->tree = call->hierarchical ? drf_tree_create(call->session) : NULL;
    return state;
}

static double share_of_job(const struct session *session, const struct job_info *job)
{
    return count_holding(&job->counts) + job->counts.in[TASK_PIPELINED]
               ? dominant_share(session, job->allocated)
               : 0;
}

static int job_order(const struct volcano_call *call, const struct job_info *a, const struct job_info *b)
{
    double left = share_of_job(call->session, a);
    double right = share_of_job(call->session, b);
    return COMPARE(left, right);
}

/* The share that the job of the last task in `tasks` would have after a change.  The change adds (`sign` 1)
 * or removes (`sign` -1) those of `tasks` that belong to that job. */
static double share_after(const struct volcano_call *call, const uint32_t *tasks, size_t count, int sign)
{
    const struct session *session = call->session;
    const struct job_info *job = job_of(session, tasks[count - 1]);
    double *held =
        memcpy(((struct state *)call->state)->held, job->allocated, session->resources * sizeof *held);
    for (size_t i = 0; i < count; i++)
        if (job_of(session, tasks[i]) == job)
            EACH (need, task_needs(session, tasks[i]))
                held[need->resource] += (double)(sign * need->value);
    return dominant_share(session, held);
}

static void preemptable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    double own = share_after(call, &task, 1, 1);
    for (size_t i = 0; i < candidates->len; i++)
        if (own <= share_after(call, candidates->at, i + 1, -1) + share_tolerance)
            vec_push(*victims, candidates->at[i]);
}

static int queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                       const struct volcano_queue *b)
{
    return drf_tree_order(((struct state *)call->state)->tree, a, b, NONE, NONE);
}

static void reclaimable(const struct volcano_call *call, uint32_t task, const index_vec *candidates,
                        index_vec *victims)
{
    const struct session *session = call->session;
    EACH (candidate, *candidates)
        if (drf_tree_order(((struct state *)call->state)->tree, job_of(session, task)->queue,
                           job_of(session, *candidate)->queue, task, *candidate) < 0)
            vec_push(*victims, *candidate);
}

const struct volcano_plugin volcano_drf = {
    .name = "drf",
    .start = start,
    .job_order = job_order,
    .queue_order = queue_order,
    .preemptable = preemptable,
    .reclaimable = reclaimable,
    .needs_hierarchy = BIT(ASK_QUEUE_ORDER) | BIT(ASK_RECLAIMABLE),
};
