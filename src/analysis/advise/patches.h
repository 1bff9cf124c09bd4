/* patches.h - write the manifests of a remedy
 *
 * podsim keeps only some of an object's fields, so it cannot write a live object back whole.  A patch states
 * only the fields that change, and has the annotation podsim/patch.  `kubectl patch` merges it into the
 * live object, and podsim does the same when it is an INPUT: see input/history/manifest_patches.h.
 * Containers are merged by name, and null removes a field.  A new object needs no patch: add it whole. */
#ifndef ANALYSIS_ADVISE_PATCHES_H
#define ANALYSIS_ADVISE_PATCHES_H

#include <jansson.h>

#include "analysis/advise/advice.h"
#include "model/catalog.h"

/* A patch of the object that changes nothing yet.  `namespace` is empty for an object that has none.  The
 * kind must be a Deployment, StatefulSet, DaemonSet, ReplicaSet, CronJob, PodDisruptionBudget,
 * HorizontalPodAutoscaler, ResourceQuota, NodePool or Node. */
json_t *patch_of(enum kind kind, const char *namespace, const char *name);

/* What `kubectl rollout restart` sends. */
json_t *patch_to_restart(enum kind kind, const char *namespace, const char *name);

/* Add the object's labels and its whole spec, for a kind of which podsim keeps all of that.  The API server
 * takes a budget without a selector, so `kubectl apply` of a smaller patch would remove the selector. */
void patch_restate(json_t *patch, const struct catalog *catalog, const struct object *object);

/* Set the field at a path such as "spec.template.spec.containers".  This takes over `value`. */
void patch_set(json_t *patch, const char *path, json_t *value);

/* A list of manifests as YAML documents, for a remedy's `patch`.  The caller keeps the list. */
const char *patches_text(struct findings *findings, const json_t *manifests);

#endif
