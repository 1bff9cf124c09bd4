#include "report/text/drain_history.h"

#include "report/render/drain_opening.h"
#include "report/render/format.h"
#include "report/render/subject.h"

enum drain_column { NODE, BEGAN, EMPTIED, REPLACEMENT, REPLACED, DONE, OBSTACLE };

static void print_drain(FILE *out, usec origin, sqlite3_stmt *row)
{
    usec began = column_time(row, BEGAN);
    usec emptied = column_time(row, EMPTIED);
    const char *obstacle = column_text(row, OBSTACLE);
    const char *because = *obstacle ? ", because " : "";
    if (began == NEVER && column_time(row, DONE) != NEVER)
        print_labelled(out, "Not drained", "it was gone before its turn");
    else if (began == NEVER)
        print_labelled(out, "Not drained", "its turn had not come when the run ended%s%s", because, obstacle);
    else if (emptied == NEVER)
        print_labelled(out, "Drained", "from %s, but never empty%s%s", instant_text(origin, began).text,
                       because, obstacle);
    else
        print_labelled(out, "Drained", "from %s, and empty after %s", instant_text(origin, began).text,
                       duration_text(emptied - began).text);
    if (*column_text(row, REPLACEMENT))
        print_labelled(out, "Replaced by", "%s, at %s", column_text(row, REPLACEMENT),
                       instant_text(origin, column_time(row, REPLACED)).text);
}

void print_drain_of_node(FILE *out, struct database *database, int64_t run_id, const char *name)
{
    if (!has_drains(database, run_id))
        return;
    usec origin = stored_origin(database, run_id);
    sqlite3_stmt *query = database_query(
        database,
        "SELECT node, began_s, emptied_s, replacement, replaced_s, done_s, obstacle FROM drains "
        "WHERE run_id = ?1 AND ?2 IN (node, replacement)",
        run_id);
    sqlite3_bind_text(query, 2, name, -1, SQLITE_STATIC);
    while (database_step(database, query)) {
        if (same(column_text(query, NODE), name))
            print_drain(out, origin, query);
        else
            print_labelled(out, "Replaces", "%s, in an upgrade", column_text(query, NODE));
    }
}

void print_drain_of_workload(FILE *out, struct database *database, int64_t run_id, struct explained subject)
{
    if (!has_drains(database, run_id))
        return;
    sqlite3_stmt *query =
        explained_query(database, run_id,
                        "SELECT evictions, lowest_ready, ready_before, iif(recovered_s IS NULL, '; it does "
                        "not get its pods back, because ' || cause, '') "
                        "FROM drain_workloads WHERE run_id = ?1 AND namespace = ?2 AND name = ?3",
                        subject);
    while (database_step(database, query))
        print_labelled(out, "Drains", "%s; at its lowest, %s of %s pods were ready%s",
                       counted_text(sqlite3_column_double(query, 0), "eviction").text,
                       count_text(sqlite3_column_double(query, 1)).text,
                       count_text(sqlite3_column_double(query, 2)).text, column_text(query, 3));
    query = explained_query(
        database, run_id,
        "SELECT count(DISTINCT pod_id), budget, reason FROM obstacles WHERE run_id = ?1 AND actor = 'drain' "
        "AND budget NOT NULL AND pod_id IN "
        "(SELECT pod_id FROM pods WHERE run_id = ?1 AND namespace = ?2 AND " IS_EXPLAINED_WORKLOAD(
            "owner") ") GROUP BY 2, 3 ORDER BY 1 DESC, 2",
        subject);
    for (const char *label = "Refused"; database_step(database, query); label = "")
        print_labelled(out, label, "%s refused the eviction of %s: %s", column_text(query, 1),
                       counted_text(sqlite3_column_double(query, 0), "pod").text, column_text(query, 2));
}
