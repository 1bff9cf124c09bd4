/* residents.h - what each look of the disruption loop needs to know about the pods on a node
 *
 * Most nodes do not change between two looks, so their summaries are kept. */
#ifndef POLICY_KARPENTER_RESIDENTS_H
#define POLICY_KARPENTER_RESIDENTS_H

#include "model/shape.h"

struct karpenter;

/* The pods that request at least `size` of a resource: how many they are, and how much they request together.
 */
struct size_class {
    int64_t size, pods, total;
    int64_t least_other; /* the least that one of them requests of the other resource of cpu and memory */
};

typedef VEC(struct size_class) size_classes;

struct residents {
    bool is_current;    /* clear this when a pod on the node changes */
    bool has_annotated; /* some pod has the annotation karpenter.sh/do-not-disrupt, or its predecessor */

    /* The rest is about the pods that need another node if this one goes. */
    uint32_t movable;
    double disruption_cost;
    bool minds_capacity_type;
    size_classes sizes[RESOURCE_MEMORY + 1]; /* for cpu and memory, from the largest down */
};

static inline uint32_t other_resource(uint32_t resource)
{
    return resource == RESOURCE_CPU ? RESOURCE_MEMORY : RESOURCE_CPU;
}

const struct residents *residents_of_node(const struct karpenter *karpenter, uint32_t node);
void residents_release(struct residents *residents);

/* False only if the pod could use a spot node wherever it could use the same node on demand. */
bool shape_minds_capacity_type(const struct karpenter *karpenter, const struct shape *shape);

#endif
