#include "analysis/size/size.h"

#include <math.h>

#include "analysis/size/ample.h"
#include "analysis/size/outages.h"
#include "analysis/size/pool_prices.h"
#include "base/text.h"

enum {
    LEAST_CEILING = 1000,
    /* If only a few owners' pods are left without a node, it is worth letting them go first. */
    MOST_FAVOURED = 8,
    MOST_RETRIES = 2,
};

/* The search for one type. */
struct search {
    struct sizer *sizer;
    const struct pool_type *type;
    struct size_curve *curve;
    struct ample_result ample;
};

/* Return whether that favours an owner that was not favoured before. */
static bool favour_unserved(const struct search *search, const waiting_list *unserved, struct map *favoured)
{
    size_t before = favoured->count;
    if (unserved->len > MOST_FAVOURED + search->curve->incurable.len)
        return false;
    EACH (pods, *unserved)
        if (pods->count > map_get(&search->ample.allowed.incurable, pods->owner))
            map_set(favoured, pods->owner, 1);
    return favoured->count > before;
}

static int judge_outages(struct search *search, usec time, struct size_trial *trial)
{
    waiting_list failed = { 0 };
    int status =
        outages_replay(search->sizer, time, &search->ample.allowed.unrecovered, &failed, &trial->notes);
    if (failed.len) {
        trial->verdict = TRIAL_FAILS_OUTAGE;
        waiting_pods_release(&trial->obstacle);
        trial->obstacle = waiting_pods_copy(&failed.at[0]);
    }
    waiting_list_release(&failed);
    return status;
}

/* The trace must be arranged as planned.  *may_retry says whether the plan has since become a better one. */
static int run_trial(struct search *search, struct trial_plan *plan, struct size_trial *trial,
                     bool *may_retry)
{
    struct sizer *sizer = search->sizer;
    usec loss_time = NEVER;
    struct replay replay;
    *trial = (struct size_trial){ .nodes = plan->pool.nodes };
    int status = sizer_replay(sizer, sizer->request->options.until, &replay);
    if (status == 0) {
        waiting_list unserved = waiting_pods_unserved(replay.run, &sizer->resizing, search->type);
        *trial = trial_begin(sizer, plan, replay.policy);
        if (sizer->request->survive)
            loss_time = outages_time(replay.run);
        status = trial_judge(sizer, replay.run, &unserved, &search->ample.allowed, trial);
        *may_retry = trial->largest_first && trial->verdict != TRIAL_MEETS &&
                     favour_unserved(search, &unserved, &plan->favoured);
        waiting_list_release(&unserved);
    }
    replay_release(&replay);
    if (status == 0 && trial->verdict == TRIAL_MEETS && loss_time != NEVER)
        status = judge_outages(search, loss_time, trial);
    return status;
}

static struct size_trial *trial_with(const struct size_curve *curve, int64_t nodes)
{
    EACH (trial, curve->trials)
        if (trial->nodes == nodes)
            return trial;
    return NULL;
}

/* A later trial of a size replaces an earlier one, which has failed. */
static void keep_trial(struct size_curve *curve, const struct size_trial *trial)
{
    size_t place = 0;
    while (place < curve->trials.len && curve->trials.at[place].nodes < trial->nodes)
        place++;
    if (trial_with(curve, trial->nodes)) {
        size_trial_release(vec_address(curve->trials, place));
        vec_remove(curve->trials, place);
    }
    vec_insert(curve->trials, place, *trial);
}

/* Return 1 if the size meets, 0 if it does not, or -1 with the error set. */
static int try_size(struct search *search, int64_t nodes, bool largest_first)
{
    struct trial_plan plan = { .pool = { search->type, nodes, search->ample.zone_needs, largest_first } };
    int result = 0;
    bool may_retry = true;
    for (int retries = 0; result == 0 && may_retry && retries <= MOST_RETRIES; retries++) {
        struct size_trial trial;
        if (!sizer_arrange(search->sizer, &plan))
            break;
        result = run_trial(search, &plan, &trial, &may_retry) ? -1 : trial.verdict == TRIAL_MEETS;
        may_retry &= nodes >= search->curve->bound.nodes;
        keep_trial(search->curve, &trial);
    }
    map_release(&plan.favoured);
    return result;
}

/* The sizes between `too_few` and `enough` are open.  `enough` is above `most` until some size meets. */
struct range {
    int64_t too_few, enough, most;
};

/* The answer is usually near the lower bound, so the search takes growing steps up from there.  But the bound
 * leaves out pods that finish, and an overloaded cluster is slow to replay, so with those it bisects. */
static int64_t next_size(const struct search *search, const struct range *range)
{
    int64_t bound = search->curve->bound.nodes;
    bool has_enough = range->enough <= range->most;
    int64_t middle = (range->too_few + range->enough) / 2;
    if (range->enough <= bound)
        return range->enough - 1; /* to show what is then lacking */
    if (has_enough && search->ample.has_finishing_pods && 4 * bound < range->enough)
        return MAX(middle, bound);
    if (range->too_few < bound)
        return bound;
    int64_t step = MAX(MAX(1, bound / 32), range->too_few - bound);
    return MIN(range->too_few + step, has_enough ? middle : range->most);
}

/* Try one size, and narrow the range by the result.  Return 0, or -1 with the error set. */
static int narrow_at(struct search *search, struct range *range, int64_t nodes, bool largest_first)
{
    int meets = try_size(search, nodes, largest_first);
    *(meets > 0 ? &range->enough : &range->too_few) = nodes;
    /* The bound takes Kubernetes' filters for granted, and a policy may do without them. */
    if (meets > 0 && nodes < search->curve->bound.nodes)
        search->curve->bound = (struct lower_bound){ .is_disproved = true };
    return meets < 0 ? -1 : 0;
}

static int narrow(struct search *search, struct range *range, bool largest_first)
{
    while (range->too_few + 1 < range->enough)
        if (narrow_at(search, range, next_size(search, range), largest_first))
            return -1;
    return 0;
}

/* The number of nodes of the type that have the CPUs of the pool as it is. */
static int64_t like_present_pool(const struct search *search)
{
    const struct pool_types *pool = &search->sizer->resizing.pool;
    int64_t each = amount_of(pool_type_example(search->type)->node->allocatable, RESOURCE_CPU);
    double cpus = 0;
    if (pool->types.len == 1 || each == 0)
        return MAX(1, search->type->present);
    EACH (type, pool->types)
        cpus += (double)type->present *
                (double)amount_of(pool_type_example(type)->node->allocatable, RESOURCE_CPU);
    return MAX(1, (int64_t)MIN(ceil(cpus / (double)each), 1e9));
}

static int search_in_order(struct search *search, struct range *range)
{
    struct size_curve *curve = search->curve;
    int64_t first = like_present_pool(search);
    /* Only a target that more nodes make harder, such as one on cost, can still be met. */
    if (search->ample.misses_at_ceiling)
        range->most = MIN(range->most, 8 * MAX(first, curve->bound.nodes));
    range->enough = range->most + 1;
    if (search->ample.trial.nodes && search->ample.trial.nodes <= range->most &&
        !search->sizer->request->survive) {
        *(search->ample.trial.verdict == TRIAL_MEETS ? &range->enough : &range->too_few) =
            search->ample.trial.nodes;
        keep_trial(curve, &search->ample.trial);
        search->ample.trial = (struct size_trial){ 0 };
    } else if (first >= curve->bound.nodes && (search->type->present || first > 4 * curve->bound.nodes) &&
               narrow_at(search, range, MIN(first, range->most), false)) {
        return -1;
    }
    return narrow(search, range, false);
}

/* Such a size failed only in the input's order. */
static void drop_failures_above(struct size_curve *curve, int64_t nodes)
{
    for (size_t i = curve->trials.len; i-- > 0 && curve->trials.at[i].nodes > nodes;) {
        if (curve->trials.at[i].verdict != TRIAL_MEETS) {
            size_trial_release(&curve->trials.at[i]);
            vec_remove(curve->trials, i);
        }
    }
}

static int search_type(struct search *search, int64_t most)
{
    struct size_curve *curve = search->curve;
    int64_t none = search->sizer->resizing.pool.has_others ? -1 : 0;
    struct range range = { .too_few = none, .most = most };
    if (search_in_order(search, &range))
        return -1;
    const struct size_trial *below = trial_with(curve, range.too_few);
    curve->nodes_in_order = range.enough <= range.most ? range.enough : -1;
    if (below)
        curve->obstacle_in_order = waiting_pods_copy(&below->obstacle);
    bool leaves_pods =
        below && (below->unserved > curve->ample_unserved || below->verdict == TRIAL_FAILS_OUTAGE);
    if (leaves_pods && range.too_few >= MAX(1, curve->bound.nodes)) {
        int meets = try_size(search, range.too_few, true);
        if (meets > 0)
            range = (struct range){ none, range.too_few, range.most };
        if (meets < 0 || narrow(search, &range, true))
            return -1;
    }
    drop_failures_above(curve, range.enough);
    curve->best = range.enough <= range.most ? trial_with(curve, range.enough) : NULL;
    return 0;
}

static int64_t count_incurable(const struct search *search)
{
    int64_t count = 0;
    EACH (pods, search->curve->incurable)
        count += pods->count;
    return request_limits_unserved(search->sizer->request) ? 0 : count;
}

static bool serves_more(const struct search *a, const struct search *b)
{
    if (a->ample.is_too_few || b->ample.is_too_few)
        return false;
    if (count_incurable(a) != count_incurable(b))
        return count_incurable(a) < count_incurable(b);
    return a->curve->unrecovered.len < b->curve->unrecovered.len;
}

static int search_all(struct search *searches, size_t count, int64_t ceiling, int64_t most)
{
    for (struct search *search = searches; search < searches + count; search++)
        if (ample_replay(search->sizer, search->type, MIN(like_present_pool(search), ceiling), ceiling,
                         search->curve, &search->ample))
            return -1;
    for (struct search *search = searches; search < searches + count; search++) {
        for (size_t other = 0; other < count; other++)
            search->curve->is_outdone |= serves_more(&searches[other], search);
        if (!search->curve->is_outdone && !search->ample.is_too_few && search_type(search, most))
            return -1;
    }
    return 0;
}

static int size_types(struct sizer *sizer, struct sizing *out)
{
    const struct pool_types *pool = &sizer->resizing.pool;
    struct search *searches = NEW(struct search, pool->types.len);

    vec_extend(out->curves, pool->types.len);
    for (size_t i = 0; i < pool->types.len; i++) {
        const struct pool_type *type = &pool->types.at[i];
        out->curves.at[i] = (struct size_curve){ .type = type->name,
                                                 .model = pool_type_example(type),
                                                 .present = type->present,
                                                 .unusable = type->present - (int64_t)type->usable.len,
                                                 .nodes_in_order = -1 };
        searches[i] = (struct search){ .sizer = sizer, .type = type, .curve = &out->curves.at[i] };
    }
    int64_t ceiling = MAX(LEAST_CEILING, 4 * pool->present);
    out->most_nodes = sizer->request->most_nodes ? sizer->request->most_nodes : ceiling;
    int status = search_all(searches, pool->types.len, MAX(ceiling, out->most_nodes), out->most_nodes);
    for (size_t i = 0; i < pool->types.len; i++)
        ample_result_release(&searches[i].ample);
    free(searches);
    return status ? -1 : sizer_check_metrics(sizer);
}

int size_pool(const struct size_request *request, struct sizing *out, struct error *err)
{
    struct sizer sizer = { .request = request, .err = err };
    *out = (struct sizing){ 0 };
    struct pool_question question = { request->pool, request->types, survived_label(request) };
    int status = resizing_begin(&sizer.resizing, request->trace, &question, request->spot_share, err);
    if (status == 0 && request->survive)
        status = outages_check_request(&sizer);
    if (status == 0)
        status = size_types(&sizer, out);
    out->pool = sizer.resizing.pool.pool;
    out->pool_spot_share = sizer.resizing.pool.spot_share;
    out->has_prices = sizer.has_prices;
    out->replays = sizer.replays;
    if (status == 0)
        pool_prices_choose(out, request->spot_share);
    resizing_end(&sizer.resizing);
    return status;
}

enum answer sizing_answer(const struct sizing *sizing)
{
    if (!sizing->best || !size_curve_answers(sizing->best))
        return ANSWER_NO;
    return answer_of(true, sizing->lacks_price || notes_have_omission(&sizing->best->best->notes));
}

void sizing_release(struct sizing *sizing)
{
    EACH (curve, sizing->curves) {
        EACH (trial, curve->trials)
            size_trial_release(trial);
        vec_release(curve->trials);
        waiting_list_release(&curve->incurable);
        waiting_list_release(&curve->unrecovered);
        waiting_pods_release(&curve->obstacle_in_order);
        notes_release(&curve->notes);
    }
    vec_release(sizing->curves);
}
