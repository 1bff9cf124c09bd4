#include "analysis/size/ample.h"

#include "analysis/size/outages.h"

static struct bound_question question_on(const struct sizer *sizer, const struct pool_type *type,
                                         const struct run *run)
{
    return (struct bound_question){ &sizer->resizing, type, run, sizer->request->options.until != NEVER,
                                    NULL };
}

static void find_incurable(const struct sizer *sizer, const waiting_list *unserved, struct size_curve *curve,
                           struct ample_result *out)
{
    EACH (pods, *unserved) {
        out->is_too_few |= pods->lacks_only_room && !request_limits_unserved(sizer->request);
        if (pods->lacks_only_room)
            continue;
        map_set(&out->allowed.incurable, pods->owner, pods->count);
        vec_push(curve->incurable, waiting_pods_copy(pods));
    }
}

/* Return 1 if the plan's nodes are ample, 0 if they are not, or -1 with the error set. */
static int examine_run(struct sizer *sizer, const struct trial_plan *plan, const struct replay *replay,
                       struct size_curve *curve, struct ample_result *out)
{
    struct run *run = replay->run;
    bool is_ceiling = plan->pool.nodes == curve->ample_nodes;
    waiting_list unserved = waiting_pods_unserved(run, &sizer->resizing, plan->pool.type);
    if (unserved.len && !is_ceiling) {
        waiting_list_release(&unserved);
        return 0;
    }
    struct bound_question question = question_on(sizer, plan->pool.type, run);
    struct lower_bound bound = lower_bound_find(&question, out->zone_needs);
    /* The bound is for serving every pod. */
    if (!request_limits_unserved(sizer->request))
        curve->bound = bound;
    EACH (pod, run->pods)
        out->has_finishing_pods |= pod->ended != NEVER;
    find_incurable(sizer, &unserved, curve, out);
    struct size_trial trial = trial_begin(sizer, plan, replay->policy);
    out->allowed.unserved = INT64_MAX;
    int status = trial_judge(sizer, run, &unserved, &out->allowed, &trial);
    bool is_ample = is_ceiling || trial.unserved == 0;
    out->misses_at_ceiling = is_ceiling && trial.verdict != TRIAL_MEETS;
    curve->ample_unserved = out->allowed.unserved = trial.unserved;
    if (is_ample)
        notes_merge(&curve->notes, &trial.notes);
    if (is_ample && !is_ceiling)
        out->trial = trial;
    else
        size_trial_release(&trial);
    waiting_list_release(&unserved);
    return status ? -1 : is_ample;
}

static int try_as_ample(struct sizer *sizer, const struct trial_plan *plan, struct size_curve *curve,
                        struct ample_result *out)
{
    struct replay replay;
    sizer_arrange(sizer, plan);
    int result = sizer_replay(sizer, sizer->request->options.until, &replay)
                     ? -1
                     : examine_run(sizer, plan, &replay, curve, out);
    replay_release(&replay);
    return result;
}

/* The nodes that an outage leaves must hold the services that have to return.  However the pool is spread,
 * its fullest zone has at least an even share of it. */
static void raise_bound_for_outage(const struct sizer *sizer, const struct pool_type *type,
                                   const struct run *run, const struct map *unrecovered,
                                   struct lower_bound *bound)
{
    bool all_in_zones = true;
    EACH (zone, sizer->resizing.pool.zones)
        all_in_zones &= zone->name != NONE;
    struct bound_question question = question_on(sizer, type, run);
    question.only_services_except = unrecovered;
    struct lower_bound left = lower_bound_find(&question, NULL);
    int64_t count = (int64_t)sizer->resizing.pool.zones.len;
    int64_t nodes = 0;
    if (survives_each_node(sizer->request) && left.nodes)
        nodes = left.nodes + 1;
    if (survives_each_zone(sizer->request) && count > 1 && all_in_zones)
        nodes = (left.nodes * count + count - 2) / (count - 1);
    if (nodes <= bound->nodes)
        return;
    bound->nodes = nodes;
    snprintf(bound->reason.text, sizeof bound->reason.text, "%lld must be left after the loss of %s: %.240s",
             (long long)left.nodes, survives_each_node(sizer->request) ? "a node" : "the fullest zone",
             left.reason.text);
}

/* Lose each domain with that many nodes.  Return 1 if the failures are those that more nodes would not
 * prevent, 0 if that is not certain, or -1 with the error set. */
static int try_outages(struct sizer *sizer, const struct trial_plan *plan, struct size_curve *curve,
                       waiting_list *failed)
{
    bool is_ceiling = plan->pool.nodes == curve->ample_nodes;
    struct replay replay;
    sizer_arrange(sizer, plan);
    if (sizer_replay(sizer, sizer->request->options.until, &replay)) {
        replay_release(&replay);
        return -1;
    }
    waiting_list unserved = waiting_pods_unserved(replay.run, &sizer->resizing, plan->pool.type);
    bool is_certain = is_ceiling || unserved.len <= curve->incurable.len;
    usec time = outages_time(replay.run);
    waiting_list_release(&unserved);
    replay_release(&replay);
    if (is_certain && outages_replay(sizer, time, &(struct map){ 0 }, failed, &curve->notes))
        return -1;
    EACH (pods, *failed)
        is_certain &= is_ceiling || pods->is_not_replaced;
    return is_certain;
}

static void keep_worst_of_each(const waiting_list *failed, waiting_list *worst, struct map *counts)
{
    struct map kept = { 0 };
    EACH (pods, *failed)
        map_set(counts, pods->owner, MAX(pods->count, map_get(counts, pods->owner)));
    EACH (pods, *failed)
        if (pods->count == map_get(counts, pods->owner) && map_add(&kept, pods->owner, 1) == 1)
            vec_push(*worst, waiting_pods_copy(pods));
    map_release(&kept);
}

/* Outages are slow to replay on many nodes, so first try a few times the bound. */
static int find_unrecovered(struct sizer *sizer, const struct pool_type *type, struct size_curve *curve,
                            struct ample_result *out)
{
    enum { SPARE_NODES_IN_ZONE = 2 };
    int64_t nodes =
        MAX(3 * curve->bound.nodes, curve->present) + SPARE_NODES_IN_ZONE * (int64_t)type->models.len;
    struct trial_plan plan = { .pool = { type, MIN(nodes, curve->ample_nodes), out->zone_needs, false } };
    waiting_list failed = { 0 };
    int result = try_outages(sizer, &plan, curve, &failed);
    if (result == 0) {
        waiting_list_release(&failed);
        plan.pool.nodes = curve->ample_nodes;
        result = try_outages(sizer, &plan, curve, &failed);
    }
    keep_worst_of_each(&failed, &curve->unrecovered, &out->allowed.unrecovered);
    waiting_list_release(&failed);
    return MIN(result, 0);
}

int ample_replay(struct sizer *sizer, const struct pool_type *type, int64_t guess, int64_t ceiling,
                 struct size_curve *curve, struct ample_result *out)
{
    /* The bound needs to see each of the pool's own nodes. */
    struct trial_plan plan = { .pool = { .type = type, .nodes = MAX(guess, (int64_t)type->usable.len) } };
    struct replay replay;
    *out = (struct ample_result){ .zone_needs = NEW(int64_t, type->models.len) };
    curve->ample_nodes = ceiling;
    int status = try_as_ample(sizer, &plan, curve, out);
    if (status == 0) {
        plan.pool.nodes = ceiling;
        status = try_as_ample(sizer, &plan, curve, out);
    }
    if (status < 0 || !sizer->request->survive || out->is_too_few)
        return MIN(status, 0);
    if (find_unrecovered(sizer, type, curve, out))
        return -1;
    sizer_arrange(sizer, &plan);
    status = sizer_replay(sizer, sizer->request->options.until, &replay);
    if (status == 0 && !request_limits_unserved(sizer->request))
        raise_bound_for_outage(sizer, type, replay.run, &out->allowed.unrecovered, &curve->bound);
    replay_release(&replay);
    return status;
}

void ample_result_release(struct ample_result *result)
{
    map_release(&result->allowed.incurable);
    map_release(&result->allowed.unrecovered);
    free(result->zone_needs);
    size_trial_release(&result->trial);
}
