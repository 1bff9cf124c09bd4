/* timeline.h - history as changes to a cluster, in the order in which a scheduler could have seen them
 *
 * That is the order in which the API server received the requests.  The order of the log's lines would be
 * wrong, because a write is visible before it is logged.  For example, a binding can be logged before the
 * deletion that made room for it.  Pod ids are those of the history. */
#ifndef POLICY_RECORDED_TIMELINE_H
#define POLICY_RECORDED_TIMELINE_H

#include "model/change.h"
#include "model/trace.h"

struct timeline_entry {
    usec received, time;
    struct change change;
    /* NULL unless the change is to a pod.  A failed scheduling attempt is a CHANGE_POD_NOMINATED, often with
     * no node. */
    const struct pod_event *event;
    uint32_t order;
};

typedef VEC(struct timeline_entry) timeline;

/* Pods whose specs the input never shows are left out.  The caller releases the result. */
timeline timeline_of(const struct trace *trace);

/* For timeline_of, in expectations.c: give each binding that was announced the `received` time of that
 * announcement. */
void date_bindings_by_expectation(const struct trace *trace, timeline *entries);

/* Sort the entries again, after their `received` times have been changed. */
void timeline_sort(timeline *entries);

/* Whether this entry is a scheduler's response to a pod: a binding, or a report that it is unschedulable. */
bool timeline_entry_is_decision(const struct timeline_entry *entry);

#endif
