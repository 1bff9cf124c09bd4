#include "report/text/difference_tables.h"

#include <limits.h>

#include "report/render/format.h"
#include "report/render/gpu_overview.h"
#include "results/metrics/metric_info.h"

enum { METRIC_WIDTH = 29, WIDEST_NAME = 11, NARROWEST_MEAN = 9, CELL_WIDTH = 19, CELLS_IN_A_ROW = 3 };

/* Pending is only "higher" or "lower" when the verdicts are on the wait from submission, which says more. */
#define CHANGED                                                                                              \
    "(verdict NOT IN ('same', 'unclear') AND NOT (verdict IN ('higher', 'lower') AND metric GLOB "           \
    "'pending.*'))"

#define DIFFERENCE "label, unit, baseline, value, difference, low, high, verdict"
enum { LABEL, UNIT, BASELINE, VALUE, CHANGE, LOW, HIGH, VERDICT, EXTRA };

static struct brief amount_in(sqlite3_stmt *row, int column)
{
    return amount_text(sqlite3_column_double(row, column), column_text(row, UNIT));
}

static const char *verdict_text(sqlite3_stmt *row, const char *if_same)
{
    const char *verdict = column_text(row, VERDICT);
    return same(verdict, "same")       ? if_same
           : same(verdict, "withheld") ? "not judged"
           : same(verdict, "unclear")  ? "too noisy"
                                       : verdict;
}

static struct phrase interval_text(sqlite3_stmt *row)
{
    const char *unit = column_text(row, UNIT);
    double baseline = sqlite3_column_double(row, BASELINE);
    double low = sqlite3_column_double(row, LOW);
    double high = sqlite3_column_double(row, HIGH);
    struct phrase interval = { "" };
    struct brief from = change_text(MAX(low, -baseline), baseline, unit); /* no metric falls below 0 */
    struct brief to = change_text(high, baseline, unit);
    if (low != high)
        snprintf(interval.text, sizeof interval.text, "%.*s to %.*s",
                 same(unit, "%") ? (int)strcspn(from.text, " ") : INT_MAX, from.text,
                 same(unit, "%") ? (int)strcspn(to.text, " ") : INT_MAX, to.text);
    else if (sqlite3_column_type(row, LOW) != SQLITE_NULL)
        snprintf(interval.text, sizeof interval.text, "at every seed");
    return interval;
}

static void print_difference(FILE *out, sqlite3_stmt *row, int width)
{
    struct text line = { 0 };
    text_format(&line, "  %-*s%*s%*s %12s  %-20s %s", METRIC_WIDTH, column_text(row, LABEL), width,
                amount_in(row, BASELINE).text, width, amount_in(row, VALUE).text,
                change_text(sqlite3_column_double(row, CHANGE), sqlite3_column_double(row, BASELINE),
                            column_text(row, UNIT))
                    .text,
                interval_text(row).text, verdict_text(row, "too small"));
    print_cell(out, text_string(&line), 0);
    fputc('\n', out);
    text_release(&line);
}

/* Return the width of each of the two columns of means. */
static int print_heading(FILE *out, const char *baseline, const char *name)
{
    size_t longest = MAX(strlen(baseline), strlen(name));
    bool fit = longest <= WIDEST_NAME;
    int width = fit ? MAX(NARROWEST_MEAN, (int)longest + 1) : NARROWEST_MEAN;
    struct text line = { 0 };
    text_format(&line, "%*s%*s%*s %12s  95%% interval", 2 + METRIC_WIDTH, "", width,
                fit ? baseline : "baseline", width, fit ? name : "other", "change");
    print_cell(out, text_string(&line), 0);
    fputc('\n', out);
    text_release(&line);
    return width;
}

void print_differences(FILE *out, struct database *database, const struct subject *comparison,
                       size_t position, bool verbose)
{
    struct text identical = { 0 };
    int width = 0;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT " DIFFERENCE
                       ", difference = 0 AND coalesce(high, 0) = 0 AND verdict = 'same' FROM differences "
                       "WHERE comparison_id = ?1 AND position = ?2 AND (?3 OR " CHANGED ") ORDER BY rowid",
                       comparison->comparison_id);
    sqlite3_bind_int64(query, 2, (int64_t)position);
    sqlite3_bind_int(query, 3, verbose);
    while (database_step(database, query)) {
        if (sqlite3_column_int(query, EXTRA)) {
            text_format(&identical, "%s%s: %s", identical.len ? "; " : "", column_text(query, LABEL),
                        amount_in(query, BASELINE).text);
            continue;
        }
        if (!width)
            width = print_heading(out, comparison->runs.at[0].name, comparison->runs.at[position].name);
        print_difference(out, query, width);
    }
    print_labelled(out, "Identical", "%s", text_string(&identical));
    text_release(&identical);
}

bool fit_side_by_side(const struct subject *comparison)
{
    EACH (run, comparison->runs)
        if (strlen(run->name) >= (run == comparison->runs.at ? WIDEST_NAME : CELL_WIDTH))
            return false;
    return true;
}

static void print_trimmed_line(FILE *out, struct text *line)
{
    while (line->len && line->at[line->len - 1] == ' ')
        line->at[--line->len] = '\0';
    print_cell(out, text_string(line), 0);
    fputc('\n', out);
    text_reset(line);
}

static void add_cell(struct text *line, struct database *database, int64_t comparison_id, size_t position,
                     const char *metric)
{
    struct phrase cell = { "-" };
    sqlite3_stmt *query = database_query(
        database,
        "SELECT " DIFFERENCE " FROM differences WHERE comparison_id = ?1 AND position = ?2 AND metric = ?3",
        comparison_id);
    sqlite3_bind_int64(query, 2, (int64_t)position);
    sqlite3_bind_text(query, 3, metric, -1, SQLITE_STATIC);
    while (database_step(database, query))
        snprintf(cell.text, sizeof cell.text, "%s %.20s", amount_in(query, VALUE).text,
                 verdict_text(query, ""));
    text_format(line, "%-*s ", CELL_WIDTH - 1, cell.text);
}

/* The baseline, and the policies from `first` up to but not including `end`. */
static void print_columns(FILE *out, struct database *database, const struct subject *comparison,
                          size_t first, size_t end)
{
    struct text line = { 0 };
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT " DIFFERENCE ", metric FROM differences WHERE comparison_id = ?1 "
                       "AND position >= ?2 AND position < ?3 GROUP BY metric HAVING max(" CHANGED ") "
                       "ORDER BY min(rowid)",
                       comparison->comparison_id);
    sqlite3_bind_int64(query, 2, (int64_t)first);
    sqlite3_bind_int64(query, 3, (int64_t)end);
    for (bool is_first_row = true; database_step(database, query); is_first_row = false) {
        if (is_first_row) {
            text_format(&line, "%*s%-*s", 2 + METRIC_WIDTH, "", WIDEST_NAME, comparison->runs.at[0].name);
            for (size_t position = first; position < end; position++)
                text_format(&line, "%-*s", CELL_WIDTH, comparison->runs.at[position].name);
            print_trimmed_line(out, &line);
        }
        text_format(&line, "  %-*s %-*s", METRIC_WIDTH - 1, column_text(query, LABEL), WIDEST_NAME,
                    amount_in(query, BASELINE).text);
        for (size_t position = first; position < end; position++)
            add_cell(&line, database, comparison->comparison_id, position, column_text(query, EXTRA));
        print_trimmed_line(out, &line);
    }
    text_release(&line);
}

void print_side_by_side(FILE *out, struct database *database, const struct subject *comparison)
{
    for (size_t first = 1; first < comparison->runs.len; first += CELLS_IN_A_ROW)
        print_columns(out, database, comparison, first, MIN(first + CELLS_IN_A_ROW, comparison->runs.len));
}

static int column_width(const struct table *table, size_t column)
{
    size_t widest = 0;
    for (size_t index = column; index < table->cells.len; index += table->columns)
        widest = MAX(widest, table->cells.at[index].text.len);
    return (int)widest + 2;
}

/* The rows' labels, and then as many columns from `first` on as fit in a line.  Return the next column. */
static size_t print_table_part(FILE *out, const struct table *table, size_t first)
{
    struct text line = { 0 };
    size_t end = first + 1;
    int width = 2 + column_width(table, 0) + column_width(table, first);
    while (end < table->columns && (width += column_width(table, end)) <= LINE_WIDTH)
        end++;
    for (const struct table_cell *row = table->cells.at; row <= &vec_last(table->cells);
         row += table->columns) {
        text_format(&line, "  %-*s", column_width(table, 0), text_string(&row->text));
        for (size_t column = first; column < end; column++)
            text_format(&line, "%*s", column_width(table, column), text_string(&row[column].text));
        print_trimmed_line(out, &line);
    }
    text_release(&line);
    return end;
}

void print_gpu_overview(FILE *out, struct database *database, const struct subject *comparison)
{
    struct text caption = { 0 };
    struct table table = gpu_overview(database, comparison, &caption);
    print_labelled(out, "GPUs", "%s", text_string(&caption));
    for (size_t column = 1; column < table.columns; fputc('\n', out))
        column = print_table_part(out, &table, column);
    table_release(&table);
    text_release(&caption);
}
