/* resource_weights.h - the `resources` argument of NodeResourcesFit and NodeResourcesBalancedAllocation */
#ifndef POLICY_KUBE_PLUGINS_RESOURCE_WEIGHTS_H
#define POLICY_KUBE_PLUGINS_RESOURCE_WEIGHTS_H

#include "policy/kube/framework/plugin.h"

enum { MOST_WEIGHTED = 16 };

struct weighted {
    uint32_t resource;
    int32_t weight;
    int64_t request; /* the request of the cycle's pod */
};

struct resource_weights {
    struct weighted at[MOST_WEIGHTED];
    size_t len;
};

extern const struct field resource_weight_fields[];

/* An absent or empty list gives CPU and memory, each with weight 1. */
struct resource_weights decode_resource_weights(struct decoder *decoder, struct value list,
                                                int32_t most_weight);

/* Copy `all` to `out` with the pod's requests filled in.  Leave out the resources that do not count: the
 * number of pods, and scalar resources that the pod does not request. */
void resource_weights_for(const struct resource_weights *all, const struct requests *requests,
                          struct resource_weights *out);

/* Whether a DeviceClass provides one of the resources.  A node snapshot does not count devices. */
bool resource_weights_use_devices(const struct resource_weights *weights, const struct cluster *cluster);

/* A plugin's score_block, without vector instructions. */
void score_block_by_node(int64_t (*score)(const struct call *call, uint32_t node), const struct call *call,
                         const struct node_snapshot *node_snapshot, size_t first, int32_t *scores);

#endif
