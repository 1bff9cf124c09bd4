#include "report/text/services.h"

#include "report/render/format.h"

enum { MOST_NAMED = 4 };

static void print_short_services(const struct summary *summary)
{
    struct text line = { 0 };
    int count = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT namespace || '/' || name, ready, desired, max(time_s) FROM "
                                         "replicas WHERE run_id = ?1 AND kind <> 'DaemonSet' "
                                         "GROUP BY namespace, name, kind HAVING ready < desired ORDER BY 1.0 "
                                         "* ready / desired, desired DESC, 1",
                                         summary->run_id);
    for (; database_step(summary->database, query); count++)
        if (count < MOST_NAMED || summary->verbose)
            text_format(&line, "%s%s %s of %s", count ? ", " : "", column_text(query, 0),
                        count_text(sqlite3_column_double(query, 1)).text,
                        count_text(sqlite3_column_double(query, 2)).text);
    if (count > MOST_NAMED && !summary->verbose)
        text_format(&line, " and %s", counted_text(count - MOST_NAMED, "more service").text);
    if (count)
        print_labelled(summary->out, "Ready at end", "only %s", text_string(&line));
    text_release(&line);
}

static void print_refused_creations(const struct summary *summary)
{
    int count = 0;
    sqlite3_stmt *query = database_query(
        summary->database,
        "SELECT namespace || '/' || name, sum(pods), cause, detail, message FROM job_periods WHERE run_id = "
        "?1 AND at_end AND "
        "cause IN ('resource quota', 'limit range') GROUP BY 1, cause, detail ORDER BY 2 DESC, 1",
        summary->run_id);
    for (; database_step(summary->database, query); count++)
        if (count < MOST_NAMED || summary->verbose)
            print_labelled(summary->out, count ? "" : "Not created", "%s of %s, refused by %s: %s",
                           counted_text(sqlite3_column_double(query, 1), "pod").text, column_text(query, 0),
                           column_text(query, 3), column_text(query, 4));
    if (count > MOST_NAMED && !summary->verbose)
        print_labelled(summary->out, "", "these are %d of %d workloads; --verbose lists all", MOST_NAMED,
                       count);
}

void print_services(const struct summary *summary)
{
    print_refused_creations(summary);
    print_short_services(summary);
}
