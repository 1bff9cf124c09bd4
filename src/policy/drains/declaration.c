#include "policy/drains/declaration.h"

#include "run/metric_set.h"

/* clang-format off */
const struct setting_type surge_setting = { "upgrade.surge", SETTING_COUNT, 1, 0, 100000,
    "how many new nodes --upgrade starts before it drains the old ones that they replace" };
const struct setting_type max_unavailable_setting = { "upgrade.maxUnavailable", SETTING_COUNT, 0, 0, 100000,
    "how many old nodes --upgrade removes before it starts their replacements; at least 1 if there is no surge" };
/* clang-format on */

static void write_drains(struct table_writer *writer, const struct run *run, const void *state)
{
    EACH (drain, ((const struct drain_figures *)state)->nodes) {
        const struct object *replacement = drain->replaced == NEVER ? NULL : drain->plan->replacement;
        table_add_row(writer, text_cell(drain->request->is_upgrade ? "upgrade" : "drain"),
                      node_cell(run->catalog, drain->plan->node), time_cell(drain->began),
                      time_cell(drain->emptied),
                      node_cell(run->catalog, replacement ? replacement->id : NONE),
                      time_cell(drain->replaced), time_cell(drain->done), text_cell(drain->obstacle));
    }
}

static void write_budgets(struct table_writer *writer, const struct run *run, const void *state)
{
    static const char *const effects[] = { "delayed", "would block", "blocks" };
    (void)run;
    EACH (budget, ((const struct drain_figures *)state)->budgets)
        table_add_row(writer, text_cell(budget->name), text_cell(effects[budget->effect]),
                      time_cell(budget->duration), integer_cell(budget->pods), text_cell(budget->reason));
}

static void write_workloads(struct table_writer *writer, const struct run *run, const void *state)
{
    const struct catalog *catalog = run->catalog;
    EACH (each, ((const struct drain_figures *)state)->workloads)
        table_add_row(writer, text_cell(catalog_text(catalog, each->namespace)),
                      text_cell(catalog_text(catalog, each->name)),
                      text_cell(each->kind ? catalog_text(catalog, each->kind) : "Pod"),
                      integer_cell(each->desired), integer_cell(each->ready_before),
                      integer_cell(each->lowest_ready), integer_cell(each->ready_at_end),
                      integer_cell(each->lost_pods), integer_cell(each->moved_again),
                      time_cell(each->time_short), time_cell(each->recovered), text_cell(each->cause));
}

/* The time of one that has not finished counts up to the end of the run. */
static void measure_kind(struct metrics *metrics, const struct run *run, const struct drain_figures *figures,
                         bool is_upgrade)
{
    const char *kind = is_upgrade ? "upgrade" : "drain";
    usec from = NEVER;
    usec to = 0;
    double nodes = 0;
    double left = 0;
    EACH (drain, figures->nodes) {
        if (drain->request->is_upgrade != is_upgrade)
            continue;
        from = MIN(from, drain->requested);
        to = MAX(to, MIN(drain->done, run->end));
        nodes++;
        left += drain->done == NEVER;
    }
    if (nodes == 0)
        return;
    metrics_add(metrics, seconds(MAX(0, to - from)), "%s.seconds", kind);
    metrics_add(metrics, nodes, "%s.nodes", kind);
    metrics_add(metrics, left, "%s.nodes_left", kind);
    bool budget_blocks = figures->budgets.len && figures->budgets.at[0].effect == BUDGET_BLOCKS;
    metrics_add(metrics, left > 0 && (run->settled || budget_blocks), "%s.blocked", kind);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    const struct drain_figures *figures = run_find_state(run, &drains_declaration);
    double moved_again = 0;
    double down = 0;
    measure_kind(metrics, run, figures, true);
    measure_kind(metrics, run, figures, false);
    EACH (workload, figures->workloads) {
        moved_again += workload->moved_again;
        down += workload->ready_before > 0 && workload->lowest_ready == 0;
    }
    metrics_add(metrics, moved_again, "drain.moved_again");
    metrics_add(metrics, down, "drain.workloads_down");
}

static const struct metric_info infos[] = {
    { "upgrade.seconds", "time to upgrade", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Work", 76 },
    { "upgrade.nodes_left", "nodes not upgraded", "", LESS_IS_BETTER, METRIC_OF_WORK_DONE, "Work", 75 },
    { "upgrade.nodes", "nodes to upgrade", "", .direction = NEITHER_IS_BETTER },
    { "upgrade.blocked", "the upgrade can never finish", "", .direction = LESS_IS_BETTER },
    { "drain.seconds", "time to drain", "s", LESS_IS_BETTER, METRIC_HEADLINE, "Work", 78 },
    { "drain.nodes_left", "nodes not drained", "", LESS_IS_BETTER, METRIC_OF_WORK_DONE, "Work", 77 },
    { "drain.nodes", "nodes to drain", "", .direction = NEITHER_IS_BETTER },
    { "drain.blocked", "the drain can never finish", "", .direction = LESS_IS_BETTER },
    { "drain.moved_again", "pods moved more than once", "", .direction = LESS_IS_BETTER },
    { "drain.workloads_down", "workloads left with no ready pod", "", .direction = LESS_IS_BETTER },
    { 0 },
};

static void release(void *state)
{
    struct drain_figures *figures = state;
    vec_release(figures->nodes);
    vec_release(figures->budgets);
    vec_release(figures->workloads);
}

const struct declaration drains_declaration = {
    .settings = (const struct setting_type *const[]){ &surge_setting, &max_unavailable_setting, NULL },
    .run_state_size = sizeof(struct drain_figures),
    .release_run_state = release,
    .tables =
        (const struct table_type[]){
            { "drains",
              "what_if TEXT, node TEXT, began_s REAL, emptied_s REAL, replacement TEXT, replaced_s REAL, "
              "done_s REAL, obstacle TEXT",
              write_drains },
            { "drain_budgets", "budget TEXT, effect TEXT, seconds REAL, pods INTEGER, reason TEXT",
              write_budgets },
            { "drain_workloads",
              "namespace TEXT, name TEXT, kind TEXT, desired INTEGER, ready_before INTEGER, lowest_ready "
              "INTEGER, "
              "ready_at_end INTEGER, evictions INTEGER, moved_again INTEGER, short_s REAL, recovered_s REAL, "
              "cause TEXT",
              write_workloads },
            { 0 } },
    .metrics = &(const struct metric_set){ infos, measure },
};
