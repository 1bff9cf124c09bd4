#include "analysis/advise/money/cost_plan.h"

#include "analysis/advise/cluster_facts.h"
#include "analysis/advise/money/stress.h"
#include "base/text.h"
#include "whatif/node_removals.h"

#define COPY_VEC(to, from) (free((to).at), (to).at = (from).at, (to).len = (from).len, vec_unshare(to))

/* A pool of this many nodes or more is searched in steps of several. */
enum { FINEST_STEPS = 32 };

static const unsigned every_stress =
    BIT(HARM_ZONE_LOSS) | BIT(HARM_NODE_LOSS) | BIT(HARM_ROLLOUT) | BIT(HARM_MAXIMA);

static void save_demand(struct saved_demand *saved, const struct demand *demand)
{
    COPY_VEC(saved->demand.steps, demand->steps);
    COPY_VEC(saved->demand.tasks, demand->tasks);
    vec_extend(saved->revisions, demand->workloads.len);
    for (size_t i = 0; i < demand->workloads.len; i++)
        COPY_VEC(saved->revisions.at[i], demand->workloads.at[i].revisions);
}

static void restore_demand(struct cost_plan *plan, const struct saved_demand *saved)
{
    struct demand *demand = &plan->input.trace->demand;
    COPY_VEC(demand->steps, saved->demand.steps);
    COPY_VEC(demand->tasks, saved->demand.tasks);
    for (size_t i = 0; i < saved->revisions.len; i++)
        COPY_VEC(demand->workloads.at[i].revisions, saved->revisions.at[i]);
}

static void saved_demand_release(struct saved_demand *saved)
{
    EACH (revisions, saved->revisions)
        vec_release(*revisions);
    vec_release(saved->revisions);
    demand_release(&saved->demand);
}

int cost_plan_open(struct cost_plan *plan, struct adviser *adviser)
{
    *plan = (struct cost_plan){ .adviser = adviser };
    if (trial_prepare(&plan->input, adviser, NULL, NULL) || trial_run(&plan->input, adviser, NEVER))
        return -1;
    plan->before = assessment_of(plan->input.run);
    plan->now = assessment_of(plan->input.run);
    plan->pins = node_pins_find(plan->input.trace);
    save_demand(&plan->original, &plan->input.trace->demand);
    pools_find(plan);
    return 0;
}

void cost_plan_release(struct cost_plan *plan)
{
    EACH (pool, plan->pools)
        vec_release(pool->nodes);
    for (enum harm harm = 0; harm < HARMS; harm++)
        map_release(&plan->failed_before[harm]);
    vec_release(plan->pools);
    vec_release(plan->pins);
    vec_release(plan->requests);
    map_release(&plan->watched);
    map_release(&plan->occupied);
    map_release(&plan->unsearched);
    map_release(&plan->replayed_before);
    assessment_release(&plan->before);
    assessment_release(&plan->now);
    saved_demand_release(&plan->original);
    saved_demand_release(&plan->others);
    trial_release(&plan->input);
}

/* `flags` may be NULL. */
static int apply(struct cost_plan *plan, enum what_if kind, const char *value, struct text *flags)
{
    if (flags)
        text_format(flags, "%s--%s %s", flags->len ? " " : "", what_if_name(kind), value);
    return what_if_apply(plan->input.trace, kind, value, plan->adviser->request->err);
}

static int apply_requests(struct cost_plan *plan, struct text *flags)
{
    EACH (value, plan->requests)
        if (apply(plan, WHAT_IF_REQUESTS, *value, flags))
            return -1;
    return 0;
}

static int apply_change(struct cost_plan *plan, const struct planned_pool *pool, struct pool_change change,
                        struct text *flags)
{
    struct text value = { 0 };
    if (change.type)
        text_format(&value, "%s:%zu:%s", pool->query, change.count, change.type);
    else
        text_format(&value, "%zu:%s", change.count, pool->query);
    int status = change.count ? apply(plan, change.type ? WHAT_IF_REPLACE_NODES : WHAT_IF_REMOVE_NODES,
                                      text_string(&value), flags)
                              : 0;
    text_release(&value);
    return status;
}

static void watch_workloads(struct cost_plan *plan, const struct planned_pool *pool)
{
    const struct run *run = plan->input.run;
    struct map seen = { 0 };
    struct map suits = { 0 };
    map_reset(&plan->watched);
    EACH (pod, run->pods) {
        if (!is_placed_work(run, pod))
            continue;
        uint64_t key = suitability_key(pod->shape);
        if (map_add(&seen, key, 1) == 1)
            map_set(&suits, key, pool_suits_pod(plan, pool, pod->shape));
        if (map_get(&suits, key))
            map_set(&plan->watched, workload_key_of(run, pod), 1);
    }
    map_release(&seen);
    map_release(&suits);
}

/* These changes have all been applied before, so they cannot fail. */
void cost_plan_select_pool(struct cost_plan *plan, struct planned_pool *pool)
{
    restore_demand(plan, &plan->original);
    apply_requests(plan, NULL);
    EACH (other, plan->pools)
        if (other != pool)
            apply_change(plan, other, other->change, NULL);
    save_demand(&plan->others, &plan->input.trace->demand);
    node_removals_sort(plan->input.trace, &pool->nodes);
    watch_workloads(plan, pool);
}

/* Replay the plan's trace as it stands. */
static int replay(struct cost_plan *plan, struct advice_trial *trial)
{
    *trial = (struct advice_trial){ .trace = plan->input.trace };
    trial->policy = remedy_load_policy(plan->adviser->request, NULL, trial->trace);
    int status = trial->policy ? trial_run(trial, plan->adviser, NEVER) : -1;
    trial->trace = NULL;
    return status;
}

/* A workload may fail a stress whatever the change.  That is looked into only once one does. */
static int replay_stress_before(struct cost_plan *plan, enum harm kind, const struct map *failed)
{
    struct map unknown = { 0 };
    EACH (slot, *failed)
        if (slot->value > map_get(&plan->failed_before[kind], slot->key) &&
            map_add(&plan->replayed_before, hash_mix(kind, kind == HARM_NODE_LOSS ? slot->key : 0), 1) == 1)
            map_set(&unknown, slot->key, 1);
    restore_demand(plan, &plan->original);
    struct stress stress = { plan->adviser, plan->input.trace, plan->input.run, &unknown };
    int status = unknown.count ? stress_replay(&stress, kind, &plan->failed_before[kind]) : 0;
    map_release(&unknown);
    return status;
}

/* Where an autoscaler that the policy lacks adds nodes, a maximum may be beyond the present ones by design.
 * Falling further short of such a one is only a drawback. */
static bool fails_stress(const struct cost_plan *plan, enum harm kind, const struct map *failed)
{
    if (kind != HARM_MAXIMA || !node_autoscaler_is_missing(plan->adviser))
        return any_count_grows(&plan->failed_before[kind], failed);
    EACH (slot, *failed)
        if (slot->value && !map_get(&plan->failed_before[kind], slot->key))
            return true;
    return false;
}

static enum harm harm_under_stress(struct cost_plan *plan, const struct run *run, unsigned stresses,
                                   struct assessment *after)
{
    struct saved_demand changed = { 0 };
    enum harm harm = HARM_NONE;
    save_demand(&changed, &plan->input.trace->demand);
    for (enum harm kind = HARM_ZONE_LOSS; kind < HARMS && !harm; kind++) {
        if (!(stresses & BIT(kind)))
            continue;
        struct stress stress = { plan->adviser, plan->input.trace, run, &plan->watched };
        struct map failed = { 0 };
        restore_demand(plan, &changed);
        if (stress_replay(&stress, kind, &failed) || replay_stress_before(plan, kind, &failed))
            harm = HARM_NO_REPLAY;
        else if (fails_stress(plan, kind, &failed))
            harm = kind;
        else if (kind == HARM_MAXIMA)
            after->lowers_unreached_maximum = any_count_grows(&plan->failed_before[kind], &failed);
        map_release(&failed);
    }
    saved_demand_release(&changed);
    return harm;
}

/* Removing nodes that no pod uses packs no pod more tightly. */
static bool minds_fullness(const struct cost_plan *plan, const struct planned_pool *pool,
                           struct pool_change change)
{
    return !pool->is_autoscaled && (change.type || change.count > pool_unused_nodes(plan, pool));
}

/* Pools that earlier changes have filled, by losing only unused nodes, may stay as full. */
static enum harm harm_of(const struct cost_plan *plan, const struct assessment *after, bool minds_fullness)
{
    struct assessment before = plan->before;
    before.fullness = plan->now.fullness;
    return assessment_harm(&before, after, minds_fullness);
}

/* `stresses` has a bit for each one to replay.  Release `after` in any case. */
static enum harm try_change(struct cost_plan *plan, const struct planned_pool *pool,
                            struct pool_change change, unsigned stresses, struct assessment *after)
{
    struct advice_trial trial = { 0 };
    enum harm harm = HARM_NO_REPLAY;
    assessment_release(after);
    restore_demand(plan, &plan->others);
    if (apply_change(plan, pool, change, NULL) == 0 && replay(plan, &trial) == 0) {
        *after = assessment_of(trial.run);
        harm = harm_of(plan, after, minds_fullness(plan, pool, change));
    }
    if (!harm && stresses && plan->watched.count)
        harm = harm_under_stress(plan, trial.run, stresses, after);
    trial_release(&trial);
    return harm;
}

struct search {
    struct cost_plan *plan;
    struct planned_pool *pool;
    const char *type;
    size_t first, last, stride;
    size_t first_harmful; /* steps count from 1 */
    struct assessment after;
};

/* The last step may be a shorter one. */
static struct pool_change change_at(const struct search *search, size_t step)
{
    size_t count = search->type
                       ? search->first - MIN((step - 1) * search->stride, search->first - search->last)
                       : MIN(search->first - 1 + step * search->stride, search->last);
    return (struct pool_change){ count, search->type };
}

static bool is_harmless(struct search *search, size_t step, unsigned stresses)
{
    enum harm harm =
        try_change(search->plan, search->pool, change_at(search, step), stresses, &search->after);
    if (harm) {
        search->first_harmful = step;
        search->pool->limit = harm;
    }
    return !harm;
}

/* Most pools can spare nothing, so the first step is tried first. */
static size_t last_harmless_step(struct search *search, unsigned stresses)
{
    size_t harmless = 0;
    while (harmless + 1 < search->first_harmful) {
        size_t step = harmless ? (harmless + search->first_harmful) / 2 : 1;
        harmless = is_harmless(search, step, stresses) ? step : harmless;
    }
    return harmless;
}

static bool saves(const struct bill *saved, double least_saving)
{
    return saved->unpriced > 0 && least_saving == 0 ? saved->cores > 0
                                                    : saved->unpriced >= 0 && saved->per_month > least_saving;
}

/* A stress takes several replays.  So one is bisected for only after it has failed the best count so far. */
bool cost_plan_search(struct cost_plan *plan, struct planned_pool *pool, const char *type, size_t first,
                      size_t last, double least_saving)
{
    size_t range = type ? first - last : last - first;
    size_t stride = 1 + (type ? first : pool->nodes.len) / FINEST_STEPS;
    struct search search = { .plan = plan,
                             .pool = pool,
                             .type = type,
                             .first = first,
                             .last = last,
                             .stride = stride,
                             .first_harmful = (range + (type ? stride - 1 : 0)) / stride + 2 };
    pool->limit = HARM_NONE;
    bool moves_pods = type || last > pool_unused_nodes(plan, pool);
    if (moves_pods && plan->adviser->findings->replays >= plan->last_replay) {
        map_set(&plan->unsearched, (uint64_t)(pool - plan->pools.at), 1);
        return false;
    }
    size_t step = !moves_pods ? search.first_harmful - 1 : last_harmless_step(&search, 0);
    for (unsigned stresses = 0; step && !is_harmless(&search, step, every_stress);) {
        stresses |= (unsigned)BIT(pool->limit);
        step = last_harmless_step(&search, stresses & every_stress);
    }
    if (pool->limit == HARM_NO_REPLAY)
        findings_gap(plan->adviser->findings, GAP_CANNOT_TELL, pool->name,
                     "A smaller pool %s could not be replayed: %s.", pool->name,
                     plan->adviser->request->err->message);
    struct bill saved = plan->now.bill;
    bill_add(&saved, &search.after.bill, -1);
    if (!step || !saves(&saved, least_saving)) {
        assessment_release(&search.after);
        return false;
    }
    bill_add(&pool->saved, &saved, 1);
    pool->change = change_at(&search, step);
    pool->lowers_unreached_maximum = search.after.lowers_unreached_maximum;
    assessment_release(&plan->now);
    plan->now = search.after;
    return true;
}

void cost_plan_undo(struct cost_plan *plan, struct planned_pool *pool, struct pool_change earlier)
{
    bill_add(&plan->now.bill, &pool->saved, 1);
    pool->saved = (struct bill){ 0 };
    pool->change = earlier;
}

const char *cost_plan_replay_alone(struct cost_plan *plan, const struct planned_pool *pool,
                                   struct assessment *after)
{
    struct text flags = { 0 };
    struct advice_trial trial = { 0 };
    const char *shown = NULL;
    restore_demand(plan, &plan->original);
    int status = pool ? 0 : apply_requests(plan, &flags);
    EACH (each, plan->pools)
        if (status == 0 && (pool ? each == pool : each->needs_requests))
            status = apply_change(plan, each, each->change, &flags);
    *after = (struct assessment){ 0 };
    if (status == 0 && replay(plan, &trial) == 0) {
        *after = assessment_of(trial.run);
        if (!assessment_harm(&plan->before, after, false))
            shown = findings_text(plan->adviser->findings, "%s", text_string(&flags));
    }
    trial_release(&trial);
    text_release(&flags);
    restore_demand(plan, &plan->original);
    return shown;
}

static int64_t pods_left_pending(const struct run *run)
{
    int64_t pods = run->pods_held_at_end;
    EACH (pod, run->pods)
        pods += pod->outcome == OUTCOME_PENDING;
    return pods;
}

bool cost_plan_accepts_patch(struct cost_plan *plan, const char *patch)
{
    struct advice_trial trial = { 0 };
    bool accepts = trial_prepare(&trial, plan->adviser, &(struct remedy){ .patch = patch }, NULL) == 0 &&
                   trial_run(&trial, plan->adviser, NEVER) == 0 &&
                   pods_left_pending(trial.run) <= pods_left_pending(plan->input.run);
    trial_release(&trial);
    return accepts;
}
