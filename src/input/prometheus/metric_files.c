#include "input/prometheus/metric_files.h"

#include "format/prometheus_answers.h"
#include "format/prometheus_text.h"
#include "input/prometheus/store.h"

struct metric_store *reader_metrics(struct reader *reader)
{
    if (!reader->metrics)
        reader->metrics = metric_store_create(reader->series_selector);
    return reader->metrics;
}

static int refuse_other_metrics(struct reader *reader, const char *name)
{
    return error_set(
        reader->decoder.err,
        "%s: these metrics are not those of kube-state-metrics; save the series {__name__=~\"kube_.+\"} "
        "with their names, and not the result of a function",
        name);
}

int read_metrics_text(struct reader *reader, const char *name, struct stream *stream)
{
    struct metric_store *store = reader_metrics(reader);
    struct sample_sink sink = metric_store_sink(store);
    size_t before = store->relevant_series;
    size_t failed_line = prometheus_text_read(stream, &sink, reader->decoder.err);
    reader->recognised += store->relevant_series - before;
    if (failed_line)
        return error_place(reader->decoder.err, "%s:%zu", name, failed_line);
    return store->relevant_series > before ? 0 : refuse_other_metrics(reader, name);
}

int read_metrics_answers(struct reader *reader, const char *name, struct stream *stream)
{
    struct error *err = reader->decoder.err;
    struct metric_store *store = reader_metrics(reader);
    struct sample_sink sink = metric_store_sink(store);
    size_t before = store->relevant_series;
    size_t all_before = store->all_series;
    struct answers_outcome outcome = prometheus_answers_read(stream, &sink, err);
    reader->recognised += store->relevant_series - before + (outcome.warning.len > 0);
    if (outcome.warning.len) {
        struct error cause = *err;
        error_format(err, "%.200s (\"%.300s\"); run the query again, over a shorter range if need be",
                     cause.message, text_string(&outcome.warning));
    }
    text_release(&outcome.warning);
    if (outcome.fault)
        return error_place(err, "%s:%zu", name, outcome.line);
    return store->relevant_series > before || store->all_series == all_before
               ? 0
               : refuse_other_metrics(reader, name);
}
