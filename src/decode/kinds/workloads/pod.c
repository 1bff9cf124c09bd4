/* pod.c - Pod
 *
 * This descriptor lists no fields. pod_spec_fields says what podsim keeps of a pod's spec, as it does for a
 * template, and capture.c reads the pod's status. */
#include "decode/decode.h"

const struct kind_type pod_kind = {
    .name = "Pod",
    .group = "",
    .resource = "pods",
    .flags = KIND_NAMESPACED | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = no_fields,
    .plain_fields = "operator effect whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy restartPolicy "
                    "preemptionPolicy protocol action accessModes volumeMode medium",
};
