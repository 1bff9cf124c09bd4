/* cluster_queue.c - Kueue's ClusterQueue and Cohort: podsim keeps their specs, for quotas and preemption
 * rules */
#include "decode/decode.h"

/* clang-format off */
static const struct field quota_fields[] = {
    TEXT("name"), TEXT("nominalQuota"), TEXT("borrowingLimit"), TEXT("lendingLimit"), DROP(""),
};

static const struct field group_fields[] = {
    TEXTS("coveredResources"), OBJECTS("flavors", FIELDS(TEXT("name"), OBJECTS("resources", quota_fields), DROP(""))),
    DROP(""),
};

static const struct field preemption_fields[] = {
    TEXT("withinClusterQueue"), TEXT("reclaimWithinCohort"),
    OBJECT("borrowWithinCohort", FIELDS(TEXT("policy"), INTEGER("maxPriorityThreshold"), DROP(""))), DROP(""),
};

static const struct field check_fields[] = { TEXT("name"), TEXTS("onFlavors"), DROP("") };

static const struct field spec_fields[] = {
    TEXT("cohort"), TEXT("cohortName"), TEXT("queueingStrategy"), TEXT("stopPolicy"),
    OBJECT("namespaceSelector", selector_fields), OBJECTS("resourceGroups", group_fields),
    OBJECT("preemption", preemption_fields),
    OBJECT("flavorFungibility", FIELDS(TEXT("whenCanBorrow"), TEXT("whenCanPreempt"), TEXT("preference"), DROP(""))),
    OBJECT("fairSharing", FIELDS(TEXT("weight"), DROP(""))), TEXTS("admissionChecks"),
    OBJECT("admissionChecksStrategy", FIELDS(OBJECTS("admissionChecks", check_fields), DROP(""))),
    OBJECT("admissionScope", FIELDS(TEXT("admissionMode"), DROP(""))),
    /* The model counts this one as an omission. */
    OBJECT("concurrentAdmissionPolicy", FIELDS(OBJECT("migration", FIELDS(TEXT("mode"), DROP("*"))), DROP("*"))), DROP(""),
};
static const struct field cohort_fields[] = {
    TEXT("parent"), TEXT("parentName"), OBJECTS("resourceGroups", group_fields),
    OBJECT("fairSharing", FIELDS(TEXT("weight"), DROP(""))), DROP(""),
};
static const struct field whole_cohort_fields[] = { OBJECT("spec", cohort_fields), DROP("*") };
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type kueue_cluster_queue_kind = {
    .name = "ClusterQueue",
    .group = "kueue.x-k8s.io",
    .resource = "clusterqueues",
    .fields = fields,
    .plain_fields = "nominalQuota borrowingLimit lendingLimit queueingStrategy "
                    "reclaimWithinCohort withinClusterQueue policy stopPolicy whenCanBorrow "
                    "whenCanPreempt preference admissionMode weight",
};

const struct kind_type kueue_cohort_kind = {
    .name = "Cohort",
    .group = "kueue.x-k8s.io",
    .resource = "cohorts",
    .fields = whole_cohort_fields,
    .plain_fields = "nominalQuota borrowingLimit lendingLimit weight",
};
