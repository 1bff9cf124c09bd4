#include "base/samples.h"

static int by_length(const void *a, const void *b)
{
    return COMPARE(*(const usec *)a, *(const usec *)b);
}

void samples_sort(samples *list)
{
    vec_sort(*list, by_length);
}

usec samples_percentile(const samples *sorted, unsigned percent)
{
    size_t rank = (sorted->len * percent + 99) / 100;
    return sorted->at[MAX(rank, 1) - 1];
}

usec samples_median(samples *list)
{
    samples_sort(list);
    return list->len ? samples_percentile(list, 50) : NEVER;
}

double samples_mean(const samples *list)
{
    double sum = 0;
    EACH (sample, *list)
        sum += (double)*sample;
    return list->len ? sum / (double)list->len / (double)SECOND : 0;
}
