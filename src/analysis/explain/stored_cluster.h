/* stored_cluster.h - the cluster of a stored run, rebuilt at any instant from the results file alone */
#ifndef ANALYSIS_EXPLAIN_STORED_CLUSTER_H
#define ANALYSIS_EXPLAIN_STORED_CLUSTER_H

#include "policy/recorded/rebuilt_cluster.h"
#include "results/db/database.h"

struct stored_cluster_change {
    usec time;
    uint32_t order;
    bool decided; /* by a scheduler, which acts after everything else at an instant */
    struct change change;
    usec waited, bound; /* of a binding */
};

struct stored_cluster {
    struct catalog catalog;
    struct policy *policy;
    struct settings settings;
    usec origin;
    VEC(const struct shape *) shapes;
    VEC(struct pvc_topology) pvcs;
    VEC(struct stored_cluster_change) changes;

    struct database *database;
    int64_t run_id;
    struct run *run; /* for plugins and extenders, which leave in it their failure and their caveats */

    struct rebuilt_cluster rebuilt; /* pod ids are the stored ones */
    size_t applied;
};

/* Failure is the database's; release the past either way. */
void stored_cluster_load(struct stored_cluster *stored, struct database *database, int64_t run_id,
                         struct permissions permissions);
void stored_cluster_release(struct stored_cluster *stored);

/* Bring the panel to what a scheduler saw when it woke at that instant. */
void stored_cluster_seek(struct stored_cluster *stored, usec time);

/* If that pod is one of several that were given nodes at that very instant, as a gang's are, go on to its
 * turn. */
void stored_cluster_seek_turn(struct stored_cluster *stored, uint32_t pod);

/* Have the run hold what extenders said of this pod, in place of what they said of any other. */
void stored_cluster_load_extender_answers(struct stored_cluster *stored, uint32_t pod);

#endif
