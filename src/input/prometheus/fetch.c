#include "input/prometheus/fetch.h"

#include <stdio.h>

#include "input/prometheus/metric_files.h"
#include "input/prometheus/query.h"
#include "input/prometheus/store.h"

#define FIRST_WINDOW (15 * MINUTE)
#define LONGEST_WINDOW (12 * HOUR)
/* A shorter window repeats each series' labels for too few samples, so the series are split first. */
#define SHORT_WINDOW (4 * MINUTE)
#define LONGEST_SCRAPE_INTERVAL (5 * MINUTE)

enum {
    SMALL_ANSWER = 2 << 20, /* the window grows while answers are smaller than this */
    MOST_STEPS = 10000,     /* in one range query; Prometheus allows 11,000 */
    MOST_NAME_SPLITS = 24,
    SUCCESSES_TO_GROW = 8, /* after a refusal */
};

/* Some of the series, from some time to the end of the range. */
struct part {
    const struct metric_group *group;
    size_t first_type, end_type; /* of the group's metrics */
    unsigned name_splits;        /* how often the objects have been halved by their names */
    uint32_t halves;             /* which half was taken each time */
    usec from, window;
    double share; /* of the whole work */
};

struct fetcher {
    const struct prometheus_source *source;
    const struct series_selector *selector;
    const struct metric_store *store;
    struct sample_sink store_sink;
    struct query_runner runner;
    const struct progress *progress;
    double done;
};

static const struct metric_type usage_types[] = { { .name = "cpu_usage_seconds_total" },
                                                  { .name = "memory_working_set_bytes" } };
static const struct metric_group usage_group = { KIND_OTHER, "container", "pod", usage_types,
                                                 ARRAY_LEN(usage_types) };

/* Each split tests one bit of one of the name's last characters, so the two halves never overlap.  A pod's
 * name may be in either of two labels, which take turns. */
static void write_name_matcher(const struct part *part, unsigned split, struct text *query)
{
    bool has_two_labels = part->group->kind == KIND_POD;
    unsigned test = has_two_labels ? split / 2 : split;
    text_format(query, ",%s%s%s\".*[", has_two_labels && split % 2 ? "exported_" : "",
                part->group->name_label, part->halves >> split & 1 ? "=~" : "!~");
    for (const char *letter = "0123456789abcdefghijklmnopqrstuvwxyz"; *letter; letter++)
        if (*letter >> test % 4 & 1)
            text_append(query, letter, 1);
    text_format(query, "].{%u}\"", test / 4);
}

static void write_selector(const struct fetcher *fetcher, const struct part *part, struct text *query)
{
    text_format(query, "{" METRIC_NAME_LABEL "=~\"");
    for (size_t i = part->first_type; i < part->end_type; i++) {
        text_format(query, "%s", i > part->first_type ? "|" : "");
        write_metric_name(part->group, &part->group->types[i], query);
    }
    text_format(query, "\"");
    if (fetcher->selector)
        series_selector_write(fetcher->selector, query);
    for (unsigned split = 0; split < part->name_splits; split++)
        write_name_matcher(part, split, query);
    text_format(query, "}");
}

static struct brief unix_text(usec time)
{
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, "%lld.%03lld", (long long)(time / SECOND),
             (long long)(time % SECOND / MILLISECOND));
    return brief;
}

/* Prometheus 3 leaves out the first instant of a range, and earlier releases do not.  So each range starts a
 * millisecond early, and the store ignores a sample that it gets twice. */
static enum query_outcome query_window(struct fetcher *fetcher, const struct part *part, usec to)
{
    usec step = fetcher->source->step;
    struct text query = { 0 };
    text_format(&query, "%s", step ? "last_over_time(" : "");
    write_selector(fetcher, part, &query);
    text_format(&query, "[%lldms]%s",
                (long long)((step ? step : to - part->from + MILLISECOND) / MILLISECOND), step ? ")" : "");
    const struct brief times[] = { unix_text(part->from), unix_text(to), unix_text(step) };
    const struct http_parameter instant[] = { { "query", query.at }, { "time", times[1].text }, { 0 } };
    const struct http_parameter range[] = { { "query", query.at },
                                            { "start", times[0].text },
                                            { "end", times[1].text },
                                            { "step", times[2].text },
                                            { 0 } };
    enum query_outcome outcome =
        query_run(&fetcher->runner, step ? "query_range" : "query", step ? range : instant);
    text_release(&query);
    return outcome;
}

static usec shortest_window(const struct fetcher *fetcher)
{
    return fetcher->source->step ? fetcher->source->step : SECOND;
}

static usec longest_window(const struct fetcher *fetcher)
{
    return fetcher->source->step ? MIN(fetcher->source->step, LONGEST / MOST_STEPS) * MOST_STEPS
                                 : LONGEST_WINDOW;
}

/* Keep one half of the part's series in `part`, and put the other in `other`.  Return false if they cannot be
 * split further. */
static bool split_series(struct part *part, struct part *other)
{
    if (part->end_type - part->first_type == 1 && part->name_splits == MOST_NAME_SPLITS)
        return false;
    part->share /= 2;
    *other = *part;
    if (part->end_type - part->first_type > 1) {
        part->end_type = other->first_type = (part->first_type + part->end_type) / 2;
    } else {
        other->halves |= 1U << part->name_splits;
        other->name_splits = ++part->name_splits;
    }
    return true;
}

typedef VEC(struct part) part_list;

/* Return false if the part cannot be made any smaller. */
static bool shrink(const struct fetcher *fetcher, struct part *part, enum query_outcome outcome,
                   part_list *waiting)
{
    usec shortest = shortest_window(fetcher);
    struct part other;
    part->window = MIN(part->window, fetcher->source->to - part->from + shortest);
    bool splits_time = part->window > MAX(shortest, outcome == QUERY_TOO_LARGE ? SHORT_WINDOW : FIRST_WINDOW);
    if (!splits_time && split_series(part, &other)) {
        vec_push(*waiting, other);
        return true;
    }
    if (part->window <= shortest)
        return false;
    part->window = MAX(shortest, round_down(part->window / 2, shortest));
    return true;
}

static int fetch_part(struct fetcher *fetcher, struct part part, part_list *waiting)
{
    const struct prometheus_source *source = fetcher->source;
    int successes_needed = 0;
    while (part.from <= source->to) {
        usec next = part.from + part.window;
        enum query_outcome outcome =
            query_window(fetcher, &part, MIN(next - MAX(source->step, MILLISECOND), source->to));
        if (outcome == QUERY_FAILED || (outcome != QUERY_DONE && !shrink(fetcher, &part, outcome, waiting)))
            return error_place(fetcher->runner.err, "%s", prometheus_client_name(source->client));
        if (outcome != QUERY_DONE) {
            successes_needed = SUCCESSES_TO_GROW;
            continue;
        }
        if (metric_store_check_one_cluster(fetcher->store, fetcher->runner.err))
            return error_place(fetcher->runner.err, "%s", prometheus_client_name(source->client));
        fetcher->done += part.share * (double)(MIN(next, source->to) - part.from) /
                         (double)MAX(1, source->to - source->from);
        progress_report(fetcher->progress, "fetching", fetcher->done);
        part.from = next;
        if (--successes_needed < 0 && fetcher->runner.answer_size < SMALL_ANSWER)
            part.window = MIN(2 * part.window, longest_window(fetcher));
    }
    return 0;
}

static int fetch_group(struct fetcher *fetcher, const struct metric_group *group, double share)
{
    usec step = fetcher->source->step;
    part_list waiting = { 0 };
    int status = 0;
    vec_push(waiting, (struct part){ group, 0, group->count, .from = fetcher->source->from,
                                     .window = step ? step * MAX(1, FIRST_WINDOW / step) : FIRST_WINDOW,
                                     .share = share });
    while (waiting.len && status == 0) {
        struct part part = waiting.at[--waiting.len];
        status = fetch_part(fetcher, part, &waiting);
    }
    vec_release(waiting);
    return status;
}

static int pass_series(void *context, const series_labels *labels, struct error *err)
{
    const struct sample_sink *sink = &((struct fetcher *)context)->store_sink;
    return sink->series(sink->context, labels, err);
}

static int pass_sample_in_range(void *context, usec time, double value, struct error *err)
{
    const struct fetcher *fetcher = context;
    bool is_in_range = time >= fetcher->source->from && time <= fetcher->source->to;
    return is_in_range ? fetcher->store_sink.sample(fetcher->store_sink.context, time, value, err) : 0;
}

/* The samples may begin or end well within the range, as when that is longer than the server's retention. */
static void note_shorter_range(struct reader *reader, const struct prometheus_source *source)
{
    usec first = NEVER;
    usec last = 0;
    EACH (clock, reader->metrics->clocks) {
        first = MIN(first, clock->first);
        last = MAX(last, clock->last);
    }
    if (MAX(first - source->from, source->to - last) > source->step + LONGEST_SCRAPE_INTERVAL)
        notes_count(
            &reader->trace->reading_notes, NOTE_WARNING, "",
            "imports are shorter than was asked for, as the server has samples only from %s to %s; check "
            "--from and --until against its retention",
            timestamp_text(first).text, timestamp_text(last).text);
}

int prometheus_fetch(struct reader *reader, const struct prometheus_source *source,
                     const struct progress *progress)
{
    /* Pods have most of the samples. */
    const double pods_share = 0.7;
    const double usage_share = 0.15;
    struct metric_store *store = reader_metrics(reader);
    struct fetcher fetcher = { source, reader->series_selector, store, metric_store_sink(store),
                               .progress = progress };
    fetcher.runner = (struct query_runner){ source->client,
                                            { &fetcher, pass_series, pass_sample_in_range },
                                            .err = reader->decoder.err };
    for (const struct metric_group *group = metric_groups; group < metric_groups + metric_group_count;
         group++)
        if (fetch_group(&fetcher, group,
                        group->kind == KIND_POD
                            ? pods_share
                            : (1 - pods_share - usage_share) / (double)(metric_group_count - 1)))
            return -1;
    if (store->scrapes.count == 0)
        return error_set(
            reader->decoder.err,
            "%s: the server has no samples of kube-state-metrics from %s to %s; check --from against its "
            "retention, and any --selector",
            prometheus_client_name(source->client), timestamp_text(source->from).text,
            timestamp_text(source->to).text);
    note_shorter_range(reader, source);
    return fetch_group(&fetcher, &usage_group, usage_share);
}
