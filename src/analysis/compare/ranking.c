/* ranking.c - three or more contenders in order on one metric
 *
 * A verdict compares a contender only with the baseline, which does not say which of the others to choose. */
#include <math.h>

#include "analysis/compare/comparison.h"

struct ranked_policy {
    size_t position;
    double value, sort_key;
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

/* Every contender is judged on it over the same trace and time, and some differ by more than noise. */
static bool can_rank(const struct comparison *comparison, const char *metric)
{
    bool differs = false;
    for (size_t position = 1; position < comparison->contenders.len; position++) {
        const struct contender *contender = &comparison->contenders.at[position];
        const struct metric_verdict *metric_verdict = verdict_on_metric(contender, metric);
        if (!metric_verdict || metric_verdict->info.direction == NEITHER_IS_BETTER ||
            contender->other_inputs || contender->other_length ||
            (contender->nodes_recorded && metric_verdict->info.traits & METRIC_OF_SCALING))
            return false;
        differs |= metric_verdict->verdict != VERDICT_SAME;
    }
    return differs && comparison->contenders.len > 2;
}

static bool leaves_work_undone(const struct comparison *comparison, size_t position)
{
    EACH (metric_verdict, comparison->contenders.at[1].metric_verdicts) {
        const char *metric = metric_verdict->difference->metric;
        if (!(metric_verdict->info.traits & METRIC_OF_WORK_DONE))
            continue;
        for (size_t other = 0; other < comparison->contenders.len; other++)
            if ((mean_at(comparison, other, metric) - mean_at(comparison, position, metric)) *
                    metric_verdict->info.direction >
                1e-6)
                return true;
    }
    return false;
}

static int best_first(const void *left, const void *right)
{
    const struct ranked_policy *a = left;
    const struct ranked_policy *b = right;
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key) : COMPARE(a->position, b->position);
}

void describe_ranking(const struct comparison *comparison, const char *metric, struct text *out)
{
    if (!can_rank(comparison, metric))
        return;
    const struct metric_verdict *metric_verdict = verdict_on_metric(&comparison->contenders.at[1], metric);
    VEC(struct ranked_policy) entries = { 0 };
    for (size_t position = 0; position < comparison->contenders.len; position++) {
        double value = mean_at(comparison, position, metric);
        if (metric_verdict->info.traits & METRIC_OF_WORK_DONE || !leaves_work_undone(comparison, position))
            vec_push(entries,
                     (struct ranked_policy){ position, value, -value * metric_verdict->info.direction });
    }
    vec_sort(entries, best_first);
    if (entries.len > 1) {
        text_format(out, "By %s%s:", metric_verdict->label,
                    entries.len < comparison->contenders.len ? ", among the policies that do the most work"
                                                             : "");
        EACH (entry, entries)
            text_format(out, " %s %s%s", comparison->contenders.at[entry->position].name,
                        amount_text(entry->value, metric_verdict->info.unit).text,
                        entry == &vec_last(entries) ? "." : ";");
    }
    vec_release(entries);
}
