/* horizontal_pod_autoscaler.c - HorizontalPodAutoscaler
 *
 * podsim does not model this autoscaler.  It keeps the spec because the autoscaler changes the number of
 * pods, and warns the user. */
#include "decode/decode.h"

const struct kind_type horizontal_pod_autoscaler_kind = {
    .name = "HorizontalPodAutoscaler",
    .group = "autoscaling",
    .resource = "horizontalpodautoscalers",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
    .plain_fields = "kind type",
};
