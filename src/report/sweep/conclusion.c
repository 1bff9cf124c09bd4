#include "report/sweep/conclusion.h"

#include <math.h>

#include "analysis/sweep/sweep.h"
#include "report/render/causes.h"
#include "report/render/format.h"
#include "results/metrics/metric_info.h"

enum { MOST_NAMED = 2 };

static const char *name_of(const struct sweep_figures *figures, size_t point)
{
    return figures->points.at[point].name;
}

static struct brief mean_text(const struct sweep_measure *measure, size_t point)
{
    return amount_text(measure->means[point], measure->unit);
}

/* A point that leaves work undone is never called the best.  NONE if no other point has a figure. */
static uint32_t best_point(const struct sweep_figures *figures, const struct sweep_measure *measure)
{
    uint32_t best = NONE;
    for (uint32_t point = 0; point < figures->points.len; point++)
        if (figures->points.at[point].standing != STANDING_UNFINISHED && !isnan(measure->means[point]) &&
            (best == NONE || sweep_order(measure, point, best) < 0))
            best = point;
    return best;
}

/* Whether the point falls short of the best by more than noise, and by enough to matter. */
static bool is_worse(const struct sweep_figures *figures, const struct sweep_measure *measure, size_t point,
                     size_t best, struct criterion criterion)
{
    struct paired paired = { 0 };
    struct metric_info info = metric_info_of(measure->metric);
    for (size_t seed = 0; seed < figures->seeds; seed++)
        paired_add(&paired, measure->values[best * figures->seeds + seed],
                   measure->values[point * figures->seeds + seed]);
    enum trend trend = paired_trend(&paired, criterion, &info);
    return trend == TREND_RISE || trend == TREND_FALL;
}

/* The ranking calls no point better on such a goal, so neither may the conclusion. */
static bool cannot_be_judged(const struct sweep_figures *figures, const struct sweep_measure *goal)
{
    return (starts_with(goal->metric, "cost") && sweep_highest(figures, "nodes.unpriced") > 0) ||
           (metric_info_of(goal->metric).traits & METRIC_OF_SCALING &&
            sweep_follows_autoscaler(figures->database, figures->sweep_id));
}

static void describe_front(const struct sweep_figures *figures, const index_vec *front, struct text *out)
{
    struct phrase all = counted_text((double)figures->points.len, "combination");
    if (front->len == 1)
        text_format(out, "Of %s, only %s is", all.text, name_of(figures, front->at[0]));
    else if (front->len == figures->points.len)
        text_format(out, front->len == 2 ? "Both combinations are" : "All %s are", all.text);
    else
        text_format(out, "%s of the %s are", count_text((double)front->len).text, all.text);
    EACH (goal, figures->measures)
        if (goal->is_goal)
            text_format(out, "%s %s", goal == figures->measures.at ? " on the Pareto front of" : " and",
                        goal->metric);
    text_format(out, ".");
}

static void describe_best(const struct sweep_figures *figures, const struct sweep_measure *goal,
                          struct criterion criterion, struct text *out)
{
    uint32_t best = best_point(figures, goal);
    if (best == NONE || goal->is_setting || cannot_be_judged(figures, goal))
        return;
    size_t close = 0;
    size_t worse = 0;
    for (size_t point = 0; point < figures->points.len; point++)
        if (point != best && figures->points.at[point].standing != STANDING_UNFINISHED &&
            !isnan(goal->means[point]))
            ++*(is_worse(figures, goal, point, best, criterion) ? &worse : &close);
    if (close && !worse) {
        text_format(out, " No combination is measurably the best on %s.", goal->metric);
        return;
    }
    text_format(out, " The best on %s is %s (%s)", goal->metric, name_of(figures, best),
                mean_text(goal, best).text);
    if (close)
        text_format(out, ", though %s %s not measurably worse", counted_text((double)close, "other").text,
                    close == 1 ? "is" : "are");
    text_format(out, ".");
}

/* The front is best first, so the points that are named are those that the first goal makes tempting.  Return
 * whether any was. */
static bool describe_hidden_wait(const struct sweep_figures *figures, const index_vec *front,
                                 const struct sweep_measure *wait, struct criterion criterion,
                                 const char *lead, struct text *out)
{
    uint32_t best = best_point(figures, wait);
    size_t found = 0;
    EACH (point, *front) {
        if (best == NONE || !(wait->means[*point] >= NOTABLE_WAIT_S) ||
            !is_worse(figures, wait, *point, best, criterion) || ++found > MOST_NAMED)
            continue;
        if (found == 1)
            text_format(out, "%s The %s wait is %s with %s, but", lead,
                        same(wait->metric, "wait.p50") ? "median" : "mean", mean_text(wait, best).text,
                        name_of(figures, best));
        text_format(out, "%s %s with %s", found > 1 ? " and" : "", mean_text(wait, *point).text,
                    name_of(figures, *point));
    }
    if (found > MOST_NAMED)
        text_format(out, "; it is also longer with %s more on the front",
                    count_text((double)(found - MOST_NAMED)).text);
    text_format(out, "%s", found ? "." : "");
    return found;
}

void describe_sweep(const struct sweep_figures *figures, struct text *out)
{
    index_vec front = sweep_points_with(figures, STANDING_FRONT);
    if (!front.len)
        return;
    struct criterion criterion = criterion_of_one(figures->seeds);
    criterion.least_change = DEFAULT_LEAST_CHANGE;
    describe_front(figures, &front, out);
    EACH (goal, figures->measures)
        if (goal->is_goal && front.len > 1)
            describe_best(figures, goal, criterion, out);
    const char *lead = " Do not choose by the goals alone.";
    for (size_t i = figures->measures.len; i-- && !figures->measures.at[i].is_goal;)
        if (describe_hidden_wait(figures, &front, &figures->measures.at[i], criterion, lead, out))
            lead = "";
    if (sweep_highest(figures, "omissions") > 0)
        text_format(out, " podsim left out part of the question, so it cannot tell whether a real cluster "
                         "would rank them so.");
    vec_release(front);
}
