#include "results/db/database.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

/* While another program has the file locked.  A writer waits for as long as it takes, because it would
 * otherwise lose its run. */
enum { RETRY_MS = 10, TELL_AFTER_MS = 1000, READERS_WAIT_MS = 60000 };

/* SQLite writes the file's header only when the first transaction is committed. */
static bool awaits_first_run(sqlite3 *handle)
{
    sqlite3_file *file = NULL;
    char first = 1;
    return sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) == SQLITE_OK &&
           file && file->pMethods && file->pMethods->xRead(file, &first, 1, 0) == SQLITE_OK && first == 0;
}

static int keep_waiting(void *handle, int retries)
{
    if (retries == TELL_AFTER_MS / RETRY_MS)
        fprintf(stderr, "podsim: waiting for another program to finish with %s\n",
                sqlite3_db_filename(handle, "main"));
    sqlite3_sleep(RETRY_MS);
    return true;
}

static int wait_to_read(void *handle, int retries)
{
    return retries < READERS_WAIT_MS / RETRY_MS && !awaits_first_run(handle) && keep_waiting(handle, retries);
}

static void fail(struct database *database)
{
    int code = sqlite3_errcode(database->handle);
    const char *fix = "check the path, its permissions and the free space";
    if (database->failed)
        return;
    if (code == SQLITE_NOMEM)
        mem_exhausted();
    if (code == SQLITE_BUSY && awaits_first_run(database->handle))
        fix = "its first run is still being written, so wait until that command has finished";
    else if (code == SQLITE_BUSY)
        fix = "wait until the other program that is using the file has finished";
    else if (code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        fix = "the file is damaged or its tables were altered, so restore it or use another file";
    else if (code == SQLITE_NOTADB && database->only_reads)
        fix = "it is not a podsim results file; if it is a trace, first run "
              "`podsim replay TRACE -o results.db`";
    else if (code == SQLITE_CANTOPEN && database->only_reads &&
             sqlite3_system_errno(database->handle) == ENOENT)
        fix = "there is no such file; check the path, or store a run there with -o";
    else if (code == SQLITE_NOTADB)
        fix = "it is not a podsim results file, so it is left alone; choose another file";
    error_format(database->err, "%s: %s; %s", database->path, sqlite3_errmsg(database->handle), fix);
    database->failed = true;
}

void database_connect(struct database *database, const char *path, enum access access, struct error *err)
{
    *database = (struct database){
        .path = path ? path : ":memory:", .err = err, .only_reads = access == ACCESS_READ
    };
    /* Ask for write access even to read, so that SQLite can roll back the journal of a writer that was
     * killed.  SQLite falls back to read-only access if the file is write-protected. */
    int flags =
        SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READWRITE | (access == ACCESS_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(database->path, &database->handle, flags, NULL) != SQLITE_OK)
        fail(database);
    else
        sqlite3_busy_handler(database->handle, access == ACCESS_READ ? wait_to_read : keep_waiting,
                             database->handle);
}

void database_run(struct database *database, const char *sql)
{
    if (!database->failed && sqlite3_exec(database->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(database);
}

void database_runf(struct database *database, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *sql = sqlite3_vmprintf(format, args);
    va_end(args);
    if (!sql)
        mem_exhausted();
    database_run(database, sql);
    sqlite3_free(sql);
}

sqlite3_stmt *database_query(struct database *database, const char *sql, int64_t run_id)
{
    sqlite3_stmt *query = NULL;
    if (!database->failed && sqlite3_prepare_v2(database->handle, sql, -1, &query, NULL) != SQLITE_OK)
        fail(database);
    if (sqlite3_bind_parameter_count(query))
        sqlite3_bind_int64(query, 1, run_id);
    return query;
}

bool database_step(struct database *database, sqlite3_stmt *query)
{
    int status = database->failed ? SQLITE_DONE : sqlite3_step(query);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        fail(database);
    sqlite3_finalize(query);
    return false;
}

void database_repeat(struct database *database, sqlite3_stmt *statement)
{
    if (!database->failed &&
        (sqlite3_step(statement) != SQLITE_DONE || sqlite3_reset(statement) != SQLITE_OK))
        fail(database);
}

int64_t database_number(struct database *database, const char *sql, int64_t run_id)
{
    int64_t number = 0;
    for (sqlite3_stmt *query = database_query(database, sql, run_id); database_step(database, query);)
        number = sqlite3_column_int64(query, 0);
    return number;
}

int database_close(struct database *database)
{
    sqlite3_close(database->handle);
    database->handle = NULL;
    return database->failed ? -1 : 0;
}

const char *column_text(sqlite3_stmt *query, int column)
{
    const unsigned char *text = sqlite3_column_text(query, column);
    return text ? (const char *)text : "";
}

usec column_time(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL
               ? NEVER
               : llround(sqlite3_column_double(query, column) * (double)SECOND);
}

uint32_t column_index(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_NULL ? NONE
                                                             : (uint32_t)sqlite3_column_int64(query, column);
}

int64_t database_find_run(struct database *database, const char *run)
{
    int64_t id = 0;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT run_id FROM runs WHERE ?2 IS NULL OR name = ?2 OR CAST(run_id AS TEXT) = ?2 "
                       "ORDER BY name IS ?2 DESC, run_id DESC LIMIT 1",
                       0);
    sqlite3_bind_text(query, 2, run, -1, SQLITE_STATIC);
    while (database_step(database, query))
        id = sqlite3_column_int64(query, 0);
    /* Of a comparison's seeds, take the one that its reports show, unless the run was given by number. */
    query = database_query(
        database,
        "SELECT shown.run_id FROM contender_runs any JOIN contenders shown USING (comparison_id, position) "
        "WHERE any.run_id = ?1 AND CAST(?1 AS TEXT) IS NOT ?2 ORDER BY comparison_id",
        id);
    sqlite3_bind_text(query, 2, run, -1, SQLITE_STATIC);
    while (database_step(database, query))
        id = sqlite3_column_int64(query, 0);
    if (id || database->failed)
        return id;
    struct text known = { 0 };
    for (query = database_query(database, "SELECT run_id, name FROM runs LIMIT 20", 0);
         database_step(database, query);)
        text_format(&known, "%s%s (%s)", known.len ? ", " : "", column_text(query, 1), column_text(query, 0));
    error_format(database->err, "%s: there is no run \"%s\"; give --run one of: %s", database->path,
                 run ? run : "", text_string(&known));
    text_release(&known);
    database->failed = true;
    return 0;
}
