#include "policy/queues/batch_systems.h"

bool gang_is_for_volcano(const struct catalog *catalog, const struct gang *gang)
{
    EACH (part, gang->parts)
        if (part->shape && same(catalog_text(catalog, part->shape->spec->scheduler), "volcano"))
            return true;
    return gang->source == GANG_VOLCANO_JOB;
}

bool volcano_is_in_use(const struct trace *trace)
{
    EACH (gang, trace->demand.gangs)
        if (gang_is_for_volcano(&trace->catalog, gang))
            return true;
    return false;
}

bool kueue_is_in_use(const struct trace *trace)
{
    EACH (gang, trace->demand.gangs)
        if (gang->local_queue)
            return catalog_count(&trace->catalog, KIND_KUEUE_CLUSTER_QUEUE) > 0;
    return false;
}

static const char *replace(struct policy *policy, struct text *name, const char *joined)
{
    policy_destroy(policy);
    text_format(name, ",%s", joined);
    return text_string(name);
}

struct policy *load_with_batch_systems(struct trace *trace, struct text *name,
                                       struct policy *(*load)(void *context, struct trace *trace,
                                                              const char *name),
                                       void *context)
{
    struct policy *policy = load(context, trace, text_string(name));
    if (!policy || policy->has_queues || !policy->places_by_kube)
        return policy;
    if (volcano_is_in_use(trace))
        policy = load(context, trace, replace(policy, name, "gang"));
    if (policy && !policy->places_by_kube)
        policy = load(context, trace, replace(policy, name, "default"));
    if (policy && kueue_is_in_use(trace))
        policy = load(context, trace, replace(policy, name, "kueue"));
    return policy;
}
