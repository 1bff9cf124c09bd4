/* span_waits.h - the part of a subject's waiting that lies inside a span of time
 *
 * The answer is in two temporary tables:
 *
 * span_waits (pod_id, cause, detail, seconds, seen_s, estimated): how long each pod was Pending for each
 * cause. `seen_s` is an instant in the span at which the cause applied, or NULL.
 *
 * span_holds (namespace, name, cause, detail, seconds, pods, estimated, message): the periods in which
 * admission kept `pods` pods of a job or a workload from being created. */
#ifndef ANALYSIS_EXPLAIN_SPAN_WAITS_H
#define ANALYSIS_EXPLAIN_SPAN_WAITS_H

#include "analysis/explain/explained.h"
#include "analysis/explain/time_span.h"
#include "run/run.h"

/* `run` is the stored run with its wait periods, or NULL.  A results file has only each pod's totals. Without
 * `run`, the causes of a wait that crosses an end of the span are therefore `estimated`, unless it had only
 * one. The time that a pod waited is always exact.  Errors are left in the database. */
void span_waits_compute(struct database *database, int64_t run_id, const struct run *run,
                        struct explained subject, const struct time_span *span);

/* The condition on the table `pods` for the subject's pods, to be bound by explained_query.  A node's pods
 * are those that went to it. */
const char *span_pods_condition(struct explained subject);

#endif
