/* pod_history.c - one pod, from its creation to its end */
#include "analysis/common/message_compare.h"
#include "report/render/subject.h"
#include "report/text/batch.h"
#include "report/text/events.h"
#include "report/text/explanation.h"
#include "report/text/obstacles.h"

enum { MOST_NAMED = 4 };

struct pod_history {
    const struct explanation *explanation;
    FILE *out;
    struct stored_cluster stored_cluster;
    uint32_t pod;
    bool recorded, is_still_pending, is_pending_in_snapshot;
    usec origin; /* the real time of the trace's start, or 0 */
    usec created, decided, wait_end, last_refusal;
    uint32_t scan_start;
    char *node, *runner_up;
};

/* ?2 is the pod's id. */
static sqlite3_stmt *query_pod(const struct pod_history *history, const char *sql)
{
    sqlite3_stmt *query = database_query(history->explanation->database, sql, history->explanation->run_id);
    sqlite3_bind_int64(query, 2, history->pod);
    return query;
}

static bool step(const struct pod_history *history, sqlite3_stmt *query)
{
    return database_step(history->explanation->database, query);
}

static bool diagnose_at(struct pod_history *history, usec time, const char *cause, const char *detail,
                        struct node_diagnosis *node_diagnosis)
{
    struct node_diagnosis_request request = { history->pod,
                                              time,
                                              time == history->decided ? history->scan_start : 0,
                                              history->node,
                                              history->runner_up,
                                              detail,
                                              cause };
    return diagnose_nodes(&history->stored_cluster, &request, node_diagnosis);
}

static void print_heading(const struct pod_history *history, sqlite3_stmt *row)
{
    struct text line = { 0 };
    uint32_t shape = column_index(row, 3);
    text_format(&line, "%s", column_text(row, 0));
    if (*column_text(row, 1))
        text_format(&line, ", owned by %s", column_text(row, 1));
    text_format(&line, "; priority %s", column_text(row, 2));
    const char *separator = "; requests ";
    for (size_t i = 0; shape < history->stored_cluster.shapes.len &&
                       i + 1 < history->stored_cluster.shapes.at[shape]->spec->requests->needs.len;
         i++, separator = ", ") {
        struct amount need = history->stored_cluster.shapes.at[shape]->spec->requests->needs.at[i];
        text_format(&line, "%s%s %s", separator,
                    catalog_resource_name(&history->stored_cluster.catalog, need.resource),
                    quantity_text(need.resource, (double)need.value).text);
        if (need.resource == RESOURCE_MEMORY && need.value < 1024)
            text_format(&line, " (in bytes; was Mi meant?)");
    }
    print_labelled(history->out, "Pod", "%s", text_string(&line));
    text_release(&line);
}

/* No table stores the time spent at Permit.  It shows as a gap between the choice of a node and the binding
 * that the pod's cycles, requests and queueing do not account for. */
static void print_permit(const struct pod_history *history)
{
    sqlite3_stmt *row =
        query_pod(history, "SELECT scheduled_s - decided_s FROM pods WHERE run_id = ?1 AND pod_id = ?2 "
                           "AND scheduled_s - decided_s > scheduling_s + request_limit_s + behind_s + 1e-6");
    while (step(history, row))
        if (!history->recorded)
            print_labelled(history->out, "At Permit",
                           "from %s: the pod reserved capacity on %s for %s before it was bound",
                           instant_text(history->origin, history->decided).text, history->node,
                           duration_text(column_time(row, 0)).text);
}

static void print_creation(struct pod_history *history)
{
    const char *sql = "SELECT s.created_s FROM pods p JOIN snapshot_pods s USING (namespace, name) "
                      "WHERE p.run_id = ?1 AND pod_id = ?2 AND p.created_s <= 0";
    sqlite3_stmt *row = history->explanation->starts_at_snapshot ? query_pod(history, sql) : NULL;
    for (; row && step(history, row); history->is_pending_in_snapshot = true) {
        usec created = column_time(row, 0);
        if (created != NEVER)
            print_labelled(history->out, "Created", "at %s, %s before the snapshot",
                           timestamp_text(history->origin + created).text, duration_text(-created).text);
        print_labelled(history->out, "Now",
                       "Pending; the times below are simulated, and count from the snapshot");
    }
    if (!history->is_pending_in_snapshot)
        print_labelled(history->out, "Created", "at %s",
                       instant_text(history->origin, history->created).text);
}

/* Some batch traces say when a pod was placed, but not where. */
static const char *node_or_unnamed(const struct pod_history *history)
{
    return *history->node ? history->node : "a node that the input does not name";
}

static void print_timestamps(struct pod_history *history)
{
    sqlite3_stmt *row = query_pod(
        history,
        "SELECT namespace || '/' || p.name, owner, priority, shape_id, created_s, scheduled_s, started_s, "
        "ended_s, pending_s, attempts, node, outcome, in_place, decided_s, scan_start, runner_up, r.name, "
        "recorded, coalesce(', on its shared GPU ' || gpu, ''), held_s, ready_s FROM pods p JOIN runs r "
        "USING "
        "(run_id) WHERE run_id = ?1 AND pod_id = ?2");
    while (step(history, row)) {
        usec scheduled = column_time(row, 5);
        usec pending = column_time(row, 8);
        int attempts = sqlite3_column_int(row, 9);
        history->recorded = sqlite3_column_int(row, 17);
        history->is_still_pending = same(column_text(row, 11), "pending");
        history->created = column_time(row, 4);
        history->wait_end = history->created + pending;
        history->decided = scheduled == NEVER ? NEVER : column_time(row, 13);
        history->scan_start = column_index(row, 14);
        free(history->node);
        free(history->runner_up);
        history->node = mem_string(column_text(row, 10));
        history->runner_up = mem_string(column_text(row, 15));
        print_heading(history, row);
        if (!history->explanation->replayed_as && !history->explanation->span)
            print_labelled(history->out, "Run", "%s", column_text(row, 16));
        usec held = column_time(row, 19);
        if (held != NEVER && held > 0)
            print_labelled(history->out, "Admission", "admission delayed the pod's creation by %s, from %s",
                           duration_text(held).text,
                           instant_text(history->origin, history->created - held).text);
        print_creation(history);
        print_permit(history);
        if (sqlite3_column_int(row, 12))
            print_labelled(history->out, "Node", "already on %s; the input does not show it being scheduled",
                           node_or_unnamed(history));
        else if (scheduled != NEVER)
            print_labelled(history->out, "Bound", "at %s to %s%s, after %s Pending and %d attempt%s",
                           instant_text(history->origin, scheduled).text, node_or_unnamed(history),
                           column_text(row, 18), duration_text(pending).text, attempts,
                           attempts == 1 ? "" : "s");
        else
            print_labelled(history->out, "Never placed", "after %s Pending and %d attempt%s%s",
                           duration_text(pending).text, attempts, attempts == 1 ? "" : "s",
                           history->is_still_pending ? "; it was still Pending when the run ended" : "");
        if (column_time(row, 6) != NEVER)
            print_labelled(history->out, "Started", "at %s, %s after it was bound",
                           instant_text(history->origin, column_time(row, 6)).text,
                           duration_text(column_time(row, 6) - scheduled).text);
        if (column_time(row, 20) != NEVER && column_time(row, 20) > column_time(row, 6))
            print_labelled(history->out, "Ready", "at %s, %s after it started",
                           instant_text(history->origin, column_time(row, 20)).text,
                           duration_text(column_time(row, 20) - column_time(row, 6)).text);
        if (column_time(row, 7) != NEVER)
            print_labelled(history->out, "Ended", "at %s: %s",
                           instant_text(history->origin, column_time(row, 7)).text, column_text(row, 11));
    }
}

static void print_waits(struct pod_history *history)
{
    bool in_span = history->explanation->span;
    const char *label = in_span ? "In the span" : "Why Pending";
    sqlite3_stmt *row = query_pod(
        history,
        in_span
            ? "SELECT cause, detail, seconds, seen_s FROM span_waits WHERE pod_id = ?2 ORDER BY seconds DESC"
            : "SELECT cause, detail, seconds, seen_s FROM causes WHERE run_id = ?1 AND "
              "pod_id = ?2 ORDER BY seconds DESC");
    for (; step(history, row); label = "") {
        const char *detail = column_text(row, 1);
        usec seen = column_time(row, 3);
        struct node_diagnosis node_diagnosis = { 0 };
        print_labelled(history->out, label, "%-9s %s%s%s", duration_text(column_time(row, 2)).text,
                       column_text(row, 0), *detail ? ": " : "", detail);
        if (seen != NEVER && diagnose_at(history, seen, column_text(row, 0), detail, &node_diagnosis) &&
            node_diagnosis.amounts.len && !node_diagnosis.passing)
            print_labelled(history->out, "", "%9s at %s: %s", "", instant_text(history->origin, seen).text,
                           text_string(&node_diagnosis.amounts));
        if (seen != NEVER)
            history->last_refusal = history->last_refusal == NEVER ? seen : MAX(history->last_refusal, seen);
        node_diagnosis_release(&node_diagnosis);
    }
}

/* Print a query's names on one line.  Beyond the first few, only their number is given. */
static void print_names(const struct pod_history *history, const char *label, const char *sql)
{
    struct text line = { 0 };
    int64_t count = 0;
    for (sqlite3_stmt *row = query_pod(history, sql); step(history, row); count++)
        if (count < MOST_NAMED)
            text_format(&line, "%s%s", count ? ", " : "", column_text(row, 0));
    if (count > MOST_NAMED)
        text_format(&line, " and %s more", count_text((double)count - MOST_NAMED).text);
    print_labelled(history->out, label, "%s", text_string(&line));
    text_release(&line);
}

static void print_eviction(const struct pod_history *history)
{
    sqlite3_stmt *row =
        query_pod(history, "SELECT time_s, cause || coalesce(' by ' || (SELECT namespace || '/' || name FROM "
                           "pods WHERE run_id = ?1 AND "
                           "pod_id = by_pod_id), '') FROM evictions WHERE run_id = ?1 AND pod_id = ?2");
    while (step(history, row))
        print_labelled(history->out, "Evicted", "at %s: %s",
                       instant_text(history->origin, column_time(row, 0)).text, column_text(row, 1));
}

static void print_others(const struct pod_history *history)
{
    print_names(
        history, "Overtaken by",
        "SELECT o.name || iif(o.priority > p.priority, ' (higher priority)', iif(o.priority < p.priority, "
        "' (lower priority)', '')) FROM pods p CROSS JOIN pods o WHERE p.run_id = ?1 AND p.pod_id = ?2 AND "
        "o.run_id = ?1 AND o.created_s - coalesce(o.held_s, 0) > p.created_s - coalesce(p.held_s, 0) AND NOT "
        "o.in_place AND o.scheduled_s < p.created_s + p.pending_s - 1e-7 ORDER BY o.scheduled_s");
    print_names(
        history, "Preempted",
        "SELECT name || coalesce(' on ' || node, '') FROM evictions WHERE run_id = ?1 AND by_pod_id = ?2");
    print_eviction(history);
    print_names(history, "Replaces",
                "SELECT name FROM pods WHERE run_id = ?1 AND pod_id = (SELECT replaces FROM pods WHERE "
                "run_id = ?1 AND pod_id = ?2)");
    print_names(history, "Replaced by",
                "WITH RECURSIVE chain (pod_id, entry) AS (SELECT ?2, NULL UNION ALL SELECT p.pod_id, p.name "
                "|| ' (' || p.outcome || coalesce(' on ' || p.node, '') || ')' FROM chain JOIN pods p ON "
                "p.run_id = ?1 AND p.replaces = chain.pod_id AND p.pod_id > chain.pod_id) SELECT entry FROM "
                "chain WHERE entry IS NOT NULL");
}

static void print_own_refusal(struct pod_history *history, usec time, const char *recorded)
{
    struct node_diagnosis node_diagnosis = { 0 };
    if (time != NEVER && diagnose_at(history, time, "", "", &node_diagnosis)) {
        const char *own = text_string(&node_diagnosis.message);
        if (*own)
            print_labelled(history->out, "Refusal", "at %s, as podsim computes it: %s",
                           instant_text(history->origin, time).text, own);
        if (recorded && !*own)
            print_labelled(history->out, "DISAGREEMENT",
                           "podsim finds room on %s at that time. Either the real scheduler's cache was "
                           "stale, or it applied a rule that podsim does not model.",
                           node_diagnosis.nodes.at[0].node);
        else if (recorded && !refusals_agree(own, recorded, false))
            print_labelled(history->out, "DISAGREEMENT",
                           "the two messages differ. `podsim verify` checks whether a brief lag in the real "
                           "scheduler's cache explains that.");
    }
    node_diagnosis_release(&node_diagnosis);
}

/* The simulation may place a pod at once that the real cluster has not placed.  That must not pass for an
 * answer. */
static void print_room_in_snapshot(struct pod_history *history)
{
    struct node_diagnosis node_diagnosis = { 0 };
    if (history->last_refusal == NEVER && history->decided != NEVER &&
        diagnose_at(history, history->created, "", "", &node_diagnosis) && node_diagnosis.passing) {
        const struct pod_spec *spec =
            cluster_pod(history->stored_cluster.rebuilt.cluster, history->pod)->shape->spec;
        print_labelled(
            history->out, "Cannot tell",
            "why it is Pending, as %s could take it. Its scheduler, %s, may not be running, may not have "
            "tried since room came free, or may apply a rule that is not in the input or the policy.",
            counted_text((double)node_diagnosis.passing, "node").text,
            catalog_text(&history->stored_cluster.catalog, spec->scheduler));
    }
    node_diagnosis_release(&node_diagnosis);
}

static void print_recorded_messages(struct pod_history *history)
{
    bool compared = false;
    /* A name can be used again, so a recorded run takes only the messages from this pod's own lifetime. */
    sqlite3_stmt *row = query_pod(
        history, "SELECT source, max(time_s), text FROM remarks JOIN pods USING (run_id, namespace, name) "
                 "JOIN runs USING (run_id) WHERE run_id = ?1 AND pod_id = ?2 AND (NOT recorded OR time_s "
                 "BETWEEN created_s - 1 AND coalesce(ended_s, time_s)) GROUP BY source");
    while (step(history, row)) {
        usec time = column_time(row, 1);
        if (same(column_text(row, 0), "kubelet")) {
            print_labelled(history->out, "Kubelet", "reported before the pod started%s: %s",
                           history->recorded ? "" : " in the recording", column_text(row, 2));
            continue;
        }
        print_labelled(history->out, "Recorded", "at %s%s, the real scheduler said: %s",
                       instant_text(history->origin, time).text, history->recorded ? "" : " in the recording",
                       column_text(row, 2));
        compared = history->recorded;
        if (compared)
            print_own_refusal(history, time, column_text(row, 2));
    }
    if (history->is_pending_in_snapshot)
        print_room_in_snapshot(history);
    if (!compared)
        print_own_refusal(history, history->is_pending_in_snapshot ? history->created : history->last_refusal,
                          NULL);
}

static void print_nodes(struct pod_history *history)
{
    usec asked = history->explanation->at;
    bool while_waiting = asked >= history->created && asked < MIN(history->decided, history->wait_end + 1);
    usec time = history->decided != NEVER ? history->decided : history->last_refusal;
    struct node_diagnosis node_diagnosis = { 0 };
    fputc('\n', history->out);
    if (while_waiting)
        time = asked;
    else if (asked >= history->decided && asked < history->wait_end)
        print_labelled(history->out, "Not queued",
                       "at %s, the scheduler had already chosen %s, and the pod was waiting to be bound",
                       instant_text(history->origin, asked).text, history->node);
    else if (asked != NEVER)
        print_labelled(history->out, "Not Pending", "at %s; the pod was Pending from %s to %s",
                       instant_text(history->origin, asked).text,
                       instant_text(history->origin, history->created).text,
                       instant_text(history->origin, history->wait_end).text);
    if (asked == NEVER && history->is_pending_in_snapshot && history->last_refusal != NEVER)
        time = history->created;
    /* A recording may show nothing of the cluster before its end, as a snapshot does. */
    if (time == NEVER && !*history->node)
        time = history->recorded && history->is_still_pending ? history->wait_end : history->created;
    if (time != NEVER && diagnose_at(history, time, "", "", &node_diagnosis)) {
        print_labelled(history->out, time == history->decided ? "Decision" : "Nodes",
                       "at %s, %zu of %zu nodes could take the pod", instant_text(history->origin, time).text,
                       node_diagnosis.passing, node_diagnosis.nodes.len);
        print_node_diagnosis(history->explanation, &node_diagnosis,
                             time == history->decided ? history->node : NULL);
    }
    node_diagnosis_release(&node_diagnosis);
}

/* Say so if the run's plugins or extenders could not be asked about the nodes again. */
static void print_caveats(const struct pod_history *history)
{
    const struct run *run = history->stored_cluster.run;
    if (run->failed)
        print_labelled(history->out, "Nodes", "cannot be checked: %s", run->failure.message);
    EACH (note, run->notes)
        print_labelled(history->out, note == run->notes.at ? "Caveat" : "", "%s", note->text);
}

static void print_devices(const struct pod_history *history)
{
    struct database *database = history->explanation->database;
    if (!catalog_count(&history->stored_cluster.catalog, KIND_RESOURCE_SLICE))
        return;
    sqlite3_stmt *query = database_query(database,
                                         "SELECT group_concat(device, ', '), driver, coalesce(copied_to, "
                                         "pool), request || coalesce(' of claim ' || claim, '') "
                                         "FROM devices WHERE run_id = ?1 AND pod_id = ?2 GROUP BY 4, 2, 3",
                                         history->explanation->run_id);
    sqlite3_bind_int64(query, 2, history->pod);
    for (const char *label = "Devices"; database_step(database, query); label = "")
        print_labelled(history->out, label, "%s (%s, pool %s), for request %s", column_text(query, 0),
                       column_text(query, 1), column_text(query, 2), column_text(query, 3));
}

void print_pod_history(const struct explanation *explanation, int64_t pod_id, bool with_gang)
{
    struct pod_history history = { .explanation = explanation,
                                   .out = explanation->out,
                                   .pod = (uint32_t)pod_id,
                                   .origin = stored_origin(explanation->database, explanation->run_id),
                                   .last_refusal = NEVER,
                                   .node = mem_string(""),
                                   .runner_up = mem_string("") };
    stored_cluster_load(&history.stored_cluster, explanation->database, explanation->run_id,
                        explanation->permissions);
    print_timestamps(&history);
    print_devices(&history);
    print_waits(&history);
    print_boot_of_pod(explanation, pod_id);
    if (with_gang)
        print_gang_of_pod(explanation->out, explanation->database, explanation->run_id, pod_id);
    print_obstacles_of_pod(explanation->out, explanation->database, explanation->run_id, pod_id);
    print_others(&history);
    if (!explanation->database->failed) {
        print_recorded_messages(&history);
        print_events_of_pod(explanation->out, explanation->database, explanation->run_id, pod_id);
        print_nodes(&history);
        print_caveats(&history);
    }
    stored_cluster_release(&history.stored_cluster);
    free(history.node);
    free(history.runner_up);
}
