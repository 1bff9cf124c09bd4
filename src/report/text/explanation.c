/* explanation.c - choose the pod to explain, and sum up a whole workload or namespace */
#include "report/text/explanation.h"

#include "report/export/export.h"
#include "report/text/batch.h"
#include "report/text/drain_history.h"
#include "report/text/events.h"
#include "report/text/inspection.h"

/* The pods of namespace ?2, and of the owner ?3 unless that is NULL. */
#define GROUP "run_id = ?1 AND namespace = ?2 AND " IS_EXPLAINED_WORKLOAD("owner")

/* The pods that admission still refused when the run ended. */
#define REFUSED "job_periods WHERE run_id = ?1 AND at_end AND cause IN ('resource quota', 'limit range')"

static sqlite3_stmt *query_about(const struct explanation *explanation, const char *sql,
                                 struct explained subject)
{
    return explained_query(explanation->database, explanation->run_id, sql, subject);
}

/* A StatefulSet uses a name again: take the pod that was there at the time asked, else the one that waited
 * longest. */
static int64_t find_pod(const struct explanation *explanation, struct explained subject)
{
    int64_t id = -1;
    sqlite3_stmt *query = query_about(
        explanation,
        "SELECT pod_id FROM pods WHERE run_id = ?1 AND namespace = ?2 AND name = ?3 ORDER BY created_s "
        "<= ?4 AND coalesce(ended_s >= ?4, 1) DESC, pending_s DESC LIMIT 1",
        subject);
    sqlite3_bind_double(query, 4, explanation->at == NEVER ? -1e18 : seconds(explanation->at));
    while (database_step(explanation->database, query))
        id = sqlite3_column_int64(query, 0);
    return id;
}

static void print_group_counts(FILE *out, sqlite3_stmt *totals)
{
    double pods = sqlite3_column_double(totals, 0);
    double with_node = sqlite3_column_double(totals, 1);
    double evicted = sqlite3_column_double(totals, 4);
    double found = sqlite3_column_double(totals, 8);
    struct text line = { 0 };
    text_format(&line, "%s: %s placed, %s never placed", count_text(pods).text,
                count_text(with_node - found).text, count_text(pods - with_node).text);
    if (found > 0)
        text_format(&line, ", %s already on a node", count_text(found).text);
    if (evicted > 0)
        text_format(&line, "; %s evicted", count_text(evicted).text);
    print_labelled(out, "Pods", "%s", text_string(&line));
    text_release(&line);
}

static bool print_group_totals(const struct explanation *explanation, struct explained subject, bool is_named)
{
    bool found = false;
    sqlite3_stmt *query =
        query_about(explanation,
                    "SELECT count(*), count(scheduled_s), avg(pending_s), max(pending_s), "
                    "sum(outcome = 'evicted'), avg(held_s), max(held_s), sum(outcome = 'pending'), "
                    "sum(in_place) FROM pods WHERE " GROUP " GROUP BY namespace",
                    subject);
    for (; database_step(explanation->database, query); found = true) {
        if (!is_named)
            print_labelled(explanation->out, subject.name ? "Workload" : "Namespace", "%s%s%s",
                           subject.namespace, subject.name ? "/" : "", subject.name ? subject.name : "");
        print_group_counts(explanation->out, query);
        print_labelled(explanation->out, "Pending", "mean %s   max %s",
                       duration_text(column_time(query, 2)).text, duration_text(column_time(query, 3)).text);
        if (sqlite3_column_int(query, 7))
            print_labelled(explanation->out, "",
                           "these are lower bounds: the run ended with %s still Pending",
                           counted_text(sqlite3_column_double(query, 7), "pod").text);
        if (sqlite3_column_double(query, 6) > 0)
            print_labelled(explanation->out, "Admission", "mean %s   max %s   (before the pods were created)",
                           duration_text(column_time(query, 5)).text,
                           duration_text(column_time(query, 6)).text);
    }
    return found;
}

/* Each job's time counts once for each pod that it kept from being created. */
static void print_hold_causes(const struct explanation *explanation, const char *namespace)
{
    const char *label = "Why held";
    sqlite3_stmt *query = query_about(
        explanation,
        "SELECT cause || coalesce(': ' || detail, ''), sum(seconds * pods), count(DISTINCT name) "
        "FROM job_periods WHERE run_id = ?1 AND namespace = ?2 AND pods > 0 GROUP BY 1 ORDER BY 2 DESC",
        (struct explained){ .namespace = namespace });
    for (; database_step(explanation->database, query); label = "")
        print_labelled(explanation->out, label, "%-9s %s (%s)",
                       seconds_text(sqlite3_column_double(query, 1)).text, column_text(query, 0),
                       counted_text(sqlite3_column_double(query, 2), "job").text);
}

enum waiter_column {
    WAITER_POD,
    WAITER_NAMESPACE,
    WAITER_NAME,
    WAITER_WAIT,
    WAITER_FATE,
    WAITER_HELD_JOB,
    WAITER_STILL_WAITS
};

/* The pods and held jobs that waited longest, with those that still wait first.  WAITER_POD is NULL for a
 * job. WAITER_HELD_JOB names the job, if it or the pod spent most of its wait on admission.  A NULL namespace
 * stands for all, and jobs are left out if the subject has a name.  The one waiter to explain is one that was
 * waiting at the time asked, if any was. */
static sqlite3_stmt *query_longest_waits(const struct explanation *explanation, struct explained subject,
                                         int limit)
{
    sqlite3_stmt *query = query_about(
        explanation,
        "SELECT pod_id, namespace, name, pending_s + coalesce(held_s, 0), iif(scheduled_s IS NULL, 'never "
        "placed', "
        "iif(in_place, 'already', 'then placed') || coalesce(' on ' || node, '')), iif(held_s > pending_s "
        "AND held_s >= 1, job, NULL), "
        "outcome = 'pending', created_s <= ?5 AND created_s + pending_s > ?5 FROM pods WHERE run_id = ?1 AND "
        "coalesce(namespace = ?2, 1) AND " IS_EXPLAINED_WORKLOAD(
            "owner") " UNION ALL SELECT NULL, namespace, name, wait_s, 'a job that was still waiting for "
                     "admission', name, "
                     "finished_s IS NULL, submitted_s <= ?5 AND submitted_s + wait_s > ?5 FROM " HELD_JOBS
                     " AND coalesce(namespace = ?2, 1) AND ?3 IS NULL ORDER BY 8 DESC, 7 DESC, 4 DESC, 1, 2, "
                     "3 LIMIT ?4",
        subject);
    sqlite3_bind_int(query, 4, limit);
    if (explanation->at != NEVER && limit == 1)
        sqlite3_bind_double(query, 5, seconds(explanation->at));
    return query;
}

/* A pod that was found on its node has no wait or decision to explain.  Return whether that was said. */
static bool print_no_waits(const struct explanation *explanation, struct explained subject)
{
    bool has_none = false;
    sqlite3_stmt *query = query_longest_waits(explanation, subject, 1);
    while (database_step(explanation->database, query))
        has_none = explanation->replayed_as && !explanation->as_json &&
                   column_time(query, WAITER_WAIT) == 0 && !sqlite3_column_int(query, WAITER_STILL_WAITS);
    if (has_none)
        print_labelled(explanation->out, "No waits",
                       "none of the pods is Pending, and the input shows none waiting");
    return has_none;
}

static void print_longest_waits(const struct explanation *explanation, struct explained subject,
                                bool is_named)
{
    if (print_no_waits(explanation, subject))
        return;
    const char *label = "Longest wait";
    sqlite3_stmt *query = query_longest_waits(explanation, subject, 5);
    for (; database_step(explanation->database, query); label = "")
        print_labelled(explanation->out, label, "%-9s %s, %s",
                       duration_text(column_time(query, WAITER_WAIT)).text, column_text(query, WAITER_NAME),
                       column_text(query, WAITER_FATE));
    for (query = query_longest_waits(explanation, subject, 1); database_step(explanation->database, query);) {
        fputc('\n', explanation->out);
        if (column_index(query, WAITER_POD) != NONE)
            print_pod_history(explanation, sqlite3_column_int64(query, WAITER_POD), !is_named);
        else
            print_job(explanation->out, explanation->database, explanation->run_id, subject.namespace,
                      column_text(query, WAITER_NAME));
    }
}

static bool has_waiters(const struct explanation *explanation, struct explained subject)
{
    bool found = false;
    for (sqlite3_stmt *query = query_longest_waits(explanation, subject, 1);
         database_step(explanation->database, query);)
        found = true;
    return found;
}

static sqlite3_stmt *query_refusals(const struct explanation *explanation, struct explained subject)
{
    return query_about(
        explanation,
        "SELECT namespace, name, sum(pods), cause || coalesce(': ' || detail, ''), message FROM " REFUSED
        " AND coalesce(namespace = ?2, 1) AND coalesce(name = ?3, 1) GROUP BY 1, 2, 4 ORDER BY 3 DESC, 1, 2",
        subject);
}

static bool has_refusals(const struct explanation *explanation, struct explained subject)
{
    bool found = false;
    for (sqlite3_stmt *query = query_refusals(explanation, subject);
         database_step(explanation->database, query);)
        found = true;
    return found;
}

static void print_refusals(const struct explanation *explanation, struct explained subject)
{
    const char *label = "Not created";
    sqlite3_stmt *query = query_refusals(explanation, subject);
    for (; database_step(explanation->database, query); label = "")
        print_labelled(explanation->out, label, "%s of %s, refused by the %s; %s",
                       counted_text(sqlite3_column_double(query, 2), "pod").text, column_text(query, 1),
                       column_text(query, 3), column_text(query, 4));
}

static bool print_group(const struct explanation *explanation, struct explained subject, bool is_named)
{
    if (!print_group_totals(explanation, subject, is_named)) {
        if (is_named || (!has_waiters(explanation, subject) && !has_refusals(explanation, subject)))
            return false;
        if (subject.name)
            print_labelled(explanation->out, "Workload", "%s/%s, for which no pod was created",
                           subject.namespace, subject.name);
        else
            print_labelled(explanation->out, "Namespace", "%s, in which no pod was created",
                           subject.namespace);
    }
    print_refusals(explanation, subject);
    print_drain_of_workload(explanation->out, explanation->database, explanation->run_id, subject);
    const char *label = "Why Pending";
    sqlite3_stmt *query = query_about(
        explanation,
        "SELECT cause || coalesce(': ' || detail, ''), sum(seconds), count(*) FROM causes WHERE run_id = "
        "?1 AND pod_id IN (SELECT pod_id FROM pods WHERE " GROUP ") GROUP BY 1 ORDER BY 2 DESC",
        subject);
    for (; database_step(explanation->database, query); label = "")
        print_labelled(explanation->out, label, "%-9s %s (%s)",
                       seconds_text(sqlite3_column_double(query, 1)).text, column_text(query, 0),
                       counted_text(sqlite3_column_double(query, 2), "pod").text);
    if (!subject.name)
        print_hold_causes(explanation, subject.namespace);
    print_longest_waits(explanation, subject, is_named);
    return true;
}

static json_t *rows_json(const struct explanation *explanation, sqlite3_stmt *query)
{
    json_t *rows = json_array();
    while (database_step(explanation->database, query))
        json_array_append_new(rows, row_json(query, 0));
    return rows;
}

json_t *explained_run_json(const struct explanation *explanation)
{
    json_t *run = json_object();
    sqlite3_stmt *query = database_query(explanation->database,
                                         "SELECT name, policy, seed, recorded, origin_us, end_s "
                                         "FROM runs WHERE run_id = ?1",
                                         explanation->run_id);
    while (database_step(explanation->database, query))
        json_object_update_new(run, row_json(query, 0));
    json_object_set_new(
        run, "notes",
        rows_json(explanation,
                  database_query(
                      explanation->database,
                      "SELECT kind, count, text, example FROM notes WHERE run_id = ?1 AND kind <> 'skipped'",
                      explanation->run_id)));
    return run;
}

#define NAMED "run_id = ?1 AND namespace = ?2 AND (name = ?3 OR " IS_EXPLAINED_WORKLOAD("owner") ")"

static bool print_subject_as_json(const struct explanation *explanation, struct explained subject)
{
    static const char *const members[][2] = {
        { "pods",
          "SELECT pod_id, namespace, name, owner, priority, created_s, scheduled_s, ended_s, pending_s, "
          "attempts, node, outcome, held_s, decided_s FROM pods WHERE " NAMED },
        { "causes",
          "SELECT pod_id, name, cause, detail, seconds, seen_s FROM causes WHERE run_id = ?1 AND pod_id IN "
          "(SELECT pod_id FROM pods WHERE " NAMED ") ORDER BY seconds DESC" },
        { "job_causes",
          "SELECT name, cause, detail, seconds, seen_s, message FROM job_causes WHERE run_id = ?1 AND "
          "namespace = ?2 AND (?3 IS NULL OR name = ?3 OR name IN (SELECT gang FROM jobs WHERE run_id = "
          "?1 AND namespace = ?2 AND name = ?3)) ORDER BY seconds DESC" },
        { "job_periods",
          "SELECT name, from_s, to_s, seconds, cause, detail, held, at_end, message FROM job_periods WHERE "
          "run_id = ?1 AND "
          "namespace = ?2 AND (?3 IS NULL OR name = ?3 OR name IN (SELECT gang FROM jobs WHERE run_id = "
          "?1 AND namespace = ?2 AND name = ?3)) ORDER BY name, from_s" },
        { "events", POD_EVENTS_QUERY },
        { "obstacles", "SELECT pod_id, name, actor, goal, node, reason, budget FROM obstacles WHERE run_id = "
                       "?1 AND pod_id IN "
                       "(SELECT pod_id FROM pods WHERE " NAMED ")" },
    };
    json_t *tree = json_pack("{so}", "run", explained_run_json(explanation));
    bool found = false;
    for (size_t i = 0; i < ARRAY_LEN(members); i++) {
        json_t *rows = rows_json(explanation, query_about(explanation, members[i][1], subject));
        found |= json_array_size(rows) > 0;
        json_object_set_new(tree, members[i][0], rows);
    }
    if (found && !explanation->database->failed)
        print_json(explanation->out, json_incref(tree), true);
    json_decref(tree);
    return found;
}

static bool print_subject(const struct explanation *explanation, struct explained subject)
{
    if (explanation->as_json)
        return print_subject_as_json(explanation, subject);
    int64_t pod = subject.kind == EXPLAINED_WORKLOAD ? -1 : find_pod(explanation, subject);
    if (pod >= 0) {
        print_pod_history(explanation, pod, true);
        return true;
    }
    bool is_job = print_job(explanation->out, explanation->database, explanation->run_id, subject.namespace,
                            subject.name);
    return print_group(explanation, subject, is_job) || is_job;
}

/* A pod that can never be created matters more than any wait that has ended. */
static bool print_most_refused(const struct explanation *explanation)
{
    bool still_waits = false;
    bool found = false;
    sqlite3_stmt *query = query_longest_waits(explanation, (struct explained){ 0 }, 1);
    while (database_step(explanation->database, query))
        still_waits = sqlite3_column_int(query, WAITER_STILL_WAITS);
    if (still_waits)
        return false;
    query = database_query(explanation->database,
                           "SELECT namespace, name FROM " REFUSED
                           " GROUP BY 1, 2 ORDER BY sum(pods) DESC, 1, 2 LIMIT 1",
                           explanation->run_id);
    while (database_step(explanation->database, query))
        found = print_subject(explanation, (struct explained){ .namespace = column_text(query, 0),
                                                               .name = column_text(query, 1) });
    return found;
}

static void print_worst(const struct explanation *explanation)
{
    if (print_most_refused(explanation) || print_no_waits(explanation, (struct explained){ 0 }))
        return;
    bool found = false;
    sqlite3_stmt *query = query_longest_waits(explanation, (struct explained){ 0 }, 1);
    for (; database_step(explanation->database, query); found = true) {
        const char *job = column_text(query, WAITER_HELD_JOB);
        if (*job || explanation->as_json)
            print_subject(explanation,
                          (struct explained){ .namespace = column_text(query, WAITER_NAMESPACE),
                                              .name = *job ? job : column_text(query, WAITER_NAME) });
        else
            print_pod_history(explanation, sqlite3_column_int64(query, WAITER_POD), true);
    }
    if (!found)
        explained_refuse(explanation->database, explanation->run_id, "");
}

void print_explained_run(const struct explanation *explanation)
{
    if (explanation->replayed_as) {
        print_labelled(explanation->out, "Policy", "%s", explanation->replayed_as);
        return;
    }
    sqlite3_stmt *query =
        database_query(explanation->database, "SELECT name FROM runs WHERE run_id = ?1", explanation->run_id);
    while (database_step(explanation->database, query))
        print_labelled(explanation->out, "Run", "%s", column_text(query, 0));
}

void print_explanation(const struct explanation *explanation, struct explained subject)
{
    if (explanation->replayed_as && !explanation->as_json)
        print_explained_run(explanation);
    if (subject.kind == EXPLAINED_RUN)
        print_worst(explanation);
    else if (subject.kind == EXPLAINED_NODE)
        print_node_history(explanation, subject.name);
    else if (!print_subject(explanation, subject))
        explained_refuse(explanation->database, explanation->run_id,
                         subject.name ? subject.name : subject.namespace);
}
