/* common_fields.h - the fields that podsim keeps of the structures that several kinds share */
#ifndef DECODE_COMMON_FIELDS_H
#define DECODE_COMMON_FIELDS_H

#include "format/field_filter.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

#define KWOK_DELAY "pod-complete.stage.kwok.x-k8s.io/delay"

/* What may follow "podsim/" in an annotation.  The first list puts a manifest in time. */
#define TIMING_ANNOTATIONS "at until duration count drain"
#define OUR_ANNOTATIONS TIMING_ANNOTATIONS " gang-minimum estimate queue"
#define UNKNOWN_ANNOTATION "the annotation %s is unknown; write podsim/ and one of: " OUR_ANNOTATIONS

extern const struct field pod_spec_fields[];
extern const struct field selector_fields[];
extern const struct field node_affinity_fields[];
extern const struct field node_selector_fields[];
extern const struct field spread_fields[];

/* Keeps nothing but the fact that the object is there. */
extern const struct field no_fields[];

/* Keeps all of `spec`, for a kind that no code reads field by field. */
extern const struct field whole_spec_fields[];

#endif
