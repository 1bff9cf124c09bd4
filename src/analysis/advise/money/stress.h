/* stress.h - put a cluster through an outage, a rollout or a burst, and list the workloads that it fails */
#ifndef ANALYSIS_ADVISE_MONEY_STRESS_H
#define ANALYSIS_ADVISE_MONEY_STRESS_H

#include "analysis/advise/check.h"
#include "analysis/advise/money/assessment.h"

struct stress {
    const struct adviser *adviser;
    struct trace *trace;   /* its demand is left edited */
    const struct run *run; /* of the trace as it stands */
    /* The workloads whose nodes are lost in turn.  In a large cluster only those that they fill most are. */
    const struct map *watched;
};

/* `kind` is HARM_ZONE_LOSS or a later one.  Add to `failed` each zone and workload that ends short of pods.
 * A workload's count is that of its missing pods for a zone or a maximum, and otherwise 1.  Return 0, or -1
 * with the request's error set. */
int stress_replay(const struct stress *stress, enum harm kind, struct map *failed);

#endif
