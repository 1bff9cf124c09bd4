/* pod_order.h - Koordinator's order of pods, with the least important first */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_POD_ORDER_H
#define POLICY_DESCHEDULER_KOORDINATOR_POD_ORDER_H

#include "policy/descheduler/pod_index.h"

enum { IMPORTANCE_RANKS = 6 };

/* Fill in the keys to sort by, the most significant first. */
void rank_by_importance(const struct catalog *catalog, const struct pod_info *info,
                        int64_t ranks[IMPORTANCE_RANKS]);

#endif
