/* queue_plan.h - queues on their way into a design, for the files that collect, translate and adjust them */
#ifndef POLICY_QUEUES_QUEUE_PLAN_H
#define POLICY_QUEUES_QUEUE_PLAN_H

#include "policy/component/component.h"
#include "policy/component/policy.h"

enum queue_kind { QUEUE_VOLCANO, QUEUE_CLUSTER, QUEUE_LOCAL, QUEUE_FLAVOR, QUEUE_KINDS };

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
    bool assumed; /* nothing defines it */
};

struct queue_plan {
    struct decoder *decoder;
    struct policy *policy;
    const struct trace *trace;
    VEC(struct planned_queue) queues; /* by kind and name */
};

/* The quotas that a ClusterQueue has for a resource, one for each flavor.  The caller owns the list. */
json_t *queue_quotas(const json_t *spec, const char *resource);

/* queue_translation.c: turn the used queues of the other kind into this kind. */
void translate_to_volcano(struct queue_plan *plan);
void translate_to_kueue(struct queue_plan *plan);

/* queue_settings.c.  Weights go in before a translation, which shares by them, and amounts after it. */
void apply_queue_settings(struct queue_plan *plan, enum queue_kind native, bool weights);

#endif
