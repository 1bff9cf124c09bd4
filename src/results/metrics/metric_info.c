#include "results/metrics/metric_info.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "results/metrics/metric_sets.h"

static int by_place(const void *left, const void *right)
{
    return COMPARE(((const struct metric_info *)left)->place, ((const struct metric_info *)right)->place);
}

struct compared_metrics compared_metrics(void)
{
    struct compared_metrics compared = { .len = 0 };
    struct listed_metrics listed;
    for (size_t index = 0; metric_set_at(index, &listed); index++) {
        for (const struct metric_info *info = listed.set->infos; info->metric; info++) {
            if (!info->topic)
                continue;
            assert(compared.len < MOST_COMPARED_METRICS);
            compared.at[compared.len++] = *info;
            if (info->traits & METRIC_NOT_JUDGED)
                vec_last(compared).direction = NEITHER_IS_BETTER;
        }
    }
    vec_sort(compared, by_place);
    return compared;
}

static bool names(const struct metric_info *info, const char *metric)
{
    bool is_prefix = info->metric[strlen(info->metric) - 1] == '.';
    return is_prefix ? starts_with(metric, info->metric) : same(metric, info->metric);
}

const struct metric_info *metric_info_find(const char *metric)
{
    const struct metric_info *found = NULL;
    struct listed_metrics listed;
    for (size_t index = 0; metric_set_at(index, &listed); index++)
        for (const struct metric_info *info = listed.set->infos; info->metric; info++)
            if (names(info, metric) && (!found || strlen(info->metric) > strlen(found->metric)))
                found = info;
    return found;
}

bool metric_info_covers(const struct metric_info *info, const char *metric)
{
    return names(info, metric) && same(metric_info_find(metric)->metric, info->metric);
}

struct metric_info metric_info_of(const char *metric)
{
    const struct metric_info *info = metric_info_find(metric);
    return info ? *info : (struct metric_info){ metric, metric, "", .direction = LESS_IS_BETTER };
}

/* `value` must not be negative. */
static struct brief digits_text(double value)
{
    struct brief brief;
    if (value >= 1e-9 && value < 1e-4) /* %g would use an exponent */
        snprintf(brief.text, sizeof brief.text, "%.*f", 1 - (int)floor(log10(value)), value);
    else if (value >= 1e15 || (value > 0 && value < 99.95))
        snprintf(brief.text, sizeof brief.text, value < 0.1 ? "%.2g" : "%.3g", value);
    else
        brief = count_text(value);
    return brief;
}

struct brief amount_text(double value, const char *unit)
{
    struct brief brief;
    struct brief size = same(unit, "s") ? seconds_text(fabs(value)) : digits_text(fabs(value));
    snprintf(brief.text, sizeof brief.text, "%s%.30s%.4s", value < 0 ? "-" : "", size.text,
             same(unit, "s") ? "" : unit);
    return brief;
}

struct brief change_text(double difference, double baseline, const char *unit)
{
    struct brief brief;
    const char *sign = difference < 0 ? "-" : difference > 0 ? "+" : "";
    double percent = baseline == 0 ? 0 : 100 * fabs(difference / baseline);
    if (difference < 0 && percent > 99.9 && percent < 100 - 1e-9)
        percent = 99.9; /* "-100%" must mean a fall to exactly 0 */
    if (same(unit, "%"))
        snprintf(brief.text, sizeof brief.text, "%s%.*f points", sign, fabs(difference) < 0.1 ? 2 : 1,
                 fabs(difference));
    else if (baseline == 0)
        snprintf(brief.text, sizeof brief.text, "%s%.30s", sign, amount_text(fabs(difference), unit).text);
    else if (difference > 0 && percent >= 900)
        snprintf(brief.text, sizeof brief.text, "%.30s-fold", digits_text(1 + percent / 100).text);
    else
        snprintf(brief.text, sizeof brief.text, "%s%.*f%%", sign,
                 percent < 0.1 ? 2 : percent < 10 || (percent > 99 && percent < 100), percent);
    return brief;
}
