/* tiers.h - named priority tiers, which replace the pods' own priorities */
#ifndef POLICY_KUBE_FRAMEWORK_TIERS_H
#define POLICY_KUBE_FRAMEWORK_TIERS_H

#include "decode/decode.h"
#include "model/cluster.h"

/* Pods of the system PriorityClasses rank above every tier. */
enum { SYSTEM_PRIORITY = 2000000000 };

struct reserve {
    uint32_t resource;
    double amount;
    bool percent; /* `amount` is a percentage of the cluster's capacity */
};

struct tier {
    sym name;
    int32_t priority;
    /* A pod belongs to the tier if it meets each of these three conditions that is set. */
    SPAN(sym) classes;
    SPAN(sym) namespaces;
    struct selector labels;
    bool preempts;
    SPAN(struct reserve) reserves;
};

struct tiers {
    const struct tier *at; /* highest first */
    size_t len;
    bool by_priority; /* there is one tier for each priority in the trace */
};

/* A pod's tier is an index into `at`.  The index `len` means no tier, which ranks below every tier. */

extern const struct field tier_fields[];

/* An empty list gives one tier for each priority among the catalog's shapes. */
const struct tiers *decode_tiers(struct decoder *decoder, struct value list);

uint16_t tier_of(const struct tiers *tiers, const struct shape *shape);

/* Set a new pod's `group` to its tier, and its priority to that tier's priority.  Does nothing if `tiers` is
 * NULL. */
void tiers_rank(const struct tiers *tiers, struct cluster *cluster, uint32_t pod);

/* The priority of a pod of this shape after ageing has raised it by `lift` tiers. */
int32_t tier_priority(const struct tiers *tiers, const struct shape *shape, uint16_t tier, int64_t lift);

bool tiers_reserve_any(const struct tiers *tiers);

#endif
