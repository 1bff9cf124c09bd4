/* cron_job.c - CronJob: podsim keeps its schedule and its Job's template, to model its controller */
#include "decode/kinds/workloads/cron_job.h"

#include "base/hash.h"
#include "base/text.h"
#include "decode/kinds/workloads/job.h"

/* clang-format off */
static const struct field job_template_fields[] = {
    OBJECT("metadata", embedded_metadata_fields),
    OBJECT("spec", FIELDS(JOB_SPEC_FIELDS, OBJECT("template", embedded_template_fields),
                          DROP("selector ttlSecondsAfterFinished"))),
    DROP(""),
};

static const struct field spec_fields[] = {
    TEXT("schedule"), TEXT("timeZone"), TEXT("concurrencyPolicy"), FLAG("suspend"), INTEGER("startingDeadlineSeconds"),
    OBJECT("jobTemplate", job_template_fields), DROP("successfulJobsHistoryLimit failedJobsHistoryLimit"),
};

static const struct field fields[] = {
    OBJECT("spec", spec_fields), OBJECT("status", FIELDS(TEXT("lastScheduleTime"), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const struct time_zone *zone_named(struct catalog *catalog, const char *name)
{
    uint64_t key = hash_mix((uintptr_t)&cron_job_kind, hash_text(name));
    if (!map_get(&catalog->decoded, key))
        map_set_pointer(&catalog->decoded, key, time_zone_load(&catalog->arena, name));
    return map_pointer(&catalog->decoded, key);
}

/* Older CronJobs name their zone at the start of the schedule. */
static void decode_schedule(struct catalog *catalog, struct cron_job_spec *cron_job, struct value spec)
{
    const char *schedule = text_at(spec, "schedule");
    sym zone = catalog_intern(catalog, text_at(spec, "timeZone"));
    struct error err;
    if (starts_with(schedule, "TZ=") || starts_with(schedule, "CRON_TZ=")) {
        schedule = strchr(schedule, '=') + 1;
        zone = symbols_intern_bytes(&catalog->symbols, schedule, strcspn(schedule, " "));
        schedule += strcspn(schedule, " ");
        schedule += strspn(schedule, " ");
    }
    if (cron_parse(schedule, &cron_job->cron, &err)) {
        cron_job->culprit = "schedule";
    } else if (zone && !(cron_job->cron.zone = zone_named(catalog, catalog_text(catalog, zone)))) {
        cron_job->culprit = catalog_text(catalog, zone);
        error_format(&err,
                     "the time zone \"%.60s\" is not in this machine's database; write one like "
                     "Europe/Berlin, or install tzdata",
                     cron_job->culprit);
    }
    if (cron_job->culprit)
        cron_job->problem = catalog_text(catalog, catalog_intern(catalog, err.message));
}

static const void *decode(struct decoder *decoder, struct value object)
{
    struct cron_job_spec *cron_job = ARENA_NEW(&decoder->catalog->arena, struct cron_job_spec, 1);
    struct value spec = value_at(object, "spec");
    struct value job = value_at(spec, "jobTemplate");
    struct value annotations = value_at(job, "metadata.annotations");
    decode_schedule(decoder->catalog, cron_job, spec);
    cron_job->concurrency =
        (enum concurrency)decode_choice(decoder, spec, "concurrencyPolicy", "Allow Forbid Replace", 0);
    cron_job->suspended = value_flag(value_at(spec, "suspend"));
    cron_job->starting_deadline = decode_seconds(decoder, spec, "startingDeadlineSeconds", NEVER);
    if (!timestamp_parse(text_at(object, "status.lastScheduleTime"), &cron_job->last_scheduled))
        cron_job->last_scheduled = NEVER;
    cron_job->job_labels = decode_label_text(decoder, value_at(job, "metadata.labels"));
    cron_job->job_annotations = decode_annotation_text(decoder, annotations);
    cron_job->job_body =
        decode_intern(decoder, field_filter_copy(job, &(struct field)OBJECT("", job_kind.fields)));
    struct embedded_template *template = &cron_job->template;
    *template = decode_embedded_template(decoder, value_at(job, "spec.template"));
    if (template->duration == NEVER)
        template->duration = decode_run_time(decoder, annotations, NEVER);
    template->spec = embedded_template_finish(decoder, template->spec, template->annotations);
    decode_body(decoder, KIND_JOB, cron_job->job_body);
    return cron_job;
}

static void check(struct decoder *decoder, struct value object)
{
    struct cron_job_spec cron_job = { 0 };
    decode_schedule(decoder->catalog, &cron_job, value_at(object, "spec"));
    if (cron_job.problem)
        decode_fail(decoder, cron_job.culprit, "%s", cron_job.problem);
}

const struct kind_type cron_job_kind = {
    .name = "CronJob",
    .group = "batch",
    .resource = "cronjobs",
    .flags = KIND_NAMESPACED | KIND_EMBEDS_ANNOTATIONS | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "schedule timeZone lastScheduleTime concurrencyPolicy " JOB_PLAIN_FIELDS,
    .decode = decode,
    .check = check,
};
