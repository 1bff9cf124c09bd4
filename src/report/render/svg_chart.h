/* svg_chart.h - charts as inline SVG, for a page that document.h has opened
 *
 * A chart is whole without a script.  Its marks stretch with the page while its text keeps its size, because
 * axes are placed in percent around an inner drawing of CANVAS by CANVAS units. reports/page/common/values.js
 * shows the values under the pointer or the keyboard, from texts that are formatted here.  Units are those of
 * amount_text. */
#ifndef REPORT_RENDER_SVG_CHART_H
#define REPORT_RENDER_SVG_CHART_H

#include "base/duration.h"
#include "report/render/document.h"
#include "report/render/format.h"

enum { CANVAS = 1000 };

/* An axis from 0 to `end`. */
struct axis {
    const char *title, *unit;
    double end;
    usec origin; /* for an axis of time, the real time at 0 if there is one */
};

/* A value with the axis's unit, and its real time if the axis has real times. */
struct phrase axis_value_text(struct axis axis, double value);

/* "31 s to 38 s", or nothing for a margin of 0. */
struct phrase interval_text(double value, double margin, const char *unit);

struct series {
    char *name;
    enum colour colour;
    bool dashed;
    double *values;  /* one for each column; NaN where there is none */
    double *margins; /* NULL, or half the width of each value's interval; freed with the chart */
};

enum chart_style { CHART_LINES, CHART_AREAS, CHART_BARS };

struct chart {
    char *title;
    enum chart_style style;
    struct axis x, y; /* y's end is raised to fit the values */
    size_t columns;
    double step;                   /* along x from one column to the next; the last column is at x's end */
    const struct brief *labels;    /* or, in place of x's scale, one for each column */
    const char *label_lead;        /* goes before a label where it heads the column's values */
    size_t first_tick, tick_every; /* the labels that the axis may show */
    VEC(struct series) series;
};

/* Add a series with a copy of the name, and return its values, which are all 0. */
double *chart_add_series(struct chart *chart, const char *name, enum colour colour);

double chart_highest(const struct chart *chart);
void chart_draw(FILE *out, const struct chart *chart);

/* Free the title and the series. */
void chart_release(struct chart *chart);

/* The least round step, such as 5 or 15 minutes, that covers the axis in at most `most` steps. */
double axis_step(struct axis axis, double most);

/* Charts go between these two, which lay them out side by side as far as the width allows. */
void charts_open(FILE *out);
void charts_close(FILE *out);

/* For other kinds of chart, in this order: figure_open, figure_key for each colour, plot_open, the axes or
 * row labels, canvas_open, the caller's own marks, and figure_close.  A mark with a `data-tip` shows it on
 * hover or focus.  A key hides and shows the marks of its colour. */
void figure_open(FILE *out, const char *title, const char *remark);
void figure_key(FILE *out, enum colour colour, const char *name);

enum margin { MARGIN_NUMBERS, MARGIN_NAMES };
void plot_open(FILE *out, const char *title, int height_px, enum margin margin);
void draw_x_axis(FILE *out, struct axis axis);
double draw_y_axis(FILE *out, struct axis axis); /* returns the round value at its top */
void draw_row_label(FILE *out, size_t row, size_t rows, const char *name);
void canvas_open(FILE *out);
void figure_close(FILE *out);

#endif
