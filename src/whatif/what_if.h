/* what_if.h - questions that change a trace's demand: more nodes, fewer nodes, more load
 *
 * History is left alone.  Apply them before any policy is fitted to the trace. */
#ifndef WHATIF_WHAT_IF_H
#define WHATIF_WHAT_IF_H

#include "decode/decode.h"
#include "model/trace.h"

/* In the order in which they are applied, so that added nodes can be drained or lost. */
enum what_if {
    WHAT_IF_SCALE_LOAD,
    WHAT_IF_ADD_NODES,
    WHAT_IF_DRAIN,
    WHAT_IF_LOSE,
    WHAT_IF_INFLATE,
    WHAT_IFS
};

/* As its flag is named. */
const char *what_if_name(enum what_if kind);

/* `text` is a factor, or [COUNT:]NODES[@TIME].  What was done is added to the demand's `what_ifs`.
 * Return 0, or -1 with err set; the demand is then not fit to be replayed. */
int what_if_apply(struct trace *trace, enum what_if kind, const char *text, struct error *err);

/* For what_if.c.  Services get that many times their replicas, and all other work comes that many times as
 * often.  The steps are left to be sorted. */
void scale_load(struct trace *trace, struct decoder *decoder, double factor);

/* Also for what_if.c.  Take the clock out of the demand, leaving the last state of the cluster and pods that
 * never end.  Return 0, or -1 with err set. */
int inflate_demand(struct trace *trace, double ratio, struct error *err);

#endif
