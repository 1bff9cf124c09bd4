#include "report/text/explain/compared_scores.h"

#include "base/vec.h"
#include "report/render/format.h"

#define SCORES "first_decision_scores WHERE comparison_id = ?1 AND position = ?2"

enum { GAP = 2, WIDEST_NODE_NAMES = 30 };

/* A heading, and a cell for each of the two policies. */
struct column {
    struct text lines[3];
};

struct score_table {
    struct database *database;
    int64_t comparison_id, position;
    VEC(struct column) columns; /* the first names the nodes and the policies */
};

static sqlite3_stmt *ask(const struct score_table *table, const char *sql)
{
    sqlite3_stmt *query = database_query(table->database, sql, table->comparison_id);
    sqlite3_bind_int64(query, 2, table->position);
    return query;
}

static size_t line_of(sqlite3_stmt *row)
{
    return sqlite3_column_int(row, 0) ? 2 : 1;
}

/* Return the number of nodes. */
static int add_names(struct score_table *table)
{
    struct column names = { 0 };
    int nodes = 0;
    sqlite3_stmt *query = ask(table, "SELECT node FROM " SCORES " GROUP BY 1 ORDER BY min(rowid)");
    while (database_step(table->database, query))
        text_format(&names.lines[0], "%s%s", nodes++ ? " / " : "", column_text(query, 0));
    query = ask(table, "SELECT side, policy FROM first_decisions WHERE comparison_id = ?1 AND position = ?2 "
                       "AND side IN (SELECT side FROM " SCORES ")");
    while (database_step(table->database, query))
        text_format(&names.lines[line_of(query)], "%s", column_text(query, 1));
    vec_push(table->columns, names);
    return nodes;
}

/* A NULL plugin stands for the total. */
static void add_scores(struct score_table *table, const char *plugin)
{
    struct column column = { 0 };
    const char *heading = plugin ? plugin : "total";
    text_format(&column.lines[0], "%s",
                starts_with(heading, "NodeResourcesBalanced") ? heading + strlen("NodeResources") : heading);
    sqlite3_stmt *query =
        ask(table, "SELECT side, max(iif(?3 IS NULL, total, iif(plugin = ?3, score, NULL))) "
                   "FROM " SCORES " GROUP BY side, node ORDER BY min(rowid)");
    sqlite3_bind_text(query, 3, plugin, -1, SQLITE_STATIC);
    while (database_step(table->database, query)) {
        struct text *cell = &column.lines[line_of(query)];
        text_format(cell, "%s", cell->len ? "/" : "");
        if (*column_text(query, 1))
            text_format(cell, "%.6g", sqlite3_column_double(query, 1));
        else
            text_format(cell, "-");
    }
    vec_push(table->columns, column);
}

static int width_of(const struct column *column)
{
    return (int)MAX(column->lines[0].len, MAX(column->lines[1].len, column->lines[2].len));
}

/* Print the columns from `first` on that fit the line, and return the index of the next. */
static size_t print_block(FILE *out, const struct score_table *table, size_t first, const char *label)
{
    const struct column *columns = table->columns.at;
    size_t end = first + 1;
    int used = LABEL_WIDTH + width_of(&columns[0]) + GAP + width_of(&columns[first]);
    for (; end < table->columns.len && used + GAP + width_of(&columns[end]) <= LINE_WIDTH; end++)
        used += GAP + width_of(&columns[end]);
    for (size_t line = 0; line < ARRAY_LEN(columns->lines); line++, label = "") {
        if (line && !columns[0].lines[line].len)
            continue;
        print_cell(out, label, LABEL_WIDTH);
        print_cell(out, text_string(&columns[0].lines[line]), width_of(&columns[0]) + GAP);
        for (size_t i = first; i < end; i++)
            print_cell(out, text_string(&columns[i].lines[line]),
                       i + 1 < end ? width_of(&columns[i]) + GAP : 0);
        fputc('\n', out);
    }
    return end;
}

static void print_table(FILE *out, struct score_table *table)
{
    const char *label = "Scores";
    struct text *nodes = &table->columns.at[0].lines[0];
    if (nodes->len > WIDEST_NODE_NAMES) {
        print_labelled(out, label, "of %s", text_string(nodes));
        text_reset(nodes);
        label = "";
    }
    for (size_t next = 1; next < table->columns.len; label = "")
        next = print_block(out, table, next, label);
}

void print_compared_scores(FILE *out, struct database *database, int64_t comparison_id, size_t position,
                           bool verbose)
{
    struct score_table table = { .database = database,
                                 .comparison_id = comparison_id,
                                 .position = (int64_t)position };
    if (add_names(&table) > (verbose ? 0 : 1)) {
        add_scores(&table, NULL);
        sqlite3_stmt *query = ask(&table, "SELECT plugin FROM " SCORES " AND plugin NOT NULL GROUP BY 1 "
                                          "HAVING ?3 OR max(score <> 0) ORDER BY min(rowid)");
        sqlite3_bind_int(query, 3, verbose);
        while (database_step(database, query))
            add_scores(&table, column_text(query, 0));
        print_table(out, &table);
    }
    EACH (column, table.columns)
        for (size_t line = 0; line < ARRAY_LEN(column->lines); line++)
            text_release(&column->lines[line]);
    vec_release(table.columns);
}
