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
    struct permissions permissions;
    bool as_json; /* print the subject's rows, and check no nodes */
};

/* `subject` is NAMESPACE/POD, NAMESPACE/WORKLOAD, NAMESPACE or a name that only one namespace has; NULL for
 * the pod or job that waited longest.  Errors are left in the database. */
void print_explanation(const struct explanation *explanation, const char *subject);

/* One pod, from its creation to its end.  `with_gang` adds why its gang waited. */
void print_pod_history(const struct explanation *explanation, int64_t pod_id, bool with_gang);

/* `chosen` is the node that the pod went to, or NULL.  Return whether a table of scores was printed. */
bool print_node_diagnosis(const struct explanation *explanation, const struct node_diagnosis *node_diagnosis,
                          const char *chosen);

/* Return false, and print nothing, if the run has no node of that name. */
bool print_node_history(const struct explanation *explanation, const char *name);

/* If the pod waited for its node to boot, say for how long, and why the node was launched. */
void print_boot_of_pod(const struct explanation *explanation, int64_t pod_id);

#endif
