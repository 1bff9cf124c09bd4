/* families.h - the metrics of kube-state-metrics that podsim reads, and the labels that it keeps of them
 *
 * Every other label is dropped, so the copies of a series from paired scrapers, or from before and after a
 * restart of kube-state-metrics, become one series. */
#ifndef INPUT_PROMETHEUS_FAMILIES_H
#define INPUT_PROMETHEUS_FAMILIES_H

#include "base/mem.h"
#include "model/kind.h"

/* One fact about an object.  The comments list the labels that a series keeps, in order. */
enum family {
    FAMILY_CREATED,
    FAMILY_LABELS, /* key, value */
    FAMILY_OWNER,  /* kind, name, is controller */
    FAMILY_EXISTS,

    FAMILY_POD_INFO, /* owner's kind, owner's name, node, priority class, host network */
    FAMILY_SCHEDULED,
    FAMILY_ACKNOWLEDGED, /* the pod's status.startTime */
    FAMILY_CONTAINER_STARTED,
    FAMILY_READY_SINCE,
    FAMILY_READY, /* condition */
    FAMILY_COMPLETED,
    FAMILY_DELETION_DEADLINE,
    FAMILY_PHASE,          /* phase */
    FAMILY_REASON,         /* reason */
    FAMILY_WAITING_REASON, /* reason */
    FAMILY_RESTARTED,
    FAMILY_REQUESTS, /* resource, container; and so for the next three */
    FAMILY_LIMITS,
    FAMILY_INIT_REQUESTS,
    FAMILY_INIT_LIMITS,
    FAMILY_INIT_POLICY,    /* restart policy, container */
    FAMILY_OVERHEAD,       /* resource */
    FAMILY_NODE_SELECTOR,  /* key, value */
    FAMILY_TOLERATION,     /* key, operator, value, effect, seconds */
    FAMILY_SCHEDULER,      /* name */
    FAMILY_VOLUME_CLAIM,   /* volume, claim */
    FAMILY_RESOURCE_CLAIM, /* name */

    FAMILY_NODE_INFO, /* kubelet's version, provider's id */
    FAMILY_NODE_ROLE, /* role */
    FAMILY_CORDONED,
    FAMILY_TAINT,       /* key, value, effect */
    FAMILY_ALLOCATABLE, /* resource */
    FAMILY_CAPACITY,    /* resource */

    FAMILY_REPLICAS, /* also a Job's parallelism, and an autoscaler's maximum */
    FAMILY_CURRENT_REPLICAS,
    FAMILY_PAUSED, /* or suspended */
    FAMILY_MAX_SURGE,
    FAMILY_MAX_UNAVAILABLE,
    FAMILY_FIRST_ORDINAL,
    FAMILY_REVISION, /* revision, for a StatefulSet; a DaemonSet has its generation as the value */
    FAMILY_COMPLETIONS,
    FAMILY_DEADLINE,
    FAMILY_JOB_STARTED,
    FAMILY_SUCCEEDED_PODS,
    FAMILY_JOB_FAILED, /* condition */
    FAMILY_SCHEDULE,   /* schedule, concurrency policy, time zone */
    FAMILY_LAST_SCHEDULED,

    FAMILY_SCALE_TARGET, /* kind, name */
    FAMILY_MIN_REPLICAS,
    FAMILY_TARGET_METRIC, /* name, type, container */
    FAMILY_QUOTA,         /* resource, type */
    FAMILY_LIMIT_RANGE,   /* resource, type, constraint */

    FAMILY_BOUND_VOLUME,  /* name */
    FAMILY_VOLUME_SOURCE, /* local path, host path, NFS server */
    FAMILIES
};

enum { KEPT_LABELS = 5 };

enum metric_flag {
    /* Only whether the value is above 0 matters, and a series counts as absent while it is not. */
    METRIC_IS_FLAG = 1,
    /* labels[0] is a prefix.  Each label with that prefix is a series of its own. */
    METRIC_IS_MAP = 2,
    /* The metric's name implies labels[0], which is therefore a value and not a label's name. */
    METRIC_IMPLIES_LABEL = 4,
    /* Only whether each label is set matters.  Its value is free text, and is not kept. */
    METRIC_HAS_FREE_LABELS = 8,
};

struct metric_type {
    const char *name;
    enum family family;
    unsigned flags;
    const char *labels[KEPT_LABELS];
};

/* The metrics about one kind of object. */
struct metric_group {
    enum kind kind;
    const char *prefix;     /* of the metrics' names */
    const char *name_label; /* the label that names the object */
    const struct metric_type *types;
    size_t count;
};

extern const struct metric_group metric_groups[];
extern const size_t metric_group_count;

/* The kubelet's metrics of containers' usage. */
#define CPU_USAGE_METRIC "container_cpu_usage_seconds_total"
#define MEMORY_USAGE_METRIC "container_memory_working_set_bytes"

#endif
