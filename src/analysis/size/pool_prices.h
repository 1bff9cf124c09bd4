/* pool_prices.h - pricing every type at the same share of spot nodes, and choosing the cheapest */
#ifndef ANALYSIS_SIZE_POOL_PRICES_H
#define ANALYSIS_SIZE_POOL_PRICES_H

#include "analysis/size/sizing.h"

/* Fill in the trial's `prices`, for the nodes that the resizing now has. */
void pool_prices_look_up(const struct resizing *resizing, const struct pool_type *type,
                         const struct policy *policy, struct size_trial *trial);

/* Once every curve has its best size, choose the share, price every trial, and choose the best type. */
void pool_prices_choose(struct sizing *sizing, double share_asked);

#endif
