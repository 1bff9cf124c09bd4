/* open.c - open a results file, and add the tables and columns that it lacks
 *
 * The file is compared with a database in memory that has the current schema.  Components can add tables
 * without a new format version, so their tables are checked even in a file of the current version. */
#include "base/whole_file.h"
#include "results/db/database.h"
#include "results/db/schema.h"
#include "run/declaration.h"

enum { APPLICATION_ID = 0x706f6473 /* "pods" */ };

/* configure checks the same version, but the program may run with another copy of the library. */
enum { OLDEST_SQLITE = 3034000 };

enum schema_target {
    SCHEMA_IN_FILE,   /* change the file, inside a write transaction */
    SCHEMA_TEMPORARY, /* use temporary tables and views, and leave the file unchanged */
};

static int64_t column_count(struct database *database, const char *table)
{
    char *sql = sqlite3_mprintf("SELECT count(*) FROM pragma_table_info(%Q, 'main')", table);
    int64_t count = database_number(database, sql, 0);
    sqlite3_free(sql);
    return count;
}

static void add_columns(struct database *database, struct database *model, const char *table,
                        enum schema_target target)
{
    struct text absent = { 0 };
    sqlite3_stmt *query = database_query(
        model, "SELECT name, type FROM pragma_table_info(?2) WHERE cid >= ?1", column_count(database, table));
    sqlite3_bind_text(query, 2, table, -1, SQLITE_STATIC);
    while (database_step(model, query)) {
        if (target == SCHEMA_IN_FILE)
            database_runf(database, "ALTER TABLE %s ADD COLUMN \"%s\" %s", table, column_text(query, 0),
                          column_text(query, 1));
        else
            text_format(&absent, ", NULL AS \"%s\"", column_text(query, 0));
    }
    if (absent.len)
        database_runf(database, "CREATE TEMP VIEW %s AS SELECT *%s FROM main.%s", table, text_string(&absent),
                      table);
    text_release(&absent);
}

static void complete(struct database *database, bool is_current, enum schema_target target)
{
    struct database model;
    database_connect(&model, NULL, ACCESS_WRITE, database->err);
    for (const char *const *statement = results_schema; *statement && !is_current; statement++)
        database_run(&model, *statement);
    for (size_t component = 0; component_declaration(component); component++)
        for (const struct table_type *table = component_declaration(component)->tables; table && table->name;
             table++)
            database_runf(&model, "CREATE TABLE %s (run_id INTEGER, %s)", table->name, table->columns);
    for (sqlite3_stmt *query =
             database_query(&model, "SELECT name, sql FROM sqlite_master ORDER BY rowid", 0);
         database_step(&model, query);) {
        if (column_count(database, column_text(query, 0)))
            add_columns(database, &model, column_text(query, 0), target);
        else
            database_runf(database, "CREATE%s %s", target == SCHEMA_IN_FILE ? "" : " TEMP",
                          column_text(query, 1) + strlen("CREATE "));
    }
    database->failed |= database_close(&model) != 0;
}

static bool is_blank(struct database *database)
{
    return database_number(database, "SELECT count(*) FROM sqlite_master", 0) == 0;
}

static int check_usable(const char *path, enum access access, struct error *err)
{
    if (sqlite3_libversion_number() < OLDEST_SQLITE)
        return error_set(err,
                         "podsim needs SQLite 3.34 or later, and this system has %s; install a newer one",
                         sqlite3_libversion());
    return path && access == ACCESS_WRITE ? whole_file_check_writable(path, err) : 0;
}

int database_open(struct database *database, const char *path, enum access access, struct error *err)
{
    if (check_usable(path, access, err)) {
        *database = (struct database){ .path = path ? path : ":memory:", .err = err, .failed = true };
        return -1;
    }
    database_connect(database, path, access, err);
    bool ours = (access == ACCESS_WRITE && is_blank(database)) ||
                database_number(database, "PRAGMA application_id", 0) == APPLICATION_ID;
    int64_t version = database_number(database, "PRAGMA user_version", 0);
    if (database->failed)
        return -1;
    if (!ours && is_blank(database))
        error_format(err,
                     "%s: it is not a podsim results file yet, as it is empty; wait for the command that is "
                     "writing it, or store a run there with -o",
                     database->path);
    else if (!ours)
        error_format(err, "%s: it is not a podsim results file, so it is left alone; choose another file",
                     database->path);
    else if (version > RESULTS_FORMAT_VERSION)
        error_format(
            err,
            "%s: the results have format version %lld, and this podsim reads up to %d; use a newer podsim",
            database->path, (long long)version, RESULTS_FORMAT_VERSION);
    database->failed = !ours || version > RESULTS_FORMAT_VERSION;
    if (access == ACCESS_READ)
        complete(database, version == RESULTS_FORMAT_VERSION, SCHEMA_TEMPORARY);
    return database->failed ? -1 : 0;
}

void database_begin(struct database *database)
{
    /* Once SQLite moves unfinished rows from memory to the file, it locks readers out until the commit.  So
     * the rows stay in memory if there are earlier runs to read.  A write-ahead log would avoid that cost,
     * but it is unsafe on the network file systems that sweeps run on. */
    if (is_blank(database)) /* larger pages would otherwise make the cache of 2 MB larger too */
        database_run(database, "PRAGMA page_size = 16384; PRAGMA cache_size = -2000");
    else
        database_run(database, "PRAGMA cache_spill = OFF");
    database_run(database, "BEGIN IMMEDIATE");
    if (database->has_every_table)
        return;
    bool is_current = database_number(database, "PRAGMA user_version", 0) >= RESULTS_FORMAT_VERSION;
    if (!is_current)
        database_runf(database, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                      RESULTS_FORMAT_VERSION);
    complete(database, is_current, SCHEMA_IN_FILE);
    database->has_every_table = true;
}
