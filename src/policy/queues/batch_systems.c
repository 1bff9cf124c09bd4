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

/* What takes the place of the policy `default`, or NULL.  That policy would give nodes to part of a gang that
 * the gang's own scheduler holds back. */
static const char *policy_for_gangs(const struct trace *trace)
{
    EACH (gang, trace->demand.gangs) {
        if (gang->parts.len == 0 || (gang->minimum <= 1 && !gang->gang_group.len))
            continue;
        const struct shape *shape = gang->parts.at->shape;
        if (shape && same(catalog_text(&trace->catalog, shape->spec->scheduler), "koord-scheduler"))
            return "default,koordinator";
        if (gang->source == GANG_KOORDINATOR || gang->gang_group.len)
            return "koordinator";
        if (gang->source == GANG_COSCHEDULING)
            return "coscheduling";
        if (gang->source == GANG_NATIVE)
            return "native-gang";
    }
    return NULL;
}

bool batch_system_is_in_use(const struct trace *trace)
{
    return volcano_is_in_use(trace) || kueue_is_in_use(trace) || policy_for_gangs(trace);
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
    const char *for_gangs = same(text_string(name), "default") ? policy_for_gangs(trace) : NULL;
    if (for_gangs) {
        text_reset(name);
        text_format(name, "%s", for_gangs);
    }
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
