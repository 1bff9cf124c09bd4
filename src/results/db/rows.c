#include "results/db/rows.h"

struct rows rows_open(struct database *database, const char *table, int64_t run_id)
{
    return (struct rows){ .database = database, .table = table, .run_id = run_id };
}

static void list_columns(const struct rows *rows, struct text *sql)
{
    sqlite3_stmt *query =
        database_query(rows->database, "SELECT name FROM pragma_table_info(?2) WHERE cid BETWEEN 1 AND ?1",
                       (int64_t)rows->columns - 1);
    sqlite3_bind_text(query, 2, rows->table, -1, SQLITE_STATIC);
    text_format(sql, " (run_id, rowid");
    while (database_step(rows->database, query))
        text_format(sql, ", %s", column_text(query, 0));
    text_format(sql, ")");
}

static sqlite3_stmt *prepare(const struct rows *rows)
{
    struct text sql = { 0 };
    text_format(&sql, "INSERT OR FAIL INTO %s", rows->table);
    if (rows->numbered)
        list_columns(rows, &sql);
    text_format(&sql, " VALUES ");
    for (size_t cell = 0; cell < rows->cells.len; cell++) {
        if (cell % rows->columns == 0)
            text_format(&sql, "%s(%lld", cell ? ")," : "", (long long)rows->run_id);
        text_append(&sql, ",?", 2);
    }
    text_append(&sql, ")", 1);
    sqlite3_stmt *statement = database_query(rows->database, text_string(&sql), 0);
    text_release(&sql);
    return statement;
}

static void flush(struct rows *rows, sqlite3_stmt *statement)
{
    int parameter = 1;
    EACH (cell, rows->cells) {
        if (cell->type == CELL_INTEGER)
            sqlite3_bind_int64(statement, parameter++, cell->integer);
        else if (cell->type == CELL_REAL)
            sqlite3_bind_double(statement, parameter++, cell->real);
        else
            sqlite3_bind_text(statement, parameter++, cell->text, -1, SQLITE_STATIC);
    }
    database_repeat(rows->database, statement);
    rows->cells.len = 0;
}

void rows_add_cells(struct rows *rows, const struct cell *cells, size_t count)
{
    rows->columns = count;
    vec_reserve(rows->cells, count * ROWS_IN_BATCH);
    memcpy(rows->cells.at + rows->cells.len, cells, count * sizeof *cells);
    rows->cells.len += count;
    if (rows->cells.len < count * ROWS_IN_BATCH)
        return;
    if (!rows->batch)
        rows->batch = prepare(rows);
    flush(rows, rows->batch);
}

void rows_close(struct rows *rows)
{
    if (rows->cells.len) {
        sqlite3_stmt *rest = prepare(rows);
        flush(rows, rest);
        sqlite3_finalize(rest);
    }
    sqlite3_finalize(rows->batch);
    rows->batch = NULL;
    vec_release(rows->cells);
}
