#include "report/sweep/figures.h"

#include <math.h>

#include "analysis/common/paired.h"

/* ?2 is the metric. */
static sqlite3_stmt *query_metric(const struct sweep_figures *figures, const char *sql, const char *metric)
{
    sqlite3_stmt *query = database_query(figures->database, sql, figures->sweep_id);
    sqlite3_bind_text(query, 2, metric, -1, SQLITE_STATIC);
    return query;
}

double sweep_highest(const struct sweep_figures *figures, const char *metric)
{
    double highest = 0;
    sqlite3_stmt *query = query_metric(
        figures,
        "SELECT max(value) FROM sweep_runs JOIN summary USING (run_id) WHERE sweep_id = ?1 AND metric = ?2",
        metric);
    while (database_step(figures->database, query))
        highest = sqlite3_column_double(query, 0);
    return highest;
}

static void read_values(const struct sweep_figures *figures, struct sweep_measure *measure)
{
    size_t count = figures->points.len * figures->seeds;
    measure->values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        measure->values[i] = NAN;
    sqlite3_stmt *query = query_metric(figures,
                                       "SELECT point * ?3 + seed - 1, value FROM sweep_runs JOIN summary "
                                       "USING (run_id) WHERE sweep_id = ?1 AND metric = ?2",
                                       measure->metric);
    sqlite3_bind_int64(query, 3, (int64_t)figures->seeds);
    while (database_step(figures->database, query))
        if (column_index(query, 0) < count)
            measure->values[column_index(query, 0)] = sqlite3_column_double(query, 1);
}

static void average(const struct sweep_figures *figures, struct sweep_measure *measure)
{
    struct criterion criterion = criterion_of_one(figures->seeds);
    measure->means = NEW(double, figures->points.len);
    measure->margins = NEW(double, figures->points.len);
    for (size_t point = 0; point < figures->points.len; point++) {
        struct paired from_zero = { 0 };
        for (size_t seed = 0; seed < figures->seeds; seed++)
            paired_add(&from_zero, 0, measure->values[point * figures->seeds + seed]);
        measure->means[point] = from_zero.value;
        measure->margins[point] = isnan(from_zero.value) ? 0 : paired_margin(&from_zero, criterion);
    }
}

/* A setting is no metric of a run, so its number comes from the ranking. */
static void read_setting(const struct sweep_figures *figures, struct sweep_measure *measure)
{
    sqlite3_stmt *query = query_metric(
        figures,
        "SELECT point, value FROM sweep_goals JOIN sweep_scores USING (sweep_id, position) WHERE sweep_id = "
        "?1 AND metric = ?2 AND value NOT NULL AND ?2 IN (SELECT key FROM sweep_values WHERE sweep_id = ?1)",
        measure->metric);
    for (; database_step(figures->database, query); measure->is_setting = true)
        if (column_index(query, 0) < figures->points.len)
            measure->means[column_index(query, 0)] = sqlite3_column_double(query, 1);
}

static struct sweep_measure *add_measure(struct sweep_figures *figures, const char *metric, const char *unit)
{
    struct sweep_measure measure = { .metric = mem_string(metric), .unit = mem_string(unit) };
    read_values(figures, &measure);
    average(figures, &measure);
    read_setting(figures, &measure);
    vec_push(figures->measures, measure);
    return &vec_last(figures->measures);
}

static void add_wait(struct sweep_figures *figures, const char *metric)
{
    EACH (measure, figures->measures)
        if (same(measure->metric, metric))
            return;
    if (sweep_highest(figures, metric) > 0)
        add_measure(figures, metric, "s");
}

struct sweep_figures sweep_figures_read(struct database *database, int64_t sweep_id)
{
    struct sweep_figures figures = { .database = database, .sweep_id = sweep_id };
    figures.seeds =
        (size_t)MAX(1, database_number(database, "SELECT seeds FROM sweeps WHERE sweep_id = ?1", sweep_id));
    sqlite3_stmt *query = database_query(
        database, "SELECT name, standing FROM sweep_points WHERE sweep_id = ?1 ORDER BY point", sweep_id);
    while (database_step(database, query)) {
        int standing = word_index("front dominated unfinished", column_text(query, 1));
        vec_push(figures.points,
                 (struct sweep_point){ mem_string(column_text(query, 0)),
                                       standing < 0 ? STANDING_UNKNOWN : (enum standing)standing });
    }
    query = database_query(
        database, "SELECT metric, unit, maximise FROM sweep_goals WHERE sweep_id = ?1 ORDER BY position",
        sweep_id);
    while (database_step(database, query)) {
        struct sweep_measure *goal = add_measure(&figures, column_text(query, 0), column_text(query, 1));
        goal->is_goal = true;
        goal->maximise = sqlite3_column_int(query, 2);
    }
    if (!(sweep_highest(&figures, "gpu_arrived_percent") > 0)) { /* with --inflate, waits mean nothing */
        add_wait(&figures, "wait.mean");
        add_wait(&figures, "wait.p50");
    }
    return figures;
}

void sweep_figures_release(struct sweep_figures *figures)
{
    EACH (point, figures->points)
        free(point->name);
    EACH (measure, figures->measures) {
        free(measure->metric);
        free(measure->unit);
        free(measure->values);
        free(measure->means);
        free(measure->margins);
    }
    vec_release(figures->points);
    vec_release(figures->measures);
}

int sweep_order(const struct sweep_measure *measure, size_t a, size_t b)
{
    bool lacks_a = isnan(measure->means[a]);
    bool lacks_b = isnan(measure->means[b]);
    if (lacks_a || lacks_b)
        return COMPARE(lacks_a, lacks_b);
    int order = COMPARE(measure->means[a], measure->means[b]);
    return measure->maximise ? -order : order;
}

static int best_first(const void *left, const void *right, void *measure)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = sweep_order(measure, a, b);
    return order ? order : COMPARE(a, b);
}

index_vec sweep_points_with(const struct sweep_figures *figures, enum standing standing)
{
    index_vec points = { 0 };
    for (uint32_t point = 0; point < figures->points.len; point++)
        if (figures->points.at[point].standing == standing)
            vec_push(points, point);
    if (figures->measures.len)
        vec_sort_with(points, best_first, figures->measures.at);
    return points;
}
