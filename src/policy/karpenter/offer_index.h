/* offer_index.h - sets of one pool's offers, so that the work for a pod hardly depends on their number
 *
 * A set has a bit for each offer, and so lists the cheapest first.  The index computes each set once.  With
 * `reference`, it tests every offer each time instead. */
#ifndef POLICY_KARPENTER_OFFER_INDEX_H
#define POLICY_KARPENTER_OFFER_INDEX_H

#include "base/bits.h"
#include "policy/karpenter/pools.h"

typedef VEC(const struct shape *) shape_list;

/* What a pod asks of a node's labels and taints in one attempt to place it. */
struct node_wishes {
    const struct node_rules *rules;
    const struct node_term *required, *preferred; /* each may be NULL */
    bool minds_soft_taints;                       /* PreferNoSchedule rules a node out */
};

bool node_wishes_met(const struct node_wishes *wishes, const struct object *node);

/* The offers that have one value of a label. */
struct offer_domain {
    sym value;
    uint64_t *offers;
};
typedef VEC(struct offer_domain) offer_domains;

struct offer_room {
    int64_t *by_offer;   /* allocatable, less the requests of the DaemonSet pods */
    VEC(int64_t) levels; /* the distinct values, in ascending order */
    uint64_t **at_least; /* by level; NULL until it is needed */
};

struct offer_index {
    const struct node_pool *pool;
    bool reference;
    size_t words;         /* in a set */
    uint64_t *available;  /* the offers that can be launched now */
    uint64_t *never_spot; /* the offers on demand of which the pool has no copy as spot */
    shape_list daemons;
    VEC(struct offer_room) rooms; /* by resource */
    struct map by_wishes, domains;
};

/* Loop with `offer` at the index of each offer in the set. */
#define EACH_OFFER(offer, index, set)                                                                        \
    for (size_t offer = offers_next(index, set, 0); (offer) != NONE;                                         \
         (offer) = offers_next(index, set, (offer) + 1))

void offer_index_init(struct offer_index *index, const struct node_pool *pool, bool reference);
void offer_index_release(struct offer_index *index);

/* Take over the list of the DaemonSet pods that a new node may get. */
void offer_index_set_daemons(struct offer_index *index, shape_list daemons);

/* What those of the daemons that would run on the node request of the resource. */
int64_t daemon_overhead(const shape_list *daemons, const struct object *node, uint32_t resource);

/* The results of these two last as long as the index. */
const uint64_t *offers_wished(struct offer_index *index, const struct node_wishes *wishes);
const offer_domains *offer_domains_of(struct offer_index *index, sym key);

/* These take offers out of `set`, and return whether any are left. */
bool offers_keep(const struct offer_index *index, uint64_t *set, const uint64_t *kept);
bool offers_keep_with_room(struct offer_index *index, uint64_t *set, uint32_t resource, int64_t amount);

/* Whether the set has as many values of each label as the pool's minValues ask. */
bool offers_meet_min_values(struct offer_index *index, const uint64_t *set);

bool offers_overlap(const struct offer_index *index, const uint64_t *a, const uint64_t *b);

/* The first offer from `from` on, or NONE. */
size_t offers_next(const struct offer_index *index, const uint64_t *set, size_t from);

/* The caller frees the copy. */
uint64_t *offers_copy(const struct offer_index *index, const uint64_t *set);

static inline void offers_put(uint64_t *set, size_t offer, bool present)
{
    set[offer / 64] = (set[offer / 64] & ~BIT(offer % 64)) | (present ? BIT(offer % 64) : 0);
}

#endif
