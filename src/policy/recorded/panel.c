#include "policy/recorded/panel.h"

void panel_init(struct panel *panel, const struct policy *policy, const struct catalog *catalog,
                const struct claim_reach *claims, enum decider_mode mode)
{
    *panel = (struct panel){ .policy = policy, .cluster = cluster_create(catalog, claims, CENSUS_KEPT) };
    EACH (config, policy->schedulers)
        vec_push(panel->deciders, decider_create(*config, panel->cluster, mode));
}

void panel_release(struct panel *panel)
{
    EACH (decider, panel->deciders)
        decider_destroy(*decider);
    vec_release(panel->deciders);
    cluster_destroy(panel->cluster);
}

void panel_report_to(struct panel *panel, struct run *run)
{
    EACH (decider, panel->deciders)
        decider_report_to(*decider, run);
}

void panel_apply(struct panel *panel, const struct change *change)
{
    cluster_apply(panel->cluster, change);
    if (change->type == CHANGE_POD_CREATED || change->type == CHANGE_POD_FOUND)
        tiers_rank(panel->policy->schedulers.at[0]->tiers, panel->cluster, change->id);
}

struct seat panel_seat(const struct panel *panel, const struct shape *shape)
{
    uint32_t profile;
    size_t scheduler = policy_scheduler_for(panel->policy, shape, &profile);
    uint32_t index = profile == NONE ? 0 : profile;
    return (struct seat){ scheduler,
                          panel->deciders.at[scheduler],
                          panel->policy->schedulers.at[scheduler],
                          &panel->policy->schedulers.at[scheduler]->profiles[index],
                          index,
                          profile != NONE };
}
