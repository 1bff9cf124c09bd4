#include "report/render/drain_opening.h"

#include <math.h>

#include "report/render/format.h"
#include "report/render/subject.h"

enum { MOST_NAMED = 3 };

struct stored_drains {
    struct database *database;
    int64_t run_id;
    struct text *out;
};

static double metric(const struct stored_drains *run, const char *what_if, const char *name)
{
    struct brief full;
    snprintf(full.text, sizeof full.text, "%s.%s", what_if, name);
    return fmax(0, stored_metric(run->database, run->run_id, full.text));
}

bool has_drains(struct database *database, int64_t run_id)
{
    return !isnan(stored_metric(database, run_id, "drain.moved_again"));
}

bool drains_are_blocked(struct database *database, int64_t run_id)
{
    return stored_metric(database, run_id, "upgrade.blocked") > 0 ||
           stored_metric(database, run_id, "drain.blocked") > 0;
}

static void describe_outcome(const struct stored_drains *run, const char *what_if, const char *lead)
{
    double nodes = metric(run, what_if, "nodes");
    double left = metric(run, what_if, "nodes_left");
    struct brief time = seconds_text(metric(run, what_if, "seconds"));
    if (nodes == 0)
        return;
    text_format(run->out, "%s %s of %s ", lead, what_if, counted_text(nodes, "node").text);
    if (left == 0)
        text_format(run->out, "takes %s.", time.text);
    else if (metric(run, what_if, "blocked") > 0)
        text_format(run->out, "can never finish: it stops with %s of them left.", count_text(left).text);
    else
        text_format(run->out, "had %s left when the run ended, after %s.", count_text(left).text, time.text);
}

/* The query gives a text for each item, and their number.  Return whether there were any. */
static bool list_items(const struct stored_drains *run, const char *lead, const char *separator,
                       const char *sql)
{
    int shown = 0;
    int all = 0;
    sqlite3_stmt *query = database_query(run->database, sql, run->run_id);
    while (database_step(run->database, query)) {
        all = sqlite3_column_int(query, 1);
        if (shown < MOST_NAMED)
            text_format(run->out, "%s%s", shown++ ? separator : lead, column_text(query, 0));
    }
    if (all > shown)
        text_format(run->out, "%sand %s more", separator, count_text(all - shown).text);
    text_format(run->out, "%s", shown ? "." : "");
    return shown;
}

/* Budgets that wait for other pods are only a symptom, so they come second. */
static void describe_blocks(const struct stored_drains *run)
{
    bool is_lasting = list_items(run, " It is blocked by ", "; ",
                                 "SELECT min(budget) || iif(count(*) > 1, ' and ' || (count(*) - 1) || ' "
                                 "more', '') || ': ' || reason, count(*) OVER () "
                                 "FROM drain_budgets WHERE run_id = ?1 AND effect = 'blocks' AND reason NOT "
                                 "NULL GROUP BY reason ORDER BY min(rowid)");
    bool waits = list_items(
        run,
        is_lasting ? " Other budgets wait for pods that never become ready: "
                   : " It is blocked by budgets that wait for pods that never become ready: ",
        ", ",
        "SELECT budget, count(*) OVER () FROM drain_budgets WHERE run_id = ?1 AND effect = 'blocks' AND "
        "reason IS NULL ORDER BY rowid");
    if (!is_lasting && !waits)
        list_items(
            run, " It stops at ", "; ",
            "SELECT node || ', because ' || obstacle, count(*) OVER () FROM drains WHERE run_id = ?1 AND "
            "obstacle NOT NULL ORDER BY rowid");
    list_items(
        run, " Later nodes would be blocked by ", ", ",
        "SELECT budget, count(*) OVER () FROM drain_budgets WHERE run_id = ?1 AND effect = 'would block' "
        "ORDER BY rowid");
}

static void describe_longest_delay(const struct stored_drains *run)
{
    sqlite3_stmt *query = database_query(
        run->database,
        "SELECT budget, seconds FROM drain_budgets WHERE run_id = ?1 AND seconds > 0 ORDER BY 2 DESC LIMIT 1",
        run->run_id);
    while (database_step(run->database, query))
        text_format(run->out, " The budget %s holds it up longest, for %s.", column_text(query, 0),
                    seconds_text(sqlite3_column_double(query, 1)).text);
}

static void describe_workloads(const struct stored_drains *run)
{
    double moved_again = metric(run, "drain", "moved_again");
    bool stay_short = list_items(run, " Some workloads do not get their pods back: ", "; ",
                                 "SELECT min(namespace || '/' || name) || iif(count(*) > 1, ' and ' || "
                                 "(count(*) - 1) || ' more', '') || ', because ' || cause, "
                                 "count(*) OVER () FROM drain_workloads WHERE run_id = ?1 AND recovered_s IS "
                                 "NULL GROUP BY cause ORDER BY min(rowid)");
    bool go_down = list_items(
        run, " For a time, no pod is ready in ", ", ",
        "SELECT namespace || '/' || name, count(*) OVER () FROM drain_workloads WHERE run_id = ?1 AND "
        "recovered_s NOT NULL AND lowest_ready = 0 AND ready_before > 0 ORDER BY rowid");
    if (!stay_short && !go_down && !drains_are_blocked(run->database, run->run_id) &&
        database_number(run->database,
                        "SELECT count(*) FROM drain_workloads WHERE run_id = ?1 AND ready_before > 0",
                        run->run_id))
        text_format(run->out, " Every workload that it moves keeps a ready pod throughout.");
    if (moved_again > 0)
        text_format(run->out, " %s %s moved more than once.", counted_text(moved_again, "pod").text,
                    moved_again == 1 ? "is" : "are");
}

static void describe_absent_nodes(const struct stored_drains *run)
{
    int64_t absent = database_number(
        run->database,
        "SELECT count(*) FROM drains WHERE run_id = ?1 AND began_s IS NULL AND done_s NOT NULL", run->run_id);
    if (absent)
        text_format(run->out, " It skips %s that %s gone before %s turn.",
                    counted_text((double)absent, "node").text, absent == 1 ? "is" : "are",
                    absent == 1 ? "its" : "their");
}

void describe_drains(struct database *database, int64_t run_id, struct text *out)
{
    struct stored_drains run = { database, run_id, out };
    describe_outcome(&run, "upgrade", "the");
    describe_absent_nodes(&run);
    describe_outcome(&run, "drain", metric(&run, "upgrade", "nodes") > 0 ? " The" : "the");
    if (drains_are_blocked(database, run_id))
        describe_blocks(&run);
    else
        describe_longest_delay(&run);
    describe_workloads(&run);
}
