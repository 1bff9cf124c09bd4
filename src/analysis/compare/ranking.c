/* ranking.c - three or more contenders in order on one metric
 *
 * A verdict compares a contender only with the baseline, which does not say which of the others to choose. */
#include <math.h>

#include "analysis/compare/comparison.h"

struct ranked_policy {
    size_t position;
    double value, sort_key;
    bool ties_with_previous;
};

static const struct metric_verdict *verdict_on_metric(const struct contender *contender, const char *metric)
{
    EACH (metric_verdict, contender->metric_verdicts)
        if (same(metric_verdict->difference->metric, metric))
            return metric_verdict;
    return NULL;
}

/* The baseline's mean is kept in the other contenders' verdicts.  NaN if the metric has no verdict. */
static double mean_at(const struct comparison *comparison, size_t position, const char *metric)
{
    const struct metric_verdict *metric_verdict =
        verdict_on_metric(&comparison->contenders.at[MAX(position, 1)], metric);
    if (!metric_verdict)
        return NAN;
    return position ? metric_verdict->difference->paired.value : metric_verdict->difference->paired.baseline;
}

/* Whether every contender is judged on the metric, over the same trace and time. */
static bool can_rank(const struct comparison *comparison, const char *metric)
{
    for (size_t position = 1; position < comparison->contenders.len; position++) {
        const struct contender *contender = &comparison->contenders.at[position];
        const struct metric_verdict *metric_verdict = verdict_on_metric(contender, metric);
        if (!metric_verdict || metric_verdict->info.direction == NEITHER_IS_BETTER ||
            contender->other_inputs || contender->other_length || contender_has_any(contender, "omissions") ||
            (starts_with(metric, "cost") && contender_has_any(contender, "nodes.unpriced")) ||
            (contender->nodes_recorded && metric_verdict->info.traits & METRIC_OF_SCALING))
            return false;
    }
    return comparison->contenders.len > 2;
}

static struct criterion criterion_for(const struct comparison *comparison, const struct paired *paired)
{
    const struct contender *first = &comparison->contenders.at[1];
    size_t tests = first->metric_verdicts.len * (comparison->contenders.len - 1);
    return paired->pairs == first->pairs
               ? first->criterion
               : criterion_of_family(paired->pairs, tests, ERROR_RATE_OF_METRICS, comparison->least_change);
}

static bool leaves_work_undone(const struct comparison *comparison, struct database *database,
                               size_t position)
{
    EACH (metric_verdict, comparison->contenders.at[1].metric_verdicts) {
        const char *metric = metric_verdict->difference->metric;
        int direction = metric_verdict->info.direction;
        for (size_t other = 0;
             metric_verdict->info.traits & METRIC_OF_WORK_DONE && other < comparison->contenders.len;
             other++) {
            if (!((mean_at(comparison, other, metric) - mean_at(comparison, position, metric)) * direction >
                  0))
                continue;
            struct paired paired = comparison_pair(comparison, database, position, other, metric);
            if (paired_lean(&paired, criterion_for(comparison, &paired)) == direction)
                return true;
        }
    }
    return false;
}

static int best_first(const void *left, const void *right)
{
    const struct ranked_policy *a = left;
    const struct ranked_policy *b = right;
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key) : COMPARE(a->position, b->position);
}

void describe_ranking(const struct comparison *comparison, struct database *database, const char *metric,
                      struct text *out)
{
    if (!can_rank(comparison, metric))
        return;
    const struct metric_verdict *metric_verdict = verdict_on_metric(&comparison->contenders.at[1], metric);
    VEC(struct ranked_policy) entries = { 0 };
    for (size_t position = 0; position < comparison->contenders.len; position++) {
        double value = mean_at(comparison, position, metric);
        if (metric_verdict->info.traits & METRIC_OF_WORK_DONE ||
            !leaves_work_undone(comparison, database, position))
            vec_push(entries, (struct ranked_policy){ position, value,
                                                      -value * metric_verdict->info.direction, false });
    }
    vec_sort(entries, best_first);
    bool differs = false;
    for (size_t i = 1; i < entries.len; i++) {
        struct paired paired =
            comparison_pair(comparison, database, entries.at[i - 1].position, entries.at[i].position, metric);
        enum trend trend = paired_trend(&paired, criterion_for(comparison, &paired), &metric_verdict->info);
        entries.at[i].ties_with_previous = trend == TREND_FLAT || trend == TREND_TOO_NOISY;
        differs |= !entries.at[i].ties_with_previous;
    }
    if (differs) {
        text_format(out, "By %s%s:", metric_verdict->label,
                    entries.len < comparison->contenders.len ? ", among the policies that do the most work"
                                                             : "");
        EACH (entry, entries)
            text_format(out, " %s %s%s", comparison->contenders.at[entry->position].name,
                        amount_text(entry->value, metric_verdict->info.unit).text,
                        entry == &vec_last(entries)   ? "."
                        : entry[1].ties_with_previous ? " ="
                                                      : ";");
    }
    vec_release(entries);
}
