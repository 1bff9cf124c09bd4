#include "analysis/compare/comparison.h"

#include <math.h>

#include "analysis/compare/divergence.h"
#include "results/db/rows.h"

/* The pairs of runs to compare: x is the run of the baseline, or of the contender at position ?4, and y is
 * that of the contender at position ?2.  If stored runs share no seed, the first run of each makes the only
 * pair. */
/* clang-format off */
#define WITH_PAIRS \
    "WITH entered AS (SELECT position, run_id, runs.seed, recorded FROM contender_runs JOIN runs USING (run_id) " \
    "  WHERE comparison_id = ?1), " \
    "matched AS (SELECT a.run_id x, b.run_id y FROM entered a, entered b WHERE a.position = coalesce(?4, 0) " \
    "  AND b.position = ?2 AND (a.seed = b.seed OR a.recorded OR b.recorded)), " \
    "pairs AS (SELECT * FROM matched UNION ALL SELECT min(a.run_id), min(b.run_id) FROM entered a, entered b " \
    "  WHERE a.position = coalesce(?4, 0) AND b.position = ?2 " \
    "  GROUP BY NULL HAVING min(a.run_id) AND NOT EXISTS (SELECT 1 FROM matched)) "
/* clang-format on */

struct pairing {
    struct database *database;
    int64_t id, position;
    struct contender *contender;
};

static sqlite3_stmt *query_pairs(const struct pairing *pairing, const char *sql)
{
    sqlite3_stmt *query = database_query(pairing->database, sql, pairing->id);
    sqlite3_bind_int64(query, 2, pairing->position);
    return query;
}

const struct difference *contender_difference(const struct contender *contender, const char *metric)
{
    EACH (difference, contender->differences)
        if (same(difference->metric, metric))
            return difference;
    return NULL;
}

struct paired contender_means(const struct contender *contender, const char *metric)
{
    const struct difference *difference = contender_difference(contender, metric);
    return difference ? difference->paired : (struct paired){ 0 };
}

struct paired comparison_pair(const struct comparison *comparison, struct database *database, size_t baseline,
                              size_t other, const char *metric)
{
    struct paired paired = { 0 };
    sqlite3_stmt *query =
        query_pairs(&(struct pairing){ database, comparison->id, (int64_t)other, NULL }, WITH_PAIRS
                    "SELECT a.value, b.value FROM pairs JOIN summary a ON a.run_id = x AND a.metric = ?3 "
                    "JOIN summary b ON b.run_id = y AND b.metric = ?3 ORDER BY x, y");
    sqlite3_bind_text(query, 3, metric, -1, SQLITE_STATIC);
    sqlite3_bind_int64(query, 4, (int64_t)baseline);
    while (database_step(database, query))
        paired_add(&paired, sqlite3_column_double(query, 0), sqlite3_column_double(query, 1));
    return paired;
}

static void read_run_conditions(const struct pairing *pairing)
{
    struct contender *contender = pairing->contender;
    sqlite3_stmt *query = query_pairs(
        pairing,
        WITH_PAIRS ", waiting AS (SELECT run_id FROM summary WHERE value > 0 AND "
                   "  metric IN ('outcome.pending', 'jobs.unfinished')), "
                   "scaled AS (SELECT run_id FROM summary WHERE value > 0 AND metric = 'autoscaler.recorded' "
                   "  AND run_id NOT IN (SELECT run_id FROM runs WHERE recorded)) "
                   "SELECT count(*), max(a.origin_us <> b.origin_us OR NOT a.origin_us AND a.inputs <> "
                   "b.inputs), max(a.end_s <> b.end_s), "
                   "  max(a.end_s < b.end_s AND x IN waiting), max(b.end_s < a.end_s AND y IN waiting), "
                   "  max(x IN scaled OR y IN scaled) "
                   "FROM pairs JOIN runs a ON a.run_id = x JOIN runs b ON b.run_id = y");
    while (database_step(pairing->database, query)) {
        contender->pairs = (size_t)sqlite3_column_int64(query, 0);
        contender->other_inputs = sqlite3_column_int(query, 1);
        contender->other_length = sqlite3_column_int(query, 2);
        contender->baseline_withheld_reason.cut_short = sqlite3_column_int(query, 3);
        contender->withheld_reason.cut_short = sqlite3_column_int(query, 4);
        contender->nodes_recorded = sqlite3_column_int(query, 5);
    }
}

static void read_differences(const struct pairing *pairing)
{
    struct contender *contender = pairing->contender;
    struct paired paired = { 0 };
    struct text metric = { 0 };
    sqlite3_stmt *query = query_pairs(
        pairing, WITH_PAIRS "SELECT a.metric, a.value, b.value FROM pairs JOIN summary a ON a.run_id = x "
                            "JOIN summary b ON b.run_id = y AND b.metric = a.metric ORDER BY 1, x, y");
    while (database_step(pairing->database, query)) {
        if (!same(text_string(&metric), column_text(query, 0))) {
            paired = (struct paired){ 0 };
            text_reset(&metric);
            text_format(&metric, "%s", column_text(query, 0));
        }
        paired_add(&paired, sqlite3_column_double(query, 1), sqlite3_column_double(query, 2));
        if (paired.pairs == contender->pairs)
            vec_push(contender->differences, (struct difference){ mem_string(text_string(&metric)), paired });
    }
    text_release(&metric);
}

/* If admission holds nothing back, the wait equals the time Pending.  Otherwise Pending leaves part of the
 * wait out. */
static bool admission_holds(const struct contender *contender)
{
    const struct difference *wait = contender_difference(contender, "wait.mean");
    const struct difference *pending = contender_difference(contender, "pending.mean");
    return wait && (!pending || wait->paired.baseline != pending->paired.baseline ||
                    wait->paired.value != pending->paired.value);
}

bool contender_is_inflated(const struct contender *contender)
{
    return contender_difference(contender, "gpu_arrived_percent");
}

/* Under --inflate time means nothing, and the work is to fill the GPUs. */
static bool adapt_to_inflation(struct metric_info *info)
{
    if (same(info->metric, "gpu_allocation_percent")) {
        info->direction = MORE_IS_BETTER;
        info->traits = METRIC_OF_WORK_DONE | METRIC_HEADLINE;
    } else if (same(info->metric, "gpu_fragmentation_percent")) {
        info->direction = LESS_IS_BETTER;
    } else if (same(info->metric, "pods.never_placed")) {
        info->direction = NEITHER_IS_BETTER; /* a few large pods may be refused, or many small ones */
    }
    return is_one_of(info->metric, "gpu_allocation_percent gpu_fragmentation_percent pods.never_placed");
}

/* Adjust how the metric is judged for this pair.  Return false if it is not reported. */
static bool adapt(struct metric_info *info, const struct contender *contender)
{
    if (contender_is_inflated(contender))
        return adapt_to_inflation(info);
    /* A snapshot's runs last only until the cluster has settled, so what counts is where they end. */
    bool is_snapshot = contender_has_any(contender, "snapshot");
    if (!is_snapshot && is_one_of(info->metric, "cost.per_month nodes.at_end"))
        return false;
    if (is_snapshot && is_one_of(info->metric, "cost node_hours makespan"))
        info->direction = NEITHER_IS_BETTER;
    if (starts_with(info->metric, "pending.") && contender->judged_on_wait)
        *info = (struct metric_info){ info->metric, info->label, info->unit, .topic = info->topic };
    if (same(info->metric, "outcome.succeeded") && contender->other_inputs)
        *info = (struct metric_info){ info->metric, info->label, info->unit, .topic = info->topic };
    if (same(info->metric, "pods.never_placed") && !contender_difference(contender, "pods.unserved"))
        info->traits |= METRIC_OF_WORK_DONE; /* in runs from before that metric */
    return !starts_with(info->metric, "wait.") || contender->judged_on_wait;
}

static void choose_metrics(struct contender *contender)
{
    struct compared_metrics compared = compared_metrics();
    EACH (listed, compared) {
        struct metric_info info = *listed;
        if (!adapt(&info, contender))
            continue;
        EACH (difference, contender->differences) {
            if (!metric_info_covers(&info, difference->metric))
                continue;
            const char *resource = difference->metric + strlen(info.metric);
            struct text label = { 0 };
            text_format(&label, "%s%s%s", resource, *resource ? " " : "", info.label);
            vec_push(contender->metric_verdicts,
                     (struct metric_verdict){ difference, info, label.at, VERDICT_SAME });
        }
    }
}

static void find_undone_work(struct contender *contender)
{
    EACH (metric_verdict, contender->metric_verdicts) {
        const struct difference *difference = metric_verdict->difference;
        int gain = paired_lean(&difference->paired, contender->criterion) * metric_verdict->info.direction;
        struct withheld_reason *behind =
            gain < 0 ? &contender->withheld_reason : &contender->baseline_withheld_reason;
        if (gain && metric_verdict->info.traits & METRIC_OF_WORK_DONE && !behind->undone)
            behind->undone = difference;
    }
}

static enum verdict verdict_on(const struct paired *paired, const struct metric_info *info,
                               const struct contender *contender, struct criterion criterion)
{
    enum trend trend = paired_trend(paired, criterion, info);
    if ((info->traits & METRIC_OF_SCALING && contender->nodes_recorded) ||
        (info->traits & METRIC_OVER_TIME && contender->other_length && paired_differs(paired)) ||
        (starts_with(info->metric, "cost") && contender_has_any(contender, "nodes.unpriced")))
        return VERDICT_WITHHELD;
    if (trend == TREND_FLAT || trend == TREND_TOO_NOISY)
        return trend == TREND_FLAT ? VERDICT_SAME : VERDICT_UNCLEAR;
    if (info->direction == NEITHER_IS_BETTER)
        return trend == TREND_RISE ? VERDICT_HIGHER : VERDICT_LOWER;
    bool wins = (int)trend == (int)info->direction;
    const struct withheld_reason *winner =
        wins ? &contender->withheld_reason : &contender->baseline_withheld_reason;
    if (winner->cut_short || (winner->undone && !(info->traits & METRIC_OF_WORK_DONE)))
        return VERDICT_WITHHELD;
    enum answer is_better = answer_of(wins, contender_has_any(contender, "omissions"));
    return is_better == ANSWER_YES  ? VERDICT_BETTER
           : is_better == ANSWER_NO ? VERDICT_WORSE
                                    : VERDICT_WITHHELD;
}

static struct cell bound_cell(const struct paired *paired, struct criterion criterion, double side)
{
    return paired->pairs < 2 ? text_cell(NULL)
                             : real_cell(paired->difference + side * paired_margin(paired, criterion));
}

static struct cell verdict_cell(enum verdict verdict)
{
    static const char *const names[] = {
        "same", "better", "worse", "higher", "lower", "withheld", "unclear"
    };
    return text_cell(names[verdict]);
}

#define PAIRED_CELLS(paired, criterion)                                                                      \
    real_cell((paired)->baseline), real_cell((paired)->value), real_cell((paired)->difference),              \
        bound_cell(paired, criterion, -1), bound_cell(paired, criterion, 1)

static void store_metric_verdicts(const struct pairing *pairing)
{
    struct rows rows = rows_open(pairing->database, "differences", pairing->id);
    EACH (metric_verdict, pairing->contender->metric_verdicts) {
        metric_verdict->verdict = verdict_on(&metric_verdict->difference->paired, &metric_verdict->info,
                                             pairing->contender, pairing->contender->criterion);
        rows_add(&rows, integer_cell(pairing->position), text_cell(metric_verdict->info.topic),
                 text_cell(metric_verdict->difference->metric), text_cell(metric_verdict->label),
                 text_cell(metric_verdict->info.unit),
                 PAIRED_CELLS(&metric_verdict->difference->paired, pairing->contender->criterion),
                 verdict_cell(metric_verdict->verdict));
    }
    rows_close(&rows);
}

struct group {
    char *dimension, *name;
    int64_t pods;
    struct paired paired;
};

/* A group's shorter wait counts even if other groups were left unserved, unless the run's end cut
 * it short. */
static enum verdict verdict_on_group(const struct paired *paired, const struct contender *contender,
                                     struct criterion criterion)
{
    struct contender apart = *contender;
    apart.withheld_reason.undone = apart.baseline_withheld_reason.undone = NULL;
    return verdict_on(paired, &(struct metric_info){ "wait.mean", "", "s", .direction = LESS_IS_BETTER },
                      &apart, criterion);
}

static void store_groups(const struct pairing *pairing, size_t contenders)
{
    VEC(struct group) groups = { 0 };
    sqlite3_stmt *query = query_pairs(
        pairing, WITH_PAIRS "SELECT a.dimension, a.name, a.pods, a.mean_wait_s, b.mean_wait_s FROM pairs "
                            "JOIN wait_groups a ON a.run_id = x JOIN wait_groups b ON b.run_id = y AND "
                            "b.dimension = a.dimension AND b.name = a.name ORDER BY 1, 2, x, y");
    while (database_step(pairing->database, query)) {
        if (!groups.len || !same(vec_last(groups).name, column_text(query, 1)) ||
            !same(vec_last(groups).dimension, column_text(query, 0)))
            vec_push(groups, (struct group){ .dimension = mem_string(column_text(query, 0)),
                                             .name = mem_string(column_text(query, 1)),
                                             .pods = sqlite3_column_int64(query, 2) });
        paired_add(&vec_last(groups).paired, sqlite3_column_double(query, 3),
                   sqlite3_column_double(query, 4));
    }
    struct rows rows = rows_open(pairing->database, "group_differences", pairing->id);
    const struct contender *contender = pairing->contender;
    EACH (group, groups) {
        /* Some runs may lack a group, and it then has fewer pairs. */
        struct criterion criterion =
            criterion_of_family(group->paired.pairs, groups.len * (contenders - 1), ERROR_RATE_OF_GROUPS,
                                contender->criterion.least_change);
        rows_add(&rows, integer_cell(pairing->position), text_cell(group->dimension), text_cell(group->name),
                 integer_cell(group->pods), PAIRED_CELLS(&group->paired, criterion),
                 verdict_cell(verdict_on_group(&group->paired, contender, criterion)));
    }
    rows_close(&rows);
    EACH (group, groups) {
        free(group->dimension);
        free(group->name);
    }
    vec_release(groups);
}

static void evaluate_contender(const struct pairing *pairing, const struct comparison *comparison)
{
    const struct contender *baseline = comparison->contenders.at;
    struct contender *contender = pairing->contender;
    struct text verdict = { 0 };
    struct text difference = { 0 };
    usec when = NEVER;
    if (contender != baseline) {
        find_undone_work(contender);
        store_metric_verdicts(pairing);
        if (!contender_is_inflated(contender))
            store_groups(pairing, comparison->contenders.len);
        describe_verdict(baseline, contender, &verdict);
    }
    struct run_pair first_runs = { pairing->database,
                                   pairing->id,
                                   pairing->position,
                                   { baseline->name, contender->name },
                                   { baseline->runs.at[0], contender->runs.at[0] },
                                   comparison->permissions };
    if (contender != baseline && !contender->other_inputs)
        when = store_first_difference(&first_runs, contender->pairs > 1, &difference);
    struct rows rows = rows_open(pairing->database, "contenders", pairing->id);
    rows_add(&rows, integer_cell(pairing->position), text_cell(contender->name),
             integer_cell(contender->runs.at[0]), text_cell(verdict.at), text_cell(difference.at),
             time_cell(when));
    rows_close(&rows);
    text_release(&verdict);
    text_release(&difference);
}

static void store_contender_runs(const struct comparison *comparison, struct database *database)
{
    sqlite3_stmt *insert = database_query(
        database, "INSERT INTO contender_runs SELECT ?1, ?2, seed, run_id FROM runs WHERE run_id = ?3",
        comparison->id);
    EACH (contender, comparison->contenders) {
        EACH (run, contender->runs) {
            sqlite3_bind_int64(insert, 2, contender - comparison->contenders.at);
            sqlite3_bind_int64(insert, 3, *run);
            database_repeat(database, insert);
        }
    }
    sqlite3_finalize(insert);
    insert =
        database_query(database,
                       "INSERT INTO comparisons SELECT ?1, group_concat(DISTINCT inputs), ?2, "
                       "count(DISTINCT runs.seed), max(end_s) FROM contender_runs JOIN runs USING (run_id) "
                       "WHERE comparison_id = ?1",
                       comparison->id);
    sqlite3_bind_text(insert, 2, comparison->command, -1, SQLITE_STATIC);
    database_repeat(database, insert);
    sqlite3_finalize(insert);
}

/* All contenders are judged on the same metric of waiting, so that they can be read side by side. */
static void read_contenders(struct comparison *comparison, struct database *database)
{
    bool held = false;
    EACH (contender, comparison->contenders) {
        struct pairing pairing = { database, comparison->id, contender - comparison->contenders.at,
                                   contender };
        if (pairing.position == 0)
            continue;
        read_run_conditions(&pairing);
        read_differences(&pairing);
        held |= admission_holds(pairing.contender);
    }
    EACH (contender, comparison->contenders)
        contender->judged_on_wait = held && contender_difference(contender, "wait.mean");
}

/* Every metric of every contender is one family.  A metric that is identical at every seed can get no
 * verdict, so it needs no share of the error. */
static void choose_criteria(struct comparison *comparison)
{
    size_t tests = 0;
    EACH (contender, comparison->contenders) {
        choose_metrics(contender);
        EACH (metric_verdict, contender->metric_verdicts)
            tests += paired_differs(&metric_verdict->difference->paired);
    }
    EACH (contender, comparison->contenders)
        contender->criterion =
            criterion_of_family(contender->pairs, tests, ERROR_RATE_OF_METRICS, comparison->least_change);
}

/* Temporary tables hide the file's own of the same name. */
static void begin_in_temporary_tables(struct database *database)
{
    static const char *const tables[] = { "comparisons",     "contenders",           "contender_runs",
                                          "differences",     "group_differences",    "comparison_notes",
                                          "first_decisions", "first_decision_scores" };
    database_run(database, "BEGIN");
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        char *sql = sqlite3_mprintf("CREATE TEMP TABLE IF NOT EXISTS %s AS SELECT * FROM %s WHERE 0",
                                    tables[i], tables[i]);
        database_run(database, sql);
        sqlite3_free(sql);
    }
}

void comparison_evaluate(struct comparison *comparison, struct database *database, bool persists)
{
    (persists ? database_begin : begin_in_temporary_tables)(database);
    comparison->id = 1 + database_number(database, "SELECT max(comparison_id) FROM comparisons", 0);
    store_contender_runs(comparison, database);
    read_contenders(comparison, database);
    choose_criteria(comparison);
    EACH (contender, comparison->contenders)
        evaluate_contender(
            &(struct pairing){ database, comparison->id, contender - comparison->contenders.at, contender },
            comparison);
    store_comparison_notes(comparison, database);
    database_run(database, "COMMIT");
}

void comparison_add_stored(struct comparison *comparison, struct database *database, const char *run)
{
    struct contender contender = { .name = run, .replayed = NAN };
    int64_t latest = database_find_run(database, run);
    sqlite3_stmt *query = database_query(
        database,
        "WITH alike AS (SELECT run_id, seed, json_array(name, policy, inputs, origin_us, resolved_policy, "
        "  podsim_version, replace(command, ' --seed ' || seed, ''),"
        "  (SELECT group_concat(key || value) FROM settings s "
        "  WHERE s.run_id = runs.run_id)) AS kind FROM runs WHERE name = ?2 OR run_id = ?1) "
        "SELECT max(run_id) FROM alike WHERE kind = (SELECT kind FROM alike WHERE run_id = ?1) "
        "GROUP BY (SELECT NOT recorded FROM runs WHERE run_id = ?1) * seed ORDER BY seed",
        latest);
    sqlite3_bind_text(query, 2, run, -1, SQLITE_STATIC);
    while (database_step(database, query))
        vec_push(contender.runs, sqlite3_column_int64(query, 0));
    if (contender.runs.len == 0)
        return;
    vec_push(comparison->contenders, contender);
    query =
        database_query(database,
                       "SELECT value FROM runs JOIN summary USING (run_id) WHERE metric IN ('pending.mean', "
                       "'wait.mean') AND "
                       "recorded AND inputs = (SELECT inputs FROM runs WHERE run_id = ?1 AND NOT recorded) "
                       "AND ?1 NOT IN (SELECT run_id FROM what_ifs) ORDER BY run_id, metric",
                       latest);
    while (database_step(database, query))
        comparison->history = sqlite3_column_double(query, 0);
}

void comparison_release(struct comparison *comparison)
{
    EACH (contender, comparison->contenders) {
        EACH (difference, contender->differences)
            free(difference->metric);
        EACH (metric_verdict, contender->metric_verdicts)
            free(metric_verdict->label);
        vec_release(contender->differences);
        vec_release(contender->metric_verdicts);
        vec_release(contender->runs);
    }
    vec_release(comparison->contenders);
}
