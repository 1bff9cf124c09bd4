/* database.h - a results file
 *
 * Errors are sticky: after the first error every call does nothing, so the caller need only test `failed` at
 * the end. */
#ifndef RESULTS_DB_DATABASE_H
#define RESULTS_DB_DATABASE_H

#include <sqlite3.h>

#include "base/duration.h"
#include "base/text.h"

enum { RESULTS_FORMAT_VERSION = 4 };

struct database {
    sqlite3 *handle;
    const char *path;
    struct error *err;
    bool failed;
    bool only_reads;
    bool has_every_table;
};

enum access { ACCESS_READ, ACCESS_WRITE };

/* A NULL path opens a database in memory.  A file that is not a podsim results file, or is from a newer
 * release, is rejected and left unchanged.  A file from an older release reads as if it were current, and is
 * upgraded only when a run is added.  Return 0, or -1 with err set.  Close the database in either case. */
int database_open(struct database *database, const char *path, enum access access, struct error *err);

/* Roll back any open transaction.  Return 0, or -1 if anything has failed since the database was opened. */
int database_close(struct database *database);

/* For open.c: connect without checking what the file holds. */
void database_connect(struct database *database, const char *path, enum access access, struct error *err);

void database_run(struct database *database, const char *sql);
/* The format may use SQLite's conversions, such as %Q. */
void database_runf(struct database *database, const char *format, ...);

/* Begin a write transaction, and create any missing tables and columns. */
void database_begin(struct database *database);

/* In a query, ?1 is bound to `run_id`.  Bind any other parameters before the first step.  The last step
 * returns false and finalises the statement, so step every query to its end. */
sqlite3_stmt *database_query(struct database *database, const char *sql, int64_t run_id);
bool database_step(struct database *database, sqlite3_stmt *query);

/* The first column of a query's only row, or 0 if there is no row. */
int64_t database_number(struct database *database, const char *sql, int64_t run_id);

/* Run a statement that returns no rows, and reset it for reuse.  The caller finalises it. */
void database_repeat(struct database *database, sqlite3_stmt *statement);

const char *column_text(sqlite3_stmt *query, int column); /* "" for NULL */
usec column_time(sqlite3_stmt *query, int column);        /* NEVER for NULL */
uint32_t column_index(sqlite3_stmt *query, int column);   /* NONE for NULL */

/* The id of the run with that name or number.  If several runs have the name, or `run` is NULL, take the
 * latest.  Return 0 on failure. */
int64_t database_find_run(struct database *database, const char *run);

#endif
