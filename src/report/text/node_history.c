/* node_history.c - why a node was launched, and why it was removed or kept */
#include "report/export/export.h"
#include "report/render/format.h"
#include "report/render/subject.h"
#include "report/text/drain_history.h"
#include "report/text/events.h"
#include "report/text/explanation.h"
#include "report/text/inspection.h"

#define NODES_QUERY                                                                                          \
    "SELECT name, pool, instance_type, capacity_type, zone, price_per_hour, added_s, removed_s, "            \
    "removed_for, "                                                                                          \
    "launched_s, ready_s, launched_for FROM nodes WHERE run_id = ?1 AND name = ?2"
#define OBSTACLES_QUERY                                                                                      \
    "SELECT actor, reason, namespace || '/' || name AS pod, budget FROM obstacles WHERE run_id = ?1 AND "    \
    "node = ?2 AND goal = 'remove node'"

enum node_column {
    NAME,
    POOL,
    TYPE,
    CAPACITY_TYPE,
    ZONE,
    PRICE,
    ADDED,
    REMOVED,
    REMOVED_FOR,
    LAUNCHED,
    READY,
    LAUNCHED_FOR
};

static sqlite3_stmt *query_node(const struct explanation *explanation, const char *sql, const char *name)
{
    sqlite3_stmt *query = database_query(explanation->database, sql, explanation->run_id);
    sqlite3_bind_text(query, 2, name, -1, SQLITE_STATIC);
    return query;
}

static void print_lifetime(FILE *out, usec origin, sqlite3_stmt *node)
{
    usec launched = column_time(node, LAUNCHED);
    usec ready = column_time(node, READY);
    print_labelled(out, "Node", "%s in the pool %s: %s, %s%s%s", column_text(node, NAME),
                   column_text(node, POOL), column_text(node, TYPE), column_text(node, CAPACITY_TYPE),
                   *column_text(node, ZONE) ? ", in the zone " : "", column_text(node, ZONE));
    if (sqlite3_column_type(node, PRICE) != SQLITE_NULL)
        print_labelled(out, "Price", "%s an hour", cost_text(sqlite3_column_double(node, PRICE)).text);
    if (launched != NEVER)
        print_labelled(out, "Launched", "at %s: %s", instant_text(origin, launched).text,
                       column_text(node, LAUNCHED_FOR));
    print_labelled(out, "Joined", "at %s", instant_text(origin, column_time(node, ADDED)).text);
    if (ready != NEVER)
        print_labelled(out, "Ready", "at %s, %s after its launch", instant_text(origin, ready).text,
                       duration_text(ready - launched).text);
    if (column_time(node, REMOVED) != NEVER)
        print_labelled(out, "Removed", "at %s, %s%s", instant_text(origin, column_time(node, REMOVED)).text,
                       same(column_text(node, REMOVED_FOR), "trace") ? "as in the " : "for the reason ",
                       column_text(node, REMOVED_FOR));
}

static void print_pods_and_obstacles(const struct explanation *explanation, const char *name)
{
    sqlite3_stmt *query = query_node(explanation,
                                     "SELECT count(*), total(outcome = 'evicted'), total(outcome = "
                                     "'running') FROM pods WHERE run_id = ?1 AND node = ?2",
                                     name);
    while (database_step(explanation->database, query))
        print_labelled(explanation->out, "Pods", "%s in all: %s evicted, %s there at the end",
                       count_text(sqlite3_column_double(query, 0)).text,
                       count_text(sqlite3_column_double(query, 1)).text,
                       count_text(sqlite3_column_double(query, 2)).text);
    for (query = query_node(explanation, OBSTACLES_QUERY, name);
         database_step(explanation->database, query);) {
        bool names_pod = *column_text(query, 2);
        print_labelled(explanation->out, "Not removed", "because %s%s%s%s%s%s", column_text(query, 1),
                       names_pod ? " (" : "", column_text(query, 2),
                       *column_text(query, 3) ? ", budget " : "", column_text(query, 3),
                       names_pod ? ")" : "");
    }
}

static bool print_as_json(const struct explanation *explanation, const char *name)
{
    static const char *const members[][2] = { { "nodes", NODES_QUERY },
                                              { "obstacles", OBSTACLES_QUERY },
                                              { "events", NODE_EVENTS_QUERY } };
    json_t *tree = json_object();
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        json_t *rows = json_array();
        for (sqlite3_stmt *query = query_node(explanation, members[i][1], name);
             database_step(explanation->database, query);)
            json_array_append_new(rows, row_json(query, 0));
        json_object_set_new(tree, members[i][0], rows);
    }
    bool found = json_array_size(json_object_get(tree, "nodes")) > 0;
    if (found)
        print_json(explanation->out, json_incref(tree), true);
    json_decref(tree);
    return found;
}

bool print_node_history(const struct explanation *explanation, const char *name)
{
    if (explanation->as_json)
        return print_as_json(explanation, name);
    usec origin = stored_origin(explanation->database, explanation->run_id);
    bool found = false;
    for (sqlite3_stmt *query = query_node(explanation, NODES_QUERY, name);
         database_step(explanation->database, query); found = true)
        print_lifetime(explanation->out, origin, query);
    if (found) {
        print_drain_of_node(explanation->out, explanation->database, explanation->run_id, name);
        print_pods_and_obstacles(explanation, name);
        print_events_of_node(explanation->out, explanation->database, explanation->run_id, name);
    }
    return found;
}

void print_boot_of_pod(const struct explanation *explanation, int64_t pod_id)
{
    sqlite3_stmt *query =
        database_query(explanation->database,
                       "SELECT min(n.ready_s, scheduled_s) - max(launched_s, created_s) AS "
                       "boot_s, launched_s - created_s, n.name, launched_for "
                       "FROM pods p JOIN nodes n ON n.run_id = ?1 AND n.name = p.node "
                       "WHERE p.run_id = ?1 AND pod_id = ?2 AND boot_s > 0 "
                       "AND scheduled_s BETWEEN added_s AND coalesce(removed_s, scheduled_s)",
                       explanation->run_id);
    sqlite3_bind_int64(query, 2, pod_id);
    while (database_step(explanation->database, query)) {
        struct text before = { 0 };
        if (column_time(query, 1) > 0)
            text_format(&before, ", after %s until an autoscaler launched it",
                        duration_text(column_time(query, 1)).text);
        print_labelled(explanation->out, "Node's boot", "%s of the wait was the boot of %s%s",
                       duration_text(column_time(query, 0)).text, column_text(query, 2),
                       text_string(&before));
        print_labelled(explanation->out, "Its launch", "%s", column_text(query, 3));
        text_release(&before);
    }
}
