#include "decode/common_fields.h"

#include "decode/kinds/storage/fields.h"

/* clang-format off */
static const struct field requirement[] = { TEXT("key"), TEXT("operator"), TEXTS("values"), DROP("") };

const struct field selector_fields[] = { MAP("matchLabels"), OBJECTS("matchExpressions", requirement), DROP("") };

static const struct field node_term[] = {
    OBJECTS("matchExpressions", requirement), OBJECTS("matchFields", requirement), DROP(""),
};

const struct field node_selector_fields[] = { OBJECTS("nodeSelectorTerms", node_term), DROP("") };

const struct field node_affinity_fields[] = {
    OBJECT(REQUIRED, node_selector_fields),
    OBJECTS(PREFERRED, FIELDS(INTEGER("weight"), OBJECT("preference", node_term), DROP(""))),
    DROP(""),
};

static const struct field pod_term[] = {
    OBJECT("labelSelector", selector_fields), OBJECT("namespaceSelector", selector_fields), TEXTS("namespaces"),
    TEXT("topologyKey"), TEXTS("matchLabelKeys"), TEXTS("mismatchLabelKeys"), DROP(""),
};

static const struct field pod_affinity[] = {
    OBJECTS(REQUIRED, pod_term),
    OBJECTS(PREFERRED, FIELDS(INTEGER("weight"), OBJECT("podAffinityTerm", pod_term), DROP(""))),
    DROP(""),
};

const struct field spread_fields[] = {
    INTEGER("maxSkew"), TEXT("topologyKey"), TEXT("whenUnsatisfiable"), OBJECT("labelSelector", selector_fields),
    INTEGER("minDomains"), TEXT("nodeAffinityPolicy"), TEXT("nodeTaintsPolicy"), TEXTS("matchLabelKeys"), DROP(""),
};

static const struct field resources[] = { MAP("requests"), MAP("limits"), DROP("claims") };

static const struct field probe[] = {
    INTEGER("initialDelaySeconds"), INTEGER("periodSeconds"), INTEGER("successThreshold"), DROP("*"),
};

static const struct field lifecycle[] = {
    OBJECT("preStop", FIELDS(OBJECT("sleep", FIELDS(INTEGER("seconds"), DROP("*"))), DROP("*"))), DROP("*"),
};

static const struct field container[] = {
    TEXT("name"), TEXT("image"), OBJECT("resources", resources), TEXT("restartPolicy"),
    OBJECTS("ports", FIELDS(INTEGER("containerPort"), INTEGER("hostPort"), TEXT("hostIP"), TEXT("protocol"),
                            DROP("name"))),
    OBJECTS("restartPolicyRules", FIELDS(TEXT("action"), DROP("*"))),
    OBJECT("startupProbe", probe), OBJECT("readinessProbe", probe), OBJECT("lifecycle", lifecycle),
    DROP("terminationMessagePath terminationMessagePolicy imagePullPolicy command args env envFrom volumeMounts "
         "securityContext livenessProbe workingDir volumeDevices stdin "
         "stdinOnce tty resizePolicy"),
};

const struct field no_fields[] = { DROP("*") };

const struct field toleration_fields[] = {
    TEXT("key"), TEXT("operator"), TEXT("value"), TEXT("effect"), INTEGER("tolerationSeconds"), DROP(""),
};

const struct field taint_fields[] = { TEXT("key"), TEXT("value"), TEXT("effect"), DROP("timeAdded") };

const struct field pod_spec_fields[] = {
    OBJECTS("containers", container), OBJECTS("initContainers", container), OBJECT("resources", resources),
    MAP("overhead"), TEXT("runtimeClassName"), FLAG("hostNetwork"), TEXT("schedulerName"), MAP("nodeSelector"),
    FLAG("hostUsers"),
    OBJECT("affinity", FIELDS(OBJECT("nodeAffinity", node_affinity_fields), OBJECT("podAffinity", pod_affinity),
                              OBJECT("podAntiAffinity", pod_affinity), DROP(""))),
    OBJECTS("tolerations", toleration_fields),
    OBJECTS("topologySpreadConstraints", spread_fields),
    INTEGER("priority"), TEXT("priorityClassName"), TEXT("preemptionPolicy"),
    OBJECTS("schedulingGates", FIELDS(TEXT("name"), DROP(""))),
    { "volumes", FIELD_SOME_OBJECTS, pod_volume_fields },
    OBJECTS("resourceClaims", FIELDS(TEXT("name"), TEXT("resourceClaimName"), TEXT("resourceClaimTemplateName"), DROP("source"))),
    LOOSE_TEXT("restartPolicy"), /* early clusters made it an object */
    INTEGER("terminationGracePeriodSeconds"), INTEGER("activeDeadlineSeconds"),
    DROP("nodeName dnsPolicy securityContext enableServiceLinks serviceAccountName serviceAccount "
         "automountServiceAccountToken imagePullSecrets hostname subdomain hostPID hostIPC hostAliases "
         "shareProcessNamespace dnsConfig readinessGates setHostnameAsFQDN os ephemeralContainers hostnameOverride"),
};

const struct field pod_template_fields[] = {
    OBJECT("metadata", FIELDS(MAP("labels"), DROP("*"))), OBJECT("spec", pod_spec_fields), DROP("*"),
};
/* clang-format on */
