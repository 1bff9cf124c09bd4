/* pod.c - Pod: its spec is kept as a template's is, by pod_spec_fields, and its status by capture.c */
#include "decode/decode.h"

const struct kind_type pod_kind = {
    .name = "Pod",
    .group = "",
    .resource = "pods",
    .flags = KIND_NAMESPACED | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = no_fields,
    .plain_fields = "operator effect whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy restartPolicy "
                    "preemptionPolicy protocol schedulerName",
};
