/* attempt.c - one turn of the scheduling loop, and the simulated time that it takes
 *
 * The pod is assumed on the chosen node at once and bound in the background, so decisions can run far ahead
 * of bindings.  A refused pod's status is patched inside the loop.  That patch waits for the API request
 * limit, behind the bindings that are already queued. */
#include "policy/kube/scheduler/attempt.h"

#include "base/hash.h"
#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/binding.h"
#include "policy/kube/scheduler/pod_group_members.h"
#include "policy/kube/scheduler/repeats.h"
#include "policy/kube/scheduler/requeue.h"
#include "policy/kube/scheduler/retry_limit.h"
#include "policy/kube/scheduler/stages.h"

static usec cost(const struct kube_scheduler *scheduler, enum setting setting)
{
    return setting_duration(&scheduler->run->settings, setting);
}

static usec end_cycle(struct kube_scheduler *scheduler)
{
    scheduler->busy_until =
        engine_now(scheduler->engine) + cost(scheduler, SET_CYCLE) + framework_delay(scheduler->framework);
    return scheduler->busy_until;
}

struct question question_for(const struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    int32_t percent = setting_or(&scheduler->run->settings, SET_PERCENTAGE_OF_NODES, -1);
    /* The draw for a node ignores the attempt's number, so that one seed gives comparable draws under
     * different policies. */
    return (struct question){ .pod = queued->pod,
                              .profile = queued->profile,
                              .scan_start = scheduler->scan_start,
                              .sample_percent = percent,
                              .seed = scheduler->run->seed,
                              .only_best = true };
}

static bool scores_all_zero(const struct decision *decision)
{
    for (size_t i = 0; decision->totals && i < decision->feasible_count; i++)
        if (decision->totals[i])
            return false;
    return decision->totals;
}

/* Return true if every node scored 0.  With faults.zeroScoresRefuse the decision then has no node, unless
 * cures.fallback finds one. */
static bool choose(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                   struct decision *decision)
{
    struct question question = question_for(scheduler, queued);
    decide(scheduler->framework, &question, scheduler->refuses_zero_scores, decision);
    if (!scores_all_zero(decision))
        return false;
    question.profile = 0;
    struct decision second;
    if (scheduler->fallback)
        decide(scheduler->fallback, &question, false, &second);
    if (scheduler->fallback && second.node != NONE)
        *decision = second;
    else if (scheduler->refuses_zero_scores)
        decision->node = NONE;
    return true;
}

static bool preempts_by_group(const struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    return scheduler->stages && !scheduler_has(scheduler, FEATURE_GANGS_WAIT_AT_PERMIT) &&
           profile_plugin(&scheduler->config->profiles[queued->profile], &gang_scheduling_plugin, AT_PERMIT);
}

static void find_victims(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    struct question question = question_for(scheduler, queued);
    question.attempt = queued->attempts;
    struct preemption_options options = { .now = scheduler->queue.origin + engine_now(scheduler->engine),
                                          .run_with_pod_groups =
                                              preempts_by_group(scheduler, queued) ? scheduler->run : NULL };
    preempt(scheduler->framework, &question, &options, &scheduler->preemption);
    if (scheduler->preemption.chosen && scheduler->stages &&
        !retry_limit_may_preempt(scheduler, queued->pod)) {
        scheduler->preemption.result = PREEMPTION_FORBIDDEN;
        scheduler->preemption.chosen = NULL;
    }
}

static bool finds_room(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    struct decision decision;
    choose(scheduler, queued, &decision);
    if (!decision.refusal)
        return decision.node != NONE;
    find_victims(scheduler, queued);
    return scheduler->preemption.result == PREEMPTION_FOUND;
}

/* Extenders are not called.  Their last answer is assumed to hold until the view changes. */
bool attempt_would_act(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    if (queued->refusal_used_extender && queued->seen_revision == scheduler->view->revision)
        return false;
    framework_set_dry_run(scheduler->framework, true);
    bool acts = finds_room(scheduler, queued);
    framework_set_dry_run(scheduler->framework, false);
    return acts;
}

static void bind(struct kube_scheduler *scheduler, struct queued_pod *queued, const struct decision *decision)
{
    struct cluster *view = scheduler->view;
    struct choice choice = { engine_now(scheduler->engine), decision->runner_up, scheduler->scan_start };
    /* A pod keeps the priority that it reached by ageing.  Otherwise it would be preempted as soon as it was
     * placed. */
    cluster_rank(view, queued->pod, queued->rank, view->pods.at[queued->pod].group);
    cluster_assign_gpu(view, queued->pod, decision->gpu);
    if (scheduler->stages) {
        stages_place(scheduler, queued, decision->node, choice);
        return;
    }
    struct change assumed = { .type = CHANGE_POD_BOUND, .id = queued->pod, .node = decision->node };
    repeats_observe(scheduler->repeats, &assumed);
    cluster_apply(view, &assumed);
    send_binding(scheduler, queued, decision->node, choice);
}

void patch_status(struct kube_scheduler *scheduler, struct queued_pod *queued, uint64_t status)
{
    if (status == queued->status)
        return;
    queued->status = status;
    if (scheduler_has(scheduler, FEATURE_ASYNC_API_CALLS)) {
        bucket_take(&scheduler->bucket, scheduler->busy_until);
        return;
    }
    scheduler->limited_total += scheduler->limited_to - scheduler->limited_from;
    scheduler->limited_from = scheduler->busy_until;
    scheduler->limited_to = bucket_take(&scheduler->bucket, scheduler->busy_until);
    scheduler->busy_until = scheduler->limited_to + cost(scheduler, SET_API_LATENCY);
}

/* Each victim takes two API requests: one marks it, and one deletes it.  If that happens outside the cycle,
 * the least important victim is handled after all the others.  */
usec delete_victims(struct kube_scheduler *scheduler, uint32_t preemptor, const index_vec *victims, usec from)
{
    usec latency = cost(scheduler, SET_API_LATENCY);
    usec done = from;
    for (size_t i = 0; i < victims->len; i++) {
        uint32_t victim = victims->at[i];
        if ((scheduler->stages && stages_reject_waiting(scheduler, victim)) ||
            (scheduler->view->pods.at[victim].terminating &&
             scheduler_has(scheduler, FEATURE_SKIP_TERMINATING_VICTIMS)))
            continue;
        bool waits = i + 1 == victims->len && scheduler_has(scheduler, FEATURE_ASYNC_PREEMPTION);
        usec may_mark = bucket_take(&scheduler->bucket, from);
        usec may_delete = bucket_take(&scheduler->bucket, from);
        usec marked = MAX(may_mark, waits ? done : from) + latency;
        usec deleted = MAX(may_delete, marked) + latency;
        engine_preempt(scheduler->engine, victim, preemptor, deleted);
        done = MAX(done, deleted);
    }
    return done;
}

/* A victim whose PodGroup is preempted as a whole takes the other members with it. */
static usec delete_chosen_victims(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                                  usec from)
{
    const struct candidate *chosen = scheduler->preemption.chosen;
    const struct run *run = scheduler->run;
    index_vec victims = { 0 };
    for (size_t i = 0; i < chosen->victim_count; i++) {
        uint32_t victim = scheduler->preemption.victims.at[chosen->first_victim + i];
        if (index_vec_has(&victims, victim))
            continue;
        vec_push(victims, victim);
        const struct pod_group_state *group =
            preempts_by_group(scheduler, queued) ? pod_group_state_of(scheduler, victim) : NULL;
        if (!group || !run->trace->demand.gangs.at[run->pods.at[victim].member.gang].is_preempted_whole)
            continue;
        EACH (member, group->members.pods)
            if (*member != victim && scheduler->view->pods.at[*member].node != NONE)
                vec_push(victims, *member);
    }
    usec done = delete_victims(scheduler, queued->pod, &victims, from);
    vec_release(victims);
    return done;
}

static void clear_lower_nominations(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    const struct candidate *chosen = scheduler->preemption.chosen;
    const struct cluster *view = scheduler->view;
    for (size_t i = view->nominated_pods[chosen->node].len; i-- > 0;) {
        uint32_t nominated_pod = view->nominated_pods[chosen->node].at[i];
        if (view->pods.at[nominated_pod].priority < view->pods.at[queued->pod].priority)
            nominate(scheduler, nominated_pod, NONE);
    }
}

static void refuse(struct kube_scheduler *scheduler, struct queued_pod *queued, const struct refusal *refusal)
{
    const struct preemption *preemption = &scheduler->preemption;
    const struct profile *profile = &scheduler->config->profiles[queued->profile];
    struct reason reason = framework_cause(scheduler->framework, refusal);
    uint64_t status = queued->status;
    bool had_nomination = scheduler->view->pods.at[queued->pod].nominated != NONE;
    find_victims(scheduler, queued);
    usec failed_at = end_cycle(scheduler);
    bool preempts_outside_cycle = scheduler_has(scheduler, FEATURE_ASYNC_PREEMPTION);
    if (preemption->chosen && !preempts_outside_cycle)
        scheduler->busy_until = failed_at = delete_chosen_victims(scheduler, queued, failed_at);
    uint32_t nominated = scheduler->view->pods.at[queued->pod].nominated;
    if (preemption->result == PREEMPTION_FOUND || preemption->result == PREEMPTION_NOT_HELPFUL)
        nominated = preemption->chosen ? preemption->chosen->node : NONE;
    queued->rejectors = refusal->rejectors;
    queued->retry_events = 0;
    EACH_BIT (plugin, refusal->rejectors)
        queued->retry_events |= profile->plugins[plugin].plugin->retry_events;
    queued->refusal_used_extender = framework_delay(scheduler->framework) > 0;
    patch_status(scheduler, queued, hash_mix(refusal_digest(scheduler->framework, preemption), nominated));
    account_refusal(scheduler, queued, nominated != NONE ? because(CAUSE_VICTIMS) : reason);
    if (preemption->chosen && preempts_outside_cycle)
        queued->held_until = delete_chosen_victims(scheduler, queued, failed_at);
    if (preemption->chosen)
        clear_lower_nominations(scheduler, queued);
    nominate(scheduler, queued->pod, nominated);
    queue_put_back(&scheduler->queue, queued, failed_at);
    /* Any event wakes a pod that an extender refused, even the patch of the pod's own status. */
    EACH (extender, profile->filter_extenders) {
        if ((queued->rejectors & BIT(*extender)) && queued->status != status &&
            queued->subqueue == SUBQUEUE_UNSCHEDULABLE) {
            account_queued(scheduler, queued);
            queue_wake(&scheduler->queue, queued, failed_at);
        }
    }
    if (queued->refusal_used_extender)
        scheduler->schedulable_revision = UINT64_MAX;
    if (scheduler->stages)
        stages_refused(scheduler, queued, preemption->result == PREEMPTION_FOUND);
    else if (!had_nomination && nominated == NONE)
        repeats_offer(scheduler->repeats, queued);
}

/* No plugin refused the pod, so there is no queueing hint to ask, and any event leads to a retry. */
static void refuse_for_zero_scores(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    usec failed_at = scheduler->busy_until;
    queued->rejectors = NO_PLUGIN;
    queued->refusal_used_extender = false;
    queued->retry_events = POD_EVENTS | NODE_EVENTS;
    patch_status(scheduler, queued, 1);
    account_refusal(scheduler, queued, (struct reason){ CAUSE_STALE_CACHE, "every score is 0", NEVER });
    queue_put_back(&scheduler->queue, queued, failed_at);
}

void attempt(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    struct decision decision;
    scheduler->run->zero_score_cycles += choose(scheduler, queued, &decision);
    scheduler->run->pods.at[queued->pod].attempts++;
    end_cycle(scheduler);
    if (decision.node != NONE)
        bind(scheduler, queued, &decision);
    else if (decision.refusal)
        refuse(scheduler, queued, decision.refusal);
    else
        refuse_for_zero_scores(scheduler, queued);
    scheduler->scan_start = decision.next_start;
    queued->seen_revision = scheduler->view->revision;
    plan_flush(scheduler);
}
