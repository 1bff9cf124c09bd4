/* trace.h - everything that was read: the writes, the history that they tell, and the demand in it */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "base/notes.h"
#include "model/demand.h"
#include "model/pools.h"

struct trace {
    struct catalog catalog;

    /* What the readers found; a trace file stores exactly this. */
    VEC(struct write) writes;
    int64_t log_events;    /* audit events seen, kept or not */
    usec log_from, log_to; /* their extent, from 1970 */
    struct notes reading_notes;

    /* What follows from it. */
    usec origin;           /* the trace's start, from 1970; 0 for manifests alone */
    usec end;              /* of the recording, from the origin */
    usec snapshot;         /* when inventories without a log were taken, from the origin; else 0 */
    bool lacks_older_pods; /* the log shows pods that are older than it, and no inventory shows the rest */
    struct history history;
    struct demand demand;
    struct notes history_notes, demand_notes;

    price_list prices; /* given beside the input, for every policy */
};

struct trace *trace_create(void);
void trace_destroy(struct trace *trace); /* accepts NULL */

/* The instant of a write, from the origin. */
usec trace_time(const struct trace *trace, const struct write *write, usec instant);

/* Whether any pod was seen in a cluster, and not just written in a scenario. */
bool trace_records_pods(const struct trace *trace);

/* Distinct nodes of which some version is known. */
size_t trace_node_count(const struct trace *trace);

#endif
