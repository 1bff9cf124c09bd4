#include "policy/kube/plugins/crowded_nodes.h"

#include "base/bits.h"
#include "base/vec.h"
#include "policy/kube/framework/block.h"

/* Most selectors have pods in so few domains that it is faster to look for each of them among the nodes. */
enum { FEW_SLOTS = 32 };

uint64_t crowded_nodes(const struct map *counts, int64_t limit, const sym *domains, const uint32_t *nodes,
                       uint64_t mask)
{
    uint64_t crowded = 0;
    if (!mask || limit < 0 || counts->len > FEW_SLOTS) {
        EACH_BIT (bit, mask)
            crowded |= (uint64_t)(map_get(counts, domains[nodes[bit]]) > limit) << bit;
        return crowded;
    }
    int32_t above[FEW_SLOTS] = { 0 };
    size_t above_count = 0;
    EACH (slot, *counts) {
        above[above_count] = (int32_t)slot->key;
        above_count += slot->value > limit;
    }
    if (above_count == 0)
        return 0;
    int32_t of_nodes[BLOCK] = { 0 };
    for (size_t i = 0; i <= bits_highest(mask); i++)
        of_nodes[i] = (int32_t)domains[nodes[i]];
    for (size_t i = 0; i < above_count; i++)
        crowded |= block_equal(of_nodes, above[i]);
    return crowded & mask;
}
