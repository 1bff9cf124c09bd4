/* controller.c - Kueue as one of the engine's controllers: it admits gangs and watches their pods, but binds
 * none */
#include "policy/kueue/controller.h"

static struct kueue *kueue_of(struct controller *base)
{
    return (struct kueue *)base;
}

static usec next_timer(struct kueue *kueue)
{
    for (; kueue->timers.len; heap_pop(&kueue->timers)) {
        const struct job *job = &kueue->jobs[kueue->timers.at[0].id];
        if (job->stamp == kueue->timers.at[0].stamp && (job->phase != JOB_ADMITTED || job->awaits_pods))
            return kueue->timers.at[0].first;
    }
    return NEVER;
}

static void plan_wake(struct kueue *kueue)
{
    usec now = engine_now(kueue->engine);
    usec cycle = kueue->wants_cycle ? MAX(now, kueue->busy_until) : NEVER;
    usec timer = next_timer(kueue);
    kueue->base.wake_at = kueue->touched.len ? now : MIN(cycle, timer);
}

static void mark_inadmissible(struct kueue *kueue, uint32_t id)
{
    struct reason reason = quota_reason(kueue, id);
    struct text why = { 0 };
    text_format(&why, "queue %s %s", reason.detail,
                queue_of(kueue, id)->stopped ? "admits nothing, because of its stopPolicy"
                                             : "has a namespaceSelector that leaves out the job's namespace");
    job_enter(kueue, id, JOB_INACTIVE);
    engine_set_gang_wait_reason(kueue->engine, id, reason, text_string(&why));
    text_release(&why);
}

static bool admit_gang(struct controller *self, uint32_t id)
{
    struct kueue *kueue = kueue_of(self);
    const struct job_plan *plan = plan_of(kueue, id);
    struct job *job = &kueue->jobs[id];
    if (plan->queue == NONE)
        return true;
    job->sets = job->sets ? memset(job->sets, 0, plan->sets.len * sizeof *job->sets)
                          : ARENA_NEW(&kueue->arena, struct set_state, plan->sets.len);
    job->priority = kueue->run->trace->demand.gangs.at[id].priority;
    job->queued = engine_now(kueue->engine);
    if (plan->namespace_excluded || queue_of(kueue, id)->stopped)
        mark_inadmissible(kueue, id);
    else
        job_enter(kueue, id, JOB_PENDING);
    plan_wake(kueue);
    return false;
}

static bool has_quota(const struct job *job)
{
    return job->phase == JOB_ADMITTED || job->phase == JOB_EVICTED;
}

static void count_progress(struct kueue *kueue)
{
    kueue->progress++;
    readiness_resume_paused(kueue);
}

static void forget_gang(struct controller *self, uint32_t id)
{
    struct kueue *kueue = kueue_of(self);
    if (has_quota(&kueue->jobs[id]))
        job_release(kueue, id);
    job_enter(kueue, id, JOB_ABSENT);
    plan_wake(kueue);
}

/* A job that is already running was admitted before the trace began.  It is admitted here even if its queue
 * has too little quota. */
static void admit_running_job(struct kueue *kueue, uint32_t id, uint32_t node)
{
    flavors_from_node(kueue, id, engine_truth(kueue->engine)->nodes[node]);
    job_admit(kueue, id, engine_now(kueue->engine));
}

static void count_success(struct kueue *kueue, struct membership member)
{
    uint32_t set = plan_of(kueue, member.gang)->set_of[member.part];
    int32_t before = pods_to_run(kueue, member.gang, set);
    kueue->jobs[member.gang].sets[set].succeeded++;
    if (pods_to_run(kueue, member.gang, set) < before)
        job_recharge(kueue, member.gang);
}

static void observe_pod(struct kueue *kueue, const struct change *change)
{
    const struct run_pod *pod = &kueue->run->pods.at[change->id];
    const struct job *job = &kueue->jobs[pod->member.gang];
    bool is_gone = change->type == CHANGE_POD_GONE;
    bool was_evicted_by_policy = pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM ||
                                 pod->removal == REMOVAL_NOT_READY;
    if (is_gone && !was_evicted_by_policy)
        count_progress(kueue);
    if (change->type == CHANGE_POD_FOUND && job->phase != JOB_ABSENT && !has_quota(job))
        admit_running_job(kueue, pod->member.gang, change->node);
    if (is_gone && pod->outcome == OUTCOME_SUCCEEDED && has_quota(job))
        count_success(kueue, pod->member);
    if (is_gone ? job->phase == JOB_EVICTED : change->type == CHANGE_POD_STARTED && job->awaits_pods)
        vec_push(kueue->touched, pod->member.gang);
}

static void observe(struct controller *self, const struct change *change)
{
    if (change_is_pod(change))
        observe_pod(kueue_of(self), change);
    else if (change->type == CHANGE_PUT && change->object->kind == KIND_NODE)
        count_progress(kueue_of(self));
    plan_wake(kueue_of(self));
}

static void observe_readiness(struct controller *self, uint32_t pod)
{
    struct kueue *kueue = kueue_of(self);
    uint32_t gang = kueue->run->pods.at[pod].member.gang;
    if (kueue->jobs[gang].awaits_pods)
        vec_push(kueue->touched, gang);
    plan_wake(kueue);
}

/* Check whether an admitted job has become ready, or whether an evicted job can give back its quota.  Pods
 * created since the eviction are pending and hold nothing, so the job does not wait for them to go. */
static void look_at_pods(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs[id];
    const struct gang_state *state = engine_gang(kueue->engine, id);
    if (job->awaits_pods && readiness_is_reached(kueue, id))
        readiness_forget(kueue, id);
    if (job->phase != JOB_EVICTED || job->due > engine_now(kueue->engine) ||
        state->pods.len > (size_t)state->pending)
        return;
    job_release(kueue, id);
    if (job->evicted_for == REMOVAL_NOT_READY)
        readiness_back_off(kueue, id);
    else
        job_enter(kueue, id, JOB_PENDING);
}

static void handle_timer(struct kueue *kueue, uint32_t id)
{
    if (kueue->jobs[id].phase == JOB_BACKING_OFF)
        job_enter(kueue, id, JOB_PENDING);
    else if (kueue->jobs[id].awaits_pods && !readiness_is_reached(kueue, id))
        readiness_time_out(kueue, id);
    else
        look_at_pods(kueue, id);
}

static void wake(struct controller *self)
{
    struct kueue *kueue = kueue_of(self);
    usec now = engine_now(kueue->engine);
    EACH (id, kueue->touched)
        look_at_pods(kueue, *id);
    kueue->touched.len = 0;
    while (next_timer(kueue) <= now)
        handle_timer(kueue, heap_pop(&kueue->timers).id);
    if (kueue->wants_cycle && now >= kueue->busy_until) {
        kueue->busy_until = now + setting_duration(&kueue->run->settings, SET_CYCLE);
        admission_cycle(kueue);
    }
    plan_wake(kueue);
}

/* Every timer counts as work.  The run still ends, because a job that keeps timing out is soon paused, and
 * then has no timer. */
static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void destroy(struct controller *self)
{
    struct kueue *kueue = kueue_of(self);
    for (size_t id = 0; id < kueue->run->trace->demand.gangs.len; id++) {
        vec_release(kueue->jobs[id].usage);
        map_release(&kueue->jobs[id].variants);
    }
    for (size_t index = 0; index < kueue->setup->queues.len; index++) {
        vec_release(kueue->queues[index].heads);
        vec_release(kueue->queues[index].closed);
        vec_release(kueue->queues[index].admitted);
        vec_release(kueue->entries[index].request);
        vec_release(kueue->entries[index].victims);
    }
    EACH (pending_class, kueue->pending_classes) {
        vec_release(pending_class->jobs);
        vec_release(pending_class->unexplained);
    }
    vec_release(kueue->pending_classes);
    vec_release(kueue->timers);
    vec_release(kueue->touched);
    vec_release(kueue->unready);
    vec_release(kueue->paused);
    map_release(&kueue->pending_class_by_key);
    decoder_release(&kueue->decoder);
    map_release(&kueue->variant_specs);
    quota_usage_release(&kueue->quota_usage);
    arena_release(&kueue->arena);
    free(kueue);
}

/* Tell the engine each job's queue, and each queue's entitlement: its nominal quotas, summed over all
 * flavors. */
static void report_queues(struct kueue *kueue)
{
    const struct kueue_setup *setup = kueue->setup;
    for (uint32_t id = 0; id < kueue->run->trace->demand.gangs.len; id++)
        if (plan_of(kueue, id)->queue != NONE)
            kueue->run->gangs[id].queue = queue_of(kueue, id)->name;
    EACH (queue, setup->queues) {
        EACH (group, queue->groups) {
            for (size_t resource = 0; resource < group->resources.len; resource++) {
                double nominal = 0;
                for (size_t flavor = 0; flavor < group->flavors.len; flavor++)
                    nominal += setup->quotas.at[group_quota(group, flavor, resource)].nominal;
                engine_entitle(kueue->engine, queue->name, group->resources.at[resource], nominal);
            }
        }
    }
}

struct controller *kueue_create(struct engine *engine, const struct kueue_setup *setup)
{
    static const struct controller_ops ops = { .admit_gang = admit_gang,
                                               .forget_gang = forget_gang,
                                               .observe = observe,
                                               .observe_readiness = observe_readiness,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .destroy = destroy };
    struct kueue *kueue = NEW(struct kueue, 1);
    *kueue = (struct kueue){ .base = { .ops = &ops, .wake_at = NEVER },
                             .engine = engine,
                             .run = engine_run(engine),
                             .setup = setup,
                             .quota_usage = quota_usage_make(setup),
                             .bucket = bucket_make(setup->qps, setup->burst) };
    kueue->jobs = ARENA_NEW(&kueue->arena, struct job, kueue->run->trace->demand.gangs.len);
    kueue->queues = ARENA_NEW(&kueue->arena, struct queue_state, setup->queues.len);
    kueue->entries = ARENA_NEW(&kueue->arena, struct cycle_entry, setup->queues.len);
    for (size_t queue = 0; queue < setup->queues.len; queue++)
        kueue->queues[queue].strict_class = NONE;
    report_queues(kueue);
    return &kueue->base;
}
