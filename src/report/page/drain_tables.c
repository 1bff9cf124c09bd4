/* drain_tables.c - what --upgrade or --drain did to each workload, and the budgets that held it up */
#include "report/page/sections.h"
#include "report/render/drain_opening.h"
#include "report/render/format.h"

enum { MOST_ROWS = 50 };

static void write_budgets(struct report *report, const struct shown_run *run, const char *caption)
{
    struct table table = { 0 };
    table_heading(&table, "Budget", false);
    table_heading(&table, "Effect", false);
    table_heading(&table, "Refused for", true);
    table_heading(&table, "Pods", true);
    sqlite3_stmt *query =
        database_query(report->database,
                       "SELECT budget, effect, seconds, pods, iif(effect = 'delayed', '', " BLOCKING_REASON
                       ") FROM drain_budgets "
                       "WHERE run_id = ?1 ORDER BY rowid LIMIT ?2",
                       run->id);
    sqlite3_bind_int(query, 2, MOST_ROWS);
    while (database_step(report->database, query)) {
        bool delayed = same(column_text(query, 1), "delayed");
        table_add(&table, "%s", column_text(query, 0));
        struct table_cell *effect = table_add(&table, "%s", column_text(query, 1));
        effect->tone = delayed ? TONE_PLAIN : TONE_BAD;
        text_format(&effect->detail, "%s", column_text(query, 4));
        table_add(&table, "%s",
                  delayed ? seconds_text(sqlite3_column_double(query, 2)).text : "the rest of the run");
        table_add(&table, "%s", count_text(sqlite3_column_double(query, 3)).text);
    }
    document_table(&report->document, caption, &table, TABLE_SHOWN);
}

static void write_workloads(struct report *report, const struct shown_run *run, const char *caption)
{
    struct table table = { 0 };
    table_heading(&table, "Workload", false);
    table_heading(&table, "Ready before", true);
    table_heading(&table, "Lowest", true);
    table_heading(&table, "Moved again", true);
    table_heading(&table, "Short of pods for", false);
    sqlite3_stmt *query = database_query(report->database,
                                         "SELECT namespace || '/' || name, ready_before, lowest_ready, "
                                         "moved_again, short_s, recovered_s IS NULL, cause "
                                         "FROM drain_workloads WHERE run_id = ?1 ORDER BY rowid LIMIT ?2",
                                         run->id);
    sqlite3_bind_int(query, 2, MOST_ROWS);
    while (database_step(report->database, query)) {
        bool for_good = sqlite3_column_int(query, 5);
        table_add(&table, "%s", column_text(query, 0));
        for (int column = 1; column <= 3; column++)
            table_add(&table, "%s", count_text(sqlite3_column_double(query, column)).text);
        struct table_cell *time =
            table_add(&table, "%s",
                      for_good ? "the rest of the run" : seconds_text(sqlite3_column_double(query, 4)).text);
        time->tone = for_good ? TONE_BAD : TONE_PLAIN;
        text_format(&time->detail, "%s", column_text(query, 6));
    }
    document_table(&report->document, caption, &table, TABLE_SHOWN);
}

void write_drains(struct report *report)
{
    EACH (run, report->runs) {
        if (!has_drains(report->database, run->id))
            continue;
        struct text caption = { 0 };
        text_format(&caption, "Budgets under %s", run->name);
        write_budgets(report, run, text_string(&caption));
        text_reset(&caption);
        text_format(&caption, "Workloads under %s", run->name);
        write_workloads(report, run, text_string(&caption));
        text_release(&caption);
    }
}
