/* tiers.h - named priority tiers, which rank pods in place of their own priorities */
#ifndef POLICY_KUBE_FRAMEWORK_TIERS_H
#define POLICY_KUBE_FRAMEWORK_TIERS_H

#include "decode/decode.h"
#include "model/cluster.h"

/* Pods of the system's priority classes stay above every tier. */
enum { SYSTEM_PRIORITY = 2000000000 };

struct reserve {
    uint32_t resource;
    double amount;
    bool percent; /* of the cluster's capacity */
};

struct tier {
    sym name;
    int32_t priority;
    /* A pod belongs if it meets all of these that are set. */
    SPAN(sym) classes;
    SPAN(sym) namespaces;
    struct selector labels;
    bool preempts;
    SPAN(struct reserve) reserves;
};

struct tiers {
    const struct tier *at; /* highest first */
    size_t len;
    bool by_priority; /* the tiers are the trace's own priorities */
};

/* A pod's tier is an index into them; `len` stands for none, below all. */

extern const struct field tier_fields[];

/* With an empty list, a tier for each priority among the catalog's shapes. */
const struct tiers *decode_tiers(struct decoder *decoder, struct value list);

uint16_t tier_of(const struct tiers *tiers, const struct shape *shape);

/* Give a new pod its tier, as its group, and that tier's priority.  With NULL tiers it keeps its own. */
void tiers_rank(const struct tiers *tiers, struct cluster *cluster, uint32_t pod);

/* The priority of a pod of this shape once it has been lifted by `lift` tiers. */
int32_t tier_priority(const struct tiers *tiers, const struct shape *shape, uint16_t tier, int64_t lift);

bool tiers_reserve_any(const struct tiers *tiers);

#endif
