/* cron_jobs.c - expands a CronJob in a scenario into the Jobs that it would create */
#include "format/bounds.h"
#include "format/cron.h"
#include "input/objects/reader.h"

enum concurrency { ALLOW, FORBID, REPLACE };

static int add_jobs(struct reader *reader, const struct write *cron_job, struct write job,
                    const struct cron *cron, enum concurrency concurrency, usec end)
{
    struct catalog *catalog = &reader->trace->catalog;
    usec busy_until = 0;
    for (usec time = cron_next(cron, cron_job->time, end); time != NEVER; time = cron_next(cron, time, end))
        if (++reader->copies > MOST_COPIES)
            return error_set(reader->decoder.err,
                             "the schedule would make over %d Jobs; give the CronJob an earlier podsim/until",
                             MOST_COPIES);
    for (usec time = cron_next(cron, cron_job->time, end), next; time != NEVER; time = next) {
        next = cron_next(cron, time, end);
        if (concurrency == FORBID && time < busy_until)
            continue;
        busy_until = job.duration == NEVER ? NEVER : time + job.duration;
        job.name = symbols_format(&catalog->symbols, "%s-%lld", catalog_text(catalog, cron_job->name),
                                  (long long)(time / (cron->period % MINUTE ? SECOND : MINUTE)));
        job.time = job.received = time;
        job.id = ++reader->position;
        job.deleted = concurrency == REPLACE ? next : NEVER;
        vec_push(reader->trace->writes, job);
        add_later_write(reader, &job, VERB_DELETE, job.deleted);
    }
    return 0;
}

int read_cron_job(struct reader *reader, const struct write *cron_job, struct value object)
{
    const char *name = catalog_text(&reader->trace->catalog, cron_job->name);
    struct value spec = value_at(object, "spec");
    struct write job = write_of_kind(KIND_JOB, SOURCE_MANIFEST);
    struct cron cron;
    if (cron_parse(text_at(spec, "schedule"), &cron, reader->decoder.err))
        return error_blame(reader->decoder.err, "schedule");
    job.namespace = cron_job->namespace;
    job.name = cron_job->name;
    capture_duration(reader, value_at(object, "metadata.annotations"), "podsim/duration", &job.duration);
    enum concurrency concurrency = (enum concurrency)decode_choice(
        &reader->decoder, spec, "concurrencyPolicy", "Allow Forbid Replace", ALLOW);
    if (capture_object(reader, &job, value_at(spec, "jobTemplate")))
        return -1;
    job.created = NEVER;
    if (value_flag(value_at(spec, "suspend")))
        return 0;
    usec end = MIN(cron_job->deleted, reader->cron_horizon);
    if (end == NEVER) {
        end = cron_job->time + 24 * HOUR + 1;
        reader_note(reader, NOTE_GUESS, name,
                    "CronJobs have no end, so they create Jobs for 24 hours, with time 0 taken as 00:00 on a "
                    "Monday; set podsim/until or --until to change the length");
    }
    if (concurrency == FORBID)
        reader_note(reader, NOTE_GUESS, name,
                    "CronJobs have concurrencyPolicy: Forbid; podsim decides which Jobs to skip from "
                    "podsim/duration alone, ignoring how long the previous Job was Pending");
    if (cron_next(&cron, cron_job->time, end) == NEVER && cron_job->deleted > end)
        note_unknown_workload(&reader->trace->reading_notes, "CronJob", name, CRON_JOB_NOT_FIRED);
    return add_jobs(reader, cron_job, job, &cron, concurrency, end);
}
