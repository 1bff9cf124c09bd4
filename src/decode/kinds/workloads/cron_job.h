/* cron_job.h - the `decoded` member of a CronJob */
#ifndef DECODE_KINDS_WORKLOADS_CRON_JOB_H
#define DECODE_KINDS_WORKLOADS_CRON_JOB_H

#include "decode/kinds/workloads/embedded_template.h"
#include "format/cron.h"
#include "model/demand.h"

struct cron_job_spec {
    struct cron cron;
    const char *problem; /* why podsim cannot follow the schedule, with the cure; or NULL */
    const char *culprit; /* the text that has the problem */
    enum concurrency concurrency;
    bool suspended;
    usec starting_deadline; /* or NEVER */
    usec last_scheduled;    /* since 1970, or NEVER */
    /* The parts of each Job that it creates. */
    sym job_labels, job_annotations, job_body;
    struct embedded_template template;
};

#endif
