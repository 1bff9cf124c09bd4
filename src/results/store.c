#include "results/store.h"

#include "results/db/rows.h"
#include "results/metrics/cost.h"
#include "results/metrics/disruption.h"
#include "results/metrics/gpus.h"
#include "results/metrics/jobs.h"
#include "results/metrics/replicas.h"
#include "results/metrics/shares.h"
#include "results/metrics/usage.h"
#include "results/store_pods.h"

enum { PROGRESS_EVERY = 1 << 15 };

struct storing {
    struct database *database;
    int64_t run_id;
    const struct run *run;
    const struct catalog *catalog;
};

static struct cell symbol_cell(const struct storing *storing, sym symbol)
{
    return text_cell(catalog_text(storing->catalog, symbol));
}

static void store_waits(const struct storing *storing)
{
    const struct run *run = storing->run;
    struct rows rows = rows_open(storing->database, "blocks", storing->run_id);
    for (uint32_t id = 0; id < run->pods.len; id++) {
        for (uint32_t index = run->pods.at[id].first_wait; index != NONE; index = run->waits.at[index].next) {
            const struct run_wait *wait = &run->waits.at[index];
            rows_add(&rows, integer_cell(id), text_cell(cause_name(wait->reason.cause)),
                     text_cell(wait->reason.detail), time_cell(wait->duration), time_cell(wait->reason.seen));
        }
    }
    rows_close(&rows);
}

static int by_stopping(const void *left, const void *right)
{
    const struct run_pod *a = *(const struct run_pod *const *)left;
    const struct run_pod *b = *(const struct run_pod *const *)right;
    return a->stopping != b->stopping ? COMPARE(a->stopping, b->stopping) : COMPARE(a, b);
}

static void store_evictions(const struct storing *storing)
{
    const struct run *run = storing->run;
    struct rows rows = rows_open(storing->database, "evictions", storing->run_id);
    struct full_name names[ROWS_IN_BATCH];
    VEC(const struct run_pod *) evicted = { 0 };
    EACH (pod, run->pods)
        if (removal_is_eviction(pod->removal))
            vec_push(evicted, pod);
    vec_sort(evicted, by_stopping);
    for (size_t i = 0; i < evicted.len; i++) {
        const struct run_pod *pod = evicted.at[i];
        const char *name = run_pod_name(run, pod, &names[i % ROWS_IN_BATCH]);
        rows_add(&rows, time_cell(pod->stopping), symbol_cell(storing, pod->namespace), text_cell(name),
                 node_cell(storing->catalog, pod->node), text_cell(run_eviction_cause(pod)),
                 integer_cell(pod - run->pods.at), index_cell(pod->extras->evictor),
                 time_cell(pod->stopping - MIN(pod->started, pod->stopping)));
    }
    rows_close(&rows);
    vec_release(evicted);
}

/* Store what the real scheduler and kubelet said about each pod: its last "unschedulable" message, and the
 * reason for a slow start. */
static void store_remarks(const struct storing *storing)
{
    const struct history *history = &storing->run->trace->history;
    struct rows rows = rows_open(storing->database, "remarks", storing->run_id);
    struct map last_refusals = { 0 };
    EACH (event, history->events)
        if (event->type == POD_REFUSED && event->write->message)
            map_set_pointer(&last_refusals, event->pod, event);
    for (size_t id = 0; id < history->pods.len; id++) {
        const struct recorded_pod *pod = &history->pods.at[id];
        const struct pod_event *refusal = map_pointer(&last_refusals, id);
        sym message = refusal ? refusal->write->message : 0;
        if (!message && pod->first && pod->bound == NEVER)
            message = pod->first->message;
        if (message)
            rows_add(&rows, symbol_cell(storing, pod->namespace), symbol_cell(storing, pod->name),
                     time_cell(refusal ? refusal->received : storing->run->trace->snapshot),
                     text_cell("scheduler"), symbol_cell(storing, message));
        if (pod->reason)
            rows_add(&rows, symbol_cell(storing, pod->namespace), symbol_cell(storing, pod->name),
                     time_cell(pod->bound), text_cell("kubelet"), symbol_cell(storing, pod->reason));
    }
    rows_close(&rows);
    map_release(&last_refusals);
}

static void store_metrics(const struct storing *storing, const struct metrics *metrics)
{
    struct rows rows = rows_open(storing->database, "summary", storing->run_id);
    EACH (metric, metrics->summary)
        rows_add(&rows, text_cell(metric->name), real_cell(metric->value));
    rows_close(&rows);
    rows = rows_open(storing->database, "throughput", storing->run_id);
    EACH (at, metrics->throughput)
        rows_add(&rows, time_cell(at->time), integer_cell(at->created), integer_cell(at->scheduled),
                 integer_cell(at->started), integer_cell(at->pending), integer_cell(at->running));
    rows_close(&rows);
    rows = rows_open(storing->database, "pending_histogram", storing->run_id);
    EACH (bucket, metrics->histogram)
        rows_add(&rows, time_cell(bucket->limit), integer_cell(bucket->count));
    rows_close(&rows);
    rows = rows_open(storing->database, "cause_totals", storing->run_id);
    EACH (total, metrics->causes)
        rows_add(&rows, text_cell(cause_name(total->reason.cause)), text_cell(total->reason.detail),
                 real_cell(total->seconds), integer_cell(total->pods));
    rows_close(&rows);
    rows = rows_open(storing->database, "wait_groups", storing->run_id);
    EACH (group, metrics->groups)
        rows_add(&rows, text_cell(group->dimension), text_cell(group->name), integer_cell(group->pods),
                 integer_cell(group->never_placed), real_cell(group->seconds / (double)group->pods));
    rows_close(&rows);
}

static void store_assumptions(const struct storing *storing)
{
    const struct run *run = storing->run;
    struct rows rows = rows_open(storing->database, "settings", storing->run_id);
    struct brief values[MOST_SETTINGS];
    for (enum setting setting = 0; setting < run->settings.count; setting++) {
        if (setting >= TIMING_SETTINGS && setting != SET_KUBERNETES_VERSION &&
            run->settings.origin[setting] == FROM_DEFAULT)
            continue;
        const char *value = setting_text(&run->settings, setting, &values[setting]);
        rows_add(&rows, text_cell(setting_key(setting)), text_cell(value),
                 text_cell(setting_origin_name(&run->settings, setting)));
    }
    for (const struct queue_setting *each = run->settings.queues;
         each < run->settings.queues + run->settings.queue_count; each++)
        rows_add(&rows, text_cell(each->key), text_cell(each->value),
                 text_cell(origin_name((enum origin)each->origin)));
    rows_close(&rows);

    struct notes notes = { 0 };
    notes_merge(&notes, &run->trace->reading_notes);
    notes_merge(&notes, &run->trace->history_notes);
    notes_merge(&notes, &run->notes);
    rows = rows_open(storing->database, "notes", storing->run_id);
    EACH (note, notes)
        rows_add(&rows, text_cell(note_kind_name(note->kind)), integer_cell(note->count),
                 text_cell(note->text), text_cell(note->example));
    rows_close(&rows);
    notes_release(&notes);
}

/* Rows are buffered until their batch is full, but a component's texts need not outlast its call.  So the
 * texts are copied. */
struct component_rows {
    struct table_writer writer;
    struct rows rows;
    struct arena texts;
};

static void add_component_row(struct table_writer *writer, const struct cell *cells, size_t count)
{
    struct component_rows *table = (struct component_rows *)writer;
    struct cell *copies = arena_copy(&table->texts, cells, count * sizeof *cells);
    for (size_t i = 0; i < count; i++)
        if (cells[i].type == CELL_TEXT)
            copies[i].text = arena_copy(&table->texts, cells[i].text, strlen(cells[i].text));
    rows_add_cells(&table->rows, copies, count);
    if (table->rows.cells.len == 0)
        arena_release(&table->texts);
}

static void store_components(const struct storing *storing)
{
    EACH (component, storing->run->components) {
        for (const struct table_type *type = component->declaration->tables; type && type->name; type++) {
            struct component_rows table = { .writer = { add_component_row },
                                            .rows =
                                                rows_open(storing->database, type->name, storing->run_id) };
            type->write(&table.writer, storing->run, component->state);
            rows_close(&table.rows);
            arena_release(&table.texts);
        }
    }
}

int64_t results_next_id(struct database *database)
{
    return 1 + database_number(database, "SELECT max(run_id) FROM runs", 0);
}

void results_add_measured(struct database *database, int64_t run_id, const struct run *run,
                          const struct metrics *metrics, const struct run_heading *heading, bool totals_only)
{
    struct storing storing = { database, run_id, run, run->catalog };
    struct rows rows = rows_open(database, "runs", storing.run_id);
    rows_add(&rows, text_cell(heading->name), text_cell(heading->policy), integer_cell((int64_t)run->seed),
             text_cell(heading->inputs), integer_cell(run->recorded), integer_cell(run->trace->origin),
             time_cell(run->end), text_cell(heading->resolved_policy), text_cell(PACKAGE_VERSION),
             text_cell(heading->command));
    rows_close(&rows);
    store_metrics(&storing, metrics);
    store_job_waits(database, storing.run_id, run, metrics);
    store_assumptions(&storing);
    store_cost(database, storing.run_id, run);
    store_gpus(database, storing.run_id, run, metrics);
    if (!totals_only)
        store_jobs(database, storing.run_id, run, metrics);
}

void results_add_details(struct database *database, int64_t run_id, const struct run *run)
{
    struct storing storing = { database, run_id, run, run->catalog };
    store_waits(&storing);
    store_evictions(&storing);
    store_disruption(database, run_id, run);
    store_replicas(database, run_id, run);
    store_nodes(database, run_id, run);
    store_shares(database, run_id, run);
    store_remarks(&storing);
    store_events(database, run_id, run->trace);
    store_usage(database, run_id, run);
    store_components(&storing);
    store_state(database, run_id, run);
}

void results_add_for_summary(struct database *database, int64_t run_id, const struct run *run)
{
    store_short_services(database, run_id, run);
    store_nodes(database, run_id, run);
    struct storing storing = { database, run_id, run, run->catalog };
    store_components(&storing);
    if (run->obstacles.len) /* to tell a budget that blocked an eviction from one that delayed it */
        store_evictions(&storing);
}

int64_t results_add(struct database *database, const struct run *run, const struct metrics *metrics,
                    const struct run_heading *heading, bool totals_only, const struct progress *progress)
{
    int64_t run_id = results_next_id(database);
    struct pod_rows pods;
    pod_rows_open(&pods, database, run_id);
    for (uint32_t id = 0; id < run->pods.len && !totals_only; id++) {
        pod_rows_add(&pods, run, &run->pods.at[id], id);
        if (id % PROGRESS_EVERY == 0)
            progress_report(progress, "writing", (double)id / (double)run->pods.len);
    }
    pod_rows_close(&pods);
    if (!totals_only)
        results_add_details(database, run_id, run);
    results_add_measured(database, run_id, run, metrics, heading, totals_only);
    return database->failed ? 0 : run_id;
}

int64_t results_store(struct database *database, const struct run *run, const struct metrics *metrics,
                      const struct run_heading *heading, bool totals_only, const struct progress *progress)
{
    database_begin(database);
    int64_t run_id = results_add(database, run, metrics, heading, totals_only, progress);
    database_run(database, "COMMIT");
    return database->failed ? 0 : run_id;
}
