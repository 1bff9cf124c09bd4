/* sla.c - order jobs by their deadlines, and let an overdue job be enqueued and keep the room that it finds
 *
 * A rejection by another plugin in the same tier outweighs this plugin's permit.  So the permit has an effect
 * only if sla is in a tier above gang and the quota plugins. */
#include "policy/volcano/session.h"

static const void *configure(struct arguments *arguments)
{
    const char *text = argument_text(arguments, "sla-waiting-time");
    struct error ignored;
    usec wait = 0;
    if (*text && duration_parse(text, &wait, &ignored))
        notes_add(arguments->notes, NOTE_WARNING, 1, text,
                  "values of sla-waiting-time are not durations such as 10m, so Volcano and podsim ignore "
                  "them; write a number and a unit");
    wait = wait > 0 ? wait : NEVER;
    return arena_copy(&arguments->decoder->catalog->arena, &wait, sizeof wait);
}

/* The deadline counts from the job's creationTimestamp, which is in whole seconds. */
static usec deadline(const struct volcano_call *call, const struct job_info *job)
{
    usec wait = job->gang->sla != NEVER ? job->gang->sla : *(const usec *)call->args;
    usec origin = call->session->run->trace->origin;
    return wait == NEVER ? NEVER : round_down(origin + job->gang->submitted, SECOND) - origin + wait;
}

static int job_order(const struct volcano_call *call, const struct job_info *a, const struct job_info *b)
{
    return COMPARE(deadline(call, a), deadline(call, b));
}

static enum vote permit_overdue(const struct volcano_call *call, const struct job_info *job)
{
    return call->session->now >= deadline(call, job) ? VOTE_PERMIT : VOTE_ABSTAIN;
}

static enum vote enqueueable(const struct volcano_call *call, const struct job_info *job,
                             struct overrun *overrun)
{
    (void)overrun;
    return permit_overdue(call, job);
}

static usec next_deadline(const struct volcano_call *call, const struct job_info *job)
{
    return permit_overdue(call, job) == VOTE_PERMIT ? NEVER : deadline(call, job);
}

const struct volcano_plugin volcano_sla = {
    .name = "sla",
    .configure = configure,
    .job_order = job_order,
    .pipelined = permit_overdue,
    .enqueueable = enqueueable,
    .next_deadline = next_deadline,
};
