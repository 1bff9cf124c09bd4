/* sweep_charts.c - each of a sweep's measures against each setting that varies
 *
 * A line joins the points that differ only in that setting.  Points are numbered with the last setting
 * changing fastest, so the points of a line lie `stride` apart. */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/escape.h"

struct setting {
    char *key;
    VEC(struct brief) values;
    size_t stride;
};

typedef VEC(struct setting) setting_list;

static setting_list read_settings(const struct sweep_figures *sweep)
{
    setting_list settings = { 0 };
    /* A setting's second value first appears at its stride. */
    sqlite3_stmt *query =
        database_query(sweep->database,
                       "WITH firsts AS (SELECT key, value, min(point) AS point FROM sweep_values WHERE "
                       "sweep_id = ?1 GROUP BY 1, 2) "
                       "SELECT key, iif(length(value) > 30, '…' || substr(value, -29), value), "
                       "  min(nullif(point, 0)) OVER (PARTITION BY key) AS stride FROM firsts ORDER BY "
                       "stride DESC, key, point",
                       sweep->sweep_id);
    while (database_step(sweep->database, query)) {
        if (!settings.len || !same(vec_last(settings).key, column_text(query, 0)))
            vec_push(settings, (struct setting){ .key = mem_string(column_text(query, 0)),
                                                 .stride = (size_t)MAX(1, sqlite3_column_int64(query, 2)) });
        struct brief value;
        snprintf(value.text, sizeof value.text, "%s", column_text(query, 1));
        vec_push(vec_last(settings).values, value);
    }
    return settings;
}

static size_t value_at(const struct setting *setting, size_t point)
{
    return point / setting->stride % setting->values.len;
}

/* The first point of each line that there is a colour for.  Lines through the best points are chosen. */
static index_vec choose_lines(const struct sweep_figures *sweep, const struct setting *setting)
{
    index_vec lines = { 0 };
    for (enum standing standing = STANDING_FRONT; standing <= STANDING_UNKNOWN; standing++) {
        index_vec points = sweep_points_with(sweep, standing);
        EACH (point, points) {
            uint32_t first = *point - (uint32_t)(value_at(setting, *point) * setting->stride);
            if (lines.len < MOST_RUNS_DRAWN && !index_vec_has(&lines, first))
                vec_push(lines, first);
        }
        vec_release(points);
    }
    index_vec_sort(&lines);
    return lines;
}

struct drawing {
    const struct sweep_figures *sweep;
    const setting_list *settings;
    const struct setting *across;
    index_vec lines;
};

static void add_line(const struct drawing *drawing, struct chart *chart, const struct sweep_measure *measure,
                     size_t first)
{
    struct text name = { 0 };
    EACH (other, *drawing->settings)
        if (other != drawing->across)
            text_format(&name, "%s%s=%s", name.len ? " " : "", other->key,
                        other->values.at[value_at(other, first)].text);
    double *values =
        chart_add_series(chart, name.len ? name.at : measure->metric, run_colour(chart->series.len));
    double *margins = vec_last(chart->series).margins = NEW(double, chart->columns);
    for (size_t column = 0; column < chart->columns; column++) {
        size_t point = first + column * drawing->across->stride;
        values[column] = point < drawing->sweep->points.len ? measure->means[point] : NAN;
        margins[column] = isnan(values[column]) ? 0 : measure->margins[point];
    }
    text_release(&name);
}

static void draw_measure(FILE *out, const struct drawing *drawing, const struct sweep_measure *measure)
{
    const char *remark = measure->maximise ? "a goal; more is better" : "a goal; less is better";
    if (!measure->is_goal)
        remark = same(measure->metric, "wait.p50") ? "the median wait" : "the mean wait";
    struct chart chart = { .title = mem_string(measure->metric),
                           .style = CHART_LINES,
                           .x = { drawing->across->key, "", 0, 0 },
                           .y = { remark, measure->unit, 0, 0 },
                           .columns = drawing->across->values.len,
                           .labels = drawing->across->values.at,
                           .label_lead = drawing->across->key };
    EACH (first, drawing->lines)
        add_line(drawing, &chart, measure, *first);
    chart_draw(out, &chart);
    chart_release(&chart);
}

static void draw_setting(struct report *report, const setting_list *settings, const struct setting *across)
{
    const struct sweep_figures *sweep = &report->sweep;
    struct drawing drawing = { sweep, settings, across, choose_lines(sweep, across) };
    FILE *out = document_content(&report->document);
    if (settings->len > 1) {
        fputs("<h3>", out);
        put_html(out, across->key);
        fputs("</h3>\n", out);
    }
    size_t all_lines = sweep->points.len / across->values.len;
    if (drawing.lines.len < all_lines)
        document_paragraph(&report->document, COLOUR_NONE, NULL,
                           "Of the other settings' %s combinations, these are the %zu that rank best.",
                           count_text((double)all_lines).text, drawing.lines.len);
    charts_open(out);
    EACH (measure, sweep->measures)
        if (!measure->is_setting)
            draw_measure(out, &drawing, measure);
    charts_close(out);
    vec_release(drawing.lines);
}

void draw_sweep_settings(struct report *report)
{
    if (!report->sweep.measures.len)
        return;
    setting_list settings = read_settings(&report->sweep);
    /* With one other setting, its charts have a line for each policy, and so show everything. */
    EACH (setting, settings)
        if (settings.len != 2 || !same(setting->key, "policy") || setting->values.len > MOST_RUNS_DRAWN)
            draw_setting(report, &settings, setting);
    EACH (setting, settings) {
        free(setting->key);
        vec_release(setting->values);
    }
    vec_release(settings);
}
