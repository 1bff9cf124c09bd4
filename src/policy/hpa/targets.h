/* targets.h - the workloads that autoscalers name: their pods and replicas, and the figures that follow */
#ifndef POLICY_HPA_TARGETS_H
#define POLICY_HPA_TARGETS_H

#include "engine/actions.h"
#include "policy/hpa/declaration.h"
#include "policy/hpa/replica_calculator.h"

/* The workloads of one kind and name.  There are several if one is deleted and created again. */
struct hpa_target {
    uint32_t workload;                 /* the current one, or NONE */
    const struct usage_series *series; /* or NULL */
    index_vec autoscalers;             /* those that name it now */
    index_vec pods;                    /* kept only if `series` is set; some may have left */
    int32_t desired, ready;
    usec accounted_to;
};

struct hpa_targets {
    struct engine *engine;
    struct run *run;
    hpa_figures_list *figures;
    VEC(struct hpa_target) all;
    struct map by_key;
    uint32_t *of_workload; /* an index into `all`, or NONE */
    struct map ready_pods;
    size_t scalings_seen;
};

void hpa_targets_init(struct hpa_targets *targets, struct engine *engine);
void hpa_targets_release(struct hpa_targets *targets);

/* Each returns NULL if there is no such target. */
struct hpa_target *hpa_target_named_by(const struct hpa_targets *targets, const struct object *autoscaler);
struct hpa_target *hpa_target_of(const struct hpa_targets *targets, uint32_t workload);

/* Bring every target's `workload` and `desired` up to date. */
void hpa_targets_follow_scalings(struct hpa_targets *targets);

/* Add the time up to now to the figures of the target's autoscalers.  Call this before changing them. */
void hpa_target_account(struct hpa_targets *targets, struct hpa_target *target);

void hpa_target_set_ready(struct hpa_targets *targets, struct hpa_target *target, uint32_t pod, bool ready);

/* Give the calculator the target's pods and replicas. */
void hpa_target_measure(const struct hpa_targets *targets, struct hpa_target *target,
                        struct replica_calculator *calculator);

#endif
