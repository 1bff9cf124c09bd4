/* timeline.h - history as changes to a cluster, in the order that a scheduler could have seen them
 *
 * That is the order in which requests were received: a write is visible before its own line is logged, so a
 * binding's line can precede that of the deletion that made room for it.  Pod ids are those of the history.
 */
#ifndef POLICY_RECORDED_TIMELINE_H
#define POLICY_RECORDED_TIMELINE_H

#include "model/change.h"
#include "model/trace.h"

struct moment {
    usec received, time;
    struct change change;
    const struct pod_event *event; /* or NULL; a refusal is a CHANGE_POD_NOMINATED, often to no node */
    uint32_t order;
};

typedef VEC(struct moment) timeline;

/* Pods whose specs the input never shows are left out.  The caller releases it. */
timeline timeline_of(const struct trace *trace);

/* Put moments back in order after their `received` has been changed. */
void timeline_sort(timeline *entries);

/* Whether a scheduler is seen to bind a pod, or to refuse it, at this moment. */
bool moment_is_answer(const struct moment *moment);

#endif
