/* pareto_front.c - a finished sweep's scores, and its Pareto front
 *
 * A point is on the Pareto front unless another point is better on one goal, and no worse on any.  "Better"
 * and "no worse" must pass the same test as a comparison's verdicts. */
#include <math.h>

#include "analysis/common/paired.h"
#include "analysis/sweep/sweep.h"
#include "results/db/rows.h"
#include "results/metrics/metric_info.h"

struct goal {
    struct metric_info info;
    double *values; /* by point, then seed */
    double *costs;  /* the means by point: less is better, and a missing score is infinite */
    bool is_setting;
    bool in_doubt; /* a missing price, so no point can be called better on it */
};

struct ranking {
    struct database *database;
    int64_t id;
    size_t points, seeds;
    VEC(struct goal) goals;
    struct criterion criterion;
    bool *unfinished; /* by point */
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

/* Whether the metric is above 0 in some run. */
static bool has_any(const struct ranking *ranking, const char *metric)
{
    double *values = read_values(ranking, metric);
    bool found = false;
    for (size_t i = 0; i < ranking->points * ranking->seeds; i++)
        found |= values[i] > 0;
    free(values);
    return found;
}

/* The default goals are wait.p99 and the first of `tradeoffs` that varies across the grid.  With --inflate,
 * waits are meaningless, so GPU allocation and unplaced pods are used instead. */
static void choose_goals(const struct ranking *ranking)
{
    const char *const tradeoffs[] = { has_any(ranking, "snapshot") ? "cost.per_month" : "cost", "evictions",
                                      "replicas_lost.node", "wait.mean" };
    bool nodes_recorded = sweep_follows_autoscaler(ranking->database, ranking->id);
    size_t tradeoff = 0;
    while (tradeoff + 1 < ARRAY_LEN(tradeoffs) &&
           (!varies(ranking, tradeoffs[tradeoff]) ||
            (nodes_recorded && metric_info_of(tradeoffs[tradeoff]).traits & METRIC_OF_SCALING)))
        tradeoff++;
    bool inflated = has_any(ranking, "gpu_arrived_percent");
    const char *goals[] = { inflated ? "gpu_allocation_percent" : "wait.p99",
                            inflated ? "pods.never_placed" : tradeoffs[tradeoff] };
    struct rows rows = rows_open(ranking->database, "sweep_goals", ranking->id);
    for (size_t i = 0; i < ARRAY_LEN(goals); i++)
        rows_add(&rows, integer_cell((int64_t)i), text_cell(goals[i]),
                 text_cell(metric_info_of(goals[i]).unit), integer_cell(inflated && i == 0));
    rows_close(&rows);
}

/* A setting that varies can be a goal too.  A duration counts in seconds, and a boolean as 0 or 1. */
static bool read_setting(const struct ranking *ranking, const char *key, double *scores)
{
    sqlite3_stmt *query =
        database_query(ranking->database,
                       "SELECT point, value FROM sweep_values WHERE sweep_id = ?1 AND key = ?2", ranking->id);
    sqlite3_bind_text(query, 2, key, -1, SQLITE_STATIC);
    bool found = false;
    for (; database_step(ranking->database, query); found = true) {
        const char *text = column_text(query, 1);
        struct error ignored;
        usec duration;
        double score;
        if (!parse_real(text, &score))
            score = duration_parse(text, &duration, &ignored) == 0 ? seconds(duration) : NAN;
        if (column_index(query, 0) < ranking->points)
            scores[column_index(query, 0)] = is_one_of(text, "false true") ? same(text, "true") : score;
    }
    return found;
}

static void score_goal(struct ranking *ranking, const char *goal, bool maximise)
{
    double *scores = read_means(ranking, goal);
    struct rows rows = rows_open(ranking->database, "sweep_scores", ranking->id);
    bool scored = false;
    bool is_setting = read_setting(ranking, goal, scores);
    for (size_t point = 0; point < ranking->points; point++) {
        rows_add(&rows, integer_cell((int64_t)point), integer_cell((int64_t)ranking->goals.len),
                 isnan(scores[point]) ? text_cell(NULL) : real_cell(scores[point]));
        scored |= !isnan(scores[point]);
        scores[point] = isnan(scores[point]) ? INFINITY : maximise ? -scores[point] : scores[point];
    }
    rows_close(&rows);
    vec_push(ranking->goals,
             (struct goal){ metric_info_of(goal), read_values(ranking, goal), scores, is_setting,
                            starts_with(goal, "cost") && has_any(ranking, "nodes.unpriced") });
    if (!scored && !ranking->database->failed) {
        error_format(ranking->database->err,
                     "no run has a number for the goal %s; run the same sweep with another --goal, which "
                     "reuses the stored runs",
                     goal);
        ranking->database->failed = true;
    }
}

static struct paired pair_points(const struct ranking *ranking, const double *values, size_t baseline,
                                 size_t other)
{
    struct paired paired = { 0 };
    for (size_t seed = 0; seed < ranking->seeds; seed++)
        paired_add(&paired, values[baseline * ranking->seeds + seed], values[other * ranking->seeds + seed]);
    return paired;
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
        struct paired paired = pair_points(ranking, values, best, point);
        ranking->unfinished[point] |= paired_lean(&paired, ranking->criterion) == -info->direction;
    }
    free(values);
    free(means);
}

/* How `other` compares with `point`: a fall is a gain.  A setting has no noise, so any difference counts. */
static enum trend trend_on(const struct ranking *ranking, const struct goal *goal, size_t other, size_t point)
{
    int order = COMPARE(goal->costs[other], goal->costs[point]);
    if (goal->in_doubt)
        return TREND_TOO_NOISY;
    if (goal->is_setting || isinf(goal->costs[other]) || isinf(goal->costs[point]))
        return (enum trend)order;
    struct paired paired = pair_points(ranking, goal->values, point, other);
    enum trend trend = paired_trend(&paired, ranking->criterion, &goal->info);
    if (trend == TREND_TOO_NOISY)
        return order > 0 ? TREND_TOO_NOISY : TREND_FLAT;
    return trend == TREND_FLAT ? trend : (enum trend)order;
}

static bool beats(const struct ranking *ranking, size_t other, size_t point)
{
    bool better = false;
    EACH (goal, ranking->goals) {
        enum trend trend = trend_on(ranking, goal, other, point);
        if (trend == TREND_RISE || trend == TREND_TOO_NOISY)
            return false;
        better |= trend == TREND_FALL;
    }
    return better && !ranking->unfinished[other];
}

static bool is_beaten(const struct ranking *ranking, size_t point, const bool *dropped)
{
    for (size_t other = 0; other < ranking->points; other++)
        if (!dropped[other] && beats(ranking, other, point))
            return true;
    return false;
}

static void store_standings(const struct ranking *ranking)
{
    sqlite3_stmt *update = database_query(
        ranking->database, "UPDATE sweep_points SET standing = ?3 WHERE sweep_id = ?1 AND point = ?2",
        ranking->id);
    /* Small losses are tolerated, so points could beat one another in a circle.  Only a point that is still
     * standing can beat another, which leaves at least one on the front. */
    bool *dropped = NEW(bool, ranking->points);
    for (size_t point = 0; point < ranking->points; point++) {
        dropped[point] = ranking->unfinished[point] || is_beaten(ranking, point, dropped);
        sqlite3_bind_int64(update, 2, (int64_t)point);
        sqlite3_bind_text(update, 3,
                          ranking->unfinished[point] ? "unfinished"
                          : dropped[point]           ? "dominated"
                                                     : "front",
                          -1, SQLITE_STATIC);
        database_repeat(ranking->database, update);
    }
    free(dropped);
    sqlite3_finalize(update);
}

void sweep_rank(struct database *database, int64_t sweep_id, double least_change)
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
    ranking.criterion = criterion_of_family(ranking.seeds, ranking.goals.len * (ranking.points - 1),
                                            ERROR_RATE_OF_METRICS + ERROR_RATE_OF_GROUPS, least_change);
    struct compared_metrics compared = compared_metrics();
    /* --inflate leaves pods unplaced on purpose, so no point then counts as unfinished. */
    bool inflated = has_any(&ranking, "gpu_arrived_percent");
    EACH (info, compared)
        if (info->traits & METRIC_OF_WORK_DONE && !inflated)
            mark_unfinished(&ranking, info);
    store_standings(&ranking);
    EACH (goal, ranking.goals) {
        free(goal->values);
        free(goal->costs);
    }
    vec_release(ranking.goals);
    free(ranking.unfinished);
}
