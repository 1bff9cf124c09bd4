#include "analysis/compare/heats.h"

#include <math.h>

#define HISTORY SIZE_MAX /* the owner of the trial that reads the recording, to hold the model against */

struct running {
    const struct heats *heats;
    struct database *database;
    struct contest *contest;
    bool history_leaves_work;
};

/* Seed by seed, so that the runs which are read again lie at the start of the file. */
static struct trials trials_of(const struct heats *heats, int64_t seeds, usec until)
{
    struct trials trials = { .threads = heats->threads, .progress = heats->progress };
    for (int64_t seed = 1; seed <= seeds; seed++) {
        EACH (entrant, heats->entrants) {
            struct trial trial = { entrant->heading.name, entrant->policy, entrant->trace, heats->replay,
                                   (size_t)(entrant - heats->entrants.at) };
            trial.options.seed = (uint64_t)seed;
            trial.options.until = until;
            if (seed == 1 || !entrant->policy->recorded)
                vec_push(trials, trial);
        }
    }
    return trials;
}

static double mean_wait(const struct metrics *metrics)
{
    const struct metric *mean = metrics_find(metrics, "wait.mean");
    return mean ? mean->value : NAN;
}

static int keep_run(void *context, const struct trial *trial, const struct run *run,
                    const struct metrics *metrics)
{
    struct running *running = context;
    if (trial->owner == HISTORY) {
        running->contest->history = mean_wait(metrics);
        running->history_leaves_work = run_leaves_work(run);
        return 0;
    }
    int64_t run_id =
        results_store(running->database, run, metrics, &running->heats->entrants.at[trial->owner].heading,
                      running->heats->first_seed_in_full && run->seed > 1, &(struct progress){ 0 });
    vec_push(running->contest->contenders.at[trial->owner].runs, run_id);
    return run_id ? 0 : -1;
}

static int keep_replayed(void *context, const struct trial *trial, const struct run *run,
                         const struct metrics *metrics)
{
    const struct running *running = context;
    (void)run;
    running->contest->contenders.at[trial->owner].replayed = mean_wait(metrics);
    return 0;
}

/* Whether a model is run, on a trace in which a real scheduler is seen to bind pods before the horizon. */
static bool has_history(const struct heats *heats, usec horizon)
{
    const struct trace *trace = heats->entrants.at[0].trace;
    bool modelled = false;
    if (trace->demand.what_ifs.len)
        return false; /* it is no longer the trace that was recorded */
    EACH (entrant, heats->entrants)
        modelled |= !entrant->policy->recorded;
    EACH (pod, trace->history.pods)
        if (modelled && !pod->in_place && pod->bound <= horizon && trace_records_pods(trace))
            return true;
    return false;
}

static int run_to_horizon(struct running *running, usec horizon)
{
    const struct heats *heats = running->heats;
    const struct trace *trace = heats->entrants.at[0].trace;
    struct policy past = *heats->entrants.at[0].policy;
    struct trials trials = trials_of(heats, heats->seeds, horizon);
    past.recorded = true;
    if (has_history(heats, horizon))
        vec_push(trials,
                 (struct trial){ "recorded", &past, trace, { .until = MIN(horizon, trace->end) }, HISTORY });
    int status = trials_run(&trials, keep_run, running, running->database->err);
    vec_release(trials);
    if (status || !running->history_leaves_work || horizon <= trace->end)
        return status;
    /* The log's end cuts its waits short, so the replays that are held against it must end there too. */
    trials = trials_of(heats, 1, trace->end);
    status = trials_run(&trials, keep_replayed, running, running->database->err);
    vec_release(trials);
    return status;
}

int heats_run(const struct heats *heats, struct database *database, struct contest *contest)
{
    struct running running = { heats, database, contest, false };
    usec horizon = heats->replay.until;
    EACH (entrant, heats->entrants)
        vec_push(contest->contenders, (struct contender){ .name = entrant->heading.name, .replayed = NAN });
    struct trials scouts = trials_of(heats, heats->seeds, NEVER);
    /* An inflated run ends with its last pod, whatever the policy. */
    bool needs_horizon = horizon == NEVER && !(heats->entrants.at[0].trace->demand.inflation > 0);
    int status = needs_horizon ? trials_find_horizon(&scouts, &horizon, database->err) : 0;
    vec_release(scouts);
    return status ? -1 : run_to_horizon(&running, horizon);
}
