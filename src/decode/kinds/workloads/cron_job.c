/* cron_job.c - CronJob: one in a manifest becomes Jobs (see cron_jobs.c); a recorded one is only kept */
#include "decode/decode.h"

const struct kind_type cron_job_kind = {
    .name = "CronJob",
    .group = "batch",
    .resource = "cronjobs",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
    .plain_fields = "schedule concurrencyPolicy podReplacementPolicy action type status",
};
