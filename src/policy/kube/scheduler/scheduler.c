/* scheduler.c - the scheduling loop: when it runs, and whether it has any work left */
#include "policy/kube/scheduler/scheduler.h"

#include "engine/gangs.h"
#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/attempt.h"
#include "policy/kube/scheduler/event_handlers.h"
#include "policy/kube/scheduler/followers.h"
#include "policy/kube/scheduler/pod_group_cycle.h"
#include "policy/kube/scheduler/repeats.h"
#include "policy/kube/scheduler/requeue.h"
#include "policy/kube/scheduler/retry_limit.h"
#include "policy/kube/scheduler/stages.h"

static struct kube_scheduler *kube(struct controller *base)
{
    return (struct kube_scheduler *)base;
}

static bool takes(const struct scheduler *self, const struct shape *shape)
{
    return kube_config_profile_for(((const struct kube_scheduler *)self)->config, shape) != NONE;
}

static void plan_wake(struct kube_scheduler *scheduler)
{
    usec idle = MAX(engine_now(scheduler->engine), scheduler->busy_until);
    usec queue_turn = queue_ready_at(&scheduler->queue, idle);
    usec repeat_turn = repeats_ready_at(scheduler->repeats, idle);
    usec turn = MIN(queue_turn, repeat_turn);
    if (turn >= scheduler->outage_from && turn < scheduler->outage_to)
        turn = scheduler->outage_to;
    scheduler->base.controller.wake_at = MIN(turn, scheduler->next_flush);
    if (scheduler->stages)
        scheduler->base.controller.wake_at =
            MIN(scheduler->base.controller.wake_at, stages_next_deadline(scheduler->stages));
}

static void observe(struct controller *self, const struct change *change)
{
    observe_change(kube(self), change);
    plan_wake(kube(self));
}

static void fall_behind(struct scheduler *self, usec lag)
{
    account_stale_view(kube(&self->controller), lag);
}

static void take_turn(struct kube_scheduler *scheduler)
{
    if (repeats_take_turns(scheduler->repeats, next_flush_if_needed(scheduler))) {
        plan_flush(scheduler);
        return;
    }
    struct queued_pod *queued = queue_take(&scheduler->queue, engine_now(scheduler->engine));
    if (!queued)
        return;
    followers_advance(scheduler, queued);
    if (!(scheduler->stages && attempt_pod_group(scheduler, queued)))
        attempt(scheduler, queued);
}

static void wake(struct controller *self)
{
    struct kube_scheduler *scheduler = kube(self);
    usec now = engine_now(scheduler->engine);
    if (scheduler->stages)
        stages_expire(scheduler);
    if (now >= scheduler->next_flush)
        flush_unschedulable(scheduler);
    bool can_work =
        now >= scheduler->busy_until && (now < scheduler->outage_from || now >= scheduler->outage_to);
    if (can_work)
        take_turn(scheduler);
    plan_wake(scheduler);
}

static bool is_waiting(const struct queued_pod *queued)
{
    return queued->subqueue != SUBQUEUE_GATED && queued->subqueue != SUBQUEUE_TAKEN;
}

static bool would_act(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    queued = leader_or_self(scheduler, queued);
    enum prospect prospect = scheduler->stages ? retry_limit_prospect(scheduler, queued) : PROSPECT_UNKNOWN;
    return prospect == PROSPECT_UNKNOWN ? attempt_would_act(scheduler, queued) : prospect == PROSPECT_SOME;
}

static bool has_work(struct controller *self)
{
    struct kube_scheduler *scheduler = kube(self);
    const struct queue *queue = &scheduler->queue;
    if (queue->untried || (scheduler->schedulable_revision == scheduler->view->revision &&
                           is_waiting(&queue->queued_pods.at[scheduler->schedulable_slot])))
        return true;
    for (size_t i = 0; i < queue->queued_pods.len && queue->free_slots.len < queue->queued_pods.len; i++) {
        size_t slot = (scheduler->schedulable_slot + i) % queue->queued_pods.len;
        if (is_waiting(&queue->queued_pods.at[slot]) && would_act(scheduler, &queue->queued_pods.at[slot])) {
            scheduler->schedulable_slot = (uint32_t)slot;
            scheduler->schedulable_revision = scheduler->view->revision;
            return true;
        }
    }
    return scheduler->stages && retry_limit_timeout_matters(scheduler);
}

static void finish(struct controller *self)
{
    struct kube_scheduler *scheduler = kube(self);
    EACH (queued, scheduler->queue.queued_pods) {
        repeats_return(scheduler->repeats, queued);
        followers_disband(scheduler, queued);
        if (queue_find(&scheduler->queue, queued->pod) == queued)
            account_until_now(scheduler, queued, false);
    }
    if (scheduler->stages)
        stages_finish(scheduler);
    engine_finish_waits(scheduler->engine, self);
}

static void destroy(struct controller *self)
{
    struct kube_scheduler *scheduler = kube(self);
    repeats_destroy(scheduler->repeats);
    framework_destroy(scheduler->framework);
    framework_destroy(scheduler->fallback);
    framework_destroy(scheduler->truth_framework);
    cluster_destroy(scheduler->view);
    queue_release(&scheduler->queue);
    stages_destroy(scheduler->stages);
    preemption_release(&scheduler->preemption);
    free(scheduler);
}

static void add_faults(struct kube_scheduler *scheduler, const struct kube_scheduler_options *options,
                       enum framework_mode mode)
{
    const struct settings *settings = &scheduler->run->settings;
    struct cluster *truth = engine_truth(scheduler->engine);
    scheduler->outage_from = setting_duration(settings, SET_OUTAGE_FROM);
    scheduler->outage_to = scheduler->outage_from + setting_duration(settings, SET_OUTAGE_FOR);
    scheduler->refuses_zero_scores = setting_flag(settings, SET_ZERO_SCORES_REFUSE);
    if (setting_flag(settings, SET_FALLBACK))
        scheduler->fallback = framework_create(options->fallback, scheduler->view, mode);
    if (truth->topology_counts) {
        scheduler->truth_framework = framework_create(options->config, truth, mode);
        framework_report_to(scheduler->truth_framework, scheduler->run);
        framework_set_dry_run(scheduler->truth_framework, true);
    }
}

struct scheduler *kube_scheduler_create(struct engine *engine, const struct kube_scheduler_options *options)
{
    static const struct controller_ops ops = {
        .observe = observe, .wake = wake, .has_work = has_work, .finish = finish, .destroy = destroy
    };
    struct kube_scheduler *scheduler = NEW(struct kube_scheduler, 1);
    struct run *run = engine_run(engine);
    const struct trace *trace = run->trace;
    enum framework_mode mode = options->reference ? DECIDE_REFERENCE : DECIDE_FAST;
    struct cluster *view =
        cluster_create(run->catalog, trace->demand.pvcs.at,
                       options->reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT);
    *scheduler = (struct kube_scheduler){
        .base = { .controller = { &ops, NEVER },
                  .takes = takes,
                  .fall_behind = fall_behind,
                  .faulty = options->faulty,
                  .lag = options->lag,
                  .watched_view = view },
        .engine = engine,
        .run = run,
        .config = options->config,
        .view = view,
        .framework = framework_create(options->config, view, mode),
        .queue = { .config = options->config,
                   .view = view,
                   .origin = trace->origin,
                   .ageing = setting_duration(&run->settings, SET_AGEING) },
        .bucket = bucket_make(options->qps, options->burst),
        .next_flush = NEVER,
        .schedulable_revision = UINT64_MAX,
    };
    queue_init(&scheduler->queue);
    framework_set_scheduler(scheduler->framework, scheduler);
    framework_report_to(scheduler->framework, run);
    if (options->faulty)
        add_faults(scheduler, options, mode);
    bool takes_shortcuts = !options->reference && !options->lag && !scheduler->truth_framework;
    scheduler->stages = stages_create(options->config, takes_shortcuts);
    scheduler->repeats = repeats_create(scheduler, takes_shortcuts && !scheduler->stages);
    return &scheduler->base;
}
