/* kinds.h - the Kubernetes kinds that podsim reads, and which of their fields it keeps */
#ifndef DECODE_KINDS_H
#define DECODE_KINDS_H

#include "format/field_filter.h"
#include "model/object.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

#define KWOK_DELAY "pod-complete.stage.kwok.x-k8s.io/delay"

/* What may follow "podsim/" in an annotation.  The first list puts a manifest in time. */
#define TIMING_ANNOTATIONS "at until duration count drain"
#define OUR_ANNOTATIONS TIMING_ANNOTATIONS " gang-minimum estimate queue"
#define UNKNOWN_ANNOTATION "the annotation %s is unknown; write podsim/ and one of: " OUR_ANNOTATIONS

struct api_kind {
    const char *name, *resource, *group; /* as in "Deployment", "deployments", "apps" */
    enum kind kind;
    bool namespaced;
    const struct field *fields; /* of the whole object, less its metadata and its pod template */
};

/* NULL for what has no bearing on scheduling.  A NULL `group` stands for any. */
const struct api_kind *api_kind_named(const char *name, const char *group);
const struct api_kind *api_kind_served_as(const char *resource, const char *group);

/* The kind, of any group, that has this name or that it is a slip for; or NULL. */
const struct api_kind *api_kind_like(const char *name);

extern const struct field pod_spec_fields[];
extern const struct field selector_fields[];
extern const struct field node_affinity_fields[];
extern const struct field spread_fields[];

#endif
