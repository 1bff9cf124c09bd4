/* oversized_requests.c - requests that are far above usage, and the nodes that they alone keep busy */
#include "analysis/advise/money/money.h"
#include "analysis/advise/money/request_cuts.h"
#include "analysis/advise/patches.h"

enum { MOST_WORKLOADS_CUT = 20, MOST_WORKLOADS_TOLD = 3 };

static const char *const resource_names[USAGE_RESOURCES] = { "cpu", "memory" };

/* As a manifest would state it. */
static struct brief request_text(uint32_t resource, double amount)
{
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, resource == RESOURCE_CPU ? "%.0fm" : "%.0fMi",
             ceil(resource == RESOURCE_CPU ? amount : amount / MEBIBYTE));
    return brief;
}

static void enter_cut(struct cost_plan *plan, const struct cut *cut)
{
    struct text value = { 0 };
    text_format(&value, "%s/%s", cut->name, cut->container);
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
        if (cut->to[resource])
            text_format(&value, "%s%s=%s", strchr(text_string(&value), ':') ? "," : ":",
                        resource_names[resource], request_text(resource, (double)cut->to[resource]).text);
    vec_push(plan->requests, findings_text(plan->adviser->findings, "%s", text_string(&value)));
    text_release(&value);
}

static const char *patch_for(struct cost_plan *plan, const cut_list *cuts)
{
    const struct catalog *catalog = &plan->input.trace->catalog;
    json_t *patches = json_array();
    EACH (cut, *cuts) {
        if (!cut->can_patch)
            continue;
        json_t *requests = json_object();
        json_t *patch = patch_of(cut->workload->kind, catalog_text(catalog, cut->workload->namespace),
                                 catalog_text(catalog, cut->workload->name));
        for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
            if (cut->to[resource])
                json_object_set_new(requests, resource_names[resource],
                                    json_string(request_text(resource, (double)cut->to[resource]).text));
        patch_set(patch, "spec.template.spec.containers",
                  json_pack("[{sss{so}}]", "name", cut->container, "resources", "requests", requests));
        json_array_append_new(patches, patch);
    }
    const char *text = json_array_size(patches) ? patches_text(plan->adviser->findings, patches) : NULL;
    json_decref(patches);
    return text && cost_plan_accepts_patch(plan, text) ? text : NULL;
}

static void tell_cuts(struct money_item *item, const cut_list *cuts)
{
    struct findings *findings = item->plan->adviser->findings;
    const char **others = ARENA_NEW(&findings->arena, const char *, cuts->len);
    double from[USAGE_RESOURCES] = { 0 };
    double to[USAGE_RESOURCES] = { 0 };
    size_t effects = 0;
    item->advice.other_subjects.at = others;
    EACH (cut, *cuts) {
        if (cut > cuts->at)
            others[item->advice.other_subjects.len++] = cut->name;
        for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
            if (!cut->to[resource])
                continue;
            from[resource] += (double)cut->from[resource] * (double)cut->pods;
            to[resource] += (double)cut->to[resource] * (double)cut->pods;
            if (cut < cuts->at + MOST_WORKLOADS_TOLD)
                text_format(&item->text, " A pod of %s requests %s of %s and uses at most %s, so %s will do.",
                            cut->name, request_text(resource, (double)cut->from[resource]).text,
                            resource_names[resource], request_text(resource, cut->peak[resource]).text,
                            request_text(resource, (double)cut->to[resource]).text);
        }
    }
    if (cuts->len > MOST_WORKLOADS_TOLD)
        text_format(&item->text, " The same goes for %zu more.", cuts->len - MOST_WORKLOADS_TOLD);
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++)
        if (from[resource] > 0)
            item->advice.effects[effects++] =
                (struct effect){ resource == RESOURCE_CPU ? "cores that they request"
                                                          : "memory that they request",
                                 findings_text(findings, "%s", quantity_text(resource, from[resource]).text),
                                 findings_text(findings, "%s", quantity_text(resource, to[resource]).text) };
}

static usec span_of_usage(const struct trace_usage *usage, const struct workload *workload)
{
    usec first = NEVER;
    usec last = INT64_MIN;
    EACH (row, usage->rows) {
        if (row->namespace != workload->namespace || row->workload != workload->name)
            continue;
        usec time = row->time - (row->dated ? usage->first_date : 0);
        first = MIN(first, time);
        last = MAX(last, time);
    }
    return first == NEVER ? 0 : last - first;
}

static void tell_risks(struct money_item *item, const cut_list *cuts)
{
    const struct trace *trace = item->plan->input.trace;
    bool cuts_memory = false;
    bool is_autoscaled = false;
    bool is_guaranteed = false;
    usec span = NEVER;
    EACH (cut, *cuts) {

        const struct pod_spec *spec = cut->shape->spec;
        span = MIN(span, span_of_usage(&trace->usage, cut->workload));
        cuts_memory |= cut->to[RESOURCE_MEMORY] > 0;
        is_autoscaled |= cut->is_autoscaled;
        is_guaranteed |= spec->limits[RESOURCE_CPU] &&
                         spec->limits[RESOURCE_CPU] == amount_of(spec->requests->needs, RESOURCE_CPU) &&
                         spec->limits[RESOURCE_MEMORY] == amount_of(spec->requests->needs, RESOURCE_MEMORY);
    }
    text_format(&item->drawback,
                " The pods restart once. The usage covers %s. Above the new request, a pod on a busy node "
                "may be slowed%s.",
                span > 0 ? duration_text(span).text : "a single instant", cuts_memory ? " or evicted" : "");
    if (is_autoscaled)
        text_format(&item->drawback, " A pod autoscaler's target is a share of the request, so it will add "
                                     "replicas at a lower load than now, though not at the known peak.");
    if (is_guaranteed)
        text_format(&item->drawback, " Limits stay, so Guaranteed pods become Burstable.");
}

static bool runs_cut_pods(const struct cost_plan *plan, const struct planned_pool *pool, const cut_list *cuts)
{
    EACH (cut, *cuts)
        if (pool_suits_pod(plan, pool, cut->shape))
            return true;
    return false;
}

static void shrink_pool(struct cost_plan *plan, struct planned_pool *pool)
{
    cost_plan_select_pool(plan, pool);
    size_t most = MIN(pool_removable_nodes(plan, pool),
                      pool->lifts_pins ? pool->change.count : pool_unpinned_nodes(plan, pool));
    pool->needs_requests =
        most > pool->change.count && cost_plan_search(plan, pool, NULL, pool->change.count + 1, most, 0);
}

static void advise_cuts(struct money_item *item, const cut_list *cuts, const struct pool_change *earlier)
{
    struct cost_plan *plan = item->plan;
    struct findings *findings = plan->adviser->findings;
    bool builds_on_others = false;
    bool patches_all = true;
    item->advice.subject = cuts->at[0].name;
    item->advice.title = cuts->len == 1
                             ? findings_text(findings, "Lower the requests of %s", cuts->at[0].name)
                             : findings_text(findings, "Lower the requests of %s and %s", cuts->at[0].name,
                                             counted((double)cuts->len - 1, "other workload").text);
    item->advice.remedy.patch = patch_for(plan, cuts);
    tell_cuts(item, cuts);
    tell_risks(item, cuts);
    EACH (cut, *cuts)
        patches_all &= cut->can_patch && item->advice.remedy.patch;
    if (!patches_all)
        text_format(&item->how, " Set the requests that --requests lists%s.",
                    item->advice.remedy.patch ? " and the patch lacks" : "");
    if (item->saved.nodes > 0)
        text_format(&item->how, " Let the pods roll out first.");
    EACH (pool, plan->pools) {
        size_t before = earlier[pool - plan->pools.at].count;
        if (!pool->needs_requests)
            continue;
        builds_on_others |= before > 0;
        text_format(&item->text, " The pool %s can then do with %s.", pool->name,
                    counted((double)(pool->nodes.len - pool->change.count), "node").text);

        item_count_moves(item, pool, pool->change.count);
        item_tell_drain(item, pool, before, pool->change.count);
    }
    if (item->saved.nodes > 0 || item->saved.per_month > 0)
        item_tell_saving(item, builds_on_others ? "removing the nodes that are spare already" : NULL);
    else
        text_format(&item->text, " That frees room for other pods, but no node, so it saves nothing yet.");
    item_advise(item);
}

/* The saving is then what the autoscaler makes of the room.  Beside a change to a pool, that might be counted
 * twice. */
static bool only_autoscalers_save(const struct cost_plan *plan)
{
    EACH (pool, plan->pools)
        if (pool->needs_requests || (pool->is_autoscaled && pool->change.count))
            return false;
    return plan->input.run->scales_nodes;
}

static void try_cuts(struct cost_plan *plan, const cut_list *cuts)
{
    struct money_item item = { .plan = plan };
    struct pool_change *earlier = NEW(struct pool_change, plan->pools.len);
    EACH (cut, *cuts)
        enter_cut(plan, cut);
    EACH (pool, plan->pools) {
        earlier[pool - plan->pools.at] = pool->change;
        if (!pool->is_autoscaled && runs_cut_pods(plan, pool, cuts))
            shrink_pool(plan, pool);
    }
    if (item_confirm(&item, NULL)) {
        if (only_autoscalers_save(plan)) {
            item.saved = plan->before.bill;
            bill_add(&item.saved, &item.after.bill, -1);
        }
        advise_cuts(&item, cuts, earlier);
    } else {
        findings_gap(
            plan->adviser->findings, GAP_NO_REMEDY, cuts->at[0].name,
            "%s requests far more than it uses, but a replay with lower requests serves the pods worse.",
            cuts->at[0].name);
        EACH (pool, plan->pools) {
            cost_plan_undo(plan, pool, earlier[pool - plan->pools.at]);
            pool->needs_requests = false;
        }
    }
    free(earlier);
}

void check_oversized_requests(struct cost_plan *plan)
{
    size_t known = plan->input.trace->usage.series.len;
    if (known == 0) {
        findings_looked_at(plan->adviser->findings,
                           "no usage in the input; add a table of usage, or Prometheus metrics");
        return;
    }
    cut_list cuts = request_cuts_find(plan);
    findings_looked_at(
        plan->adviser->findings, "the usage of %s%s", counted((double)known, "workload").text,
        cuts.len > MOST_WORKLOADS_CUT ? "; only the largest cuts are advised, so ask again after them" : "");
    cuts.len = MIN(cuts.len, MOST_WORKLOADS_CUT);
    if (cuts.len)
        try_cuts(plan, &cuts);
    vec_release(cuts);
}
