/* readiness.c - waitForPodsReady: evict and requeue a job whose pods do not all start in time
 *
 * Kueue repeats this for ever if the job never fits.  So that a run can end, podsim pauses the job after a
 * few timeouts during which nothing else has changed.  The job resumes when something changes. */
#include "engine/actions.h"
#include "policy/kueue/controller.h"

enum {
    MOST_ROUNDS = 3,
    MOST_STATED_ROUNDS = 20, /* with a backoffLimitCount up to this, a job is never paused */
};

void readiness_await(struct kueue *kueue, uint32_t id, usec deadline)
{
    struct job *job = &kueue->jobs.at[id];
    /* A Deployment replaces a pod that has timed out, so such a pod is left Pending rather than paused. */
    if (!kueue->setup->readiness.enabled ||
        (job->kind == JOB_OF_POD &&
         recent_counts(kueue, id)->timeouts >= MOST_ROUNDS * recent_scale(kueue, id)))
        return;
    job->ready_by = deadline;
    job_set_timer(kueue, id, deadline);
    if (kueue->setup->readiness.blocks_admission)
        vec_push(kueue->unready, id);
}

void readiness_forget(struct kueue *kueue, uint32_t id)
{
    if (kueue->jobs.at[id].ready_by == NEVER)
        return;
    kueue->jobs.at[id].ready_by = NEVER;
    index_vec_remove(&kueue->unready, id);
    kueue->wants_cycle |= kueue->setup->readiness.blocks_admission;
}

/* A job may have been scaled down below the gang's size, or may create some pods only after others.  It is
 * therefore also ready if it has nothing but ready pods, and is not waiting for more to be created. */
static bool is_ready(const struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    const struct gang *gang = gang_of(kueue, id);
    const struct gang_state *state = engine_gang(kueue->engine, job->gang);
    if (job->kind == JOB_OF_POD)
        return engine_pod_is_ready(kueue->engine, job->pod);
    int32_t size = gang->kueue.min_count || job_is_elastic(kueue, id) ? job->sets[0].count : gang->size;
    int32_t replicas = gang->workload == NONE ? -1 : engine_replicas(kueue->engine, gang->workload);
    if (replicas >= 0 && (job_is_batch_job(kueue, id) || !gang->batch) &&
        kueue->run->trace->demand.workloads.at[gang->workload].kind != KIND_OPERATOR_WORKLOAD)
        size = MIN(size, replicas);
    return state->ready + state->succeeded >= size ||
           (!job_is_batch_job(kueue, id) && state->ready && state->pods.len == (size_t)state->ready &&
            (!gang->batch || state->ready + state->succeeded >= gang->minimum));
}

/* A job that was ready and has lost a pod gets the recoveryTimeout. */
void readiness_follow(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    usec recovery = kueue->setup->readiness.recovery_timeout;
    if (!kueue->setup->readiness.enabled || job->phase != JOB_ADMITTED || !job->has_started || job->has_ended)
        return;
    if (is_ready(kueue, id)) {
        readiness_forget(kueue, id);
        job->was_ready = true;
    } else if (job->ready_by == NEVER && job->was_ready && recovery) {
        readiness_await(kueue, id, engine_now(kueue->engine) + recovery);
    }
}

void readiness_time_out(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    const struct gang_state *state = engine_gang(kueue->engine, job->gang);
    job->timeouts++;
    recent_counts(kueue, id)->timeouts++;
    job->running_then = state->ready + state->succeeded;
    job->unplaced = NONE;
    EACH (pod, state->pods)
        if (kueue->run->pods.at[*pod].scheduled == NEVER && (job->unplaced == NONE || *pod > job->unplaced))
            job->unplaced = *pod;
    if (!kueue->setup->readiness.keeps_place)
        job->queued = engine_now(kueue->engine);
    job_evict(kueue, id, REMOVAL_NOT_READY);
}

static void wait_out_backoff(struct kueue *kueue, uint32_t id)
{
    job_enter(kueue, id, JOB_BACKING_OFF);
    job_set_timer(kueue, id, MAX(kueue->jobs.at[id].due, engine_now(kueue->engine)));
}

void readiness_back_off(struct kueue *kueue, uint32_t id)
{
    const struct readiness *readiness = &kueue->setup->readiness;
    struct job *job = &kueue->jobs.at[id];
    bool has_limit = readiness->most_requeues >= 0;
    usec backoff = readiness->first_backoff;
    for (int32_t round = 1; round < job->timeouts && backoff && backoff < readiness->longest_backoff; round++)
        backoff *= 2;
    job->due += MIN(backoff, readiness->longest_backoff);
    if (has_limit && job->timeouts > readiness->most_requeues) {
        job_enter(kueue, id, JOB_INACTIVE);
    } else if (recent_counts(kueue, id)->timeouts >= MOST_ROUNDS &&
               !(has_limit && readiness->most_requeues <= MOST_STATED_ROUNDS)) {
        job_enter(kueue, id, JOB_PAUSED);
        vec_push(kueue->paused, id);
    } else {
        wait_out_backoff(kueue, id);
    }
    explain_timed_out(kueue, id);
}

void readiness_resume_paused(struct kueue *kueue)
{
    EACH (id, kueue->paused)
        if (kueue->jobs.at[*id].phase == JOB_PAUSED)
            wait_out_backoff(kueue, *id);
    kueue->paused.len = 0;
}
