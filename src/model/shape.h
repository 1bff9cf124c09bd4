/* shape.h - everything about a pod that affects where it is scheduled
 *
 * Pods that differ only in name share one shape.  Nearly every Job has its own labels, and so its own shape.
 * A shape is therefore made of parts that are interned separately (requests, node rules, labels), and caches
 * use those parts as keys.  Nothing here changes after it is decoded. */
#ifndef MODEL_SHAPE_H
#define MODEL_SHAPE_H

#include "base/notes.h"
#include "model/node.h"
#include "model/pod_delays.h"
#include "model/quota_charge.h"
#include "model/release.h"

enum { MOST_RESOURCES_IN_POD = 20 };

struct requests {
    uint32_t id;
    amounts needs; /* the effective requests that are above 0, including 1 of RESOURCE_PODS */
    /* CPU and memory as the NodeResourcesFit score counts them, with defaults for missing requests.
     * `scored_incoming` applies while the pod is being scheduled, and `scored_resident` once it is on a
     * node. */
    int64_t scored_incoming[2], scored_resident[2];
    int64_t scored_sidecars[2]; /* the part of `scored_resident` that needs FEATURE_SIDECARS_IN_NODE_SCORE */
    int64_t gpu_milli;          /* the request for GPU_MILLI: a share of one GPU, or whole GPUs */
};

static inline bool requests_share_gpu(const struct requests *requests)
{
    return requests->gpu_milli > 0 && requests->gpu_milli < WHOLE_GPU;
}

struct host_port {
    sym address;  /* empty for every address */
    int protocol; /* 0 for TCP, 1 for UDP, 2 for SCTP */
    int32_t port;
    bool of_sidecar;
};

/* The pods that an affinity term or a topology spread constraint selects. */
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
    /* The pods that the term selects once its own pod is on a node. */
    struct pod_matcher pods;
    /* The pods that the term selects while its own pod is being scheduled. kube-scheduler treats the
     * namespace selector differently then: see decode_term. */
    struct pod_matcher incoming;
};

struct spread_rule {
    sym topology;
    int32_t max_skew, min_domains;
    bool hard, honours_affinity, honours_taints;
    struct pod_matcher pods;
};

/* An entry of a pod's spec.resourceClaims.  It names a ResourceClaim or a ResourceClaimTemplate. */
struct pod_resource_claim {
    sym name, claim, template;
};

/* The part of a shape that follows from the pod's spec alone. */
struct pod_spec {
    sym text; /* JSON */
    const struct requests *requests;
    int64_t limits[2]; /* CPU and memory, or 0 if not stated; limits affect no decision */
    const struct node_rules *node_rules;
    SPAN(struct host_port) ports;
    SPAN(sym) images; /* one for each container, always with a tag */
    SPAN(sym) pvc_names;
    const struct pod_volumes *volumes; /* NULL unless the pod has a claim or a disk */
    SPAN(struct pod_resource_claim) resource_claims;
    sym scheduler, priority_class;
    bool has_priority, never_preempts, gated;
    bool local_storage; /* an emptyDir or a hostPath volume */
    bool has_pod_rules; /* it has pod affinity terms or spread constraints, which each shape decodes */
    int32_t priority;
    usec grace, deadline;
    /* What the init containers, probes and grace period suggest: see decode/decode_delays.c. */
    struct pod_delays guessed_delays;
    struct quota_charge quota_charge;
    const char *unmodelled; /* a feature that the pod uses and podsim does not model, or NULL */
    enum note_id unmodelled_note;

    SPAN(sym) volume_images; /* one for each image volume, always with a tag */
    uint8_t node_features;   /* a bit for each node_feature that the pod needs */
    /* The spec as an API server stores it while `gate` is off; empty if no field needs a feature gate. */
    sym text_without_gated_field;
    enum feature gate;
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
    sym owner_selector_text; /* the selector of the pod's ReplicaSet or StatefulSet as JSON, or empty */
    struct selector owner_selector;
    const struct shape *without_gated_field; /* see the spec's `gate`; or NULL */
};

/* Set the digest of a matcher whose other fields are final. */
void pod_matcher_seal(struct pod_matcher *matcher);

/* `namespace_labels` are those of the shape's namespace. */
bool pod_matcher_matches(const struct pod_matcher *matcher, const struct shape *shape,
                         const struct labels *namespace_labels);

bool host_ports_conflict(struct kube_release release, const struct pod_spec *a, const struct pod_spec *b);

#endif
