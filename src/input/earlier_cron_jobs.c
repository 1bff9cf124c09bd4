#include "input/earlier_cron_jobs.h"

#include "base/hash.h"
#include "input/objects/cron_jobs.h"

void add_earlier_cron_jobs(struct reader *reader, usec from, const struct earlier_state *earlier,
                           write_list *writes)
{
    struct catalog *catalog = &reader->trace->catalog;
    struct map cron_jobs = { 0 }; /* indices into `writes`, by namespace and name */
    struct map foreseen = { 0 };
    EACH (write, *writes) {
        if (write->kind != KIND_CRON_JOB || write->source != SOURCE_MANIFEST || write->verb != VERB_CREATE)
            continue;
        write->started = from + (write->started == NEVER ? 0 : write->started);
        if (write->time == 0)
            map_set_index(&cron_jobs, key_pair(write->namespace, write->name), (size_t)(write - writes->at));
    }
    EACH (workload, reader->trace->demand.workloads)
        if (workload->cron_run.is_foreseen)
            map_set(&foreseen, key_pair(workload->namespace, workload->name), 1);
    EACH (work, earlier->works) {
        const char *name = catalog_text(catalog, work->name);
        size_t size;
        if (work->kind != KIND_JOB || work->finished || !is_scheduled_job_name(name, &size) ||
            !map_get(&foreseen, key_pair(work->namespace, work->name)))
            continue;
        sym stem = symbols_intern_bytes(&catalog->symbols, name, size);
        uint32_t index = map_index(&cron_jobs, key_pair(work->namespace, stem));
        if (index != NONE)
            add_remaining_work(reader, cron_job_make_job(&reader->decoder, &writes->at[index], work->name, 0),
                               work, false, writes);
    }
    map_release(&cron_jobs);
    map_release(&foreseen);
}
