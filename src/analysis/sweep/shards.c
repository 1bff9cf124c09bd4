/* shards.c - checking and merging the files of one sweep's shards
 *
 * Rows are collected in temporary tables under their run's number in the sweep, and then written in that
 * order.  So the result does not depend on how the sweep was divided, or on the order of the files. */
#include <stdio.h>

#include "analysis/sweep/sweep.h"

enum { MOST_NAMED = 20 };

struct shard_set {
    const char *first; /* the first file, which determines the sweep */
    struct text command;
    struct brief digest;
    int64_t runs, shards;
    bool counts_from_one;
    struct map present; /* by the run's number */
};

static int read_sweep(struct shard_set *set, struct database *shard, int64_t id)
{
    sqlite3_stmt *query = database_query(
        shard,
        "SELECT digest, command, points * seeds, shards, shard = shards FROM sweeps WHERE sweep_id = ?1", id);
    int status = 0;
    while (database_step(shard, query)) {
        if (!*set->digest.text) {
            snprintf(set->digest.text, sizeof set->digest.text, "%s", column_text(query, 0));
            text_format(&set->command, "%s", column_text(query, 1));
            set->runs = sqlite3_column_int64(query, 2);
        }
        set->shards = MAX(set->shards, sqlite3_column_int64(query, 3));
        set->counts_from_one |= sqlite3_column_int(query, 4);
        if (same(set->digest.text, column_text(query, 0)))
            continue;
        if (same(text_string(&set->command), column_text(query, 1)))
            status = error_set(
                shard->err,
                "%s and %s are of different sweeps: the command is the same, but the inputs, the policy's "
                "files, the prices, the plugins or podsim's version are not; run every shard with the same "
                "ones",
                set->first, shard->path);
        else
            status = error_set(
                shard->err,
                "%s and %s are of different sweeps, `%.350s` and `%.350s`; give the shards of one sweep only",
                set->first, shard->path, text_string(&set->command), column_text(query, 1));
    }
    return status;
}

static int read_shard(struct shard_set *set, struct database *shard)
{
    /* If the same command was run again after its files had changed, the earlier sweep is out of date. */
    int64_t id = sweep_find(shard, set->digest.text);
    if (id)
        id = database_number(shard,
                             "SELECT max(sweep_id) FROM sweeps WHERE command IS (SELECT command FROM sweeps "
                             "WHERE sweep_id = ?1)",
                             id);
    id = id ? id : database_number(shard, "SELECT max(sweep_id) FROM sweeps", 0);
    if (!id && !shard->failed)
        return error_set(shard->err,
                         "%s: the file holds no sweep; give the files that `podsim sweep --shard` wrote",
                         shard->path);
    if (read_sweep(set, shard, id))
        return -1;
    sqlite3_stmt *query = database_query(
        shard,
        "SELECT point * seeds + seed - 1 FROM sweeps JOIN sweep_runs USING (sweep_id) WHERE sweep_id = ?1",
        id);
    while (database_step(shard, query))
        map_set(&set->present, (uint64_t)sqlite3_column_int64(query, 0), 1);
    return 0;
}

static int name_the_missing(const struct shard_set *set, struct error *err)
{
    int64_t shards = MAX(set->shards, 1);
    int64_t incomplete = 0;
    struct text names = { 0 };
    for (int64_t shard = set->counts_from_one; shard < shards + set->counts_from_one; shard++) {
        int64_t due = 0;
        int64_t there = 0;
        for (int64_t number = shard % shards; number < set->runs; number += shards, due++)
            there += map_get(&set->present, (uint64_t)number);
        if (there == due || ++incomplete > MOST_NAMED)
            continue;
        text_format(&names, "%s%lld/%lld", names.len ? ", " : "", (long long)shard, (long long)shards);
        if (shard == 0 && shards > 1)
            text_format(&names, " (or %lld/%lld)", (long long)shards, (long long)shards);
        if (there)
            text_format(&names, " (stopped after %lld of %lld runs)", (long long)there, (long long)due);
    }
    if (incomplete > MOST_NAMED)
        text_format(&names, " and %lld more", (long long)incomplete - MOST_NAMED);
    if (incomplete)
        error_format(err, "%s missing: %s; run or resume %s with `podsim sweep --shard`, and give every file",
                     incomplete > 1 ? "shards are" : "a shard is", text_string(&names),
                     incomplete > 1 ? "them" : "it");
    text_release(&names);
    return incomplete ? -1 : 0;
}

int shards_check(const char *const *paths, size_t count, struct brief *digest, struct error *err)
{
    struct shard_set set = { .first = paths[0] };
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        struct database shard;
        status = database_open(&shard, paths[i], ACCESS_READ, err) ? -1 : read_shard(&set, &shard);
        status |= database_close(&shard);
    }
    status = status ? -1 : name_the_missing(&set, err);
    *digest = set.digest;
    text_release(&set.command);
    map_release(&set.present);
    return status;
}

/* A table whose first column is run_id or sweep_id. */
struct copied_table {
    char *name, *rest; /* the other columns, each after a comma */
    bool of_runs;
};
typedef VEC(struct copied_table) tables;

static tables stage_tables(struct database *database)
{
    tables found = { 0 };
    sqlite3_stmt *query = database_query(
        database,
        "SELECT t.name, (SELECT group_concat(printf(', t.\"%w\"', name), '') FROM pragma_table_info(t.name, "
        "'shard') "
        "  WHERE cid), c.name = 'run_id' FROM shard.sqlite_master t, pragma_table_info(t.name, 'shard') c "
        "WHERE t.type = 'table' AND cid = 0 AND c.name IN ('run_id', 'sweep_id') "
        "  AND t.name NOT IN ('sweep_runs', 'sweep_scores')",
        0);
    while (database_step(database, query))
        vec_push(found,
                 (struct copied_table){ mem_string(column_text(query, 0)), mem_string(column_text(query, 1)),
                                        sqlite3_column_int(query, 2) });
    EACH (table, found)
        database_runf(database, "CREATE TEMP TABLE \"staged_%w\" AS SELECT * FROM shard.\"%w\" WHERE 0",
                      table->name, table->name);
    return found;
}

/* A run that an earlier file also had is skipped, because the two copies are identical. */
static void stage_shard(struct database *database, const tables *staged, const char *digest, bool first)
{
    database_runf(
        database,
        "CREATE TEMP TABLE fresh AS SELECT run_id, point * seeds + seed AS number FROM shard.sweeps "
        "JOIN shard.sweep_runs USING (sweep_id) WHERE digest = %Q AND number NOT IN "
        "(SELECT run_id FROM staged_runs)",
        digest);
    EACH (table, *staged) {
        if (table->of_runs)
            database_runf(
                database,
                "INSERT INTO \"staged_%w\" SELECT number%s FROM shard.\"%w\" t JOIN fresh USING (run_id) "
                "ORDER BY t.rowid",
                table->name, table->rest, table->name);
        else if (first)
            database_runf(database,
                          "INSERT INTO \"staged_%w\" SELECT 1%s FROM shard.\"%w\" t WHERE sweep_id = "
                          "(SELECT sweep_id FROM shard.sweeps WHERE digest = %Q) ORDER BY t.rowid",
                          table->name, table->rest, table->name, digest);
    }
    database_run(database, "DROP TABLE fresh");
}

static int64_t commit_staged(struct database *database, const tables *staged, const char *digest)
{
    database_begin(database);
    long long last_run = database_number(database, "SELECT max(run_id) FROM runs", 0);
    long long last_sweep = database_number(database, "SELECT max(sweep_id) FROM sweeps", 0);
    if (sweep_find(database, digest)) {
        error_format(database->err,
                     "%s: the file has this sweep already, and was not changed; give another file with -o",
                     database->path);
        database->failed = true;
    }
    database_run(database, "UPDATE staged_sweeps SET shard = NULL, shards = NULL");
    EACH (table, *staged)
        database_runf(database,
                      "INSERT INTO main.\"%w\" SELECT %s + %lld%s FROM \"staged_%w\" t ORDER BY 1, t.rowid",
                      table->name, table->of_runs ? "run_id" : "sweep_id",
                      table->of_runs ? last_run : last_sweep, table->rest, table->name);
    database_runf(database,
                  "INSERT INTO sweep_runs SELECT %lld, (run_id - 1) / seeds, seed, run_id + %lld "
                  "FROM staged_runs, staged_sweeps ORDER BY run_id",
                  last_sweep + 1, last_run);
    sweep_rank(database, last_sweep + 1, DEFAULT_LEAST_CHANGE);
    database_run(database, "COMMIT");
    return database->failed ? 0 : last_sweep + 1;
}

int64_t shards_merge(const char *const *paths, size_t count, const char *digest, struct database *database)
{
    tables staged = { 0 };
    for (size_t i = 0; i < count; i++) {
        database_runf(database, "ATTACH %Q AS shard", paths[i]);
        if (i == 0)
            staged = stage_tables(database);
        stage_shard(database, &staged, digest, i == 0);
        database_run(database, "DETACH shard");
    }
    int64_t id = commit_staged(database, &staged, digest);
    EACH (table, staged) {
        free(table->name);
        free(table->rest);
    }
    vec_release(staged);
    return id;
}
