/* shape.h - everything about a pod that bears on where it goes
 *
 * Pods that differ only in name share one shape.  Nearly every Job has labels of its own, so a shape is made
 * of parts that are interned apart (requests, node rules, labels), and caches key on the parts.
 * Everything here is immutable once decoded. */
#ifndef MODEL_SHAPE_H
#define MODEL_SHAPE_H

#include "base/notes.h"
#include "model/node.h"

enum { MOST_RESOURCES_IN_POD = 20 };

struct requests {
    uint32_t id;
    amounts needs; /* the effective request: positive amounts, one of RESOURCE_PODS among them */
    /* CPU and memory as the NodeResourcesFit score counts them, with stand-ins for missing requests. */
    int64_t scored_incoming[2], scored_resident[2];
    int64_t gpu_milli; /* its need of GPU_MILLI: a share of one GPU, or whole ones */
};

static inline bool requests_share_gpu(const struct requests *requests)
{
    return requests->gpu_milli > 0 && requests->gpu_milli < WHOLE_GPU;
}

struct host_port {
    sym address;  /* empty for every address */
    int protocol; /* TCP, UDP or SCTP, from 0 */
    int32_t port;
};

/* Which pods a rule is about. */
struct pod_matcher {
    struct selector labels;
    SPAN(sym) namespaces;
    struct selector namespace_labels; /* selects further namespaces */
    uint64_t digest;                  /* equal for equal matchers */
};

enum term_kind { TERM_REQUIRED, TERM_FORBIDDEN, TERM_PREFERRED };

/* One term of pod affinity or anti-affinity. */
struct affinity_term {
    enum term_kind kind;
    int32_t weight; /* of a preferred term; negative for anti-affinity */
    sym topology;
    struct pod_matcher pods;     /* as others meet the term once its pod is placed */
    struct pod_matcher incoming; /* as its own pod applies it: upstream reads namespace selectors apart */
};

struct spread_rule {
    sym topology;
    int32_t max_skew, min_domains;
    bool hard, honours_affinity, honours_taints;
    struct pod_matcher pods;
};

/* The part of a shape that follows from the pod's spec alone. */
struct pod_spec {
    sym text; /* JSON */
    const struct requests *requests;
    int64_t limits[2]; /* CPU and memory; 0 if it states none.  They bear on no decision */
    const struct node_rules *node_rules;
    SPAN(struct host_port) ports;
    SPAN(sym) images; /* one a container, with its tag */
    SPAN(sym) pvc_names;
    sym scheduler, priority_class;
    bool has_priority, never_preempts, gated;
    bool local_storage; /* an emptyDir or a hostPath volume */
    bool has_pod_rules; /* affinity terms or spread rules, which each shape resolves for itself */
    int32_t priority;
    usec grace, deadline;
    const char *unmodelled; /* something that it uses and podsim does not model, or NULL */
    enum note_id unmodelled_note;
};

struct shape {
    uint32_t id;
    sym namespace;
    const struct labels *labels;
    const struct pod_spec *spec;
    int32_t priority; /* after admission */
    bool never_preempts;
    SPAN(struct affinity_term) terms;
    SPAN(struct spread_rule) spread;
    SPAN(uint32_t) pvcs;     /* object ids */
    sym owner_selector_text; /* JSON; the selector of its ReplicaSet or StatefulSet, or empty */
    struct selector owner_selector;
};

/* Set the digest of a matcher whose other fields are final. */
void pod_matcher_seal(struct pod_matcher *matcher);

/* `namespace_labels` are those of the shape's namespace. */
bool pod_matcher_matches(const struct pod_matcher *matcher, const struct shape *shape,
                         const struct labels *namespace_labels);

bool host_ports_conflict(const struct pod_spec *a, const struct pod_spec *b);

#endif
