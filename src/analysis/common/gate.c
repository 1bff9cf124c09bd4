#include "analysis/common/gate.h"

#include <math.h>
#include <stdio.h>

#include "results/metrics/metric_info.h"

static struct paired value_of(const struct gate_source *source, const char *metric)
{
    struct paired paired = { 0 };
    source->find(source->context, metric, &paired);
    return paired;
}

enum answer gate_answer_on(const struct rule *rule, const struct paired *paired)
{
    double margin = paired_margin(paired, criterion_of_one(paired->pairs));
    int holding = 0;
    for (int side = -1; side <= 1; side++)
        holding += rule_holds_against(rule, paired->baseline, paired->difference + side * margin);
    bool holds_throughout = holding == 3;
    return answer_of(!holds_throughout, holding != 0);
}

/* A snapshot's runs last only until the cluster has settled, so a change in cost is judged on where they end.
 */
static struct rule as_judged(const struct rule *rule, const struct gate_source *source)
{
    struct rule judged = rule_with_admission(rule);
    struct paired unused;
    if (rule->limit_of == LIMIT_OF_PERCENT && is_one_of(rule->metric, "cost node_hours") &&
        value_of(source, "snapshot").value > 0)
        snprintf(judged.metric, sizeof judged.metric, "%s",
                 same(rule->metric, "cost") ? "cost.per_month" : "nodes.at_end");
    return source->find(source->context, judged.metric, &unused) ? judged : *rule;
}

/* A run in which no pod was placed lacks whole families of waits.  That is not the user's mistake. */
static bool lacks_whole_family(const struct rule *rule, const struct gate_source *source)
{
    char mean[sizeof rule->metric + sizeof ".mean"];
    struct paired unused;
    snprintf(mean, sizeof mean, "%.*s.mean", (int)strcspn(rule->metric, "."), rule->metric);
    return !source->find(source->context, mean, &unused);
}

static void conclude(struct gate_result *out, enum answer answer, double count, const char *one,
                     const char *many)
{
    out->answer = answer;
    out->has_value = false;
    snprintf(out->reason, sizeof out->reason, "%s %s", count_text(ceil(count)).text,
             ceil(count) == 1 ? one : many);
}

/* A job that is held has no pods yet, so it would escape a limit on Pending pods. */
static void count_held_pods(const struct rule *rule, const struct gate_source *source,
                            struct gate_result *out)
{
    struct paired waiting = value_of(source, "pods.still_waiting");
    if (rule->if_above && is_one_of(rule->metric, "pods.unserved pods.never_placed outcome.pending") &&
        waiting.value > out->value.value && out->answer != ANSWER_NO) {
        out->answer = answer_to_both(out->answer, gate_answer_on(rule, &waiting));
        out->value = waiting;
    }
}

static void judge_open_waits(const struct rule *rule, const struct gate_source *source,
                             struct gate_result *out)
{
    struct paired for_good = value_of(source, "pods.waiting_for_good");
    double waiting = value_of(source, "pods.still_waiting").value;
    if (for_good.value > 0 && (rule->limit_of == LIMIT_OF_VALUE || for_good.difference > 0))
        conclude(out, ANSWER_NO, for_good.value,
                 "pod can never be placed or admitted, so its wait is endless",
                 "pods can never be placed or admitted, so their waits are endless");
    else if (out->answer != ANSWER_NO && for_good.value > 0)
        conclude(out, ANSWER_CANNOT_TELL, for_good.value, "pod waits for ever under both policies",
                 "pods wait for ever under both policies");
    else if (out->answer != ANSWER_NO && waiting > 0)
        conclude(out, ANSWER_CANNOT_TELL, waiting, "pod was still waiting when the run ended",
                 "pods were still waiting when the run ended");
}

/* The time of an upgrade or a drain that is blocked counts only up to the end of the run. */
static void judge_blocked_drain(const struct rule *rule, const struct gate_source *source,
                                struct gate_result *out)
{
    bool is_upgrade = starts_with(rule->metric, "upgrade.");
    struct paired blocked = value_of(source, is_upgrade ? "upgrade.blocked" : "drain.blocked");
    if (blocked.value > 0 && (rule->limit_of == LIMIT_OF_VALUE || blocked.difference > 0))
        conclude(out, ANSWER_NO,
                 value_of(source, is_upgrade ? "upgrade.nodes_left" : "drain.nodes_left").value,
                 "node is left for good, so the time is endless",
                 "nodes are left for good, so the time is endless");
}

/* The cost of the priced nodes is a lower bound, so it can break an upper limit but show nothing else. */
static void judge_missing_prices(const struct rule *rule, const struct gate_source *source,
                                 struct gate_result *out)
{
    struct paired unpriced = value_of(source, "nodes.unpriced");
    bool is_over_anyway = out->answer == ANSWER_NO && rule->limit_of == LIMIT_OF_VALUE && !rule->if_below;
    if (unpriced.value + unpriced.baseline > 0 && !is_over_anyway)
        conclude(out, ANSWER_CANNOT_TELL, fmax(unpriced.value, unpriced.baseline),
                 "node has no price; add it to the prices", "nodes have no price; add them to the prices");
}

bool gate_judge(const struct rule *rule, const struct gate_source *source, struct gate_result *out)
{
    struct rule judged = as_judged(rule, source);
    *out = (struct gate_result){ .answer = ANSWER_YES };
    bool found = out->has_value = source->find(source->context, judged.metric, &out->value);
    if (found) {
        out->answer = gate_answer_on(rule, &out->value);
        count_held_pods(rule, source, out);
    }
    if (out->answer == ANSWER_CANNOT_TELL)
        snprintf(out->reason, sizeof out->reason,
                 "noise could put it on either side of the limit; give more --seeds");
    if (rule_is_on_waits(rule) && rule->if_above && (found || lacks_whole_family(rule, source)))
        judge_open_waits(rule, source, out);
    if (is_one_of(rule->metric, "upgrade.seconds drain.seconds") && rule->if_above)
        judge_blocked_drain(rule, source, out);
    if (is_one_of(rule->metric, "cost cost.per_hour_at_end cost.per_month"))
        judge_missing_prices(rule, source, out);
    if (!found && out->answer == ANSWER_YES)
        return false;
    struct paired omissions = value_of(source, "omissions");
    const char *doubt = omissions.value + omissions.baseline > 0 ? OMISSIONS_REASON : source->withheld;
    if (out->answer == ANSWER_YES && doubt) {
        *out = (struct gate_result){ .answer = ANSWER_CANNOT_TELL };
        snprintf(out->reason, sizeof out->reason, "%s", doubt);
    }
    return true;
}

void gate_doubt_totals(const struct rule *rule, struct gate_result *result)
{
    if (result->answer == ANSWER_YES && rule->limit_of != LIMIT_OF_PERCENT &&
        is_one_of(rule->metric, "cost node_hours"))
        *result = (struct gate_result){ .answer = ANSWER_CANNOT_TELL,
                                        .reason = "a snapshot's run ends as soon as the cluster has settled; "
                                                  "give --until, or put the limit on cost.per_month" };
}

static bool find_in_run(const void *context, const char *metric, struct paired *out)
{
    const struct metric *found = metrics_find(context, metric);
    *out = (struct paired){ 0 };
    if (found)
        paired_add(out, 0, found->value);
    return found;
}

int gate_judge_run(const struct rule *rule, const struct metrics *metrics, struct gate_result *out,
                   struct error *err)
{
    double unused;
    const struct metric *followed = metrics_find(metrics, "autoscaler.recorded");
    bool is_withheld =
        followed && followed->value > 0 && metric_info_of(rule->metric).traits & METRIC_OF_SCALING;
    if (gate_judge(rule,
                   &(struct gate_source){ find_in_run, metrics, is_withheld ? RECORDED_NODES_REASON : NULL },
                   out))
        return 0;
    rule_holds(rule, metrics, &unused, err); /* for its message */
    return -1;
}
