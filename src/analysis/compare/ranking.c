/* ranking.c - three or more contenders in order on one measure
 *
 * Verdicts hold each against the baseline, which does not say which of the others to choose. */
#include <math.h>

#include "analysis/compare/contest.h"

struct standing {
    size_t position;
    double value, badness;
};

static const struct ruling *ruling_on(const struct contender *contender, const char *metric)
{
    EACH (ruling, contender->rulings)
        if (same(ruling->difference->metric, metric))
            return ruling;
    return NULL;
}

/* The baseline has no rulings of its own.  NaN if the metric has none. */
static double mean_at(const struct contest *contest, size_t position, const char *metric)
{
    const struct ruling *ruling = ruling_on(&contest->contenders.at[MAX(position, 1)], metric);
    if (!ruling)
        return NAN;
    return position ? ruling->difference->paired.value : ruling->difference->paired.baseline;
}

/* Every contender is judged on it over the same trace and time, and some differ by more than noise. */
static bool can_rank(const struct contest *contest, const char *metric)
{
    bool differs = false;
    for (size_t position = 1; position < contest->contenders.len; position++) {
        const struct contender *contender = &contest->contenders.at[position];
        const struct ruling *ruling = ruling_on(contender, metric);
        if (!ruling || ruling->measure.direction == NEITHER_IS_BETTER || contender->other_inputs ||
            contender->other_length ||
            (contender->nodes_recorded && ruling->measure.traits & MEASURE_OF_SCALING))
            return false;
        differs |= ruling->verdict != VERDICT_SAME;
    }
    return differs && contest->contenders.len > 2;
}

static bool leaves_work_undone(const struct contest *contest, size_t position)
{
    EACH (ruling, contest->contenders.at[1].rulings) {
        const char *metric = ruling->difference->metric;
        if (!(ruling->measure.traits & MEASURE_OF_WORK_DONE))
            continue;
        for (size_t other = 0; other < contest->contenders.len; other++)
            if ((mean_at(contest, other, metric) - mean_at(contest, position, metric)) *
                    ruling->measure.direction >
                1e-6)
                return true;
    }
    return false;
}

static int best_first(const void *left, const void *right)
{
    const struct standing *a = left;
    const struct standing *b = right;
    return a->badness != b->badness ? COMPARE(a->badness, b->badness) : COMPARE(a->position, b->position);
}

void describe_ranking(const struct contest *contest, const char *metric, struct text *out)
{
    if (!can_rank(contest, metric))
        return;
    const struct ruling *ruling = ruling_on(&contest->contenders.at[1], metric);
    VEC(struct standing) standings = { 0 };
    for (size_t position = 0; position < contest->contenders.len; position++) {
        double value = mean_at(contest, position, metric);
        if (ruling->measure.traits & MEASURE_OF_WORK_DONE || !leaves_work_undone(contest, position))
            vec_push(standings, (struct standing){ position, value, -value * ruling->measure.direction });
    }
    vec_sort(standings, best_first);
    if (standings.len > 1) {
        text_format(out, "By %s%s:", ruling->label,
                    standings.len < contest->contenders.len ? ", of those that do the most work" : "");
        EACH (standing, standings)
            text_format(out, " %s %s%s", contest->contenders.at[standing->position].name,
                        amount_text(standing->value, ruling->measure.unit).text,
                        standing == &vec_last(standings) ? "." : ";");
    }
    vec_release(standings);
}
