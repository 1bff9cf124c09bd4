/* verdict_text.c - one policy's verdict, as sentences that make sense on their own */
#include "analysis/compare/comparison.h"
#include <stdio.h>

enum { MOST_NAMED = 3, RANKS = 3 };

static struct brief change_of(const struct metric_verdict *metric_verdict)
{
    const struct paired *paired = &metric_verdict->difference->paired;
    return change_text(paired->difference, paired->baseline, metric_verdict->info.unit);
}

/* Work done and money come first, then the other headline metrics. */
static int rank_of(const struct metric_verdict *metric_verdict)
{
    if (!(metric_verdict->info.traits & METRIC_HEADLINE))
        return 2;
    bool leads =
        metric_verdict->info.traits & METRIC_OF_WORK_DONE || starts_with(metric_verdict->info.metric, "cost");
    return leads ? 0 : 1;
}

static size_t count_verdicts(const struct contender *contender, enum verdict verdict)
{
    size_t count = 0;
    EACH (metric_verdict, contender->metric_verdicts)
        count += metric_verdict->verdict == verdict;
    return count;
}

/* "makespan (-4.1%), mean wait (-94%), p99 wait (-88%) and 5 more metrics" */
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
        text_format(out, " and %zu more metric%s", count - named, count - named > 1 ? "s" : "");
}

/* "mean wait, p99 wait and 2 more metrics": the metrics that have a better end, and that noise leaves open.
 */
static size_t list_unclear(const struct contender *contender, struct text *out)
{
    size_t count = 0;
    for (int headline = 1; headline >= 0; headline--)
        EACH (metric_verdict, contender->metric_verdicts)
            if (metric_verdict->verdict == VERDICT_UNCLEAR &&
                metric_verdict->info.direction != NEITHER_IS_BETTER &&
                !(metric_verdict->info.traits & METRIC_HEADLINE) == !headline && count++ < MOST_NAMED)
                text_format(out, "%s%s", count > 1 ? ", " : "", metric_verdict->label);
    if (count > MOST_NAMED)
        text_format(out, " and %zu more metric%s", count - MOST_NAMED, count - MOST_NAMED > 1 ? "s" : "");
    return count;
}

static bool had_nothing_to_place(const struct contender *contender)
{
    struct paired pods = contender_means(contender, "pods");
    struct paired found = contender_means(contender, "pods.found_in_place");
    return found.value > 0 && found.value == pods.value && found.baseline == pods.baseline;
}

/* Empty if the runs are identical in every metric. */
static struct brief least_change_text(const struct contender *contender)
{
    struct brief text = { "" };
    EACH (metric_verdict, contender->metric_verdicts)
        if (paired_differs(&metric_verdict->difference->paired))
            snprintf(text.text, sizeof text.text, " (changes count from %.3g%%)",
                     100 * contender->criterion.least_change);
    return text;
}

/* "No difference" would suggest that the change is safe, when it has not been tried at all. */
static void describe_draw(const struct contender *baseline, const struct contender *contender,
                          struct text *out)
{
    if (had_nothing_to_place(contender))
        text_format(
            out,
            "podsim cannot tell whether %s places pods better than %s: every pod was already on a node, so "
            "neither had a pod to place.",
            contender->name, baseline->name);
    else if (count_verdicts(contender, VERDICT_WITHHELD) || contender_has_any(contender, "omissions") ||
             contender_has_any(contender, "nodes.unpriced"))
        text_format(out, "podsim cannot tell whether %s is better or worse than %s.", contender->name,
                    baseline->name);
    else if (count_verdicts(contender, VERDICT_SAME) < contender->metric_verdicts.len)
        text_format(out, "%s is not measurably better or worse than %s.", contender->name, baseline->name);
    else
        text_format(out, "%s shows no measurable difference from %s%s.", contender->name, baseline->name,
                    least_change_text(contender).text);
}

static void describe_gains_and_losses(const struct contender *baseline, const struct contender *contender,
                                      struct text *out)
{
    size_t better = count_verdicts(contender, VERDICT_BETTER);
    text_format(out, "%s is %s than %s on ", contender->name, better ? "better" : "worse", baseline->name);
    list_verdicts(contender, better ? VERDICT_BETTER : VERDICT_WORSE, out);
    if (better && count_verdicts(contender, VERDICT_WORSE)) {
        text_format(out, ". It is worse on ");
        list_verdicts(contender, VERDICT_WORSE, out);
    } else if (count_verdicts(contender, VERDICT_WITHHELD) == 0) {
        text_format(out, ". Nothing is measurably %s", better ? "worse" : "better");
    }
    text_format(out, ".");
    if (had_nothing_to_place(contender))
        text_format(out, " Every pod was already on a node, so placement was not tested.");
}

static void describe_withheld_reason(const char *name, const struct withheld_reason *withheld_reason,
                                     bool of_baseline, struct text *out)
{
    if (withheld_reason->undone) {
        const struct paired *paired = &withheld_reason->undone->paired;
        struct metric_info info = metric_info_of(withheld_reason->undone->metric);
        text_format(
            out, " %s leaves more work undone (%s: %s, against %s), so its gains elsewhere do not count.",
            name, info.label, amount_text(of_baseline ? paired->baseline : paired->value, info.unit).text,
            amount_text(of_baseline ? paired->value : paired->baseline, info.unit).text);
    } else if (withheld_reason->cut_short) {
        text_format(out, " The run of %s ends sooner, with work still waiting, so its gains do not count.",
                    name);
    }
}

/* A baseline that does less work is not called better for its lower risk.  Whoever adopts the other policy
 * still takes on that risk, so it is named. */
static void describe_unjudged_risks(const struct contender *contender, struct text *out)
{
    size_t named = 0;
    EACH (metric_verdict, contender->metric_verdicts) {
        if (metric_verdict->verdict != VERDICT_WITHHELD ||
            !(metric_info_of(metric_verdict->difference->metric).traits & METRIC_OF_RISK) ||
            contender->other_length || metric_verdict->difference->paired.difference <= 0)
            continue;
        if (named++ == 0)
            text_format(out, " Even so, %s carries more risk:", contender->name);
        text_format(out, "%s %s (%s)", named > 1 ? ";" : "", metric_verdict->label,
                    change_of(metric_verdict).text);
    }
    text_format(out, "%s", named ? "." : "");
}

/* A failure that both policies share is no difference, but the verdict must not read as if all were well.
 * Under --inflate, pods are meant to be left over. */
static void describe_failures(const struct contender *baseline, const struct contender *contender,
                              struct text *out)
{
    struct paired unserved = contender_means(contender, "pods.unserved");
    struct paired loops = contender_means(contender, "disruption.loops");
    const struct difference *metric = contender_difference(contender, "pods.unserved");
    bool already_said =
        contender->withheld_reason.undone == metric || contender->baseline_withheld_reason.undone == metric;
    if (unserved.baseline > 0 && unserved.value > 0 && !already_said && !contender_is_inflated(contender))
        text_format(out, " Both leave pods unplaced or lost: %s under %s, and %s under %s.",
                    amount_text(unserved.baseline, "").text, baseline->name,
                    amount_text(unserved.value, "").text, contender->name);
    if (loops.baseline > 0 || loops.value > 0)
        text_format(out, " Pods are evicted in a loop under %s.",
                    loops.value == 0      ? baseline->name
                    : loops.baseline == 0 ? contender->name
                                          : "both");
}

static void describe_limits(const struct contender *contender, bool has_winner, struct text *out)
{
    struct text unclear = { 0 };
    if (list_unclear(contender, &unclear))
        text_format(out, " At %zu seeds, the runs are too noisy to tell on %s.", contender->pairs,
                    text_string(&unclear));
    text_release(&unclear);
    if (contender_has_any(contender, "omissions"))
        text_format(out, " No gain is certain, because " OMISSIONS_REASON ".");
    if (contender_has_any(contender, "nodes.unpriced"))
        text_format(out, "  Cost cannot be told, because some nodes have no price.");
    if (contender->nodes_recorded)
        text_format(out,
                    " Cost and evictions are not judged, because the nodes follow a recorded autoscaler.");
    if (contender->other_length && count_verdicts(contender, VERDICT_WITHHELD))
        text_format(out, " Totals over time are not judged, because the runs differ in length.");
    if (has_winner && contender->other_inputs)
        text_format(out, " The runs are of different traces, which may explain the differences.");
    else if (has_winner && contender->pairs == 1)
        text_format(out, " This rests on one run of each, so chance may explain it.");
}

void describe_verdict(const struct contender *baseline, const struct contender *contender, struct text *out)
{
    bool has_winner = count_verdicts(contender, VERDICT_BETTER) || count_verdicts(contender, VERDICT_WORSE);
    (has_winner ? describe_gains_and_losses : describe_draw)(baseline, contender, out);
    describe_withheld_reason(contender->name, &contender->withheld_reason, false, out);
    describe_withheld_reason(baseline->name, &contender->baseline_withheld_reason, true, out);
    describe_unjudged_risks(contender, out);
    describe_failures(baseline, contender, out);
    describe_limits(contender, has_winner, out);
}
