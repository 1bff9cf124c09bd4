/* container_usage.h - sums containers' CPU and memory into each workload's mean usage in each minute
 *
 * A pod's owner may be read after its usage.  The sums are therefore kept by the stem of the pod's name,
 * which the pods of one ReplicaSet, StatefulSet or DaemonSet share.  A zeroed struct is empty and ready. */
#ifndef INPUT_PROMETHEUS_CONTAINER_USAGE_H
#define INPUT_PROMETHEUS_CONTAINER_USAGE_H

#include "format/sample_sink.h"
#include "model/trace.h"

struct container_usage {
    VEC(struct usage_minute) minutes;
    VEC(struct usage_cursor) cursors;
    VEC(struct counted_periods) containers;
    struct map minute_index, cursor_index, container_index;
    uint32_t current; /* a cursor */
};

/* Announce a series.  Return false if it is not that of one container of a pod. */
bool container_usage_select(struct container_usage *usage, const series_labels *labels, bool is_cpu);
void container_usage_add(struct container_usage *usage, usec time, double value);

/* Add rows of usage for the services whose pods the trace's writes show, and return how many. */
size_t container_usage_add_rows(const struct container_usage *usage, struct trace *trace);

void container_usage_release(struct container_usage *usage);

#endif
