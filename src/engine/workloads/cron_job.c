/* cron_job.c - the CronJob controller: which of a CronJob's Jobs are created, and when
 *
 * The demand has a workload for every Job that a CronJob may create: see struct cron_run. */
#include "engine/workloads/batch_controllers.h"
#include "engine/workloads/controllers.h"

/* The Job controller takes this long to report a Job's end. */
#define REPORT_DELAY SECOND

struct cron_job {
    index_vec jobs;            /* those that were created, less some that have finished */
    const struct step *missed; /* the latest step of the last Job that was due, while Forbid holds it back */
};

struct cron_jobs {
    VEC(struct cron_job) list;
    struct map indices;
    struct map created; /* by workload: when it was created, plus 1; or -1 if it is due and was not */
};

static struct cron_job *cron_job_of(const struct workload_state *job)
{
    struct engine *engine = job->engine;
    uint64_t key = job->workload->cron_run.cron_job;
    struct cron_jobs *all = engine->cron_jobs =
        engine->cron_jobs ? engine->cron_jobs : NEW(struct cron_jobs, 1);
    if (map_index(&all->indices, key) == NONE) {
        map_set_index(&all->indices, key, all->list.len);
        vec_push(all->list, (struct cron_job){ 0 });
    }
    return vec_address(all->list, map_index(&all->indices, key));
}

/* A Job is finished only once its last pod has gone. */
static bool has_active_job(const struct engine *engine, struct cron_job *cron_job)
{
    size_t kept = 0;
    EACH (id, cron_job->jobs) {
        const struct workload_state *job = controllers_workload(engine, *id);
        if (!job->deleted && (job->pods.len || controllers_may_make_pods(engine, *id)))
            cron_job->jobs.at[kept++] = *id;
    }
    cron_job->jobs.len = kept;
    return kept > 0;
}

static void count_as_created(struct cron_job *cron_job, const struct workload_state *job)
{
    map_set(&job->engine->cron_jobs->created, job->id, job->engine->now + 1);
    vec_push(cron_job->jobs, job->id);
}

static void skip_missed(struct engine *engine, struct cron_job *cron_job)
{
    if (!cron_job->missed)
        return;
    const struct workload *job = &engine->trace->demand.workloads.at[cron_job->missed->subject];
    notes_add(&engine->run->notes, NOTE_WARNING, 1,
              catalog_full_name(engine->run->catalog, job->namespace, job->name).text,
              "Jobs were never created, because their CronJob has concurrencyPolicy: Forbid and its previous "
              "Job had not finished in time");
    cron_job->missed = NULL;
}

bool cron_job_holds_back(struct workload_state *job, const struct step *step)
{
    struct engine *engine = job->engine;
    struct cron_job *cron_job = cron_job_of(job);
    enum concurrency concurrency = job->workload->cron_run.concurrency;
    int64_t created = map_get(&engine->cron_jobs->created, job->id);
    if (created < 0 && cron_job->missed && cron_job->missed->subject == job->id)
        cron_job->missed = step->type == STEP_WORKLOAD ? step : NULL;
    if (created || step->type != STEP_WORKLOAD)
        return created < 0;
    skip_missed(engine, cron_job);
    if (concurrency != CONCURRENCY_ALLOW && has_active_job(engine, cron_job)) {
        if (concurrency == CONCURRENCY_FORBID) {
            map_set(&engine->cron_jobs->created, job->id, -1);
            cron_job->missed = step;
            return true;
        }
        EACH (id, cron_job->jobs)
            controllers_take_step(engine, &(struct step){ .type = STEP_WORKLOAD_GONE, .subject = *id });
    }
    count_as_created(cron_job, job);
    return false;
}

/* A Job without a modelled controller has no step, so its first pod announces it. */
void cron_job_observe(struct workload_state *job)
{
    struct engine *engine = job->engine;
    struct cron_job *cron_job = cron_job_of(job);
    if (!job->workload->modelled && !map_get(&engine->cron_jobs->created, job->id))
        count_as_created(cron_job, job);
    if (cron_job->missed && (job->pods.len == 0 || job->deleted))
        engine_plan(engine, engine->now + REPORT_DELAY, EVENT_DEADLINE, cron_job->missed->subject,
                    EVENT_FOR_CRON_JOB);
}

void cron_job_start_missed(struct workload_state *job)
{
    struct engine *engine = job->engine;
    struct cron_job *cron_job = cron_job_of(job);
    const struct step *step = cron_job->missed;
    if (!step || step->subject != job->id || has_active_job(engine, cron_job))
        return;
    if (engine->now > job->workload->cron_run.latest_start) {
        skip_missed(engine, cron_job);
        return;
    }
    cron_job->missed = NULL;
    count_as_created(cron_job, job);
    controllers_take_step(engine, step);
}

void cron_jobs_finish(struct engine *engine)
{
    struct cron_jobs *all = engine->cron_jobs;
    struct run *run = engine->run;
    size_t kept = 0;
    if (!all)
        return;
    EACH (job, run->jobs) {
        int64_t created = map_get(&all->created, (uint64_t)(job->workload - run->trace->demand.workloads.at));
        if (created > 0 && job->workload->modelled &&
            job->workload->cron_run.concurrency == CONCURRENCY_FORBID)
            job->submitted = created - 1;
        if (created >= 0)
            run->jobs.at[kept++] = *job;
    }
    run->jobs.len = kept;
    EACH (cron_job, all->list)
        vec_release(cron_job->jobs);
    vec_release(all->list);
    map_release(&all->indices);
    map_release(&all->created);
    free(all);
}
