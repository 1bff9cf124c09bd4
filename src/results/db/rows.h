/* rows.h - insert many rows into one table
 *
 * Each statement inserts fifty rows, which halves the cost of a row.  The first column is always the run's
 * id, and the caller does not pass it. */
#ifndef RESULTS_DB_ROWS_H
#define RESULTS_DB_ROWS_H

#include "results/db/database.h"
#include "run/cell.h"

enum { ROWS_IN_BATCH = 50 };

struct rows {
    struct database *database;
    const char *table;
    int64_t run_id;
    bool numbered; /* each row's first cell is its rowid */
    size_t columns;
    VEC(struct cell) cells; /* not yet written */
    sqlite3_stmt *batch;
};

struct rows rows_open(struct database *database, const char *table, int64_t run_id);

/* Add a row with a cell for each column.  A text must last until ROWS_IN_BATCH more rows have been added, or
 * the rows are closed. */
#define rows_add(rows, ...) rows_add_cells(rows, CELLS(__VA_ARGS__))
void rows_add_cells(struct rows *rows, const struct cell *cells, size_t count);

void rows_close(struct rows *rows);

#endif
