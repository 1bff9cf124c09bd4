/* attempt.c - one turn of the scheduling loop, and what it costs
 *
 * A chosen node is assumed at once and bound in the background, so decisions can run far ahead of bindings. A
 * refusal's status patch is made inside the loop, and waits for a token behind the bindings already queued.
 */
#include "base/hash.h"
#include "policy/kube/scheduler/scheduler_internal.h"

static usec cost(const struct kube_scheduler *scheduler, enum setting setting)
{
    return setting_duration(&scheduler->run->settings, setting);
}

static usec end_cycle(struct kube_scheduler *scheduler)
{
    scheduler->busy_until =
        engine_now(scheduler->engine) + cost(scheduler, SET_CYCLE) + decider_delay(scheduler->decider);
    return scheduler->busy_until;
}

static struct question question_for(const struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    int32_t percent = setting_or(&scheduler->run->settings, SET_SAMPLE_PERCENT, -1);
    /* The attempt's number is left out of the draw for a node, so that seeds pair across policies. */
    return (struct question){ .pod = waiter->pod,
                              .profile = waiter->profile,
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

/* True if every score was 0.  The node is then NONE if the fault takes that for a refusal. */
static bool choose(struct kube_scheduler *scheduler, const struct waiter *waiter, struct decision *decision)
{
    struct question question = question_for(scheduler, waiter);
    decide(scheduler->decider, &question, scheduler->refuses_zero_scores, decision);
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

static void find_victims(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    struct question question = question_for(scheduler, waiter);
    question.attempt = waiter->attempts;
    struct preemption_options options = { .now = scheduler->queue.origin + engine_now(scheduler->engine) };
    preempt(scheduler->decider, &question, &options, &scheduler->preemption);
    if (scheduler->preemption.chosen && scheduler->stages && !circles_may_preempt(scheduler, waiter->pod)) {
        scheduler->preemption.result = PREEMPTION_FORBIDDEN;
        scheduler->preemption.chosen = NULL;
    }
}

static bool finds_room(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    struct decision decision;
    choose(scheduler, waiter, &decision);
    if (!decision.refusal)
        return decision.node != NONE;
    find_victims(scheduler, waiter);
    return scheduler->preemption.result == PREEMPTION_FOUND;
}

void send_binding(struct kube_scheduler *scheduler, struct waiter *waiter, uint32_t node,
                  struct choice choice)
{
    account_until_now(scheduler, waiter, true);
    waiter->cycle_end = MAX(scheduler->busy_until, engine_now(scheduler->engine));
    waiter->sent_at = bucket_take(&scheduler->bucket, waiter->cycle_end);
    EACH (index, scheduler->config->profiles[waiter->profile].order[AT_BIND]) {
        if (node == NONE || !scheduler->config->profiles[waiter->profile].plugins[*index].plugin->bind)
            continue;
        const struct call *call = decider_call(scheduler->decider, waiter->pod, waiter->profile, *index);
        node = call->plugin->bind(call, node) ? node : NONE;
    }
    scheduler->run->pods.at[waiter->pod].gpu = scheduler->view->pods.at[waiter->pod].gpu;
    engine_bind(scheduler->engine, waiter->pod, node, choice,
                waiter->sent_at + cost(scheduler, SET_API_LATENCY));
}

/* Extenders are not asked, and are taken to stand by their last answer until something changes. */
bool attempt_would_act(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    if (waiter->refused_outside && waiter->seen_revision == scheduler->view->revision)
        return false;
    decider_rehearse(scheduler->decider, true);
    bool acts = finds_room(scheduler, waiter);
    decider_rehearse(scheduler->decider, false);
    return acts;
}

static void bind(struct kube_scheduler *scheduler, struct waiter *waiter, const struct decision *decision)
{
    struct cluster *view = scheduler->view;
    struct choice choice = { engine_now(scheduler->engine), decision->runner_up, scheduler->scan_start };
    /* A pod that has aged keeps the rank that it reached, or it would be preempted as soon as it was placed.
     */
    cluster_rank(view, waiter->pod, waiter->rank, view->pods.at[waiter->pod].group);
    cluster_seat(view, waiter->pod, decision->gpu);
    if (scheduler->stages) {
        stages_place(scheduler, waiter, decision->node, choice);
        return;
    }
    cluster_apply(view,
                  &(struct change){ .type = CHANGE_POD_BOUND, .id = waiter->pod, .node = decision->node });
    send_binding(scheduler, waiter, decision->node, choice);
}

static void patch_status(struct kube_scheduler *scheduler, struct waiter *waiter, uint64_t status)
{
    if (status == waiter->status)
        return;
    waiter->status = status;
    scheduler->limited_total += scheduler->limited_to - scheduler->limited_from;
    scheduler->limited_from = scheduler->busy_until;
    scheduler->limited_to = bucket_take(&scheduler->bucket, scheduler->busy_until);
    scheduler->busy_until = scheduler->limited_to + cost(scheduler, SET_API_LATENCY);
}

/* Each victim is marked and then deleted: two requests.  The least important goes last, after the others. */
static void evict_victims(struct kube_scheduler *scheduler, struct waiter *waiter, usec from)
{
    const struct candidate *chosen = scheduler->preemption.chosen;
    usec latency = cost(scheduler, SET_API_LATENCY);
    usec others_done = from;
    for (size_t i = 0; i < chosen->victim_count; i++) {
        uint32_t victim = scheduler->preemption.victims.at[chosen->first_victim + i];
        if (scheduler->stages && stages_turn_out(scheduler, victim))
            continue;
        usec marked =
            MAX(bucket_take(&scheduler->bucket, from), i + 1 == chosen->victim_count ? others_done : from) +
            latency;
        usec deleted = MAX(bucket_take(&scheduler->bucket, from), marked) + latency;
        engine_preempt(scheduler->engine, victim, waiter->pod, deleted);
        waiter->held_until = others_done = MAX(others_done, deleted);
    }
    const struct cluster *view = scheduler->view;
    for (size_t i = view->nominees[chosen->node].len; i-- > 0;) {
        uint32_t rival = view->nominees[chosen->node].at[i];
        if (view->pods.at[rival].priority < view->pods.at[waiter->pod].priority)
            nominate(scheduler, rival, NONE);
    }
}

static void refuse(struct kube_scheduler *scheduler, struct waiter *waiter, const struct refusal *refusal)
{
    const struct preemption *preemption = &scheduler->preemption;
    const struct profile *profile = &scheduler->config->profiles[waiter->profile];
    struct reason reason = decider_cause(scheduler->decider, refusal);
    uint64_t status = waiter->status;
    find_victims(scheduler, waiter);
    usec failed_at = end_cycle(scheduler);
    uint32_t nominated = scheduler->view->pods.at[waiter->pod].nominated;
    if (preemption->result == PREEMPTION_FOUND || preemption->result == PREEMPTION_FUTILE)
        nominated = preemption->chosen ? preemption->chosen->node : NONE;
    waiter->rejectors = refusal->rejectors;
    waiter->wakes_on = 0;
    EACH_BIT (plugin, refusal->rejectors)
        waiter->wakes_on |= profile->plugins[plugin].plugin->wakes_on;
    waiter->refused_outside = decider_delay(scheduler->decider) > 0;
    patch_status(scheduler, waiter, hash_mix(refusal_digest(scheduler->decider, preemption), nominated));
    account_refusal(scheduler, waiter, nominated != NONE ? because(CAUSE_VICTIMS) : reason);
    if (preemption->result == PREEMPTION_FOUND)
        evict_victims(scheduler, waiter, failed_at);
    nominate(scheduler, waiter->pod, nominated);
    queue_put_back(&scheduler->queue, waiter, failed_at);
    /* Any event wakes a pod that an extender refused, even the patch of its own status. */
    EACH (sifter, profile->sifters) {
        if ((waiter->rejectors & BIT(*sifter)) && waiter->status != status &&
            waiter->station == STATION_POOL) {
            account_queued(scheduler, waiter);
            queue_wake(&scheduler->queue, waiter, failed_at);
        }
    }
    if (waiter->refused_outside)
        scheduler->hopeful_revision = UINT64_MAX;
    if (scheduler->stages)
        stages_refused(scheduler, waiter, preemption->result == PREEMPTION_FOUND);
}

/* No plugin refused it, so there is no hint to ask, and any event is worth another try. */
static void refuse_for_zero_scores(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    usec failed_at = scheduler->busy_until;
    waiter->rejectors = NO_PLUGIN;
    waiter->wakes_on = bits_below(WAKE_NODE_OPENED + 1);
    patch_status(scheduler, waiter, 1);
    account_refusal(scheduler, waiter, (struct reason){ CAUSE_STALE_CACHE, "every score is 0", NEVER });
    queue_put_back(&scheduler->queue, waiter, failed_at);
}

void attempt(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    struct decision decision;
    scheduler->run->zero_score_cycles += choose(scheduler, waiter, &decision);
    scheduler->run->pods.at[waiter->pod].attempts++;
    end_cycle(scheduler);
    if (decision.node != NONE)
        bind(scheduler, waiter, &decision);
    else if (decision.refusal)
        refuse(scheduler, waiter, decision.refusal);
    else
        refuse_for_zero_scores(scheduler, waiter);
    scheduler->scan_start = decision.next_start;
    waiter->seen_revision = scheduler->view->revision;
    plan_flush(scheduler);
}
