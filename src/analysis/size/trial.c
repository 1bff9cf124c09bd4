#include "analysis/size/trial.h"

#include <math.h>

#include "analysis/common/run_batch.h"
#include "analysis/size/largest_first.h"
#include "analysis/size/pool_prices.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/pools.h"

bool sizer_arrange(struct sizer *sizer, const struct trial_plan *plan)
{
    resizing_apply(&sizer->resizing, &plan->pool);
    return !plan->pool.starts_empty ||
           order_largest_first(sizer->request->trace, pool_type_example(plan->pool.type), &plan->favoured,
                               sizer->request->options.until == NEVER) ||
           sizer->resizing.is_rebalanced;
}

static bool has_scaled_pool(const struct sizer *sizer, const struct run *run)
{
    struct full_name pool = inferred_pool(run->catalog, sizer->resizing.pool.members.at[0]);
    EACH (lifetime, run->node_costs.lifetimes)
        if ((lifetime->launch || (lifetime->removed_for && !same(lifetime->removed_for, REMOVED_AS_LOST))) &&
            same(inferred_pool(run->catalog, lifetime->node).text, pool.text))
            return true;
    return false;
}

int sizer_replay(struct sizer *sizer, usec until, struct replay *out)
{
    const struct size_request *request = sizer->request;
    const node_list *nodes = &sizer->resizing.nodes;
    struct replay_options options = request->options;
    options.until = until;
    *out = (struct replay){ .policy = request->load_policy(request->context) };
    if (!out->policy)
        return -1;
    if (out->policy->recorded)
        return error_set(sizer->err, "-p recorded is history as it happened, so a different number of nodes "
                                     "cannot change it; choose a policy such as default");
    if (nodes->len && policy_scales_node(out->policy, nodes->at[0]->id))
        return error_set(
            sizer->err,
            "the policy's autoscaler sizes this pool itself; remove the pool's max from the policy");
    sizer->replays++;
    out->run = policy_run(out->policy, request->trace, &options, sizer->err);
    if (!out->run)
        return -1;
    sizer->has_prices = out->run->node_costs.priced;
    if (has_scaled_pool(sizer, out->run))
        return error_set(
            sizer->err,
            "the policy's autoscaler sizes this pool itself; take the autoscaler out of the policy");
    return 0;
}

void replay_release(struct replay *replay)
{
    run_destroy(replay->run);
    policy_destroy(replay->policy);
    *replay = (struct replay){ 0 };
}

int sizer_check_metrics(const struct sizer *sizer)
{
    for (size_t i = 0; i < sizer->request->target_count; i++)
        if (!sizer->measured[i] && sizer->has_placed_pods)
            return error_set(sizer->err, "--target: %s", sizer->missing.message);
    return 0;
}

bool request_limits_unserved(const struct size_request *request)
{
    for (size_t i = 0; i < request->target_count; i++)
        if (same(request->targets[i].metric, "pods.unserved"))
            return true;
    return false;
}

/* The pods that the resizing moves all arrive at one instant, as no real change of a pool would make them.
 * Their queueing behind one another says nothing of the pool's size. */
static void discount_queueing_of_moved_pods(const struct sizer *sizer, struct run *run)
{
    if (sizer->request->options.reschedule)
        return;
    EACH (pod, run->pods)
        if (pod->scheduled != NEVER && pod->extras->replaces == NONE && !pod->serial && pod->created == 0 &&
            map_get(&sizer->resizing.moved, key_pair(pod->namespace, pod->name)))
            pod->created += run_queue_wait(pod, CAUSE_BEHIND) + run_queue_wait(pod, CAUSE_REQUEST_LIMIT);
}

/* The pods that were still refused at the end are the last in run.refused_pods. */
static void prolong_refusals(struct run *run)
{
    int64_t refused = 0;
    EACH (period, run->gang_waits)
        if (period->at_end &&
            (period->reason.cause == CAUSE_RESOURCE_QUOTA || period->reason.cause == CAUSE_LIMIT_RANGE))
            refused += period->pods;
    for (size_t i = run->refused_pods.len; refused > 0 && i-- > 0; refused -= run->refused_pods.at[i].count)
        run->refused_pods.at[i].waited += LONGEST;
}

/* The run's end cuts short the waits of the pods that are still waiting, and those waits may never end. */
static void make_open_waits_endless(struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    run->end += LONGEST;
    /* The run may have ended at the instant at which a gang was held. */
    EACH (period, run->gang_waits)
        if (period->at_end && period->held && run->gangs[period->gang].admitted == NEVER)
            run->gangs[period->gang].unserved = MAX(1, run->gangs[period->gang].unserved);
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        if (run->gangs[gang].unserved)
            run->gangs[gang].unserved += LONGEST;
    prolong_refusals(run);
}

static void cancel_incurable_waits(struct run *run, const struct map *incurable)
{
    const struct demand *demand = &run->trace->demand;
    EACH (pod, run->pods)
        if (pod->scheduled == NEVER &&
            map_get(incurable, owner_key(pod->workload, pod->namespace, pod->name)))
            pod->ended = pod->created;
    EACH (gang, demand->gangs)
        if (map_get(incurable, owner_key(gang->workload, gang->namespace, gang->name)))
            run->gangs[gang - demand->gangs.at].unserved = 0;
    EACH (refused, run->refused_pods)
        if (refused->workload == NONE || map_get(incurable, owner_key(refused->workload, 0, 0)))
            refused->waited = 0;
    EACH (job, run->jobs)
        if (job->placed == NEVER &&
            map_get(incurable, owner_key((uint32_t)(job->workload - demand->workloads.at), 0, 0)))
            job->placed = job->submitted;
}

/* A run in which no pod is placed lacks some metrics.  That is not the user's mistake, so the error is only
 * saved here. */
static bool target_holds(struct sizer *sizer, size_t target, const struct metrics *metrics, double *value)
{
    struct error err;
    *value = NAN;
    const struct rule *typed = &sizer->request->targets[target];
    struct rule judged = rule_with_admission(typed);
    int holds = rule_holds(metrics_find(metrics, judged.metric) ? &judged : typed, metrics, value, &err);
    if (holds < 0 && !sizer->measured[target])
        sizer->missing = err;
    sizer->measured[target] |= holds >= 0;
    return holds > 0;
}

/* Judge the targets on waits again, after a change to the run: all of them, or only the endless ones. */
static void judge_waits_again(struct sizer *sizer, const struct run *run, bool only_endless, bool *holds,
                              struct size_trial *trial)
{
    const struct size_request *request = sizer->request;
    struct metrics metrics = { 0 };
    for (size_t i = 0; i < request->target_count; i++) {
        const struct rule *target = &request->targets[i];
        if (!rule_is_on_waits(target) || (only_endless && !wait_is_endless(trial->values[i])))
            continue;
        if (!metrics.summary.len)
            metrics = metrics_of(run);
        holds[i] = target_holds(sizer, i, &metrics, &trial->values[i]);
        trial->only_for_the_rest |= only_endless && holds[i];
    }
    metrics_release(&metrics);
}

static const struct waiting_pods *first_curable(const waiting_list *unserved, const struct map *incurable)
{
    EACH (pods, *unserved)
        if (pods->count > map_get(incurable, pods->owner))
            return pods;
    return NULL;
}

static char *zones_text(const struct resizing *resizing)
{
    const struct catalog *catalog = &resizing->trace->catalog;
    struct text text = { 0 };
    EACH (zone, resizing->pool.zones) {
        size_t count = 0;
        EACH (node, resizing->nodes)
            count +=
                pool_zone_of(&resizing->pool, catalog, *node) == (uint32_t)(zone - resizing->pool.zones.at);
        if (count && resizing->pool.zones.len > 1)
            text_format(&text, "%s%zu in %s", text.len ? ", " : "", count,
                        pool_zone_name(catalog, *zone).text);
    }
    return text.at;
}

struct size_trial trial_begin(const struct sizer *sizer, const struct trial_plan *plan,
                              const struct policy *policy)
{
    struct size_trial trial = { .nodes = plan->pool.nodes,
                                .largest_first = plan->pool.starts_empty,
                                .zones = zones_text(&sizer->resizing) };
    pool_prices_look_up(&sizer->resizing, plan->pool.type, policy, &trial);
    return trial;
}

int trial_judge(struct sizer *sizer, struct run *run, const waiting_list *unserved,
                const struct allowances *allowed, struct size_trial *trial)
{
    const struct size_request *request = sizer->request;
    const struct waiting_pods *curable = first_curable(unserved, &allowed->incurable);
    bool states_limit = request_limits_unserved(request);
    bool holds[MOST_TARGETS] = { 0 };
    trial->obstacle = curable ? waiting_pods_copy(curable) : waiting_pods_longest(run, &allowed->incurable);
    notes_merge(&trial->notes, &run->trace->reading_notes);
    notes_merge(&trial->notes, &run->trace->history_notes);
    notes_merge(&trial->notes, &run->notes);

    discount_queueing_of_moved_pods(sizer, run);
    struct metrics metrics = metrics_of(run);
    bool is_stuck = metrics_find(&metrics, "pods.still_waiting")->value > 0 ||
                    (request->options.until == NEVER && run_leaves_work(run));
    bool places_pods = metrics_find(&metrics, "pods.placed")->value > 0;
    bool all_hold = true;
    sizer->has_placed_pods |= places_pods;
    trial->unserved = (int64_t)metrics_find(&metrics, "pods.unserved")->value;
    for (size_t i = 0; i < request->target_count; i++)
        holds[i] = target_holds(sizer, i, &metrics, &trial->values[i]);
    metrics_release(&metrics);
    if (is_stuck) {
        make_open_waits_endless(run);
        judge_waits_again(sizer, run, false, holds, trial);
    }
    if (is_stuck && !curable && !states_limit && allowed->incurable.count) {
        cancel_incurable_waits(run, &allowed->incurable);
        judge_waits_again(sizer, run, true, holds, trial);
    }

    for (size_t i = 0; i < request->target_count; i++)
        all_hold &= holds[i];
    bool leaves_pods = !states_limit && (curable || trial->unserved > allowed->unserved);
    trial->verdict = !places_pods  ? TRIAL_PLACES_NO_POD
                     : !all_hold   ? TRIAL_MISSES_TARGET
                     : leaves_pods ? TRIAL_LEAVES_PODS
                                   : TRIAL_MEETS;
    return trial->unserved == 0 ? sizer_check_metrics(sizer) : 0;
}

void size_trial_release(struct size_trial *trial)
{
    waiting_pods_release(&trial->obstacle);
    notes_release(&trial->notes);
    free(trial->zones);
}
