/* what_if.h - what-if options, which change a trace's demand: more nodes, fewer nodes or more load
 *
 * They do not change the history.  Apply them before any policy is loaded for the trace. */
#ifndef WHATIF_WHAT_IF_H
#define WHATIF_WHAT_IF_H

#include "decode/decode.h"
#include "model/trace.h"

/* What-ifs are applied in this order, so that added nodes can be lost. */
enum what_if {
    WHAT_IF_SCALE_LOAD,
    WHAT_IF_REQUESTS,
    WHAT_IF_ADD_NODES,
    WHAT_IF_REMOVE_NODES,
    WHAT_IF_REPLACE_NODES,
    WHAT_IF_UPGRADE,
    WHAT_IF_DRAIN,
    WHAT_IF_LOSE,
    WHAT_IF_INFLATE,
    WHAT_IFS
};

/* The name of the what-if's command-line option, without the dashes. */
const char *what_if_name(enum what_if kind);

/* `text` is the value of the option.  A description of the change is added to the demand's
 * `what_ifs`.  Return 0, or -1 with err set.  After a failure, the demand must not be replayed. */
int what_if_apply(struct trace *trace, enum what_if kind, const char *text, struct error *err);

/* Only what_if.c calls this.  Multiply the replicas of services, and the number of all other jobs and pods,
 * by `factor`.  The caller must sort the steps afterwards. */
void scale_load(struct trace *trace, struct decoder *decoder, double factor);

/* Only what_if.c calls this.  Prepare the demand for --inflate: the cluster starts in its final state, and
 * pods never finish.  Return 0, or -1 with err set. */
int inflate_demand(struct trace *trace, double ratio, struct error *err);

#endif
