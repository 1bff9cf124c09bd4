#include "input/objects/cron_jobs.h"

#include "base/text.h"

#define MONDAY_1_JANUARY_2024 (1704067200 * SECOND)

static usec cut_off(const struct write *cron_job)
{
    return cron_job->source == SOURCE_MANIFEST && cron_job->started != NEVER ? cron_job->started : 0;
}

usec cron_job_epoch(const struct trace *trace, const struct write *cron_job)
{
    return trace->origin ? trace->origin : MONDAY_1_JANUARY_2024 + cut_off(cron_job);
}

sym cron_job_name_at(struct trace *trace, const struct write *cron_job, const struct cron *cron, usec due)
{
    usec time = due + (trace->origin ? trace->origin : cut_off(cron_job));
    return symbols_format(&trace->catalog.symbols, "%s-%lld", catalog_text(&trace->catalog, cron_job->name),
                          (long long)(time / (cron->period % MINUTE ? SECOND : MINUTE)));
}

bool is_scheduled_job_name(const char *name, size_t *stem_size)
{
    const char *dash = strrchr(name, '-');
    int64_t minutes;
    *stem_size = dash ? (size_t)(dash - name) : 0;
    return dash && parse_integer(dash + 1, &minutes);
}

struct write cron_job_make_job(struct decoder *decoder, const struct write *cron_job, sym name, usec time)
{
    const struct cron_job_spec *spec = decode_body(decoder, KIND_CRON_JOB, cron_job->body);
    struct write job = write_of_kind(KIND_JOB, SOURCE_MANIFEST);
    job.time = job.received = time;
    job.id = cron_job->id;
    job.flags = WRITE_WHOLE;
    job.namespace = cron_job->namespace;
    job.name = name;
    job.owner_kind = catalog_intern(decoder->catalog, kind_name(KIND_CRON_JOB));
    job.owner_name = cron_job->name;
    job.labels = spec->job_labels;
    job.annotations = spec->job_annotations;
    job.body = spec->job_body;
    job.pod_labels = spec->template.labels;
    job.pod_annotations = spec->template.annotations;
    job.pod_spec = spec->template.spec;
    job.duration = spec->template.duration;
    if (job.duration == NEVER && cron_job->annotations)
        job.duration = decode_run_time(decoder, decode_json(decoder, cron_job->annotations), NEVER);
    return job;
}
