#include "report/render/gpu_overview.h"

#include "results/metrics/metric_info.h"

enum { MOST_QUEUES = 6 };

#define COMPARED_METRICS "contender_runs JOIN summary USING (run_id) WHERE comparison_id = ?1"

struct overview {
    struct database *database;
    const struct subject *comparison;
    struct table table;
};

/* Add the metric's mean under each policy, after the row's label. */
static void add_means(struct overview *overview, const char *prefix, const char *rest)
{
    for (size_t position = 0; position < overview->comparison->runs.len; position++) {
        struct brief mean = { "-" };
        sqlite3_stmt *query = database_query(overview->database,
                                             "SELECT metric, avg(value) FROM " COMPARED_METRICS
                                             " AND position = ?2 AND metric = ?3 || ?4 GROUP BY metric",
                                             overview->comparison->comparison_id);
        sqlite3_bind_int64(query, 2, (int64_t)position);
        sqlite3_bind_text(query, 3, prefix, -1, SQLITE_STATIC);
        sqlite3_bind_text(query, 4, rest, -1, SQLITE_STATIC);
        while (database_step(overview->database, query))
            mean = amount_text(sqlite3_column_double(query, 1), metric_info_of(column_text(query, 0)).unit);
        table_add(&overview->table, "%s", mean.text);
    }
}

/* The queues that wait longest under some policy are shown, in order of name.  Return how many there are in
 * all. */
static int64_t add_queues(struct overview *overview)
{
    int64_t queues = 0;
    sqlite3_stmt *query = database_query(
        overview->database,
        "SELECT * FROM (SELECT substr(metric, instr(metric, '.') + 1) AS queue, count(*) OVER () "
        "FROM " COMPARED_METRICS " AND metric GLOB 'gpu_queue_*' GROUP BY 1 "
        "ORDER BY max(value * (metric GLOB 'gpu_queue_wait.*')) DESC, 1 LIMIT ?2) ORDER BY queue",
        overview->comparison->comparison_id);
    sqlite3_bind_int(query, 2, MOST_QUEUES);
    while (database_step(overview->database, query)) {
        const char *queue = column_text(query, 0);
        queues = sqlite3_column_int64(query, 1);
        table_add(&overview->table, "queue %s: mean wait", queue);
        add_means(overview, "gpu_queue_wait.", queue);
        table_add(&overview->table, "queue %s: share of GPUs", queue);
        add_means(overview, "gpu_queue_share.", queue);
    }
    return queues;
}

struct table gpu_overview(struct database *database, const struct subject *comparison, struct text *caption)
{
    struct overview overview = { database, comparison, { 0 } };
    if (!database_number(database,
                         "SELECT count(*) FROM " COMPARED_METRICS " AND metric GLOB 'gpu_queue_share.*'",
                         comparison->comparison_id))
        return overview.table;
    table_heading(&overview.table, "", false);
    EACH (run, comparison->runs)
        table_heading(&overview.table, run->name, true);
    int64_t queues = add_queues(&overview);
    table_add(&overview.table, "idle GPU-hours while work waited");
    add_means(&overview, "gpu_hours.idle", "");
    table_add(&overview.table, "GPU-hours lost to preemption");
    add_means(&overview, "gpu_hours.preempted", "");
    text_format(caption, "A queue's share is what it held of all the GPUs while any work waited for one.");
    if (queues > MOST_QUEUES)
        text_format(caption,
                    " These are the %d queues of %s that waited longest; the table summary has them all.",
                    MOST_QUEUES, count_text((double)queues).text);
    return overview.table;
}
