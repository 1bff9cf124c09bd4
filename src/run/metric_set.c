#include "run/metric_set.h"

#include "base/text.h"

void metrics_add(struct metrics *metrics, double value, const char *format, ...)
{
    struct text name = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&name, format, args);
    va_end(args);
    vec_push(metrics->summary, (struct metric){ name.at, value });
}

void metrics_add_spread(struct metrics *metrics, const char *name, samples *list)
{
    static const unsigned percents[] = { 50, 90, 95, 99 };
    if (list->len == 0)
        return;
    samples_sort(list);
    metrics_add(metrics, samples_mean(list), "%s.mean", name);
    for (size_t i = 0; i < ARRAY_LEN(percents); i++)
        metrics_add(metrics, seconds(samples_percentile(list, percents[i])), "%s.p%u", name, percents[i]);
    metrics_add(metrics, seconds(vec_last(*list)), "%s.max", name);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct metric *)a)->name, ((const struct metric *)b)->name);
}

void metrics_sort_from(struct metrics *metrics, size_t first)
{
    if (metrics->summary.len > first)
        qsort(metrics->summary.at + first, metrics->summary.len - first, sizeof(struct metric), by_name);
}

void named_counts_add(named_counts *counts, const char *name)
{
    EACH (known, *counts) {
        if (same(known->name, name)) {
            known->count++;
            return;
        }
    }
    vec_push(*counts, (struct named_count){ name, 1 });
}

void metrics_add_named(struct metrics *metrics, const char *prefix, named_counts *counts)
{
    size_t first = metrics->summary.len;
    EACH (known, *counts)
        metrics_add(metrics, (double)known->count, "%s.%s", prefix, known->name);
    metrics_sort_from(metrics, first);
    vec_release(*counts);
}
