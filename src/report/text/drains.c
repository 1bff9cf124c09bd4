#include "report/text/drains.h"

#include "report/render/drain_opening.h"
#include "report/render/format.h"

enum { MOST_BUDGETS = 4, MOST_WORKLOADS = 6 };

static void print_rest(const struct summary *summary, int shown, int all, const char *noun)
{
    if (shown < all)
        print_labelled(summary->out, "", "these are %d of %d %s; --verbose lists all", shown, all, noun);
}

static void print_budgets(const struct summary *summary)
{
    int shown = 0;
    int all = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT budget, effect, seconds, pods, " BLOCKING_REASON
                                         " FROM drain_budgets WHERE run_id = ?1 ORDER BY rowid",
                                         summary->run_id);
    for (; database_step(summary->database, query); all++) {
        if (shown == MOST_BUDGETS && !summary->verbose)
            continue;
        bool delayed = same(column_text(query, 1), "delayed");
        print_labelled(summary->out, shown++ ? "" : "Budgets", "%s %s the eviction of %s%s%s",
                       column_text(query, 0), column_text(query, 1),
                       counted_text(sqlite3_column_double(query, 3), "pod").text, delayed ? ", for " : ": ",
                       delayed ? seconds_text(sqlite3_column_double(query, 2)).text : column_text(query, 4));
    }
    print_rest(summary, shown, all, "budgets");
}

/* The query gives a text for each workload. */
static void print_workloads(const struct summary *summary, const char *label, const char *sql)
{
    struct text line = { 0 };
    int all = 0;
    for (sqlite3_stmt *query = database_query(summary->database, sql, summary->run_id);
         database_step(summary->database, query); all++)
        if (all < MOST_WORKLOADS || summary->verbose)
            text_format(&line, "%s%s", all ? ", " : "", column_text(query, 0));
    if (all > MOST_WORKLOADS && !summary->verbose)
        text_format(&line, ", and %s", counted_text(all - MOST_WORKLOADS, "more workload").text);
    print_labelled(summary->out, label, "%s", text_string(&line));
    text_release(&line);
}

static void print_causes(const struct summary *summary)
{
    int shown = 0;
    int all = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT min(namespace || '/' || name), count(*) - 1, cause FROM "
                                         "drain_workloads WHERE run_id = ?1 AND "
                                         "recovered_s IS NULL GROUP BY cause ORDER BY min(rowid)",
                                         summary->run_id);
    for (; database_step(summary->database, query); all++) {
        double others = sqlite3_column_double(query, 1);
        if (shown < MOST_BUDGETS || summary->verbose)
            print_labelled(summary->out, shown++ ? "" : "Not back", "%s%s%s: %s", column_text(query, 0),
                           others > 0 ? " and " : "",
                           others > 0 ? counted_text(others, "more workload").text : "",
                           column_text(query, 2));
    }
    print_rest(summary, shown, all, "causes");
}

static void print_nodes(const struct summary *summary)
{
    int shown = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT node, began_s, emptied_s - began_s, obstacle FROM drains "
                                         "WHERE run_id = ?1 AND began_s NOT NULL "
                                         "ORDER BY began_s, rowid",
                                         summary->run_id);
    while (database_step(summary->database, query)) {
        bool emptied = sqlite3_column_type(query, 2) != SQLITE_NULL;
        print_labelled(summary->out, shown++ ? "" : "Drains", "%s at %s: %s%s%s", column_text(query, 0),
                       seconds_text(sqlite3_column_double(query, 1)).text,
                       emptied ? "empty after " : "never empty",
                       *column_text(query, 3) && !emptied ? ", because " : "",
                       emptied ? seconds_text(sqlite3_column_double(query, 2)).text : column_text(query, 3));
    }
}

void print_drains(const struct summary *summary)
{
    print_budgets(summary);
    print_workloads(summary, "Lowest ready",
                    "SELECT namespace || '/' || name || ' ' || lowest_ready || ' of ' || ready_before FROM "
                    "drain_workloads "
                    "WHERE run_id = ?1 AND ready_before > 0 ORDER BY 1.0 * lowest_ready / ready_before, "
                    "ready_before DESC, rowid");
    print_causes(summary);
    print_workloads(
        summary, "Moved again",
        "SELECT moved_again || ' of ' || namespace || '/' || name FROM drain_workloads WHERE run_id = ?1 AND "
        "moved_again > 0 ORDER BY moved_again DESC, rowid");
    if (summary->verbose)
        print_nodes(summary);
}
