#include "results/background_writer.h"

#include <pthread.h>

#include "results/store_pods.h"

enum {
    BATCH = 1 << 14,
    /* A pod that has not ended when this many later pods exist is a straggler, and is written at the end. */
    LONGEST_LAG = 1 << 18,
};

struct background_writer {
    struct database *database;
    const char *path;
    struct error err;
    struct pod_rows rows;
    pthread_t thread;
    bool is_busy;

    uint32_t next; /* every earlier pod has been copied for writing, or is a straggler */
    index_vec stragglers;

    /* The thread's work.  During the replay it gets copies of pods, because the run's own array moves as it
     * grows.  At the end it reads the run itself, through `ended`. */
    VEC(struct run_pod) copies;
    index_vec ids;
    /* A copy of the run's texts and node names, because a catalog that grows during the run also moves. */
    struct catalog names;
    /* Stands in for the run during the replay.  An ended pod's row needs only the trace and the names. */
    struct run ongoing;
    const struct run *ended;
};

struct background_writer *background_writer_create(struct database *database, const char *path)
{
    struct background_writer *writer = NEW(struct background_writer, 1);
    writer->database = database;
    writer->path = path;
    writer->ongoing.end = NEVER;
    return writer;
}

static void *write_batch(void *context)
{
    struct background_writer *writer = context;
    const struct run *run = writer->ended;
    if (!writer->database->path) {
        database_open(writer->database, writer->path, ACCESS_WRITE, &writer->err);
        database_begin(writer->database);
        pod_rows_open(&writer->rows, writer->database, results_next_id(writer->database));
    }
    for (size_t i = 0; i < writer->ids.len; i++)
        pod_rows_add(&writer->rows, &writer->ongoing, &writer->copies.at[i], writer->ids.at[i]);
    if (!run)
        return NULL;
    EACH (id, writer->stragglers)
        pod_rows_add(&writer->rows, run, &run->pods.at[*id], *id);
    for (uint32_t id = writer->next; id < run->pods.len; id++)
        pod_rows_add(&writer->rows, run, &run->pods.at[id], id);
    pod_rows_close(&writer->rows);
    results_add_details(writer->database, results_next_id(writer->database), run);
    return NULL;
}

static void start_batch(struct background_writer *writer)
{
    writer->is_busy = pthread_create(&writer->thread, NULL, write_batch, writer) == 0;
    if (!writer->is_busy)
        write_batch(writer);
}

static void await_batch(struct background_writer *writer)
{
    if (writer->is_busy)
        pthread_join(writer->thread, NULL);
    writer->is_busy = false;
    writer->copies.len = writer->ids.len = 0;
}

/* A scheduler with a stale view may account for a pod's wait after the pod has ended. */
static bool is_final(const struct run *run, const struct run_pod *pod)
{
    return pod->ended != NEVER && pod->accounted_to == run_wait_end(run, pod);
}

static const struct catalog *copy_new_names(struct catalog *copy, const struct catalog *catalog)
{
    for (size_t text = copy->symbols.texts.len; text < catalog->symbols.texts.len; text++)
        vec_push(copy->symbols.texts, catalog->symbols.texts.at[text]);
    for (size_t node = catalog_count(copy, KIND_NODE); node < catalog_count(catalog, KIND_NODE); node++)
        vec_push(copy->names[KIND_NODE], catalog->names[KIND_NODE].at[node]);
    return copy;
}

static void take_ended_pods(void *context, const struct run *run)
{
    struct background_writer *writer = context;
    if (run->pods.len < writer->next + (size_t)BATCH ||
        (writer->is_busy && pthread_tryjoin_np(writer->thread, NULL)))
        return;
    writer->is_busy = false;
    await_batch(writer);
    for (; writer->next < run->pods.len && writer->ids.len < BATCH; writer->next++) {
        const struct run_pod *pod = &run->pods.at[writer->next];
        if (is_final(run, pod)) {
            vec_push(writer->copies, *pod);
            vec_push(writer->ids, writer->next);
        } else if (run->pods.len - writer->next > LONGEST_LAG) {
            vec_push(writer->stragglers, writer->next);
        } else {
            break;
        }
    }
    writer->ongoing.trace = run->trace;
    writer->ongoing.catalog =
        run->catalog->base ? copy_new_names(&writer->names, run->catalog) : &run->trace->catalog;
    if (writer->ids.len)
        start_batch(writer);
}

struct run_watcher background_writer_watcher(struct background_writer *writer)
{
    return (struct run_watcher){ take_ended_pods, writer };
}

void background_writer_catch_up(struct background_writer *writer, const struct run *run)
{
    await_batch(writer);
    writer->ended = run;
    start_batch(writer);
}

int64_t background_writer_commit(struct background_writer *writer, const struct metrics *metrics,
                                 const struct run_heading *heading, struct error *err)
{
    struct database *database = writer->database;
    await_batch(writer);
    if (database->failed)
        *err = writer->err;
    database->err = err;
    int64_t run_id = results_next_id(database);
    results_add_measured(database, run_id, writer->ended, metrics, heading, false);
    database_run(database, "COMMIT");
    return database->failed ? 0 : run_id;
}

void background_writer_destroy(struct background_writer *writer)
{
    if (!writer)
        return;
    await_batch(writer);
    pod_rows_close(&writer->rows);
    catalog_release(&writer->names);
    vec_release(writer->stragglers);
    vec_release(writer->copies);
    vec_release(writer->ids);
    free(writer);
}
