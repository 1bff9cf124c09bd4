/* database.h - a results file
 *
 * Errors are sticky: after the first, every call does nothing, and the caller tests `failed` when it is done.
 */
#ifndef RESULTS_DB_DATABASE_H
#define RESULTS_DB_DATABASE_H

#include <sqlite3.h>

#include "base/duration.h"
#include "base/text.h"

enum { RESULTS_FORMAT_VERSION = 2 };

struct database {
    sqlite3 *handle;
    const char *path;
    struct error *err;
    bool failed;
    bool only_reads;
    bool has_every_table;
};

enum access { ACCESS_READ, ACCESS_WRITE };

/* A NULL path is a database in memory.  A file that is not podsim's results, or is from a newer release, is
 * refused and left alone.  One from an older release reads as if it were current, and is changed only when a
 * run is added.  Return 0, or -1 with err set; close the database either way. */
int database_open(struct database *database, const char *path, enum access access, struct error *err);

/* An open transaction is rolled back.  Return 0, or -1 if anything failed since it was opened. */
int database_close(struct database *database);

/* For open.c: the connection alone, with no check of what the file holds. */
void database_connect(struct database *database, const char *path, enum access access, struct error *err);

void database_run(struct database *database, const char *sql);
void database_runf(struct database *database, const char *format,
                   ...); /* with SQLite's formats, such as %Q */

/* Begin a transaction that writes, and make the tables and columns that are not there. */
void database_begin(struct database *database);

/* Queries.  ?1 is `run_id`; bind any others before the first step.  The last step, which returns false,
 * finalises the statement, so every query is stepped to its end. */
sqlite3_stmt *database_query(struct database *database, const char *sql, int64_t run_id);
bool database_step(struct database *database, sqlite3_stmt *query);

/* The first column of a query's one row, or 0. */
int64_t database_number(struct database *database, const char *sql, int64_t run_id);

/* Run a statement that gives no rows, and keep it to be run again.  The caller finalises it. */
void database_repeat(struct database *database, sqlite3_stmt *statement);

const char *column_text(sqlite3_stmt *query, int column); /* "" for NULL */
usec column_time(sqlite3_stmt *query, int column);        /* NEVER for NULL */
uint32_t column_index(sqlite3_stmt *query, int column);   /* NONE for NULL */

/* The run of that name or number, the latest if several have the name; or the latest of all, for NULL.
 * 0 on failure. */
int64_t database_find_run(struct database *database, const char *run);

#endif
