#include "analysis/compare/comparison_runs.h"

#include <math.h>

#define HISTORY SIZE_MAX /* the owner of the run of `recorded`, which shows the model's error */

struct run_collector {
    const struct comparison_runs *comparison_runs;
    struct database *database;
    struct comparison *comparison;
    bool history_leaves_work;
};

/* Seed by seed, so that the runs which are read again lie at the start of the file. */
struct run_batch comparison_batch(const struct comparison_runs *comparison_runs, int64_t first, int64_t last,
                                  usec until)
{
    struct run_batch batch = { .threads = comparison_runs->threads, .progress = comparison_runs->progress };
    for (int64_t seed = first; seed <= last; seed++) {
        EACH (compared_policy, comparison_runs->policies) {
            struct batch_run batch_run = { compared_policy->heading.name, compared_policy->policy,
                                           compared_policy->trace, comparison_runs->replay,
                                           (size_t)(compared_policy - comparison_runs->policies.at) };
            batch_run.options.seed = (uint64_t)seed;
            batch_run.options.until = until;
            if (seed == 1 || !compared_policy->policy->recorded)
                vec_push(batch, batch_run);
        }
    }
    return batch;
}

static double mean_wait(const struct metrics *metrics)
{
    const struct metric *mean = metrics_find(metrics, "wait.mean");
    return mean ? mean->value : NAN;
}

static int keep_run(void *context, const struct batch_run *batch_run, const struct run *run,
                    const struct metrics *metrics)
{
    struct run_collector *collector = context;
    if (batch_run->owner == HISTORY) {
        collector->comparison->history = mean_wait(metrics);
        collector->history_leaves_work = run_leaves_work(run);
        return 0;
    }
    int64_t run_id = results_store(
        collector->database, run, metrics, &collector->comparison_runs->policies.at[batch_run->owner].heading,
        collector->comparison_runs->first_seed_in_full && run->seed > 1, &(struct progress){ 0 });
    vec_push(collector->comparison->contenders.at[batch_run->owner].runs, run_id);
    return run_id ? 0 : -1;
}

static int keep_replayed(void *context, const struct batch_run *batch_run, const struct run *run,
                         const struct metrics *metrics)
{
    const struct run_collector *collector = context;
    (void)run;
    collector->comparison->contenders.at[batch_run->owner].replayed = mean_wait(metrics);
    return 0;
}

/* Whether some policy is simulated, on a trace that shows a real scheduler binding pods before
 * the horizon. */
static bool has_history(const struct comparison_runs *comparison_runs, usec horizon)
{
    const struct trace *trace = comparison_runs->policies.at[0].trace;
    bool modelled = false;
    if (trace->demand.what_ifs.len)
        return false; /* it is no longer the trace that was recorded */
    EACH (compared_policy, comparison_runs->policies)
        modelled |= !compared_policy->policy->recorded;
    EACH (pod, trace->history.pods)
        if (modelled && !pod->already_on_node && pod->bound <= horizon && trace_records_pods(trace))
            return true;
    return false;
}

static int run_to_horizon(struct run_collector *collector, usec horizon)
{
    const struct comparison_runs *comparison_runs = collector->comparison_runs;
    const struct trace *trace = comparison_runs->policies.at[0].trace;
    struct policy recorded_policy = *comparison_runs->policies.at[0].policy;
    struct run_batch batch = comparison_batch(comparison_runs, 1, comparison_runs->seeds, horizon);
    recorded_policy.recorded = true;
    if (has_history(comparison_runs, horizon))
        vec_push(batch,
                 (struct batch_run){
                     "recorded", &recorded_policy, trace, { .until = MIN(horizon, trace->end) }, HISTORY });
    int status = run_batch_execute(&batch, keep_run, collector, collector->database->err);
    vec_release(batch);
    if (status || !collector->history_leaves_work || horizon <= trace->end)
        return status;
    /* The log's end cuts its waits short, so the replays that are compared with it must end there too. */
    batch = comparison_batch(comparison_runs, 1, 1, trace->end);
    status = run_batch_execute(&batch, keep_replayed, collector, collector->database->err);
    vec_release(batch);
    return status;
}

int comparison_runs_make(const struct comparison_runs *comparison_runs, struct database *database,
                         struct comparison *comparison)
{
    struct run_collector collector = { comparison_runs, database, comparison, false };
    usec horizon = comparison_runs->replay.until;
    EACH (compared_policy, comparison_runs->policies)
        vec_push(comparison->contenders,
                 (struct contender){ .name = compared_policy->heading.name, .replayed = NAN });
    struct run_batch horizon_runs = comparison_batch(comparison_runs, 1, comparison_runs->seeds, NEVER);
    int status = comparison_needs_horizon(comparison_runs)
                     ? run_batch_find_horizon(&horizon_runs, &horizon, database->err)
                     : 0;
    vec_release(horizon_runs);
    return status ? -1 : run_to_horizon(&collector, horizon);
}
