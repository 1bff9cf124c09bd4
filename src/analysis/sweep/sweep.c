#include "analysis/sweep/sweep.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/suggest.h"
#include "results/db/rows.h"
#include "results/metrics/metric_info.h"
#include "results/store.h"

/* The horizon is extended by this much, because other seeds and the grid's inner points may end a little
 * later than its corners. */
enum { MARGIN_PERCENT = 10 };

struct sweeping {
    const struct sweep *sweep;
    struct database *database;
    struct brief digest;
    usec horizon;
    int64_t id;
    bool goals_checked;
};

static uint64_t hash_write(const struct catalog *catalog, const struct write *write)
{
    const sym texts[] = { write->namespace, write->name,       write->owner_kind,      write->owner_name,
                          write->client,    write->labels,     write->annotations,     write->body,
                          write->patch,     write->pod_labels, write->pod_annotations, write->pod_spec,
                          write->node,      write->nominated,  write->message,         write->reason };
    const int64_t numbers[] = { write->time,     write->received, write->source,    write->verb,
                                write->kind,     write->phase,    write->flags,     write->replicas,
                                write->duration, write->created,  write->scheduled, write->started,
                                write->deleted,  write->finished, write->release };
    uint64_t hash = hash_mix(hash_mix(write->id, write->uid), hash_mix(write->version, write->revision));
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        hash = hash_mix(hash, hash_text(catalog_text(catalog, texts[i])));
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        hash = hash_mix(hash, (uint64_t)numbers[i]);
    return hash;
}

static uint64_t hash_instance_types(uint64_t hash, const struct trace *trace)
{
    EACH (type, trace->instance_types) {
        hash = hash_mix(hash, hash_text(catalog_text(&trace->catalog, type->labels->text)));
        EACH (amount, type->allocatable)
            hash = hash_mix(hash, (uint64_t)amount->value);
        EACH (offering, type->offerings)
            hash = hash_mix(hash_mix(hash, hash_text(catalog_text(&trace->catalog, offering->zone))),
                            hash_text(catalog_text(&trace->catalog, offering->capacity_type)));
    }
    return hash;
}

static uint64_t hash_prices(uint64_t hash, const struct catalog *catalog, price_list prices)
{
    EACH (price, prices) {
        hash = hash_mix(hash, hash_bytes(&price->per_hour, sizeof price->per_hour));
        EACH (label, price->labels) {
            hash = hash_mix(hash, hash_text(catalog_text(catalog, label->key)));
            hash = hash_mix(hash_mix(hash, label->op), (uint64_t)label->number);
            EACH (value, label->values)
                hash = hash_mix(hash, hash_text(catalog_text(catalog, *value)));
        }
        for (size_t trait = 0; trait < ARRAY_LEN(price->traits); trait++)
            hash = hash_mix(hash, hash_text(catalog_text(catalog, price->traits[trait])));
    }
    return hash;
}

static uint64_t hash_policy(const struct catalog *catalog, const struct policy *policy)
{
    uint64_t hash = hash_prices(policy->digest, catalog, policy->pricing.prices[1]);
    for (enum setting setting = 0; setting < policy->settings.count; setting++) {
        struct brief room;
        hash = hash_mix(hash, hash_text(setting_text(&policy->settings, setting, &room)));
        hash = hash_mix(hash, policy->settings.origin[setting]);
    }
    for (size_t i = 0; i < policy->settings.queue_count; i++) {
        const struct queue_setting *setting = &policy->settings.queues[i];
        hash = hash_mix(hash_mix(hash, hash_text(setting->key)), hash_text(setting->value));
    }
    return hash;
}

static struct brief digest_of(const struct sweep *sweep)
{
    const struct trace *trace = sweep->trace;
    uint64_t hash = hash_mix(hash_text(PACKAGE_VERSION), (uint64_t)trace->end);
    EACH (write, trace->writes)
        hash += hash_write(&trace->catalog, write); /* a sum, so that order does not matter */
    EACH (step, trace->demand.steps)
        hash += hash_mix(hash_mix((uint64_t)step->time, step->type), step->subject);
    EACH (note, trace->reading_notes) /* they are stored with each run, and say what the trace lacks */
        if (note->kind == NOTE_WARNING)
            hash += hash_mix(hash_text(note->text), (uint64_t)note->count);
    hash = hash_mix(hash_mix(hash, (uint64_t)trace->origin),
                    hash_bytes(&trace->demand.inflation, sizeof trace->demand.inflation));
    EACH (what_if, trace->demand.what_ifs)
        hash = hash_mix(hash, hash_text(catalog_text(&trace->catalog, *what_if)));
    hash = hash_prices(hash, &trace->catalog, trace->prices);
    hash = hash_instance_types(hash, trace);
    for (size_t point = 0; point < sweep->grid->points; point++)
        hash = hash_mix(hash, hash_policy(&trace->catalog, sweep->policies[point]));
    for (const struct sweep_axis *axis = sweep->grid->axes.at + 1; axis <= &vec_last(sweep->grid->axes);
         axis++)
        EACH (value, axis->values)
            hash = hash_mix(hash_mix(hash, hash_text(axis->key)), hash_text(*value));
    hash = hash_mix(hash_mix(hash, (uint64_t)sweep->seeds), (uint64_t)sweep->replay.until);
    struct brief digest;
    snprintf(digest.text, sizeof digest.text, "%016llx",
             (unsigned long long)hash_mix(hash, sweep->replay.reschedule));
    return digest;
}

int64_t sweep_find(struct database *database, const char *digest)
{
    int64_t id = 0;
    sqlite3_stmt *query = database_query(database, "SELECT sweep_id FROM sweeps WHERE digest = ?2", 0);
    sqlite3_bind_text(query, 2, digest, -1, SQLITE_STATIC);
    while (database_step(database, query))
        id = sqlite3_column_int64(query, 0);
    return id;
}

static struct batch_run batch_run_at(const struct sweep *sweep, size_t point, int64_t seed, usec until)
{
    struct batch_run batch_run = { sweep->inputs, sweep->policies[point], sweep->trace, sweep->replay,
                                   point };
    batch_run.options.seed = (uint64_t)seed;
    batch_run.options.until = until;
    return batch_run;
}

/* Only the grid's corners are run, so that every shard finds the same horizon without running all of the
 * other shards' points. */
static int find_horizon(struct sweeping *sweeping)
{
    const struct sweep *sweep = sweeping->sweep;
    struct run_batch corner_runs = { .threads = sweep->threads, .progress = sweep->progress };
    index_vec corners = { 0 };
    for (unsigned corner = 0; corner < GRID_CORNERS; corner++) {
        uint32_t point = (uint32_t)grid_corner(sweep->grid, corner);
        if (!index_vec_has(&corners, point))
            vec_push(corner_runs, batch_run_at(sweep, point, 1, NEVER));
        vec_push(corners, point);
    }
    int status = run_batch_find_horizon(&corner_runs, &sweeping->horizon, sweeping->database->err);
    if (sweeping->horizon > sweep->trace->end)
        sweeping->horizon =
            round_down(sweeping->horizon + sweeping->horizon / 100 * MARGIN_PERCENT + SECOND, SECOND);
    vec_release(corner_runs);
    vec_release(corners);
    return status;
}

static void store_points(const struct sweeping *sweeping)
{
    const struct grid *grid = sweeping->sweep->grid;
    struct rows values = rows_open(sweeping->database, "sweep_values", sweeping->id);
    for (size_t point = 0; point < grid->points; point++) {
        struct rows points = rows_open(sweeping->database, "sweep_points", sweeping->id);
        char *name = grid_name(grid, point);
        rows_add(&points, integer_cell((int64_t)point), text_cell(name), text_cell(NULL));
        rows_close(&points);
        free(name);
        EACH (axis, grid->axes)
            if (axis->values.len > 1)
                rows_add(&values, integer_cell((int64_t)point), text_cell(axis->key),
                         text_cell(grid_value(grid, point, axis)));
    }
    rows_close(&values);
}

static const char *goal_name(const char *goal)
{
    return starts_with(goal, "min:") || starts_with(goal, "max:") ? goal + strlen("min:") : goal;
}

static int check_directions(const struct sweep *sweep, struct error *err)
{
    EACH (goal, sweep->goals)
        if (goal_name(*goal) == *goal && metric_info_of(*goal).direction == NEITHER_IS_BETTER)
            return error_set(
                err,
                "--goal %s: podsim cannot tell whether more or less of it is better; write min:%s or max:%s",
                *goal, *goal, *goal);
    return 0;
}

static void store_goals(const struct sweeping *sweeping)
{
    struct rows rows = rows_open(sweeping->database, "sweep_goals", sweeping->id);
    EACH (goal, sweeping->sweep->goals) {
        struct metric_info info = metric_info_of(goal_name(*goal));
        bool maximise =
            goal_name(*goal) == *goal ? info.direction == MORE_IS_BETTER : starts_with(*goal, "max:");
        rows_add(&rows, integer_cell(goal - sweeping->sweep->goals.at), text_cell(goal_name(*goal)),
                 text_cell(info.unit), integer_cell(maximise));
    }
    rows_close(&rows);
}

static void renumber(struct database *database, int64_t old_id, int64_t new_id)
{
    struct text updates = { 0 };
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT printf('UPDATE \"%w\" SET sweep_id = ', t.name) FROM sqlite_master t, "
                       "pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'sweep_id'",
                       0);
    while (database_step(database, query))
        text_format(&updates, "%s%lld WHERE sweep_id = %lld;", column_text(query, 0), (long long)new_id,
                    (long long)old_id);
    database_run(database, text_string(&updates));
    text_release(&updates);
}

/* When a sweep is resumed, the new command, shard and goals replace the stored ones.  It also becomes the
 * file's latest sweep, which is the one that `merge` takes. */
static void store_plan(struct sweeping *sweeping)
{
    const struct sweep *sweep = sweeping->sweep;
    struct database *database = sweeping->database;
    database_begin(database);
    sweeping->id = sweep_find(database, sweeping->digest.text);
    int64_t latest = database_number(database, "SELECT max(sweep_id) FROM sweeps", 0);
    if (!sweeping->id) {
        sweeping->id = latest + 1;
        store_points(sweeping);
    } else if (sweeping->id < latest) {
        renumber(database, sweeping->id, latest + 1);
        sweeping->id = latest + 1;
    }
    database_number(database, "DELETE FROM sweeps WHERE sweep_id = ?1", sweeping->id);
    database_number(database, "DELETE FROM sweep_goals WHERE sweep_id = ?1", sweeping->id);
    struct rows rows = rows_open(database, "sweeps", sweeping->id);
    const struct sweep_axis *policies = sweep->grid->axes.at;
    rows_add(&rows, text_cell(sweeping->digest.text), text_cell(sweep->inputs),
             text_cell(policies->values.len == 1 ? policies->values.at[0] : NULL), text_cell(sweep->command),
             integer_cell((int64_t)sweep->grid->points), integer_cell(sweep->seeds),
             time_cell(sweeping->horizon), index_cell(sweep->shards ? (uint32_t)sweep->shard : NONE),
             index_cell(sweep->shards ? (uint32_t)sweep->shards : NONE));
    rows_close(&rows);
    store_goals(sweeping);
    sweep_rank(database, sweeping->id, sweeping->sweep->least_change);
    database_run(database, "COMMIT");
}

/* Called after the first run, so that a mistyped goal is reported without waiting for the whole sweep. */
static int check_goals(const struct sweep *sweep, const struct metrics *metrics, struct error *err)
{
    EACH (goal, sweep->goals) {
        const char *name = goal_name(*goal);
        struct suggestion nearest = { 0 };
        bool known = metrics_find(metrics, name);
        EACH (metric, metrics->summary)
            suggestion_consider(&nearest, name, metric->name);
        EACH (axis, sweep->grid->axes)
            known |= axis->values.len > 1 && same(axis->key, name);
        if (!known && metric_info_find(name) && same(metric_info_find(name)->metric, name))
            return error_set(err,
                             "--goal %s: not every run of this sweep has that metric; choose another goal, "
                             "or other policies",
                             name);
        if (!known)
            return error_set(err,
                             "--goal %s is neither a metric nor a setting that varies; %spodsim-results(5) "
                             "names the metrics",
                             name, suggestion_text(&nearest).text);
    }
    return 0;
}

static int keep_run(void *context, const struct batch_run *batch_run, const struct run *run,
                    const struct metrics *metrics)
{
    struct sweeping *sweeping = context;
    const struct sweep *sweep = sweeping->sweep;
    struct database *database = sweeping->database;
    if (!sweeping->goals_checked && check_goals(sweep, metrics, database->err))
        return -1;
    sweeping->goals_checked = true;
    char *name = grid_name(sweep->grid, batch_run->owner);
    char *spec = grid_spec(sweep->grid, batch_run->owner);
    struct run_heading heading = { name, spec, batch_run->policy->resolved, sweep->inputs, sweep->command };
    database_begin(database);
    int64_t run_id = results_add(database, run, metrics, &heading, true, &(struct progress){ 0 });
    struct rows rows = rows_open(database, "sweep_runs", sweeping->id);
    rows_add(&rows, integer_cell((int64_t)batch_run->owner), integer_cell((int64_t)run->seed),
             integer_cell(run_id));
    rows_close(&rows);
    /* Another process may be resuming the same sweep in the same file. */
    bool twice = database_number(database,
                                 "SELECT count(*) > 1 FROM sweep_runs WHERE (sweep_id, point, seed) = "
                                 "(SELECT sweep_id, point, seed FROM sweep_runs ORDER BY rowid DESC LIMIT 1)",
                                 0);
    database_run(database, twice ? "ROLLBACK" : "COMMIT");
    free(name);
    free(spec);
    return database->failed ? -1 : 0;
}

static struct run_batch missing_runs(const struct sweeping *sweeping, int64_t *found)
{
    const struct sweep *sweep = sweeping->sweep;
    struct run_batch batch = { .threads = sweep->threads, .progress = sweep->progress };
    struct map stored = { 0 };
    sqlite3_stmt *query = database_query(
        sweeping->database, "SELECT point, seed FROM sweep_runs WHERE sweep_id = ?1", sweeping->id);
    while (database_step(sweeping->database, query))
        map_set(&stored, key_pair(column_index(query, 0), column_index(query, 1)), 1);
    int64_t shards = MAX(sweep->shards, 1);
    for (int64_t number = sweep->shard % shards; number < (int64_t)sweep->grid->points * sweep->seeds;
         number += shards) {
        uint32_t point = (uint32_t)(number / sweep->seeds);
        uint32_t seed = (uint32_t)(number % sweep->seeds) + 1;
        if (map_get(&stored, key_pair(point, seed)))
            ++*found;
        else
            vec_push(batch, batch_run_at(sweep, point, seed, sweeping->horizon));
    }
    map_release(&stored);
    return batch;
}

static void recall_horizon(struct sweeping *sweeping)
{
    struct database *database = sweeping->database;
    if (!database_number(database, "SELECT count(*) FROM sqlite_master WHERE name = 'sweeps'", 0))
        return;
    sqlite3_stmt *query = database_query(database, "SELECT horizon_s FROM sweeps WHERE sweep_id = ?1",
                                         sweep_find(database, sweeping->digest.text));
    while (database_step(database, query))
        sweeping->horizon = column_time(query, 0);
}

int64_t sweep_run(const struct sweep *sweep, struct database *database, int64_t *found)
{
    struct sweeping sweeping = { sweep, database, digest_of(sweep), sweep->replay.until, 0, false };
    *found = 0;
    if (check_directions(sweep, database->err)) {
        database->failed = true;
        return 0;
    }
    recall_horizon(&sweeping);
    if (sweeping.horizon == NEVER && find_horizon(&sweeping))
        return 0;
    store_plan(&sweeping);
    struct run_batch batch = missing_runs(&sweeping, found);
    if (batch.len && !database->failed) {
        database->failed = run_batch_execute(&batch, keep_run, &sweeping, database->err);
        database_begin(database);
        sweep_rank(database, sweeping.id, sweep->least_change);
        database_run(database, "COMMIT");
    }
    vec_release(batch);
    return database->failed ? 0 : sweeping.id;
}
