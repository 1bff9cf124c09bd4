#include "input/prometheus/lifetimes.h"

#include "base/hash.h"
#include "input/prometheus/lifetimes_internal.h"

usec stated_time(double value)
{
    return value >= 1 && value < LATEST_UNIX_TIME ? (usec)value * SECOND : NEVER;
}

static size_t scrapes_up_to(const struct lifetimes *lifetimes, usec time)
{
    size_t low = 0;
    for (size_t high = lifetimes->scrapes.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (lifetimes->scrapes.at[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

usec scrape_before(const struct lifetimes *lifetimes, usec time)
{
    size_t count = scrapes_up_to(lifetimes, time - 1);
    return count ? lifetimes->scrapes.at[count - 1] : time;
}

usec scrape_after(const struct lifetimes *lifetimes, usec time)
{
    size_t count = scrapes_up_to(lifetimes, time);
    return count < lifetimes->scrapes.len ? lifetimes->scrapes.at[count] : NEVER;
}

size_t spans_up_to(const struct sample_span *spans, size_t count, usec time)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (spans[middle].first <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t lifetime_name_key(enum kind kind, const char *namespace, const char *name)
{
    return hash_mix(hash_mix(kind, hash_text(namespace)), hash_text(name));
}

const struct lifetime *lifetimes_find(const struct lifetimes *lifetimes, enum kind kind,
                                      const char *namespace, const char *name, usec time)
{
    uint32_t index = map_index(&lifetimes->by_name, lifetime_name_key(kind, namespace, name));
    if (index == NONE)
        return NULL;
    const struct lifetime *found = vec_address(lifetimes->all, index);
    while (found < &vec_last(lifetimes->all) && have_one_name(found, found + 1) &&
           MIN(found[1].created, found[1].first_seen) <= time)
        found++;
    return found;
}

series_list series_of(const struct lifetime *lifetime, enum family family)
{
    series_list list = { 0 };
    EACH (series, lifetime->series) {
        if (series->family > family)
            break;
        if (series->family == family && list.len++ == 0)
            list.at = series;
    }
    return list;
}

const struct sample_span *span_at(const struct lifetime *lifetime, const struct series *series, usec time)
{
    time = MAX(time, lifetime->first_seen);
    size_t count = spans_up_to(series->spans.at, series->spans.len, time);
    return count && time < series->spans.at[count - 1].until ? &series->spans.at[count - 1] : NULL;
}

const struct series *series_at(const struct lifetime *lifetime, enum family family, usec time)
{
    const struct series *found = NULL;
    usec began = INT64_MIN;
    series_list list = series_of(lifetime, family);
    EACH (series, list) {
        const struct sample_span *span = span_at(lifetime, series, time);
        if (span && span->first > began) {
            found = series;
            began = span->first;
        }
    }
    return found;
}

const struct series *last_series(const struct lifetime *lifetime, enum family family)
{
    const struct series *found = NULL;
    series_list list = series_of(lifetime, family);
    EACH (series, list) {
        const struct sample_span *span = &vec_last(series->spans);
        int order = found ? COMPARE(span->last, vec_last(found->spans).last) : 1;
        if (order > 0 || (order == 0 && span->first >= vec_last(found->spans).first))
            found = series;
    }
    return found;
}

double value_at_time(const struct lifetime *lifetime, enum family family, usec time, double fallback)
{
    const struct series *series = series_at(lifetime, family, time);
    return series ? span_at(lifetime, series, time)->value : fallback;
}

usec earliest_stated(const struct lifetime *lifetime, enum family family)
{
    usec earliest = NEVER;
    series_list list = series_of(lifetime, family);
    EACH (series, list)
        EACH (span, series->spans)
            earliest = MIN(earliest, stated_time(span->value));
    return earliest;
}

usec latest_stated(const struct lifetime *lifetime, enum family family)
{
    double latest = 0;
    series_list list = series_of(lifetime, family);
    EACH (series, list)
        EACH (span, series->spans)
            latest = MAX(latest, span->value);
    return stated_time(latest);
}

usec first_seen_with(const struct lifetimes *lifetimes, const struct lifetime *lifetime, enum family family,
                     const char *labels)
{
    usec first = NEVER;
    series_list list = series_of(lifetime, family);
    EACH (series, list)
        if (!labels || is_one_of(label_text(lifetimes, series, 0), labels))
            first = MIN(first, series->spans.at[0].first);
    return first;
}
