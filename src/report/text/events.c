#include "report/text/events.h"

#include "report/render/format.h"

/* A scheduler repeats itself with other numbers, so only the latest Event of each source and reason is
 * quoted. The rows are stored in order of time, and with max() SQLite takes `time` and `message` from the
 * last. */
#define EVENTS_WHERE(subject)                                                                                \
    "SELECT time, source, reason, message, sum(count), max(rowid) FROM events WHERE run_id = ?1 "            \
    "AND " subject " GROUP BY source, reason ORDER BY 6"

enum event_column { TIME, SOURCE, REASON, MESSAGE, COUNT };

static void print_events(FILE *out, struct database *database, sqlite3_stmt *query)
{
    for (const char *label = "Real events"; database_step(database, query); label = "") {
        struct text line = { 0 };
        double count = sqlite3_column_double(query, COUNT);
        text_format(&line, "%s", column_text(query, REASON));
        if (*column_text(query, SOURCE))
            text_format(&line, " from %s", column_text(query, SOURCE));
        if (count > 1)
            text_format(&line, ", %s times%s", count_text(count).text,
                        *column_text(query, TIME) ? ", last" : "");
        if (*column_text(query, TIME))
            text_format(&line, " at %s", column_text(query, TIME));
        if (*column_text(query, MESSAGE))
            text_format(&line, ": %s", column_text(query, MESSAGE));
        print_labelled(out, label, "%s", text_string(&line));
        text_release(&line);
    }
}

void print_events_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id)
{
    sqlite3_stmt *query = database_query(
        database,
        EVENTS_WHERE(
            "(namespace, name) = (SELECT namespace, name FROM pods WHERE run_id = ?1 AND pod_id = ?2)"),
        run_id);
    sqlite3_bind_int64(query, 2, pod_id);
    print_events(out, database, query);
}

void print_events_of_node(FILE *out, struct database *database, int64_t run_id, const char *name)
{
    sqlite3_stmt *query = database_query(database, EVENTS_WHERE("namespace IS NULL AND name = ?2"), run_id);
    sqlite3_bind_text(query, 2, name, -1, SQLITE_STATIC);
    print_events(out, database, query);
}
