#include "report/text/capacity.h"

#include <math.h>

#include "report/text/obstacles.h"
#include "results/metrics/metric_info.h"

enum { MOST_POOLS_SHOWN = 8 };

void print_closing_notes(FILE *out, const struct notes *notes)
{
    enum note_id last = NOTE_KINDS;
    EACH (note, *notes) {
        if (note->kind == NOTE_SKIPPED)
            continue;
        if (last == NOTE_KINDS)
            fputc('\n', out);
        print_note(out, note, note->kind != last);
        last = note->kind;
    }
}

void print_what_ifs(FILE *out, struct database *database, int64_t run_id)
{
    sqlite3_stmt *query = database_query(
        database, "SELECT group_concat(text, '; ') FROM what_ifs WHERE run_id = ?1 GROUP BY run_id", run_id);
    while (database_step(database, query))
        print_labelled(out, "What if", "%s", column_text(query, 0));
}

static void list_pools(struct database *database, int64_t run_id, struct text *out)
{
    sqlite3_stmt *query = database_query(
        database,
        "SELECT pool, min(nodes), max(nodes), max(nodes * (time_s = last_s)) FROM (SELECT *, max(time_s) "
        "OVER "
        "(PARTITION BY pool) last_s FROM cost WHERE run_id = ?1) GROUP BY pool ORDER BY 3 DESC, pool",
        run_id);
    size_t pools = 0;
    while (database_step(database, query)) {
        int most = sqlite3_column_int(query, 2);
        int last = sqlite3_column_int(query, 3);
        if (++pools > MOST_POOLS_SHOWN)
            continue;
        text_format(out, "%s%s in %s", out->len ? ", " : "", count_text(last).text, column_text(query, 0));
        if (last != most)
            text_format(out, " (%s at the peak)", count_text(most).text);
    }
    if (pools > MOST_POOLS_SHOWN)
        text_format(out, ", and more in %zu other pools", pools - MOST_POOLS_SHOWN);
}

static void print_scaling(const struct summary *summary, double added)
{
    struct text reasons = { 0 };
    sqlite3_stmt *query =
        database_query(summary->database,
                       "SELECT count(*), removed_for FROM nodes WHERE run_id = ?1 AND "
                       "removed_for NOT IN ('trace', 'Lost', 'Upgraded') GROUP BY 2 ORDER BY 1 DESC, 2",
                       summary->run_id);
    while (database_step(summary->database, query))
        text_format(&reasons, "%s%s %s", reasons.len ? ", " : " (",
                    count_text(sqlite3_column_double(query, 0)).text, column_text(query, 1));
    print_labelled(summary->out, "Autoscaler", "added %s and removed %s%s%s",
                   counted_text(added, "node").text,
                   count_text(summary_metric(summary, "autoscaler.removed")).text, text_string(&reasons),
                   reasons.len ? ")" : "");
    text_release(&reasons);
}

/* A snapshot's run lasts only until the cluster settles, so the rate at its end is the answer. */
static void print_monthly_cost(const struct summary *summary)
{
    double before = summary_metric(summary, "cost.per_month_at_start");
    double after = summary_metric(summary, "cost.per_month");
    if (!(summary_metric(summary, "snapshot") > 0) || isnan(before))
        return;
    if (fabs(after - before) <= before * 1e-9)
        print_labelled(summary->out, "Per month", "%s", cost_text(after).text);
    else
        print_labelled(
            summary->out, "Per month", "%s for the nodes at the end, against %s for the snapshot's (%s)",
            cost_text(after).text, cost_text(before).text, change_text(after - before, before, "").text);
}

/* The pools are only detail, unless an autoscaler could change them. */
void print_pools(const struct summary *summary)
{
    double added = summary_metric(summary, "autoscaler.added");
    double cost = summary_metric(summary, "cost");
    struct text pools = { 0 };
    if (summary->verbose || !isnan(added))
        list_pools(summary->database, summary->run_id, &pools);
    if (pools.len)
        print_labelled(summary->out, "Nodes", "%s node-hours; at the end %s",
                       cost_text(summary_metric(summary, "node_hours")).text, text_string(&pools));
    if (!isnan(added))
        print_scaling(summary, added);
    print_scaling_obstacles(summary);
    if (!isnan(cost))
        print_labelled(
            summary->out, "Node cost", "%s over the whole run; %s an hour at the end%s", cost_text(cost).text,
            cost_text(summary_metric(summary, "cost.per_hour_at_end")).text,
            summary_metric(summary, "nodes.unpriced") > 0 ? ", without the nodes that have no price" : "");
    print_monthly_cost(summary);
    text_release(&pools);
}

void write_closing_notes(struct document *document, const struct notes *notes)
{
    EACH (note, *notes)
        if (note->kind != NOTE_SKIPPED)
            document_paragraph(document, COLOUR_NONE, note->kind == NOTE_GUESS ? "Guess" : "Warning",
                               "%s × %s%s%s%s", count_text((double)note->count).text, note->text,
                               *note->example ? " (such as " : "", note->example, *note->example ? ")" : "");
}
