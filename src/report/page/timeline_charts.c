/* timeline_charts.c - charts with a row for each node or job, and time across */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/render/svg_chart.h"
#include "results/metrics/level.h"
#include "results/metrics/usage.h"

enum { SHADES = 10, MOST_JOBS = 30, NAMED_ROW_PX = 13, BAND_PX = 6 };

static double canvas_x(const struct report *report, double time)
{
    return CANVAS * fmax(0, fmin(1, time / time_axis(report).end));
}

/* Draw a chart for each run that has the rows. */
static void draw_each(struct report *report, const char *count_sql,
                      void (*draw)(struct report *report, const struct shown_run *run, int64_t count))
{
    FILE *out = NULL;
    EACH (run, report->runs) {
        int64_t count = database_number(report->database, count_sql, run->id);
        if (count && !out)
            charts_open(out = document_content(&report->document));
        if (count)
            draw(report, run, count);
    }
    if (out)
        charts_close(out);
}

struct band {
    struct text name;
    double percent[LEVEL_INTERVALS]; /* below 0 where it had no node */
};

static size_t read_bands(const struct report *report, const struct shown_run *run, struct band *bands)
{
    size_t count = 0;
    for (size_t band = 0; band < USAGE_BANDS; band++)
        for (size_t i = 0; i < LEVEL_INTERVALS; i++)
            bands[band].percent[i] = -1;
    sqlite3_stmt *query = database_query(
        report->database,
        "SELECT band, node, nodes, round(from_s / (to_s - from_s)), percent FROM node_load WHERE run_id = ?1",
        run->id);
    while (database_step(report->database, query)) {
        size_t band = MIN(column_index(query, 0), USAGE_BANDS - 1);
        if (!bands[band].name.len) {
            text_format(&bands[band].name, "%s", column_text(query, 1));
            if (sqlite3_column_int(query, 2) > 1)
                text_format(&bands[band].name, " and %s more",
                            count_text(sqlite3_column_int(query, 2) - 1).text);
        }
        bands[band].percent[MIN(column_index(query, 3), LEVEL_INTERVALS - 1)] =
            sqlite3_column_double(query, 4);
        count = MAX(count, band + 1);
    }
    return count;
}

/* 0 for an idle node, up to SHADES for a full one; -1 for none. */
static int shade_of(double percent)
{
    return percent < 0 ? -1 : (int)fmin(SHADES, ceil(percent / 100 * SHADES));
}

/* A path for each shade, in which neighbouring cells are one box. */
static void draw_band(FILE *out, const struct band *band, size_t row)
{
    fputs("<g data-name=\"", out);
    put_html(out, text_string(&band->name));
    fputs("\" data-values=\"", out);
    for (size_t i = 0; i < LEVEL_INTERVALS; i++)
        fprintf(out, band->percent[i] < 0 ? "%s" : "%s%.0f%%", i ? "|" : "", band->percent[i]);
    fputs("\">", out);
    struct text boxes[SHADES + 1] = { 0 };
    for (size_t from = 0, to = 0; from < LEVEL_INTERVALS; from = to) {
        int shade = shade_of(band->percent[from]);
        while (to < LEVEL_INTERVALS && shade_of(band->percent[to]) == shade)
            to++;
        if (shade >= 0)
            text_format(&boxes[shade], "M%zu %zuv1H%zuv-1z", from, row, to);
    }
    for (int shade = 0; shade <= SHADES; shade++) {
        if (boxes[shade].len)
            fprintf(out, "<path class=\"h%d\" d=\"%s\"/>", shade, boxes[shade].at);
        text_release(&boxes[shade]);
    }
    fputs("</g>\n", out);
}

static void draw_heat_map(struct report *report, const struct shown_run *run, int64_t widest_band)
{
    FILE *out = report->document.out;
    struct band *bands = NEW(struct band, USAGE_BANDS);
    size_t rows = read_bands(report, run, bands);
    bool named = widest_band == 1;
    figure_open(out, report->runs.len > 1 ? run->name : "Load",
                named ? "by node" : "by groups of nodes with a similar load");
    fputs("<span>0%<i class=\"ramp\"></i>100% requested</span>", out);
    plot_open(out, "Load by node and time", (int)rows * (named ? NAMED_ROW_PX : BAND_PX), MARGIN_NAMES);
    draw_x_axis(out, time_axis(report));
    for (size_t row = 0; row < rows; row++)
        if (named || row == 0 || row == rows - 1)
            draw_row_label(out, row, rows,
                           named ? text_string(&bands[row].name)
                           : row ? "idlest"
                                 : "busiest");
    canvas_open(out);
    double pitch = canvas_x(report, run->end_s) / LEVEL_INTERVALS;
    fprintf(
        out,
        "<g class=\"heat\" transform=\"scale(%g %g)\" data-first=\"%g\" data-pitch=\"%g\" data-columns=\"",
        pitch, CANVAS / (double)rows, pitch / CANVAS / 2, pitch / CANVAS);
    for (int i = 0; i < LEVEL_INTERVALS; i++)
        fprintf(out, "%sfrom %s", i ? "\n" : "",
                axis_value_text(time_axis(report), run->end_s * i / LEVEL_INTERVALS).text);
    fputs("\">\n", out);
    for (size_t row = 0; row < rows; row++) {
        draw_band(out, &bands[row], row);
        text_release(&bands[row].name);
    }
    fputs("</g>", out);
    figure_close(out);
    free(bands);
}

void draw_node_load(struct report *report)
{
    draw_each(report, "SELECT max(nodes) FROM node_load WHERE run_id = ?1", draw_heat_map);
}

enum job_column {
    JOB_NAMESPACE,
    JOB_NAME,
    JOB_SIZE,
    JOB_SUBMITTED,
    JOB_WAIT_END,
    JOB_END,
    JOB_PLACED,
    JOB_OUTCOME
};

static void add_span(const struct report *report, FILE *out, enum colour colour, double from, double to)
{
    fprintf(out, "<rect class=\"solid c%d\" x=\"%.1f\" width=\"%.1f\" y=\".15\" height=\".7\"/>", colour,
            canvas_x(report, from), fmax(2, canvas_x(report, to) - canvas_x(report, from)));
}

static void draw_job(const struct report *report, FILE *out, sqlite3_stmt *job, size_t row, size_t rows)
{
    double submitted = sqlite3_column_double(job, JOB_SUBMITTED);
    double wait_end = sqlite3_column_double(job, JOB_WAIT_END);
    double end = sqlite3_column_double(job, JOB_END);
    bool placed = sqlite3_column_int(job, JOB_PLACED);
    struct text tip = { 0 };
    text_format(&tip, "%s/%s\n%s pod%s, submitted at %s\nwaited %s, %s%s\n%s",
                column_text(job, JOB_NAMESPACE), column_text(job, JOB_NAME), column_text(job, JOB_SIZE),
                sqlite3_column_int(job, JOB_SIZE) == 1 ? "" : "s",
                axis_value_text(time_axis(report), submitted).text, seconds_text(wait_end - submitted).text,
                placed ? "then ran " : "and was never fully placed",
                placed ? seconds_text(end - wait_end).text : "", column_text(job, JOB_OUTCOME));
    draw_row_label(out, row, rows, column_text(job, JOB_NAME));
    canvas_open(out);
    fprintf(out, "<g transform=\"scale(1 %g) translate(0 %zu)\" data-tip=\"", CANVAS / (double)rows, row);
    put_html(out, tip.at);
    fprintf(out, "\"><rect class=\"lane\" width=\"%d\" height=\"1\"/>", CANVAS);
    add_span(report, out, COLOUR_WAITING, submitted, wait_end);
    if (placed)
        add_span(report, out, same(column_text(job, JOB_OUTCOME), "failed") ? COLOUR_FAILED : COLOUR_RUNNING,
                 wait_end, end);
    fputs(row + 1 < rows ? "</g></svg>\n" : "</g>", out);
    text_release(&tip);
}

/* Jobs are sampled at even steps, not chosen by their waits, so that runs side by side show the same ones. */
static void draw_timeline(struct report *report, const struct shown_run *run, int64_t jobs)
{
    FILE *out = report->document.out;
    size_t rows = (size_t)MIN(jobs, MOST_JOBS);
    struct text remark = { 0 };
    text_format(&remark, jobs > MOST_JOBS ? "%zu of %s jobs, evenly spaced" : "%zu job%s", rows,
                jobs > MOST_JOBS ? count_text((double)jobs).text
                : jobs == 1      ? ""
                                 : "s");
    figure_open(out, report->runs.len > 1 ? run->name : "Timeline", remark.at);
    text_release(&remark);
    figure_key(out, COLOUR_WAITING, "waiting");
    figure_key(out, COLOUR_RUNNING, "placed");
    if (stored_metric(report->database, run->id, "jobs.failed") > 0)
        figure_key(out, COLOUR_FAILED, "placed, and failed");
    plot_open(out, "Jobs over time", (int)rows * NAMED_ROW_PX, MARGIN_NAMES);
    draw_x_axis(out, time_axis(report));
    sqlite3_stmt *query = database_query(
        report->database,
        "SELECT namespace, name, size, submitted_s, coalesce(placed_s, finished_s, ?4), coalesce(finished_s, "
        "?4),"
        "  placed_s NOT NULL, outcome FROM (SELECT namespace, name, size, submitted_s, placed_s, finished_s,"
        "    outcome, row_number() OVER () - 1 AS position FROM jobs WHERE run_id = ?1) "
        "WHERE position * ?2 % ?3 < ?2 ORDER BY submitted_s, position",
        run->id);
    sqlite3_bind_int64(query, 2, (int64_t)rows);
    sqlite3_bind_int64(query, 3, jobs);
    sqlite3_bind_double(query, 4, run->end_s);
    for (size_t row = 0; database_step(report->database, query); row++)
        draw_job(report, out, query, row, rows);
    figure_close(out);
}

void draw_jobs(struct report *report)
{
    draw_each(report, "SELECT count(*) FROM jobs WHERE run_id = ?1", draw_timeline);
}
