#include "report/text/explain/span.h"

#include <math.h>

#include "analysis/explain/span_waits.h"
#include "report/export/export.h"
#include "report/render/causes.h"
#include "report/render/escape.h"
#include "report/render/subject.h"
#include "report/text/inspection.h"

enum { MOST_WAITERS = 5 };

/* In these queries, the span is from ?4 to ?5. */

#define WAITERS                                                                                              \
    "(SELECT pod_id, sum(seconds) AS waited_s, max(estimated) AS estimated FROM span_waits GROUP BY 1) "     \
    "JOIN pods USING (pod_id) WHERE run_id = ?1"

#define CAUSES_QUERY                                                                                         \
    "SELECT cause, detail, sum(seconds) AS seconds, count(*) AS pods, max(estimated) AS estimated "          \
    "FROM span_waits GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"

#define HOLDS_QUERY                                                                                          \
    "SELECT cause, detail, sum(seconds * pods) AS seconds, count(DISTINCT namespace || '/' || name) AS "     \
    "jobs, "                                                                                                 \
    "max(estimated) AS estimated FROM span_holds GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"

enum cause_column { CAUSE, DETAIL, SECONDS, WAITER_COUNT };

struct span_report {
    const struct explanation *explanation;
    const struct time_span *span;
    struct explained subject;
    usec origin;
    double pods, pending_s, earlier, later, estimated_pods;
    double held_jobs, held_s;
    bool holds_are_estimated;
};

static sqlite3_stmt *ask(const struct span_report *report, const char *sql)
{
    sqlite3_stmt *query =
        explained_query(report->explanation->database, report->explanation->run_id, sql, report->subject);
    sqlite3_bind_double(query, 4, seconds(report->span->from));
    sqlite3_bind_double(query, 5, seconds(report->span->to));
    return query;
}

static bool step(const struct span_report *report, sqlite3_stmt *query)
{
    return database_step(report->explanation->database, query);
}

static struct brief clock_at(const struct span_report *report, usec time)
{
    return clock_text(report->origin, report->span->zone, time);
}

static void read_totals(struct span_report *report)
{
    sqlite3_stmt *query =
        ask(report, "SELECT count(*), total(waited_s), total(created_s < ?4), total(outcome = "
                    "'pending' OR created_s + pending_s > ?5), total(estimated) FROM " WAITERS);
    while (step(report, query)) {
        report->pods = sqlite3_column_double(query, 0);
        report->pending_s = sqlite3_column_double(query, 1);
        report->earlier = sqlite3_column_double(query, 2);
        report->later = sqlite3_column_double(query, 3);
        report->estimated_pods = sqlite3_column_double(query, 4);
    }
    query = ask(report,
                "SELECT count(DISTINCT namespace || '/' || name), total(seconds * pods), total(estimated) "
                "FROM span_holds");
    while (step(report, query)) {
        report->held_jobs = sqlite3_column_double(query, 0);
        report->held_s = sqlite3_column_double(query, 1);
        report->holds_are_estimated = sqlite3_column_int(query, 2);
    }
}

static void describe_waiters(const struct span_report *report, struct text *out)
{
    struct explained subject = report->subject;
    if (subject.kind == EXPLAINED_POD) {
        text_format(out, "%s/%s was %sPending", subject.namespace, subject.name,
                    report->pods > 0 ? "" : "not ");
        return;
    }
    text_format(out, "%s", report->pods > 0 ? counted_text(report->pods, "pod").text : "no pod");
    if (subject.kind == EXPLAINED_WORKLOAD)
        text_format(out, " of %s/%s", subject.namespace, subject.name);
    else if (subject.kind == EXPLAINED_NAMESPACE)
        text_format(out, " in the namespace %s", subject.namespace);
    else if (subject.kind == EXPLAINED_NODE)
        text_format(out, " that went to the node %s", subject.name);
    text_format(out, " %s Pending", report->pods > 1 ? "were" : "was");
}

static void describe_main_cause(const struct span_report *report, const char *sql, double total_s,
                                bool is_estimated, struct text *out)
{
    bool is_first = true;
    for (sqlite3_stmt *query = ask(report, sql); step(report, query); is_first = false) {
        if (!is_first)
            continue;
        double percent = floor(100 * sqlite3_column_double(query, SECONDS) / total_s + 1e-6);
        if (same(column_text(query, CAUSE), "unobserved")) {
            text_format(out, " The input does not show the cause of %.0f%% of that.", percent);
            continue;
        }
        text_format(out, " %s%.0f%% of that was because ", is_estimated ? "An estimated " : "", percent);
        describe_cause(column_text(query, CAUSE), column_text(query, DETAIL), out);
        text_format(out, ".");
    }
}

static void print_answer(const struct span_report *report)
{
    struct text answer = { 0 };
    text_format(&answer, "Between %s and %s, ", clock_at(report, report->span->from).text,
                clock_at(report, report->span->to).text);
    describe_waiters(report, &answer);
    if (report->pods > 0)
        text_format(&answer, " for %s%s", seconds_text(report->pending_s).text,
                    report->pods > 1 ? " in all" : "");
    text_format(&answer, ".");
    describe_main_cause(report, CAUSES_QUERY, report->pending_s, report->estimated_pods > 0, &answer);
    if (report->held_jobs > 0)
        text_format(&answer, " Admission kept pods of %s from being created, for %s in all.",
                    counted_text(report->held_jobs, "workload").text, seconds_text(report->held_s).text);
    describe_main_cause(report, HOLDS_QUERY, report->held_s, report->holds_are_estimated, &answer);
    print_opening(report->explanation->out, text_string(&answer));
    fputc('\n', report->explanation->out);
    text_release(&answer);
}

static void print_bounds(const struct span_report *report)
{
    FILE *out = report->explanation->out;
    const struct time_span *span = report->span;
    struct text zone = { 0 };
    if (report->origin)
        text_format(&zone, "; its clock times are in %s%s", time_zone_text(span->zone).text,
                    span->zone.name || span->zone.offset ? ", and those below in UTC" : "");
    print_labelled(out, "Span", "%s, from %.3f s to %.3f s of the run%s",
                   duration_text(span->to - span->from).text, seconds(span->from), seconds(span->to),
                   text_string(&zone));
    if (span->asked_from < span->from)
        print_labelled(out, "Not covered", "the %s from %s, before the input begins",
                       duration_text(span->from - span->asked_from).text,
                       clock_at(report, span->asked_from).text);
    if (span->asked_to > span->to)
        print_labelled(out, span->asked_from < span->from ? "" : "Not covered",
                       "the %s to %s, after the input ends", duration_text(span->asked_to - span->to).text,
                       clock_at(report, span->asked_to).text);
    text_release(&zone);
}

static void print_causes(const struct span_report *report, const char *label, const char *sql,
                         const char *noun)
{
    for (sqlite3_stmt *query = ask(report, sql); step(report, query); label = "")
        print_labelled(report->explanation->out, label, "%-9s %s%s%s (%s)",
                       seconds_text(sqlite3_column_double(query, SECONDS)).text, column_text(query, CAUSE),
                       *column_text(query, DETAIL) ? ": " : "", column_text(query, DETAIL),
                       counted_text(sqlite3_column_double(query, WAITER_COUNT), noun).text);
}

static void print_estimates(const struct span_report *report)
{
    if (report->estimated_pods > 0)
        print_labelled(
            report->explanation->out, "Estimate",
            "the times Pending are exact, but the causes are estimated for %s that waited across an end "
            "of the span; for exact causes, give the input instead of the results file",
            counted_text(report->estimated_pods, "pod").text);
    if (report->holds_are_estimated)
        print_labelled(report->explanation->out, "Estimate",
                       "some holds had causes that alternated, and their times in the span are estimated");
}

static void print_longest_holds(const struct span_report *report)
{
    const char *label = "Longest held";
    sqlite3_stmt *query =
        ask(report, "SELECT namespace || '/' || name, sum(seconds), max(seconds), "
                    "coalesce(message, cause) FROM span_holds GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3");
    for (; step(report, query); label = "")
        print_labelled(report->explanation->out, label, "%-9s %s: %s",
                       seconds_text(sqlite3_column_double(query, 1)).text, column_text(query, 0),
                       column_text(query, 3));
}

/* Return the pod that waited longest, or -1. */
static int64_t print_longest_waits(const struct span_report *report)
{
    int64_t worst = -1;
    sqlite3_stmt *query =
        ask(report, "SELECT pod_id, namespace || '/' || name, waited_s, iif(scheduled_s IS NULL, "
                    "'never placed', 'then placed' || coalesce(' on ' || node, '')) FROM " WAITERS
                    " ORDER BY waited_s DESC, pending_s DESC, pod_id LIMIT ?6");
    sqlite3_bind_int(query, 6, MOST_WAITERS);
    while (step(report, query)) {
        if (report->pods > 1)
            print_labelled(report->explanation->out, worst < 0 ? "Longest wait" : "", "%-9s %s, %s",
                           seconds_text(sqlite3_column_double(query, 2)).text, column_text(query, 1),
                           column_text(query, 3));
        worst = worst < 0 ? sqlite3_column_int64(query, 0) : worst;
    }
    return worst;
}

/* A span in which nothing waited is often a mistake in the time or its zone. */
static void print_wait_elsewhere(const struct span_report *report)
{
    struct text sql = { 0 };
    text_format(&sql,
                "SELECT namespace || '/' || name, created_s, pending_s FROM pods WHERE %s AND pending_s > 0 "
                "ORDER BY pending_s DESC LIMIT 1",
                span_pods_condition(report->subject));
    for (sqlite3_stmt *query = ask(report, text_string(&sql)); step(report, query);)
        print_labelled(report->explanation->out, "Other times", "the longest wait was that of %s: %s from %s",
                       column_text(query, 0), duration_text(column_time(query, 2)).text,
                       clock_at(report, column_time(query, 1)).text);
    text_release(&sql);
}

static void print_as_text(const struct span_report *report)
{
    const struct explanation *explanation = report->explanation;
    print_answer(report);
    print_explained_run(explanation);
    print_bounds(report);
    if (report->pods > 1)
        print_labelled(
            explanation->out, "Pods", "%s Pending in the span: %s since before it, %s still at its end",
            count_text(report->pods).text, count_text(report->earlier).text, count_text(report->later).text);
    if (report->pods > 1)
        print_causes(report, "Why Pending", CAUSES_QUERY, "pod");
    print_causes(report, "Why held", HOLDS_QUERY, "workload");
    print_estimates(report);
    print_longest_holds(report);
    int64_t worst = print_longest_waits(report);
    if (worst < 0 && report->held_jobs == 0)
        print_wait_elsewhere(report);
    if (worst < 0)
        return;
    fputc('\n', explanation->out);
    print_pod_history(explanation, worst, false);
}

static json_t *clock_json(const struct span_report *report, usec time)
{
    return report->origin ? json_text(clock_at(report, time).text) : json_null();
}

static json_t *bounds_json(const struct span_report *report)
{
    const struct time_span *span = report->span;
    return json_pack("{sf sf so so so sb sb sI sf sf}", "from_s", seconds(span->from), "to_s",
                     seconds(span->to), "from", clock_json(report, span->from), "to",
                     clock_json(report, span->to), "timezone",
                     report->origin ? json_text(time_zone_text(span->zone).text) : json_null(), "covered",
                     span->from == span->asked_from && span->to == span->asked_to, "exact",
                     report->estimated_pods == 0 && !report->holds_are_estimated, "pods",
                     (json_int_t)report->pods, "pending_s", report->pending_s, "held_s", report->held_s);
}

static void print_as_json(const struct span_report *report)
{
    static const char *const members[][2] = {
        { "cause_totals", CAUSES_QUERY },
        { "pods",
          "SELECT pod_id, namespace, name, owner, priority, created_s, scheduled_s, ended_s, pending_s, "
          "attempts, node, outcome, held_s, decided_s, waited_s FROM " WAITERS
          " ORDER BY waited_s DESC, pending_s DESC, pod_id" },
        { "causes",
          "SELECT pod_id, name, cause, detail, seconds, seen_s, estimated FROM span_waits JOIN pods "
          "USING (pod_id) WHERE run_id = ?1 ORDER BY seconds DESC, pod_id" },
        { "holds", "SELECT * FROM span_holds ORDER BY seconds DESC" },
    };
    json_t *tree =
        json_pack("{so so}", "run", explained_run_json(report->explanation), "span", bounds_json(report));
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        json_t *rows = json_array();
        for (sqlite3_stmt *query = ask(report, members[i][1]); step(report, query);)
            json_array_append_new(rows, row_json(query, 0));
        json_object_set_new(tree, members[i][0], rows);
    }
    if (!report->explanation->database->failed)
        print_json(report->explanation->out, json_incref(tree), true);
    json_decref(tree);
}

void print_span(const struct explanation *explanation, struct explained subject)
{
    struct span_report report = { .explanation = explanation,
                                  .span = explanation->span,
                                  .subject = subject,
                                  .origin = stored_origin(explanation->database, explanation->run_id) };
    if (stored_metric(explanation->database, explanation->run_id, "pods") > 0 &&
        !database_number(explanation->database, "SELECT 1 FROM pods WHERE run_id = ?1 LIMIT 1",
                         explanation->run_id))
        explained_refuse(explanation->database, explanation->run_id, ""); /* only its totals were stored */
    read_totals(&report);
    if (!explanation->database->failed)
        (explanation->as_json ? print_as_json : print_as_text)(&report);
}
