/* cron_job.c - CronJob
 *
 * podsim keeps its spec. cron_jobs.c expands a CronJob in a manifest into Jobs.  A CronJob in a log or a
 * snapshot is not modelled, and podsim warns the user. */
#include "decode/kinds/workloads/job.h"

/* clang-format off */
static const struct field job_template_fields[] = {
    OBJECT("metadata", FIELDS(MAP("labels"), DROP("*"))),
    OBJECT("spec", FIELDS(JOB_SPEC_FIELDS, OBJECT("template", pod_template_fields), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    TEXT("schedule"), TEXT("timeZone"), TEXT("concurrencyPolicy"), FLAG("suspend"), INTEGER("startingDeadlineSeconds"),
    OBJECT("jobTemplate", job_template_fields), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type cron_job_kind = {
    .name = "CronJob",
    .group = "batch",
    .resource = "cronjobs",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = fields,
    .plain_fields = "schedule concurrencyPolicy podReplacementPolicy action type status",
};
