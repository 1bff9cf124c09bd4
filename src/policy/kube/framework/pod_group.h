/* pod_group.h - kube-scheduler's cycle for a whole PodGroup, and its preemption
 *
 * The members are tried in turn, and each sees the earlier ones on their nodes.  As with decide(), nothing is
 * committed.  The framework must report to a run, which says what gang each pod is in. */
#ifndef POLICY_KUBE_FRAMEWORK_POD_GROUP_H
#define POLICY_KUBE_FRAMEWORK_POD_GROUP_H

#include "policy/kube/framework/preemption.h"

struct group_question {
    struct question each;     /* for every member; `pod` is not read */
    const index_vec *members; /* the pods to place, most important first; not empty */
    int32_t minimum, placed;  /* `placed` counts the members that already have nodes */
    sym topology_key;         /* if not empty, all the members' nodes must have one value of this label */
    uint32_t occupied_node;   /* the node of a member that is placed, or NONE */
};

struct member_placement {
    uint32_t pod, node, runner_up, scan_start;
    uint8_t gpu;
};

/* Zero the struct once, and then reuse it. */
struct group_decision {
    bool fits; /* the group reaches its minimum, and at least one more member has a node */
    VEC(struct member_placement) placements; /* the members that found a node, in the question's order */
    size_t tried;
    uint32_t next_start;

    /* Set by decide_pod_group if the group does not fit. */
    uint64_t rejectors;
    struct reason reason;
    struct text message;
};

void decide_pod_group(struct framework *framework, const struct group_question *question,
                      struct group_decision *decision);

/* For a group that does not fit: choose victims anywhere in the cluster, most important first.  With
 * PREEMPTION_FOUND, `decision` says where the members would go.  `now` is the wall-clock time. */
enum preemption_result preempt_for_pod_group(struct framework *framework,
                                             const struct group_question *question, usec now,
                                             struct group_decision *decision, index_vec *victims);

void group_decision_release(struct group_decision *decision);

/* For pod_group_preemption.c: decide while a trial has changed the cluster.  No cache is used, and no reason
 * is given. */
void decide_pod_group_in_trial(struct framework *framework, const struct group_question *question,
                               struct group_decision *decision);

/* Whether `room`, which is by resource, could hold the members that the group lacks.  False is certain. */
bool pod_group_may_fit(const struct framework *framework, const struct group_question *question,
                       const double *room);

#endif
