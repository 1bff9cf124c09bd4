#include "report/text/comparison.h"

#include "report/render/comparison_notes.h"
#include "report/render/format.h"
#include "report/render/opening.h"
#include "report/text/assumptions.h"
#include "report/text/capacity.h"
#include "report/text/charts.h"
#include "report/text/difference_tables.h"
#include "report/text/explain/compared_scores.h"
#include "report/text/release.h"

enum { VERBOSE_GROUPS = 4 };

struct printing {
    FILE *out;
    struct database *database;
    const struct subject *comparison;
    bool verbose;
};

static sqlite3_stmt *query_policy(const struct printing *printing, size_t position, const char *sql)
{
    sqlite3_stmt *query = database_query(printing->database, sql, printing->comparison->comparison_id);
    sqlite3_bind_int64(query, 2, (int64_t)position);
    return query;
}

static void print_verdicts(const struct printing *printing)
{
    struct text verdict = { 0 };
    for (size_t position = 1; position < printing->comparison->runs.len; position++) {
        text_reset(&verdict);
        describe_contender(printing->database, printing->comparison, position, &verdict);
        print_opening(printing->out, text_string(&verdict));
    }
    text_release(&verdict);
}

static void print_one_note(void *out, const char *heading, const char *text)
{
    print_labelled(out, heading, "%s", text);
}

static void print_notes(const struct printing *printing, enum note_role role)
{
    visit_comparison_notes(printing->database, printing->comparison->comparison_id, role, print_one_note,
                           printing->out);
}

/* The groups whose total waiting changed most.  A group with nearly all the pods says nothing new, so it
 * comes last. */
static void print_groups(const struct printing *printing, size_t position, const char *label,
                         const char *verdict)
{
    sqlite3_stmt *query = query_policy(
        printing, position,
        "WITH ours AS (SELECT * FROM group_differences WHERE comparison_id = ?1 AND position = ?2) "
        "SELECT dimension, name, pods, baseline, value, count(*) OVER () FROM ours WHERE verdict = ?3 AND "
        "  dimension IN (SELECT dimension FROM ours GROUP BY 1 HAVING count(*) > 1) "
        "ORDER BY pods >= 0.9 * (SELECT sum(pods) FROM ours WHERE dimension = 'namespace'), "
        "  abs(difference) * pods DESC, 1, 2 LIMIT ?4");
    sqlite3_bind_text(query, 3, verdict, -1, SQLITE_STATIC);
    int most = printing->verbose ? VERBOSE_GROUPS : 1;
    sqlite3_bind_int(query, 4, most);
    for (int shown = 1; database_step(printing->database, query); label = "", shown++) {
        struct brief cut = { "" };
        int all = sqlite3_column_int(query, 5);
        if (shown == most && all > most)
            snprintf(cut.text, sizeof cut.text, " (%d of %d)", most, all);
        print_labelled(printing->out, label, "%s %s, %s: from %s to %s on average%s", column_text(query, 0),
                       column_text(query, 1), counted_text(sqlite3_column_double(query, 2), "pod").text,
                       seconds_text(sqlite3_column_double(query, 3)).text,
                       seconds_text(sqlite3_column_double(query, 4)).text, cut.text);
    }
}

static void print_first_difference(const struct printing *printing, size_t position)
{
    sqlite3_stmt *query =
        query_policy(printing, position,
                     "SELECT first_difference FROM contenders WHERE comparison_id = ?1 AND position = ?2");
    while (database_step(printing->database, query))
        print_labelled(printing->out, "Decisions", "%s", column_text(query, 0));
    print_compared_scores(printing->out, printing->database, printing->comparison->comparison_id, position,
                          printing->verbose);
}

static void print_policy(const struct printing *printing, size_t position)
{
    const struct shown_run *runs = printing->comparison->runs.at;
    if (position > 1)
        fputc('\n', printing->out);
    print_labelled(printing->out, "Compared", "%s with the baseline, %s", runs[position].name, runs[0].name);
    print_differences(printing->out, printing->database, printing->comparison, position, printing->verbose);
    if (!printing->verbose && printing->comparison->runs.len > 2)
        return;
    print_groups(printing, position, "Waits less", "better");
    print_groups(printing, position, "Waits more", "worse");
    print_first_difference(printing, position);
    if (printing->verbose)
        print_timing_assumptions(printing->out, printing->database, runs[position].id, runs[0].id);
}

static void print_policies(const struct printing *printing)
{
    const struct subject *comparison = printing->comparison;
    if (!printing->verbose && comparison->runs.len > 2 && fit_side_by_side(comparison)) {
        print_side_by_side(printing->out, printing->database, comparison);
        return;
    }
    for (size_t position = 1; position < comparison->runs.len; position++)
        print_policy(printing, position);
}

static void print_details(const struct printing *printing)
{
    print_notes(printing, ROLE_DETAIL);
    sqlite3_stmt *query = database_query(
        printing->database, "SELECT horizon_s, command FROM comparisons WHERE comparison_id = ?1",
        printing->comparison->comparison_id);
    while (database_step(printing->database, query)) {
        print_labelled(printing->out, "Run length", "%s", duration_text(column_time(query, 0)).text);
        print_command(printing->out, column_text(query, 1));
    }
    print_timing_assumptions(printing->out, printing->database, printing->comparison->runs.at[0].id, 0);
}

void print_comparison(FILE *out, struct database *database, const struct subject *comparison, bool verbose)
{
    struct printing printing = { out, database, comparison, verbose };
    if (comparison->runs.len == 0)
        return;
    print_verdicts(&printing);
    fputc('\n', out);
    print_what_ifs(out, database, comparison->runs.at[0].id);
    print_gpu_overview(out, database, comparison);
    print_notes(&printing, ROLE_ANSWER);
    print_policies(&printing);
    print_compared_curves(out, database, comparison);
    fputc('\n', out);
    print_compared_releases(out, database, comparison);
    print_notes(&printing, ROLE_CAVEAT);
    if (printing.verbose)
        print_details(&printing);
    print_compared_warnings_and_guesses(out, database, comparison->comparison_id);
    if (!printing.verbose)
        print_labelled(out, "More",
                       "--verbose adds the other metrics, more detail and the timing assumptions");
}
