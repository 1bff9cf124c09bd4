/* money.h - the checks on money, which run in this order and share one plan */
#ifndef ANALYSIS_ADVISE_MONEY_MONEY_H
#define ANALYSIS_ADVISE_MONEY_MONEY_H

#include "analysis/advise/money/items.h"

void check_spare_nodes(struct cost_plan *plan);
void check_pinned_nodes(struct cost_plan *plan);
void check_oversized_requests(struct cost_plan *plan);
void check_cheaper_types(struct cost_plan *plan);

#endif
