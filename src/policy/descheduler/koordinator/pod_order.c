#include "policy/descheduler/koordinator/pod_order.h"

#include "base/text.h"

/* The position of a label's value among `values`, or -1. */
static int label_index(const struct catalog *catalog, const struct shape *shape, const char *key,
                       const char *values)
{
    sym value = labels_get(shape->labels, symbols_find(&catalog->symbols, key));
    return value == NONE ? -1 : word_index(values, catalog_text(catalog, value));
}

/* Koordinator's classes free, batch, mid and prod cover 1,000 priorities each, from 3000, 5000, 7000 and
 * 9000. */
static int priority_class(const struct catalog *catalog, const struct shape *shape)
{
    enum { UNCLASSED = 4 };
    int named = label_index(catalog, shape, "koordinator.sh/priority-class",
                            "koord-free koord-batch koord-mid koord-prod");
    int thousands = shape->priority / 1000;
    if (named >= 0)
        return named;
    return thousands >= 3 && thousands <= 9 && thousands % 2 ? (thousands - 3) / 2 : UNCLASSED;
}

void rank_by_importance(const struct catalog *catalog, const struct pod_info *info,
                        int64_t ranks[IMPORTANCE_RANKS])
{
    int qos = label_index(catalog, info->shape, "koordinator.sh/qosClass", "BE LS LSR LSE SYSTEM");
    const int64_t keys[IMPORTANCE_RANKS] = { priority_class(catalog, info->shape),
                                             info->shape->priority,
                                             info->facts->qos,
                                             qos < 0 ? INT32_MAX : qos,
                                             info->facts->deletion_cost,
                                             info->facts->eviction_cost };
    memcpy(ranks, keys, sizeof keys);
}
