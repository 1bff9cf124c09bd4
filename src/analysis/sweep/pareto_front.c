/* pareto_front.c - a finished sweep's scores, and its Pareto front
 *
 * A point is on the Pareto front unless another point is at least as good on every goal, and better on
 * one. */
#include <math.h>

#include "analysis/common/paired.h"
#include "analysis/sweep/sweep.h"
#include "results/db/rows.h"
#include "results/metrics/metric_info.h"

struct ranking {
    struct database *database;
    int64_t id;
    size_t points, seeds;
    VEC(double *) costs; /* by goal, then point: less is better, and a missing score is infinite */
    bool *unfinished;    /* by point */
};

/* By point, then seed; NaN where a run lacks the metric.  The caller frees them. */
static double *read_values(const struct ranking *ranking, const char *metric)
{
    size_t count = ranking->points * ranking->seeds;
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    sqlite3_stmt *query =
        database_query(ranking->database,
                       "SELECT point * seeds + seed - 1, value FROM sweeps JOIN sweep_runs USING (sweep_id) "
                       "JOIN summary USING (run_id) WHERE sweep_id = ?1 AND metric = ?2",
                       ranking->id);
    sqlite3_bind_text(query, 2, metric, -1, SQLITE_STATIC);
    while (database_step(ranking->database, query))
        if (column_index(query, 0) < count)
            values[column_index(query, 0)] = sqlite3_column_double(query, 1);
    return values;
}

/* By point.  The caller frees them. */
static double *read_means(const struct ranking *ranking, const char *metric)
{
    double *values = read_values(ranking, metric);
    double *means = NEW(double, ranking->points);
    for (size_t i = 0; i < ranking->points * ranking->seeds; i++)
        means[i / ranking->seeds] += values[i];
    for (size_t point = 0; point < ranking->points; point++)
        means[point] /= (double)ranking->seeds;
    free(values);
    return means;
}

static bool varies(const struct ranking *ranking, const char *metric)
{
    double *means = read_means(ranking, metric);
    bool differs = false;
    for (size_t point = 1; point < ranking->points; point++)
        differs |= means[point] < means[0] || means[point] > means[0];
    free(means);
    return differs;
}

bool sweep_follows_autoscaler(struct database *database, int64_t sweep_id)
{
    return database_number(
        database,
        "SELECT count(*) FROM sweep_runs JOIN summary USING (run_id) WHERE sweep_id = ?1 AND "
        "metric = 'autoscaler.recorded' AND value > 0",
        sweep_id);
}

static bool is_inflated(const struct ranking *ranking)
{
    return database_number(ranking->database,
                           "SELECT count(*) FROM sweep_runs JOIN summary USING (run_id) WHERE sweep_id = ?1 "
                           "AND metric = 'gpu_arrived_percent'",
                           ranking->id);
}

/* The default goals are wait.p99 and the first of `tradeoffs` that varies across the grid.  With --inflate,
 * waits are meaningless, so GPU allocation and unplaced pods are used instead. */
static void choose_goals(const struct ranking *ranking)
{
    static const char *const tradeoffs[] = { "cost", "evictions", "replicas_lost.node", "wait.mean" };
    bool nodes_recorded = sweep_follows_autoscaler(ranking->database, ranking->id);
    size_t tradeoff = 0;
    while (tradeoff + 1 < ARRAY_LEN(tradeoffs) &&
           (!varies(ranking, tradeoffs[tradeoff]) ||
            (nodes_recorded && metric_info_of(tradeoffs[tradeoff]).traits & METRIC_OF_SCALING)))
        tradeoff++;
    bool inflated = is_inflated(ranking);
    const char *goals[] = { inflated ? "gpu_allocation_percent" : "wait.p99",
                            inflated ? "pods.never_placed" : tradeoffs[tradeoff] };
    struct rows rows = rows_open(ranking->database, "sweep_goals", ranking->id);
    for (size_t i = 0; i < ARRAY_LEN(goals); i++)
        rows_add(&rows, integer_cell((int64_t)i), text_cell(goals[i]),
                 text_cell(metric_info_of(goals[i]).unit), integer_cell(inflated && i == 0));
    rows_close(&rows);
}

/* A setting that varies can be a goal too.  A duration counts in seconds, and a boolean as 0 or 1. */
static void read_setting(const struct ranking *ranking, const char *key, double *scores)
{
    sqlite3_stmt *query =
        database_query(ranking->database,
                       "SELECT point, value FROM sweep_values WHERE sweep_id = ?1 AND key = ?2", ranking->id);
    sqlite3_bind_text(query, 2, key, -1, SQLITE_STATIC);
    while (database_step(ranking->database, query)) {
        const char *text = column_text(query, 1);
        struct error ignored;
        usec duration;
        double score;
        if (!parse_real(text, &score))
            score = duration_parse(text, &duration, &ignored) == 0 ? seconds(duration) : NAN;
        if (column_index(query, 0) < ranking->points)
            scores[column_index(query, 0)] = is_one_of(text, "false true") ? same(text, "true") : score;
    }
}

static void score_goal(struct ranking *ranking, const char *goal, bool maximise)
{
    double *scores = read_means(ranking, goal);
    struct rows rows = rows_open(ranking->database, "sweep_scores", ranking->id);
    bool scored = false;
    read_setting(ranking, goal, scores);
    for (size_t point = 0; point < ranking->points; point++) {
        rows_add(&rows, integer_cell((int64_t)point), integer_cell((int64_t)ranking->costs.len),
                 isnan(scores[point]) ? text_cell(NULL) : real_cell(scores[point]));
        scored |= !isnan(scores[point]);
        scores[point] = isnan(scores[point]) ? INFINITY : maximise ? -scores[point] : scores[point];
    }
    rows_close(&rows);
    vec_push(ranking->costs, scores);
    if (!scored && !ranking->database->failed) {
        error_format(ranking->database->err,
                     "no run has a number for the goal %s; run the same sweep with another --goal, which "
                     "reuses the stored runs",
                     goal);
        ranking->database->failed = true;
    }
}

/* Mark the points that get less work done, by this metric, than the best point that is not yet marked. */
static void mark_unfinished(const struct ranking *ranking, const struct metric_info *info)
{
    double *values = read_values(ranking, info->metric);
    double *means = read_means(ranking, info->metric);
    size_t best = 0;
    for (size_t point = 0; point < ranking->points; point++)
        if (!ranking->unfinished[point] &&
            (ranking->unfinished[best] || COMPARE(means[point], means[best]) == info->direction))
            best = point;
    for (size_t point = 0; point < ranking->points; point++) {
        struct paired paired = { 0 };
        for (size_t seed = 0; seed < ranking->seeds; seed++)
            paired_add(&paired, values[best * ranking->seeds + seed], values[point * ranking->seeds + seed]);
        ranking->unfinished[point] |= paired_lean(&paired) == -info->direction;
    }
    free(values);
    free(means);
}

static bool beats(const struct ranking *ranking, size_t other, size_t point)
{
    bool better = false;
    EACH (costs, ranking->costs) {
        if ((*costs)[other] > (*costs)[point])
            return false;
        better |= (*costs)[other] < (*costs)[point];
    }
    return better && !ranking->unfinished[other];
}

static const char *standing_of(const struct ranking *ranking, size_t point)
{
    if (ranking->unfinished[point])
        return "unfinished";
    for (size_t other = 0; other < ranking->points; other++)
        if (beats(ranking, other, point))
            return "dominated";
    return "front";
}

static void store_standings(const struct ranking *ranking)
{
    sqlite3_stmt *update = database_query(
        ranking->database, "UPDATE sweep_points SET standing = ?3 WHERE sweep_id = ?1 AND point = ?2",
        ranking->id);
    for (size_t point = 0; point < ranking->points; point++) {
        sqlite3_bind_int64(update, 2, (int64_t)point);
        sqlite3_bind_text(update, 3, standing_of(ranking, point), -1, SQLITE_STATIC);
        database_repeat(ranking->database, update);
    }
    sqlite3_finalize(update);
}

void sweep_rank(struct database *database, int64_t sweep_id)
{
    struct ranking ranking = {
        .database = database,
        .id = sweep_id,
        .points =
            (size_t)database_number(database, "SELECT points FROM sweeps WHERE sweep_id = ?1", sweep_id),
        .seeds = (size_t)database_number(database, "SELECT seeds FROM sweeps WHERE sweep_id = ?1", sweep_id),
    };
    size_t runs =
        (size_t)database_number(database, "SELECT count(*) FROM sweep_runs WHERE sweep_id = ?1", sweep_id);
    if (runs == 0 || runs != ranking.points * ranking.seeds)
        return;
    if (!database_number(database, "SELECT count(*) FROM sweep_goals WHERE sweep_id = ?1", sweep_id))
        choose_goals(&ranking);
    database_number(database, "DELETE FROM sweep_scores WHERE sweep_id = ?1", sweep_id);
    sqlite3_stmt *query = database_query(
        database, "SELECT metric, maximise FROM sweep_goals WHERE sweep_id = ?1 ORDER BY position", sweep_id);
    while (database_step(database, query))
        score_goal(&ranking, column_text(query, 0), sqlite3_column_int(query, 1));
    ranking.unfinished = NEW(bool, ranking.points);
    struct compared_metrics compared = compared_metrics();
    EACH (info, compared)
        /* --inflate leaves pods unplaced on purpose, so no point then counts as unfinished. */
        if (info->traits & METRIC_OF_WORK_DONE && !is_inflated(&ranking))
            mark_unfinished(&ranking, info);
    store_standings(&ranking);
    EACH (costs, ranking.costs)
        free(*costs);
    vec_release(ranking.costs);
    free(ranking.unfinished);
}
