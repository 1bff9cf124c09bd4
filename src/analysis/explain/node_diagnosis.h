/* node_diagnosis.h - how every node filters and scores for one pod, at one instant */
#ifndef ANALYSIS_EXPLAIN_NODE_DIAGNOSIS_H
#define ANALYSIS_EXPLAIN_NODE_DIAGNOSIS_H

#include "analysis/explain/stored_cluster.h"

struct node_finding {
    const char *node;
    const char *plugin;     /* the plugin that rejected the node, or NULL if the node is feasible */
    struct text reasons;    /* includes the missing amount of any resource */
    bool scored;            /* the node is feasible, and was in the scheduler's sample */
    uint64_t device_supply; /* if it cannot meet the pod's claims: higher where it comes closer */
    double total, scores[MOST_PLUGINS];
};

struct node_diagnosis {
    VEC(struct node_finding) nodes; /* scored nodes, best first; then other feasible nodes; then the rest */
    size_t passing;
    VEC(const char *) scorers; /* the plugins' names, in the order of `scores` */
    bool nominated;            /* the pod's nominated node was chosen, without scoring */
    bool ties_by_name;
    bool has_device_claims;
    struct text message; /* kube-scheduler's FailedScheduling message; empty if a node is feasible */
    struct text amounts; /* the figures that explain the request's `detail` */
};

struct node_diagnosis_request {
    uint32_t pod;
    usec time;
    uint32_t scan_start;
    const char *winner, *runner_up; /* these nodes are listed first among equal scores; may be "" */
    const char *detail;             /* the resource or plugin that the pod waited for; may be "" */
    const char *cause;              /* the name of that wait's cause, if it was stored; may be NULL */
};

/* Return false if the pod was not waiting at that time, or if a plugin or an extender failed.  Release the
 * diagnosis in both cases. */
bool diagnose_nodes(struct stored_cluster *stored, const struct node_diagnosis_request *request,
                    struct node_diagnosis *out);

/* Like diagnose_nodes, for the current state of a cluster.  `now` is wall-clock time, and the request's
 * `time` is ignored. */
bool diagnose_in_cluster(const struct rebuilt_cluster *rebuilt, const struct run *run,
                         const struct settings *settings, usec now,
                         const struct node_diagnosis_request *request, struct node_diagnosis *out);

void node_diagnosis_release(struct node_diagnosis *diagnosis);

#endif
