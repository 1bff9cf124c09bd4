/* cases.h - what survive is asked, and what it finds in each case */
#ifndef ANALYSIS_SURVIVE_CASES_H
#define ANALYSIS_SURVIVE_CASES_H

#include "analysis/common/answer.h"
#include "policy/component/policy.h"

struct survival_request {
    const struct trace *trace;
    const struct policy *policy;
    const char
        *each; /* "zone", "node", "pool" or a label's key; NULL for zones if there are several, else nodes */
    usec at;   /* or NEVER: at once for a snapshot alone, and otherwise when the cluster has settled */
    struct replay_options options;
    size_t processes;
};

/* A workload that lost a pod: see struct recovery.  The symbols are the trace's. */
struct hit_workload {
    sym kind, namespace, name; /* `kind` is empty for a pod without an owner */
    int32_t desired, ready_before, lowest_ready, ready_at_end;
    bool was_on_nodes, was_preempted, awaits_node_deletion;
    usec recovery; /* from the loss; NEVER if it does not recover */
    char cause[400];
};

struct outage_figures {
    size_t nodes_added;    /* by an autoscaler */
    double added_per_hour; /* what those cost; NaN unless each has a price */
    bool has_omissions;
};

struct outage_case {
    char *lost; /* the node's or the pool's name, or the label's value */
    size_t nodes;
    bool loses_control_plane;           /* half of its nodes or more, so that it could replace no pod */
    enum answer answer;                 /* whether every workload recovers */
    VEC(struct hit_workload) workloads; /* the worst first */
    size_t unrecovered;                 /* the first this many */
    usec recovery;                      /* of the slowest among the others */
    struct outage_figures figures;
};

struct survival {
    const char *each; /* as in the request, but never NULL */
    usec at;
    size_t nodes, unlabelled;      /* in the cluster then, and those of them that are in no case */
    VEC(struct outage_case) cases; /* the worst first */
    struct settings settings;
    struct notes notes; /* of the trace and all cases; each has its highest count in any case */
};

#endif
