/* outage.h - nodes whose kubelets fall silent at one instant */
#ifndef MODEL_OUTAGE_H
#define MODEL_OUTAGE_H

#include "model/node_query.h"

struct outage {
    usec time;
    SPAN(uint32_t) nodes; /* of the trace */
    /* The zone, pool or other domain that is lost.  The nodes that a run has added there fall silent too, and
     * no new node comes up there.  It matches nothing if only `nodes` are lost. */
    struct node_query domain;
    /* A log shows this outage, so the trace's own versions of the node have its taints and its return. */
    bool recorded;
};

#endif
