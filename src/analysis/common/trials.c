#include "analysis/common/trials.h"

#include "base/parallel.h"

struct result {
    struct run *run;
    struct metrics metrics;
    struct error *failure;
};

struct batch {
    const struct trials *trials;
    const char *activity;
    bool measures; /* the keeper wants metrics */
    trial_keeper *keep;
    void *context;
    struct error *err;
    struct result *results;
};

static void make(void *context, size_t index)
{
    const struct batch *batch = context;
    const struct trial *trial = &batch->trials->at[index];
    struct result *result = &batch->results[index];
    result->failure = NEW(struct error, 1);
    result->run = policy_run(trial->policy, trial->trace, &trial->options, result->failure);
    if (result->run && batch->measures)
        result->metrics = metrics_of(result->run);
}

static void result_release(struct result *result)
{
    metrics_release(&result->metrics);
    run_destroy(result->run);
    free(result->failure);
    *result = (struct result){ 0 };
}

static bool take(void *context, size_t index)
{
    const struct batch *batch = context;
    const struct trial *trial = &batch->trials->at[index];
    struct result *result = &batch->results[index];
    int status = result->run ? batch->keep(batch->context, trial, result->run, &result->metrics)
                             : error_set(batch->err, "%s: %s", trial->name, result->failure->message);
    result_release(result);
    progress_report(&batch->trials->progress, batch->activity,
                    (double)(index + 1) / (double)batch->trials->len);
    return status == 0;
}

static int run_batch(struct batch batch)
{
    batch.results = NEW(struct result, batch.trials->len);
    bool whole =
        parallel_run(&(struct parallel_work){ batch.trials->len, &batch, make, take }, batch.trials->threads);
    for (size_t i = 0; i < batch.trials->len; i++)
        result_release(&batch.results[i]);
    free(batch.results);
    return whole ? 0 : -1;
}

int trials_run(const struct trials *trials, trial_keeper *keep, void *context, struct error *err)
{
    return run_batch((struct batch){ trials, "replaying", true, keep, context, err, NULL });
}

bool run_leaves_work(const struct run *run)
{
    EACH (job, run->jobs)
        if (job->finished == NEVER)
            return true;
    EACH (pod, run->pods)
        if (pod->outcome == OUTCOME_PENDING)
            return true;
    return false;
}

struct bounds {
    usec latest, known_to;
};

static int note_end(void *context, const struct trial *trial, const struct run *run,
                    const struct metrics *metrics)
{
    struct bounds *bounds = context;
    (void)trial;
    (void)metrics;
    bounds->latest = MAX(bounds->latest, run->end);
    if (run->recorded && run_leaves_work(run))
        bounds->known_to = MIN(bounds->known_to, run->end);
    return 0;
}

int trials_find_horizon(const struct trials *trials, usec *horizon, struct error *err)
{
    struct bounds bounds = { 0, NEVER };
    int status = run_batch((struct batch){ trials, "scouting", false, note_end, &bounds, err, NULL });
    *horizon = MIN(bounds.latest, bounds.known_to);
    return status;
}
