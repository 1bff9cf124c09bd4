#include "report/text/sweep.h"

#include <math.h>

#include "analysis/common/answer.h"
#include "analysis/sweep/sweep.h"
#include "report/render/format.h"
#include "report/sweep/conclusion.h"
#include "report/text/assumptions.h"
#include "report/text/capacity.h"
#include "report/text/release.h"
#include "results/metrics/metric_info.h"

enum { MOST_OFF_FRONT = 12, NARROWEST_COLUMN = 9 };

struct printing {
    FILE *out;
    struct database *database;
    int64_t id;
    const struct sweep_figures *figures;
    int name_width;
    bool verbose;
};

/* Print a column for each measure.  A `point` of NONE prints the headings. */
static void print_scores(const struct printing *printing, uint32_t point)
{
    EACH (measure, printing->figures->measures) {
        double mean = point == NONE ? NAN : measure->means[point];
        struct brief score = isnan(mean) ? (struct brief){ "-" } : amount_text(mean, measure->unit);
        const char *text = point == NONE ? measure->metric : score.text;
        int width = MAX(NARROWEST_COLUMN, (int)strlen(measure->metric));
        fprintf(printing->out, "  %*s", MAX(0, width - (int)strlen(text)), "");
        print_cell(printing->out, text, 0);
    }
    fputc('\n', printing->out);
}

static void print_points(const struct printing *printing, const char *label, enum standing standing,
                         size_t most)
{
    index_vec points = sweep_points_with(printing->figures, standing);
    for (size_t i = 0; i < MIN(points.len, most); i++) {
        print_cell(printing->out, i ? "" : label, LABEL_WIDTH);
        print_cell(printing->out, printing->figures->points.at[points.at[i]].name, printing->name_width);
        print_scores(printing, points.at[i]);
    }
    if (points.len > most)
        print_labelled(printing->out, "", "and %s more, in the table sweep_points",
                       count_text((double)(points.len - most)).text);
    vec_release(points);
}

void print_sweep_caveats(FILE *out, const struct sweep_figures *figures)
{
    bool some_unfinished = false;
    EACH (point, figures->points)
        some_unfinished |= point->standing == STANDING_UNFINISHED;
    print_labelled(
        out, "Key",
        "A combination is on the Pareto front if no other is measurably better on one goal and no worse on "
        "any.%s",
        some_unfinished
            ? " An unfinished one leaves more work undone than another, so it is never on the front."
            : "");
    print_labelled(out, "Confidence",
                   figures->seeds > 1
                       ? "The figures are means over the seeds. Combinations that noise leaves too close to "
                         "tell apart all stay on the front; more --seeds may separate them."
                       : "With one seed, noise may explain any difference; more --seeds would show that.");
    if (sweep_highest(figures, "omissions") > 0)
        print_labelled(out, "Cannot tell",
                       "whether a real cluster would rank them so, because " OMISSIONS_REASON ".");
    if (sweep_follows_autoscaler(figures->database, figures->sweep_id))
        print_labelled(out, "Not judged",
                       "The nodes follow a recorded autoscaler whatever the settings, so cost and evictions "
                       "cannot be compared. To judge them, add autoscale or your node pools to the policy.");
}

static void print_standings(const struct printing *printing)
{
    fprintf(printing->out, "\n%*s", LABEL_WIDTH + printing->name_width, "");
    print_scores(printing, NONE);
    print_points(printing, "Pareto front", STANDING_FRONT, SIZE_MAX);
    print_points(printing, "Dominated", STANDING_DOMINATED, MOST_OFF_FRONT);
    print_points(printing, "Unfinished", STANDING_UNFINISHED, MOST_OFF_FRONT);
    fputc('\n', printing->out);
    print_sweep_caveats(printing->out, printing->figures);
}

static void print_conclusion(const struct printing *printing)
{
    struct text conclusion = { 0 };
    describe_sweep(printing->figures, &conclusion);
    print_opening(printing->out, text_string(&conclusion));
    fputs(conclusion.len ? "\n" : "", printing->out);
    text_release(&conclusion);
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
    struct sweep_figures figures = sweep_figures_read(database, sweep_id);
    struct printing printing = { out, database, sweep_id, &figures, 0, verbose };
    print_conclusion(&printing);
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
    sweep_figures_release(&figures);
}
