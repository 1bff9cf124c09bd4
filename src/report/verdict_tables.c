/* verdict_tables.c - a stored comparison: the answer first, then the figures that it rests on */
#include "analysis/measures.h"
#include "report/format.h"
#include "report/sections.h"

enum { MOST_GROUPS = 5 };

/* Both tables of differences are read as these columns, and then any others. */
#define DIFFERENCE "unit, baseline, value, difference, low, high, verdict"
enum { UNIT, BASELINE, VALUE, CHANGE, LOW, HIGH, VERDICT, OTHERS };

static sqlite3_stmt *comparison_query(const struct report *report, const char *sql)
{
    return database_query(report->database, sql, report->subject->comparison_id);
}

static struct brief change_of(sqlite3_stmt *row, int column)
{
    return change_text(sqlite3_column_double(row, column), sqlite3_column_double(row, BASELINE),
                       column_text(row, UNIT));
}

static void add_amount(struct table *table, sqlite3_stmt *row, int column)
{
    table_add(table, "%s",
              *column_text(row, column)
                  ? amount_text(sqlite3_column_double(row, column), column_text(row, UNIT)).text
                  : "–");
}

/* The value, what became of it, and the interval of that change. */
static void add_difference(struct table *table, sqlite3_stmt *row)
{
    const char *verdict = column_text(row, VERDICT);
    add_amount(table, row, VALUE);
    struct table_cell *cell = &vec_last(table->cells);
    cell->tone = same(verdict, "better") ? TONE_GOOD : same(verdict, "worse") ? TONE_BAD : TONE_PLAIN;
    if (same(verdict, "same"))
        text_format(&cell->detail, "no measurable difference");
    else
        text_format(&cell->detail, "%s %s", change_of(row, CHANGE).text,
                    same(verdict, "withheld") ? "not judged" : verdict);
    if (*column_text(row, LOW))
        text_format(&cell->footnote, "%s to %s", change_of(row, LOW).text, change_of(row, HIGH).text);
}

static void add_measure_row(const struct report *report, struct table *table, sqlite3_stmt *measure)
{
    table_add(table, "%s", column_text(measure, OTHERS + 1));
    add_amount(table, measure, BASELINE);
    for (size_t position = 1; position < report->subject->runs.len; position++) {
        size_t cells = table->cells.len;
        sqlite3_stmt *query =
            comparison_query(report, "SELECT " DIFFERENCE " FROM differences WHERE comparison_id "
                                     "= ?1 AND position = ?2 AND metric = ?3 LIMIT 1");
        sqlite3_bind_int64(query, 2, (int64_t)position);
        sqlite3_bind_text(query, 3, column_text(measure, OTHERS), -1, SQLITE_STATIC);
        while (database_step(report->database, query))
            add_difference(table, query);
        if (table->cells.len == cells)
            table_add(table, "–");
    }
}

enum rank { RANK_HEADLINE, RANK_OTHER };

/* A measure that is 0 under every policy is not worth a row. */
static void write_differences(struct report *report, enum rank rank)
{
    const struct subject *subject = report->subject;
    struct table table = { 0 };
    table_heading(&table, "Measure", false);
    EACH (run, subject->runs) {
        size_t position = (size_t)(run - subject->runs.at);
        struct table_cell *heading = table_heading(&table, run->name, true);
        heading->colour = position < report->runs.len ? run_colour(position) : COLOUR_NONE;
        text_format(&heading->detail, "%s", position ? "" : "baseline");
    }
    sqlite3_stmt *query = comparison_query(report, "SELECT " DIFFERENCE ", metric, label FROM differences "
                                                   "WHERE comparison_id = ?1 GROUP BY metric HAVING "
                                                   "max(baseline <> 0 OR value <> 0) ORDER BY min(rowid)");
    while (database_step(report->database, query)) {
        unsigned traits = measure_of(column_text(query, OTHERS)).traits;
        if ((traits & MEASURE_HEADLINE ? RANK_HEADLINE : RANK_OTHER) == rank)
            add_measure_row(report, &table, query);
    }
    document_table(&report->document, rank == RANK_HEADLINE ? NULL : "The other measures", &table,
                   rank == RANK_HEADLINE ? TABLE_SHOWN : TABLE_FOLDED);
}

/* The query gives a contender's position, its name and a sentence. */
static void write_sentences(struct report *report, const char *sql, bool labelled)
{
    for (sqlite3_stmt *query = comparison_query(report, sql); database_step(report->database, query);)
        document_paragraph(&report->document, run_colour(column_index(query, 0)),
                           labelled ? column_text(query, 1) : NULL, "%s", column_text(query, 2));
}

void write_verdict(struct report *report)
{
    if (!report->subject->comparison_id)
        return;
    write_sentences(
        report,
        "SELECT position, name, verdict FROM contenders WHERE comparison_id = ?1 AND position > 0 "
        "ORDER BY position",
        false);
    write_differences(report, RANK_HEADLINE);
    write_differences(report, RANK_OTHER);
    if (database_number(report->database, "SELECT count(low) FROM differences WHERE comparison_id = ?1",
                        report->subject->comparison_id))
        document_paragraph(&report->document, COLOUR_NONE, "Figures",
                           "Means over the seeds, with the change from the baseline and its 95%% interval.");
    sqlite3_stmt *query =
        comparison_query(report, "SELECT label, text FROM comparison_notes WHERE comparison_id = ?1");
    while (database_step(report->database, query))
        document_paragraph(&report->document, COLOUR_NONE,
                           *column_text(query, 0) ? column_text(query, 0) : NULL, "%s",
                           column_text(query, 1));
}

void write_groups(struct report *report)
{
    const struct subject *subject = report->subject;
    for (size_t position = 1; subject->comparison_id && position < subject->runs.len; position++) {
        struct table table = { 0 };
        table_heading(&table, "Group", false);
        table_heading(&table, "Pods", true);
        table_heading(&table, subject->runs.at[0].name, true)->colour = run_colour(0);
        table_heading(&table, subject->runs.at[position].name, true)->colour = run_colour(position);
        sqlite3_stmt *query = comparison_query(
            report,
            "SELECT " DIFFERENCE ", dimension, name, pods FROM (SELECT *, 's' AS unit,"
            "    row_number() OVER (PARTITION BY difference > 0 ORDER BY abs(difference) DESC) AS rank"
            "  FROM group_differences WHERE comparison_id = ?1 AND position = ?2 AND verdict <> 'same') "
            "WHERE rank <= ?3 ORDER BY difference");
        sqlite3_bind_int64(query, 2, (int64_t)position);
        sqlite3_bind_int(query, 3, MOST_GROUPS);
        while (database_step(report->database, query)) {
            table_add(&table, "%s %s", column_text(query, OTHERS), column_text(query, OTHERS + 1));
            table_add(&table, "%s", count_text(sqlite3_column_double(query, OTHERS + 2)).text);
            add_amount(&table, query, BASELINE);
            add_difference(&table, query);
        }
        document_table(&report->document, subject->runs.len > 2 ? subject->runs.at[position].name : NULL,
                       &table, TABLE_SHOWN);
    }
}

void write_first_differences(struct report *report)
{
    write_sentences(report,
                    "SELECT position, name, first_difference FROM contenders WHERE comparison_id = ?1 AND "
                    "first_difference <> '' ORDER BY position",
                    true);
}
