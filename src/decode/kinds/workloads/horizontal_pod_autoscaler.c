/* horizontal_pod_autoscaler.c - HorizontalPodAutoscaler
 *
 * podsim does not model this autoscaler.  It keeps the spec because the autoscaler changes the number of
 * pods, and warns the user. */
#include "decode/decode.h"

/* clang-format off */
static const struct field reference_fields[] = { TEXT("apiVersion"), TEXT("kind"), TEXT("name"), DROP("*") };

static const struct field source_fields[] = {
    TEXT("name"), TEXT("container"), OBJECT("metric", FIELDS(TEXT("name"), DROP("*"))),
    OBJECT("target", FIELDS(TEXT("type"), TEXT("value"), TEXT("averageValue"), INTEGER("averageUtilization"), DROP("*"))),
    INTEGER("targetAverageUtilization"), DROP("*"),
};

static const struct field metric_fields[] = {
    TEXT("type"), OBJECT("resource", source_fields), OBJECT("containerResource", source_fields),
    OBJECT("pods", source_fields), OBJECT("object", source_fields), OBJECT("external", source_fields), DROP("*"),
};

static const struct field rule_fields[] = {
    INTEGER("stabilizationWindowSeconds"), TEXT("selectPolicy"), TEXT("tolerance"),
    OBJECTS("policies", FIELDS(TEXT("type"), INTEGER("value"), INTEGER("periodSeconds"), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    OBJECT("scaleTargetRef", reference_fields), INTEGER("minReplicas"), INTEGER("maxReplicas"),
    INTEGER("targetCPUUtilizationPercentage"), OBJECTS("metrics", metric_fields),
    OBJECT("behavior", FIELDS(OBJECT("scaleUp", rule_fields), OBJECT("scaleDown", rule_fields), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type horizontal_pod_autoscaler_kind = {
    .name = "HorizontalPodAutoscaler",
    .group = "autoscaling",
    .resource = "horizontalpodautoscalers",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = fields,
    .plain_fields = "type value averageValue selectPolicy tolerance",
};
