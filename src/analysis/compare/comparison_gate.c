/* comparison_gate.c - a rule of --fail-if, applied to one policy of a comparison */
#include "analysis/compare/comparison.h"
#include "base/suggest.h"

static bool find_difference(const void *context, const char *metric, struct paired *out)
{
    *out = contender_means(context, metric);
    return contender_difference(context, metric);
}

static const char *why_withheld(const struct contender *contender, const struct rule *rule)
{
    unsigned traits = metric_info_of(rule->metric).traits;
    if (traits & METRIC_OF_SCALING && contender->nodes_recorded)
        return RECORDED_NODES_REASON;
    if (traits & METRIC_OVER_TIME && contender->other_length)
        return "the runs differ in length; replay both with the same --until";
    return NULL;
}

int comparison_judge_rule(const struct comparison *comparison, const struct contender *contender,
                          const struct rule *rule, struct gate_result *out, struct error *err)
{
    if (gate_judge(rule, &(struct gate_source){ find_difference, contender, why_withheld(contender, rule) },
                   out))
        return 0;
    struct suggestion nearest = { 0 };
    EACH (other, contender->differences)
        suggestion_consider(&nearest, rule->metric, other->metric);
    return error_set(err, "%s and %s do not both have a metric \"%s\"; %spodsim-results(5) names them",
                     comparison->contenders.at[0].name, contender->name, rule->metric,
                     suggestion_text(&nearest).text);
}
