/* usage.h - the CPU and memory that workloads really use, from tables of usage
 *
 * A row gives the load on a whole workload, and holds until the workload's next row.  The load is demand: it
 * does not depend on the policy.  The workload's ready pods share it equally. */
#ifndef MODEL_USAGE_H
#define MODEL_USAGE_H

#include "model/demand.h"

/* Usage covers RESOURCE_CPU and RESOURCE_MEMORY, in the units of `struct amount`. */
enum { USAGE_RESOURCES = 2, USAGE_UNKNOWN = -1 };

struct usage_row {
    usec time;
    int64_t amounts[USAGE_RESOURCES]; /* USAGE_UNKNOWN leaves the earlier amount in force */
    sym namespace, workload;
    uint8_t dated; /* `time` counts from 1970, not from the trace's start */
};

struct usage_sample {
    usec time; /* from the trace's start; may be negative */
    int64_t amounts[USAGE_RESOURCES];
};

/* One workload's samples, by time.  There is at least one, and each differs from the one before. */
struct usage_series {
    sym namespace, workload;
    VEC(struct usage_sample) samples;
};

struct trace_usage {
    VEC(struct usage_row) rows; /* as they were read; a trace file stores these */

    /* What podsim derives from the rows. */
    usec first_date; /* the date that is the trace's start for dated rows */
    VEC(struct usage_series) series;
    struct map series_by_name;
    bool has[USAGE_RESOURCES]; /* some row gives the resource */
};

/* NULL if no table names the workload. */
const struct usage_series *usage_series_of(const struct trace_usage *usage, const struct workload *workload);

/* The sample in force at `time`.  Its amounts are USAGE_UNKNOWN before the first, or if `series` is NULL. */
struct usage_sample usage_at(const struct usage_series *series, usec time);

/* The time of the first sample after `time`, or NEVER.  `series` may be NULL. */
usec usage_next_change(const struct usage_series *series, usec time);

/* What one of a workload's `ready` pods uses of its load.  A pod is throttled at its CPU limit. */
int64_t usage_of_pod(const struct shape *shape, uint32_t resource, int64_t load, size_t ready);

/* Multiply the load of the workload, if it is known. */
void usage_multiply(struct trace_usage *usage, const struct workload *workload, double factor);

void usage_release(struct trace_usage *usage);

#endif
