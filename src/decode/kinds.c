#include "decode/kinds.h"

#include "base/suggest.h"
#include "base/text.h"
#include "decode/gpu_annotations.h"

/* clang-format off */
static const struct field requirement[] = { TEXT("key"), TEXT("operator"), TEXTS("values"), DROP("") };

const struct field selector_fields[] = { MAP("matchLabels"), OBJECTS("matchExpressions", requirement), DROP("") };

static const struct field node_term[] = {
    OBJECTS("matchExpressions", requirement), OBJECTS("matchFields", requirement), DROP(""),
};

static const struct field node_selector[] = { OBJECTS("nodeSelectorTerms", node_term), DROP("") };

const struct field node_affinity_fields[] = {
    OBJECT(REQUIRED, node_selector),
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

static const struct field container[] = {
    TEXT("name"), TEXT("image"), OBJECT("resources", resources), TEXT("restartPolicy"),
    OBJECTS("ports", FIELDS(INTEGER("containerPort"), INTEGER("hostPort"), TEXT("hostIP"), TEXT("protocol"),
                            DROP("name"))),
    DROP("terminationMessagePath terminationMessagePolicy imagePullPolicy command args env envFrom volumeMounts "
         "securityContext livenessProbe readinessProbe startupProbe lifecycle workingDir volumeDevices stdin "
         "stdinOnce tty resizePolicy restartPolicyRules"),
};

static const struct field nothing[] = { DROP("*") };

static const struct field volume[] = {
    TEXT("name"), OBJECT("persistentVolumeClaim", FIELDS(TEXT("claimName"), DROP("readOnly"))),
    OBJECT("ephemeral", nothing), OBJECT("hostPath", nothing), OBJECT("emptyDir", nothing),
    OBJECT("awsElasticBlockStore", nothing), OBJECT("gcePersistentDisk", nothing), OBJECT("azureDisk", nothing),
    OBJECT("iscsi", nothing), OBJECT("rbd", nothing), OBJECT("cinder", nothing), DROP("*"),
};

const struct field pod_spec_fields[] = {
    OBJECTS("containers", container), OBJECTS("initContainers", container), OBJECT("resources", resources),
    MAP("overhead"), TEXT("runtimeClassName"), FLAG("hostNetwork"), TEXT("schedulerName"), MAP("nodeSelector"),
    OBJECT("affinity", FIELDS(OBJECT("nodeAffinity", node_affinity_fields), OBJECT("podAffinity", pod_affinity),
                              OBJECT("podAntiAffinity", pod_affinity), DROP(""))),
    OBJECTS("tolerations", FIELDS(TEXT("key"), TEXT("operator"), TEXT("value"), TEXT("effect"),
                                  INTEGER("tolerationSeconds"), DROP(""))),
    OBJECTS("topologySpreadConstraints", spread_fields),
    INTEGER("priority"), TEXT("priorityClassName"), TEXT("preemptionPolicy"),
    OBJECTS("schedulingGates", FIELDS(TEXT("name"), DROP(""))),
    { "volumes", FIELD_SOME_OBJECTS, volume }, OBJECTS("resourceClaims", nothing), ANY("restartPolicy"),
    INTEGER("terminationGracePeriodSeconds"), INTEGER("activeDeadlineSeconds"),
    DROP("nodeName dnsPolicy securityContext enableServiceLinks serviceAccountName serviceAccount "
         "automountServiceAccountToken imagePullSecrets hostname subdomain hostPID hostIPC hostUsers hostAliases "
         "shareProcessNamespace dnsConfig readinessGates setHostnameAsFQDN os ephemeralContainers hostnameOverride"),
};

static const struct field node[] = {
    OBJECT("spec", FIELDS(FLAG("unschedulable"),
                          OBJECTS("taints", FIELDS(TEXT("key"), TEXT("value"), TEXT("effect"), DROP("timeAdded"))),
                          DROP("podCIDR podCIDRs providerID externalID configSource"))),
    OBJECT("status", FIELDS(MAP("allocatable"), MAP("capacity"),
                            OBJECTS("images", FIELDS(TEXTS("names"), INTEGER("sizeBytes"), DROP(""))), DROP("*"))),
    DROP("*"),
};

static const struct field service[] = { OBJECT("spec", FIELDS(MAP("selector"), DROP("*"))), DROP("*") };

static const struct field priority_class[] = {
    INTEGER("value"), FLAG("globalDefault"), TEXT("preemptionPolicy"), DROP("apiVersion kind metadata description"),
};

static const struct field pdb[] = {
    OBJECT("spec", FIELDS(OBJECT("selector", selector_fields), TEXT("minAvailable"), TEXT("maxUnavailable"),
                          TEXT("unhealthyPodEvictionPolicy"), DROP(""))),
    OBJECT("status", FIELDS(INTEGER("disruptionsAllowed"), DROP("*"))),
    DROP("*"),
};

static const struct field persistent_volume[] = {
    OBJECT("spec", FIELDS(OBJECT("nodeAffinity", FIELDS(OBJECT("required", node_selector), DROP(""))),
                          OBJECT("claimRef", FIELDS(TEXT("namespace"), TEXT("name"), DROP("*"))), DROP("*"))),
    DROP("*"),
};

static const struct field pvc[] = {
    OBJECT("spec", FIELDS(TEXT("volumeName"), TEXT("storageClassName"), TEXTS("accessModes"), DROP("*"))), DROP("*"),
};

static const struct field strategy[] = {
    TEXT("type"),
    OBJECT("rollingUpdate", FIELDS(TEXT("maxSurge"), TEXT("maxUnavailable"), INTEGER("partition"), DROP(""))),
    DROP(""),
};

static const struct field replicated[] = {
    OBJECT("spec", FIELDS(
        INTEGER("replicas"), OBJECT("selector", selector_fields), INTEGER("minReadySeconds"), FLAG("paused"),
        OBJECT("strategy", strategy), OBJECT("updateStrategy", strategy), TEXT("podManagementPolicy"),
        OBJECT("ordinals", FIELDS(INTEGER("start"), DROP(""))),
        OBJECTS("volumeClaimTemplates", FIELDS(OBJECT("metadata", FIELDS(TEXT("name"), DROP("*"))), DROP("*"))),
        DROP("template revisionHistoryLimit progressDeadlineSeconds serviceName "
             "persistentVolumeClaimRetentionPolicy"))),
    DROP("*"),
};

static const struct field job[] = {
    OBJECT("spec", FIELDS(
        INTEGER("parallelism"), INTEGER("completions"), INTEGER("backoffLimit"), INTEGER("activeDeadlineSeconds"),
        FLAG("suspend"), TEXT("podReplacementPolicy"), ANY("podFailurePolicy"), ANY("successPolicy"),
        INTEGER("backoffLimitPerIndex"),
        DROP("template selector manualSelector completionMode ttlSecondsAfterFinished maxFailedIndexes managedBy"))),
    DROP("*"),
};

/* The annotations are those that say how long a pod runs, which GPUs it needs and how Volcano ranks it. */
static const struct field volcano_task[] = {
    TEXT("name"), INTEGER("replicas"), INTEGER("minAvailable"), ANY("policies"), ANY("dependsOn"),
    OBJECT("template", FIELDS(
        OBJECT("metadata", FIELDS(
            MAP("labels"),
            OBJECT("annotations", FIELDS(TEXT("podsim/duration"), TEXT(KWOK_DELAY), TEXT("volcano.sh/task-priority"),
                                         TEXT("volcano.sh/preemptable"), TEXT(GPU_COUNT), TEXT(GPU_MILLI), TEXT(GPU_MODEL),
                                         DROP("*"))),
            DROP("*"))),
        OBJECT("spec", pod_spec_fields), DROP(""))),
    DROP("maxRetry topologyPolicy"),
};

static const struct field volcano_job[] = {
    OBJECT("spec", FIELDS(
        OBJECTS("tasks", volcano_task), INTEGER("minAvailable"), INTEGER("minSuccess"), INTEGER("maxRetry"),
        TEXT("queue"), TEXT("schedulerName"), TEXT("priorityClassName"), TEXT("runningEstimate"), ANY("policies"),
        DROP("plugins volumes ttlSecondsAfterFinished"))),
    OBJECT("status", FIELDS(OBJECT("state", FIELDS(TEXT("phase"), DROP("*"))), DROP("*"))),
    DROP("*"),
};

static const struct field pod_group[] = {
    OBJECT("spec", FIELDS(
        INTEGER("minMember"), ANY("minTaskMember"), MAP("minResources"), TEXT("queue"), TEXT("priorityClassName"),
        INTEGER("scheduleTimeoutSeconds"), ANY("networkTopology"), DROP(""))),
    DROP("*"),
};

static const struct field other[] = { ANY("spec"), ANY("overhead"), ANY("scheduling"), TEXT("volumeBindingMode"), DROP("*") };

static const struct api_kind kinds[] = {
    { "Pod",                   "pods",                   "",                        KIND_POD,            true,  nothing },
    { "Node",                  "nodes",                  "",                        KIND_NODE,           false, node },
    { "Namespace",             "namespaces",             "",                        KIND_NAMESPACE,      false, nothing },
    { "Service",               "services",               "",                        KIND_SERVICE,        true,  service },
    { "PersistentVolume",      "persistentvolumes",      "",                        KIND_VOLUME,         false, persistent_volume },
    { "PersistentVolumeClaim", "persistentvolumeclaims", "",                        KIND_PVC,          true,  pvc },
    { "PriorityClass",         "priorityclasses",        "scheduling.k8s.io",       KIND_PRIORITY_CLASS, false, priority_class },
    { "PodDisruptionBudget",   "poddisruptionbudgets",   "policy",                  KIND_PDB,         true,  pdb },
    { "Deployment",            "deployments",            "apps",                    KIND_DEPLOYMENT,     true,  replicated },
    { "ReplicaSet",            "replicasets",            "apps",                    KIND_REPLICA_SET,    true,  replicated },
    { "StatefulSet",           "statefulsets",           "apps",                    KIND_STATEFUL_SET,   true,  replicated },
    { "DaemonSet",             "daemonsets",             "apps",                    KIND_DAEMON_SET,     true,  replicated },
    { "Job",                   "jobs",                   "batch",                   KIND_JOB,            true,  job },
    { "CronJob",               "cronjobs",               "batch",                   KIND_OTHER,          true,  other },
    { "ReplicationController", "replicationcontrollers", "",                        KIND_OTHER,          true,  other },
    { "LimitRange",            "limitranges",            "",                        KIND_OTHER,          true,  other },
    { "ResourceQuota",         "resourcequotas",         "",                        KIND_OTHER,          true,  other },
    { "RuntimeClass",          "runtimeclasses",         "node.k8s.io",             KIND_OTHER,          false, other },
    { "StorageClass",          "storageclasses",         "storage.k8s.io",          KIND_OTHER,          false, other },
    { "CSINode",               "csinodes",               "storage.k8s.io",          KIND_OTHER,          false, other },
    { "ResourceClaim",         "resourceclaims",         "resource.k8s.io",         KIND_OTHER,          true,  other },
    { "HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling",         KIND_OTHER,          true,  other },
    { "Job",                   "jobs",                   "batch.volcano.sh",        KIND_OTHER,          true,  volcano_job },
    { "PodGroup",              "podgroups",              "scheduling.volcano.sh",   KIND_OTHER,          true,  pod_group },
    { "Queue",                 "queues",                 "scheduling.volcano.sh",   KIND_OTHER,          false, other },
    { "PodGroup",              "podgroups",              "scheduling.x-k8s.io",     KIND_OTHER,          true,  pod_group },
    { "Workload",              "workloads",              "kueue.x-k8s.io",          KIND_OTHER,          true,  other },
    { "WorkloadPriorityClass", "workloadpriorityclasses", "kueue.x-k8s.io",         KIND_OTHER,          false, priority_class },
    { "LocalQueue",            "localqueues",            "kueue.x-k8s.io",          KIND_OTHER,          true,  other },
    { "ClusterQueue",          "clusterqueues",          "kueue.x-k8s.io",          KIND_OTHER,          false, other },
    { "ResourceFlavor",        "resourceflavors",        "kueue.x-k8s.io",          KIND_OTHER,          false, other },
};
/* clang-format on */

static const struct api_kind *find(const char *name, bool by_resource, const char *group)
{
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (same(by_resource ? kinds[i].resource : kinds[i].name, name) &&
            (!group || same(kinds[i].group, group)))
            return &kinds[i];
    return NULL;
}

const struct api_kind *api_kind_named(const char *name, const char *group)
{
    return find(name, false, group);
}

const struct api_kind *api_kind_served_as(const char *resource, const char *group)
{
    return find(resource, true, same(group, "core") ? "" : group);
}

const struct api_kind *api_kind_like(const char *name)
{
    struct suggestion nearest = { 0 };
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        suggestion_consider(&nearest, name, kinds[i].name);
    /* Two real kinds can be two letters apart, as Role and Node are. */
    return nearest.word && nearest.distance <= 1 ? api_kind_named(nearest.word, NULL) : NULL;
}
