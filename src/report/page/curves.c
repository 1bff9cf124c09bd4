/* curves.c - charts of the tables that follow a run over time, and of its waits
 *
 * A new curve is a `struct curve`: a query, and how to lay out what it gives. */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/format.h"
#include "report/render/svg_chart.h"
#include "results/metrics/round_durations.h"

enum { MOST_COLUMNS = 300, MOST_CHARTS = 8 };

/* The query gives a chart's title, a series' name, a time and a value, with each series' rows together and in
 * order of time.  A value holds until the next. */
struct curve {
    const char *sql;
    struct axis y;
    /* Each run has a chart of its own, all to one scale, with series in these colours.  If NULL, the runs
     * share each chart, in their own colours, and a series that has a name is dashed. */
    const enum colour *colours;
    bool peaks;    /* a column shows the highest value since the column before, so that no spike is lost */
    struct axis x; /* if it has an end, in place of time; its columns are 1 apart */
};

struct drawing {
    struct report *report;
    const struct curve *curve;
    struct chart blank;
    VEC(struct chart) charts;
    size_t first_open; /* the charts before it belong to other runs */
};

/* A series that is being filled from the left. */
struct series_cursor {
    double *values; /* NULL if there was no room for its chart */
    size_t column;
    double held, peak;
};

static struct chart *chart_for(struct drawing *drawing, const char *title)
{
    EACH (chart, drawing->charts)
        if (chart >= drawing->charts.at + drawing->first_open && same(chart->title, title))
            return chart;
    if (drawing->charts.len == MOST_CHARTS)
        return NULL;
    vec_push(drawing->charts, drawing->blank);
    vec_last(drawing->charts).title = mem_string(title);
    return &vec_last(drawing->charts);
}

static struct series_cursor start_series(struct drawing *drawing, const struct shown_run *run,
                                         const char *title, const char *name)
{
    const enum colour *colours = drawing->curve->colours;
    struct chart *chart = chart_for(drawing, colours && drawing->report->runs.len > 1 ? run->name : title);
    if (!chart)
        return (struct series_cursor){ 0 };
    if (colours)
        return (struct series_cursor){ .values = chart_add_series(chart, name, colours[chart->series.len]) };
    struct text full_name = { 0 };
    text_format(&full_name, "%s%s%s", run->name, *name ? ", " : "", name);
    double *values = chart_add_series(chart, full_name.at, colour_of(drawing->report, run));
    vec_last(chart->series).dashed = *name;
    text_release(&full_name);
    return (struct series_cursor){ .values = values };
}

/* Fill the columns that lie before `time`.  Those past the first that reaches the run's end have no value. */
static void advance(const struct drawing *drawing, const struct shown_run *run, struct series_cursor *cursor,
                    double time)
{
    double step = drawing->blank.step;
    for (; cursor->values && cursor->column < drawing->blank.columns && (double)cursor->column * step < time;
         cursor->column++) {
        bool ended = cursor->column && !(drawing->curve->x.end > 0) &&
                     (double)(cursor->column - 1) * step >= run->end_s;
        cursor->values[cursor->column] = ended                   ? NAN
                                         : drawing->curve->peaks ? fmax(cursor->peak, cursor->held)
                                                                 : cursor->held;
        cursor->peak = 0;
    }
}

static void read_run(struct drawing *drawing, const struct shown_run *run)
{
    struct database *database = drawing->report->database;
    struct text title = { 0 };
    struct text name = { 0 };
    struct series_cursor cursor = { 0 };
    drawing->first_open = drawing->curve->colours ? drawing->charts.len : 0;
    for (sqlite3_stmt *query = database_query(database, drawing->curve->sql, run->id);
         database_step(database, query);) {
        if (!same(column_text(query, 0), text_string(&title)) ||
            !same(column_text(query, 1), text_string(&name))) {
            advance(drawing, run, &cursor, INFINITY);
            text_reset(&title);
            text_reset(&name);
            text_format(&title, "%s", column_text(query, 0));
            text_format(&name, "%s", column_text(query, 1));
            cursor = start_series(drawing, run, text_string(&title), text_string(&name));
        }
        advance(drawing, run, &cursor, sqlite3_column_double(query, 2));
        cursor.held = sqlite3_column_double(query, 3);
        cursor.peak = fmax(cursor.peak, cursor.held);
    }
    advance(drawing, run, &cursor, INFINITY);
    text_release(&title);
    text_release(&name);
}

/* Columns fall on round times, at least a second apart as the stored rows are, so that hovering shows those
 * rows. */
static struct chart blank_chart(const struct report *report, const struct curve *curve)
{
    struct chart chart = { .style = curve->colours ? CHART_AREAS : CHART_LINES,
                           .x = time_axis(report),
                           .y = curve->y };
    chart.step = fmax(1, axis_step(chart.x, MOST_COLUMNS));
    if (curve->x.end > 0) {
        chart.x = curve->x;
        chart.step = 1;
    }
    chart.columns = (size_t)ceil(chart.x.end / chart.step) + 1;
    return chart;
}

/* Charts in which everything is 0 are left out. */
static void draw_curves(struct report *report, const struct curve *curves, size_t count)
{
    FILE *out = NULL;
    for (const struct curve *curve = curves; curve < curves + count; curve++) {
        struct drawing drawing = { .report = report, .curve = curve, .blank = blank_chart(report, curve) };
        EACH (run, report->runs)
            read_run(&drawing, run);
        double highest = 0;
        EACH (chart, drawing.charts)
            highest = fmax(highest, chart_highest(chart));
        EACH (chart, drawing.charts) {
            if (chart_highest(chart) > 0) {
                if (!out)
                    charts_open(out = document_content(&report->document));
                chart->y.end = curve->colours ? highest : chart->y.end;
                chart_draw(out, chart);
            }
            chart_release(chart);
        }
        vec_release(drawing.charts);
    }
    if (out)
        charts_close(out);
}

void draw_throughput(struct report *report)
{
    static const enum colour colours[] = { COLOUR_CREATED, COLOUR_SCHEDULED, COLOUR_RUNNING };
    static const struct curve curve = {
        "WITH t AS (SELECT * FROM throughput WHERE run_id = ?1) SELECT 'Curves', name, time_s, value FROM ("
        "  SELECT 1 AS rank, 'CREATED' AS name, time_s, sum(created) OVER (ORDER BY time_s) AS value FROM t"
        "  UNION ALL SELECT 2, 'SCHEDULED', time_s, sum(scheduled) OVER (ORDER BY time_s) FROM t"
        "  UNION ALL SELECT 3, 'RUNNING', time_s, running FROM t) ORDER BY rank, time_s",
        { "pods", "", 0, 0 },
        .colours = colours,
    };
    draw_curves(report, &curve, 1);
}

void draw_queue(struct report *report)
{
    static const struct curve curves[] = {
        { "SELECT 'Pending pods', '', time_s, pending FROM throughput WHERE run_id = ?1 ORDER BY time_s",
          { "waiting for a node", "", 0, 0 },
          .peaks = true },
        { "WITH holds AS (SELECT from_s, from_s + seconds AS to_s, at_end FROM job_periods WHERE run_id = ?1 "
          "AND held AND"
          "  (seconds >= 1 OR at_end)) "
          "SELECT 'Held jobs', '', time_s, sum(sum(change)) OVER (ORDER BY time_s) FROM (SELECT 0 AS time_s, "
          "0 AS change"
          "  UNION ALL SELECT from_s, 1 FROM holds UNION ALL SELECT to_s, -1 FROM holds WHERE NOT at_end) "
          "GROUP BY time_s",
          { "waiting for admission", "", 0, 0 },
          .peaks = true },
    };
    draw_curves(report, curves, ARRAY_LEN(curves));
}

void draw_utilisation(struct report *report)
{
    static const struct curve curves[] = {
        { .sql = "SELECT resource, '', from_s, coalesce(100 * requested / allocatable, 0) FROM utilisation "
                 "WHERE run_id = ?1 AND resource <> 'pods' ORDER BY resource <> 'cpu', resource, from_s",
          .y = { "requests as a share of allocatable", "%", 100, 0 } },
    };
    draw_curves(report, curves, ARRAY_LEN(curves));
}

#define BY_ARRIVALS(title, value)                                                                            \
    "SELECT '" title "', '', arrived_percent, " value " FROM gpu_curve WHERE run_id = ?1 AND "               \
    "arrived_percent NOT NULL"
#define BY_TIME(title, value) "SELECT '" title "', '', time_s, " value " FROM gpu_curve WHERE run_id = ?1"

void draw_gpus(struct report *report)
{
    struct axis x = { "GPUs requested so far, as a share of all GPUs", "%", 0, 0 };
    struct axis y = { "share of all GPUs", "%", 0, 0 };
    EACH (run, report->runs)
        x.end = fmax(x.end, round(stored_metric(report->database, run->id, "gpu_arrived_percent")));
    const struct curve inflated[] = {
        { BY_ARRIVALS("Allocated", "allocated_percent"), y, .x = x },
        { BY_ARRIVALS("Idle although requested", "max(0, min(arrived_percent, 100) - allocated_percent)"), y,
          .x = x },
        { BY_ARRIVALS("Fragmented", "fragmented_percent"), y, .x = x },
    };
    const struct curve timed[] = {
        { .sql = BY_TIME("Allocated", "allocated_percent"), .y = y },
        { .sql = BY_TIME("Fragmented", "fragmented_percent"), .y = y },
    };
    draw_curves(report, x.end > 0 ? inflated : timed, x.end > 0 ? ARRAY_LEN(inflated) : ARRAY_LEN(timed));
}

/* The table has each pool's levels, so their total is the running sum of their changes. */
#define TOTAL_OF_POOLS(title, column)                                                                        \
    "SELECT '" title "', '', time_s, sum(sum(change)) OVER (ORDER BY time_s) FROM (SELECT time_s, " column   \
    " - lag(" column ", 1, 0) OVER (PARTITION BY pool ORDER BY time_s, rowid) AS change FROM cost "          \
    "WHERE run_id = ?1 AND " column " NOT NULL) GROUP BY time_s"

void draw_cost(struct report *report)
{
    static const struct curve curves[] = {
        { .sql = TOTAL_OF_POOLS("Cost", "cost_per_hour"), .y = { "per hour", "", 0, 0 } },
        { .sql = TOTAL_OF_POOLS("Nodes", "nodes"), .y = { "in the cluster", "", 0, 0 } },
        { .sql = "WITH ours AS (SELECT * FROM nodes WHERE run_id = ?1), "
                 "types AS (SELECT instance_type, count(*) AS nodes FROM ours GROUP BY 1 HAVING max(added_s "
                 "> 0 OR removed_s NOT NULL)"
                 "  ORDER BY 2 DESC, 1 LIMIT 6), "
                 "steps AS (SELECT instance_type, added_s AS time_s, 1 AS step FROM ours"
                 "  UNION ALL SELECT instance_type, removed_s, -1 FROM ours WHERE removed_s NOT NULL) "
                 "SELECT instance_type, '', time_s, sum(sum(step)) OVER (PARTITION BY instance_type ORDER BY "
                 "time_s) "
                 "FROM steps JOIN types USING (instance_type) GROUP BY 1, 3 ORDER BY nodes DESC, 1, 3",
          .y = { "nodes of this type", "", 0, 0 },
          .peaks = true },
    };
    bool priced_or_scaled = false;
    EACH (run, report->runs)
        priced_or_scaled |= !isnan(stored_metric(report->database, run->id, "cost")) ||
                            stored_metric(report->database, run->id, "autoscaler.added") >= 0;
    if (priced_or_scaled)
        draw_curves(report, curves, ARRAY_LEN(curves));
}

void draw_replicas(struct report *report)
{
    static const struct curve curve = {
        .sql =
            "WITH ours AS (SELECT namespace || '/' || name AS service, *, lag(ready) OVER service > ready OR"
            "    lag(desired) OVER service <> desired AS moved FROM replicas WHERE run_id = ?1 AND kind <> "
            "'DaemonSet'"
            "  WINDOW service AS (PARTITION BY namespace, name ORDER BY time_s)), "
            "busiest AS (SELECT service, total(moved) AS moves FROM ours GROUP BY 1 HAVING moves > 0 ORDER "
            "BY 2 DESC, 1 LIMIT 6) "
            "SELECT service, series, time_s, iif(series = '', ready, desired) FROM ours JOIN busiest USING "
            "(service), "
            "(SELECT '' AS series UNION SELECT 'desired') ORDER BY moves DESC, 1, 2, 3",
        .y = { "ready pods", "", 0, 0 },
    };
    draw_curves(report, &curve, 1);
}

void draw_shares(struct report *report)
{
    static const struct curve curve = {
        .sql = "WITH ours AS (SELECT * FROM queue_shares WHERE run_id = ?1), "
               "fullest AS (SELECT resource FROM (SELECT DISTINCT resource FROM ours) JOIN summary"
               "  ON run_id = ?1 AND metric = 'utilisation.' || resource ORDER BY value DESC LIMIT 1), "
               "busiest AS (SELECT queue, resource FROM ours JOIN fullest USING (resource) GROUP BY queue"
               "  ORDER BY sum(used) DESC LIMIT 6), "
               "shares AS (SELECT iif(queue = '', 'no queue', 'queue ' || queue) || ': ' || resource ||"
               "      iif(resource = 'memory', ', GiB', '') AS title, iif(resource = 'memory', 1 << 30, 1) "
               "AS unit,"
               "    lag(time_s, 1, 0) OVER (PARTITION BY queue ORDER BY time_s) AS from_s, used, entitled"
               "  FROM ours JOIN busiest USING (queue, resource)) "
               "SELECT title, '', from_s, used / unit FROM shares UNION ALL "
               "SELECT title, 'entitled', from_s, entitled / unit FROM shares WHERE entitled NOT NULL ORDER "
               "BY 1, 2, 3",
        .y = { "requested", "", 0, 0 },
    };
    draw_curves(report, &curve, 1);
}

void draw_evictions(struct report *report)
{
    static const struct curve curve = {
        .sql = "SELECT 'Pods evicted', '', time_s, sum(count(*)) OVER (ORDER BY time_s) FROM evictions "
               "WHERE run_id = ?1 GROUP BY time_s UNION ALL SELECT 'Pods evicted', '', 0, 0 "
               "WHERE NOT EXISTS (SELECT 1 FROM evictions WHERE run_id = ?1) ORDER BY 3",
        .y = { "so far", "", 0, 0 },
    };
    draw_curves(report, &curve, 1);
}

/* Every run's buckets start at the same limit and go the same way, so a bucket's position names it. */
enum { MOST_BUCKETS = 64, PER_DECADE = 3 };

struct buckets {
    struct brief limits[MOST_BUCKETS];
    double counts[MOST_RUNS_DRAWN][MOST_BUCKETS], totals[MOST_RUNS_DRAWN];
    size_t first, end; /* of those in which some run has a pod */
};

static void count_in_bucket(struct buckets *buckets, size_t run, size_t bucket, double pods)
{
    buckets->totals[run] += pods;
    buckets->counts[run][bucket] += pods;
    if (pods > 0) {
        buckets->first = MIN(buckets->first, bucket);
        buckets->end = MAX(buckets->end, bucket + 1);
    }
}

static void read_pending_times(const struct report *report, struct buckets *buckets)
{
    for (size_t run = 0; run < report->runs.len; run++) {
        sqlite3_stmt *query = database_query(
            report->database,
            "SELECT le_s, count FROM pending_histogram WHERE run_id = ?1 ORDER BY le_s LIMIT ?2",
            report->runs.at[run].id);
        sqlite3_bind_int(query, 2, MOST_BUCKETS);
        for (size_t i = 0; database_step(report->database, query); i++) {
            buckets->limits[i] = seconds_text(sqlite3_column_double(query, 0));
            count_in_bucket(buckets, run, i, sqlite3_column_double(query, 1));
        }
    }
}

/* The pods of a job that was never admitted count too. */
static void read_whole_waits(const struct report *report, struct buckets *buckets)
{
    usec limits[MOST_BUCKETS];
    size_t count = 0;
    for (usec limit = MILLISECOND; count < MOST_BUCKETS && limit < LONGEST;
         limit = next_round_duration(limit)) {
        buckets->limits[count] = duration_text(limit);
        limits[count++] = limit;
    }
    for (size_t run = 0; run < report->runs.len; run++) {
        sqlite3_stmt *query =
            database_query(report->database,
                           "SELECT pending_s + coalesce(held_s, 0), 1 FROM pods WHERE run_id = ?1 UNION ALL "
                           "SELECT sum(seconds), max(pods) "
                           "FROM job_periods WHERE run_id = ?1 AND pods > 0 AND (namespace, name) IN (SELECT "
                           "namespace, gang FROM jobs "
                           "WHERE run_id = ?1 AND admitted_s IS NULL) GROUP BY namespace, name",
                           report->runs.at[run].id);
        while (database_step(report->database, query)) {
            size_t bucket = 0;
            for (usec wait = column_time(query, 0); bucket + 1 < count && wait > limits[bucket];)
                bucket++;
            count_in_bucket(buckets, run, bucket, sqlite3_column_double(query, 1));
        }
    }
}

typedef void bucket_reader(const struct report *report, struct buckets *buckets);

static void draw_distribution(struct report *report, bucket_reader *read, const char *axis,
                              const char *remark)
{
    struct buckets buckets = { .first = MOST_BUCKETS };
    read(report, &buckets);
    if (!buckets.end)
        return;
    struct text titles[2] = { 0 };
    text_format(&titles[0], "Histogram%s", remark);
    text_format(&titles[1], "Cumulative%s", remark);
    /* An empty bucket in front shows where the waits begin. */
    size_t first = buckets.first ? buckets.first - 1 : 0;
    struct chart histogram = { .title = titles[0].at,
                               .style = CHART_BARS,
                               .x = { axis, "s", 0, 0 },
                               .y = { "pods in each bucket", "", 0, 0 },
                               .columns = buckets.end - first,
                               .labels = buckets.limits + first,
                               .label_lead = "up to" };
    /* A long axis names only the powers of ten, or every other one. */
    histogram.tick_every = histogram.columns <= 6 ? 1 : histogram.columns <= 21 ? PER_DECADE : 2 * PER_DECADE;
    histogram.first_tick = (histogram.tick_every - first % histogram.tick_every) % histogram.tick_every;
    struct chart cumulative = histogram;
    cumulative.title = titles[1].at;
    cumulative.style = CHART_LINES;
    cumulative.y = (struct axis){ "share of pods that waited at most this long", "%", 100, 0 };
    for (size_t run = 0; run < report->runs.len; run++) {
        double *counts = chart_add_series(&histogram, report->runs.at[run].name, run_colour(run));
        double *shares = chart_add_series(&cumulative, report->runs.at[run].name, run_colour(run));
        double so_far = 0;
        for (size_t column = 0; column < histogram.columns; column++) {
            so_far += counts[column] = buckets.counts[run][first + column];
            shares[column] = 100 * so_far / fmax(1, buckets.totals[run]);
        }
    }
    FILE *out = document_content(&report->document);
    charts_open(out);
    chart_draw(out, &histogram);
    chart_draw(out, &cumulative);
    charts_close(out);
    chart_release(&histogram);
    chart_release(&cumulative);
}

void draw_waits(struct report *report)
{
    bool holds = false;
    EACH (run, report->runs)
        holds |= stored_metric(report->database, run->id, "wait.mean") >
                 fmax(0, stored_metric(report->database, run->id, "pending.mean"));
    if (holds)
        draw_distribution(report, read_whole_waits, "wait from submission, up to",
                          ", with the time held for admission");
    draw_distribution(report, read_pending_times, "Pending time, up to", "");
}
