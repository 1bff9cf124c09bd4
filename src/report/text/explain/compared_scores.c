#include "report/text/explain/compared_scores.h"

#include "report/render/format.h"

#define DECISIONS "first_decisions WHERE comparison_id = ?1 AND position = ?2"
#define SCORES "first_decision_scores WHERE comparison_id = ?1 AND position = ?2"

enum { GAP = 2 };

/* A table has a line of headings and a line of scores, and goes on below if it is too wide. */
struct score_table {
    FILE *out;
    struct database *database;
    int64_t comparison_id, position;
    int side, margin;
    const char *policy;
    struct text headings, scores;
};

static sqlite3_stmt *ask(const struct score_table *table, const char *sql)
{
    sqlite3_stmt *query = database_query(table->database, sql, table->comparison_id);
    sqlite3_bind_int64(query, 2, table->position);
    sqlite3_bind_int(query, 3, table->side);
    return query;
}

static void print_line(const struct score_table *table, const char *label, struct text *line)
{
    print_cell(table->out, "", GAP);
    print_cell(table->out, label, table->margin);
    print_cell(table->out, text_string(line), 0);
    fputc('\n', table->out);
    text_reset(line);
}

static void flush_lines(struct score_table *table)
{
    print_line(table, table->policy, &table->headings);
    print_line(table, "", &table->scores);
}

/* A NULL plugin stands for the total. */
static void add_column(struct score_table *table, const char *plugin)
{
    struct text cell = { 0 };
    const char *heading = plugin ? plugin : "total";
    heading += starts_with(heading, "NodeResourcesBalanced") ? strlen("NodeResources") : 0;
    sqlite3_stmt *query =
        ask(table, "SELECT max(iif(?4 IS NULL, total, iif(plugin = ?4, score, NULL))) FROM " SCORES
                   " AND side = ?3 GROUP BY node ORDER BY min(rowid)");
    sqlite3_bind_text(query, 4, plugin, -1, SQLITE_STATIC);
    while (database_step(table->database, query)) {
        text_format(&cell, "%s", cell.len ? "/" : "");
        if (*column_text(query, 0))
            text_format(&cell, "%.6g", sqlite3_column_double(query, 0));
        else
            text_format(&cell, "-");
    }
    int width = GAP + (int)MAX(strlen(heading), cell.len);
    if (table->scores.len && GAP + table->margin + (int)table->scores.len + width > LINE_WIDTH)
        flush_lines(table);
    text_format(&table->headings, "%*s", width, heading);
    text_format(&table->scores, "%*s", width, text_string(&cell));
    text_release(&cell);
}

static void print_tables(struct score_table *table, bool verbose)
{
    sqlite3_stmt *policy = ask(table, "SELECT side, policy, max(length(policy)) OVER () FROM " DECISIONS
                                      " AND side IN (SELECT side FROM " SCORES ") ORDER BY side");
    while (database_step(table->database, policy)) {
        table->side = sqlite3_column_int(policy, 0);
        table->policy = column_text(policy, 1);
        table->margin = sqlite3_column_int(policy, 2);
        add_column(table, NULL);
        sqlite3_stmt *plugin =
            ask(table, "SELECT plugin FROM " SCORES " AND side = ?3 AND plugin NOT NULL GROUP BY 1 "
                       "HAVING ?4 OR max(score <> 0) ORDER BY min(rowid)");
        sqlite3_bind_int(plugin, 4, verbose);
        while (database_step(table->database, plugin))
            add_column(table, column_text(plugin, 0));
        flush_lines(table);
    }
}

void print_compared_scores(FILE *out, struct database *database, int64_t comparison_id, size_t position,
                           bool verbose)
{
    struct score_table table = {
        .out = out, .database = database, .comparison_id = comparison_id, .position = (int64_t)position
    };
    struct text nodes = { 0 };
    int count = 0;
    bool has_two_pods = false;
    sqlite3_stmt *query =
        ask(&table, "SELECT reason, count(DISTINCT pod) > 1 FROM " DECISIONS " GROUP BY position");
    while (database_step(database, query)) {
        print_labelled(out, "Why", "%s", column_text(query, 0));
        has_two_pods = sqlite3_column_int(query, 1);
    }
    query = ask(&table, "SELECT node FROM " SCORES " GROUP BY 1 ORDER BY min(rowid)");
    while (database_step(database, query))
        text_format(&nodes, "%s%s", count++ ? " / " : "", column_text(query, 0));
    if (count > (verbose ? 0 : 1)) {
        print_labelled(out, "Scores", "of %s%s", text_string(&nodes),
                       has_two_pods ? ", for each policy's own pod" : "");
        print_tables(&table, verbose);
    }
    text_release(&nodes);
    text_release(&table.headings);
    text_release(&table.scores);
}
