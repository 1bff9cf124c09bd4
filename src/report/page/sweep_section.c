/* sweep_section.c - a stored sweep: its conclusion, its first two goals against each other, and its points */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/sweep/conclusion.h"
#include "report/text/sweep.h"
#include "results/metrics/metric_info.h"

enum { MOST_DOTS = 2000, MOST_ROWS = 100, PLOT_HEIGHT_PX = 280 };

static const struct {
    const char *text;
    enum colour colour;
} standings[] = {
    [STANDING_FRONT] = { "Pareto front", COLOUR_FIRST_RUN },
    [STANDING_DOMINATED] = { "dominated", COLOUR_CREATED },
    [STANDING_UNFINISHED] = { "unfinished", COLOUR_WAITING },
    [STANDING_UNKNOWN] = { "not yet known", COLOUR_CREATED },
};

/* The front first, and within a standing the best first. */
static index_vec ranked_points(const struct sweep_figures *sweep)
{
    index_vec ranked = { 0 };
    for (enum standing standing = STANDING_FRONT; standing <= STANDING_UNKNOWN; standing++) {
        index_vec points = sweep_points_with(sweep, standing);
        EACH (point, points)
            vec_push(ranked, *point);
        vec_release(points);
    }
    return ranked;
}

static void draw_dot(FILE *out, const struct sweep_figures *sweep, uint32_t point, struct axis x,
                     struct axis y)
{
    double across = sweep->measures.at[0].means[point];
    double up = sweep->measures.at[1].means[point];
    if (isnan(across + up))
        return;
    struct text tip = { 0 };
    text_format(&tip, "%s", sweep->points.at[point].name);
    EACH (measure, sweep->measures)
        if (!isnan(measure->means[point]))
            text_format(&tip, "\n%s: %s", measure->metric,
                        amount_text(measure->means[point], measure->unit).text);
    fprintf(out, "<path class=\"dot c%d\" d=\"M%.1f %.1fh.01\" data-tip=\"",
            standings[sweep->points.at[point].standing].colour, CANVAS * across / x.end,
            CANVAS * (1 - up / y.end));
    put_html(out, tip.at);
    fputs("\"/>\n", out);
    text_release(&tip);
}

static struct axis goal_axis(const struct sweep_figures *sweep, const struct sweep_measure *goal,
                             struct text *title)
{
    text_format(title, "%s (%s is better)", goal->metric, goal->maximise ? "more" : "less");
    struct axis axis = { title->at, goal->unit, 0, 0 };
    for (size_t point = 0; point < sweep->points.len; point++)
        axis.end = fmax(axis.end, goal->means[point]);
    return axis;
}

static void draw_front(struct report *report, const index_vec *ranked)
{
    const struct sweep_figures *sweep = &report->sweep;
    FILE *out = document_content(&report->document);
    struct text titles[2] = { 0 };
    struct axis x = goal_axis(sweep, &sweep->measures.at[0], &titles[0]);
    struct axis y = goal_axis(sweep, &sweep->measures.at[1], &titles[1]);
    x.end = x.end > 0 ? 1.05 * x.end : 1;
    figure_open(out, "Combinations", y.title);
    for (size_t i = 0; i < ranked->len; i++) {
        enum standing standing = sweep->points.at[ranked->at[i]].standing;
        if (i == 0 || standing != sweep->points.at[ranked->at[i - 1]].standing)
            figure_key(out, standings[standing].colour, standings[standing].text);
    }
    plot_open(out, "The sweep's combinations of settings", PLOT_HEIGHT_PX, MARGIN_NUMBERS);
    draw_x_axis(out, x);
    y.end = draw_y_axis(out, y);
    canvas_open(out);
    for (size_t i = MIN(ranked->len, MOST_DOTS); i--;) /* the front is drawn last, on top */
        draw_dot(out, sweep, ranked->at[i], x, y);
    figure_close(out);
    text_release(&titles[0]);
    text_release(&titles[1]);
}

static void write_points(struct report *report, const index_vec *ranked)
{
    const struct sweep_figures *sweep = &report->sweep;
    struct table table = { 0 };
    table_heading(&table, "Combination", false);
    table_heading(&table, "Result", false);
    EACH (measure, sweep->measures)
        text_format(&table_heading(&table, measure->metric, true)->detail, "%s",
                    !measure->is_goal   ? ""
                    : measure->maximise ? "goal: more"
                                        : "goal: less");
    for (size_t row = 0; row < MIN(ranked->len, MOST_ROWS); row++) {
        uint32_t point = ranked->at[row];
        enum standing standing = sweep->points.at[point].standing;
        table_add(&table, "%s", sweep->points.at[point].name);
        table_add(&table, "%s", standings[standing].text)->colour = standings[standing].colour;
        EACH (measure, sweep->measures) {
            double mean = measure->means[point];
            text_format(
                &table_add(&table, "%s", isnan(mean) ? "–" : amount_text(mean, measure->unit).text)->detail,
                "%s", interval_text(mean, measure->margins[point], measure->unit).text);
        }
    }
    document_table(&report->document, NULL, &table, TABLE_SHOWN);
    if (ranked->len > MOST_ROWS)
        document_paragraph(&report->document, COLOUR_NONE, NULL,
                           "These are the first %d of %s combinations; the results file has them all.",
                           MOST_ROWS, count_text((double)ranked->len).text);
}

void write_sweep_front(struct report *report)
{
    index_vec ranked = ranked_points(&report->sweep);
    if (report->sweep.measures.len >= 2 && report->sweep.measures.at[1].is_goal &&
        report->document.markup == MARKUP_HTML)
        draw_front(report, &ranked);
    write_points(report, &ranked);
    vec_release(ranked);
}

void write_sweep_conclusion(struct report *report)
{
    const struct sweep_figures *sweep = &report->sweep;
    if (!sweep->sweep_id)
        return;
    struct text conclusion = { 0 };
    describe_sweep(sweep, &conclusion);
    if (conclusion.len) {
        struct capture caveats;
        document_paragraph(&report->document, COLOUR_FIRST_RUN, NULL, "%s", conclusion.at);
        print_sweep_caveats(capture_open(&caveats), sweep);
        document_labelled(&report->document, &caveats);
    } else {
        int64_t done = database_number(
            report->database, "SELECT count(*) FROM sweep_runs WHERE sweep_id = ?1", sweep->sweep_id);
        document_paragraph(&report->document, COLOUR_WAITING, NULL,
                           "Only %s of the %s runs are stored, so the Pareto front is not yet known.",
                           count_text((double)done).text,
                           count_text((double)(sweep->points.len * sweep->seeds)).text);
    }
    text_release(&conclusion);
}
