/* story.c - one pod, from its creation to its end */
#include "analysis/common/wording.h"
#include "report/text/batch.h"
#include "report/text/explanation.h"

enum { MOST_NAMED = 4 };

struct story {
    const struct explanation *explanation;
    FILE *out;
    struct past past;
    uint32_t pod;
    bool recorded;
    usec created, decided, wait_end, last_refusal;
    uint32_t scan_start;
    char *node, *runner_up;
};

/* ?2 is the pod's id. */
static sqlite3_stmt *ask(const struct story *story, const char *sql)
{
    sqlite3_stmt *query = database_query(story->explanation->database, sql, story->explanation->run_id);
    sqlite3_bind_int64(query, 2, story->pod);
    return query;
}

static bool step(const struct story *story, sqlite3_stmt *query)
{
    return database_step(story->explanation->database, query);
}

static bool examine_at(struct story *story, usec time, const char *detail, struct examination *examination)
{
    struct examination_request request = {
        story->pod,       time,  time == story->decided ? story->scan_start : 0, story->node,
        story->runner_up, detail
    };
    return examine(&story->past, &request, examination);
}

static void print_heading(const struct story *story, sqlite3_stmt *row)
{
    struct text line = { 0 };
    uint32_t shape = column_index(row, 3);
    text_format(&line, "%s", column_text(row, 0));
    if (*column_text(row, 1))
        text_format(&line, " of %s", column_text(row, 1));
    text_format(&line, "; priority %s", column_text(row, 2));
    const char *separator = "; requests ";
    for (size_t i = 0;
         shape < story->past.shapes.len && i + 1 < story->past.shapes.at[shape]->spec->requests->needs.len;
         i++, separator = ", ") {
        struct amount need = story->past.shapes.at[shape]->spec->requests->needs.at[i];
        text_format(&line, "%s%s %s", separator, catalog_resource_name(&story->past.catalog, need.resource),
                    quantity_text(need.resource, (double)need.value).text);
        if (need.resource == RESOURCE_MEMORY && need.value < 1024)
            text_format(&line, " (in bytes; was Mi meant?)");
    }
    print_labelled(story->out, "Pod", "%s", text_string(&line));
    text_release(&line);
}

/* No table has the stay at Permit.  It shows as more time from the choice of a node to the binding than all
 * of the pod's cycles, requests and queueing explain. */
static void print_permit(const struct story *story)
{
    sqlite3_stmt *row =
        ask(story, "SELECT scheduled_s - decided_s FROM pods WHERE run_id = ?1 AND pod_id = ?2 "
                   "AND scheduled_s - decided_s > scheduling_s + request_limit_s + behind_s + 1e-6");
    while (step(story, row))
        if (!story->recorded)
            print_labelled(story->out, "At Permit", "from %s: it held its room on %s for %s, unbound",
                           instant_text(story->decided).text, story->node,
                           duration_text(column_time(row, 0)).text);
}

static void print_life(struct story *story)
{
    sqlite3_stmt *row = ask(
        story,
        "SELECT namespace || '/' || p.name, owner, priority, shape_id, created_s, scheduled_s, started_s, "
        "ended_s, pending_s, attempts, node, outcome, in_place, decided_s, scan_start, runner_up, r.name, "
        "recorded, coalesce(', on its shared GPU ' || gpu, ''), held_s FROM pods p JOIN runs r USING "
        "(run_id) WHERE run_id = ?1 AND pod_id = ?2");
    while (step(story, row)) {
        usec scheduled = column_time(row, 5);
        usec pending = column_time(row, 8);
        int attempts = sqlite3_column_int(row, 9);
        story->recorded = sqlite3_column_int(row, 17);
        story->created = column_time(row, 4);
        story->wait_end = story->created + pending;
        story->decided = scheduled == NEVER ? NEVER : column_time(row, 13);
        story->scan_start = column_index(row, 14);
        free(story->node);
        free(story->runner_up);
        story->node = mem_string(column_text(row, 10));
        story->runner_up = mem_string(column_text(row, 15));
        print_heading(story, row);
        print_labelled(story->out, "Run", "%s", column_text(row, 16));
        usec held = column_time(row, 19);
        if (held != NEVER && held > 0)
            print_labelled(story->out, "Held",
                           "for %s from %s, before it existed: its job was not yet admitted",
                           duration_text(held).text, instant_text(story->created - held).text);
        print_labelled(story->out, "Created", "at %s", instant_text(story->created).text);
        print_permit(story);
        if (sqlite3_column_int(row, 12))
            print_labelled(story->out, "Found", "on %s, where no scheduler is seen to put it", story->node);
        else if (scheduled != NEVER)
            print_labelled(story->out, "Bound", "at %s to %s%s, after %s and %d attempt%s",
                           instant_text(scheduled).text, story->node, column_text(row, 18),
                           duration_text(pending).text, attempts, attempts == 1 ? "" : "s");
        else
            print_labelled(story->out, "Never placed", "in %s and %d attempt%s%s",
                           duration_text(pending).text, attempts, attempts == 1 ? "" : "s",
                           same(column_text(row, 11), "pending") ? "; it was still Pending when the run ended"
                                                                 : "");
        if (column_time(row, 6) != NEVER)
            print_labelled(story->out, "Started", "at %s, %s later", instant_text(column_time(row, 6)).text,
                           duration_text(column_time(row, 6) - scheduled).text);
        if (column_time(row, 7) != NEVER)
            print_labelled(story->out, "Ended", "at %s: %s", instant_text(column_time(row, 7)).text,
                           column_text(row, 11));
    }
}

static void print_waits(struct story *story)
{
    const char *label = "Waited";
    sqlite3_stmt *row = ask(story, "SELECT cause, detail, seconds, seen_s FROM causes WHERE run_id = ?1 AND "
                                   "pod_id = ?2 ORDER BY seconds DESC");
    for (; step(story, row); label = "") {
        const char *detail = column_text(row, 1);
        usec seen = column_time(row, 3);
        struct examination examination = { 0 };
        print_labelled(story->out, label, "%-9s %s%s%s", duration_text(column_time(row, 2)).text,
                       column_text(row, 0), *detail ? ": " : "", detail);
        if (seen != NEVER && examine_at(story, seen, detail, &examination) && examination.amounts.len &&
            !examination.passing)
            print_labelled(story->out, "", "%9s at %s: %s", "", instant_text(seen).text,
                           text_string(&examination.amounts));
        if (seen != NEVER)
            story->last_refusal = story->last_refusal == NEVER ? seen : MAX(story->last_refusal, seen);
        examination_release(&examination);
    }
}

/* One line for a query whose rows are names, with how many there are if some are left out. */
static void print_names(const struct story *story, const char *label, const char *sql)
{
    struct text line = { 0 };
    int64_t count = 0;
    for (sqlite3_stmt *row = ask(story, sql); step(story, row); count++)
        if (count < MOST_NAMED)
            text_format(&line, "%s%s", count ? ", " : "", column_text(row, 0));
    if (count > MOST_NAMED)
        text_format(&line, " and %s more", count_text((double)count - MOST_NAMED).text);
    print_labelled(story->out, label, "%s", text_string(&line));
    text_release(&line);
}

static void print_others(const struct story *story)
{
    print_names(
        story, "Overtaken by",
        "SELECT o.name || iif(o.priority > p.priority, ' (higher priority)', '') FROM pods p CROSS JOIN pods "
        "o WHERE p.run_id = ?1 AND p.pod_id = ?2 AND o.run_id = ?1 AND o.created_s > p.created_s AND NOT "
        "o.in_place AND o.scheduled_s < p.created_s + p.pending_s ORDER BY o.scheduled_s");
    print_names(
        story, "Victims",
        "SELECT name || coalesce(' on ' || node, '') FROM evictions WHERE run_id = ?1 AND by_pod_id = ?2");
    print_names(story, "Evicted",
                "SELECT printf('at %.3f s: ', time_s) || cause || coalesce(' by ' || (SELECT namespace || "
                "'/' || name FROM pods WHERE run_id = ?1 AND pod_id = by_pod_id), '') FROM evictions WHERE "
                "run_id = ?1 AND pod_id = ?2");
    print_names(story, "Replaces",
                "SELECT name FROM pods WHERE run_id = ?1 AND pod_id = (SELECT replaces FROM pods WHERE "
                "run_id = ?1 AND pod_id = ?2)");
    print_names(story, "Replaced by",
                "WITH RECURSIVE chain (pod_id, story) AS (SELECT ?2, NULL UNION ALL SELECT p.pod_id, p.name "
                "|| ' (' || p.outcome || coalesce(' on ' || p.node, '') || ')' FROM chain JOIN pods p ON "
                "p.run_id = ?1 AND p.replaces = chain.pod_id AND p.pod_id > chain.pod_id) SELECT story FROM "
                "chain WHERE story IS NOT NULL");
}

static void print_own_refusal(struct story *story, usec time, const char *recorded)
{
    struct examination examination = { 0 };
    if (time != NEVER && examine_at(story, time, "", &examination)) {
        const char *own = text_string(&examination.message);
        if (*own)
            print_labelled(story->out, "Refusal", "at %s, by podsim: %s", instant_text(time).text, own);
        if (recorded && !*own)
            print_labelled(story->out, "DISAGREEMENT",
                           "podsim finds room on %s at that time: the scheduler's cache was stale, or it "
                           "applied something that is not modelled",
                           examination.nodes.at[0].node);
        else if (recorded && !refusals_agree(own, recorded))
            print_labelled(story->out, "DISAGREEMENT",
                           "the two differ; `podsim verify` tells whether a moment's lag explains that");
    }
    examination_release(&examination);
}

static void print_remarks(struct story *story)
{
    bool compared = false;
    /* A name can come back, so a recorded run takes only the remarks from this pod's own lifetime. */
    sqlite3_stmt *row =
        ask(story, "SELECT source, max(time_s), text FROM remarks JOIN pods USING (run_id, namespace, name) "
                   "JOIN runs USING (run_id) WHERE run_id = ?1 AND pod_id = ?2 AND (NOT recorded OR time_s "
                   "BETWEEN created_s - 1 AND coalesce(ended_s, time_s)) GROUP BY source");
    while (step(story, row)) {
        usec time = column_time(row, 1);
        if (same(column_text(row, 0), "kubelet")) {
            print_labelled(story->out, "Kubelet", "before it started%s: %s",
                           story->recorded ? "" : " in the recording", column_text(row, 2));
            continue;
        }
        print_labelled(story->out, "Recorded", "at %s%s: %s", instant_text(time).text,
                       story->recorded ? "" : " of the real history", column_text(row, 2));
        compared = story->recorded;
        if (compared)
            print_own_refusal(story, time, column_text(row, 2));
    }
    if (!compared)
        print_own_refusal(story, story->last_refusal, NULL);
}

static void print_nodes(struct story *story)
{
    usec asked = story->explanation->at;
    bool while_waiting = asked >= story->created && asked < MIN(story->decided, story->wait_end + 1);
    usec time = story->decided != NEVER ? story->decided : story->last_refusal;
    struct examination examination = { 0 };
    fputc('\n', story->out);
    if (while_waiting)
        time = asked;
    else if (asked >= story->decided && asked < story->wait_end)
        print_labelled(story->out, "Not queued", "at %s; it had been given %s, and was waiting to be bound",
                       instant_text(asked).text, story->node);
    else if (asked != NEVER)
        print_labelled(story->out, "Not waiting", "at %s; it waited from %s to %s", instant_text(asked).text,
                       instant_text(story->created).text, instant_text(story->wait_end).text);
    if (time == NEVER && !*story->node)
        time = story->created;
    if (time != NEVER && examine_at(story, time, "", &examination)) {
        print_labelled(story->out, time == story->decided ? "Its binding" : "Nodes",
                       "at %s, %zu of %zu nodes could take it", instant_text(time).text, examination.passing,
                       examination.nodes.len);
        print_examination(story->explanation, &examination, time == story->decided ? story->node : NULL);
    }
    examination_release(&examination);
}

/* What the run's plugins and extenders could not say again. */
static void print_caveats(const struct story *story)
{
    const struct run *run = story->past.run;
    if (run->failed)
        print_labelled(story->out, "Nodes", "are not judged: %s", run->failure.message);
    EACH (note, run->notes)
        print_labelled(story->out, note == run->notes.at ? "Caveat" : "", "%s", note->text);
}

void print_story(const struct explanation *explanation, int64_t pod_id)
{
    struct story story = { .explanation = explanation,
                           .out = explanation->out,
                           .pod = (uint32_t)pod_id,
                           .last_refusal = NEVER,
                           .node = mem_string(""),
                           .runner_up = mem_string("") };
    past_load(&story.past, explanation->database, explanation->run_id, explanation->grants);
    print_life(&story);
    print_waits(&story);
    print_gang_of_pod(explanation->out, explanation->database, explanation->run_id, pod_id);
    print_others(&story);
    if (!explanation->database->failed) {
        print_remarks(&story);
        print_nodes(&story);
        print_caveats(&story);
    }
    past_release(&story.past);
    free(story.node);
    free(story.runner_up);
}
