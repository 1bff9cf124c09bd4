/* quota.h - ResourceQuotas: which pods one covers, and whether it admits one more */
#ifndef MODEL_QUOTA_H
#define MODEL_QUOTA_H

#include "base/text.h"
#include "model/catalog.h"

/* One entry of spec.hard that applies to pods. */
struct quota_limit {
    sym key;      /* as written, such as requests.cpu */
    sym resource; /* its name, since a quota may limit a resource that nothing else in the trace has */
    bool of_limits;
    int64_t hard, stated_use; /* in the unit of `struct amount`; the latter from status.used, or 0 */
};

/* The decoder lists the scopes' names in this order. */
enum quota_scope_name {
    SCOPE_TERMINATING,
    SCOPE_NOT_TERMINATING,
    SCOPE_BEST_EFFORT,
    SCOPE_NOT_BEST_EFFORT,
    SCOPE_PRIORITY_CLASS,
    SCOPE_CROSS_NAMESPACE_AFFINITY,
    SCOPE_VOLUME_ATTRIBUTES_CLASS,
};

struct quota_scope {
    enum quota_scope_name name;
    struct selector priority_class; /* for SCOPE_PRIORITY_CLASS: tests one label, whose key is empty */
};

struct quota_spec {
    uint64_t digest; /* of the spec, without the status */
    SPAN(struct quota_limit) limits;
    SPAN(struct quota_scope) scopes;      /* a pod must be in all of them */
    bool limits_claims, limits_workloads; /* these can keep pods from running too, and podsim ignores them */
};

static inline const struct quota_spec *quota_spec_of(const struct object *quota)
{
    return quota->decoded;
}

/* `used` has an entry for each of the quota's limits.  Add a pod to it, or take one away with a `delta` of
 * -1. Return false, and change nothing, if the quota does not cover the pod. */
bool quota_count(const struct catalog *catalog, const struct object *quota, const struct shape *shape,
                 int delta, int64_t *used);

/* Whether the API server would refuse to create the pod.  If so, append the reason to `why`. */
bool quota_refuses(const struct catalog *catalog, const struct object *quota, const int64_t *used,
                   const struct shape *shape, struct text *why);

#endif
