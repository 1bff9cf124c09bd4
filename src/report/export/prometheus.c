/* prometheus.c - the text exposition format
 *
 * The exporter labels everything by cluster, namespace and user.  Here the cluster is the run's name, and
 * `run` is added to tell runs of the same name apart.  The results do not say which client made a request, so
 * `user` is constant. */
#include <math.h>

#include "report/export/export.h"
#include "report/render/capture.h"
#include "report/render/escape.h"

enum { MOST_BUCKETS = 20 };

/* Each query gives a run's id and name, a namespace and a value.  A counter's gives further labels after
 * those, under their own names.  A histogram's has a row for each observation, with each run's and
 * namespace's together. It reads from `chosen`, which is the runs. */
struct family {
    const char *name, *type, *help, *sql;
    double first_limit; /* of a histogram, whose limits double */
    int buckets;
};

enum { RUN_ID, RUN_NAME, NAMESPACE, VALUE, MORE_LABELS };

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each query runs over several lines */
static const struct family pod_groups[] = {
    { .name = "api_requests_total", .type = "counter", .help = "Creations and bindings of pods.",
      .sql = ", counts AS (SELECT run_id, run, namespace, count(*) AS created,"
      "  count(scheduled_s) - total(in_place) AS bound FROM pods JOIN chosen USING (run_id) GROUP BY 1, 3) "
      "SELECT run_id, run, namespace, created, 'create' AS verb, 'pods' AS resource, 201 AS code FROM counts "
      "UNION ALL SELECT run_id, run, namespace, bound, 'create', 'pods/binding', 201 FROM counts" },
    { "pod_scheduling_latency_seconds", "histogram", "From a pod's creation to its binding.",
      "SELECT run_id, run, namespace, pending_s FROM pods JOIN chosen USING (run_id) "
      "WHERE scheduled_s NOT NULL AND NOT in_place ORDER BY 1, 3", 0.001, 20 },
    { "batchjob_completion_latency_seconds", "histogram", "From a job's submission to its success.",
      "SELECT run_id, run, namespace, finished_s - submitted_s FROM jobs JOIN chosen USING (run_id) "
      "WHERE outcome = 'succeeded' ORDER BY 1, 3", 1, 12 },
    { .name = "pod_completed_total", .type = "counter", .help = "Pods that ran to their end.",
      .sql = "SELECT run_id, run, namespace, count(*), iif(outcome = 'failed', 'Failed', 'Succeeded') AS phase "
      "FROM pods JOIN chosen USING (run_id) WHERE outcome IN ('succeeded', 'failed') GROUP BY 1, 3, 5" },
    { .name = "pod_deleted_total", .type = "counter", .help = "Pods that were deleted or evicted before their end.",
      .sql = "SELECT run_id, run, namespace, count(*), iif(started_s ISNULL, 'Pending', 'Running') AS phase "
      "FROM pods JOIN chosen USING (run_id) WHERE outcome IN ('deleted', 'evicted') GROUP BY 1, 3, 5" },
    { .name = "podsim_result", .type = "gauge", .help = "The summary table, whose waits include pods that were never placed.",
      .sql = "SELECT run_id, run, NULL, value, metric FROM summary JOIN chosen USING (run_id) WHERE value NOT NULL" },
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

/* Up to the last label, without the closing brace. */
static void put_labels(FILE *out, sqlite3_stmt *row)
{
    fputs("{cluster=\"", out);
    put_label(out, column_text(row, RUN_NAME));
    fprintf(out, "\",run=\"%lld\"", sqlite3_column_int64(row, RUN_ID));
    if (sqlite3_column_type(row, NAMESPACE) != SQLITE_NULL) {
        fputs(",namespace=\"", out);
        put_label(out, column_text(row, NAMESPACE));
        fputs("\",user=\"podsim\"", out);
    }
    for (int column = MORE_LABELS; column < sqlite3_column_count(row); column++) {
        fprintf(out, ",%s=\"", sqlite3_column_name(row, column));
        put_label(out, column_text(row, column));
        fputc('"', out);
    }
}

struct histogram {
    int64_t run_id;
    char *namespace, *labels;         /* NULL before its first observation */
    int64_t counts[MOST_BUCKETS + 1]; /* in each bucket alone; the one after the last has no limit */
    double sum;
};

static void start_histogram(struct histogram *histogram, sqlite3_stmt *row)
{
    struct capture labels;
    *histogram = (struct histogram){ .run_id = sqlite3_column_int64(row, RUN_ID),
                                     .namespace = mem_string(column_text(row, NAMESPACE)) };
    put_labels(capture_open(&labels), row);
    histogram->labels = capture_close(&labels);
}

static void finish_histogram(FILE *out, const struct family *family, struct histogram *histogram)
{
    if (!histogram->namespace)
        return;
    long long count = 0;
    for (int bucket = 0; bucket < family->buckets; bucket++)
        fprintf(out, "%s_bucket%s,le=\"%g\"} %lld\n", family->name, histogram->labels,
                ldexp(family->first_limit, bucket), count += histogram->counts[bucket]);
    count += histogram->counts[family->buckets];
    fprintf(out, "%s_bucket%s,le=\"+Inf\"} %lld\n", family->name, histogram->labels, count);
    fprintf(out, "%s_sum%s} %.15g\n", family->name, histogram->labels, histogram->sum);
    fprintf(out, "%s_count%s} %lld\n", family->name, histogram->labels, count);
    free(histogram->namespace);
    free(histogram->labels);
}

static void put_histograms(FILE *out, const struct family *family, struct database *database,
                           sqlite3_stmt *query)
{
    struct histogram histogram = { 0 };
    while (database_step(database, query)) {
        if (!histogram.namespace || histogram.run_id != sqlite3_column_int64(query, RUN_ID) ||
            !same(histogram.namespace, column_text(query, NAMESPACE))) {
            finish_histogram(out, family, &histogram);
            start_histogram(&histogram, query);
        }
        double value = seconds(column_time(query, VALUE));
        int bucket = 0;
        while (bucket < family->buckets && value > ldexp(family->first_limit, bucket))
            bucket++;
        histogram.counts[bucket]++;
        histogram.sum += value;
    }
    finish_histogram(out, family, &histogram);
}

static void put_samples(FILE *out, const struct family *family, struct database *database,
                        sqlite3_stmt *query)
{
    while (database_step(database, query)) {
        fputs(family->name, out);
        put_labels(out, query);
        fprintf(out, "} %.15g\n", sqlite3_column_double(query, VALUE));
    }
}

void export_prometheus(FILE *out, struct database *database, const struct subject *subject)
{
    for (const struct family *family = pod_groups; family < pod_groups + ARRAY_LEN(pod_groups); family++) {
        struct text sql = { 0 };
        text_format(&sql, "WITH chosen AS (SELECT run_id, name AS run FROM runs WHERE run_id IN (");
        subject_run_ids(subject, &sql);
        text_format(&sql, ")) %s", family->sql);
        fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name, family->type);
        (family->buckets ? put_histograms : put_samples)(out, family, database,
                                                         database_query(database, sql.at, 0));
        text_release(&sql);
    }
}
