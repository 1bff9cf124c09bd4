/* object.h - one version of a Kubernetes object other than a pod
 *
 * Versions are immutable and live as long as their catalog. */
#ifndef MODEL_OBJECT_H
#define MODEL_OBJECT_H

#include "model/kind.h"
#include "model/node_spec.h"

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
    int32_t recorded_allowance; /* status.disruptionsAllowed: an outcome */
};

struct volume_spec {
    struct node_selector node_affinity;
    sym pvc_namespace, pvc_name;
};

struct pvc_spec {
    sym volume;      /* empty while unbound */
    bool single_pod; /* ReadWriteOncePod */
};

enum { MOST_REPLICAS = 20000000 };

enum update_strategy { UPDATE_ROLLING, UPDATE_RECREATE, UPDATE_ON_DELETE };

/* The settings of a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job, with upstream's defaults. */
struct workload_spec {
    int32_t replicas; /* a Job's parallelism */
    sym selector;     /* JSON */
    usec min_ready;
    bool paused; /* a Job's `suspend` */

    enum update_strategy strategy;
    struct int_or_percent max_surge, max_unavailable;

    bool ordered; /* StatefulSet: one pod at a time */
    int32_t partition, first_ordinal;
    SPAN(sym) pvc_templates;

    int32_t completions; /* Job: -1 for a work queue */
    int32_t backoff_limit;
    usec deadline;
    bool ignores_disruption; /* evictions do not count against the back-off limit */
    bool replaces_when_gone; /* and not as soon as a pod begins to stop */
    const char *unmodelled;  /* a field that is set and not acted on, or NULL */
};

struct object {
    enum kind kind;
    uint32_t id; /* shared by all versions of this name, and dense within the kind */
    sym namespace, name;
    const struct labels *labels;
    sym body; /* JSON */
    union {
        const void *decoded; /* what the kind's `decode` made; the other members are shorthand for it */
        const struct node_spec *node;
        const struct selector *service;
        const struct priority_class *priority_class;
        const struct pdb_spec *pdb;
        const struct volume_spec *volume;
        const struct pvc_spec *pvc;
        const struct workload_spec *workload;
    };
};

/* The number of pods that `share` stands for, out of `total`. */
int32_t int_or_percent_of(struct int_or_percent amount, int32_t total, bool round_up);

#endif
