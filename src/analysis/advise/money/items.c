#include "analysis/advise/money/items.h"

#include <stdio.h>

enum { MOST_NODES_NAMED = 6 };

static struct brief money_text(double amount)
{
    struct brief brief;
    if (amount >= 1000)
        return count_text(amount);
    snprintf(brief.text, sizeof brief.text, "%.2f", amount);
    return brief;
}

bool item_confirm(struct money_item *item, struct planned_pool *pool)
{
    const char *flags = cost_plan_replay_alone(item->plan, pool, &item->after);
    if (!flags) {
        assessment_release(&item->after);
        return false;
    }
    item->pool = pool;
    item->before = item->plan->before.bill;
    item->advice.proof = (struct proof){ .command = "replay", .flags = "--verbose", .change = flags };
    EACH (each, item->plan->pools) {
        if (pool ? each != pool : !each->needs_requests)
            continue;
        bill_add(&item->saved, &each->saved, 1);
        each->saved = (struct bill){ 0 };
    }
    return true;
}

void item_tell_saving(struct money_item *item, const char *beyond)
{
    const struct bill *saved = &item->saved;
    if (saved->per_month > 0)
        text_format(&item->text, " That saves %s%s a month", saved->unpriced > 0 ? "at least " : "",
                    money_text(saved->per_month).text);
    else
        text_format(&item->text, " That saves %s with %s", counted(saved->nodes, "node").text,
                    (saved->gpus >= 1 ? counted(saved->gpus, "GPU") : counted(saved->cores, "core")).text);
    text_format(&item->text, "%s%s.", beyond ? ", on top of " : "", beyond ? beyond : "");
    if (saved->unpriced > 0)
        text_format(
            &item->text,
            item->plan->input.run->node_costs.priced
                ? " For the whole sum a month, add the nodes that have no price to --prices."
                : " For the sum a month, give --prices a CSV file with the columns instance_type and price.");
}

void item_count_moves(struct money_item *item, const struct planned_pool *pool, size_t count)
{
    const struct cost_plan *plan = item->plan;
    const struct run *run = plan->input.run;
    struct moves *moves = &item->moves;
    struct map nodes = pool_first_nodes(pool, count);
    EACH (pod, run->pods) {
        if (!is_placed_work(run, pod) || !map_get(&nodes, pod->node) || !pod->already_on_node ||
            pod->stopping <= 0)
            continue;
        bool is_of_job = pod->workload != NONE && run->trace->demand.workloads.at[pod->workload].batch;
        moves->pods++;
        moves->of_jobs += is_of_job;
        moves->alone += !is_of_job && map_get(&plan->before.replicas, workload_key_of(run, pod)) == 1;
        moves->without_requests += !amount_of(pod->shape->spec->requests->needs, RESOURCE_MEMORY);
    }
    map_release(&nodes);
    moves->lower_unreached_maximum |= pool->lowers_unreached_maximum;
    double fullness = pool_fullness(&item->after, pool->name);
    if (!pool->is_autoscaled && fullness > pool_fullness(&plan->before, pool->name) + 0.005 &&
        (!moves->fullest || fullness > pool_fullness(&item->after, moves->fullest)))
        moves->fullest = pool->name;
}

static void tell_moves(struct money_item *item)
{
    const struct moves *moves = &item->moves;
    if (moves->pods > 0)
        text_format(&item->drawback, " %s must move.", counted(moves->pods, "pod").text);
    if (moves->alone > 0)
        text_format(&item->drawback, " That interrupts %s with one replica.",
                    counted(moves->alone, "workload").text);
    if (moves->of_jobs > 0)
        text_format(&item->drawback, " It restarts %s of jobs, unless you wait for them.",
                    counted(moves->of_jobs, "pod").text);
    if (moves->without_requests > 0)
        text_format(&item->drawback, " No memory is set aside for %s without a request.",
                    counted(moves->without_requests, "pod").text);
    if (moves->fullest)
        text_format(&item->drawback,
                    " There is less room to grow: requests reach %.0f%% of the pool %s, up from %.0f%%.",
                    100 * pool_fullness(&item->after, moves->fullest), moves->fullest,
                    100 * pool_fullness(&item->plan->before, moves->fullest));
    if (moves->lower_unreached_maximum)
        text_format(&item->drawback, " The nodes are already too few for the pod autoscalers' maxReplicas, "
                                     "and would fall further short.");
}

void item_tell_drain(struct money_item *item, const struct planned_pool *pool, size_t from, size_t to)
{
    const struct catalog *catalog = &item->plan->input.trace->catalog;
    if (from == 0 && to == pool->nodes.len && !pool->is_autoscaled) {
        text_format(&item->how, " Scale the pool %s to 0.", pool->name);
        return;
    }
    text_format(&item->how, " Drain and delete ");
    for (size_t i = from; i < to; i++)
        append_listed(&item->how, catalog_text(catalog, pool->nodes.at[i]->name), i - from, to - from,
                      MOST_NODES_NAMED);
    text_format(&item->how, "%s.", pool->is_autoscaled ? "" : ", and lower the pool's size to match");
    if (to - from > MOST_NODES_NAMED)
        text_format(&item->how, " Add -o FILE to the replay: the nodes to keep are in its table `nodes`.");
}

static bool shows_system_pods(const struct trace *trace)
{
    sym system = symbols_find(&trace->catalog.symbols, "kube-system");
    EACH (pod, trace->history.pods)
        if (pod->namespace == system)
            return true;
    return false;
}

static void tell_limits_of_input(struct money_item *item)
{
    const struct trace *trace = item->plan->input.trace;
    if (trace->starts_at_snapshot)
        text_format(&item->drawback,
                    " A snapshot shows one instant, so check that the load is not higher at other times.");
    else if (trace_records_pods(trace))
        text_format(&item->drawback,
                    " The input covers %s, so check that the load is not higher at other times.",
                    duration_text(trace->end).text);
    if (trace->starts_at_snapshot && !shows_system_pods(trace))
        text_format(&item->drawback, " The input has no pod of kube-system: if it lacks other namespaces "
                                     "too, the nodes are fuller than they look.");
    if (item->plan->before.unplaced.count || item->plan->before.held)
        text_format(&item->drawback, " Some pods are Pending or held already, and no room is kept for them.");
    if (trace->lacks_older_pods)
        text_format(&item->drawback,
                    " The log lacks pods that are older than it, so the nodes may be fuller than they look.");
    if (notes_have_omission(&item->plan->adviser->findings->notes))
        text_format(&item->drawback, " What podsim left out of the input may need the room.");
}

static void add_effects(struct money_item *item)
{
    struct findings *findings = item->plan->adviser->findings;
    const struct bill *before = &item->before;
    const struct bill *after = &item->after.bill;
    const struct planned_pool *pool = item->pool && !item->pool->is_autoscaled ? item->pool : NULL;
    double elsewhere = pool ? before->nodes - (double)pool->nodes.len : 0;
    const struct {
        const char *measure;
        double before, after;
        struct brief (*text)(double amount);
    } figures[] = {
        { "cost a month", before->per_month, after->per_month, money_text },
        { pool ? "nodes in the pool" : "nodes", before->nodes - elsewhere, after->nodes - elsewhere,
          count_text },
    };
    size_t count = 0;
    while (count < MOST_EFFECTS && item->advice.effects[count].measure)
        count++;
    for (size_t i = 0; i < ARRAY_LEN(figures) && count < MOST_EFFECTS; i++)
        if (fabs(figures[i].before - figures[i].after) >= 0.005)
            item->advice.effects[count++] =
                (struct effect){ figures[i].measure,
                                 findings_text(findings, "%s", figures[i].text(figures[i].before).text),
                                 findings_text(findings, "%s", figures[i].text(figures[i].after).text) };
}

void item_advise(struct money_item *item)
{
    struct findings *findings = item->plan->adviser->findings;
    const struct bill *whole = &item->before;
    add_effects(item);
    tell_moves(item);
    if (item->saved.per_month > 0 || item->saved.nodes > 0)
        tell_limits_of_input(item);
    item->advice.saving_per_month = fmax(0, item->saved.per_month);
    item->advice.value = item->saved.per_month > 0
                             ? value_of_saving(whole->per_month, whole->per_month - item->saved.per_month)
                             : value_of_saving(whole->cores, whole->cores - item->saved.cores);
    item->advice.text = findings_keep(findings, &item->text);
    item->advice.drawback = findings_keep(findings, &item->drawback);
    item->advice.how = findings_keep(findings, &item->how);
    findings_advise(findings, item->advice);
    assessment_release(&item->after);
}
