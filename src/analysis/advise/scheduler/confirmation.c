#include "analysis/advise/scheduler/confirmation.h"

#include "analysis/common/paired.h"
#include "results/metrics/metric_info.h"
#include "results/metrics/metrics.h"

enum { FEWEST_UNSEEN_PARTS = 2, MOST_NAMED_METRICS = 5, MOST_NAMED_GROUPS = 3 };

double confirmed_gain(const struct experiment *experiment, const struct series *changed, size_t first_part)
{
    double before = series_sum(&experiment->fresh_baseline, first_part, PARTS);
    return before > 0 ? 1 - series_sum(changed, first_part, PARTS) / before : 0;
}

static bool gains_over_seeds(const struct experiment *experiment, const struct series *changed,
                             size_t first_part)
{
    struct paired paired = { 0 };
    for (size_t seed = 0; seed < changed->results.len; seed++)
        paired_add(&paired, result_sum(&experiment->fresh_baseline.results.at[seed], first_part, PARTS),
                   result_sum(&changed->results.at[seed], first_part, PARTS));
    return confirmed_gain(experiment, changed, first_part) >= experiment->goal->least_gain &&
           -paired.difference > paired_margin(&paired, criterion_of_one(paired.pairs));
}

/* The interval of a ratio estimator, with the unseen parts as the sample.  One large amount may fill several
 * parts, and then leaves the others empty. */
static bool gains_over_parts(const struct experiment *experiment, const struct series *changed)
{
    double gain = confirmed_gain(experiment, changed, SEEN_PARTS);
    struct paired residuals = { 0 };
    for (size_t part = SEEN_PARTS; part < PARTS; part++) {
        double before = series_sum(&experiment->fresh_baseline, part, part + 1);
        double after = series_sum(changed, part, part + 1);
        if (before > 0 || after > 0)
            paired_add(&residuals, before, after + gain * before);
    }
    return residuals.pairs >= FEWEST_UNSEEN_PARTS &&
           gain * residuals.baseline > paired_margin(&residuals, criterion_of_one(residuals.pairs));
}

int confirm(struct experiment *experiment, struct series *changed, double least_sum, enum confirmation *out)
{
    struct series *baseline = &experiment->fresh_baseline;
    changed->has_fresh_seeds = true;
    if (experiment_replay(experiment, (struct series *[]){ baseline, changed }, 2, experiment->fresh_seeds))
        return -1;
    if (series_does_less_work(changed, baseline) || !gains_over_seeds(experiment, changed, 0) ||
        series_sum(baseline, 0, PARTS) - series_sum(changed, 0, PARTS) < least_sum ||
        series_metric(changed, experiment->metric) >= series_metric(baseline, experiment->metric))
        *out = NO_GAIN;
    else if (gains_over_seeds(experiment, changed, SEEN_PARTS) && gains_over_parts(experiment, changed))
        *out = CONFIRMED;
    else
        *out = MAY_BE_CHANCE;
    return 0;
}

static struct paired pair_metric(const struct series *baseline, const struct series *changed,
                                 const char *metric, size_t seeds)
{
    struct paired paired = { 0 };
    for (size_t seed = 0; seed < seeds; seed++) {
        const struct metric *before = metrics_find(&baseline->results.at[seed].metrics, metric);
        const struct metric *after = metrics_find(&changed->results.at[seed].metrics, metric);
        if (before && after)
            paired_add(&paired, before->value, after->value);
    }
    return paired;
}

/* Each harm is tested alone.  To name one that is chance costs less than to miss one. */
static bool is_worse(const struct paired *paired, const struct metric_info *info)
{
    struct criterion criterion = { criterion_of_one(paired->pairs).critical, DEFAULT_LEAST_CHANGE };
    return paired->pairs && info->direction != NEITHER_IS_BETTER &&
           (int)paired_trend(paired, criterion, info) == -(int)info->direction;
}

struct harm {
    const char *what, *unit;
    struct paired paired;
    double order; /* the least is named first */
};

typedef VEC(struct harm) harm_list;

/* Time Pending is the wait again, but for the time before admission. */
static harm_list worse_metrics(const struct experiment *experiment, const struct series *changed)
{
    harm_list harms = { 0 };
    EACH (metric, changed->results.at[0].metrics.summary) {
        struct metric_info info = metric_info_of(metric->name);
        struct paired paired =
            pair_metric(&experiment->fresh_baseline, changed, metric->name, changed->results.len);
        if (!info.topic || info.traits & METRIC_NOT_JUDGED || starts_with(metric->name, "pending.") ||
            !is_worse(&paired, &info))
            continue;
        const char *rest = metric->name + strlen(info.metric);
        vec_push(harms,
                 (struct harm){ findings_text(experiment->adviser->findings, "%s%s%s", rest, *rest ? " " : "",
                                              info.label),
                                info.unit, paired, info.place - (info.traits & METRIC_HEADLINE ? 1000 : 0) });
    }
    return harms;
}

/* The groups of one run are in the order of their dimensions and names. */
static int by_group(const void *left, const void *right)
{
    const struct wait_group *a = left;
    const struct wait_group *b = right;
    return same(a->dimension, b->dimension) ? strcmp(a->name, b->name) : strcmp(a->dimension, b->dimension);
}

static const struct wait_group *find_group(const struct metrics *metrics, const struct wait_group *like)
{
    return metrics->groups.len
               ? bsearch(like, metrics->groups.at, metrics->groups.len, sizeof *like, by_group)
               : NULL;
}

static harm_list worse_groups(const struct experiment *experiment, const struct series *changed)
{
    struct metric_info info = metric_info_of("wait.mean");
    harm_list harms = { 0 };
    EACH (group, changed->results.at[0].metrics.groups) {
        struct paired paired = { 0 };
        for (size_t seed = 0; seed < changed->results.len; seed++) {
            const struct wait_group *before =
                find_group(&experiment->fresh_baseline.results.at[seed].metrics, group);
            const struct wait_group *after = find_group(&changed->results.at[seed].metrics, group);
            if (before && after)
                paired_add(&paired, before->seconds / (double)before->pods,
                           after->seconds / (double)after->pods);
        }
        if (is_worse(&paired, &info))
            vec_push(harms, (struct harm){ findings_text(experiment->adviser->findings, "%s %s",
                                                         group->dimension, group->name),
                                           "s", paired, -paired.difference });
    }
    return harms;
}

static int by_order(const void *left, const void *right)
{
    const struct harm *a = left;
    const struct harm *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : strcmp(a->what, b->what);
}

/* This releases the harms. */
static void describe_harms(struct text *out, const char *opening, harm_list harms, size_t most)
{
    vec_sort(harms, by_order);
    for (size_t i = 0; i < MIN(harms.len, most); i++) {
        const struct harm *harm = &harms.at[i];
        text_format(out, "%s%s%s from %s to %s", i == 0 && out->len ? " " : "", i ? "; " : opening,
                    harm->what, amount_text(harm->paired.baseline, harm->unit).text,
                    amount_text(harm->paired.value, harm->unit).text);
    }
    if (harms.len > most)
        text_format(out, "; and %zu more", harms.len - most);
    text_format(out, "%s", harms.len ? "." : "");
    vec_release(harms);
}

static struct effect effect_on(const struct experiment *experiment, const struct series *changed,
                               const char *metric, size_t seeds)
{
    struct findings *findings = experiment->adviser->findings;
    struct metric_info info = metric_info_of(metric);
    struct paired paired = pair_metric(&experiment->fresh_baseline, changed, metric, seeds);
    return (struct effect){ info.label,
                            findings_text(findings, "%s", amount_text(paired.baseline, info.unit).text),
                            findings_text(findings, "%s", amount_text(paired.value, info.unit).text) };
}

struct advice confirmed_advice(const struct experiment *experiment, const struct series *changed,
                               size_t seeds_shown)
{
    const struct series *baseline = &experiment->fresh_baseline;
    double before = series_metric(baseline, experiment->metric);
    double after = series_metric(changed, experiment->metric);
    struct advice advice = { .effects = { effect_on(experiment, changed, experiment->metric, seeds_shown) },
                             .value = value_of_saving(before, after) };
    size_t effects = 1;
    if (experiment->goal->kind == GOAL_WAITS) {
        advice.value = value_of_shorter_wait(before, after);
        advice.effects[effects++] = effect_on(experiment, changed, "wait.p99", seeds_shown);
    }
    if (series_metric(changed, "pods.unserved") < series_metric(baseline, "pods.unserved"))
        advice.effects[effects++] = effect_on(experiment, changed, "pods.unserved", seeds_shown);

    struct text drawback = { 0 };
    describe_harms(&drawback, "It changes ", worse_metrics(experiment, changed), MOST_NAMED_METRICS);
    describe_harms(&drawback, "Some pods wait longer on average: ", worse_groups(experiment, changed),
                   MOST_NAMED_GROUPS);
    advice.drawback = findings_keep(experiment->adviser->findings, &drawback);
    return advice;
}
