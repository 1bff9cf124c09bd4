/* pod_group_cycle.c - bind a group's members together, or put them all back
 *
 * kube-scheduler v1.37 retries a refused group whenever its back-off ends, and never for an event.  Most of
 * those attempts would repeat the refusal.  So here the members wait for an event that may help, and then for
 * the instant at which the real scheduler would next try. */
#include "policy/kube/scheduler/pod_group_cycle.h"

#include <math.h>

#include "base/hash.h"
#include "engine/gangs.h"
#include "policy/common/gang_fit_error.h"
#include "policy/kube/framework/pod_group.h"
#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/attempt.h"
#include "policy/kube/scheduler/pod_group_members.h"
#include "policy/kube/scheduler/requeue.h"
#include "policy/kube/scheduler/retry_limit.h"
#include "policy/kube/scheduler/stages.h"

struct group_cycle {
    struct kube_scheduler *scheduler;
    struct queued_pod *taken;
    const struct profile *profile;
    uint64_t plugin_bit; /* GangScheduling's, in that profile */
    uint32_t gang_id;
    const struct gang *gang;
    struct pod_group_state *group;
    int32_t minimum;
    usec now;
    index_vec members; /* those that have been taken from the queue */
};

static struct queued_pod *queued_of(const struct group_cycle *cycle, uint32_t pod)
{
    return queue_find(&cycle->scheduler->queue, pod);
}

static void put_back(const struct group_cycle *cycle, struct queued_pod *queued, struct reason reason,
                     uint64_t rejectors)
{
    struct kube_scheduler *scheduler = cycle->scheduler;
    account_rejection(scheduler, queued, reason);
    retry_limit_count_rejection(scheduler, queued->pod);
    queued->rejectors = rejectors | cycle->plugin_bit;
    queued->retry_events = 0;
    EACH_BIT (plugin, queued->rejectors)
        queued->retry_events |= cycle->profile->plugins[plugin].plugin->retry_events;
    queued->seen_revision = scheduler->view->revision;
    queue_put_back(&scheduler->queue, queued, MAX(cycle->now, scheduler->busy_until));
}

/* Return true if the group cannot be tried at all.  That takes no cycle. */
static bool keep_out(const struct group_cycle *cycle)
{
    const struct pod_group_members *members = &cycle->group->members;
    bool has_conflict = cycle->gang->has_priority_conflict &&
                        !scheduler_has(cycle->scheduler, FEATURE_GANGS_OF_MIXED_PRIORITY);
    bool waits_at_permit = scheduler_has(cycle->scheduler, FEATURE_GANGS_WAIT_AT_PERMIT);
    int32_t available = (int32_t)members->pods.len - (waits_at_permit ? 0 : members->gated);
    if (available >= cycle->minimum && !has_conflict)
        return false;
    struct text message = { 0 };
    struct reason reason = because(CAUSE_GANG);
    if (has_conflict) {
        reason = (struct reason){ CAUSE_CONSTRAINT, gang_scheduling_plugin.name, NEVER };
        text_format(&message, "its pods' priority differs from its PodGroup's");
    } else {
        describe_too_few_members(cycle->scheduler->engine, cycle->gang_id, available, members->gated,
                                 &message);
    }
    engine_set_gang_wait_reason(cycle->scheduler->engine, cycle->gang_id, reason, text_string(&message));
    put_back(cycle, cycle->taken, reason, 0);
    text_release(&message);
    return true;
}

static int by_importance(const void *left, const void *right, void *context)
{
    const struct cluster *view = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = COMPARE(view->pods.at[b].priority, view->pods.at[a].priority);
    return order ? order : COMPARE(a, b);
}

static void take_members(struct group_cycle *cycle)
{
    vec_push(cycle->members, cycle->taken->pod);
    EACH (pod, cycle->group->members.pods) {
        struct queued_pod *queued = queued_of(cycle, *pod);
        if (!queued || queued->subqueue == SUBQUEUE_GATED || queued->subqueue == SUBQUEUE_TAKEN)
            continue;
        if (queued->subqueue == SUBQUEUE_UNSCHEDULABLE)
            account_queued(cycle->scheduler, queued);
        queue_move(&cycle->scheduler->queue, queued, SUBQUEUE_TAKEN);
        queued->attempts++;
        vec_push(cycle->members, *pod);
    }
    vec_sort_with(cycle->members, by_importance, cycle->scheduler->view);
}

/* The longest back-off grows with the root of the group's size. */
static usec longest_backoff(const struct group_cycle *cycle)
{
    return (usec)((double)cycle->scheduler->config->longest_backoff * sqrt((double)cycle->members.len));
}

/* A back-off ends on the whole second after it is over. */
static void back_off(const struct group_cycle *cycle, usec failed_at)
{
    struct pod_group_state *group = cycle->group;
    usec origin = cycle->scheduler->queue.origin;
    group->backoff = MIN(longest_backoff(cycle),
                         group->backoff ? 2 * group->backoff : cycle->scheduler->config->first_backoff);
    group->retry_at = round_down(origin + failed_at + group->backoff, SECOND) + SECOND - origin;
}

/* Count the attempts that the real scheduler would have made in vain.  Return true if the next is not yet
 * due. */
static bool hold_until_retry(const struct group_cycle *cycle)
{
    struct pod_group_state *group = cycle->group;
    if (!group->backoff)
        return false;
    while (!group->is_held && group->retry_at < cycle->now) {
        if (group->backoff == longest_backoff(cycle))
            group->retry_at +=
                round_down(cycle->now - 1 - group->retry_at, round_down(group->backoff, SECOND) + SECOND);
        back_off(cycle, group->retry_at);
    }
    group->is_held = cycle->now < group->retry_at;
    EACH (pod, cycle->members) {
        struct queued_pod *queued = queued_of(cycle, *pod);
        if (!group->is_held)
            break;
        queued->held_until = MAX(queued->held_until, group->retry_at);
        queued->timestamp = group->retry_at - group->backoff;
        queue_activate(&cycle->scheduler->queue, queued, cycle->now);
    }
    return group->is_held;
}

static struct group_question question_of(const struct group_cycle *cycle)
{
    struct group_question question = { question_for(cycle->scheduler, cycle->taken),
                                       &cycle->members,
                                       cycle->minimum,
                                       cycle->group->members.placed,
                                       cycle->gang->topology_key,
                                       NONE };
    EACH (pod, cycle->group->members.pods)
        question.occupied_node = MIN(question.occupied_node, cycle->scheduler->view->pods.at[*pod].node);
    return question;
}

/* Members that found no node are tried again at once, and may then preempt. */
static void bind_members(const struct group_cycle *cycle, const struct group_decision *decision)
{
    struct kube_scheduler *scheduler = cycle->scheduler;
    size_t next = 0;
    EACH (pod, cycle->members) {
        struct queued_pod *queued = queued_of(cycle, *pod);
        if (next == decision->placements.len || decision->placements.at[next].pod != *pod) {
            queue_activate(&scheduler->queue, queued, cycle->now);
            continue;
        }
        const struct member_placement *placement = &decision->placements.at[next++];
        if (cycle->group->backoff)
            account_group_backoff(scheduler, queued, cycle->group->retry_at);
        cluster_rank(scheduler->view, *pod, MAX(queued->rank, scheduler->view->pods.at[*pod].priority),
                     scheduler->view->pods.at[*pod].group);
        cluster_assign_gpu(scheduler->view, *pod, placement->gpu);
        stages_place(scheduler, queued, placement->node,
                     (struct choice){ cycle->now, placement->runner_up, placement->scan_start });
    }
    cycle->group->backoff = 0;
}

/* Return whether the group now waits for victims to leave. */
static bool preempt_for_members(const struct group_cycle *cycle, struct group_question *question)
{
    struct kube_scheduler *scheduler = cycle->scheduler;
    struct group_decision trial = { 0 };
    index_vec victims = { 0 };
    uint32_t first = cycle->members.at[0];
    enum preemption_result result = PREEMPTION_FORBIDDEN;
    question->each.attempt = scheduler->run->pods.at[first].attempts;
    if (retry_limit_may_preempt(scheduler, first))
        result = preempt_for_pod_group(scheduler->framework, question, scheduler->queue.origin + cycle->now,
                                       &trial, &victims);
    if (result == PREEMPTION_FOUND) {
        retry_limit_count_preemption(scheduler, first);
        delete_victims(scheduler, first, &victims, scheduler->busy_until);
    }
    size_t next = 0;
    EACH (pod, cycle->members) {
        bool has_node = result == PREEMPTION_FOUND && next < trial.placements.len &&
                        trial.placements.at[next].pod == *pod;
        if (result != PREEMPTION_UNDER_WAY)
            nominate(scheduler, *pod, has_node ? trial.placements.at[next++].node : NONE);
    }
    group_decision_release(&trial);
    vec_release(victims);
    return result == PREEMPTION_FOUND || result == PREEMPTION_UNDER_WAY;
}

static void refuse_members(const struct group_cycle *cycle, struct group_question *question,
                           const struct group_decision *decision)
{
    struct kube_scheduler *scheduler = cycle->scheduler;
    bool awaits_victims = preempt_for_members(cycle, question);
    struct reason reason = awaits_victims ? because(CAUSE_VICTIMS) : decision->reason;
    engine_set_gang_wait_reason(scheduler->engine, cycle->gang_id, reason,
                                awaits_victims ? "it waits for the pods that it has preempted to stop"
                                               : text_string(&decision->message));
    EACH (pod, cycle->members)
        patch_status(scheduler, queued_of(cycle, *pod),
                     hash_mix(decision->placements.len + 1, scheduler->view->pods.at[*pod].nominated));
    EACH (pod, cycle->members)
        put_back(cycle, queued_of(cycle, *pod), reason, decision->rejectors);
    back_off(cycle, scheduler->busy_until);
    stages_run_requests(scheduler);
}

static void run_cycle(const struct group_cycle *cycle)
{
    struct kube_scheduler *scheduler = cycle->scheduler;
    struct group_question question = question_of(cycle);
    struct group_decision decision = { .reason = because(CAUSE_GANG), .next_start = scheduler->scan_start };
    EACH (pod, cycle->members)
        scheduler->run->pods.at[*pod].attempts++;
    decide_pod_group(scheduler->framework, &question, &decision);
    scheduler->busy_until =
        cycle->now + (usec)MAX(1, decision.tried) * (setting_duration(&scheduler->run->settings, SET_CYCLE) +
                                                     framework_delay(scheduler->framework));
    scheduler->scan_start = decision.next_start;
    if (decision.fits)
        bind_members(cycle, &decision);
    else
        refuse_members(cycle, &question, &decision);
    group_decision_release(&decision);
}

bool attempt_pod_group(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    const struct profile *profile = &scheduler->config->profiles[queued->profile];
    const struct configured_plugin *plugin = profile_plugin(profile, &gang_scheduling_plugin, AT_PERMIT);
    struct pod_group_state *group = plugin ? pod_group_state_of(scheduler, queued->pod) : NULL;
    if (!group)
        return false;
    uint32_t gang = scheduler->run->pods.at[queued->pod].member.gang;
    struct group_cycle cycle = { .scheduler = scheduler,
                                 .taken = queued,
                                 .profile = profile,
                                 .plugin_bit = BIT(plugin - profile->plugins),
                                 .gang_id = gang,
                                 .gang = &scheduler->run->trace->demand.gangs.at[gang],
                                 .group = group,
                                 .minimum = scheduler->run->gangs[gang].minimum,
                                 .now = engine_now(scheduler->engine) };
    if (!keep_out(&cycle)) {
        if (scheduler_has(scheduler, FEATURE_GANGS_WAIT_AT_PERMIT))
            return false;
        take_members(&cycle);
        if (!hold_until_retry(&cycle))
            run_cycle(&cycle);
    }
    vec_release(cycle.members);
    plan_flush(scheduler);
    return true;
}
