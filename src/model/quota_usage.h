/* quota_usage.h - what pods use of each ResourceQuota */
#ifndef MODEL_QUOTA_USAGE_H
#define MODEL_QUOTA_USAGE_H

#include "model/quota.h"

struct quota_use {
    const struct object *quota; /* NULL while the quota does not exist */
    int64_t *used;              /* by limit */
    uint32_t next;              /* the next quota of the same namespace, or NONE */
    bool is_listed;
};

/* All zero is valid, and means no quotas. */
struct quota_usage {
    VEC(struct quota_use) uses; /* by the quota's id */
    struct map first;           /* by namespace */
};

/* Add, replace or remove a quota.  Return its counts, which start at 0 and are for quota_count; or NULL. */
int64_t *quota_usage_set(struct quota_usage *usage, const struct object *quota, bool exists);

/* Add a pod, or take one away with a `delta` of -1.  Return whether any quota covers it. */
bool quota_usage_count(struct quota_usage *usage, const struct catalog *catalog, const struct shape *shape,
                       int delta);

/* The quota that would refuse the pod, with its reason appended to `why`; or NULL. */
const struct object *quota_usage_refusing(const struct quota_usage *usage, const struct catalog *catalog,
                                          const struct shape *shape, struct text *why);

void quota_usage_release(struct quota_usage *usage);

#endif
