#include "report/text/summary.h"

#include <math.h>

#include "report/render/causes.h"
#include "report/render/drain_opening.h"
#include "report/render/format.h"
#include "report/render/opening.h"
#include "report/text/assumptions.h"
#include "report/text/batch.h"
#include "report/text/capacity.h"
#include "report/text/charts.h"
#include "report/text/disruptions.h"
#include "report/text/drains.h"
#include "report/text/pod_autoscalers.h"
#include "report/text/release.h"
#include "report/text/services.h"

enum { CHART_HEIGHT = 5, VERBOSE_CHART_HEIGHT = 8, MOST_CAUSES = 3 };

/* Smaller shares of the waiting are not listed. */
#define LEAST_SHARE 0.05
#define VERBOSE_LEAST_SHARE 0.001

static void print_answer(const struct summary *summary)
{
    struct text opening = { 0 };
    describe_run(summary->database, summary->run_id, &opening);
    if (!summary->database->failed)
        print_opening(summary->out, text_string(&opening));
    text_release(&opening);
}

static void print_run(const struct summary *summary)
{
    sqlite3_stmt *query = database_query(
        summary->database,
        "SELECT name, policy, seed, recorded, end_s, origin_us FROM runs WHERE run_id = ?1", summary->run_id);
    while (database_step(summary->database, query)) {
        bool named = !same(column_text(query, 0), column_text(query, 1));
        bool recorded = sqlite3_column_int(query, 3);
        usec origin = sqlite3_column_int64(query, 5);
        print_labelled(summary->out, "Run", "%s%spolicy %s, %s%s; %s%s, %s%s%s",
                       named ? column_text(query, 0) : "", named ? ": " : "", column_text(query, 1),
                       recorded ? "as it happened" : "seed ", recorded ? "" : column_text(query, 2),
                       counted_text(summary_metric(summary, "nodes"), "node").text,
                       summary_metric(summary, "upgrade.nodes") > 0 ? ", old and new" : "",
                       duration_text(column_time(query, 4)).text, origin ? " from " : "",
                       origin ? timestamp_text(origin).text : "");
    }
}

/* The metric pods.placed includes the pods that were already on nodes, which no policy placed. */
static void print_pods(const struct summary *summary)
{
    struct text line = { 0 };
    double found = fmax(0, summary_metric(summary, "pods.found_in_place"));
    double placed = summary_metric(summary, "pods.placed") - found;
    text_format(&line, "%s: %s placed, %s never placed", count_text(summary_metric(summary, "pods")).text,
                count_text(placed).text, count_text(summary_metric(summary, "pods.never_placed")).text);
    if (found > 0)
        text_format(&line, ", %s already on a node", count_text(found).text);
    print_labelled(summary->out, "Pods", "%s", text_string(&line));
    double last_binding = summary_metric(summary, "time.last_binding");
    if (summary->verbose && placed > 0 && last_binding >= 0)
        print_labelled(summary->out, "Last binding", "at %s, %s after the first pod was created",
                       instant_text(stored_origin(summary->database, summary->run_id),
                                    llround(last_binding * (double)SECOND))
                           .text,
                       seconds_text(last_binding - summary_metric(summary, "time.first_creation")).text);
    text_reset(&line);
    list_counts(summary, "outcome.", &line);
    print_labelled(summary->out, "At the end", "%s", text_string(&line));
    text_release(&line);
}

static void print_pod_waits(const struct summary *summary)
{
    double pods = summary_metric(summary, "pods");
    double found = summary_metric(summary, "pods.found_in_place");
    double never_placed = summary_metric(summary, "pods.never_placed");
    double still_pending = summary_metric(summary, "outcome.pending");
    if (pods == found && !(summary_metric(summary, "pending.max") > 0))
        return;
    print_spread(summary, "Pending", "pending.", never_placed > 0 || found > 0 ? "all pods" : "");
    if (still_pending > 0)
        print_labelled(summary->out, "", "these are lower bounds: the run ended with %s still Pending",
                       counted_text(still_pending, "pod").text);
    if (summary->verbose && never_placed > 0 && pods > never_placed + found)
        print_spread(summary, "", "pending_of_placed.", "pods with a node");
}

static void print_jobs(const struct summary *summary)
{
    struct text jobs = { 0 };
    struct text counts = { 0 };
    list_counts(summary, "jobs.", &counts);
    text_format(&jobs, "%s%s%s", counted_text(summary_metric(summary, "jobs"), "job").text,
                counts.len ? ": " : "", text_string(&counts));
    print_spread(summary, "Job wait", "job_wait.", text_string(&jobs));
    if (summary_metric(summary, "jobs.unfinished") > 0 && summary_metric(summary, "pods.unserved") > 0)
        print_labelled(summary->out, "",
                       "a job that was never fully placed counts only up to the end of the run");
    text_release(&jobs);
    text_release(&counts);
}

static void print_waits(const struct summary *summary)
{
    print_pod_waits(summary);
    if (summary_metric(summary, "wait.mean") > fmax(0, summary_metric(summary, "pending.mean")))
        print_spread(summary, "Total wait", "wait.", "with admission");
    if (summary->verbose && summary_metric(summary, "start_delay.max") > 0)
        print_spread(summary, "Starting", "start_delay.", "after binding");
    if (summary->verbose &&
        summary_metric(summary, "time_to_ready.max") > summary_metric(summary, "start_delay.max"))
        print_spread(summary, "Until ready", "time_to_ready.", "after binding");
    print_jobs(summary);
}

/* If pods were never placed, what blocked them is listed however small its share. */
static void print_causes(const struct summary *summary)
{
    bool some_unplaced =
        summary_metric(summary, "pods.never_placed") > 0 || summary_metric(summary, "pods.still_waiting") > 0;
    double longest = fmax(summary_metric(summary, "pending.max"), summary_metric(summary, "wait.max"));
    if (!summary->verbose && !some_unplaced && longest < NOTABLE_WAIT_S)
        return;
    struct text line = { 0 };
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT cause, detail, seconds, coalesce(seconds / sum(seconds) "
                                         "OVER (), 1.0 / count(*) OVER ()) FROM "
                                         "cause_totals WHERE run_id = ?1 ORDER BY seconds DESC",
                                         summary->run_id);
    for (int shown = 0; database_step(summary->database, query);) {
        const char *cause = column_text(query, 0);
        double share = sqlite3_column_double(query, 3);
        bool matters = share >= (summary->verbose ? VERBOSE_LEAST_SHARE : LEAST_SHARE) ||
                       (some_unplaced && cause_blocks_pods(cause));
        if (!matters || (shown == MOST_CAUSES && !summary->verbose))
            continue;
        text_reset(&line);
        text_format(&line, share < VERBOSE_LEAST_SHARE ? "under 0.1%%" : "%.1f%%", 100 * share);
        if (summary->verbose)
            text_format(&line, " (%s)", seconds_text(sqlite3_column_double(query, 2)).text);
        text_format(&line, " %s: ", cause);
        describe_cause(cause, column_text(query, 1), &line);
        print_labelled(summary->out, shown++ ? "" : "Causes", "%s", text_string(&line));
    }
    text_reset(&line);
    if (describe_final_cause(summary->database, summary->run_id, &line))
        print_labelled(summary->out, "Blocked", "at the end, mainly because %s", text_string(&line));
    text_release(&line);
}

static void print_utilisation(const struct summary *summary)
{
    struct text line = { 0 };
    sqlite3_stmt *query = database_query(summary->database,
                                         "SELECT substr(metric, 13), value FROM summary WHERE run_id = ?1 "
                                         "AND metric LIKE 'utilisation.%' AND metric <> 'utilisation.pods'",
                                         summary->run_id);
    while (database_step(summary->database, query))
        text_format(&line, "%s%s %.1f%%", line.len ? ", " : "", column_text(query, 0),
                    sqlite3_column_double(query, 1));
    if (line.len)
        print_labelled(summary->out, "Utilisation", "%s (requests, averaged over the run)",
                       text_string(&line));
    text_release(&line);
    double fragmented = summary_metric(summary, "gpu_fragmentation_percent");
    if (!isnan(fragmented))
        print_labelled(summary->out, "GPUs",
                       "at the end %.2f%% allocated, and %.2f%% free but too fragmented to use",
                       summary_metric(summary, "gpu_allocation_percent"), fragmented);
}

static void print_scheduler_faults(const struct summary *summary)
{
    double zero_scores = summary_metric(summary, "scheduler.zero_score_cycles");
    if (zero_scores > 0)
        print_labelled(summary->out, "Zero scores", "the scheduler gave every node a score of 0 in %s",
                       counted_text(zero_scores, "scheduling cycle").text);
}

static void print_charts(const struct summary *summary)
{
    if (!(summary_metric(summary, "pods") > 0))
        return;
    fputc('\n', summary->out);
    print_curves(summary->out, summary->database, summary->run_id,
                 summary->verbose ? VERBOSE_CHART_HEIGHT : CHART_HEIGHT);
    if (summary->verbose) {
        fputc('\n', summary->out);
        print_histogram(summary->out, summary->database, summary->run_id);
    }
}

void print_summary(FILE *out, struct database *database, int64_t run_id, bool verbose)
{
    struct summary summary = { out, database, run_id, verbose };
    print_answer(&summary);
    if (database->failed)
        return;
    fputc('\n', out);
    print_run(&summary);
    print_stored_release(out, database, run_id);
    print_what_ifs(out, database, run_id);
    if (has_drains(database, run_id))
        print_drains(&summary);
    print_pods(&summary);
    print_services(&summary);
    print_pod_autoscalers(&summary);
    print_waits(&summary);
    print_causes(&summary);
    print_utilisation(&summary);
    print_node_usage(&summary);
    print_disruptions(&summary);
    print_scheduler_faults(&summary);
    if (verbose)
        print_batch_summary(out, database, run_id);
    print_pools(&summary);
    print_charts(&summary);
    fputc('\n', out);
    if (verbose)
        print_timing_assumptions(out, database, run_id, 0);
    print_warnings_and_guesses(out, database, run_id);
    if (!verbose)
        print_labelled(out, "More", "--verbose adds the other figures and the timing assumptions");
}

void print_findings(FILE *out, struct database *database, int64_t run_id)
{
    struct summary summary = { out, database, run_id, false };
    if (has_drains(database, run_id))
        print_drains(&summary);
    print_services(&summary);
    print_pod_autoscalers(&summary);
    print_causes(&summary);
    print_node_usage(&summary);
    print_eviction_findings(&summary);
    print_scheduler_faults(&summary);
    print_pools(&summary);
    print_stored_warnings(out, database, run_id);
}
