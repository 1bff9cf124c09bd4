#include "policy/recorded/rebuilt_cluster.h"

void rebuilt_cluster_init(struct rebuilt_cluster *rebuilt, const struct policy *policy,
                          const struct catalog *catalog, const struct pvc_topology *pvcs,
                          enum framework_mode mode)
{
    *rebuilt = (struct rebuilt_cluster){ .policy = policy,
                                         .cluster = cluster_create(catalog, pvcs, TOPOLOGY_COUNTS_KEPT) };
    EACH (config, policy->schedulers)
        vec_push(rebuilt->frameworks, framework_create(*config, rebuilt->cluster, mode));
}

void rebuilt_cluster_release(struct rebuilt_cluster *rebuilt)
{
    EACH (framework, rebuilt->frameworks)
        framework_destroy(*framework);
    vec_release(rebuilt->frameworks);
    cluster_destroy(rebuilt->cluster);
}

void rebuilt_cluster_report_to(struct rebuilt_cluster *rebuilt, struct run *run)
{
    EACH (framework, rebuilt->frameworks)
        framework_report_to(*framework, run);
}

void rebuilt_cluster_apply(struct rebuilt_cluster *rebuilt, const struct change *change)
{
    cluster_apply(rebuilt->cluster, change);
    if (change_adds_pod(change))
        tiers_rank(rebuilt->policy->schedulers.at[0]->tiers, rebuilt->cluster, change->id);
}

struct profile_ref rebuilt_cluster_profile(const struct rebuilt_cluster *rebuilt, const struct shape *shape)
{
    uint32_t profile;
    size_t scheduler = policy_scheduler_for(rebuilt->policy, shape, &profile);
    uint32_t index = profile == NONE ? 0 : profile;
    return (struct profile_ref){ scheduler,
                                 rebuilt->frameworks.at[scheduler],
                                 rebuilt->policy->schedulers.at[scheduler],
                                 &rebuilt->policy->schedulers.at[scheduler]->profiles[index],
                                 index,
                                 profile != NONE };
}
