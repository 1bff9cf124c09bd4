#include "analysis/explain/span_waits.h"

#include "results/db/rows.h"

/* In these statements, the span is from ?4 to ?5. */

#define PODS_IN_SPAN "SELECT pod_id FROM pods WHERE %s AND created_s < ?5 AND created_s + pending_s > ?4"

/* With max() as an aggregate, SQLite takes `seen_s` from the longest period. */
#define FROM_PERIODS                                                                                         \
    "INSERT INTO span_waits SELECT pod_id, cause, detail, total, seen_s, 0 FROM (SELECT pod_id, cause, "     \
    "detail, "                                                                                               \
    "sum(seconds) AS total, max(seconds), seen_s FROM span_periods WHERE pod_id IN (" PODS_IN_SPAN           \
    ") GROUP BY 1, 2, 3)"

/* A pod's turn in the scheduler's queue comes last, so those causes are put at the end of its wait.  The
 * others are spread evenly over the time before. */
#define FROM_TOTALS                                                                                          \
    "INSERT INTO span_waits SELECT * FROM (SELECT pod_id, cause, detail, "                                   \
    "  iif(is_cut, seconds * (min(hi, ?5) - max(lo, ?4)) / (hi - lo), seconds) AS part, "                    \
    "  iif(seen_s BETWEEN ?4 AND ?5, seen_s, NULL), is_cut AND count(*) OVER (PARTITION BY pod_id) > 1 "     \
    "FROM (SELECT *, iif(is_last, turn_s, created_s) AS lo, iif(is_last, end_s, turn_s) AS hi "              \
    "  FROM (SELECT pod_id, created_s, created_s + pending_s AS end_s, "                                     \
    "      created_s + pending_s - scheduling_s - behind_s - backoff_s - request_limit_s AS turn_s, "        \
    "      created_s < ?4 - 1e-7 OR created_s + pending_s > ?5 + 1e-7 AS is_cut "                            \
    "    FROM pods WHERE run_id = ?1 AND pod_id IN (" PODS_IN_SPAN ")) "                                     \
    "  JOIN (SELECT pod_id, cause, detail, seconds, seen_s, detail IS NULL AND cause IN ('being "            \
    "scheduled', "                                                                                           \
    "      'behind other pods', 'back-off', 'request limit') AS is_last FROM causes WHERE run_id = ?1) "     \
    "  USING (pod_id))) WHERE part > 1e-7"

/* A period that is shorter than the time from its start to its end alternated with others. */
#define HOLDS(from, to, pods, source)                                                                        \
    "INSERT INTO span_holds SELECT * FROM (SELECT j.namespace, j.name, cause, detail, "                      \
    "seconds * (min(to_s, " to ") - max(from_s, " from ")) / (to_s - from_s) AS part, " pods ", "            \
    "seconds < to_s - from_s - 1e-6 AND (from_s < ?4 OR to_s > ?5), message FROM " source                    \
    " AND j.run_id = ?1 AND j.pods > 0) WHERE part > 1e-7"

#define HOLDS_OF_GROUP                                                                                       \
    HOLDS("?4", "?5", "j.pods",                                                                              \
          "job_periods j WHERE coalesce(namespace = ?2, 1) AND (" IS_EXPLAINED_WORKLOAD(                     \
              "name") " OR name IN "                                                                         \
                      "(SELECT gang FROM jobs WHERE run_id = ?1 AND namespace = ?2 AND name = ?3))")

#define HOLDS_OF_PODS                                                                                        \
    HOLDS(                                                                                                   \
        "?4, created_s - held_s", "?5, created_s", "1",                                                      \
        "(SELECT namespace, created_s, held_s, coalesce((SELECT gang FROM jobs WHERE run_id = ?1 AND "       \
        "jobs.namespace = pods.namespace AND jobs.name = job), owner, name) AS name FROM pods WHERE %s AND " \
        "held_s > 0) JOIN job_periods j USING (namespace, name) WHERE 1")

const char *span_pods_condition(struct explained subject)
{
    if (subject.kind == EXPLAINED_NODE)
        return "run_id = ?1 AND node = ?3";
    if (subject.kind == EXPLAINED_POD)
        return "run_id = ?1 AND namespace = ?2 AND name = ?3";
    return "run_id = ?1 AND coalesce(namespace = ?2, 1) AND (" IS_EXPLAINED_WORKLOAD(
        "owner") " OR owner IN "
                 "(SELECT name FROM jobs WHERE run_id = ?1 AND namespace = ?2 AND gang = ?3))";
}

/* The instant shown is the scheduler's own if it lies in the period's part, and otherwise just after its
 * start. */
static void store_periods(struct database *database, const struct run *run, const struct time_span *span)
{
    database_run(database,
                 "CREATE TEMP TABLE span_periods (run_id, pod_id INTEGER, cause, detail, seconds, seen_s)");
    struct rows rows = rows_open(database, "span_periods", 0);
    EACH (period, run->wait_periods) {
        usec from = MAX(period->from, span->from);
        usec to = MIN(period->to, span->to);
        usec seen = period->reason.seen;
        if (seen != NEVER && (seen < from || seen >= to))
            seen = from + 1;
        if (from < to)
            rows_add(&rows, integer_cell(period->pod), text_cell(cause_name(period->reason.cause)),
                     text_cell(period->reason.detail), time_cell(to - from), time_cell(seen));
    }
    rows_close(&rows);
}

void span_waits_compute(struct database *database, int64_t run_id, const struct run *run,
                        struct explained subject, const struct time_span *span)
{
    const char *pods = span_pods_condition(subject);
    struct text statements[2] = { { 0 }, { 0 } };
    database_run(
        database,
        "CREATE TEMP TABLE span_waits (pod_id INTEGER, cause, detail, seconds, seen_s, estimated);"
        "CREATE TEMP TABLE span_holds (namespace, name, cause, detail, seconds, pods, estimated, message)");
    if (run)
        store_periods(database, run, span);
    text_format(&statements[0], run ? FROM_PERIODS : FROM_TOTALS, pods);
    if (subject.kind == EXPLAINED_POD || subject.kind == EXPLAINED_NODE)
        text_format(&statements[1], HOLDS_OF_PODS, pods);
    else
        text_format(&statements[1], "%s", HOLDS_OF_GROUP);
    for (size_t i = 0; i < ARRAY_LEN(statements); i++) {
        sqlite3_stmt *insert = explained_query(database, run_id, text_string(&statements[i]), subject);
        sqlite3_bind_double(insert, 4, seconds(span->from));
        sqlite3_bind_double(insert, 5, seconds(span->to));
        database_repeat(database, insert);
        sqlite3_finalize(insert);
        text_release(&statements[i]);
    }
}
