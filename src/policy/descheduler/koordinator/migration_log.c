#include "policy/descheduler/koordinator/migration_log.h"

static const char *phase_of(const struct migration_record *job)
{
    if (job->ended != NEVER)
        return job->failure ? "Failed" : "Succeeded";
    return job->started != NEVER ? "Running" : "Pending";
}

void migration_log_release(void *log)
{
    vec_release(*(migration_log *)log);
}

void migration_log_write(struct table_writer *writer, const struct run *run, const void *log)
{
    const struct catalog *catalog = run->catalog;
    EACH (job, *(const migration_log *)log) {
        const struct run_pod *pod = &run->pods.at[job->pod];
        struct full_name room;
        const char *name = run_pod_name(run, pod, &room);
        table_add_row(writer, text_cell(catalog_text(catalog, pod->namespace)), text_cell(name),
                      node_cell(catalog, pod->node), text_cell(job->cause),
                      text_cell(job->reserves ? "ReservationFirst" : "EvictDirectly"),
                      text_cell(phase_of(job)), text_cell(job->failure), time_cell(job->created),
                      time_cell(job->started), time_cell(job->reserved),
                      node_cell(catalog, job->reserved_node), time_cell(job->evicted), time_cell(job->ended),
                      integer_cell(job->pod), index_cell(job->claimant));
    }
}

void migration_log_measure(struct metrics *metrics, const migration_log *log)
{
    named_counts counts = { 0 };
    if (log->len)
        metrics_add(metrics, (double)log->len, "migrations");
    EACH (job, *log)
        named_counts_add(&counts, job->failure ? job->failure : phase_of(job));
    metrics_add_named(metrics, "migrations", &counts);
}
