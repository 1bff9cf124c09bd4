/* trace.h - everything that was read: the writes, and the history and the demand that are built from them */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "base/notes.h"
#include "model/demand.h"
#include "model/instance_types.h"
#include "model/pools.h"
#include "model/reported_events.h"
#include "model/usage.h"

struct trace {
    struct catalog catalog;

    /* What the readers found; a trace file stores exactly this. */
    VEC(struct write) writes;
    int64_t log_events;    /* the number of audit events read, including those that were skipped */
    usec log_from, log_to; /* the times of the first and the last audit event, since 1970 */
    reported_events reported_events;
    struct notes reading_notes;
    struct trace_usage usage;
    bool predates_releases; /* some of it comes from a trace file whose format stores no release */

    /* What podsim derives from the writes. */
    usec origin; /* the trace's start, since 1970; 0 if the input has only manifests */
    usec end;    /* the end of the recording, counted from `origin` */
    /* The input has a snapshot and no log, and `origin` is when the snapshot was taken. */
    bool starts_at_snapshot;
    /* When the snapshot was taken, counted from `origin`.  It is 0 unless the trace looks back: see load.h.
     */
    usec snapshot;
    /* Some pods in the log were created before it began, and there is no snapshot to show the other pods of
     * that age. */
    bool lacks_older_pods;
    struct history history;
    struct demand demand;
    struct notes history_notes, demand_notes;

    price_list prices;                    /* from --prices and --instance-types; they apply to every policy */
    struct instance_types instance_types; /* see input/instance_types */
};

struct trace *trace_create(void);
void trace_destroy(struct trace *trace); /* accepts NULL */

/* Convert one of a write's times to an offset from the trace's origin. */
usec trace_time(const struct trace *trace, const struct write *write, usec instant);

/* Whether any pod was recorded in a real cluster, rather than only written in a manifest. */
bool trace_records_pods(const struct trace *trace);

/* The number of distinct nodes that have at least one version in the history. */
size_t trace_node_count(const struct trace *trace);

#endif
