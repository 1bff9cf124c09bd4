/* native_gangs.h - the fields that Kubernetes' own PodGroup shares with a Job's spec.scheduling */
#ifndef DECODE_KINDS_SCHEDULING_NATIVE_GANGS_H
#define DECODE_KINDS_SCHEDULING_NATIVE_GANGS_H

#include "decode/decode.h"

extern const struct field job_scheduling_fields[];

/* The name of the gang that a pod's spec joins, or empty.  That is its PodGroup's name.  Under the
 * workloadRef of v1.35 it is WORKLOAD-GROUP, followed by -KEY if there is a replica key. */
sym decode_pod_group_name(struct decoder *decoder, struct value pod_spec);

#endif
