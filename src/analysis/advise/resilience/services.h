/* services.h - look at the cluster during a replay, and count where each service's pods are */
#ifndef ANALYSIS_ADVISE_RESILIENCE_SERVICES_H
#define ANALYSIS_ADVISE_RESILIENCE_SERVICES_H

#include "analysis/advise/cluster_facts.h"
#include "analysis/advise/trial.h"
#include "engine/controller.h"

/* A Deployment, a StatefulSet, or a kind that acts as one.  Its texts last as long as the findings, and its
 * other pointers as long as the trial. */
struct service {
    const char *subject;
    const struct workload *workload;
    const struct write *write; /* its latest version; NULL if the input has only its pods */
    const struct shape *shape; /* of its newest pod */
    int32_t ready, waiting;    /* pods; the latter have no node */
    /* Of its ready pods: the most that one node or zone holds, and which that is. */
    int32_t on_one_node, in_one_zone;
    const char *node, *zone;
    /* Whether its node rules and tolerations leave it a choice. */
    bool may_use_other_node, may_use_other_zone;
};

struct service_counts {
    usec time;
    VEC(struct service) services; /* those that have pods */
    size_t nodes, zones, pods;
};

/* Replay a prepared trial, and call `look` once: at that time, which ends the run, or at the run's end if
 * `at` is NEVER.  This and the next return 0, or -1 with the request's error set. */
struct look {
    usec at;
    uint64_t seed;
    void (*look)(void *context, struct engine *engine);
    void *context;
};
int trial_look(struct advice_trial *trial, const struct adviser *adviser, const struct look *look);

/* Count at the instant at which `podsim survive` would lose nodes.  Release `services` in both cases. */
int services_count(struct service_counts *counts, struct advice_trial *trial, const struct adviser *adviser,
                   uint64_t seed);

/* That instant; NEVER on failure. */
usec trial_settled_time(const struct advice_trial *trial, const struct adviser *adviser, uint64_t seed);

#endif
