#include "analysis/capacity/size.h"

#include <math.h>

#include "analysis/capacity/resizing.h"
#include "analysis/common/run_batch.h"
#include "base/text.h"
#include "policy/cluster_autoscaler/pools.h"

enum { LEAST_CEILING = 1000 };

struct search {
    const struct size_request *request;
    struct sizing *out;
    struct resizing resizing;
    struct error *err;
    bool measured[MOST_TARGETS]; /* some run had the metric */
    bool has_prices;
    struct error missing; /* the error for the latest metric that a run lacked */
};

static double price_of(const struct search *search, const struct policy *policy, const node_list *nodes)
{
    const struct trace *trace = search->request->trace;
    struct pricing pricing = policy_pricing(policy, trace);
    double sum = pricing_has_prices(&pricing) ? 0 : NAN;
    EACH (node, *nodes) {
        struct node_price quote = pricing_lookup(&trace->catalog, &pricing, *node);
        sum += quote.found ? quote.per_hour : NAN;
    }
    return sum;
}

static int check_metrics_exist(const struct search *search)
{
    for (size_t i = 0; i < search->request->target_count; i++)
        if (!search->measured[i])
            return error_set(search->err, "--target: %s", search->missing.message);
    return 0;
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

/* The run's end cuts short the waits of the pods that are still waiting, and those waits may never end.  This
 * changes the run, so measure it first. */
static struct metrics metrics_with_endless_waits(struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    run->end += LONGEST;
    for (size_t gang = 0; gang < demand->gangs.len; gang++)
        if (run->gangs[gang].unserved)
            run->gangs[gang].unserved += LONGEST;
    prolong_refusals(run);
    return metrics_of(run);
}

/* A run in which no pod is placed lacks some metrics.  That is not the user's mistake, so the error is only
 * saved here. */
static void check_target(struct search *search, size_t target, const struct metrics *metrics,
                         struct size_trial *trial)
{
    struct error err;
    trial->values[target] = NAN;
    const struct rule *typed = &search->request->targets[target];
    struct rule judged = rule_with_admission(typed);
    int holds = rule_holds(metrics_find(metrics, judged.metric) ? &judged : typed, metrics,
                           &trial->values[target], &err);
    trial->holds &= holds > 0;
    if (holds < 0 && !search->measured[target])
        search->missing = err;
    search->measured[target] |= holds >= 0;
}

static int evaluate_run(struct search *search, struct run *run, struct size_trial *trial)
{
    const struct size_request *request = search->request;
    struct metrics metrics = metrics_of(run);
    bool stuck = metrics_find(&metrics, "pods.still_waiting")->value > 0 ||
                 (request->options.until == NEVER && run_leaves_work(run));
    search->has_prices = run->node_costs.priced;
    struct metrics endless = stuck ? metrics_with_endless_waits(run) : (struct metrics){ 0 };
    trial->holds = metrics_find(&metrics, "pods.placed")->value > 0;
    trial->unserved = (int64_t)metrics_find(&metrics, "pods.unserved")->value;
    for (size_t i = 0; i < request->target_count; i++)
        check_target(search, i, stuck && rule_is_on_waits(&request->targets[i]) ? &endless : &metrics, trial);
    notes_merge(&trial->notes, &run->trace->reading_notes);
    notes_merge(&trial->notes, &run->trace->history_notes);
    notes_merge(&trial->notes, &run->notes);
    metrics_release(&metrics);
    metrics_release(&endless);
    return trial->unserved == 0 ? check_metrics_exist(search) : 0;
}

static bool has_scaled_pool(const struct search *search, const struct run *run)
{
    struct full_name pool = inferred_pool(run->catalog, search->resizing.members.at[0]);
    EACH (lifetime, run->node_costs.lifetimes)
        if ((lifetime->launch || lifetime->removed_for) &&
            same(inferred_pool(run->catalog, lifetime->node).text, pool.text))
            return true;
    return false;
}

static int replay(struct search *search, const struct policy *policy, const node_list *nodes,
                  struct size_trial *trial)
{
    const struct size_request *request = search->request;
    if (policy->recorded)
        return error_set(search->err, "-p recorded is history as it happened, so a different number of nodes "
                                      "cannot change it; choose a policy such as default");
    if (nodes->len && policy_scales_node(policy, nodes->at[0]->id))
        return error_set(
            search->err,
            "the policy's autoscaler sizes this pool itself; remove the pool's max from the policy");
    struct run *run = policy_run(policy, request->trace, &request->options, search->err);
    int status = run ? evaluate_run(search, run, trial) : -1;
    if (status == 0 && has_scaled_pool(search, run))
        status = error_set(
            search->err,
            "the policy's autoscaler sizes this pool itself; take the autoscaler out of the policy");
    trial->per_hour = price_of(search, policy, nodes);
    run_destroy(run);
    return status;
}

static int by_nodes(const void *left, const void *right)
{
    return COMPARE(((const struct size_trial *)left)->nodes, ((const struct size_trial *)right)->nodes);
}

/* Return NULL on failure.  The result is valid until the next call. */
static const struct size_trial *try_size(struct search *search, size_t type, int64_t count)
{
    struct size_curve *curve = &search->out->curves.at[type];
    struct size_trial trial = { .nodes = count };
    node_list nodes = resizing_apply(&search->resizing, type, (size_t)count);
    struct policy *policy = search->request->load_policy(search->request->context);
    int status = policy ? replay(search, policy, &nodes, &trial) : -1;
    policy_destroy(policy);
    vec_release(nodes);
    vec_push(curve->trials, trial);
    vec_sort(curve->trials, by_nodes);
    return status ? NULL : bsearch(&trial, curve->trials.at, curve->trials.len, sizeof trial, by_nodes);
}

static bool has_unserved_target(const struct size_request *request)
{
    for (size_t i = 0; i < request->target_count; i++)
        if (same(request->targets[i].metric, "pods.unserved"))
            return true;
    return false;
}

static int find_enough(struct search *search, size_t type)
{
    int64_t most = search->out->most_nodes;
    for (int64_t count = MIN(most, MAX(1, search->out->curves.at[type].present));;
         count = MIN(most, 2 * count)) {
        const struct size_trial *trial = try_size(search, type, count);
        if (!trial)
            return -1;
        if (count == most || (trial->holds && (trial->unserved == 0 || has_unserved_target(search->request))))
            return 0;
    }
}

static int find_fewest(struct search *search, size_t type)
{
    struct size_curve *curve = &search->out->curves.at[type];
    for (;;) {
        int64_t too_few = search->resizing.others ? -1 : 0;
        curve->best = NULL;
        EACH (trial, curve->trials) {
            if (!curve->best && size_trial_meets(search->out, trial))
                curve->best = trial;
            else if (!curve->best)
                too_few = trial->nodes;
        }
        if (!curve->best || curve->best->nodes == too_few + 1)
            return 0;
        if (!try_size(search, type, (too_few + curve->best->nodes) / 2))
            return -1;
    }
}

static double expense(const struct sizing *sizing, const struct size_curve *curve)
{
    return sizing->priced
               ? curve->best->per_hour
               : (double)(curve->best->nodes * amount_of(curve->model->node->allocatable, RESOURCE_CPU));
}

static void choose(struct sizing *sizing)
{
    sizing->priced = true;
    EACH (curve, sizing->curves)
        sizing->priced &= !curve->best || !isnan(curve->best->per_hour);
    EACH (curve, sizing->curves) {
        const struct size_curve *best = sizing->best;
        if (curve->best &&
            (!best || expense(sizing, curve) < expense(sizing, best) ||
             (expense(sizing, curve) == expense(sizing, best) && curve->best->nodes < best->best->nodes)))
            sizing->best = curve;
    }
}

static int search_all(struct search *search)
{
    struct sizing *out = search->out;
    for (size_t type = 0; type < out->curves.len; type++)
        if (find_enough(search, type))
            return -1;
    if (check_metrics_exist(search))
        return -1;
    if (!has_unserved_target(search->request))
        EACH (curve, out->curves)
            EACH (trial, curve->trials)
                out->tolerated = MIN(out->tolerated, trial->unserved);
    for (size_t type = 0; type < out->curves.len; type++)
        if (find_fewest(search, type))
            return -1;
    choose(out);
    size_t choices = 0;
    EACH (curve, out->curves)
        choices += curve->best != NULL;
    out->lacks_price = search->has_prices && !out->priced && choices > 1;
    return 0;
}

int size_pool(const struct size_request *request, struct sizing *out, struct error *err)
{
    struct search search = { .request = request, .out = out, .err = err };
    *out = (struct sizing){ .tolerated = INT64_MAX };
    int status = resizing_begin(&search.resizing, request->trace, request->pool, request->types, err);
    int64_t present = 0;
    EACH (type, search.resizing.types) {
        vec_push(out->curves,
                 (struct size_curve){ .type = node_type(&request->trace->catalog, type->models.at[0]),
                                      .model = type->models.at[0],
                                      .present = (int64_t)type->permanent.len });
        present += (int64_t)type->permanent.len;
    }
    out->pool = search.resizing.pool;
    out->most_nodes = request->most_nodes ? request->most_nodes : MAX(LEAST_CEILING, 4 * present);
    if (status == 0)
        status = search_all(&search);
    resizing_end(&search.resizing);
    return status;
}

enum answer sizing_answer(const struct sizing *sizing)
{
    return answer_of(sizing->best, sizing->best && (sizing->lacks_price ||
                                                    notes_have_omission(&sizing->best->best->notes)));
}

void sizing_release(struct sizing *sizing)
{
    EACH (curve, sizing->curves) {
        EACH (trial, curve->trials)
            notes_release(&trial->notes);
        vec_release(curve->trials);
    }
    vec_release(sizing->curves);
}
