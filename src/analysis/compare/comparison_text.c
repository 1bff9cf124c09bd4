/* comparison_text.c - a comparison's verdicts as sentences, and what a reader must know to weigh them */
#include <math.h>

#include "analysis/compare/comparison.h"
#include "results/db/rows.h"

enum { MOST_NAMED = 3, RANKS = 4 };

static struct brief change_of(const struct metric_verdict *metric_verdict)
{
    const struct paired *paired = &metric_verdict->difference->paired;
    return change_text(paired->difference, paired->baseline, metric_verdict->info.unit);
}

/* Work done and money come first, then the other headlines; changes of under 1% or 10 ms come last. */
static int rank_of(const struct metric_verdict *metric_verdict)
{
    const struct paired *paired = &metric_verdict->difference->paired;
    if (fabs(paired->difference) < 0.01 * fabs(paired->baseline) ||
        (same(metric_verdict->info.unit, "s") && fabs(paired->difference) < 0.01))
        return 3;
    if (!(metric_verdict->info.traits & METRIC_HEADLINE))
        return 2;
    return metric_verdict->info.traits & METRIC_OF_WORK_DONE || same(metric_verdict->info.metric, "cost") ? 0
                                                                                                          : 1;
}

static size_t count_verdicts(const struct contender *contender, enum verdict verdict)
{
    size_t count = 0;
    EACH (metric_verdict, contender->metric_verdicts)
        count += metric_verdict->verdict == verdict;
    return count;
}

/* "makespan (-4.1%), mean wait (-94%), p99 wait (-88%) and 5 more" */
static void list_verdicts(const struct contender *contender, enum verdict verdict, struct text *out)
{
    size_t count = count_verdicts(contender, verdict);
    size_t named = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        EACH (metric_verdict, contender->metric_verdicts) {
            if (metric_verdict->verdict != verdict || rank_of(metric_verdict) != rank || named == MOST_NAMED)
                continue;
            const char *separator = named + 1 == count ? " and " : ", ";
            text_format(out, "%s%s (%s)", named++ ? separator : "", metric_verdict->label,
                        change_of(metric_verdict).text);
        }
    }
    if (count > named)
        text_format(out, " and %zu more", count - named);
}

static void describe_withheld_reason(const char *name, const struct withheld_reason *withheld_reason,
                                     bool of_baseline, struct text *out)
{
    if (withheld_reason->undone) {
        const struct paired *paired = &withheld_reason->undone->paired;
        struct metric_info info = metric_info_of(withheld_reason->undone->metric);
        text_format(out, " %s leaves more work undone (%s: %s, against %s), so it wins on nothing else.",
                    name, info.label,
                    amount_text(of_baseline ? paired->baseline : paired->value, info.unit).text,
                    amount_text(of_baseline ? paired->value : paired->baseline, info.unit).text);
    } else if (withheld_reason->cut_short) {
        text_format(out, " %s ends sooner, with work still waiting, so it wins on nothing.", name);
    }
}

static bool measures_risk(const char *metric)
{
    return starts_with(metric, "limits.") || starts_with(metric, "replicas_lost.") ||
           starts_with(metric, "services_lost.");
}

/* A baseline that does less work is not called better for its lower risk.  Whoever adopts the other policy
 * still takes on that risk, so it is named. */
static void describe_unjudged_risks(const struct contender *contender, struct text *out)
{
    size_t named = 0;
    EACH (metric_verdict, contender->metric_verdicts) {
        if (metric_verdict->verdict != VERDICT_WITHHELD ||
            !measures_risk(metric_verdict->difference->metric) || contender->other_length ||
            metric_verdict->difference->paired.difference <= 0)
            continue;
        if (named++ == 0)
            text_format(out, " Even so, %s carries more risk:", contender->name);
        text_format(out, "%s %s (%s)", named > 1 ? ";" : "", metric_verdict->label,
                    change_of(metric_verdict).text);
    }
    text_format(out, "%s", named ? "." : "");
}

static void describe_outcome(const struct contender *baseline, const struct contender *contender,
                             struct text *out)
{
    size_t better = count_verdicts(contender, VERDICT_BETTER);
    size_t worse = count_verdicts(contender, VERDICT_WORSE);
    if (better + worse == 0) {
        bool differs = count_verdicts(contender, VERDICT_SAME) < contender->metric_verdicts.len;
        text_format(out,
                    differs ? "%s is neither better nor worse than %s on anything that can be judged."
                            : "%s shows no measurable difference from %s.",
                    contender->name, baseline->name);
        return;
    }
    text_format(out, "%s is %s than %s on ", contender->name, better ? "better" : "worse", baseline->name);
    list_verdicts(contender, better ? VERDICT_BETTER : VERDICT_WORSE, out);
    if (better && worse) {
        text_format(out, "; and worse on ");
        list_verdicts(contender, VERDICT_WORSE, out);
    } else if (count_verdicts(contender, VERDICT_WITHHELD) == 0) {
        text_format(out, "; and %s on nothing", better ? "worse" : "better");
    }
    text_format(out, ".");
}

void describe_verdict(const struct contender *baseline, const struct contender *contender, struct text *out)
{
    describe_outcome(baseline, contender, out);
    describe_withheld_reason(contender->name, &contender->withheld_reason, false, out);
    describe_withheld_reason(baseline->name, &contender->baseline_withheld_reason, true, out);
    describe_unjudged_risks(contender, out);
}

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

/* Over a contender's runs; NaN if they lack it. */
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
        text_format(
            &writer->text,
            "Intervals are 95%%, from %zu paired seeds. They cover the noise of breaking ties, not the "
            "model's error.",
            pairs);
    else if (replays)
        text_format(&writer->text, "There is none: with one seed, the noise of breaking ties may explain any "
                                   "difference. Compare several seeds to know.");
    else
        text_format(&writer->text, "There is none: each recording happened once, and chance or a change in "
                                   "demand may explain any difference.");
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
            "The mean wait was %s in the recording, and replays as: %s. For the policy that the cluster "
            "ran, that is the model's error.",
            seconds_text(history).text, text_string(&replays));
    text_release(&replays);
    note(writer, "History");
}

static void note_share_placed(struct note_writer *writer)
{
    double most_found = 0;
    EACH (contender, writer->comparison->contenders) {
        double found = mean_of(writer, contender, "pods.found_in_place");
        double pods = mean_of(writer, contender, "pods");
        most_found = fmax(most_found, found);
        text_format(&writer->text, "%s%s%s %s of %s pods", writer->text.len ? ", " : "", contender->name,
                    writer->text.len ? "" : " placed",
                    amount_text(100 * (mean_of(writer, contender, "pods.placed") - found) / pods, "%").text,
                    count_text(pods).text);
    }
    if (most_found > 0)
        text_format(&writer->text, "; %s %s found in place, where only --reschedule gives a policy a say.",
                    count_text(most_found).text, most_found == 1 ? "was" : "were");
    else
        text_format(&writer->text, "; none was found in place.");
    note(writer, "Placed");
}

static void note_rankings(struct note_writer *writer)
{
    static const char *const metrics[] = {
        "gpu_allocation_percent", "pods.unserved", "outcome.succeeded", "cost", "wait.mean",
        "pending.mean",           "job_wait.mean", "makespan"
    };
    bool ranked = false;
    for (size_t i = 0; i < ARRAY_LEN(metrics); i++) {
        describe_ranking(writer->comparison, metrics[i], &writer->text);
        ranked |= writer->text.len > 0;
        note(writer, "Ranking");
    }
    if (ranked)
        text_format(&writer->text,
                    "Best first, by the means. Only the differences from %s are tested for noise; to test "
                    "two others, name one of them first.",
                    writer->comparison->contenders.at[0].name);
    note(writer, "Ranking");
}

/* Packing looks as if it saved nothing, where nothing takes the emptied nodes away. */
static void note_saving(struct note_writer *writer)
{
    EACH (contender, writer->comparison->contenders) {
        const struct difference *occupied = contender_difference(contender, "nodes.occupied");
        const struct difference *hours = contender_difference(contender, "node_hours");
        if (writer->text.len || !occupied || !hours || hours->paired.difference != 0 ||
            paired_sign(&occupied->paired) >= 0 ||
            occupied->paired.difference > -0.1 * occupied->paired.baseline ||
            is_recorded(writer, contender) || !isnan(mean_of(writer, contender, "autoscaler.removed")))
            continue;
        text_format(
            &writer->text,
            "%s occupies fewer nodes (%s, against %s), but empty nodes are paid for too. To see what it "
            "would "
            "save, join autoscale to each policy, as in -p %s,autoscale, and give --until and --prices.",
            contender->name, amount_text(occupied->paired.value, "").text,
            amount_text(occupied->paired.baseline, "").text, contender->name);
    }
    note(writer, "Saving");
}

static void note_limits(struct note_writer *writer, const struct contender *contender)
{
    const char *baseline = writer->comparison->contenders.at[0].name;
    if (contender->other_inputs)
        text_format(&writer->text, "%s and %s are of different traces, so their demand may differ too.",
                    baseline, contender->name);
    note(writer, "Inputs");
    if (contender->other_length)
        text_format(
            &writer->text,
            "%s and %s did not last equally long, so there is no verdict on what is summed over time. "
            "Replay both with one --until, or let compare run them.",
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
                    "An autoscaler added or removed nodes in the recording, and a replay follows it "
                    "whatever the policy, so there is no verdict on cost or evictions. Give the "
                    "policies node pools to have them decide afresh.");
    note(&writer, "Withheld");
    text_release(&writer.text);
}
