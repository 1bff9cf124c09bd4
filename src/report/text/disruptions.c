/* disruptions.c - the summary's lines on what came of evictions */
#include <math.h>

#include "report/render/format.h"
#include "report/render/subject.h"
#include "report/text/summary_internal.h"

static double metric(const struct stored *run, const char *name)
{
    return stored_metric(run->database, run->run_id, name);
}

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static void print_returns(const struct stored *run)
{
    struct text line = { 0 };
    double unrecovered = metric(run, "disruption.unrecovered");
    double broken = metric(run, "disruption.broken_gangs");
    if (!isnan(metric(run, "disruption.same_node")))
        text_format(&line, "; %.0f%% came back to the same node", metric(run, "disruption.same_node"));
    if (!isnan(metric(run, "disruption.same_pool")))
        text_format(&line, ", %.0f%% to the same pool", metric(run, "disruption.same_pool"));
    if (unrecovered > 0)
        text_format(&line, "; %s never ran again", count_text(unrecovered).text);
    if (broken > 0)
        text_format(&line, "; %s gang%s broken", count_text(broken).text, plural(broken));
    if (line.len)
        print_labelled(run->out, "", "%s", text_string(&line) + strlen("; "));
    text_release(&line);
    print_spread(run, "Recovery", "recovery.", "");
}

/* The longest is the example.  A run that kept only its totals has none to give. */
static void print_loops(const struct stored *run)
{
    double loops = metric(run, "disruption.loops");
    if (!(loops > 0))
        return;
    struct text line = { 0 };
    text_format(&line, "%s of %s chains of replacements went round in a loop", count_text(loops).text,
                count_text(metric(run, "disruption.chains")).text);
    sqlite3_stmt *query = database_query(
        run->database,
        "SELECT namespace || '/' || name, step FROM (SELECT chain_id, step FROM replacements WHERE "
        "run_id = ?1 AND loop ORDER BY step DESC, chain_id LIMIT 1) JOIN pods ON run_id = ?1 AND pod_id = "
        "chain_id",
        run->run_id);
    while (database_step(run->database, query))
        text_format(&line, ": the work of %s was evicted %s times", column_text(query, 0),
                    count_text(sqlite3_column_double(query, 1)).text);
    print_labelled(run->out, "Loops",
                   "%s. The scheduler sends pods back: make it prefer where they should go, by an affinity, "
                   "a PreferNoSchedule taint or its scoring",
                   text_string(&line));
    text_release(&line);
}

static void print_counts(const struct stored *run, const char *label, const char *prefix)
{
    struct text line = { 0 };
    list_counts(run, prefix, &line);
    if (line.len)
        print_labelled(run->out, label, "%s", text_string(&line));
    text_release(&line);
}

void print_disruptions(const struct stored *run)
{
    double cordoned = metric(run, "disruption.cordoned");
    print_returns(run);
    print_loops(run);
    print_counts(run, "Refused", "refusals.");
    print_counts(run, "Migrations", "migrations.");
    if (cordoned > 0)
        print_labelled(run->out, "Cordoned", "%s node%s at the end, %s not empty", count_text(cordoned).text,
                       plural(cordoned), count_text(metric(run, "disruption.cordoned_not_empty")).text);
}
