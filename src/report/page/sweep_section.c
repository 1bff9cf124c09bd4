/* sweep_section.c - a stored sweep: its first two goals against each other, and its points */
#include <math.h>

#include "report/page/sections.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/render/svg_chart.h"
#include "results/metrics/metric_info.h"

enum { MOST_DOTS = 2000, MOST_ROWS = 100, PLOT_HEIGHT_PX = 280 };

struct goal {
    struct text title, unit;
    double highest;
};

typedef VEC(struct goal) goals;

static goals read_goals(const struct report *report)
{
    goals list = { 0 };
    sqlite3_stmt *query = database_query(
        report->database,
        "SELECT metric, unit, maximise, (SELECT max(value) FROM sweep_scores s WHERE s.sweep_id = ?1 AND "
        "s.position = g.position) FROM sweep_goals g WHERE sweep_id = ?1 ORDER BY position",
        report->subject->sweep_id);
    while (database_step(report->database, query)) {
        struct goal goal = { .highest = sqlite3_column_double(query, 3) };
        text_format(&goal.title, "%s (%s is better)", column_text(query, 0),
                    sqlite3_column_int(query, 2) ? "more" : "less");
        text_format(&goal.unit, "%s", column_text(query, 1));
        vec_push(list, goal);
    }
    return list;
}

static enum colour standing_colour(const char *standing)
{
    return same(standing, "front")        ? COLOUR_FIRST_RUN
           : same(standing, "unfinished") ? COLOUR_WAITING
                                          : COLOUR_CREATED;
}

static const char *standing_text(const char *standing)
{
    return same(standing, "front") ? "Pareto front" : *standing ? standing : "not yet known";
}

static void draw_dot(FILE *out, sqlite3_stmt *point, struct axis x, struct axis y)
{
    double across = sqlite3_column_double(point, 2);
    double up = sqlite3_column_double(point, 3);
    struct text tip = { 0 };
    text_format(&tip, "%s\n%s: %s\n%s: %s", column_text(point, 0), x.title, amount_text(across, x.unit).text,
                y.title, amount_text(up, y.unit).text);
    fprintf(out, "<path class=\"dot c%d\" d=\"M%.1f %.1fh.01\" data-tip=\"",
            standing_colour(column_text(point, 1)), CANVAS * across / x.end, CANVAS * (1 - up / y.end));
    put_html(out, tip.at);
    fputs("\"/>\n", out);
    text_release(&tip);
}

static void draw_front(struct report *report, const struct goal *across, const struct goal *up)
{
    FILE *out = document_content(&report->document);
    struct axis x = { across->title.at, text_string(&across->unit),
                      across->highest > 0 ? 1.05 * across->highest : 1, 0 };
    struct axis y = { up->title.at, text_string(&up->unit), up->highest, 0 };
    figure_open(out, "Combinations", y.title);
    figure_key(out, standing_colour("front"), "on the Pareto front");
    figure_key(out, standing_colour(""), "dominated");
    figure_key(out, standing_colour("unfinished"), "leaves more work undone");
    plot_open(out, "The sweep's combinations of settings", PLOT_HEIGHT_PX, MARGIN_NUMBERS);
    draw_x_axis(out, x);
    y.end = draw_y_axis(out, y);
    canvas_open(out);
    /* The front is kept first, and drawn last, on top. */
    sqlite3_stmt *query = database_query(
        report->database,
        "SELECT * FROM (SELECT name, standing, x.value, y.value FROM sweep_points"
        "  JOIN sweep_scores x USING (sweep_id, point) JOIN sweep_scores y USING (sweep_id, point)"
        "  WHERE sweep_id = ?1 AND x.position = 0 AND y.position = 1 AND x.value + y.value NOT NULL"
        "  ORDER BY standing IS NOT 'front', point LIMIT ?2) ORDER BY standing IS 'front'",
        report->subject->sweep_id);
    sqlite3_bind_int(query, 2, MOST_DOTS);
    while (database_step(report->database, query))
        draw_dot(out, query, x, y);
    figure_close(out);
}

static void write_points(struct report *report, const goals *list)
{
    struct table table = { 0 };
    table_heading(&table, "Combination", false);
    table_heading(&table, "Result", false);
    EACH (goal, *list)
        table_heading(&table, goal->title.at, true);
    sqlite3_stmt *query = database_query(
        report->database,
        "SELECT name, standing, unit, s.value, g.position FROM (SELECT p.*, value AS first FROM sweep_points "
        "p"
        "    LEFT JOIN sweep_scores s ON (s.sweep_id, s.point, s.position) = (?1, p.point, 0) WHERE "
        "p.sweep_id = ?1"
        "    ORDER BY standing IS NOT 'front', standing, first, p.point LIMIT ?2) "
        "JOIN sweep_goals g USING (sweep_id) LEFT JOIN sweep_scores s USING (sweep_id, point, position) "
        "ORDER BY standing IS NOT 'front', standing, first, point, g.position",
        report->subject->sweep_id);
    sqlite3_bind_int(query, 2, MOST_ROWS);
    while (database_step(report->database, query)) {
        if (sqlite3_column_int(query, 4) == 0) {
            table_add(&table, "%s", column_text(query, 0));
            table_add(&table, "%s", standing_text(column_text(query, 1)))->colour =
                standing_colour(column_text(query, 1));
        }
        table_add(&table, "%s",
                  *column_text(query, 3)
                      ? amount_text(sqlite3_column_double(query, 3), column_text(query, 2)).text
                      : "–");
    }
    document_table(&report->document, NULL, &table, TABLE_SHOWN);
}

void write_sweep_front(struct report *report)
{
    int64_t sweep_id = report->subject->sweep_id;
    if (!sweep_id)
        return;
    int64_t planned =
        database_number(report->database, "SELECT points FROM sweeps WHERE sweep_id = ?1", sweep_id);
    int64_t done = database_number(
        report->database, "SELECT count(DISTINCT point) FROM sweep_runs WHERE sweep_id = ?1", sweep_id);
    if (done < planned)
        document_paragraph(&report->document, COLOUR_WAITING, NULL,
                           "Only %s of %s combinations have run, so the Pareto front is not yet known.",
                           count_text((double)done).text, count_text((double)planned).text);
    goals list = read_goals(report);
    if (list.len >= 2 && report->document.markup == MARKUP_HTML)
        draw_front(report, &list.at[0], &list.at[1]);
    write_points(report, &list);
    if (done > MOST_ROWS)
        document_paragraph(&report->document, COLOUR_NONE, NULL,
                           "These are the first %d of %s combinations; the results file has them all.",
                           MOST_ROWS, count_text((double)done).text);
    EACH (goal, list) {
        text_release(&goal->title);
        text_release(&goal->unit);
    }
    vec_release(list);
}
