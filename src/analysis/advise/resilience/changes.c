#include "analysis/advise/resilience/changes.h"

#include "analysis/advise/patches.h"
#include "analysis/fit/outcomes.h"

/* The spec is the user's own for the first load of a trace, which is the time to prepare it.  The trial's own
 * trace is prepared earlier, as its items point into its steps. */
static struct policy *load_policy(void *context, struct trace *trace, const char *spec)
{
    const struct change_trial *trial = context;
    const struct advice_request *request = trial->request;
    if (trace != trial->replay.trace && same(spec, request->policy_name) &&
        request->prepare_trace(request->context, trace))
        return NULL;
    return request->load_policy(request->context, trace, spec);
}

int change_trial_run(struct change_trial *trial, struct adviser *adviser, const char *patch,
                     const json_t *change)
{
    const struct advice_request *request = adviser->request;
    trial->request = request;
    trial->setup = (struct replay_setup){ .load_policy = load_policy,
                                          .context = trial,
                                          .policy = request->policy_name,
                                          .seed = request->seed,
                                          .err = request->err };
    trial->input = trace_with_change(request->trace, patch, patches_text(adviser->findings, change),
                                     request->ignored, request->err);
    adviser->findings->replays++;
    if (!trial->input || starting_point_find(&trial->start, &trial->setup, trial->input, NEVER) ||
        change_replay_build(&trial->replay, &trial->setup, trial->start.source, &trial->start.writes,
                            end_of_cron_jobs(&trial->start)) ||
        request->prepare_trace(request->context, trial->replay.trace))
        return -1;
    trial->items = items_of_change(&trial->replay);
    if (change_replay_run(&trial->replay, &trial->setup, NEVER))
        return -1;
    items_judge(&trial->items, &trial->replay);
    return 0;
}

void change_trial_release(struct change_trial *trial)
{
    items_release(&trial->items);
    change_replay_release(&trial->replay);
    starting_point_release(&trial->start);
    trace_destroy(trial->input);
    *trial = (struct change_trial){ 0 };
}

const char *obstacle_clause(const struct adviser *adviser, const struct obstacle *obstacle)
{
    if (!obstacle)
        return "a new pod does not become ready while the old ones run";
    struct text clause = { 0 };
    const char *detail = obstacle->reason.detail;
    adviser->request->describe_cause(cause_name(obstacle->reason.cause), detail ? detail : "", &clause);
    return findings_keep(adviser->findings, &clause);
}
