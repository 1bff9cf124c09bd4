#include "analysis/common/run_batch.h"

#include "base/parallel.h"

struct result {
    struct run *run;
    struct metrics metrics;
    struct error *failure;
};

struct execution {
    const struct run_batch *batch;
    const char *activity;
    bool measures; /* compute each run's metrics for `keep` */
    batch_run_keeper *keep;
    void *context;
    struct error *err;
    struct result *results;
};

static void make(void *context, size_t index)
{
    const struct execution *execution = context;
    const struct batch_run *batch_run = &execution->batch->at[index];
    struct result *result = &execution->results[index];
    result->failure = NEW(struct error, 1);
    result->run = policy_run(batch_run->policy, batch_run->trace, &batch_run->options, result->failure);
    if (result->run && execution->measures)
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
    const struct execution *execution = context;
    const struct batch_run *batch_run = &execution->batch->at[index];
    struct result *result = &execution->results[index];
    int status = result->run ? execution->keep(execution->context, batch_run, result->run, &result->metrics)
                             : error_set(execution->err, "%s: %s", batch_run->name, result->failure->message);
    result_release(result);
    progress_report(&execution->batch->progress, execution->activity,
                    (double)(index + 1) / (double)execution->batch->len);
    return status == 0;
}

static int execute(struct execution execution)
{
    execution.results = NEW(struct result, execution.batch->len);
    bool whole = parallel_run(&(struct parallel_work){ execution.batch->len, &execution, make, take },
                              execution.batch->threads);
    for (size_t i = 0; i < execution.batch->len; i++)
        result_release(&execution.results[i]);
    free(execution.results);
    return whole ? 0 : -1;
}

int run_batch_execute(const struct run_batch *batch, batch_run_keeper *keep, void *context, struct error *err)
{
    return execute((struct execution){ batch, "replaying", true, keep, context, err, NULL });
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

void run_ends_add(struct run_ends *ends, const struct run *run)
{
    ends->latest = MAX(ends->latest, run->end);
    if (run->recorded && run_leaves_work(run))
        ends->known_to = MIN(ends->known_to, run->end);
}

static int note_end(void *context, const struct batch_run *batch_run, const struct run *run,
                    const struct metrics *metrics)
{
    (void)batch_run;
    (void)metrics;
    run_ends_add(context, run);
    return 0;
}

int run_batch_find_horizon(const struct run_batch *batch, usec *horizon, struct error *err)
{
    struct run_ends ends = { 0, NEVER };
    int status = execute((struct execution){ batch, "finding the end", false, note_end, &ends, err, NULL });
    *horizon = run_ends_horizon(&ends);
    return status;
}
