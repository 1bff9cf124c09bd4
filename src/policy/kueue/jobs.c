/* jobs.c - move a job from one phase to another, and update its quota and its pods */
#include "engine/actions.h"
#include "policy/kueue/controller.h"

/* Take a token from the client's rate limit, and return when an admission or eviction made now takes effect.
 * Kueue makes two requests in a row: it writes the Workload's status, and then the job's `suspend` field. */
static usec request_done_at(struct kueue *kueue)
{
    return bucket_take(&kueue->bucket, engine_now(kueue->engine)) +
           2 * setting_duration(&kueue->run->settings, SET_API_LATENCY);
}

void job_enter(struct kueue *kueue, uint32_t id, enum job_phase phase)
{
    struct job *job = &kueue->jobs.at[id];
    bool was_pending = job->phase == JOB_PENDING;
    readiness_forget(kueue, id);
    job->phase = phase;
    job->stamp++;
    if (was_pending)
        pending_classes_advance(kueue, id);
    if (phase == JOB_PENDING)
        pending_classes_add(kueue, id);
}

void job_set_timer(struct kueue *kueue, uint32_t id, usec when)
{
    heap_push(&kueue->timers,
              (struct heap_entry){ .first = when, .id = id, .stamp = kueue->jobs.at[id].stamp });
}

void job_delay(struct kueue *kueue, uint32_t id, enum delayed_kind kind, uint32_t set, usec delay)
{
    heap_push(&kueue->delayed, (struct heap_entry){ engine_now(kueue->engine) + delay, kind, set, id,
                                                    kueue->jobs.at[id].admissions });
}

void job_submit(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    if (job->kind == JOB_OF_GANG)
        for (size_t set = 0; set < job->plan.sets.len; set++)
            job->sets[set].count = job->plan.sets.at[set].count;
    job_enter(kueue, id, explain_if_inadmissible(kueue, id) ? JOB_INACTIVE : JOB_PENDING);
}

static const struct map *choose_variants(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    job->variants = job->variants ? job->variants : ARENA_NEW(&kueue->arena, struct map, 1);
    map_reset(job->variants);
    for (size_t set = 0; set < job->plan.sets.len; set++)
        EACH (shape, job->plan.sets.at[set].shapes)
            map_set_pointer(job->variants, (*shape)->id,
                            variant_of(kueue, job->plan.queue, *shape, &job->sets[set].flavors));
    return job->variants;
}

void job_start(struct kueue *kueue, uint32_t id, usec when)
{
    struct job *job = &kueue->jobs.at[id];
    const struct gang *gang = gang_of(kueue, id);
    job->has_started = true;
    job->due = when;
    if (job->kind == JOB_OF_SCALE_UP) {
        elastic_admit_scale_up(kueue, id);
        return;
    }
    job->ends_at =
        gang->kueue.max_execution ? when + MAX(0, gang->kueue.max_execution - job->executed) : NEVER;
    if (job->ends_at != NEVER)
        job_set_timer(kueue, id, job->ends_at);
    if (job->kind == JOB_OF_GANG)
        engine_admit(kueue->engine, id, choose_variants(kueue, id), when);
    ungate_soon(kueue, id);
    if (!job->was_found)
        readiness_await(kueue, id, when + kueue->setup->readiness.timeout);
}

static void take_quota(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    job_enter(kueue, id, JOB_ADMITTED);
    job->admitted = engine_now(kueue->engine);
    job->admissions++;
    job->past_gate = 0;
    job->has_started = job->was_ready = false;
    local_usage_sample(kueue, job->admitted);
    job_hold(kueue, id);
}

static bool needs_checks(const struct kueue *kueue, uint32_t id)
{
    const struct cluster_queue *queue = queue_of(kueue, id);
    EACH (charge, kueue->jobs.at[id].usage)
        EACH (flavor, queue->checked_flavors)
            if (kueue->setup->quotas.at[charge->quota].flavor->name == *flavor)
                return true;
    return queue->has_checks && queue->checked_flavors.len == 0;
}

static void start_after_checks(struct kueue *kueue, uint32_t id, usec when, bool may_need_checks)
{
    if (may_need_checks && kueue->check_delay && needs_checks(kueue, id)) {
        kueue->jobs.at[id].due = when + kueue->check_delay;
        job_set_timer(kueue, id, kueue->jobs.at[id].due);
        explain_checks(kueue, id);
    } else {
        job_start(kueue, id, when);
    }
}

void job_admit(struct kueue *kueue, const struct cycle_entry *entry)
{
    uint32_t id = entry->job;
    struct job *job = &kueue->jobs.at[id];
    job->was_found = false;
    job->sets[0].count = entry->count;
    EACH (placement, entry->placements)
        vec_push(job->placements, *placement);
    take_quota(kueue, id);
    local_usage_add_entry_penalty(kueue, id);
    if (gang_of(kueue, id)->kueue.min_count)
        engine_scale(kueue->engine, gang_of(kueue, id)->workload, entry->count);
    start_after_checks(kueue, id, request_done_at(kueue), true);
}

void job_resume_found(struct kueue *kueue, uint32_t id)
{
    struct job *job = &kueue->jobs.at[id];
    const struct found_workload *found = job->plan.found;
    job->queued = found->queued;
    job->executed = found->executed;
    if (!found->has_quota) {
        job_submit(kueue, id);
        return;
    }
    job->was_found = true;
    memcpy(job->sets, found->sets, job->plan.sets.len * sizeof *job->sets);
    EACH (placement, found->placements)
        vec_push(job->placements, *placement);
    take_quota(kueue, id);
    job->admitted = found->admitted;
    start_after_checks(kueue, id, engine_now(kueue->engine), found->awaits_checks);
    stop_policy_apply(kueue, id);
}

/* A job that is already running was admitted before the trace began, even if no Workload shows that.  It is
 * admitted here even if its queue has too little quota. */
void job_admit_as_found(struct kueue *kueue, uint32_t id, uint32_t pod)
{
    struct job *job = &kueue->jobs.at[id];
    const struct run_pod *row = &kueue->run->pods.at[pod];
    const struct task *task = engine_pod_task(kueue->engine, pod);
    usec now = engine_now(kueue->engine);
    job->was_found = true;
    job->executed = task && task->created < now ? now - task->created : 0;
    flavors_from_node(kueue, id, engine_truth(kueue->engine)->nodes[row->node]);
    take_quota(kueue, id);
    job_start(kueue, id, now);
    stop_policy_apply(kueue, id);
}

void job_recharge(struct kueue *kueue, uint32_t id)
{
    local_usage_sample(kueue, engine_now(kueue->engine));
    job_drop(kueue, id);
    job_hold(kueue, id);
    pending_classes_requeue_soon(kueue, plan_of(kueue, id)->queue);
}

void job_evict(struct kueue *kueue, uint32_t id, enum removal removal)
{
    struct job *job = &kueue->jobs.at[id];
    usec done = request_done_at(kueue);
    if (job->scale_up)
        job_end(kueue, job->scale_up);
    job_enter(kueue, id, JOB_EVICTED);
    job->evicted_for = removal;
    if (job->has_started) {
        job->executed += MAX(0, done - job->due);
        done = MAX(done, job->due);
    }
    job->due = done;
    if (job->has_started && job->kind == JOB_OF_GANG)
        engine_suspend(kueue->engine, id, removal, done);
    job_set_timer(kueue, id, done);
}

static void release(struct kueue *kueue, uint32_t id)
{
    local_usage_sample(kueue, engine_now(kueue->engine));
    job_drop(kueue, id);
    vec_release(kueue->jobs.at[id].placements);
    pending_classes_requeue_soon(kueue, plan_of(kueue, id)->queue);
}

static void end_one(struct kueue *kueue, uint32_t id)
{
    if (job_has_quota(&kueue->jobs.at[id]))
        release(kueue, id);
    job_enter(kueue, id, JOB_ABSENT);
}

void job_end(struct kueue *kueue, uint32_t id)
{
    if (kueue->jobs.at[id].scale_up)
        end_one(kueue, kueue->jobs.at[id].scale_up);
    end_one(kueue, id);
}

/* A Job counts as stopped once its pods begin to terminate.  Other kinds keep their quota until their pods
 * have gone, apart from pods created since the eviction, which hold nothing. */
static bool has_stopped(const struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    const struct gang_state *state = engine_gang(kueue->engine, job->gang);
    return !job->has_started || job_is_batch_job(kueue, id) || state->pods.len <= (size_t)state->pending;
}

void job_finish_eviction(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    if (job->phase != JOB_EVICTED || job->due > engine_now(kueue->engine))
        return;
    if (job->kind == JOB_OF_POD && job->has_started) { /* the job ends when its pod has gone */
        engine_evict(kueue->engine, job->pod,
                     &(struct eviction){ .cause = removal_name(job->evicted_for), .deletes = true });
        return;
    }
    if (!has_stopped(kueue, id))
        return;
    job_end(kueue, id);
    if (job->evicted_for == REMOVAL_NOT_READY && !job->has_ended)
        readiness_back_off(kueue, id);
    else if (!job->has_ended)
        job_submit(kueue, id);
}
