/* job_log.h - batch systems' accounts of their jobs, as Jobs that are gangs
 *
 * The jobs of every file are gathered first, because the first submission fixes the trace's start, and the
 * machine that they need is made up only if no other input has nodes.
 * The readers return 0, or -1 with the decoder's error set and starting with "NAME:LINE". */
#ifndef INPUT_READERS_JOB_LOG_H
#define INPUT_READERS_JOB_LOG_H

#include "input/objects/reader.h"

enum job_need { NEED_CPU, NEED_MEMORY, NEED_GPU, JOB_NEEDS };

struct logged_job {
    sym name, queue;
    usec submitted, run_time;
    usec started, estimate; /* or NEVER */
    bool dated;             /* its times count from 1970, and not from the trace's start */
    bool by_processor;      /* it has a pod for each processor, and not for each node */
    int64_t pods;
    int64_t needs[JOB_NEEDS]; /* of each pod: millicores, bytes and devices */
    SPAN(sym) nodes;          /* where it ran, if that is known */
};

/* A zeroed log is empty and ready. */
struct job_log {
    VEC(struct logged_job) jobs;
    int64_t processors, nodes; /* of the machine, where a header states them */
    size_t listed_hosts;       /* in all the jobs' lists of nodes */
};

/* The Standard Workload Format. */
bool starts_swf(const char *text, size_t size);
int read_swf(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size);

/* Slurm's `sacct -P`. */
bool starts_sacct(const char *text, size_t size);
int read_sacct(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size);

/* Turn the log into writes, and release it. */
void job_log_finish(struct reader *reader, struct job_log *log);

/* Part of that: add the writes of nodes on which every job can run. */
void job_log_add_nodes(struct reader *reader, const struct job_log *log);

/* Amounts as a container's requests or a node's allocatable resources.  The caller owns them. */
json_t *job_resources_json(const int64_t needs[JOB_NEEDS]);

#endif
