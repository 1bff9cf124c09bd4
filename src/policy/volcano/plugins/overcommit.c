/* overcommit.c - enqueue jobs only up to the cluster's capacity times overcommit-factor */
#include "policy/volcano/plugins/quota.h"

static const double default_factor = 1.2;

static const void *configure(struct arguments *arguments)
{
    double factor = argument_number(arguments, "overcommit-factor", default_factor);
    if (factor < 1) {
        notes_add(arguments->notes, NOTE_WARNING, 1, "",
                  "overcommit factors are below 1, so Volcano and podsim use 1.2 instead; set "
                  "overcommit-factor to 1 or more");
        factor = default_factor;
    }
    return arena_copy(&arguments->decoder->catalog->arena, &factor, sizeof factor);
}

/* The state is an amount for each resource: what pods use, plus what enqueued jobs are going to use. */
static void *start(const struct volcano_call *call)
{
    return session_amounts(call->session);
}

static void open_session(const struct volcano_call *call)
{
    double *taken = call->state;
    memcpy(taken, call->session->view->usage, call->session->resources * sizeof *taken);
    EACH_QUEUE (queue, call->session)
        if (queue->jobs)
            EACH_RESOURCE (resource, call->session)
                taken[resource] += queue->claimed[resource];
}

static enum vote enqueueable(const struct volcano_call *call, const struct job_info *job,
                             struct overrun *overrun)
{
    const double *taken = call->state;
    EACH_RESOURCE (resource, call->session) {
        double limit = call->session->view->capacity[resource] * *(const double *)call->args;
        if (exceeds(resource, taken[resource], job->min_resources[resource], limit)) {
            *overrun = (struct overrun){ NULL, resource, limit, taken[resource] };
            return VOTE_REJECT;
        }
    }
    return VOTE_PERMIT;
}

static void enqueued(const struct volcano_call *call, const struct job_info *job)
{
    double *taken = call->state;
    EACH_RESOURCE (resource, call->session)
        taken[resource] += job->ungated_min_resources[resource];
}

const struct volcano_plugin volcano_overcommit = {
    .name = "overcommit",
    .configure = configure,
    .start = start,
    .open = open_session,
    .enqueueable = enqueueable,
    .enqueued = enqueued,
};
