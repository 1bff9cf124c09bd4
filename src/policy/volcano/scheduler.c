/* scheduler.c - when sessions run, and which sessions can be skipped
 *
 * A session that changes nothing takes no time and has no effect, so the next session would do the same.
 * podsim therefore skips sessions until something changes or a plugin's deadline passes.  The next session
 * then begins at the time at which it would have begun anyway.  Under --reference, no session is skipped
 * while any job waits. */
#include "policy/volcano/scheduler.h"

#include "policy/component/policy.h"
#include "policy/volcano/cache.h"
#include "policy/volcano/declaration.h"
#include "policy/volcano/groups.h"
#include "policy/volcano/session_run.h"
#include "policy/volcano/wait_reasons.h"

struct volcano_scheduler {
    struct scheduler base;
    struct session session;

    usec period;
    usec next;          /* the earliest start of the next session; later starts are whole periods after it */
    bool needs_session; /* something has changed since the last session began */
    usec deadline;      /* from session_next_deadline */
};

static struct volcano_scheduler *volcano_of(struct controller *base)
{
    return (struct volcano_scheduler *)base;
}

static bool takes(const struct scheduler *self, const struct shape *shape)
{
    const struct volcano_scheduler *scheduler = (const struct volcano_scheduler *)self;
    return kube_config_profile_for(scheduler->session.profiles, shape) != NONE;
}

static usec first_session_from(const struct volcano_scheduler *scheduler, usec time)
{
    const struct session *session = &scheduler->session;
    usec begins = scheduler->next - round_down(MIN(scheduler->next - time, 0), scheduler->period);
    if (begins >= session->outage_from && begins < session->outage_to)
        begins -= round_down(begins - session->outage_to, scheduler->period);
    return begins;
}

static void plan_wake(struct volcano_scheduler *scheduler)
{
    const struct session *session = &scheduler->session;
    bool at_once = scheduler->needs_session || (session->reference && session_has_waiting_jobs(session));
    usec from = at_once ? engine_now(session->engine) : scheduler->deadline;
    scheduler->base.controller.wake_at = from == NEVER ? NEVER : first_session_from(scheduler, from);
}

static void request_session(struct volcano_scheduler *scheduler)
{
    if (scheduler->needs_session)
        return;
    scheduler->needs_session = true;
    plan_wake(scheduler);
}

static bool takes_gang(const struct scheduler *self, const struct gang *gang)
{
    bool any = ((const struct volcano_scheduler *)self)->session.profiles->takes_every_pod;
    EACH (part, gang->parts)
        any |= part->shape && takes(self, part->shape);
    return any;
}

/* Only Volcano's own Job controller waits for a job to be enqueued before it creates pods. */
/* Volcano's controller creates a Job's pods only once the Job is enqueued.  A Job whose controller is not
 * modelled is known by its pods, so it was enqueued before the trace began. */
static bool was_enqueued(const struct demand *demand, const struct gang *gang)
{
    return gang->source == GANG_VOLCANO_JOB && gang->workload != NONE &&
           !demand->workloads.at[gang->workload].modelled;
}

static bool admit_gang(struct controller *self, uint32_t gang)
{
    struct session *session = &volcano_of(self)->session;
    if (!takes_gang(&volcano_of(self)->base, &session->run->trace->demand.gangs.at[gang]))
        return true;
    struct job_info *job = group_get(session, gang);
    if (job->phase == GROUP_PENDING && was_enqueued(&session->run->trace->demand, job->gang))
        job->phase = GROUP_INQUEUE;
    job->offered = true;
    job->held = job->gang->source == GANG_VOLCANO_JOB && job->phase == GROUP_PENDING;
    group_mark_changed(session, job);
    if (job->held)
        wait_reason_job_unseen(session, job);
    request_session(volcano_of(self));
    return !job->held;
}

static void forget_gang(struct controller *self, uint32_t gang)
{
    struct session *session = &volcano_of(self)->session;
    struct job_info *job = session->jobs[gang];
    if (!job)
        return;
    job->offered = job->held = false;
    group_mark_changed(session, job);
    request_session(volcano_of(self));
}

static void observe(struct controller *self, const struct change *change)
{
    bool is_new = change_adds_pod(change);
    cache_observe(&volcano_of(self)->session, change,
                  is_new && takes(&volcano_of(self)->base, change->shape));
    if (change->type != CHANGE_ALLOWANCE) /* Volcano ignores PodDisruptionBudgets */
        request_session(volcano_of(self));
}

static void wake(struct controller *self)
{
    struct volcano_scheduler *scheduler = volcano_of(self);
    struct session *session = &scheduler->session;
    session->eventful_sessions +=
        scheduler->needs_session || engine_now(session->engine) >= scheduler->deadline;
    session_run(session);
    scheduler->next = session->clock + scheduler->period;
    /* A new wait reason asks for one more session.  The reason then lasts at least one period, so that a run
     * which can make no more progress still shows why. */
    scheduler->needs_session = session->acted || session->gave_wait_reason;
    scheduler->deadline = session_next_deadline(session);
    plan_wake(scheduler);
}

static bool has_work(struct controller *self)
{
    const struct volcano_scheduler *scheduler = volcano_of(self);
    return (scheduler->needs_session || scheduler->deadline != NEVER) &&
           session_has_waiting_jobs(&scheduler->session);
}

static void finish(struct controller *self)
{
    struct session *session = &volcano_of(self)->session;
    for (uint32_t task = 0; task < session->tasks.len; task++)
        if (session->tasks.at[task].state == TASK_PENDING || session->tasks.at[task].state == TASK_ALLOCATED)
            wait_reason_account(session, task);
    network_note_empty(&session->network, &session->run->notes);
    engine_finish_waits(session->engine, self);
}

static void destroy(struct controller *self)
{
    session_release(&volcano_of(self)->session);
    free(self);
}

static double request_limit(const struct settings *settings, enum setting setting)
{
    return settings->origin[setting] == FROM_DEFAULT ? VOLCANO_REQUESTS : settings->value[setting];
}

struct scheduler *volcano_scheduler_create(const struct volcano *volcano, const struct policy *policy,
                                           struct engine *engine, bool reference)
{
    static const struct controller_ops ops = { .admit_gang = admit_gang,
                                               .forget_gang = forget_gang,
                                               .observe = observe,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .finish = finish,
                                               .destroy = destroy };
    struct volcano_scheduler *scheduler = NEW(struct volcano_scheduler, 1);
    struct session *session = &scheduler->session;
    const struct settings *settings = &engine_run(engine)->settings;
    bool faulty = !*settings->faulty_scheduler || same(settings->faulty_scheduler, VOLCANO_SCHEDULER);
    struct settings own = policy->settings;
    usec lag = routing_apply(&policy->routing, volcano->conf.nodes->profiles->name, &own);
    scheduler->base =
        (struct scheduler){ .controller = { &ops, NEVER }, .takes = takes, .faulty = faulty, .lag = lag };

    scheduler->period = own_duration(settings, &volcano_period_setting);
    scheduler->deadline = NEVER;
    session_init(session, volcano, engine, reference);
    session->bucket =
        bucket_make(request_limit(&own, SET_SCHEDULER_QPS), request_limit(&own, SET_SCHEDULER_BURST));
    if (faulty) {
        session->outage_from = setting_duration(settings, SET_OUTAGE_FROM);
        session->outage_to = session->outage_from + setting_duration(settings, SET_OUTAGE_FOR);
    }
    return &scheduler->base;
}
