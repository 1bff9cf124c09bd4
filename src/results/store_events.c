/* store_events.c - write the table `events` */
#include "results/db/rows.h"
#include "results/store.h"

void store_events(struct database *database, int64_t run_id, const struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    struct brief times[ROWS_IN_BATCH];
    struct rows rows = rows_open(database, "events", run_id);
    for (size_t i = 0; i < trace->reported_events.len; i++) {
        const struct reported_event *event = &trace->reported_events.at[trace->reported_events.len - 1 - i];
        times[i % ROWS_IN_BATCH] = timestamp_text(event->time);
        rows_add(&rows, text_cell(event->namespace ? catalog_text(catalog, event->namespace) : NULL),
                 text_cell(catalog_text(catalog, event->name)),
                 text_cell(event->time ? times[i % ROWS_IN_BATCH].text : NULL),
                 text_cell(catalog_text(catalog, event->source)),
                 text_cell(catalog_text(catalog, event->reason)), integer_cell(event->count),
                 text_cell(catalog_text(catalog, event->message)));
    }
    rows_close(&rows);
}
