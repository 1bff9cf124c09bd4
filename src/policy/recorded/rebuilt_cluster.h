/* rebuilt_cluster.h - a cluster that is rebuilt from recorded changes, with a framework for each of a
 * policy's schedulers */
#ifndef POLICY_RECORDED_REBUILT_CLUSTER_H
#define POLICY_RECORDED_REBUILT_CLUSTER_H

#include "policy/component/policy.h"
#include "policy/kube/framework/framework.h"

struct rebuilt_cluster {
    const struct policy *policy;
    struct cluster *cluster;
    VEC(struct framework *) frameworks; /* by scheduler */
};

/* The scheduler and the profile that are responsible for a pod. */
struct profile_ref {
    size_t scheduler;
    struct framework *framework;
    const struct kube_config *config;
    const struct profile *profile;
    uint32_t profile_index;
    bool is_named; /* false if no profile takes the pod, so the first profile is used instead */
};

void rebuilt_cluster_init(struct rebuilt_cluster *rebuilt, const struct policy *policy,
                          const struct catalog *catalog, const struct pvc_topology *pvcs,
                          enum framework_mode mode);
void rebuilt_cluster_release(struct rebuilt_cluster *rebuilt);

/* See framework_report_to. */
void rebuilt_cluster_report_to(struct rebuilt_cluster *rebuilt, struct run *run);

/* Apply a change.  If it adds a pod, rank the pod by the policy's tiers. */
void rebuilt_cluster_apply(struct rebuilt_cluster *rebuilt, const struct change *change);

struct profile_ref rebuilt_cluster_profile(const struct rebuilt_cluster *rebuilt, const struct shape *shape);

#endif
