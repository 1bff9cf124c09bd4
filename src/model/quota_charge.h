/* quota_charge.h - what a ResourceQuota reads from a pod's spec, besides its requests */
#ifndef MODEL_QUOTA_CHARGE_H
#define MODEL_QUOTA_CHARGE_H

#include "model/quantity.h"

/* A quota can limit the limits of CPU, memory and ephemeral storage, which are the first three resources. */
enum { LIMITED_RESOURCES = RESOURCE_STORAGE + 1 };

struct quota_charge {
    int64_t limits[LIMITED_RESOURCES];
    /* For CPU and memory: some container states no request, or no limit. */
    bool lacks_request[2], lacks_limit[2];
    bool best_effort;
    bool crosses_namespaces; /* a pod affinity term lists or selects namespaces */
};

#endif
