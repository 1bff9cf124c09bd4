/* job_log.h - turns a batch system's job records into Jobs whose pods are gangs
 *
 * The jobs of all files are collected before any becomes a write.  This is because the earliest submission
 * sets the trace's start, and because podsim makes up nodes only if no other input has any.
 *
 * The readers return 0, or -1 with the decoder's error set.  The error starts with "NAME:LINE". */
#ifndef INPUT_READERS_JOB_LOG_H
#define INPUT_READERS_JOB_LOG_H

#include "input/objects/reader.h"

enum job_need { NEED_CPU, NEED_MEMORY, NEED_GPU, JOB_NEEDS };

struct logged_job {
    sym name, queue;
    usec submitted, run_time;
    usec started, estimate; /* each is NEVER if unknown */
    bool dated;             /* its times count from 1970, and not from the trace's start */
    bool by_processor;      /* it has a pod for each processor, and not for each node */
    int64_t pods;
    int64_t needs[JOB_NEEDS]; /* of each pod: millicores, bytes and devices */
    SPAN(sym) nodes;          /* the nodes that it ran on; empty if unknown */
};

/* A zeroed log is empty and ready. */
struct job_log {
    VEC(struct logged_job) jobs;
    int64_t processors, nodes; /* the cluster's size, if a header states it; else 0 */
    size_t listed_hosts;       /* the total length of all jobs' node lists */
};

/* The Standard Workload Format. */
bool starts_swf(const char *text, size_t size);
int read_swf(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size);

/* Slurm's `sacct -P`. */
bool starts_sacct(const char *text, size_t size);
int read_sacct(struct reader *reader, struct job_log *log, const char *name, const char *text, size_t size);

/* Turn the log into writes, and release it. */
void job_log_finish(struct reader *reader, struct job_log *log);

/* For job_log_finish: add the writes for made-up nodes on which every job can run. */
void job_log_add_nodes(struct reader *reader, const struct job_log *log);

/* Return the amounts as JSON, for a container's requests or a node's allocatable.  The caller owns the
 * result. */
json_t *job_resources_json(const int64_t needs[JOB_NEEDS]);

#endif
