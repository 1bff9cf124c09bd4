/* controller.c - Kueue as one of the engine's controllers: it admits gangs and watches their pods, but binds
 * none */
#include "policy/kueue/controller.h"

static struct kueue *kueue_of(struct controller *base)
{
    return (struct kueue *)base;
}

static bool is_live(const struct job *job, const struct heap_entry *timer)
{
    if (job->stamp != timer->stamp)
        return false;
    return job->phase != JOB_ADMITTED || !job->has_started || timer->first == job->ready_by ||
           timer->first == job->ends_at;
}

static usec next_timer(struct kueue *kueue)
{
    for (; kueue->timers.len; heap_pop(&kueue->timers))
        if (is_live(&kueue->jobs.at[kueue->timers.at[0].id], &kueue->timers.at[0]))
            return kueue->timers.at[0].first;
    return NEVER;
}

static usec next_delayed(const struct kueue *kueue)
{
    return kueue->delayed.len ? kueue->delayed.at[0].first : NEVER;
}

static void plan_wake(struct kueue *kueue)
{
    usec now = engine_now(kueue->engine);
    usec cycle = kueue->wants_cycle ? MAX(now, kueue->busy_until) : NEVER;
    usec timer = next_timer(kueue);
    timer = MIN(timer, next_stop_change(kueue));
    kueue->base.wake_at = kueue->touched.len ? now : MIN(MIN(cycle, timer), next_delayed(kueue));
}

static bool admit_gang(struct controller *self, uint32_t id)
{
    struct kueue *kueue = kueue_of(self);
    struct job *job = &kueue->jobs.at[id];
    if (job->plan.queue == NONE || job->plan.admits_each_pod)
        return true;
    job_end(kueue, id);
    for (size_t set = 0; set < job->plan.sets.len; set++)
        job->sets[set].succeeded = 0;
    job->has_ended = false;
    job->priority = gang_of(kueue, id)->priority;
    job->queued = engine_now(kueue->engine);
    if (job->plan.found && job->admissions == 0)
        job_resume_found(kueue, id);
    else
        job_submit(kueue, id);
    plan_wake(kueue);
    return false;
}

static void count_progress(struct kueue *kueue)
{
    kueue->progress++;
    readiness_resume_paused(kueue);
}

/* Kueue learns that a Job has finished from its status, and that it was deleted at once. */
static void forget_gang(struct controller *self, uint32_t id)
{
    struct kueue *kueue = kueue_of(self);
    struct job *job = &kueue->jobs.at[id];
    const struct gang_state *state = engine_gang(kueue->engine, id);
    job->has_ended = true;
    job->ends_at = NEVER;
    readiness_forget(kueue, id);
    if (job->phase == JOB_ADMITTED && job_is_batch_job(kueue, id) && state->succeeded + state->failed > 0)
        job_delay(kueue, id, DELAYED_END, 0, kueue->job_status_delay);
    else
        job_end(kueue, id);
    plan_wake(kueue);
}

static void count_success(struct kueue *kueue, uint32_t id, uint32_t set)
{
    int32_t before = pods_to_run(kueue, id, set);
    kueue->jobs.at[id].sets[set].succeeded++;
    if (job_has_quota(&kueue->jobs.at[id]) && pods_to_run(kueue, id, set) < before)
        job_recharge(kueue, id);
}

/* Room in a topology also depends on the nodes, and on the pods that Kueue does not place. */
static void requeue_topologies(struct kueue *kueue)
{
    for (uint32_t queue = 0; kueue->setup->has_topology && queue < kueue->setup->queues.len; queue++)
        if (kueue->setup->queues.at[queue].has_topology)
            pending_classes_requeue_soon(kueue, queue);
}

static void observe_departure(struct kueue *kueue, uint32_t id, const struct run_pod *pod)
{
    const struct job *job = &kueue->jobs.at[id];
    bool was_evicted_by_policy = pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM ||
                                 pod->removal == REMOVAL_NOT_READY || job->phase == JOB_EVICTED;
    if (!was_evicted_by_policy)
        count_progress(kueue);
    if (pod->outcome == OUTCOME_SUCCEEDED && job_has_quota(job) && job->kind == JOB_OF_GANG)
        job_delay(kueue, id, DELAYED_SUCCESS, job->plan.set_of[pod->member.part],
                  job_is_batch_job(kueue, id) ? kueue->job_status_delay : 0);
    if (job->placements.len == 0 && pod->node != NONE)
        requeue_topologies(kueue);
}

static void observe_pod(struct kueue *kueue, const struct change *change)
{
    uint32_t id = job_of_pod(kueue, change->id);
    if (change->type == CHANGE_POD_FOUND && plan_of(kueue, id)->queue != NONE) {
        id = job_of_found_pod(kueue, change->id);
        const struct found_workload *found = plan_of(kueue, id)->found;
        bool is_leaving = found && found->is_waiting && job_is_batch_job(kueue, id);
        if (!job_has_quota(&kueue->jobs.at[id]) && !is_leaving)
            job_admit_as_found(kueue, id, change->id);
    }
    if (change->type == CHANGE_POD_GONE)
        observe_departure(kueue, id, &kueue->run->pods.at[change->id]);
    gates_observe_pod(kueue, change);
    if ((change->type == CHANGE_POD_GONE || change->type == CHANGE_POD_STARTED ||
         change->type == CHANGE_POD_FOUND) &&
        job_has_quota(&kueue->jobs.at[id]))
        vec_push(kueue->touched, id);
}

static void observe(struct controller *self, const struct change *change)
{
    struct kueue *kueue = kueue_of(self);
    if (change_is_pod(change)) {
        observe_pod(kueue, change);
    } else if (change->type == CHANGE_PUT && change->object->kind == KIND_NODE) {
        count_progress(kueue);
        requeue_topologies(kueue);
    }
    plan_wake(kueue);
}

static void observe_readiness(struct controller *self, uint32_t pod)
{
    struct kueue *kueue = kueue_of(self);
    if (kueue->jobs.at[job_of_pod(kueue, pod)].phase == JOB_ADMITTED)
        vec_push(kueue->touched, job_of_pod(kueue, pod));
    plan_wake(kueue);
}

static bool gates_pod(struct controller *self, uint32_t pod)
{
    bool is_gated = gate_pod(kueue_of(self), pod);
    plan_wake(kueue_of(self));
    return is_gated;
}

static void forget_gated_pod(struct controller *self, uint32_t pod)
{
    gates_forget_pod(kueue_of(self), pod);
    plan_wake(kueue_of(self));
}

static void handle_timer(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    usec now = engine_now(kueue->engine);
    readiness_follow(kueue, id);
    if (job->phase == JOB_BACKING_OFF)
        job_submit(kueue, id);
    else if (job->phase == JOB_EVICTED)
        job_finish_eviction(kueue, id);
    else if (!job->has_started)
        job_start(kueue, id, now);
    else if (job->ends_at <= now)
        job_evict(kueue, id, REMOVAL_DEACTIVATED);
    else if (job->ready_by <= now)
        readiness_time_out(kueue, id);
}

static void handle_delayed(struct kueue *kueue, struct heap_entry entry)
{
    switch ((enum delayed_kind)entry.second) {
    case DELAYED_SUCCESS:
        count_success(kueue, entry.id, (uint32_t)entry.third);
        break;
    case DELAYED_END:
        if (kueue->jobs.at[entry.id].has_ended && kueue->jobs.at[entry.id].admissions == entry.stamp)
            job_end(kueue, entry.id);
        break;
    case DELAYED_UNGATING:
        ungate_pods(kueue, entry.id);
        break;
    case DELAYED_REQUEUE:
        pending_classes_requeue(kueue, entry.id);
        break;
    }
}

static void wake(struct controller *self)
{
    struct kueue *kueue = kueue_of(self);
    usec now = engine_now(kueue->engine);
    follow_stop_changes(kueue, now);
    for (size_t i = 0; i < kueue->touched.len; i++) {
        uint32_t id = kueue->touched.at[i];
        elastic_follow_parallelism(kueue, id);
        readiness_follow(kueue, id);
        job_finish_eviction(kueue, id);
    }
    kueue->touched.len = 0;
    while (next_timer(kueue) <= now)
        handle_timer(kueue, heap_pop(&kueue->timers).id);
    while (next_delayed(kueue) <= now)
        handle_delayed(kueue, heap_pop(&kueue->delayed));
    if (kueue->wants_cycle && now >= kueue->busy_until) {
        kueue->busy_until = now + setting_duration(&kueue->run->settings, SET_CYCLE);
        admission_cycle(kueue);
    }
    plan_wake(kueue);
}

/* Every timer counts as work.  The run still ends, because a job that keeps timing out is soon paused, and
 * then has no timer.  Quota that is yet to come free matters only if something waits. */
static bool has_work(struct controller *self)
{
    struct kueue *kueue = kueue_of(self);
    return kueue->wants_cycle || kueue->touched.len || kueue->jobs_at_gate || next_timer(kueue) != NEVER ||
           next_stop_change(kueue) != NEVER || (kueue->pending_jobs && kueue->delayed.len);
}

static void destroy(struct controller *self)
{
    kueue_release(kueue_of(self));
    free(self);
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
                                               .gates_pod = gates_pod,
                                               .forget_gated_pod = forget_gated_pod,
                                               .forget_gang = forget_gang,
                                               .observe = observe,
                                               .observe_readiness = observe_readiness,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .destroy = destroy };
    struct kueue *kueue = NEW(struct kueue, 1);
    kueue_init(kueue, setup, engine_truth(engine));
    kueue->base = (struct controller){ .ops = &ops, .wake_at = NEVER };
    kueue->engine = engine;
    kueue->run = engine_run(engine);
    kueue->bucket = bucket_make(setup->qps, setup->burst);
    kueue->requeue_period = own_duration(&kueue->run->settings, &kueue_requeue_period);
    kueue->job_status_delay = own_duration(&kueue->run->settings, &kueue_job_status_delay);
    kueue->check_delay = own_duration(&kueue->run->settings, &kueue_admission_check_delay);
    vec_reserve(kueue->jobs, kueue->run->trace->demand.gangs.len);
    for (uint32_t gang = 0; gang < kueue->run->trace->demand.gangs.len; gang++)
        job_add(kueue, JOB_OF_GANG, gang, setup->plans[gang]);
    report_queues(kueue);
    follow_stop_changes(kueue, 0);
    kueue->base.wake_at = next_stop_change(kueue);
    return &kueue->base;
}
