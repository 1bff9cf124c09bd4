/* cron_job.c - CronJob
 *
 * podsim keeps its spec. cron_jobs.c expands a CronJob in a manifest into Jobs.  A CronJob in a log or a
 * snapshot is not modelled, and podsim warns the user. */
#include "decode/decode.h"

const struct kind_type cron_job_kind = {
    .name = "CronJob",
    .group = "batch",
    .resource = "cronjobs",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
    .plain_fields = "schedule concurrencyPolicy podReplacementPolicy action type status",
};
