/* verdict_tables.c - a stored comparison: the answer first, then the figures that it rests on */
#include "report/page/sections.h"
#include "report/render/comparison_notes.h"
#include "report/render/format.h"
#include "report/render/gpu_overview.h"
#include "report/render/opening.h"
#include "results/metrics/metric_info.h"

enum { MOST_GROUPS = 5 };

/* Both tables of differences are read as these columns, and then any others. */
#define DIFFERENCE "unit, baseline, value, difference, low, high, verdict"
enum { UNIT, BASELINE, VALUE, CHANGE, LOW, HIGH, VERDICT, OTHERS };

static sqlite3_stmt *comparison_query(const struct report *report, const char *sql)
{
    return database_query(report->database, sql, report->subject->comparison_id);
}

/* An interval may reach below 0, which no metric does. */
static struct brief change_of(sqlite3_stmt *row, int column)
{
    double baseline = sqlite3_column_double(row, BASELINE);
    return change_text(MAX(sqlite3_column_double(row, column), -baseline), baseline, column_text(row, UNIT));
}

static void add_amount(struct table *table, sqlite3_stmt *row, int column)
{
    table_add(table, "%s",
              *column_text(row, column)
                  ? amount_text(sqlite3_column_double(row, column), column_text(row, UNIT)).text
                  : "–");
}

/* Two cells: the value, and its change with the interval of that. */
static void add_difference(struct table *table, sqlite3_stmt *row)
{
    const char *verdict = column_text(row, VERDICT);
    add_amount(table, row, VALUE);
    struct table_cell *cell = same(verdict, "same")
                                  ? table_add(table, "no measurable difference")
                                  : table_add(table, "%s, %s",
                                              same(verdict, "withheld")  ? "not judged"
                                              : same(verdict, "unclear") ? "too noisy to tell"
                                                                         : verdict,
                                              change_of(row, CHANGE).text);
    cell->tone = same(verdict, "better") ? TONE_GOOD : same(verdict, "worse") ? TONE_BAD : TONE_QUIET;
    if (sqlite3_column_double(row, LOW) != sqlite3_column_double(row, HIGH))
        text_format(&cell->detail, "%s to %s", change_of(row, LOW).text, change_of(row, HIGH).text);
    else if (*column_text(row, LOW))
        text_format(&cell->detail, "at every seed");
}

static void add_contender_headings(const struct report *report, struct table *table, size_t position)
{
    table_heading(table, report->subject->runs.at[position].name, true)->colour =
        position < report->runs.len ? run_colour(position) : COLOUR_NONE;
    if (position)
        table_heading(table, "Change", false);
}

static void add_metric_row(const struct report *report, struct table *table, sqlite3_stmt *info)
{
    table_add(table, "%s", column_text(info, OTHERS + 1));
    add_amount(table, info, BASELINE);
    for (size_t position = 1; position < report->subject->runs.len; position++) {
        size_t cells = table->cells.len;
        sqlite3_stmt *query =
            comparison_query(report, "SELECT " DIFFERENCE " FROM differences WHERE comparison_id "
                                     "= ?1 AND position = ?2 AND metric = ?3 LIMIT 1");
        sqlite3_bind_int64(query, 2, (int64_t)position);
        sqlite3_bind_text(query, 3, column_text(info, OTHERS), -1, SQLITE_STATIC);
        while (database_step(report->database, query))
            add_difference(table, query);
        while (table->cells.len < cells + 2)
            table_add(table, "–");
    }
}

/* The headline metrics are shown, with any other that got better or worse.  The rest are folded away.  A
 * metric that is 0 under every policy gets no row. */
static void write_differences(struct report *report, enum table_look look)
{
    struct table table = { 0 };
    table_heading(&table, "Metric", false);
    for (size_t position = 0; position < report->subject->runs.len; position++)
        add_contender_headings(report, &table, position);
    sqlite3_stmt *query =
        comparison_query(report, "SELECT " DIFFERENCE
                                 ", metric, label, total(verdict IN ('better', 'worse')) FROM differences "
                                 "WHERE comparison_id = ?1 GROUP BY metric HAVING total(baseline <> 0 OR "
                                 "value <> 0) ORDER BY min(rowid)");
    while (database_step(report->database, query)) {
        bool shown = metric_info_of(column_text(query, OTHERS)).traits & METRIC_HEADLINE ||
                     sqlite3_column_int(query, OTHERS + 2);
        if (shown == (look == TABLE_SHOWN))
            add_metric_row(report, &table, query);
    }
    document_table(&report->document, look == TABLE_SHOWN ? NULL : "The other metrics", &table, look);
}

static void write_note(void *document, const char *heading, const char *text)
{
    document_paragraph(document, COLOUR_NONE, *heading ? heading : NULL, "%s", text);
}

static void write_notes(struct report *report, enum note_role role)
{
    visit_comparison_notes(report->database, report->subject->comparison_id, role, write_note,
                           &report->document);
}

static void write_gpu_overview(struct report *report)
{
    struct text caption = { 0 };
    struct table table = gpu_overview(report->database, report->subject, &caption);
    if (caption.len)
        document_paragraph(&report->document, COLOUR_NONE, "GPUs", "%s", text_string(&caption));
    document_table(&report->document, NULL, &table, TABLE_SHOWN);
    text_release(&caption);
}

void write_verdict(struct report *report)
{
    if (!report->subject->comparison_id || !report->runs.len)
        return;
    struct text verdict = { 0 };
    for (size_t position = 1; position < report->subject->runs.len; position++) {
        text_reset(&verdict);
        describe_contender(report->database, report->subject, position, &verdict);
        document_paragraph(&report->document, run_colour(position), NULL, "%s", text_string(&verdict));
    }
    text_release(&verdict);
    EACH (run, report->runs)
        write_loops(report, run);
    write_gpu_overview(report);
    write_notes(report, ROLE_ANSWER);
    write_differences(report, TABLE_SHOWN);
    write_differences(report, TABLE_FOLDED);
    if (database_number(report->database, "SELECT count(low) FROM differences WHERE comparison_id = ?1",
                        report->subject->comparison_id))
        document_paragraph(&report->document, COLOUR_NONE, "Figures",
                           "Each figure is a mean over the seeds. Beside it are its change from %s and the "
                           "95%% interval of that change. The sections below show the runs with seed %lld.",
                           report->subject->runs.at[0].name,
                           (long long)database_number(report->database,
                                                      "SELECT seed FROM runs WHERE run_id = ?1",
                                                      vec_last(report->subject->runs).id));
    write_notes(report, ROLE_CAVEAT);
    write_notes(report, ROLE_DETAIL);
}

/* A dimension with only one group covers every pod, so it says nothing new. */
void write_groups(struct report *report)
{
    const struct subject *subject = report->subject;
    for (size_t position = 1; subject->comparison_id && position < subject->runs.len; position++) {
        struct table table = { 0 };
        table_heading(&table, "Group", false);
        table_heading(&table, "Pods", true);
        add_contender_headings(report, &table, 0);
        add_contender_headings(report, &table, position);
        sqlite3_stmt *query = comparison_query(
            report,
            "SELECT " DIFFERENCE
            ", dimension, name, pods, changed FROM (SELECT *, 's' AS unit, count(*) OVER () AS changed,"
            "    row_number() OVER (PARTITION BY difference > 0 ORDER BY abs(difference) * pods DESC) AS rank"
            "  FROM group_differences WHERE comparison_id = ?1 AND position = ?2 AND verdict NOT IN ('same', "
            "'unclear')"
            "    AND dimension IN (SELECT dimension FROM group_differences WHERE comparison_id = ?1 AND "
            "position = ?2"
            "                      GROUP BY 1 HAVING count(*) > 1)) "
            "WHERE rank <= ?3 ORDER BY difference");
        sqlite3_bind_int64(query, 2, (int64_t)position);
        sqlite3_bind_int(query, 3, MOST_GROUPS);
        int shown = 0;
        int changed = 0;
        for (; database_step(report->database, query); shown++) {
            changed = sqlite3_column_int(query, OTHERS + 3);
            table_add(&table, "%s %s", column_text(query, OTHERS), column_text(query, OTHERS + 1));
            table_add(&table, "%s", count_text(sqlite3_column_double(query, OTHERS + 2)).text);
            add_amount(&table, query, BASELINE);
            add_difference(&table, query);
        }
        document_table(&report->document, subject->runs.len > 2 ? subject->runs.at[position].name : NULL,
                       &table, TABLE_SHOWN);
        if (shown < changed)
            document_paragraph(&report->document, COLOUR_NONE, "Shown",
                               "%d of %d groups that changed; the table group_differences has them all.",
                               shown, changed);
    }
}

static sqlite3_stmt *scores_query(const struct report *report, const char *sql, sqlite3_stmt *decision)
{
    sqlite3_stmt *query = comparison_query(report, sql);
    sqlite3_bind_int(query, 2, sqlite3_column_int(decision, 0));
    sqlite3_bind_int(query, 3, sqlite3_column_int(decision, 1));
    return query;
}

#define SCORES "first_decision_scores WHERE comparison_id = ?1 AND position = ?2 AND side = ?3"

/* A row for each node, and a column for each plugin.  `decision` gives a position, a side and a caption. */
static void write_scores(struct report *report, sqlite3_stmt *decision)
{
    struct table table = { 0 };
    table_heading(&table, "Node", false);
    table_heading(&table, "Status", false);
    table_heading(&table, "Total", true);
    sqlite3_stmt *query = scores_query(
        report, "SELECT plugin FROM " SCORES " AND plugin NOT NULL GROUP BY 1 ORDER BY min(rowid)", decision);
    while (database_step(report->database, query))
        table_heading(&table, column_text(query, 0), true);
    query = scores_query(
        report, "SELECT node, iif(chosen, 'chosen', status), total, score FROM " SCORES " ORDER BY rowid",
        decision);
    while (database_step(report->database, query)) {
        if (table.cells.len % table.columns == 0) {
            table_add(&table, "%s", column_text(query, 0));
            table_add(&table, "%s", column_text(query, 1));
            if (*column_text(query, 2))
                table_add(&table, "%.6g", sqlite3_column_double(query, 2));
        }
        if (*column_text(query, 3))
            table_add(&table, "%.6g", sqlite3_column_double(query, 3));
        while (!*column_text(query, 3) && table.cells.len % table.columns)
            table_add(&table, "–");
    }
    document_table(&report->document, column_text(decision, 2), &table, TABLE_SHOWN);
}

void write_first_differences(struct report *report)
{
    sqlite3_stmt *contender = comparison_query(
        report, "SELECT position, name, first_difference || coalesce(' ' || upper(substr(reason, 1, 1)) || "
                "substr(reason, 2) || '.', '') FROM contenders "
                "LEFT JOIN first_decisions USING (comparison_id, position) WHERE comparison_id = ?1 AND "
                "first_difference <> '' GROUP BY position ORDER BY position");
    while (database_step(report->database, contender)) {
        document_paragraph(&report->document, run_colour(column_index(contender, 0)),
                           column_text(contender, 1), "%s", column_text(contender, 2));
        sqlite3_stmt *decision = comparison_query(
            report, "SELECT position, side, 'Scores for ' || pod || ' under ' || policy FROM first_decisions "
                    "WHERE comparison_id = ?1 AND position = ?2 AND action = 'bind' ORDER BY side");
        sqlite3_bind_int(decision, 2, sqlite3_column_int(contender, 0));
        while (database_step(report->database, decision))
            write_scores(report, decision);
    }
}
