/* stored_cluster.h - the cluster of a stored run, rebuilt at any instant from the results file alone */
#ifndef ANALYSIS_EXPLAIN_STORED_CLUSTER_H
#define ANALYSIS_EXPLAIN_STORED_CLUSTER_H

#include "policy/recorded/rebuilt_cluster.h"
#include "results/db/database.h"

struct stored_cluster_change {
    usec time;
    uint32_t order;
    bool decided; /* a scheduler's decision, which comes after all other changes at the same instant */
    struct change change;
    usec waited, bound; /* for a binding: how long the pod had waited, and when the binding completed */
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
    struct run *run; /* plugins and extenders report their failures and notes here */

    struct rebuilt_cluster rebuilt; /* pod ids are the same as in the results file */
    size_t applied;
};

/* Errors are reported through the database.  Release the stored cluster even after an error. */
void stored_cluster_load(struct stored_cluster *stored, struct database *database, int64_t run_id,
                         struct permissions permissions);
/* The same, but quicker: only for instants up to `until`. */
void stored_cluster_load_until(struct stored_cluster *stored, struct database *database, int64_t run_id,
                               struct permissions permissions, usec until);
/* Only `catalog`, `shapes` and the table `changes`.  It needs no policy or plugin, and cannot be sought. */
void stored_cluster_load_objects(struct stored_cluster *stored, struct database *database, int64_t run_id);
void stored_cluster_release(struct stored_cluster *stored);

/* Set `rebuilt` to the state that a scheduler saw at that instant, before any of its decisions. */
void stored_cluster_seek(struct stored_cluster *stored, usec time);

/* Several pods, such as those of a gang, may be assigned nodes at the same instant.  If this pod is one of
 * them, apply the decisions that came before its own. */
void stored_cluster_seek_turn(struct stored_cluster *stored, uint32_t pod);

/* Load the extenders' stored answers about this pod into `run`, replacing the answers about any other pod. */
void stored_cluster_load_extender_answers(struct stored_cluster *stored, uint32_t pod);

#endif
