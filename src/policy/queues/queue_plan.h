/* queue_plan.h - the queues while they are being collected, translated and changed by settings */
#ifndef POLICY_QUEUES_QUEUE_PLAN_H
#define POLICY_QUEUES_QUEUE_PLAN_H

#include "policy/component/component.h"
#include "policy/component/policy.h"

enum queue_kind {
    QUEUE_VOLCANO,
    QUEUE_CLUSTER,
    QUEUE_LOCAL,
    QUEUE_FLAVOR,
    QUEUE_COHORT,
    QUEUE_TOPOLOGY,
    QUEUE_KINDS
};

/* Whether objects of this kind have quotas: Volcano's Queues and Kueue's ClusterQueues do. */
static inline bool queue_kind_has_quota(enum queue_kind kind)
{
    return kind == QUEUE_VOLCANO || kind == QUEUE_CLUSTER;
}

struct planned_queue {
    enum queue_kind kind;
    sym namespace, name, annotations;
    json_t *spec;
    bool used;    /* by some gang */
    bool assumed; /* no manifest defines the queue */
    bool is_of_policy;
    bool
        is_absent; /* assumed, although a snapshot shows that it does not exist; Kueue admits nothing to it */
};

struct queue_plan {
    struct decoder *decoder;
    struct policy *policy;
    const struct trace *trace;
    VEC(struct planned_queue) queues; /* sorted by kind and name once all are collected */
};

/* The quotas that a ClusterQueue has for a resource, one for each flavor.  The caller owns the list. */
json_t *queue_quotas(const json_t *spec, const char *resource);

/* queue_translation.c: translate the other system's queues that are in use into Volcano's or Kueue's. */
void translate_to_volcano(struct queue_plan *plan);
void translate_to_kueue(struct queue_plan *plan);

/* queue_settings.c: apply either the weight settings or the amount settings.  Apply weights before a
 * translation, because it divides the cluster by them.  Apply amounts after it.  `native` is the kind of
 * queue that the policy's scheduler uses. */
void apply_queue_settings(struct queue_plan *plan, enum queue_kind native, bool weights);

#endif
