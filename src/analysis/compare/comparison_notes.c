/* comparison_notes.c - what a reader must know to weigh a comparison's verdicts */
#include <math.h>

#include "analysis/compare/comparison.h"
#include "results/db/rows.h"

struct note_writer {
    const struct comparison *comparison;
    struct database *database;
    struct text text;
};

/* Store the text, if there is any, and empty it.  `code` goes in the column `label`, where reports and users'
 * queries look for it, so it must never be reworded: report/render/comparison_notes.c has the headings. */
static void note(struct note_writer *writer, const char *code)
{
    struct rows rows = rows_open(writer->database, "comparison_notes", writer->comparison->id);
    if (writer->text.len)
        rows_add(&rows, text_cell(code), text_cell(text_string(&writer->text)));
    rows_close(&rows);
    text_reset(&writer->text);
}

/* The mean over a contender's runs; NaN if they lack the metric. */
static double mean_of(const struct note_writer *writer, const struct contender *contender, const char *metric)
{
    double mean = NAN;
    sqlite3_stmt *query =
        database_query(writer->database,
                       "SELECT avg(value) FROM contender_runs JOIN summary USING (run_id) WHERE "
                       "comparison_id = ?1 AND position = ?2 AND metric = ?3 GROUP BY metric",
                       writer->comparison->id);
    sqlite3_bind_int64(query, 2, contender - writer->comparison->contenders.at);
    sqlite3_bind_text(query, 3, metric, -1, SQLITE_STATIC);
    while (database_step(writer->database, query))
        mean = sqlite3_column_double(query, 0);
    return mean;
}

static bool is_recorded(const struct note_writer *writer, const struct contender *contender)
{
    return database_number(writer->database, "SELECT recorded FROM runs WHERE run_id = ?1",
                           contender->runs.at[0]);
}

static void note_interval(struct note_writer *writer)
{
    size_t pairs = 0;
    bool replays = false;
    EACH (contender, writer->comparison->contenders) {
        pairs = MAX(pairs, contender->pairs);
        replays |= !is_recorded(writer, contender);
    }
    if (pairs > 1)
        text_format(&writer->text,
                    "The 95%% intervals (%zu seeds) cover random tie-breaking, but not errors in the model.",
                    pairs);
    else if (replays)
        text_format(&writer->text, "With one seed there are no intervals, and random tie-breaking may "
                                   "explain any difference. Compare runs of several seeds to find out.");
    else
        text_format(&writer->text, "Each recording happened once, so there are no intervals. Chance or a "
                                   "change in demand may explain any difference.");
    note(writer, "Interval");
}

static void note_history(struct note_writer *writer)
{
    double history = writer->comparison->history;
    struct text replays = { 0 };
    EACH (contender, writer->comparison->contenders) {
        double mean =
            isnan(contender->replayed) ? mean_of(writer, contender, "wait.mean") : contender->replayed;
        if (isnan(mean))
            mean = mean_of(writer, contender, "pending.mean"); /* in runs from before that metric */
        if (!isnan(history) && !isnan(mean) && !is_recorded(writer, contender))
            text_format(&replays, "%s%s %s (%s)", replays.len ? ", " : "", contender->name,
                        seconds_text(mean).text, change_text(mean - history, history, "s").text);
    }
    if (replays.len)
        text_format(
            &writer->text,
            "The mean wait was %s in the recording. The replays give %s. For the cluster's own policy, "
            "that is the model's error.",
            seconds_text(history).text, text_string(&replays));
    text_release(&replays);
    note(writer, "History");
}

/* The metric pods.placed includes the pods that were already on nodes, which no policy placed. */
static void note_share_placed(struct note_writer *writer)
{
    struct text shares = { 0 };
    double most_found = 0;
    double most_needed = 0;
    bool replays = false;
    EACH (contender, writer->comparison->contenders) {
        double found = mean_of(writer, contender, "pods.found_in_place");
        double needed = mean_of(writer, contender, "pods") - found;
        most_found = fmax(most_found, found);
        most_needed = fmax(most_needed, needed);
        replays |= !is_recorded(writer, contender);
        text_format(&shares, "%s%s placed %s of %s", shares.len ? "; " : "", contender->name,
                    amount_text(mean_of(writer, contender, "pods.placed") - found, "").text,
                    amount_text(needed, "").text);
    }
    if (most_found > 0)
        text_format(&writer->text, "%s %s%s.", count_text(most_found).text,
                    most_found == 1 ? "pod was already on a node" : "pods were already on nodes",
                    replays ? "; add --reschedule to have the policies place such pods" : "");
    if (most_needed > 0)
        text_format(&writer->text, "%sOf the pods that needed a node, %s.", most_found > 0 ? " " : "",
                    text_string(&shares));
    if (most_found == 0 && most_needed == 0)
        text_format(&writer->text, "No pod was created in any run.");
    text_release(&shares);
    note(writer, "Placed");
}

static void note_rankings(struct note_writer *writer)
{
    static const char *const metrics[] = {
        "gpu_allocation_percent", "pods.unserved", "outcome.succeeded", "cost", "cost.per_month", "wait.mean",
        "pending.mean",           "job_wait.mean", "makespan"
    };
    bool ranked = false;
    for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
        describe_ranking(writer->comparison, writer->database, metrics[i], &writer->text);
        ranked |= writer->text.len > 0;
        note(writer, "Ranking");
    }
    if (ranked)
        text_format(&writer->text, "Best first. Policies that are joined by = could not be told apart.");
    note(writer, "Ranking");
}

/* Packing seems to save nothing if no autoscaler removes the emptied nodes, so say how to see the saving. */
static void note_saving(struct note_writer *writer)
{
    EACH (contender, writer->comparison->contenders) {
        const struct difference *occupied = contender_difference(contender, "nodes.occupied");
        const struct difference *hours = contender_difference(contender, "node_hours");
        if (writer->text.len || !occupied || !hours || hours->paired.difference != 0 ||
            paired_lean(&occupied->paired, contender->criterion) >= 0 ||
            occupied->paired.difference > -0.1 * occupied->paired.baseline ||
            is_recorded(writer, contender) || !isnan(mean_of(writer, contender, "autoscaler.removed")))
            continue;
        text_format(
            &writer->text,
            "%s occupies fewer nodes (%s, against %s), but empty nodes cost money too. To see what it would "
            "save, add autoscale to each policy, as in -p %s,autoscale, and give --until and --prices.",
            contender->name, amount_text(occupied->paired.value, "").text,
            amount_text(occupied->paired.baseline, "").text, contender->name);
    }
    note(writer, "Saving");
}

static void note_limits(struct note_writer *writer, const struct contender *contender)
{
    const char *baseline = writer->comparison->contenders.at[0].name;
    if (contender->other_inputs)
        text_format(&writer->text, "%s and %s come from different traces, so their workloads may differ too.",
                    baseline, contender->name);
    note(writer, "Inputs");
    if (contender->other_length)
        text_format(&writer->text,
                    "The runs of %s and %s differ in length, so totals over time cannot be compared. Replay "
                    "both with the same --until, or let compare run them.",
                    baseline, contender->name);
    note(writer, "Withheld");
}

void store_comparison_notes(const struct comparison *comparison, struct database *database)
{
    struct note_writer writer = { comparison, database, { 0 } };
    bool nodes_recorded = false;
    note_rankings(&writer);
    note_saving(&writer);
    note_interval(&writer);
    note_history(&writer);
    note_share_placed(&writer);
    EACH (contender, comparison->contenders) {
        note_limits(&writer, contender);
        nodes_recorded |= contender->nodes_recorded;
    }
    if (nodes_recorded)
        text_format(&writer.text,
                    "An autoscaler added or removed nodes in the recording, and every replay repeats those "
                    "changes. To judge cost and evictions, add autoscale or your node pools to each policy.");
    note(&writer, "Withheld");
    text_release(&writer.text);
}
