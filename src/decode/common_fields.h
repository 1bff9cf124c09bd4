/* common_fields.h - the fields that podsim keeps of the structures that several kinds share */
#ifndef DECODE_COMMON_FIELDS_H
#define DECODE_COMMON_FIELDS_H

#include "format/field_filter.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

#define KWOK_DELAY "pod-complete.stage.kwok.x-k8s.io/delay"

/* The names that may follow "podsim/" in an annotation.  TIMING_ANNOTATIONS say when a manifest applies, for
 * how long and how many times. */
#define TIMING_ANNOTATIONS "at until duration count drain"
#define OUR_ANNOTATIONS TIMING_ANNOTATIONS " gang-minimum estimate queue start-delay ready-delay stop-delay"
#define UNKNOWN_ANNOTATION "the annotation %s is unknown; write podsim/ and one of: " OUR_ANNOTATIONS

extern const struct field pod_spec_fields[];
extern const struct field selector_fields[];
extern const struct field node_affinity_fields[];
extern const struct field node_selector_fields[];
extern const struct field spread_fields[];
extern const struct field toleration_fields[];
extern const struct field taint_fields[];

/* Keeps none of an object's fields, only the fact that the object is present. */
extern const struct field no_fields[];

/* The pod template of a kind whose controller is not modelled: its labels and its spec. */
extern const struct field pod_template_fields[];

#endif
