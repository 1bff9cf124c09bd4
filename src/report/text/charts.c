/* charts.c - curves and bars in text */
#include <math.h>

#include "report/render/format.h"
#include "report/text/summary.h"

enum { COLUMNS = 64, HEIGHT = 8, BAR_WIDTH = 36, MOST_CAUSES = 5 };

enum series { CREATED, SCHEDULED, RUNNING, SERIES };

struct curves {
    double values[COLUMNS][SERIES];
    double highest;
    usec end;
};

static void read_curves(struct curves *curves, struct database *database, int64_t run_id)
{
    double now[SERIES] = { 0 };
    size_t column = 0;
    curves->end = database_number(database, "SELECT end_s * 1e6 FROM runs WHERE run_id = ?1", run_id);
    sqlite3_stmt *query = database_query(
        database,
        "SELECT time_s, created, scheduled, running FROM throughput WHERE run_id = ?1 ORDER BY time_s",
        run_id);
    while (database_step(database, query)) {
        for (; column < COLUMNS - 1 &&
               (double)curves->end * (double)(column + 1) / COLUMNS < (double)column_time(query, 0);
             column++)
            memcpy(curves->values[column], now, sizeof now);
        now[CREATED] += sqlite3_column_double(query, 1);
        now[SCHEDULED] += sqlite3_column_double(query, 2);
        now[RUNNING] = sqlite3_column_double(query, 3);
    }
    for (; column < COLUMNS; column++)
        memcpy(curves->values[column], now, sizeof now);
    curves->highest = fmax(1, now[CREATED]);
}

/* The three are nested, RUNNING within SCHEDULED within CREATED, so they are drawn as layers: the lightest is
 * then the pods that have not been placed. */
void print_curves(FILE *out, struct database *database, int64_t run_id)
{
    static const char *const shades[] = { " ", "░", "▒", "█" };
    static const char *const legend[HEIGHT] = { "░ CREATED", "▒ SCHEDULED", "█ RUNNING" };
    struct curves curves = { 0 };
    read_curves(&curves, database, run_id);
    for (int row = 0; row < HEIGHT; row++) {
        double level = curves.highest * (HEIGHT - row - 0.5) / HEIGHT;
        fprintf(out, "%*s ┤", LABEL_WIDTH - 2, row == 0 ? count_text(curves.highest).text : "");
        for (size_t column = 0; column < COLUMNS; column++) {
            size_t layers = 0;
            while (layers < SERIES && curves.values[column][layers] >= (row == HEIGHT - 1 ? 1 : level))
                layers++;
            fputs(shades[layers], out);
        }
        fprintf(out, "%s%s\n", legend[row] ? "  " : "", legend[row] ? legend[row] : "");
    }
    fprintf(out, "%-*s0%*s%*s\n", LABEL_WIDTH, "", COLUMNS / 2 + 1, duration_text(curves.end / 2).text,
            COLUMNS / 2 - 2, duration_text(curves.end).text);
}

/* The stored buckets go 1, 2, 5; a screen has room for one to each power of ten. */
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
        fprintf(out, "%-*sup to %-28s", LABEL_WIDTH, decade == first ? "Pending" : "",
                seconds_text(pow(10, decade - 2)).text);
        print_bar(out, counts[decade] / most, BAR_WIDTH);
        fprintf(out, " %s\n", count_text(counts[decade]).text);
    }
}

void print_causes(FILE *out, struct database *database, int64_t run_id)
{
    sqlite3_stmt *query =
        database_query(database,
                       "SELECT cause || coalesce(': ' || detail, ''), seconds, pods, seconds / sum(seconds) "
                       "OVER () FROM cause_totals WHERE run_id = ?1 ORDER BY seconds DESC",
                       run_id);
    for (int shown = 0; database_step(database, query); shown++) {
        double share = sqlite3_column_double(query, 3);
        if (shown >= MOST_CAUSES || share < 0.001)
            continue;
        fprintf(out, "%s%-*s%-34.33s", shown ? "" : "\n", LABEL_WIDTH, shown ? "" : "Waiting on",
                column_text(query, 0));
        print_bar(out, share, BAR_WIDTH);
        fprintf(out, " %4.1f%%  %s\n", 100 * share, seconds_text(sqlite3_column_double(query, 1)).text);
    }
}
