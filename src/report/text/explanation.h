/* explanation.h - why a stored pod waited, and why it went where it did */
#ifndef REPORT_TEXT_EXPLANATION_H
#define REPORT_TEXT_EXPLANATION_H

#include <jansson.h>

#include "analysis/explain/explained.h"
#include "analysis/explain/node_diagnosis.h"
#include "analysis/explain/time_span.h"
#include "report/render/document.h"
#include "report/render/format.h"

struct explanation {
    FILE *out;
    struct database *database;
    int64_t run_id;
    usec at;        /* NEVER for the pod's binding, or else its last refusal */
    bool all_nodes; /* list every node, not the first few */
    struct permissions permissions;
    bool as_json;                 /* print the subject's rows, and check no nodes */
    const struct time_span *span; /* or NULL; a pod's causes then come from the table of span_waits.h */
    const char *replayed_as; /* for a run that was made for this question, its policy in words; or NULL */
    /* Such a run begins at a snapshot.  The temporary table snapshot_pods then has the namespace, name and
     * created_s of each pod that is Pending in it. */
    bool starts_at_snapshot;
};

/* For the whole run, explain the pod or job that waited longest.  Errors are left in the database. */
void print_explanation(const struct explanation *explanation, struct explained subject);

/* Which run the answer is about: a line of text, and a new object. */
void print_explained_run(const struct explanation *explanation);
json_t *explained_run_json(const struct explanation *explanation);

/* One pod, from its creation to its end.  `with_gang` adds why its gang waited. */
void print_pod_history(const struct explanation *explanation, int64_t pod_id, bool with_gang);

/* `chosen` is the node that the pod went to, or NULL. */
void print_node_diagnosis(const struct explanation *explanation, const struct node_diagnosis *node_diagnosis,
                          const char *chosen);

/* The same for a page: print only what decided, and add every node to an empty table. */
void tabulate_node_diagnosis(FILE *out, struct table *table, const struct node_diagnosis *node_diagnosis,
                             const char *chosen);

/* Return false, and print nothing, if the run has no node of that name. */
bool print_node_history(const struct explanation *explanation, const char *name);

/* If the pod waited for its node to boot, say for how long, and why the node was launched. */
void print_boot_of_pod(const struct explanation *explanation, int64_t pod_id);

#endif
