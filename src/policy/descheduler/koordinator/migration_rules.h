/* migration_rules.h - the arguments of Koordinator's MigrationController, with skipEvictionGates applied */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATION_RULES_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATION_RULES_H

#include "policy/descheduler/default_evictor.h"

/* In the order of EVICTION_METHODS. */
enum eviction_method { METHOD_EVICTION, METHOD_DELETE, METHOD_SOFT };
#define EVICTION_METHODS "Eviction Delete SoftEviction"

/* A number of pods, or a percentage of the replicas.  If it is not set, Koordinator's default for that number
 * of replicas applies. */
struct workload_limit {
    bool set;
    struct int_or_percent share;
};

/* An entry of objectLimiters: one token bucket for each controller, or for each namespace. */
struct limiter {
    usec duration; /* the period in which `rate` tokens are added; 0 for no limiter */
    struct workload_limit rate;
    int32_t burst;
};

enum { PER_WORKLOAD, PER_NAMESPACE, LIMITERS };

struct migration_rules {
    bool dry_run, reserves;
    symbol_list schedulers;

    struct protections protections;
    struct choice_lists namespaces;
    bool checks_replicas;
    bool node_fit;
    struct selector fit_nodes;

    int32_t most_in_all, most_per_node, most_per_namespace; /* 0 for no limit */
    struct workload_limit migrating, unavailable;
    bool limits_migrating, limits_unavailable;
    struct limiter limiters[LIMITERS];

    usec time_to_live; /* NEVER for no limit */
    usec arbitration_period;
    double qps, burst;
    enum eviction_method method;
    struct eviction eviction; /* only the grace period is set */
    sym method_key;           /* the key of a pod label */
};

extern const struct field migration_fields[];

const struct migration_rules *migration_rules_read(const struct args_reading *reading, struct value args);

/* The number of pods that the limit stands for. */
int32_t workload_limit_of(struct workload_limit limit, int32_t replicas);

#endif
