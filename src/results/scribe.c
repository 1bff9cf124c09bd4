#include "results/scribe.h"

#include <pthread.h>

#include "results/store_pods.h"

enum {
    SMALLEST_BATCH = 1 << 14,
    LONGEST_LAG = 1 << 18, /* a pod that outlives this many later ones is left for the end */
};

struct scribe {
    struct database *database;
    const char *path;
    struct error err;
    struct pod_rows rows;
    pthread_t thread;
    bool is_busy;

    uint32_t next; /* every pod before it has been taken, or is a straggler */
    index_vec stragglers;

    /* The thread's work: copies, since the run's own array moves as it grows; or at the end, the run itself.
     */
    VEC(struct run_pod) copies;
    index_vec ids;
    struct run ongoing; /* stands in for the run, of which an ended pod's row needs only the trace */
    const struct run *ended;
};

struct scribe *scribe_create(struct database *database, const char *path)
{
    struct scribe *scribe = NEW(struct scribe, 1);
    scribe->database = database;
    scribe->path = path;
    scribe->ongoing.end = NEVER;
    return scribe;
}

static void *write_batch(void *context)
{
    struct scribe *scribe = context;
    const struct run *run = scribe->ended;
    if (!scribe->database->path) {
        database_open(scribe->database, scribe->path, ACCESS_WRITE, &scribe->err);
        database_begin(scribe->database);
        pod_rows_open(&scribe->rows, scribe->database, results_next_id(scribe->database));
    }
    for (size_t i = 0; i < scribe->ids.len; i++)
        pod_rows_add(&scribe->rows, &scribe->ongoing, &scribe->copies.at[i], scribe->ids.at[i]);
    if (!run)
        return NULL;
    EACH (id, scribe->stragglers)
        pod_rows_add(&scribe->rows, run, &run->pods.at[*id], *id);
    for (uint32_t id = scribe->next; id < run->pods.len; id++)
        pod_rows_add(&scribe->rows, run, &run->pods.at[id], id);
    pod_rows_close(&scribe->rows);
    results_add_details(scribe->database, results_next_id(scribe->database), run);
    return NULL;
}

static void start_batch(struct scribe *scribe)
{
    scribe->is_busy = pthread_create(&scribe->thread, NULL, write_batch, scribe) == 0;
    if (!scribe->is_busy)
        write_batch(scribe);
}

static void await_batch(struct scribe *scribe)
{
    if (scribe->is_busy)
        pthread_join(scribe->thread, NULL);
    scribe->is_busy = false;
    scribe->copies.len = scribe->ids.len = 0;
}

/* A scheduler with a stale view accounts for a wait after the pod has gone. */
static bool is_final(const struct run *run, const struct run_pod *pod)
{
    return pod->ended != NEVER && pod->accounted_to == run_wait_end(run, pod);
}

static void look(void *context, const struct run *run)
{
    struct scribe *scribe = context;
    if (run->pods.len < scribe->next + (size_t)SMALLEST_BATCH ||
        (scribe->is_busy && pthread_tryjoin_np(scribe->thread, NULL)))
        return;
    scribe->is_busy = false;
    await_batch(scribe);
    for (; scribe->next < run->pods.len; scribe->next++) {
        const struct run_pod *pod = &run->pods.at[scribe->next];
        if (is_final(run, pod)) {
            vec_push(scribe->copies, *pod);
            vec_push(scribe->ids, scribe->next);
        } else if (run->pods.len - scribe->next > LONGEST_LAG) {
            vec_push(scribe->stragglers, scribe->next);
        } else {
            break;
        }
    }
    scribe->ongoing.trace = run->trace;
    if (scribe->ids.len)
        start_batch(scribe);
}

struct run_watcher scribe_watcher(struct scribe *scribe)
{
    return (struct run_watcher){ look, scribe };
}

void scribe_catch_up(struct scribe *scribe, const struct run *run)
{
    await_batch(scribe);
    scribe->ended = run;
    start_batch(scribe);
}

int64_t scribe_commit(struct scribe *scribe, const struct metrics *metrics, const struct run_heading *heading,
                      struct error *err)
{
    struct database *database = scribe->database;
    await_batch(scribe);
    if (database->failed)
        *err = scribe->err;
    database->err = err;
    int64_t run_id = results_next_id(database);
    results_add_measured(database, run_id, scribe->ended, metrics, heading, false);
    database_run(database, "COMMIT");
    return database->failed ? 0 : run_id;
}

void scribe_destroy(struct scribe *scribe)
{
    if (!scribe)
        return;
    await_batch(scribe);
    pod_rows_close(&scribe->rows);
    vec_release(scribe->stragglers);
    vec_release(scribe->copies);
    vec_release(scribe->ids);
    free(scribe);
}
