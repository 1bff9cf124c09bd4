/* resident_summary.h - what each look of the disruption loop needs to know about the pods on a node
 *
 * Most nodes do not change between two looks, so their summaries are kept. */
#ifndef POLICY_KARPENTER_RESIDENT_SUMMARY_H
#define POLICY_KARPENTER_RESIDENT_SUMMARY_H

#include "model/shape.h"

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
    uint32_t first_planned; /* the pod; only if there is one */
    double disruption_cost;
    bool minds_capacity_type;
    size_classes sizes[RESOURCE_MEMORY + 1]; /* for cpu and memory, from the largest down */
};

static inline uint32_t other_resource(uint32_t resource)
{
    return resource == RESOURCE_CPU ? RESOURCE_MEMORY : RESOURCE_CPU;
}

#endif
