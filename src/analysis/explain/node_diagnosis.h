/* node_diagnosis.h - one stored pod against every node, at one instant */
#ifndef ANALYSIS_EXPLAIN_NODE_DIAGNOSIS_H
#define ANALYSIS_EXPLAIN_NODE_DIAGNOSIS_H

#include "analysis/explain/stored_cluster.h"

struct node_finding {
    const char *node;
    const char *plugin;  /* that refused it; NULL if it passes */
    struct text reasons; /* with any shortfall */
    bool scored;         /* it passes, and the scan reached it */
    double total, scores[MOST_PLUGINS];
};

struct node_diagnosis {
    VEC(struct node_finding) nodes; /* the scored, best first; then the rest that pass; then the refused */
    size_t passing;
    VEC(const char *) scorers; /* the plugins of `scores` */
    bool nominated;            /* it went straight to its nominated node */
    bool ties_by_name;
    struct text message; /* as kube-scheduler would refuse it; empty if some node passes */
    struct text amounts; /* behind the cause that was asked about */
};

struct node_diagnosis_request {
    uint32_t pod;
    usec time;
    uint32_t scan_start;
    const char *winner, *runner_up; /* put first among equals; may be "" */
    const char *detail;             /* the resource or plugin of a cause; may be "" */
};

/* False if the pod was not waiting then, or the past's run has failed.  Release the examination either way.
 */
bool diagnose_nodes(struct stored_cluster *stored, const struct node_diagnosis_request *request,
                    struct node_diagnosis *out);

/* The same in a cluster as it stands; `now` is by the wall clock, and the request's time is not used. */
bool diagnose_in_cluster(const struct rebuilt_cluster *rebuilt, const struct settings *settings, usec now,
                         const struct node_diagnosis_request *request, struct node_diagnosis *out);

void node_diagnosis_release(struct node_diagnosis *diagnosis);

#endif
