#include "report/text/summary.h"

#include <math.h>

#include "report/render/format.h"
#include "report/text/batch.h"
#include "report/text/capacity.h"
#include "report/text/summary_internal.h"

/* NaN if the run has no such metric. */
static double metric(const struct stored *run, const char *prefix, const char *name)
{
    double value = NAN;
    sqlite3_stmt *query = database_query(
        run->database, "SELECT value FROM summary WHERE run_id = ?1 AND metric = ?2 || ?3", run->run_id);
    sqlite3_bind_text(query, 2, prefix, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 3, name, -1, SQLITE_STATIC);
    while (database_step(run->database, query))
        value = sqlite3_column_double(query, 0);
    return value;
}

static struct brief count(const struct stored *run, const char *name)
{
    return count_text(metric(run, "", name));
}

void list_counts(const struct stored *run, const char *prefix, struct text *out)
{
    sqlite3_stmt *query =
        database_query(run->database,
                       "SELECT substr(metric, length(?2) + 1), value FROM summary WHERE run_id = ?1 AND "
                       "metric LIKE ?2 || '%' AND value > 0 ORDER BY value DESC",
                       run->run_id);
    sqlite3_bind_text(query, 2, prefix, -1, SQLITE_STATIC);
    for (const char *separator = ""; database_step(run->database, query); separator = ", ")
        text_format(out, "%s%s %s", separator, count_text(sqlite3_column_double(query, 1)).text,
                    column_text(query, 0));
}

void print_spread(const struct stored *run, const char *label, const char *prefix, const char *remark)
{
    static const char *const names[] = { "mean", "p50", "p90", "p99", "max" };
    struct text line = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(names) && !isnan(metric(run, prefix, names[i])); i++)
        text_format(&line, "%s %s   ", names[i], seconds_text(metric(run, prefix, names[i])).text);
    if (line.len)
        print_labelled(run->out, label, "%.*s%s", (int)line.len - (*remark ? 0 : 3), text_string(&line),
                       remark);
    text_release(&line);
}

static void print_pods(const struct stored *run)
{
    struct text line = { 0 };
    text_format(&line, "%s: %s placed, %s never placed", count(run, "pods").text,
                count(run, "pods.placed").text, count(run, "pods.never_placed").text);
    if (metric(run, "", "time.last_binding") >= 0)
        text_format(
            &line, "; last binding %s after the first pod",
            seconds_text(metric(run, "time.", "last_binding") - metric(run, "time.", "first_creation")).text);
    print_labelled(run->out, "Pods", "%s", text_string(&line));
    if (metric(run, "", "pods.found_in_place") > 0)
        print_labelled(run->out, "", "%s found on a node, which --reschedule would place afresh",
                       count(run, "pods.found_in_place").text);
    text_reset(&line);
    list_counts(run, "outcome.", &line);
    print_labelled(run->out, "At the end", "%s", text_string(&line));
    text_release(&line);

    bool some_unplaced = metric(run, "", "pods.never_placed") > 0;
    print_spread(run, "Pending", "pending.", some_unplaced ? "(all pods)" : "");
    if (some_unplaced)
        print_spread(run, "", "pending_of_placed.", "(placed pods)");
    if (metric(run, "", "outcome.pending") > 0)
        print_labelled(run->out, "", "%s still Pending: the run's end cuts %s short",
                       count(run, "outcome.pending").text,
                       metric(run, "", "outcome.pending") > 1 ? "their waits" : "its wait");
    if (metric(run, "", "wait.mean") > metric(run, "", "pending.mean") || !(metric(run, "", "pods") > 0))
        print_spread(run, "", "wait.", "(from submission)");
    if (metric(run, "", "start_delay.max") > 0)
        print_spread(run, "Starting", "start_delay.", "");
    char jobs[160];
    snprintf(jobs, sizeof jobs, "(%s job%s", count(run, "jobs").text,
             metric(run, "", "jobs") == 1 ? "" : "s");
    list_counts(run, "jobs.", &line);
    snprintf(jobs + strlen(jobs), sizeof jobs - strlen(jobs), "%s%.80s)", line.len ? ": " : "",
             text_string(&line));
    print_spread(run, "Job wait", "job_wait.", jobs);
    text_release(&line);
}

static void print_gpus(const struct stored *run)
{
    double fragmented = metric(run, "gpu_", "fragmentation_percent");
    if (!isnan(fragmented))
        print_labelled(run->out, "GPUs", "at the end %.2f%% allocated, and %.2f%% free but fragmented",
                       metric(run, "gpu_", "allocation_percent"), fragmented);
}

static void print_usage(const struct stored *run)
{
    struct text line = { 0 };
    sqlite3_stmt *query = database_query(run->database,
                                         "SELECT substr(metric, 13), value FROM summary WHERE run_id = ?1 "
                                         "AND metric LIKE 'utilisation.%' AND metric <> 'utilisation.pods'",
                                         run->run_id);
    while (database_step(run->database, query))
        text_format(&line, "%s%s %.1f%%", line.len ? ", " : "", column_text(query, 0),
                    sqlite3_column_double(query, 1));
    print_labelled(run->out, "Utilisation", "%s", text_string(&line));
    print_gpus(run);
    text_reset(&line);
    list_counts(run, "evictions.", &line);
    print_labelled(run->out, "Evictions", "%s", line.len ? text_string(&line) : "none");
    print_disruptions(run);
    text_release(&line);
    if (metric(run, "scheduler.", "conflicts") > 0)
        print_labelled(run->out, "Conflicts", "%s bindings found their room taken, and those pods failed",
                       count(run, "scheduler.conflicts").text);
    if (metric(run, "scheduler.", "zero_score_cycles") > 0)
        print_labelled(run->out, "Zero scores", "every node scored 0 in %s cycles",
                       count(run, "scheduler.zero_score_cycles").text);
}

bool print_stored_notes(FILE *out, struct database *database, int64_t run_id, int64_t known_run)
{
    enum note_kind last = NOTE_KINDS;
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT kind = 'guess', count, text, example FROM notes WHERE run_id = ?1 AND kind <> "
                       "'skipped' AND text NOT IN (SELECT text FROM notes WHERE run_id = ?2)",
                       run_id);
    sqlite3_bind_int64(query, 2, known_run);
    while (database_step(database, query)) {
        struct note note = { sqlite3_column_int(query, 0) ? NOTE_GUESS : NOTE_WARNING,
                             (char *)column_text(query, 2), (char *)column_text(query, 3),
                             sqlite3_column_int64(query, 1) };
        print_note(out, &note, note.kind != last);
        last = note.kind;
    }
    return last == NOTE_GUESS;
}

void print_timing_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t known_run)
{
    const char *label = "Costs";
    sqlite3_stmt *query = database_query(
        database,
        "SELECT origin, group_concat(key || '=' || value, ' ') FROM settings JOIN runs USING (run_id) "
        "WHERE run_id = ?1 AND (NOT recorded OR origin = 'trace') AND (key, value) NOT IN (SELECT key, value "
        "FROM "
        "settings JOIN runs USING (run_id) WHERE run_id = ?2 AND (NOT recorded OR origin = 'trace')) "
        "GROUP BY origin ORDER BY origin = 'default', origin",
        run_id);
    sqlite3_bind_int64(query, 2, known_run);
    for (; database_step(database, query); label = "")
        print_labelled(out, label, "%s %s: %s", same(column_text(query, 0), "default") ? "by" : "from",
                       column_text(query, 0), column_text(query, 1));
}

void print_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t known_run)
{
    print_timing_assumptions(out, database, run_id, known_run);
    if (!print_stored_notes(out, database, run_id, known_run) && !known_run)
        print_labelled(out, "Guesses", "none");
}

void print_summary(FILE *out, struct database *database, int64_t run_id)
{
    struct stored run = { out, database, run_id };
    sqlite3_stmt *query = database_query(
        database, "SELECT name, policy, seed, recorded, end_s FROM runs WHERE run_id = ?1", run_id);
    while (database_step(database, query)) {
        bool named = !same(column_text(query, 0), column_text(query, 1));
        bool recorded = sqlite3_column_int(query, 3);
        print_labelled(out, "Run", "%s%spolicy %s, %s%s; %s node%s, %s", named ? column_text(query, 0) : "",
                       named ? ": " : "", column_text(query, 1),
                       recorded ? "history as it happened" : "seed ", recorded ? "" : column_text(query, 2),
                       count(&run, "nodes").text, metric(&run, "", "nodes") == 1 ? "" : "s",
                       duration_text(column_time(query, 4)).text);
    }
    print_what_ifs(out, database, run_id);
    print_pods(&run);
    print_usage(&run);
    print_batch_summary(out, database, run_id);
    print_pools(out, database, run_id);
    fputc('\n', out);
    print_curves(out, database, run_id);
    fputc('\n', out);
    print_histogram(out, database, run_id);
    print_causes(out, database, run_id);
    fputc('\n', out);
    print_assumptions(out, database, run_id, 0);
}
