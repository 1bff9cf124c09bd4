#include "report/text/comparison.h"

#include <limits.h>

#include "report/render/format.h"
#include "report/text/capacity.h"
#include "report/text/summary.h"

enum { WIDEST_NAME = 14, NARROWEST_MEAN = 9, MOST_GROUPS = 4, METRIC_WIDTH = 26 };

struct printing {
    FILE *out;
    struct database *database;
    int64_t id, position;
};

static sqlite3_stmt *query_contender(const struct printing *printing, const char *sql)
{
    sqlite3_stmt *query = database_query(printing->database, sql, printing->id);
    sqlite3_bind_int64(query, 2, printing->position);
    return query;
}

/* Each row is a label and a text.  A label that repeats is shown once. */
static void print_rows(const struct printing *printing, sqlite3_stmt *query)
{
    struct brief last = { "" };
    while (database_step(printing->database, query)) {
        print_labelled(printing->out, same(last.text, column_text(query, 0)) ? "" : column_text(query, 0),
                       "%s", column_text(query, 1));
        snprintf(last.text, sizeof last.text, "%s", column_text(query, 0));
    }
}

/* Columns: label, unit, baseline, value, difference, low, high, verdict. */
static void print_difference(FILE *out, sqlite3_stmt *row, int width)
{
    const char *unit = column_text(row, 1);
    const char *verdict = column_text(row, 7);
    double baseline = sqlite3_column_double(row, 2);
    double low = sqlite3_column_double(row, 5);
    double high = sqlite3_column_double(row, 6);
    char interval[96] = "";
    struct brief from = change_text(MAX(low, -baseline), baseline, unit); /* no measure falls below 0 */
    if (low != high)
        snprintf(interval, sizeof interval, "%.*s to %s",
                 same(unit, "%") ? (int)strcspn(from.text, " ") : INT_MAX, from.text,
                 change_text(high, baseline, unit).text);
    else if (sqlite3_column_type(row, 5) != SQLITE_NULL)
        snprintf(interval, sizeof interval, "at every seed");
    fputs("  ", out);
    print_cell(out, column_text(row, 0), METRIC_WIDTH);
    fprintf(out, "%*s%*s %8s  %-17s %s\n", width, amount_text(baseline, unit).text, width,
            amount_text(sqlite3_column_double(row, 3), unit).text,
            change_text(sqlite3_column_double(row, 4), baseline, unit).text, interval,
            same(verdict, "same") ? "no measurable difference" : verdict);
}

/* Return the width of the two columns of means. */
static int print_heading(FILE *out, const char *baseline, const char *name)
{
    size_t longest = MAX(strlen(baseline), strlen(name));
    bool fit = longest <= WIDEST_NAME;
    int width = fit ? MAX(NARROWEST_MEAN, (int)longest + 1) : NARROWEST_MEAN;
    struct text line = { 0 };
    text_format(&line, "%*s%*s%*s %8s  95%% interval", 2 + METRIC_WIDTH, "", width,
                fit ? baseline : "baseline", width, fit ? name : "this", "change");
    print_cell(out, text_string(&line), 0);
    fputc('\n', out);
    text_release(&line);
    return width;
}

static void print_differences(const struct printing *printing, const char *baseline, const char *name)
{
    struct text line = { 0 };
    int width = 0;
    sqlite3_stmt *query = query_contender(
        printing, "SELECT label, unit, baseline, value, difference, low, high, verdict, "
                  "difference = 0 AND coalesce(high, 0) = 0 AND verdict = 'same' FROM differences "
                  "WHERE comparison_id = ?1 AND position = ?2 ORDER BY rowid");
    while (database_step(printing->database, query)) {
        if (sqlite3_column_int(query, 8))
            text_format(&line, "%s%s %s", line.len ? "; " : "", column_text(query, 0),
                        amount_text(sqlite3_column_double(query, 2), column_text(query, 1)).text);
        else
            print_difference(printing->out, query,
                             width = width ? width : print_heading(printing->out, baseline, name));
    }
    if (line.len)
        print_labelled(printing->out, "Identical", "%s", text_string(&line));
    text_release(&line);
}

/* Those whose waits changed most in all.  A group that is nearly everybody says nothing new. */
static void print_groups(const struct printing *printing, const char *label, const char *verdict)
{
    sqlite3_stmt *query = query_contender(
        printing,
        "WITH ours AS (SELECT * FROM group_differences WHERE comparison_id = ?1 AND position = ?2) "
        "SELECT dimension, name, pods, baseline, value, count(*) OVER () FROM ours WHERE verdict = ?3 AND "
        "  dimension IN (SELECT dimension FROM ours GROUP BY 1 HAVING count(*) > 1) "
        "ORDER BY pods >= 0.9 * (SELECT sum(pods) FROM ours WHERE dimension = 'namespace'), "
        "  abs(difference) * pods DESC, 1, 2 LIMIT ?4");
    sqlite3_bind_text(query, 3, verdict, -1, SQLITE_STATIC);
    sqlite3_bind_int(query, 4, MOST_GROUPS);
    double more = 0;
    for (; database_step(printing->database, query); label = "") {
        print_labelled(
            printing->out, label, "%s %s: mean wait from %s to %s (%s pod%s)", column_text(query, 0),
            column_text(query, 1), seconds_text(sqlite3_column_double(query, 3)).text,
            seconds_text(sqlite3_column_double(query, 4)).text,
            count_text(sqlite3_column_double(query, 2)).text, sqlite3_column_int(query, 2) == 1 ? "" : "s");
        more = sqlite3_column_double(query, 5) - MOST_GROUPS;
    }
    if (more > 0)
        print_labelled(printing->out, "", "and %s more in the table group_differences",
                       count_text(more).text);
}

/* Columns: position, name, the baseline's name, first difference, run, the baseline's run. */
static void print_contender(struct printing printing, sqlite3_stmt *row)
{
    printing.position = sqlite3_column_int64(row, 0);
    fputc('\n', printing.out);
    print_labelled(printing.out, "Compared", "%s against %s", column_text(row, 1), column_text(row, 2));
    print_differences(&printing, column_text(row, 2), column_text(row, 1));
    print_groups(&printing, "Gained", "better");
    print_groups(&printing, "Lost", "worse");
    if (*column_text(row, 3))
        print_labelled(printing.out, "Decisions", "%s", column_text(row, 3));
    print_assumptions(printing.out, printing.database, sqlite3_column_int64(row, 4),
                      sqlite3_column_int64(row, 5));
}

/* The baseline's notes close the report, where they would seem to hold for every policy. */
static void print_baseline_notes(const struct printing *printing)
{
    enum note_kind last = NOTE_KINDS;
    sqlite3_stmt *query = query_contender(
        printing,
        "SELECT kind = 'guess', count, iif(EXISTS (SELECT 1 FROM contenders o WHERE o.comparison_id = ?1 AND "
        "n.text NOT IN "
        "(SELECT text FROM notes WHERE run_id = o.run_id)), 'under ' || c.name || ', ', '') || text, example "
        "FROM contenders c JOIN notes n USING (run_id) WHERE comparison_id = ?1 AND position = ?2 AND kind "
        "<> 'skipped' ORDER BY n.rowid");
    while (database_step(printing->database, query)) {
        struct note note = { sqlite3_column_int(query, 0) ? NOTE_GUESS : NOTE_WARNING,
                             (char *)column_text(query, 2), (char *)column_text(query, 3),
                             sqlite3_column_int64(query, 1) };
        print_note(printing->out, &note, note.kind != last);
        last = note.kind;
    }
    if (last != NOTE_GUESS)
        print_labelled(printing->out, "Guesses", "%s",
                       database_number(printing->database,
                                       "SELECT count(*) FROM contenders JOIN notes USING (run_id) WHERE "
                                       "comparison_id = ?1 AND kind = 'guess'",
                                       printing->id)
                           ? "only those above"
                           : "none");
}

void print_comparison(FILE *out, struct database *database, int64_t comparison_id)
{
    struct printing printing = { out, database, comparison_id, 0 };
    print_rows(&printing, database_query(database,
                                         "SELECT 'Verdict', verdict FROM contenders WHERE comparison_id = ?1 "
                                         "AND position > 0 ORDER BY position",
                                         comparison_id));
    print_rows(&printing, database_query(database,
                                         "SELECT label, text FROM comparison_notes WHERE comparison_id = ?1 "
                                         "ORDER BY rowid",
                                         comparison_id));
    sqlite3_stmt *query = database_query(
        database,
        "SELECT b.position, b.name, a.name, b.first_difference, b.run_id, a.run_id FROM contenders a JOIN "
        "contenders b USING (comparison_id) WHERE comparison_id = ?1 AND a.position = 0 AND b.position > 0 "
        "ORDER BY 1",
        comparison_id);
    while (database_step(database, query))
        print_contender(printing, query);
    fputc('\n', out);
    query = database_query(
        database,
        "SELECT horizon_s, command, run_id FROM comparisons JOIN contenders USING (comparison_id) "
        "WHERE comparison_id = ?1 AND position = 0",
        comparison_id);
    while (database_step(database, query)) {
        print_what_ifs(out, database, sqlite3_column_int64(query, 2));
        print_labelled(out, "Horizon", "%s", duration_text(column_time(query, 0)).text);
        print_timing_assumptions(out, database, sqlite3_column_int64(query, 2), 0);
        print_baseline_notes(&printing);
        print_command(out, column_text(query, 1));
    }
}
