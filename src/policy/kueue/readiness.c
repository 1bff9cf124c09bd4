/* readiness.c - waitForPodsReady: evict and requeue a job whose pods do not all start in time
 *
 * Kueue repeats this for ever if the job never fits.  So that a run can end, podsim pauses the job after a
 * few timeouts during which nothing else has changed.  The job resumes when something changes. */
#include "policy/kueue/controller.h"

enum {
    MOST_ROUNDS = 3,
    MOST_STATED_ROUNDS = 20, /* with a backoffLimitCount up to this, a job is never paused */
};

void readiness_await(struct kueue *kueue, uint32_t id)
{
    if (!kueue->setup->readiness.enabled)
        return;
    kueue->jobs[id].awaits_pods = true;
    vec_push(kueue->unready, id);
    job_set_timer(kueue, id, kueue->jobs[id].due + kueue->setup->readiness.timeout);
}

void readiness_forget(struct kueue *kueue, uint32_t id)
{
    if (!kueue->jobs[id].awaits_pods)
        return;
    kueue->jobs[id].awaits_pods = false;
    index_vec_remove(&kueue->unready, id);
    kueue->wants_cycle |= kueue->setup->readiness.blocks_admission;
}

/* A service may have been scaled down below the gang's size, so it is ready once it has only ready pods and
 * no pending ones. */
bool readiness_is_reached(const struct kueue *kueue, uint32_t id)
{
    const struct gang *gang = &kueue->run->trace->demand.gangs.at[id];
    const struct gang_state *state = engine_gang(kueue->engine, id);
    return state->ready + state->succeeded >= gang->size ||
           (!gang->batch && state->ready && state->ready == state->running && !state->pending);
}

void readiness_time_out(struct kueue *kueue, uint32_t id)
{
    const struct gang_state *state = engine_gang(kueue->engine, id);
    struct job *job = job_with_recent_counts(kueue, id);
    job->timeouts++;
    job->recent_timeouts++;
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
    job_set_timer(kueue, id, MAX(kueue->jobs[id].due, engine_now(kueue->engine)));
}

void readiness_back_off(struct kueue *kueue, uint32_t id)
{
    const struct readiness *readiness = &kueue->setup->readiness;
    struct job *job = job_with_recent_counts(kueue, id);
    bool has_limit = readiness->most_requeues >= 0;
    usec backoff = readiness->first_backoff;
    for (int32_t round = 1; round < job->timeouts && backoff && backoff < readiness->longest_backoff; round++)
        backoff *= 2;
    job->due += MIN(backoff, readiness->longest_backoff);
    if (has_limit && job->timeouts > readiness->most_requeues) {
        job_enter(kueue, id, JOB_INACTIVE);
    } else if (job->recent_timeouts >= MOST_ROUNDS &&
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
        if (kueue->jobs[*id].phase == JOB_PAUSED)
            wait_out_backoff(kueue, *id);
    kueue->paused.len = 0;
}
