/* pods.c - for the time slider: the pods that waited longest, with their histories, and the jobs that were
 * held */
#include "report/page/slider/slider_internal.h"
#include "report/render/causes.h"

/* The columns of the query, and of a pod's row, which goes on with the lists below. */
enum pod_column {
    COLUMN_NAMESPACE,
    COLUMN_NAME,
    COLUMN_OWNER,
    COLUMN_OUTCOME,
    COLUMN_CREATED,
    COLUMN_SCHEDULED, /* this and the next four count from the pod's creation, which saves digits */
    COLUMN_STARTED,
    COLUMN_READY,
    COLUMN_STOPPING,
    COLUMN_ENDED,
    COLUMN_HELD,
    COLUMN_PRIORITY,
    COLUMN_ATTEMPTS,
    COLUMN_IN_PLACE,
    COLUMN_NODE,
    COLUMN_REQUESTS,
    COLUMN_REPLACES, /* the index of a row, or null */
    COLUMN_CAUSES,   /* rows of [cause, its meaning, duration] */
    COLUMN_EVENTS,   /* rows of [time or null, text, the index of a pod that the text ends with or null] */
    COLUMN_RESIZES,  /* rows of [time, amounts] */
};

/* These follow COLUMN_REPLACES in the query. */
enum { QUERY_POD_ID = COLUMN_REPLACES + 1, QUERY_FIRST_CAUSE };
static const char *const column_causes[] = { "being scheduled", "behind other pods", "back-off",
                                             "request limit" };

static json_t *index_json(const struct slider_writer *writer, uint32_t pod)
{
    uint32_t index = map_index(&writer->shown, pod);
    return index == NONE ? json_null() : json_integer(index);
}

/* [cause, its meaning] */
static json_t *cause_row(const struct slider_writer *writer, const char *cause, const char *detail)
{
    struct text name = { 0 };
    struct text meaning = { 0 };
    text_format(&name, "%s%s%s", cause, *detail ? ": " : "", detail);
    describe_cause(cause, detail, &meaning);
    json_t *row = json_pack("[oo]", slider_text(writer, text_string(&name)),
                            slider_text(writer, text_string(&meaning)));
    text_release(&name);
    text_release(&meaning);
    return row;
}

static void add_cause(const struct slider_writer *writer, json_t *pod, const char *cause, const char *detail,
                      usec duration)
{
    json_t *row = cause_row(writer, cause, detail);
    json_array_append_new(row, slider_time(duration));
    json_array_append_new(json_array_get(pod, COLUMN_CAUSES), row);
}

static json_t *resizes_json(struct slider_writer *writer, uint32_t pod)
{
    json_t *rows = json_array();
    const pod_resizes *resizes = slider_resizes(writer->run, pod);
    for (size_t i = 0; resizes && i < resizes->len; i++)
        json_array_append_new(rows,
                              json_pack("[oo]", slider_time(resizes->at[i].time),
                                        slider_amounts(writer, resizes->at[i].shape->spec->requests->needs)));
    return rows;
}

static json_t *column_json(struct slider_writer *writer, sqlite3_stmt *query, int column)
{
    if (column <= COLUMN_OUTCOME)
        return slider_text(writer, column_text(query, column));
    if (column <= COLUMN_HELD) {
        usec time = column_time(query, column);
        bool is_offset = column > COLUMN_CREATED && column <= COLUMN_ENDED && time != NEVER;
        return slider_time(is_offset ? time - column_time(query, COLUMN_CREATED) : time);
    }
    if (column == COLUMN_NODE)
        return column_time(query, COLUMN_SCHEDULED) == NEVER
                   ? json_null()
                   : json_integer(slider_node(writer->run, column_text(query, column)));
    if (column == COLUMN_REQUESTS)
        return slider_amounts(writer, slider_requests(writer->run, column_index(query, column)));
    if (column == COLUMN_REPLACES)
        return index_json(writer, column_index(query, column));
    return json_integer(sqlite3_column_int64(query, column));
}

static json_t *pod_row(struct slider_writer *writer, sqlite3_stmt *query)
{
    json_t *row = json_array();
    for (int column = 0; column <= COLUMN_REPLACES; column++)
        json_array_append_new(row, column_json(writer, query, column));
    json_array_append_new(row, json_array());
    json_array_append_new(row, json_array());
    json_array_append_new(row, resizes_json(writer, column_index(query, QUERY_POD_ID)));
    for (int i = 0; i < (int)ARRAY_LEN(column_causes); i++)
        if (sqlite3_column_double(query, QUERY_FIRST_CAUSE + i) > 0)
            add_cause(writer, row, column_causes[i], "", column_time(query, QUERY_FIRST_CAUSE + i));
    return row;
}

/* The row of the pod whose id is the query's first column; NULL if the pod is left out. */
static json_t *row_for(const struct slider_writer *writer, const json_t *rows, sqlite3_stmt *query)
{
    uint32_t index = map_index(&writer->shown, column_index(query, 0));
    return index == NONE ? NULL : json_array_get(rows, index);
}

static void add_blocks(const struct slider_writer *writer, const json_t *rows)
{
    sqlite3_stmt *query =
        slider_query(writer->run, "SELECT pod_id, cause, detail, seconds FROM blocks WHERE run_id = ?1");
    while (database_step(writer->run->database, query)) {
        json_t *pod = row_for(writer, rows, query);
        if (pod)
            add_cause(writer, pod, column_text(query, 1), column_text(query, 2), column_time(query, 3));
    }
}

/* Each gives a pod's id, a time, a text, and the id of a pod that the text ends with. */
static const char *const event_queries[] = {
    ("SELECT pod_id, time_s, 'Evicted: ' || cause || iif(by_pod_id IS NULL, '', ', by'), by_pod_id "
     "FROM evictions WHERE run_id = ?1"),
    "SELECT by_pod_id, time_s, 'Preempted', pod_id FROM evictions WHERE run_id = ?1 AND by_pod_id NOT NULL",
    ("SELECT pod_id, time_s, 'Its eviction by ' || cause || ' was refused: ' || reason, NULL "
     "FROM eviction_refusals WHERE run_id = ?1"),
    ("SELECT pod_id, NULL, CASE goal WHEN 'add node' THEN 'The autoscaler added no node for it' "
     "  WHEN 'remove node' THEN 'The autoscaler kept ' || node || ' for it' "
     "  WHEN 'place' THEN 'Nodes were ruled out' WHEN 'replace' THEN 'It is not replaced' "
     "  WHEN 'evict' THEN 'Its eviction by ' || actor || ' was refused' "
     "  ELSE actor || ' will evict each replacement too' END "
     "  || ', because ' || reason || coalesce(' (' || budget || ')', ''), NULL "
     "FROM obstacles WHERE run_id = ?1 AND pod_id NOT NULL"),
    ("SELECT pod_id, NULL, 'In the input, the real ' || source || ' said: ' || text, NULL FROM remarks "
     "JOIN pods USING (run_id, namespace, name) JOIN runs USING (run_id) WHERE run_id = ?1 "
     "AND EXISTS (SELECT 1 FROM remarks WHERE run_id = ?1) "
     "AND (NOT recorded OR time_s BETWEEN created_s - 1 AND coalesce(ended_s, time_s))"),
};

static void add_events(const struct slider_writer *writer, const json_t *rows, const char *sql)
{
    struct text text = { 0 };
    for (sqlite3_stmt *query = slider_query(writer->run, sql); database_step(writer->run->database, query);) {
        json_t *pod = row_for(writer, rows, query);
        if (!pod)
            continue;
        uint32_t other = column_index(query, 3);
        bool is_left_out = other != NONE && map_index(&writer->shown, other) == NONE;
        text_reset(&text);
        text_format(&text, "%s%s", column_text(query, 2),
                    is_left_out ? " a pod that this page leaves out" : "");
        json_array_append_new(json_array_get(pod, COLUMN_EVENTS),
                              json_pack("[ooo]", slider_time(column_time(query, 1)),
                                        slider_text(writer, text_string(&text)), index_json(writer, other)));
    }
    text_release(&text);
}

/* Among equal waits, as in a snapshot, the pods that were evicted are kept first. */
void add_pods(struct slider_writer *writer)
{
    json_t *rows = slider_list(writer, "pods");
    sqlite3_stmt *query = slider_query(
        writer->run,
        "SELECT namespace, name, owner, outcome, created_s, scheduled_s, started_s, ready_s, stopping_s, "
        "  ended_s, held_s, priority, attempts, in_place, node, shape_id, replaces, pod_id, "
        "  scheduling_s, behind_s, backoff_s, request_limit_s "
        "FROM pods WHERE run_id = ?1 AND pod_id IN (SELECT pod_id FROM pods WHERE run_id = ?1 "
        "  ORDER BY pending_s + coalesce(held_s, 0) DESC, outcome = 'evicted' DESC LIMIT ?2) "
        "ORDER BY pod_id");
    sqlite3_bind_int64(query, 2, (int64_t)writer->limits.pods);
    while (database_step(writer->run->database, query)) {
        map_set_index(&writer->shown, column_index(query, QUERY_POD_ID), json_array_size(rows));
        json_array_append_new(rows, pod_row(writer, query));
    }
    add_blocks(writer, rows);
    for (size_t i = 0; i < ARRAY_LEN(event_queries); i++)
        add_events(writer, rows, event_queries[i]);
}

/* Rows of [cause, its meaning, namespace, name, from, to or null], the longest first.  A job that is held has
 * no pods yet, and without these the queue would look empty. */
void add_holds(struct slider_writer *writer)
{
    json_t *rows = slider_list(writer, "holds");
    int64_t all = 0;
    sqlite3_stmt *query =
        slider_query(writer->run, "SELECT cause, detail, namespace, name, from_s, iif(at_end, NULL, to_s), "
                                  "count(*) OVER () FROM job_periods "
                                  "WHERE run_id = ?1 AND (held OR pods > 0) AND (seconds > 0 OR at_end) "
                                  "ORDER BY seconds DESC LIMIT ?2");
    sqlite3_bind_int64(query, 2, (int64_t)writer->limits.holds);
    while (database_step(writer->run->database, query)) {
        json_t *row = cause_row(writer, column_text(query, 0), column_text(query, 1));
        json_array_append_new(row, slider_text(writer, column_text(query, 2)));
        json_array_append_new(row, slider_text(writer, column_text(query, 3)));
        json_array_append_new(row, slider_time(column_time(query, 4)));
        json_array_append_new(row, slider_time(column_time(query, 5)));
        json_array_append_new(rows, row);
        all = sqlite3_column_int64(query, 6);
    }
    json_object_set_new(writer->json, "allHolds", json_integer(all));
}
