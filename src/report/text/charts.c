#include "report/text/charts.h"

#include <math.h>

#include "report/render/format.h"

enum { COLUMNS = 64, BAR_WIDTH = 36 };

enum series { CREATED, SCHEDULED, RUNNING, PENDING, SERIES };

struct curves {
    double values[COLUMNS][SERIES];
    double highest[SERIES];
};

/* A column has the values at its end, except that it has the peak of PENDING, so that no spike is lost. */
static void read_curves(struct curves *curves, struct database *database, int64_t run_id, usec end)
{
    double now[SERIES] = { 0 };
    double pending = 0;
    size_t column = 0;
    sqlite3_stmt *query = database_query(database,
                                         "SELECT time_s, created, scheduled, running, pending FROM "
                                         "throughput WHERE run_id = ?1 ORDER BY time_s",
                                         run_id);
    while (database_step(database, query)) {
        while (column < COLUMNS - 1 &&
               (double)end * (double)(column + 1) / COLUMNS < (double)column_time(query, 0)) {
            memcpy(curves->values[column++], now, sizeof now);
            now[PENDING] = pending;
        }
        pending = sqlite3_column_double(query, 4);
        now[CREATED] += sqlite3_column_double(query, 1);
        now[SCHEDULED] += sqlite3_column_double(query, 2);
        now[RUNNING] = sqlite3_column_double(query, 3);
        now[PENDING] = fmax(now[PENDING], pending);
        for (enum series series = 0; series < SERIES; series++)
            curves->highest[series] = fmax(curves->highest[series], now[series]);
    }
    if (column < COLUMNS)
        memcpy(curves->values[column], now, sizeof now);
}

static void print_time_axis(FILE *out, usec origin, usec end)
{
    char left[64];
    char right[96];
    snprintf(left, sizeof left, "0%s", real_time_text(origin, 0).text);
    snprintf(right, sizeof right, "%s%s", duration_text(end).text, real_time_text(origin, end).text);
    fprintf(out, "%*s%s%*s\n", LABEL_WIDTH, "", left, COLUMNS - (int)strlen(left), right);
}

static void print_scale(FILE *out, bool is_top, double highest)
{
    fprintf(out, "%*s ┤", LABEL_WIDTH - 2, is_top ? counted_text(highest, "pod").text : "");
}

/* RUNNING lies within SCHEDULED, and that within CREATED, so they are drawn as layers.  The lightest layer is
 * then the pods that have not been placed. */
void print_curves(FILE *out, struct database *database, int64_t run_id, int height)
{
    static const char *const shades[] = { " ", "░", "▒", "█" };
    static const char *const legend[] = { "  ░ CREATED so far", "  ▒ SCHEDULED so far", "  █ RUNNING" };
    struct curves curves = { 0 };
    usec end = database_number(database, "SELECT round(end_s * 1e6) FROM runs WHERE run_id = ?1", run_id);
    read_curves(&curves, database, run_id, end);
    for (int row = 0; row < height; row++) {
        double level = row == height - 1 ? 1 : curves.highest[CREATED] * (height - row - 0.5) / height;
        print_scale(out, row == 0, curves.highest[CREATED]);
        for (size_t column = 0; column < COLUMNS; column++) {
            size_t layers = 0;
            while (layers < ARRAY_LEN(legend) && curves.values[column][layers] >= level)
                layers++;
            fputs(shades[layers], out);
        }
        fprintf(out, "%s\n", row < (int)ARRAY_LEN(legend) ? legend[row] : "");
    }
    print_time_axis(out, stored_origin(database, run_id), end);
}

/* The stored buckets go 1, 2, 5, 10.  A screen has room for only one to each power of ten. */
void print_histogram(FILE *out, struct database *database, int64_t run_id)
{
    enum { DECADES = 16 };
    double counts[DECADES] = { 0 };
    double most = 1;
    int first = DECADES;
    int last = 0;
    sqlite3_stmt *query = database_query(
        database, "SELECT le_s, count FROM pending_histogram WHERE run_id = ?1 AND count > 0", run_id);
    while (database_step(database, query)) {
        int decade = (int)fmax(0, fmin(DECADES - 1, ceil(log10(sqlite3_column_double(query, 0)) + 1.9)));
        counts[decade] += sqlite3_column_double(query, 1);
        most = fmax(most, counts[decade]);
        first = MIN(first, decade);
        last = MAX(last, decade);
    }
    for (int decade = first; decade <= last; decade++) {
        fprintf(out, "%-*sup to %-10s", LABEL_WIDTH, decade == first ? "Pending for" : "",
                seconds_text(pow(10, decade - 2)).text);
        print_bar(out, counts[decade] / most, BAR_WIDTH);
        fprintf(out, " %s\n", counted_text(counts[decade], "pod").text);
    }
}

struct small_chart {
    enum series series;
    double highest;
    int height;
};

static void print_small_chart(FILE *out, struct small_chart chart, const struct curves *curves,
                              const char *name)
{
    static const char *const eighths[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    for (int row = 0; row < chart.height; row++) {
        print_scale(out, row == 0, chart.highest);
        for (size_t column = 0; column < COLUMNS; column++) {
            double filled = ceil(8 * chart.height * curves->values[column][chart.series] / chart.highest);
            fputs(eighths[(int)fmax(0, fmin(8, filled - 8 * (chart.height - 1 - row)))], out);
        }
        if (row == chart.height - 1) {
            fputs("  ", out);
            print_cell(out, name, 0);
        }
        fputc('\n', out);
    }
}

/* A job that waits for admission has no Pending pods, so a chart of those would flatter the policy that holds
 * it back.  The running pods are drawn then, and also when no pod was Pending. */
void print_compared_curves(FILE *out, struct database *database, const struct subject *comparison)
{
    size_t count = comparison->runs.len;
    struct curves *curves = NEW(struct curves, count);
    double highest[SERIES] = { 0 };
    usec end = 0;
    EACH (run, comparison->runs)
        end = MAX(end, llround(fmin(run->end_s, seconds(LONGEST)) * (double)SECOND));
    for (size_t i = 0; i < count; i++) {
        read_curves(&curves[i], database, comparison->runs.at[i].id, end);
        for (enum series series = 0; series < SERIES; series++)
            highest[series] = fmax(highest[series], curves[i].highest[series]);
    }
    bool holds_jobs = database_number(
        database, "SELECT count(*) FROM differences WHERE comparison_id = ?1 AND metric = 'wait.mean'",
        comparison->comparison_id);
    enum series series = holds_jobs || highest[PENDING] == 0 ? RUNNING : PENDING;
    struct small_chart chart = { series, highest[series], count > 2 ? 1 : 2 };
    if (chart.highest > 0) {
        fputc('\n', out);
        print_labelled(out, series == PENDING ? "Pending pods" : "Running pods", "over time, with seed %lld",
                       (long long)database_number(database, "SELECT seed FROM runs WHERE run_id = ?1",
                                                  vec_last(comparison->runs).id));
        for (size_t i = 0; i < count; i++)
            print_small_chart(out, chart, &curves[i], comparison->runs.at[i].name);
        print_time_axis(out, comparison->origin, end);
    }
    free(curves);
}
