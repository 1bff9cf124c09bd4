#include "report/render/opening.h"

#include <math.h>

#include "report/render/causes.h"
#include "report/render/drain_opening.h"
#include "report/render/format.h"

enum { MOST_BLOCKING_CAUSES = 2 };

struct totals {
    struct database *database;
    int64_t run_id;
    bool recorded;
    double found;         /* pods that were already on nodes */
    double needed;        /* all other pods */
    double never_placed;  /* of those */
    bool jobs_left_short; /* unfinished jobs lack some of their pods */
    double mean_wait_s, longest_wait_s;
};

/* 0 if the run has no such metric. */
static double metric(const struct totals *run, const char *name)
{
    return fmax(0, stored_metric(run->database, run->run_id, name));
}

/* Results of format 1 have no wait from submission. */
static struct totals totals_of(struct database *database, int64_t run_id)
{
    struct totals run = { .database = database, .run_id = run_id };
    run.recorded = database_number(database, "SELECT recorded FROM runs WHERE run_id = ?1", run_id);
    run.found = metric(&run, "pods.found_in_place");
    run.needed = metric(&run, "pods") - run.found;
    run.never_placed = metric(&run, "pods.never_placed");
    run.jobs_left_short = metric(&run, "jobs.unfinished") > 0 && metric(&run, "pods.unserved") > 0;
    run.mean_wait_s = fmax(metric(&run, "wait.mean"), metric(&run, "pending.mean"));
    run.longest_wait_s = fmax(metric(&run, "wait.max"), metric(&run, "pending.max"));
    return run;
}

static const char *was(double count)
{
    return count == 1 ? "was" : "were";
}

/* A reader who is given only the opening must know that the settings or the trace were changed. */
static void describe_conditions(const struct totals *run, struct text *out)
{
    if (run->recorded) {
        text_format(out, "In the recording, ");
        return;
    }
    sqlite3_stmt *query =
        database_query(run->database,
                       "SELECT policy, (SELECT group_concat(key || '=' || value, ' and ') FROM settings "
                       "WHERE run_id = ?1 AND "
                       "origin = '--set' AND NOT instr(policy, key || '=')), "
                       "EXISTS (SELECT 1 FROM what_ifs WHERE run_id = ?1) FROM runs WHERE run_id = ?1",
                       run->run_id);
    while (database_step(run->database, query))
        text_format(out, "%s the policy %s%s%s, ",
                    sqlite3_column_int(query, 2) ? "In a what-if under" : "Under", column_text(query, 0),
                    *column_text(query, 1) ? " with " : "", column_text(query, 1));
}

static void describe_no_pods(const struct totals *run, struct text *out)
{
    double jobs = metric(run, "jobs.unfinished");
    text_format(out, "no pod was created");
    if (jobs > 0 && metric(run, "pods.never_created") == 0)
        text_format(out, ", although %s %s submitted. A job has no pods until it is admitted",
                    counted_text(jobs, "job").text, was(jobs));
    text_format(out, ".");
}

static bool did_more_than_place(const struct totals *run)
{
    static const char *const actions[] = { "evictions",          "refusals",           "migrations",
                                           "autoscaler.added",   "autoscaler.removed", "jobs.unfinished",
                                           "pods.never_created", "pods.on_lost_nodes" };
    for (size_t i = 0; i < ARRAY_LEN(actions); i++)
        if (metric(run, actions[i]) > 0)
            return true;
    return false;
}

static void describe_nothing_to_place(const struct totals *run, struct text *out)
{
    if (run->found == 1)
        text_format(out, "the only pod was already on a node");
    else if (run->found == 2)
        text_format(out, "both pods were already on nodes");
    else
        text_format(out, "all %s pods were already on nodes", count_text(run->found).text);
    if (run->recorded)
        text_format(out, ", so no scheduling decision is seen.");
    else if (did_more_than_place(run))
        text_format(out, ", so the policy placed no pod.");
    else
        text_format(out, ", so the policy decided nothing. Add --reschedule to have it place %s.",
                    run->found == 1 ? "that pod" : "those pods");
}

/* A wait that the end of the run cut short would look better than it is, so then no figure is given. */
static void describe_waits(const struct totals *run, struct text *out)
{
    if (run->never_placed > 0 || run->jobs_left_short || metric(run, "pods.never_created") > 0)
        return;
    if (run->found > 0) /* those pods would dilute a mean */
        text_format(out, ", and no pod waited longer than %s", seconds_text(run->longest_wait_s).text);
    else if (run->needed == 1)
        text_format(out, ", after %s", seconds_text(run->longest_wait_s).text);
    else
        text_format(out, ", after a mean wait of %s (the longest was %s)",
                    seconds_text(run->mean_wait_s).text, seconds_text(run->longest_wait_s).text);
}

static void describe_placement(const struct totals *run, struct text *out)
{
    const char *which =
        run->found > 0 ? " that needed a node"
        : (run->jobs_left_short || metric(run, "pods.never_created") > 0) && run->never_placed == 0
            ? " created so far"
            : "";
    struct brief needed = count_text(run->needed);
    if (run->needed == 1)
        text_format(out, "the only pod%s was %splaced", which, run->never_placed > 0 ? "never " : "");
    else if (run->needed == 2 && run->never_placed != 1)
        text_format(out,
                    run->never_placed == 0 ? "both pods%s were placed" : "neither of the 2 pods%s was placed",
                    which);
    else if (run->never_placed == 0)
        text_format(out, "all %s pods%s were placed", needed.text, which);
    else if (run->never_placed == run->needed)
        text_format(out, "none of the %s pods%s was placed", needed.text, which);
    else
        text_format(out, "%s of the %s pods%s %s never placed", count_text(run->never_placed).text,
                    needed.text, which, was(run->never_placed));
    describe_waits(run, out);
    text_format(out, ".");
}

/* A cause is named only if it accounts for over half of all the waiting, the wait for admission included.
 * Return whether one was. */
static bool describe_main_cause(const struct totals *run, struct text *out)
{
    if (run->longest_wait_s < NOTABLE_WAIT_S)
        return false;
    size_t before = out->len;
    /* Results of format 2 may have no causes for the time that admission held a job. */
    double all_waiting = run->mean_wait_s * (run->needed + run->found);
    sqlite3_stmt *query =
        database_query(run->database,
                       "SELECT cause, detail, seconds, sum(seconds) OVER () FROM cause_totals "
                       "WHERE run_id = ?1 ORDER BY seconds DESC LIMIT 1",
                       run->run_id);
    while (database_step(run->database, query)) {
        if (!cause_explains_delay(column_text(query, 0)) ||
            sqlite3_column_double(query, 2) <= fmax(all_waiting, sqlite3_column_double(query, 3)) / 2)
            continue;
        text_format(out, " Most of the waiting was because ");
        describe_cause(column_text(query, 0), column_text(query, 1), out);
        text_format(out, ".");
    }
    if (out->len == before && metric(run, "pending.mean") < run->mean_wait_s / 2)
        text_format(out, " Most of the waiting was for %s.",
                    database_number(run->database,
                                    "SELECT total(seconds) FILTER (WHERE cause = 'resource quota') > "
                                    "total(seconds) / 2 FROM cause_totals WHERE run_id = ?1",
                                    run->run_id)
                        ? "room in ResourceQuotas"
                        : "jobs to be admitted");
    return out->len > before;
}

static bool mention_final_cause(const struct totals *run, struct text *out)
{
    struct text cause = { 0 };
    bool found =
        run->longest_wait_s >= NOTABLE_WAIT_S && describe_final_cause(run->database, run->run_id, &cause);
    if (found)
        text_format(out, " At the end, pods were still waiting mainly because %s.", text_string(&cause));
    text_release(&cause);
    return found;
}

/* A run can end a moment after a pod is refused, so what blocked the pod may be a tiny share of
 * the waiting. */
static void describe_blocking_causes(const struct totals *run, struct text *out)
{
    int named = 0;
    sqlite3_stmt *query = database_query(
        run->database, "SELECT cause, detail FROM cause_totals WHERE run_id = ?1 ORDER BY seconds DESC",
        run->run_id);
    while (database_step(run->database, query)) {
        if (named == MOST_BLOCKING_CAUSES || !cause_blocks_pods(column_text(query, 0)))
            continue;
        text_format(out, named++ ? ", or because " : " Pods were blocked mainly because ");
        describe_cause(column_text(query, 0), column_text(query, 1), out);
    }
    text_format(out, "%s", named ? "." : "");
}

static void describe_evictions(const struct totals *run, struct text *out)
{
    double evicted = metric(run, "evictions");
    double lost = metric(run, "disruption.unrecovered");
    if (evicted == 0)
        return;
    text_format(out, " %s %s evicted", counted_text(evicted, "pod").text, was(evicted));
    if (lost == evicted)
        text_format(out, " and never ran again");
    else if (lost > 0)
        text_format(out, ", and %s of them never ran again", count_text(lost).text);
    text_format(out, ".");
    if (metric(run, "disruption.loops") > 0)
        text_format(out, " Some evictions form a loop, in which the replacement pods are evicted too.");
}

static void describe_other_trouble(const struct totals *run, struct text *out)
{
    static const struct {
        const char *metric, *noun, *event;
    } troubles[] = {
        { "jobs.unfinished", "job", "had not finished when the run ended" },
        { "jobs.failed", "job", "failed" },
        { "pods.never_created", "pod", "could not be created" },
        { "pods.on_lost_nodes", "pod", "stayed on a lost node" },
        { "pods.failed_creates", "request", "to create a pod failed" },
        { "gangs.deadlocked", "gang", "ended in deadlock" },
        { "scheduler.conflicts", "pod", "failed after being bound to a node that was already full" },
        { "disruption.cordoned_not_empty", "cordoned node", "still had pods at the end" },
    };
    size_t before = out->len;
    for (size_t i = 0; i < ARRAY_LEN(troubles); i++) {
        double count = metric(run, troubles[i].metric);
        if (count > 0)
            text_format(out, "%s %s %s", out->len > before ? ";" : "",
                        counted_text(count, troubles[i].noun).text, troubles[i].event);
    }
    text_format(out, "%s", out->len > before ? "." : "");
    double services = metric(run, "services.short");
    if (services > 0 && out->len == before && run->never_placed == 0)
        text_format(out, " %s lacked ready pods at the end.", counted_text(services, "service").text);
}
static void describe_settled_cost(const struct totals *run, struct text *out)
{
    double per_hour = metric(run, "cost.per_hour_at_end");
    if (per_hour > 0 && metric(run, "snapshot") > 0)
        text_format(out, " At the end, the nodes cost %s%s an hour, or %s a month.",
                    metric(run, "nodes.unpriced") > 0 ? "at least " : "", cost_text(per_hour).text,
                    cost_text(metric(run, "cost.per_month")).text);
}

void mention_warnings(int64_t count, struct text *out)
{
    if (count > 0)
        text_format(out, " This result comes with %s.", counted_text((double)count, "warning").text);
}

static void describe_pods(const struct totals *run, struct text *out)
{
    if (run->needed > 0)
        describe_placement(run, out);
    else if (run->found > 0)
        describe_nothing_to_place(run, out);
    else
        describe_no_pods(run, out);
    if (metric(run, "gpu_arrived_percent") >
        0) /* --inflate asks how full the GPUs get, and time means nothing */
        text_format(out, " At the end, %.1f%% of the GPUs were allocated.",
                    metric(run, "gpu_allocation_percent"));
    else if (!(run->needed > 0 && (mention_final_cause(run, out) || describe_main_cause(run, out))) &&
             run->never_placed + metric(run, "pods.still_waiting") > 0)
        describe_blocking_causes(run, out);
    describe_evictions(run, out);
    if (run->needed + run->found > 0)
        describe_other_trouble(run, out);
}

void describe_run(struct database *database, int64_t run_id, struct text *out)
{
    struct totals run = totals_of(database, run_id);
    describe_conditions(&run, out);
    bool drains = has_drains(database, run_id);
    if (drains)
        describe_drains(database, run_id, out);
    /* In a snapshot, nothing happens but the drains. */
    if (!drains || metric(&run, "snapshot") == 0) {
        text_format(out, "%s", drains ? " In the whole run, " : "");
        describe_pods(&run, out);
    }
    describe_settled_cost(&run, out);
    if (metric(&run, "omissions") > 0 && !drains_are_blocked(database, run_id))
        text_format(out, " podsim left out part of the question, so it cannot tell whether a real cluster "
                         "would do as well.");
    mention_warnings(database_number(database,
                                     "SELECT count(*) FROM notes WHERE run_id = ?1 AND kind = 'warning'",
                                     run_id),
                     out);
}

void describe_contender(struct database *database, const struct subject *comparison, size_t position,
                        struct text *out)
{
    sqlite3_stmt *query =
        database_query(database, "SELECT verdict FROM contenders WHERE comparison_id = ?1 AND position = ?2",
                       comparison->comparison_id);
    sqlite3_bind_int64(query, 2, (int64_t)position);
    while (database_step(database, query))
        text_format(out, "%s", column_text(query, 0));
    if (position + 1 == comparison->runs.len)
        mention_warnings(
            database_number(database,
                            "SELECT count(DISTINCT text) FROM contenders JOIN notes USING (run_id) "
                            "WHERE comparison_id = ?1 AND kind = 'warning'",
                            comparison->comparison_id),
            out);
}
