/* selecting_objects.h - the PodDisruptionBudgets and the Services that select a pod
 *
 * An answer is found through a label index.  It is kept until an object that selects the shape comes or goes,
 * or changes its selector.  With `exhaustive`, which --reference uses, every question tests every object
 * instead. */
#ifndef MODEL_SELECTION_SELECTING_OBJECTS_H
#define MODEL_SELECTION_SELECTING_OBJECTS_H

#include "model/cluster_state.h"

typedef SPAN(uint32_t) object_ids;

/* The shape must be in the cluster's catalog.  The ids are in ascending order.  They are valid until the
 * cluster next changes an object of their kind. */
object_ids pdbs_selecting(const struct cluster *cluster, const struct shape *shape);
object_ids services_selecting(const struct cluster *cluster, const struct shape *shape);

/* As kube-scheduler's preemption matches them: an empty selector selects nothing, and nothing selects a pod
 * without labels.  The ids are valid until the next call. */
object_ids pdbs_selecting_by_label(const struct cluster *cluster, const struct shape *shape);

/* A number that changes whenever a result of pdbs_selecting may. */
uint64_t pdb_selectors_revision(const struct cluster *cluster);

/* Only cluster.c calls these.  `kind` is KIND_PDB or KIND_SERVICE.  Either version of an object may be NULL.
 */
struct selecting_objects *selecting_objects_create(const struct cluster *cluster, enum kind kind,
                                                   bool exhaustive);
void selecting_objects_destroy(struct selecting_objects *objects);
void selecting_objects_follow(struct selecting_objects *objects, const struct object *before,
                              const struct object *after);

#endif
