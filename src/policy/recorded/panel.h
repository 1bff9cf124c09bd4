/* panel.h - a cluster that is rebuilt from a record, with a policy's schedulers looking on */
#ifndef POLICY_RECORDED_PANEL_H
#define POLICY_RECORDED_PANEL_H

#include "policy/component/policy.h"
#include "policy/kube/framework/decider.h"

struct panel {
    const struct policy *policy;
    struct cluster *cluster;
    VEC(struct decider *) deciders; /* by scheduler */
};

/* Who would decide on a pod. */
struct seat {
    size_t scheduler;
    struct decider *decider;
    const struct kube_config *config;
    const struct profile *profile;
    uint32_t profile_index;
    bool is_named; /* false if no profile takes the pod, and the first stands in */
};

void panel_init(struct panel *panel, const struct policy *policy, const struct catalog *catalog,
                const struct claim_reach *claims, enum decider_mode mode);
void panel_release(struct panel *panel);

/* See decider_report_to. */
void panel_report_to(struct panel *panel, struct run *run);

/* Apply a change, ranking a new pod by the policy's tiers. */
void panel_apply(struct panel *panel, const struct change *change);

struct seat panel_seat(const struct panel *panel, const struct shape *shape);

#endif
