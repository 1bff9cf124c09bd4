#include "results/metrics/cost.h"

#include <math.h>

#include "base/text.h"
#include "results/db/rows.h"

enum { HOURS_IN_MONTH = 730 }; /* a twelfth of a year, as cloud providers count it */

/* If the prices match no node, report no cost at all.  A cost of 0 would pass any --fail-if rule. */
static bool has_cost(const struct node_costs *node_costs)
{
    EACH (entry, node_costs->entries)
        if (entry->per_hour > 0)
            return true;
    return node_costs->priced && node_costs->nodes == 0;
}

/* Such a run shows only how the cluster settles, so its length means nothing. */
static bool is_snapshot_alone(const struct trace *trace)
{
    return trace->starts_at_snapshot && trace->end <= SECOND && trace_records_pods(trace);
}

static double per_hour_at_start(const struct node_costs *node_costs)
{
    double per_hour = 0;
    EACH (lifetime, node_costs->lifetimes)
        per_hour += lifetime->from <= 0 && !isnan(lifetime->per_hour) ? lifetime->per_hour : 0;
    return per_hour;
}

static void count_scaling(struct metrics *metrics, const struct run *run)
{
    double removed = 0;
    EACH (removal, run->node_removals)
        removed += !is_one_of(removal->reason, REMOVED_AS_LOST " " REMOVED_BY_UPGRADE);
    metrics_add(metrics, (double)run->launches.len, "autoscaler.added");
    metrics_add(metrics, removed, "autoscaler.removed");
}

static void measure(struct metrics *metrics, const struct run *run)
{
    const struct node_costs *node_costs = &run->node_costs;
    struct pool_cost *pools = NEW(struct pool_cost, node_costs->names.texts.len + 1);
    struct pool_cost now = { 0 };
    double node_hours = 0;
    double cost = 0;
    EACH (entry, node_costs->entries) {
        struct pool_cost *before = &pools[entry->pool];
        double hours_left = (double)(run->end - MIN(entry->time, run->end)) / (double)HOUR;
        node_hours += (double)(entry->nodes - before->nodes) * hours_left;
        cost += (entry->per_hour - before->per_hour) * hours_left;
        *before = *entry;
    }
    for (sym pool = 1; pool <= node_costs->names.texts.len; pool++) {
        now.nodes += pools[pool].nodes;
        now.per_hour += pools[pool].per_hour;
    }
    free(pools);
    metrics_add(metrics, node_hours, "node_hours");
    metrics_add(metrics, (double)now.nodes, "nodes.at_end");
    if (has_cost(node_costs)) {
        metrics_add(metrics, cost, "cost");
        metrics_add(metrics, now.per_hour, "cost.per_hour_at_end");
        metrics_add(metrics, now.per_hour * HOURS_IN_MONTH, "cost.per_month");
        metrics_add(metrics, per_hour_at_start(node_costs) * HOURS_IN_MONTH, "cost.per_month_at_start");
    }
    if (node_costs->priced)
        metrics_add(metrics, (double)node_costs->unpriced, "nodes.unpriced");
    if (run->scales_nodes)
        count_scaling(metrics, run);
    if (is_snapshot_alone(run->trace))
        metrics_add(metrics, 1, "snapshot");
    metrics_add(metrics, (double)node_costs->recorded_actions, "autoscaler.recorded");
}

static void store_entry(struct rows *rows, const struct node_costs *node_costs, const struct pool_cost *entry,
                        usec time, bool priced)
{
    rows_add(rows, time_cell(time), text_cell(symbols_text(&node_costs->names, entry->pool)),
             integer_cell(entry->nodes), priced ? real_cell(entry->per_hour) : text_cell(NULL));
}

void store_cost(struct database *database, int64_t run_id, const struct run *run)
{
    const struct node_costs *node_costs = &run->node_costs;
    const struct pool_cost **last = NEW(const struct pool_cost *, node_costs->names.texts.len + 1);
    bool priced = has_cost(node_costs);
    struct rows rows = rows_open(database, "cost", run_id);
    EACH (entry, node_costs->entries) {
        store_entry(&rows, node_costs, entry, entry->time, priced);
        last[entry->pool] = entry;
    }
    for (sym pool = 1; pool <= node_costs->names.texts.len; pool++)
        if (last[pool] && last[pool]->time < run->end)
            store_entry(&rows, node_costs, last[pool], run->end, priced);
    rows_close(&rows);
    free(last);

    rows = rows_open(database, "what_ifs", run_id);
    EACH (text, run->trace->demand.what_ifs)
        rows_add(&rows, text_cell(catalog_text(run->catalog, *text)));
    rows_close(&rows);
}

static const char *text_or_null(const struct catalog *catalog, sym text)
{
    return text == NONE ? NULL : catalog_text(catalog, text);
}

void store_nodes(struct database *database, int64_t run_id, const struct run *run)
{
    static const struct run_launch no_launch = { .time = NEVER, .ready = NEVER };
    const struct catalog *catalog = run->catalog;
    struct symbols types = { 0 }; /* the rows need texts that last */
    struct rows rows = rows_open(database, "nodes", run_id);
    EACH (lifetime, run->node_costs.lifetimes) {
        const struct object *node = lifetime->node;
        const struct run_launch *launch = lifetime->launch ? lifetime->launch : &no_launch;
        const char *reason = lifetime->removed_for ? lifetime->removed_for : "trace";
        sym type = symbols_intern(&types, node_type(catalog, node).text);
        rows_add(&rows, text_cell(catalog_text(catalog, node->name)),
                 text_cell(symbols_text(&run->node_costs.names, lifetime->pool)),
                 text_cell(symbols_text(&types, type)),
                 text_cell(node_is_spot(catalog, node) ? "spot" : "on-demand"),
                 text_cell(text_or_null(catalog, labels_get(node->labels, catalog->zone_key))),
                 real_cell(lifetime->per_hour), time_cell(lifetime->from), time_cell(lifetime->to),
                 text_cell(lifetime->to == NEVER ? NULL : reason), time_cell(launch->time),
                 time_cell(launch->ready), text_cell(launch->why));
    }
    rows_close(&rows);
    symbols_release(&types);
}

static const struct metric_info infos[] = {
    { "cost", "cost", "", LESS_IS_BETTER, METRIC_HEADLINE | METRIC_OVER_TIME | METRIC_OF_SCALING, "Cost",
      260 },
    { "node_hours", "node-hours", "", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_SCALING, "Cost", 270 },
    { "cost.per_month", "monthly cost", "", LESS_IS_BETTER, METRIC_HEADLINE | METRIC_OF_SCALING, "Cost",
      255 },
    { "nodes.at_end", "nodes at the end", "", LESS_IS_BETTER, METRIC_OF_SCALING, "Cost", 275 },
    { "nodes.unpriced", "nodes without a price", "", .direction = LESS_IS_BETTER },
    { "snapshot", "the input is a snapshot alone", "", .direction = NEITHER_IS_BETTER },
    { "cost.per_month_at_start", "monthly cost at the start", "", .direction = NEITHER_IS_BETTER },
    { "cost.per_hour_at_end", "hourly cost at the end", "", .direction = LESS_IS_BETTER },
    { "autoscaler.added", "nodes added by the autoscaler", "", .direction = LESS_IS_BETTER },
    { "autoscaler.removed", "nodes removed by the autoscaler", "", .direction = NEITHER_IS_BETTER },
    { "autoscaler.recorded", "changes by the recorded autoscaler", "", .direction = NEITHER_IS_BETTER },
    { 0 },
};

const struct metric_set cost_metrics = { infos, measure };
