#include "report/text/pod_autoscalers.h"

#include <math.h>

#include "report/render/format.h"

enum { MOST_NAMED = 3 };

/* `sql` gives a name and seconds, the longest first. */
static void print_times(const struct summary *summary, const char *heading, const char *sql)
{
    struct text line = { 0 };
    int count = 0;
    sqlite3_stmt *query = database_query(summary->database, sql, summary->run_id);
    for (; database_step(summary->database, query); count++)
        if (count < MOST_NAMED || summary->verbose)
            text_format(&line, "%s%s for %s", count ? ", " : "", column_text(query, 0),
                        seconds_text(sqlite3_column_double(query, 1)).text);
    if (count > MOST_NAMED && !summary->verbose)
        text_format(&line, " and %d more", count - MOST_NAMED);
    if (count)
        print_labelled(summary->out, "", "%s: %s", heading, text_string(&line));
    text_release(&line);
}

static void print_basis(const struct summary *summary, const char *label, sqlite3_stmt *row)
{
    struct phrase autoscalers = counted_text(sqlite3_column_double(row, 1), "autoscaler");
    struct phrase scalings = counted_text(sqlite3_column_double(row, 2), "scaling");
    if (same(column_text(row, 0), "usage"))
        print_labelled(summary->out, label, "%s followed the usage, with %s", autoscalers.text,
                       scalings.text);
    else if (same(column_text(row, 0), "recording"))
        print_labelled(summary->out, label, "usage is unknown for %s, so the recorded scalings stay demand",
                       autoscalers.text);
    else
        print_labelled(summary->out, label,
                       "usage is unknown for %s, so only minReplicas and maxReplicas apply",
                       autoscalers.text);
}

void print_pod_autoscalers(const struct summary *summary)
{
    if (!database_number(summary->database,
                         "SELECT count(*) FROM sqlite_master WHERE name = 'pod_autoscalers'", 0))
        return;
    sqlite3_stmt *query =
        database_query(summary->database,
                       "SELECT basis, count(*), sum(scalings) FROM pod_autoscalers WHERE run_id = "
                       "?1 GROUP BY 1 ORDER BY 1 DESC",
                       summary->run_id);
    for (const char *label = "Pod scaling"; database_step(summary->database, query); label = "")
        print_basis(summary, label, query);
    print_times(summary, "short of ready replicas",
                "SELECT namespace || '/' || workload, short_s FROM pod_autoscalers WHERE run_id = ?1 AND "
                "short_s > 1 ORDER BY 2 DESC, 1");
    print_times(summary, "at maxReplicas",
                "SELECT namespace || '/' || workload, at_max_s FROM pod_autoscalers WHERE run_id = ?1 AND "
                "at_max_s > 0 AND max_replicas > min_replicas ORDER BY 2 DESC, 1");
}

void print_node_usage(const struct summary *summary)
{
    struct text line = { 0 };
    double hot_nodes = summary_metric(summary, "hot.nodes");
    if (isnan(hot_nodes))
        return;
    sqlite3_stmt *query =
        database_query(summary->database,
                       "SELECT resource, max(peak_percent), node FROM node_usage WHERE run_id = ?1 "
                       "GROUP BY 1 ORDER BY 1",
                       summary->run_id);
    while (database_step(summary->database, query))
        text_format(&line, "%s%s peaks at %.0f%% on %s", line.len ? ", " : "", column_text(query, 0),
                    sqlite3_column_double(query, 1), column_text(query, 2));
    text_format(&line, "%s%s ran above %g%%", line.len ? "; " : "",
                hot_nodes > 0 ? counted_text(hot_nodes, "node").text : "no node",
                summary_metric(summary, "hot.percent"));
    if (hot_nodes > 0)
        text_format(&line, ", for %s in all", seconds_text(summary_metric(summary, "hot.node_seconds")).text);
    print_labelled(summary->out, "Usage", "%s", text_string(&line));
    text_release(&line);
}
