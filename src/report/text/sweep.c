#include "report/text/sweep.h"

#include "analysis/common/answer.h"
#include "analysis/sweep/sweep.h"
#include "report/render/format.h"
#include "report/text/assumptions.h"
#include "report/text/capacity.h"
#include "report/text/release.h"
#include "results/metrics/metric_info.h"

enum { MOST_OFF_FRONT = 12, NARROWEST_COLUMN = 9 };

struct printing {
    FILE *out;
    struct database *database;
    int64_t id;
    int name_width;
    bool verbose;
};

/* Print a column for each goal.  A `point` of -1 prints the headings. */
static void print_scores(const struct printing *printing, int64_t point)
{
    sqlite3_stmt *query = database_query(
        printing->database,
        "SELECT metric, unit, value FROM sweep_goals g LEFT JOIN sweep_scores s ON s.sweep_id = ?1 AND "
        "s.position = g.position AND point = ?2 WHERE g.sweep_id = ?1 ORDER BY g.position",
        printing->id);
    sqlite3_bind_int64(query, 2, point);
    while (database_step(printing->database, query)) {
        struct brief score = amount_text(sqlite3_column_double(query, 2), column_text(query, 1));
        const char *text = sqlite3_column_type(query, 2) == SQLITE_NULL ? "-" : score.text;
        text = point < 0 ? column_text(query, 0) : text;
        fprintf(printing->out, "  %*s",
                MAX(0, MAX(NARROWEST_COLUMN, sqlite3_column_bytes(query, 0)) - (int)strlen(text)), "");
        print_cell(printing->out, text, 0);
    }
    fputc('\n', printing->out);
}

/* Best first by the first goal. */
static void print_points(const struct printing *printing, const char *label, const char *standing, int most)
{
    sqlite3_stmt *query = database_query(
        printing->database,
        "SELECT point, name, count(*) OVER () FROM sweep_points JOIN sweep_scores USING (sweep_id, point) "
        "JOIN sweep_goals USING (sweep_id, position) WHERE sweep_id = ?1 AND position = 0 AND standing = ?2 "
        "ORDER BY iif(maximise, -value, value) NULLS LAST, point LIMIT ?3",
        printing->id);
    sqlite3_bind_text(query, 2, standing, -1, SQLITE_STATIC);
    sqlite3_bind_int(query, 3, most);
    double more = 0;
    for (; database_step(printing->database, query); label = "") {
        print_cell(printing->out, label, LABEL_WIDTH);
        print_cell(printing->out, column_text(query, 1), printing->name_width);
        print_scores(printing, sqlite3_column_int64(query, 0));
        more = most < 0 ? 0 : sqlite3_column_double(query, 2) - most;
    }
    if (more > 0)
        print_labelled(printing->out, "", "and %s more, in the table sweep_points", count_text(more).text);
}

static void print_standings(const struct printing *printing)
{
    FILE *out = printing->out;
    fprintf(out, "\n%*s", LABEL_WIDTH + printing->name_width, "");
    print_scores(printing, -1);
    print_points(printing, "Pareto front", "front", -1);
    print_points(printing, "Dominated", "dominated", MOST_OFF_FRONT);
    print_points(printing, "Unfinished", "unfinished", MOST_OFF_FRONT);
    fputc('\n', out);
    bool some_unfinished = database_number(
        printing->database,
        "SELECT count(*) FROM sweep_points WHERE sweep_id = ?1 AND standing = 'unfinished'", printing->id);
    print_labelled(
        out, "Key",
        "A combination is on the Pareto front if no other is measurably better on one goal and no worse on "
        "any.%s",
        some_unfinished
            ? " An unfinished one leaves more work undone than another, so it is never on the front."
            : "");
    print_labelled(out, "Confidence",
                   "The figures are means over the seeds. Combinations that noise leaves too close to tell "
                   "apart all stay on the front; more --seeds may separate them.");
    if (database_number(printing->database,
                        "SELECT max(value) > 0 FROM sweep_runs JOIN summary USING (run_id) WHERE sweep_id = "
                        "?1 AND metric = 'omissions'",
                        printing->id))
        print_labelled(out, "Cannot tell",
                       "whether a real cluster would rank them so, because " OMISSIONS_REASON ".");
    if (sweep_follows_autoscaler(printing->database, printing->id))
        print_labelled(out, "Not judged",
                       "The nodes follow a recorded autoscaler whatever the settings, so cost and evictions "
                       "cannot be compared. To judge them, add autoscale or your node pools to the policy.");
}

/* The first run's warnings and guesses, and then those that only other runs have. */
static void print_sweep_assumptions(const struct printing *printing)
{
    int64_t first = database_number(printing->database,
                                    "SELECT min(run_id) FROM sweep_runs WHERE sweep_id = ?1", printing->id);
    if (!first)
        return;
    sqlite3_stmt *query =
        database_query(printing->database, "SELECT name FROM runs WHERE run_id = ?1", first);
    while (database_step(printing->database, query))
        print_labelled(printing->out, "First run", "%s, which the next lines describe",
                       column_text(query, 0));
    print_stored_release(printing->out, printing->database, first);
    print_what_ifs(printing->out, printing->database, first);
    if (printing->verbose)
        print_timing_assumptions(printing->out, printing->database, first, 0);
    print_warnings_and_guesses(printing->out, printing->database, first);
    query = database_query(
        printing->database,
        "SELECT kind, text, count(DISTINCT point) FROM sweep_runs JOIN notes USING (run_id) WHERE sweep_id = "
        "?1 AND "
        "kind <> 'skipped' AND text NOT IN (SELECT text FROM notes WHERE run_id = ?2) GROUP BY 1, 2",
        printing->id);
    sqlite3_bind_int64(query, 2, first);
    for (const char *label = "Other runs"; database_step(printing->database, query); label = "")
        print_labelled(printing->out, label, "a %s in %s of the combinations: %s", column_text(query, 0),
                       column_text(query, 2), column_text(query, 1));
}

void print_sweep(FILE *out, struct database *database, int64_t sweep_id, bool verbose)
{
    struct printing printing = { out, database, sweep_id, 0, verbose };
    printing.name_width = (int)database_number(
        database, "SELECT max(length(name)) FROM sweep_points WHERE sweep_id = ?1", sweep_id);
    sqlite3_stmt *query = database_query(
        database,
        "SELECT points, seeds, horizon_s, command, shard || '/' || shards, "
        "(SELECT count(*) FROM sweep_runs WHERE sweep_id = ?1), "
        "(SELECT count(standing) FROM sweep_points WHERE sweep_id = ?1) FROM sweeps WHERE sweep_id = ?1",
        sweep_id);
    while (database_step(database, query)) {
        double points = sqlite3_column_double(query, 0);
        double seeds = sqlite3_column_double(query, 1);
        struct brief stored = count_text(sqlite3_column_double(query, 5));
        print_labelled(out, "Sweep", "%s of settings, each with %s; every run lasts %s",
                       counted_text(points, "combination").text, counted_text(seeds, "seed").text,
                       duration_text(column_time(query, 2)).text);
        if (sqlite3_column_int(query, 6))
            print_standings(&printing);
        else if (*column_text(query, 4))
            print_labelled(
                out, "Shard",
                "%s, with %s of the %s runs; `podsim merge` joins the shards and ranks the results",
                column_text(query, 4), stored.text, count_text(points * seeds).text);
        else
            print_labelled(out, "Interrupted", "after %s of the %s runs; the same command resumes it",
                           stored.text, count_text(points * seeds).text);
        print_sweep_assumptions(&printing);
        print_command(out, column_text(query, 3));
    }
}
