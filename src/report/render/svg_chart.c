#include "report/render/svg_chart.h"

#include <math.h>

#include "report/render/escape.h"
#include "results/metrics/metric_info.h"

enum {
    PLOT_HEIGHT_PX = 190,
    X_TICKS = 6,
    Y_TICKS = 5,
    LONGEST_LABEL = 14,
    CHARACTER_PX = 7,
    TICK_GAP_PX = 8
};

static const double minute = 60, hour = 3600, day = 86400;

/* 1, 2 or 5 times a power of ten. */
static double round_up(double value)
{
    double power = pow(10, floor(log10(value)));
    double leading = value / power * (1 - 1e-9);
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

double axis_step(struct axis axis, double most)
{
    static const double clock_steps[] = { 15,   30,   60,   120,   300,   600,  900,
                                          1800, 3600, 7200, 10800, 21600, 43200 };
    double least = axis.end > 0 ? axis.end / most : 1;
    if (!same(axis.unit, "s") || least <= 10)
        return round_up(least);
    for (size_t i = 0; i < ARRAY_LEN(clock_steps); i++)
        if (clock_steps[i] >= least)
            return clock_steps[i];
    return day * fmax(1, round_up(least / day));
}

struct phrase axis_value_text(struct axis axis, double value)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%s", amount_text(value, axis.unit).text,
             real_time_text(axis.origin, llround(value * (double)SECOND)).text);
    return phrase;
}

/* All the ticks of an axis have one unit, which suits its step. */
static struct brief tick_text(struct axis axis, double value, double step)
{
    double size = 1;
    const char *suffix = axis.unit;
    if (same(axis.unit, "s") && axis.end < 1000) {
        suffix = " s"; /* as far as duration_text keeps to seconds */
    } else if (same(axis.unit, "s")) {
        size = step >= day ? day : step >= hour ? hour : step >= minute ? minute : 1;
        suffix = step >= day ? " d" : step >= hour ? " h" : step >= minute ? " min" : " s";
    } else if (!*axis.unit && axis.end >= 1e4) {
        size = axis.end >= 1e12 ? 1e12 : axis.end >= 1e9 ? 1e9 : axis.end >= 1e6 ? 1e6 : 1e3;
        suffix = axis.end >= 1e12 ? "T" : axis.end >= 1e9 ? "G" : axis.end >= 1e6 ? "M" : "k";
    }
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, "%g%s", value / size, value > 0 ? suffix : "");
    return brief;
}

void charts_open(FILE *out)
{
    fputs("<div class=\"charts\">\n", out);
}

void charts_close(FILE *out)
{
    fputs("</div>\n", out);
}

void figure_open(FILE *out, const char *title, const char *remark)
{
    fputs("<figure><figcaption>", out);
    put_html(out, title);
    fputs(" <small>", out);
    put_html(out, remark);
    fputs("</small></figcaption><div class=\"legend\">", out);
}

void figure_key(FILE *out, enum colour colour, const char *name)
{
    fputs("<span>", out);
    put_swatch(out, colour);
    put_html(out, name);
    fputs("</span>", out);
}

void plot_open(FILE *out, const char *title, int height_px, enum margin margin)
{
    fprintf(out, "</div><div class=\"plot%s\"><svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"",
            margin == MARGIN_NAMES ? " named" : "", height_px);
    put_html(out, title);
    fputs("\">\n", out);
}

/* A long name keeps its end, which is where names of one family differ. */
static void put_shortened(FILE *out, const char *name)
{
    const char *kept = strlen(name) > LONGEST_LABEL ? name + strlen(name) - LONGEST_LABEL + 1 : name;
    while ((*kept & 0xc0) == 0x80)
        kept++;
    fputs(kept == name ? "" : "…", out);
    put_html(out, kept);
}

struct tick {
    double place; /* from 0 at the left to 1 at the right */
    struct brief text;
};

typedef VEC(struct tick) tick_list;

/* The page's width is not known here.  So each of the evenly spaced ticks says how wide a plot it needs, and
 * the style sheet drops every other tick, again and again, as the plot narrows. */
static void draw_x_ticks(FILE *out, const tick_list *ticks)
{
    static const int widths_px[] = { 120, 170, 220, 280, 340, 440, 600, 800, 1100 }; /* as in charts.css */
    size_t longest = 0;
    EACH (tick, *ticks)
        longest = MAX(longest, MIN(strlen(tick->text.text), LONGEST_LABEL));
    for (size_t i = 0; i < ticks->len; i++) {
        size_t stride = i & -i; /* this tick goes when ticks so far apart would collide */
        double needs_px = i ? (double)(longest * CHARACTER_PX + TICK_GAP_PX) /
                                  (ticks->at[stride].place - ticks->at[0].place)
                            : 0;
        size_t width = 0;
        while (width < ARRAY_LEN(widths_px) && widths_px[width] < needs_px)
            width++;
        if (width == ARRAY_LEN(widths_px))
            continue;
        fprintf(out, "<text class=\"x needs-%d\" x=\"%.2f%%\" y=\"100%%\" dy=\"16\">", widths_px[width],
                100 * ticks->at[i].place);
        put_shortened(out, ticks->at[i].text.text);
        fputs("</text>", out);
    }
}

static void draw_x_title(FILE *out, struct axis axis)
{
    fputs("<text class=\"title\" x=\"100%\" y=\"100%\" dy=\"33\">", out);
    put_html(out, axis.title);
    put_html(out, real_time_text(axis.origin, 0).text);
    fputs("</text>\n", out);
}

void draw_x_axis(FILE *out, struct axis axis)
{
    tick_list ticks = { 0 };
    double step = axis_step(axis, X_TICKS);
    for (int tick = 0; axis.end > 0 && tick * step <= axis.end; tick++) {
        double fraction = tick * step / axis.end;
        fprintf(out, "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", 100 * fraction,
                100 * fraction);
        vec_push(ticks, (struct tick){ fraction, tick_text(axis, tick * step, step) });
    }
    draw_x_ticks(out, &ticks);
    draw_x_title(out, axis);
    vec_release(ticks);
}

double draw_y_axis(FILE *out, struct axis axis)
{
    double step = axis_step(axis, Y_TICKS);
    if (!*axis.unit && axis.end == floor(axis.end))
        step = fmax(1, step);
    int ticks = (int)fmax(1, ceil(axis.end / step - 1e-6));
    for (int tick = 0; tick <= ticks; tick++) {
        double y = 100 - 100.0 * tick / ticks;
        fprintf(out, "<line class=\"%s\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>", tick ? "grid" : "base",
                y, y);
        fprintf(out, "<text class=\"y\" x=\"-7\" y=\"%.2f%%\">", y);
        put_html(out, tick_text(axis, tick * step, step).text);
        fputs("</text>", out);
    }
    return ticks * step;
}

void draw_row_label(FILE *out, size_t row, size_t rows, const char *name)
{
    fprintf(out, "<text class=\"y row\" x=\"-7\" y=\"%.2f%%\">", 100 * ((double)row + 0.5) / (double)rows);
    put_shortened(out, name);
    fputs("</text>", out);
}

void canvas_open(FILE *out)
{
    fprintf(out, "<svg class=\"canvas\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n", CANVAS,
            CANVAS);
}

void figure_close(FILE *out)
{
    fputs("</svg></svg></div></figure>\n", out);
}

double *chart_add_series(struct chart *chart, const char *name, enum colour colour)
{
    vec_push(
        chart->series,
        (struct series){ .name = mem_string(name), .colour = colour, .values = NEW(double, chart->columns) });
    return vec_last(chart->series).values;
}

static double margin_at(const struct series *series, size_t column)
{
    return series->margins ? series->margins[column] : 0;
}

double chart_highest(const struct chart *chart)
{
    double highest = 0;
    EACH (series, chart->series)
        for (size_t column = 0; column < chart->columns; column++)
            highest = fmax(highest, series->values[column] + margin_at(series, column));
    return highest;
}

/* From 0 at the left to 1 at the right. */
static double column_place(const struct chart *chart, size_t column)
{
    return chart->labels ? ((double)column + 0.5) / (double)chart->columns
                         : fmin(1, (double)column * chart->step / chart->x.end);
}

static void draw_labels(FILE *out, const struct chart *chart)
{
    tick_list ticks = { 0 };
    for (size_t column = chart->first_tick; column < chart->columns; column += MAX(1, chart->tick_every))
        vec_push(ticks, (struct tick){ column_place(chart, column), chart->labels[column] });
    draw_x_ticks(out, &ticks);
    draw_x_title(out, chart->x);
    vec_release(ticks);
}

static void draw_bars(FILE *out, const struct chart *chart, const struct series *series, double top)
{
    double group = 0.8 * CANVAS / (double)chart->columns;
    double width = group / (double)chart->series.len;
    fputs("<path class=\"solid\" d=\"", out);
    for (size_t column = 0; column < chart->columns; column++)
        if (series->values[column] > 0)
            fprintf(out, "M%.1f %dv-%.0fh%.1fV%dz",
                    CANVAS * column_place(chart, column) - group / 2 +
                        width * (double)(series - chart->series.at),
                    CANVAS, fmax(5, CANVAS * series->values[column] / top), width, CANVAS);
    fputs("\"/>", out);
}

/* Series with intervals stand a little apart in a column, so that no interval hides another. */
static double point_x(const struct chart *chart, const struct series *series, size_t column)
{
    double from_middle = (double)(series - chart->series.at) - (double)(chart->series.len - 1) / 2;
    double apart = series->margins ? fmin(0.015, 0.5 / (double)(chart->columns * chart->series.len)) : 0;
    return CANVAS * (column_place(chart, column) + from_middle * apart);
}

static void draw_line(FILE *out, const struct chart *chart, const struct series *series, double top)
{
    struct text points = { 0 };
    for (size_t column = 0; column < chart->columns; column++)
        if (!isnan(series->values[column]))
            text_format(&points, " %.1f %.0f", point_x(chart, series, column),
                        CANVAS * (1 - series->values[column] / top));
    if (points.len && chart->style == CHART_AREAS)
        fprintf(out, "<path class=\"area\" d=\"M0 %d%sV%dz\"/>", CANVAS, points.at, CANVAS);
    if (points.len)
        fprintf(out, "<path class=\"line%s\" d=\"M%s\"/>", series->dashed ? " dashed" : "", points.at);
    text_release(&points);
}

/* An interval may reach below 0, which no metric does. */
static void draw_intervals(FILE *out, const struct chart *chart, const struct series *series, double top)
{
    for (size_t column = 0; column < chart->columns; column++) {
        double value = series->values[column];
        double x = point_x(chart, series, column);
        if (isnan(value))
            continue;
        fprintf(out,
                "<path class=\"interval\" d=\"M%.1f %.1fV%.1f\"/><path class=\"dot\" d=\"M%.1f %.1fh.01\"/>",
                x, CANVAS * (1 - fmax(0, value - series->margins[column]) / top),
                CANVAS * (1 - (value + series->margins[column]) / top), x, CANVAS * (1 - value / top));
    }
}

struct phrase interval_text(double value, double margin, const char *unit)
{
    struct phrase phrase = { "" };
    if (margin > 1e-9 * value)
        snprintf(phrase.text, sizeof phrase.text, "%s to %s", amount_text(fmax(0, value - margin), unit).text,
                 amount_text(value + margin, unit).text);
    return phrase;
}

static void put_value(FILE *out, const struct chart *chart, const struct series *series, size_t column)
{
    if (isnan(series->values[column]))
        return;
    struct phrase interval = interval_text(series->values[column], margin_at(series, column), chart->y.unit);
    put_html(out, amount_text(series->values[column], chart->y.unit).text);
    fputs(*interval.text ? " (" : "", out);
    put_html(out, interval.text);
    fputs(*interval.text ? ")" : "", out);
}

static void draw_series(FILE *out, const struct chart *chart, const struct series *series, double top)
{
    fprintf(out, "<g class=\"c%d\" data-name=\"", series->colour);
    put_html(out, series->name);
    fputs("\" data-values=\"", out);
    for (size_t column = 0; column < chart->columns; column++) {
        fputs(column ? "|" : "", out);
        put_value(out, chart, series, column);
    }
    fputs("\">", out);
    (chart->style == CHART_BARS ? draw_bars : draw_line)(out, chart, series, top);
    if (series->margins)
        draw_intervals(out, chart, series, top);
    fputs("</g>\n", out);
}

/* The script takes the column nearest to the pointer, from the first one's place and the distance to the
 * next. */
static void open_columns(FILE *out, const struct chart *chart)
{
    fprintf(out, "<g data-first=\"%g\" data-pitch=\"%g\" data-columns=\"", column_place(chart, 0),
            chart->labels ? 1 / (double)chart->columns : chart->step / chart->x.end);
    for (size_t column = 0; column < chart->columns; column++) {
        fputs(column ? "\n" : "", out); /* a label may be a user's, and hold any other separator */
        put_html(out, chart->labels ? chart->label_lead : "at");
        fputc(' ', out);
        put_html(out, chart->labels
                          ? chart->labels[column].text
                          : axis_value_text(chart->x, column_place(chart, column) * chart->x.end).text);
    }
    fputs("\">\n", out);
}

void chart_draw(FILE *out, const struct chart *chart)
{
    struct axis y = chart->y;
    y.end = fmax(y.end, chart_highest(chart));
    figure_open(out, chart->title, y.title);
    EACH (series, chart->series)
        if (!series->dashed && chart->series.len > 1)
            figure_key(out, series->colour, series->name);
    plot_open(out, chart->title, PLOT_HEIGHT_PX, MARGIN_NUMBERS);
    if (chart->labels)
        draw_labels(out, chart);
    else
        draw_x_axis(out, chart->x);
    double top = draw_y_axis(out, y);
    canvas_open(out);
    open_columns(out, chart);
    EACH (series, chart->series)
        draw_series(out, chart, series, top);
    fputs("</g>", out);
    figure_close(out);
}

void chart_release(struct chart *chart)
{
    EACH (series, chart->series) {
        free(series->name);
        free(series->values);
        free(series->margins);
    }
    vec_release(chart->series);
    free(chart->title);
}
