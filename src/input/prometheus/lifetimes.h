/* lifetimes.h - the objects that metrics show, each from its first scrape to its last
 *
 * An object that is deleted and created again under its name has two lifetimes.  All times count from 1970.
 */
#ifndef INPUT_PROMETHEUS_LIFETIMES_H
#define INPUT_PROMETHEUS_LIFETIMES_H

#include "input/prometheus/store.h"

struct lifetime {
    enum kind kind;
    const char *namespace, *name, *uid; /* `uid` may be empty */
    usec created;                       /* as stated, or NEVER */
    usec first_seen, last_seen;
    usec found_gone;           /* the first scrape that no longer shows it, or NEVER */
    VEC(struct series) series; /* by family, and then by their labels' texts */
};

struct lifetimes {
    const struct symbols *symbols;
    VEC(struct lifetime) all; /* by kind, namespace, name and time */
    VEC(usec) scrapes;        /* in order; a snapshot has one */
    usec start, end;          /* the first and the last of them */
    usec interval;            /* the usual time between two scrapes of one target; 0 for a snapshot */
    usec lag;                 /* how much older than its time every sample is, as with a range query */
    bool has[KINDS][FAMILIES];
    struct map by_name;
};

/* Take the series out of the store, which must outlive the result. */
struct lifetimes lifetimes_build(struct metric_store *store);
void lifetimes_release(struct lifetimes *lifetimes);

/* The texts are interned, so their addresses can be compared. */
static inline bool have_one_name(const struct lifetime *a, const struct lifetime *b)
{
    return a->kind == b->kind && a->namespace == b->namespace && a->name == b->name;
}

/* The last lifetime of that name to begin by `time`, or else the first; NULL if there is none. */
const struct lifetime *lifetimes_find(const struct lifetimes *lifetimes, enum kind kind,
                                      const char *namespace, const char *name, usec time);

/* Samples of different metrics or scrapers that are closer than this belong to one round of scrapes. */
static inline usec nearly_an_interval(const struct lifetimes *lifetimes)
{
    return MAX(1, lifetimes->interval * 9 / 10);
}

/* The last scrape before `time`, or `time` if there is none; and the first after it, or NEVER. */
usec scrape_before(const struct lifetimes *lifetimes, usec time);
usec scrape_after(const struct lifetimes *lifetimes, usec time);

typedef SPAN(struct series) series_list;
series_list series_of(const struct lifetime *lifetime, enum family family);

/* The span that holds at `time`, or NULL.  Before a lifetime's first scrape, that scrape's spans hold. */
const struct sample_span *span_at(const struct lifetime *lifetime, const struct series *series, usec time);

/* Of the family's series that hold at `time`, the one that began last; or NULL.  An earlier one may still be
 * there, because a range query repeats a series' last sample for five minutes unless it was marked as stale.
 */
const struct series *series_at(const struct lifetime *lifetime, enum family family, usec time);
/* The family's series that was seen last, or NULL. */
const struct series *last_series(const struct lifetime *lifetime, enum family family);

double value_at_time(const struct lifetime *lifetime, enum family family, usec time, double fallback);

/* A value in seconds since 1970 as a time, or NEVER if it cannot be one. */
usec stated_time(double value);
/* The earliest and the latest time that the family's values state, or NEVER. */
usec earliest_stated(const struct lifetime *lifetime, enum family family);
usec latest_stated(const struct lifetime *lifetime, enum family family);

/* The first scrape with a series of the family whose first label is one of `labels`, or NEVER.  NULL stands
 * for any label. */
usec first_seen_with(const struct lifetimes *lifetimes, const struct lifetime *lifetime, enum family family,
                     const char *labels);

/* `series` may be NULL, and then has only empty labels. */
static inline const char *label_text(const struct lifetimes *lifetimes, const struct series *series,
                                     size_t index)
{
    return series ? symbols_text(lifetimes->symbols, series->labels[index]) : "";
}

#endif
