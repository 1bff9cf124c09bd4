/* resolved_claims.h - a pod's claims with the objects behind them, and a node's verdict on them */
#ifndef MODEL_DEVICES_RESOLVED_CLAIMS_H
#define MODEL_DEVICES_RESOLVED_CLAIMS_H

#include "base/text.h"
#include "model/cluster_state.h"
#include "model/devices/specs.h"

struct resolved_claim {
    uint32_t index; /* into the pod's resource_claims */
    uint32_t id;    /* of the ResourceClaim; NONE if it comes from a template */
    const struct resource_claim_spec *spec;
    bool is_allocated;
};

/* A zeroed value is empty and ready.  It is valid until the cluster changes, other than by a trial. */
struct pod_claims {
    const struct shape *shape;
    VEC(struct resolved_claim) claims;
    bool has_extended_resources; /* it requests a resource that a class provides */
    bool has_allocated, has_scores;
    uint64_t needs;      /* a digest of what has yet to be allocated, or 0 if nothing has */
    struct text refusal; /* why no node will do, in upstream's words; or empty */
};

enum claims_verdict {
    CLAIMS_MET,
    CLAIMS_UNMET,
    CLAIMS_ELSEWHERE,   /* a claim is allocated already, and the node cannot use its devices */
    CLAIMS_TOO_COMPLEX, /* the search for devices was given up */
};

struct claims_fit {
    enum claims_verdict verdict;
    int32_t score;
};

#endif
