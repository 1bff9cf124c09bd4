#include "report/text/disruptions.h"

#include <math.h>

#include "report/render/format.h"
#include "report/text/obstacles.h"

static void print_evictions(const struct summary *summary)
{
    struct text line = { 0 };
    double broken = summary_metric(summary, "disruption.broken_gangs");
    list_counts(summary, "evictions.", &line);
    if (broken > 0)
        text_format(&line, "; they left %s with too few pods", counted_text(broken, "gang").text);
    print_labelled(summary->out, "Evictions", "%s", line.len ? text_string(&line) : "none");
    text_release(&line);
}

static void print_destinations(const struct summary *summary)
{
    struct text line = { 0 };
    double same_node = summary_metric(summary, "disruption.same_node");
    double same_pool = summary_metric(summary, "disruption.same_pool");
    if (!isnan(same_node))
        text_format(&line, "%.0f%% of the placed replacements went back to the same node", same_node);
    if (line.len && !isnan(same_pool))
        text_format(&line, ", and %.0f%% to the same pool", same_pool);
    print_labelled(summary->out, "", "%s", text_string(&line));
    text_release(&line);
}

/* The stored recovery times count a pod that never ran again only up to the end of the run.  They would read
 * as a quick recovery, so they are not shown then. */
static void print_recovery(const struct summary *summary)
{
    double lost = summary_metric(summary, "disruption.unrecovered");
    if (lost > 0)
        print_labelled(summary->out, "Recovery", "%s of %s never ran again", count_text(lost).text,
                       counted_text(summary_metric(summary, "evictions"), "evicted pod").text);
    else
        print_spread(summary, "Recovery", "recovery.", "to run again");
}

/* Describe the loops that no scheduler could end, and return their number.  A loop's last eviction decides.
 */
static double explain_loops(const struct summary *summary, struct text *out)
{
    double explained = 0;
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT reason, actor, count(*), min(p.namespace || '/' || p.name) "
                                         "FROM (SELECT chain_id, max(pod_id) AS last "
                                         "FROM replacements WHERE run_id = ?1 AND loop GROUP BY chain_id) "
                                         "JOIN obstacles o ON o.run_id = ?1 AND "
                                         "o.pod_id = last AND goal = 'end loop' JOIN evictions p ON p.run_id "
                                         "= ?1 AND p.pod_id = chain_id GROUP BY 1, 2",
                                         summary->run_id);
    while (database_step(summary->database, query)) {
        explained += sqlite3_column_double(query, 2);
        text_format(
            out,
            " No scheduler can end the loop of %s%s, because %s: raise %s's thresholds, exclude the pod, "
            "or use larger nodes.",
            column_text(query, 3), sqlite3_column_int(query, 2) > 1 ? " and others" : "",
            column_text(query, 0), column_text(query, 1));
    }
    return explained;
}

/* The longest loop is the example.  A run that stored only its totals has no example to give. */
void print_loops(const struct summary *summary)
{
    double loops = summary_metric(summary, "disruption.loops");
    if (!(loops > 0))
        return;
    struct text line = { 0 };
    text_format(&line, "%s of %s had replacements that were evicted in a loop", count_text(loops).text,
                counted_text(summary_metric(summary, "disruption.chains"), "original pod").text);
    sqlite3_stmt *query = database_query(
        summary->database,
        "SELECT namespace || '/' || name, step FROM (SELECT chain_id, step FROM replacements WHERE "
        "run_id = ?1 AND loop ORDER BY step DESC, chain_id LIMIT 1) JOIN pods ON run_id = ?1 AND pod_id = "
        "chain_id",
        summary->run_id);
    while (database_step(summary->database, query))
        text_format(&line, " (%s evictions for %s)", count_text(sqlite3_column_double(query, 1)).text,
                    column_text(query, 0));
    text_format(&line, ".");
    double by_autoscaler = summary_metric(summary, "disruption.autoscaler_loops");
    if (by_autoscaler > 0)
        text_format(&line,
                    " In %s of them, an autoscaler keeps removing the nodes that the pods were moved to. "
                    "Make it wait longer, "
                    "or keep the descheduler from spreading those pods.",
                    count_text(by_autoscaler).text);
    if (explain_loops(summary, &line) + fmax(0, by_autoscaler) < loops)
        text_format(&line, " If better nodes exist, make the scheduler prefer them: use node affinity, a "
                           "PreferNoSchedule taint or other scoring.");
    print_labelled(summary->out, "Loops", "%s", text_string(&line));
    text_release(&line);
}

static void print_counts(const struct summary *summary, const char *label, const char *lead,
                         const char *prefix)
{
    struct text counts = { 0 };
    list_counts(summary, prefix, &counts);
    if (counts.len)
        print_labelled(summary->out, label, "%s: %s", lead, text_string(&counts));
    text_release(&counts);
}

static void print_refusals(const struct summary *summary)
{
    print_counts(summary, "Refused", "evictions, by reason", "refusals.");
    print_eviction_obstacles(summary);
}

void print_eviction_findings(const struct summary *summary)
{
    if (summary_metric(summary, "evictions") > 0)
        print_evictions(summary);
    if (summary_metric(summary, "disruption.loops") > 0)
        print_destinations(summary);
    if (summary_metric(summary, "disruption.unrecovered") > 0)
        print_recovery(summary);
    print_refusals(summary);
}

void print_disruptions(const struct summary *summary)
{
    double cordoned = summary_metric(summary, "disruption.cordoned");
    print_evictions(summary);
    if (summary->verbose || summary_metric(summary, "disruption.loops") > 0)
        print_destinations(summary);
    print_recovery(summary);
    print_loops(summary);
    print_refusals(summary);
    if (!summary->verbose)
        return;
    print_counts(summary, "Migrations", "PodMigrationJobs, by result", "migrations.");
    if (cordoned > 0)
        print_labelled(summary->out, "Cordoned", "%s at the end, of which %s still had pods",
                       counted_text(cordoned, "node").text,
                       count_text(summary_metric(summary, "disruption.cordoned_not_empty")).text);
}
