/* rows.h - many rows into one table, a cell at a time
 *
 * Rows go in fifty to a statement, which costs half as much a row.  The first column is always the run's id,
 * and is not given. */
#ifndef RESULTS_DB_ROWS_H
#define RESULTS_DB_ROWS_H

#include "model/catalog.h"
#include "results/db/database.h"

enum { ROWS_IN_BATCH = 50 };

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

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
#define rows_add(rows, ...)                                                                                  \
    rows_add_cells(rows, (struct cell[]){ __VA_ARGS__ }, ARRAY_LEN(((struct cell[]){ __VA_ARGS__ })))
void rows_add_cells(struct rows *rows, const struct cell *cells, size_t count);

void rows_close(struct rows *rows);

static inline struct cell integer_cell(int64_t integer)
{
    return (struct cell){ .type = CELL_INTEGER, .integer = integer };
}

static inline struct cell real_cell(double real)
{
    return (struct cell){ .type = CELL_REAL, .real = real };
}

/* NULL, NEVER and NONE each give SQL's NULL. */
static inline struct cell text_cell(const char *text)
{
    return (struct cell){ .type = text ? CELL_TEXT : CELL_NULL, .text = text };
}

static inline struct cell time_cell(usec time)
{
    return time == NEVER ? text_cell(NULL) : real_cell(seconds(time));
}

static inline struct cell index_cell(uint32_t index)
{
    return index == NONE ? text_cell(NULL) : integer_cell(index);
}

static inline struct cell node_cell(const struct catalog *catalog, uint32_t node)
{
    return text_cell(node == NONE ? NULL : catalog_node_name(catalog, node));
}

#endif
