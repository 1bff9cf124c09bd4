/* lifetimes_build.c - finds the rhythm of the scrapes, and cuts each object's series into lifetimes */
#include "base/hash.h"
#include "base/samples.h"
#include "input/prometheus/lifetimes_internal.h"

#define LONGEST_LOOK_BACK (15 * MINUTE)

typedef VEC(struct sample_span) span_list;

struct lifetimes_builder {
    struct metric_store *store;
    struct lifetimes *out;
    usec untimed;           /* the time that samples without one get */
    struct map target_ends; /* each scrape target's last time */
    struct map without_uid; /* by lifetime_name_key: the pod's series that have no UID */
    struct map
        named_by_uid; /* by lifetime_name_key, alone and mixed with a creation time: pods that have a UID */
    usec last_node_seen;
};

static bool states_past_time(enum family family)
{
    return family == FAMILY_CREATED || family == FAMILY_SCHEDULED || family == FAMILY_ACKNOWLEDGED ||
           family == FAMILY_CONTAINER_STARTED || family == FAMILY_READY_SINCE || family == FAMILY_COMPLETED;
}

/* A scrape was taken no earlier than the latest time in it. */
static usec date_untimed_samples(const struct metric_store *store)
{
    usec latest = MAX(SECOND, store->latest_renewal);
    EACH (series, store->series)
        EACH (span, series->spans)
            if (span->first == UNTIMED && states_past_time(series->family) &&
                stated_time(span->value) != NEVER)
                latest = MAX(latest, stated_time(span->value));
    return latest;
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(*(const usec *)a, *(const usec *)b);
}

static usec median_interval(const struct metric_store *store)
{
    VEC(usec) intervals = { 0 };
    int64_t count = 0;
    EACH (slot, store->intervals) {
        if (slot->value)
            vec_push(intervals, (usec)slot->key);
        count += slot->value;
    }
    vec_sort(intervals, by_time);
    usec median = 0;
    int64_t below = 0;
    EACH (interval, intervals) {
        median = 2 * below < count ? *interval : median;
        below += map_get(&store->intervals, (uint64_t)*interval);
    }
    vec_release(intervals);
    return median;
}

static void list_scrapes(struct lifetimes_builder *builder)
{
    const struct metric_store *store = builder->store;
    struct lifetimes *out = builder->out;
    usec longest = 0;
    EACH (slot, store->scrapes)
        if (slot->value)
            vec_push(out->scrapes, (usec)slot->key);
    vec_sort(out->scrapes, by_time);
    EACH (clock, store->clocks) {
        longest = MAX(longest, clock->last == UNTIMED ? 0 : clock->last - clock->first);
        map_set(&builder->target_ends, clock->target,
                MAX(clock->last, map_get(&builder->target_ends, clock->target)));
    }
    builder->untimed = date_untimed_samples(store);
    out->interval = median_interval(store);
    if (!out->interval && longest) /* the samples came in reverse order */
        out->interval = MAX(1, longest / (usec)(out->scrapes.len - 1));
    out->end = out->scrapes.len ? vec_last(out->scrapes) : builder->untimed;
    if (!out->interval) {
        out->end = MAX(out->end, builder->untimed);
        out->scrapes.len = 0;
        vec_push(out->scrapes, out->end);
    }
    out->start = *vec_address(out->scrapes, 0);
    builder->untimed = MAX(out->start, MIN(scrape_after(out, builder->untimed - 1), out->end));
}

static int by_first_sample(const void *left, const void *right)
{
    const struct sample_span *a = left;
    const struct sample_span *b = right;
    int order = COMPARE(a->first, b->first);
    order = order ? order : COMPARE(b->last, a->last);
    return order ? order : COMPARE(a->value, b->value);
}

/* Sort the spans, join equal ones that no missed scrape separates, and end each before the next. */
static size_t join_spans(struct sample_span *spans, size_t count, usec interval)
{
    size_t kept = 0;
    if (count > 1)
        qsort(spans, count, sizeof *spans, by_first_sample);
    for (size_t i = 0; i < count; i++) {
        struct sample_span *before = kept ? &spans[kept - 1] : NULL;
        if (before && before->value == spans[i].value && spans[i].first <= before->last + interval * 3 / 2) {
            before->last = MAX(before->last, spans[i].last);
        } else if (!before || spans[i].last > before->last) {
            if (before)
                before->last = MIN(before->last, spans[i].first - 1);
            spans[kept++] = spans[i];
        }
    }
    return kept;
}

static void tidy_spans(const struct lifetimes_builder *builder, struct series *series)
{
    usec interval = builder->out->interval;
    for (size_t i = 0, count = series->spans.len; i < count; i++) {
        struct sample_span *span = &series->spans.at[i];
        if (span->first == UNTIMED || !interval) {
            span->first = span->last = builder->untimed;
        } else if (span->last - span->first == span->step && span->step > interval * 3 / 2) {
            struct sample_span second = { span->last, span->last, .value = span->value };
            span->last = span->first;
            vec_push(series->spans, second);
        }
    }
    series->spans.len = join_spans(series->spans.at, series->spans.len, interval);
}

/* Copy the part of each of the object's series that lies within the lifetime. */
static void add_series(const struct lifetimes_builder *builder, struct lifetime *lifetime,
                       const struct observed_object *object)
{
    EACH (index, object->series) {
        const struct series *whole = &builder->store->series.at[*index];
        struct series part = *whole;
        memset(&part.spans, 0, sizeof part.spans);
        size_t first = spans_up_to(whole->spans.at, whole->spans.len, lifetime->first_seen);
        for (size_t i = first - (first > 0);
             i < whole->spans.len && whole->spans.at[i].first <= lifetime->last_seen; i++) {
            struct sample_span span = whole->spans.at[i];
            span.first = MAX(span.first, lifetime->first_seen);
            span.last = MIN(span.last, lifetime->last_seen);
            if (span.first <= span.last)
                vec_push(part.spans, span);
        }
        if (part.spans.len)
            vec_push(lifetime->series, part);
    }
}

/* The periods in which any series shows the object. */
static span_list periods_seen(const struct lifetimes *lifetimes, const struct lifetime *lifetime)
{
    span_list seen = { 0 };
    EACH (series, lifetime->series)
        EACH (span, series->spans)
            vec_push(seen, (struct sample_span){ span->first, span->last, .value = 0 });
    seen.len = join_spans(seen.at, seen.len, lifetimes->interval);
    return seen;
}

/* A series is absent only once a scrape shows the object without it.  A gap in the scrapes changes nothing.
 */
static void end_spans(const struct lifetimes *lifetimes, struct lifetime *lifetime)
{
    span_list seen = periods_seen(lifetimes, lifetime);
    usec nearly = nearly_an_interval(lifetimes);
    EACH (series, lifetime->series) {
        /* Metrics that were queried one by one may begin a little apart. */
        if (series->spans.at[0].first < lifetime->first_seen + nearly)
            series->spans.at[0].first = lifetime->first_seen;
        EACH (span, series->spans) {
            size_t next = spans_up_to(seen.at, seen.len, span->last);
            if (next && seen.at[next - 1].last >= span->last + nearly)
                span->until = scrape_after(lifetimes, span->last + nearly - 1);
            else
                span->until = next < seen.len ? seen.at[next].first : NEVER;
            if (span < &vec_last(series->spans))
                span->until = MIN(span->until, span[1].first);
        }
    }
    vec_release(seen);
}

static int by_family(const void *left, const void *right, void *symbols)
{
    const struct series *a = left;
    const struct series *b = right;
    int order = COMPARE(a->family, b->family);
    for (size_t i = 0; i < KEPT_LABELS && !order; i++)
        order = strcmp(symbols_text(symbols, a->labels[i]), symbols_text(symbols, b->labels[i]));
    return order;
}

/* Other shards and scrapers have their own rhythm, so their later samples show no deletion. */
static usec found_gone(const struct lifetimes_builder *builder, const struct observed_object *object,
                       usec last_seen)
{
    const struct lifetimes *out = builder->out;
    usec nearly = nearly_an_interval(out);
    bool is_gone = map_get(&builder->target_ends, object->last_target) >= last_seen + nearly ||
                   out->end > last_seen + out->interval * 5 / 2 || last_seen < object->last_seen;
    /* A cluster never loses all its nodes at once: their metrics were only saved up to an earlier time. */
    if (!out->interval || (object->kind == KIND_NODE && builder->last_node_seen < last_seen + nearly))
        return NEVER;
    return is_gone ? MIN(out->end, scrape_after(out, last_seen + nearly - 1)) : NEVER;
}

static uint64_t object_name_key(const struct lifetimes_builder *builder, const struct observed_object *object)
{
    return lifetime_name_key(object->kind, symbols_text(builder->out->symbols, object->namespace),
                             symbols_text(builder->out->symbols, object->name));
}

static void add_lifetime(struct lifetimes_builder *builder, const struct observed_object *object,
                         struct sample_span period)
{
    struct lifetimes *out = builder->out;
    uint64_t key = object_name_key(builder, object);
    struct lifetime lifetime = { .kind = object->kind,
                                 .namespace = symbols_text(out->symbols, object->namespace),
                                 .name = symbols_text(out->symbols, object->name),
                                 .uid = symbols_text(out->symbols, object->uid),
                                 .first_seen = period.first,
                                 .last_seen = period.last,
                                 .found_gone = found_gone(builder, object, period.last) };
    add_series(builder, &lifetime, object);
    /* Some versions give the UID in only some of a pod's metrics. */
    if (object->uid && map_get(&builder->without_uid, key))
        add_series(builder, &lifetime, map_pointer(&builder->without_uid, key));
    vec_sort_with(lifetime.series, by_family, out->symbols);
    end_spans(out, &lifetime);
    EACH (series, lifetime.series)
        out->has[lifetime.kind][series->family] = true;
    lifetime.created = earliest_stated(&lifetime, FAMILY_CREATED);
    if (object->uid) {
        map_set(&builder->named_by_uid, key, 1);
        map_set(&builder->named_by_uid, hash_mix(key, (uint64_t)lifetime.created), 1);
    }
    vec_push(out->all, lifetime);
}

static void add_unless_known(struct lifetimes_builder *builder, const struct observed_object *object,
                             struct sample_span period)
{
    uint64_t key = object_name_key(builder, object);
    usec created = stated_time(period.value);
    if (object->uid ||
        !map_get(&builder->named_by_uid, created == NEVER ? key : hash_mix(key, (uint64_t)created)))
        add_lifetime(builder, object, period);
}

/* A new time of creation starts a new lifetime. */
static void add_lifetimes(struct lifetimes_builder *builder, const struct observed_object *object)
{
    struct sample_span period = { NEVER, 0, .value = 0 };
    const struct series *created = NULL;
    EACH (index, object->series) {
        const struct series *series = &builder->store->series.at[*index];
        period.first = MIN(period.first, series->spans.at[0].first);
        period.last = MAX(period.last, vec_last(series->spans).last);
        created = series->family == FAMILY_CREATED ? series : created;
    }
    for (size_t i = 0; created && i < created->spans.len; i++) {
        const struct sample_span *span = &created->spans.at[i];
        if (i && span->value != period.value) {
            add_unless_known(builder, object,
                             (struct sample_span){ period.first, span[-1].last, .value = period.value });
            period.first = span->first;
        }
        period.value = span->value;
    }
    if (period.first != NEVER)
        add_unless_known(builder, object, period);
}

static int by_name_and_time(const void *left, const void *right)
{
    const struct lifetime *a = left;
    const struct lifetime *b = right;
    int order = COMPARE(a->kind, b->kind);
    order = order ? order : strcmp(a->namespace, b->namespace);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : COMPARE(a->first_seen, b->first_seen);
    order = order ? order : COMPARE(a->created, b->created);
    return order ? order : strcmp(a->uid, b->uid);
}

static void index_lifetimes(struct lifetimes *out)
{
    vec_sort(out->all, by_name_and_time);
    EACH (lifetime, out->all) {
        if (lifetime == out->all.at || !have_one_name(lifetime - 1, lifetime)) {
            map_set_index(&out->by_name,
                          lifetime_name_key(lifetime->kind, lifetime->namespace, lifetime->name),
                          (size_t)(lifetime - out->all.at));
        } else if (lifetime[-1].found_gone > lifetime->first_seen) {
            lifetime[-1].found_gone = lifetime->first_seen;
            lifetime[-1].last_seen =
                MAX(lifetime[-1].first_seen,
                    MIN(lifetime[-1].last_seen, scrape_before(out, lifetime->first_seen)));
        }
    }
}

/* For how long a pod's kube_pod_info went on after one with other labels had replaced it, or NEVER. */
static usec overlap_of_infos(const struct lifetimes_builder *builder, const struct observed_object *pod)
{
    const struct series *infos[2];
    size_t count = 0;
    EACH (index, pod->series)
        if (builder->store->series.at[*index].family == FAMILY_POD_INFO && count++ < ARRAY_LEN(infos))
            infos[count - 1] = &builder->store->series.at[*index];
    if (count != ARRAY_LEN(infos))
        return NEVER;
    usec old_last = MIN(vec_last(infos[0]->spans).last, vec_last(infos[1]->spans).last);
    usec new_first = MAX(infos[0]->spans.at[0].first, infos[1]->spans.at[0].first);
    return old_last < builder->out->end ? MAX(0, old_last + builder->out->interval - new_first) : NEVER;
}

static void shorten_spans(struct series *series, usec object_last, usec look_back, usec end)
{
    size_t kept = 0;
    usec last = object_last < end ? object_last - look_back : NEVER;
    EACH (span, series->spans) {
        if (series->family == FAMILY_TAINT && span->last < end)
            span->last -= look_back;
        span->last = MAX(span->first, MIN(span->last, last));
        if (span->first <= last || kept == 0)
            series->spans.at[kept++] = *span;
    }
    series->spans.len = kept;
}

/* A range query repeats the last sample of a series for five minutes, unless a staleness marker ends it.
 * Backfilled data has no markers.  It shows in pods that seem to be both Pending and on a node. */
static void undo_look_back(struct lifetimes_builder *builder)
{
    samples overlaps = { 0 };
    EACH (object, builder->store->objects)
        if (object->uid && overlap_of_infos(builder, object) != NEVER)
            vec_push(overlaps, overlap_of_infos(builder, object));
    usec look_back = overlaps.len ? samples_median(&overlaps) : 0;
    vec_release(overlaps);
    if (look_back < nearly_an_interval(builder->out) || look_back > LONGEST_LOOK_BACK)
        return;
    EACH (object, builder->store->objects)
        EACH (index, object->series)
            shorten_spans(&builder->store->series.at[*index], object->last_seen, look_back,
                          builder->out->end);
}

/* If nothing ever shows up soon after it happened, the samples are older than their times say. */
static usec measure_lag(const struct lifetimes *out)
{
    enum { FEWEST_EVENTS = 30 };
    struct map events = { 0 };
    usec lag = out->interval;
    EACH (lifetime, out->all) {
        EACH (series, lifetime->series) {
            usec time = states_past_time(series->family) ? stated_time(series->spans.at[0].value) : NEVER;
            if (time == NEVER || time < out->start)
                continue;
            map_set(&events, (uint64_t)time, 1);
            lag = MIN(lag, series->spans.at[0].first - time);
        }
    }
    bool is_clear = events.count >= FEWEST_EVENTS && lag < out->interval;
    map_release(&events);
    return is_clear ? round_down(MAX(lag, 0), SECOND) : 0;
}

struct lifetimes lifetimes_build(struct metric_store *store)
{
    struct lifetimes out = { .symbols = &store->symbols };
    struct lifetimes_builder builder = { .store = store, .out = &out };
    list_scrapes(&builder);
    EACH (series, store->series)
        tidy_spans(&builder, series);
    undo_look_back(&builder);
    EACH (object, store->objects) {
        if (object->kind == KIND_POD && !object->uid)
            map_set_pointer(&builder.without_uid, object_name_key(&builder, object), object);
        if (object->kind == KIND_NODE)
            builder.last_node_seen = MAX(builder.last_node_seen, object->last_seen);
    }
    EACH (object, store->objects)
        if (object->uid)
            add_lifetimes(&builder, object);
    EACH (object, store->objects)
        if (!object->uid)
            add_lifetimes(&builder, object);
    index_lifetimes(&out);
    out.lag = measure_lag(&out);
    map_release(&builder.target_ends);
    map_release(&builder.without_uid);
    map_release(&builder.named_by_uid);
    return out;
}

void lifetimes_release(struct lifetimes *lifetimes)
{
    EACH (lifetime, lifetimes->all) {
        EACH (series, lifetime->series)
            vec_release(series->spans);
        vec_release(lifetime->series);
    }
    vec_release(lifetimes->all);
    vec_release(lifetimes->scrapes);
    map_release(&lifetimes->by_name);
}
