/* quota_accounts.h - what pods use of each ResourceQuota */
#ifndef MODEL_QUOTA_ACCOUNTS_H
#define MODEL_QUOTA_ACCOUNTS_H

#include "model/quota.h"

struct quota_account {
    const struct object *quota; /* NULL while the quota does not exist */
    int64_t *used;              /* by limit */
    uint32_t next;              /* the next quota of the same namespace, or NONE */
    bool is_listed;
};

/* All zero is valid, and means no quotas. */
struct quota_accounts {
    VEC(struct quota_account) all; /* by the quota's id */
    const struct map *unseen;      /* as demand.unseen_quota_use, or NULL */
    struct map first;              /* by namespace */
};

/* Add, replace or remove a quota.  Return its counts, which start at its unseen use and are for quota_count;
 * or NULL. */
int64_t *quota_accounts_set(struct quota_accounts *accounts, const struct object *quota, bool exists);

/* Add a pod, or take one away with a `delta` of -1.  Return whether any quota covers it. */
bool quota_accounts_count(struct quota_accounts *accounts, const struct catalog *catalog,
                          const struct shape *shape, int delta);

/* The quota that would refuse the pod, with its reason appended to `why`; or NULL. */
const struct object *quota_accounts_refusing(const struct quota_accounts *accounts,
                                             const struct catalog *catalog, const struct shape *shape,
                                             struct text *why);

void quota_accounts_release(struct quota_accounts *accounts);

#endif
