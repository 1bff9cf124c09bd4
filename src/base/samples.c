#include "base/samples.h"

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const usec *)a, *(const usec *)b);
}

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static size_t digit(usec sample, usec least, unsigned shift)
{
    return (size_t)(((uint64_t)sample - (uint64_t)least) >> shift) % DIGITS;
}

/* Long lists use a radix sort. */
void samples_sort(samples *list)
{
    if (list->len < DIGITS) {
        vec_sort(*list, ascending);
        return;
    }
    usec least = list->at[0];
    usec most = least;
    EACH (sample, *list) {
        least = MIN(least, *sample);
        most = MAX(most, *sample);
    }
    usec *spare = NEW(usec, list->len);
    for (unsigned shift = 0; shift < 64 && ((uint64_t)most - (uint64_t)least) >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = { 0 };
        EACH (sample, *list)
            starts[digit(*sample, least, shift) + 1]++;
        for (size_t i = 1; i < DIGITS; i++)
            starts[i] += starts[i - 1];
        EACH (sample, *list)
            spare[starts[digit(*sample, least, shift)]++] = *sample;
        memcpy(list->at, spare, list->len * sizeof *spare);
    }
    free(spare);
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
