/* pod_facts.h - the properties of a pod's spec and annotations that only deschedulers use */
#ifndef POLICY_DESCHEDULER_POD_FACTS_H
#define POLICY_DESCHEDULER_POD_FACTS_H

#include "format/value.h"
#include "model/catalog.h"
#include "model/shape.h"

enum pod_trait {
    TRAIT_DAEMON,
    TRAIT_STATIC,
    TRAIT_BARE,
    TRAIT_LOCAL_STORAGE,
    TRAIT_VOLUME_CLAIM,
    TRAIT_DEVICE_CLAIM,
    TRAIT_ALWAYS_EVICTABLE, /* descheduler.alpha.kubernetes.io/evict */
    TRAIT_PREFERS_TO_STAY,  /* descheduler.alpha.kubernetes.io/prefer-no-eviction */
};

enum qos { QOS_BEST_EFFORT, QOS_BURSTABLE, QOS_GUARANTEED };

struct pod_facts {
    uint64_t traits;
    enum qos qos;
    int64_t containers[2]; /* CPU and memory requests, summed over the regular containers only */
    uint64_t images;       /* a hash of the containers' images, in any order */
    int32_t deletion_cost, eviction_cost;
};

/* `annotations` is JSON, or empty.  The catalog is not modified. */
struct pod_facts pod_facts_read(struct parser *parser, const struct catalog *catalog,
                                const struct pod_spec *spec, sym annotations);

#endif
