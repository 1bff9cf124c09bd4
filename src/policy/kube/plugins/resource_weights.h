/* resource_weights.h - the `resources` argument that the two resource scores share */
#ifndef POLICY_KUBE_PLUGINS_RESOURCE_WEIGHTS_H
#define POLICY_KUBE_PLUGINS_RESOURCE_WEIGHTS_H

#include "policy/kube/framework/plugin.h"

enum { MOST_WEIGHTED = 16 };

struct weighted {
    uint32_t resource;
    int32_t weight;
    int64_t request; /* of the pod in hand */
};

struct resource_weights {
    struct weighted at[MOST_WEIGHTED];
    size_t len;
};

extern const struct field resource_weight_fields[];

/* CPU and memory at weight 1 if the list is absent or empty. */
struct resource_weights decode_resource_weights(struct decoder *decoder, struct value list,
                                                int32_t most_weight);

/* Fill in the pod's requests, and leave out what never counts for it: scalars that it does not ask for. */
void resource_weights_for(const struct resource_weights *all, const struct requests *requests,
                          struct resource_weights *out);

#endif
