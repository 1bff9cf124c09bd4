/* job_story.h - why a job waited, through time, and which other jobs were in its way */
#ifndef REPORT_TEXT_JOB_STORY_H
#define REPORT_TEXT_JOB_STORY_H

#include <stdio.h>

#include "results/db/database.h"

struct job_story {
    FILE *out;
    struct database *database;
    int64_t run_id;
    const char *namespace, *gang;
    const char *job; /* its name in the table `jobs`; may be empty */
};

/* The totals by cause, under `label`, and then the periods in order if the cause changed. */
void print_job_causes(const struct job_story *story, const char *label);

/* The heads of its queue, the jobs that held its queue's quota, and the later jobs that started first. */
void print_jobs_in_the_way(const struct job_story *story);

#endif
