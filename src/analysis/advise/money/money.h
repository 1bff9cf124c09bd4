/* money.h - the checks on money, which run in this order and share one ledger */
#ifndef ANALYSIS_ADVISE_MONEY_MONEY_H
#define ANALYSIS_ADVISE_MONEY_MONEY_H

#include "analysis/advise/money/items.h"

void check_spare_nodes(struct ledger *ledger);
void check_pinned_nodes(struct ledger *ledger);
void check_oversized_requests(struct ledger *ledger);
void check_cheaper_types(struct ledger *ledger);

#endif
