/* object.h - one version of a Kubernetes object other than a pod
 *
 * Versions are immutable and live as long as their catalog. */
#ifndef MODEL_OBJECT_H
#define MODEL_OBJECT_H

#include "model/kind.h"
#include "model/node_spec.h"
#include "model/operator_spec.h"

/* A number of pods, or a percentage of them. */
struct int_or_percent {
    int32_t value;
    bool percent;
};

struct priority_class {
    int32_t value;
    bool global_default, never_preempts;
};

struct pdb_spec {
    struct selector selector;
    struct int_or_percent limit;
    bool limits_unavailable;    /* `limit` is maxUnavailable, not minAvailable */
    bool has_limit;             /* without one, the budget allows no eviction */
    bool always_evicts_unready; /* unhealthyPodEvictionPolicy is AlwaysAllow */
    /* From the status, which is a recorded outcome, not demand. */
    int32_t recorded_allowance, recorded_healthy, recorded_expected;
    /* For a snapshot's budget: how many more pods its status counts than the input shows. */
    int32_t unseen_healthy, unseen_expected;
};

enum { MOST_REPLICAS = 20000000 };

enum update_strategy { UPDATE_ROLLING, UPDATE_RECREATE, UPDATE_ON_DELETE };

/* What a Job's podFailurePolicy does with a pod that was evicted, preempted or lost with its node. */
enum disruption_action { DISRUPTION_COUNTS, DISRUPTION_IGNORED, DISRUPTION_FAILS_JOB };

/* The settings of a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job, with upstream's defaults. */
struct workload_spec {
    int32_t replicas; /* for a Job: its parallelism */
    sym selector;     /* JSON */
    usec min_ready;
    bool paused; /* for a Job: `suspend` */

    enum update_strategy strategy;
    struct int_or_percent max_surge, max_unavailable;

    bool ordered; /* StatefulSet: OrderedReady, so pods are created one at a time */
    int32_t partition, first_ordinal;
    SPAN(sym) pvc_templates;

    int32_t completions; /* Job: -1 for a work queue */
    int32_t backoff_limit;
    usec deadline;
    enum disruption_action on_disruption;
    int32_t backoff_limit_per_index; /* Job: -1 if it has none */
    int32_t max_failed_indexes;
    int32_t enough_successes; /* Job: the succeededCount of its successPolicy, or 0 */
    bool indexed, manual_selector;
    sym managed_by;          /* the controller that runs it in place of the usual one, or empty */
    bool replaces_when_gone; /* Job: a pod is replaced only when it is gone, not while it is terminating */
    const char *unmodelled;  /* a field that is set but that podsim does not model, or NULL */

    const struct operator_spec *operated; /* NULL unless the object is of an operator's kind */
};

struct object {
    enum kind kind;
    uint32_t id; /* the same for all versions of an object; ids count from 0 within each kind */
    sym namespace, name;
    const struct labels *labels;
    sym body; /* JSON */
    union {
        const void *decoded; /* the result of the kind's `decode`; the other members are its typed forms */
        const struct node_spec *node;
        const struct selector *service;
        const struct priority_class *priority_class;
        const struct pdb_spec *pdb;
        const struct volume_spec *volume;
        const struct pvc_spec *pvc;
        const struct storage_class_spec *storage_class;
        const struct csi_node_spec *csi_node;
        const struct workload_spec *workload;
    };
};

/* The number of pods that `amount` stands for.  A percentage is taken of `total`. */
int32_t int_or_percent_of(struct int_or_percent amount, int32_t total, bool round_up);

#endif
