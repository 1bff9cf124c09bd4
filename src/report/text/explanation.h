/* explanation.h - why a stored pod waited, and why it went where it did */
#ifndef REPORT_TEXT_EXPLANATION_H
#define REPORT_TEXT_EXPLANATION_H

#include "analysis/explain/node_diagnosis.h"
#include "report/render/format.h"

struct explanation {
    FILE *out;
    struct database *database;
    int64_t run_id;
    usec at;        /* NEVER for the pod's binding, or else its last refusal */
    bool all_nodes; /* list every node, not the first few */
    struct grants grants;
    bool as_json; /* the subject's rows; no node is judged */
};

/* `subject` is NAMESPACE/POD, NAMESPACE/WORKLOAD, NAMESPACE or a name that only one namespace has; NULL for
 * the pod that fared worst.  Failure is the database's. */
void print_explanation(const struct explanation *explanation, const char *subject);

/* Its parts. */
void print_pod_history(const struct explanation *explanation, int64_t pod_id);

/* `chosen` is the node that the pod went to, or NULL.  Return whether a table of scores was printed. */
bool print_node_diagnosis(const struct explanation *explanation, const struct node_diagnosis *node_diagnosis,
                          const char *chosen);

#endif
