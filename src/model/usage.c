#include "model/usage.h"

#include <math.h>

#include "base/hash.h"

static struct usage_series *find_series(const struct trace_usage *usage, const struct workload *workload)
{
    uint32_t index = map_index(&usage->series_by_name, key_pair(workload->namespace, workload->name));
    return index == NONE ? NULL : &usage->series.at[index];
}

const struct usage_series *usage_series_of(const struct trace_usage *usage, const struct workload *workload)
{
    return find_series(usage, workload);
}

static size_t samples_until(const struct usage_series *series, usec time)
{
    size_t low = 0;
    for (size_t high = series->samples.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (series->samples.at[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct usage_sample usage_at(const struct usage_series *series, usec time)
{
    size_t count = series ? samples_until(series, time) : 0;
    return count ? series->samples.at[count - 1]
                 : (struct usage_sample){ time, { USAGE_UNKNOWN, USAGE_UNKNOWN } };
}

usec usage_next_change(const struct usage_series *series, usec time)
{
    size_t count = series ? samples_until(series, time) : 0;
    return series && count < series->samples.len ? series->samples.at[count].time : NEVER;
}

int64_t usage_of_pod(const struct shape *shape, uint32_t resource, int64_t load, size_t ready)
{
    const struct quota_charge *stated = &shape->spec->quota_charge;
    int64_t share = load / (int64_t)MAX(ready, 1);
    bool is_limited = resource == RESOURCE_CPU && stated->limits[resource] && !stated->lacks_limit[resource];
    return is_limited ? MIN(share, stated->limits[resource]) : share;
}

void usage_multiply(struct trace_usage *usage, const struct workload *workload, double factor)
{
    struct usage_series *series = find_series(usage, workload);
    if (!series)
        return;
    EACH (sample, series->samples)
        for (size_t resource = 0; resource < USAGE_RESOURCES; resource++)
            if (sample->amounts[resource] != USAGE_UNKNOWN)
                sample->amounts[resource] =
                    llround(fmin((double)sample->amounts[resource] * factor, LARGEST_QUANTITY / 1e3));
}

void usage_release(struct trace_usage *usage)
{
    EACH (series, usage->series)
        vec_release(series->samples);
    vec_release(usage->series);
    vec_release(usage->rows);
    map_release(&usage->series_by_name);
}
